"""Where TD-Linear settles (Zhao, section 8.2.5):

    A w* = b        A = ΦᵀD(I − γP)Φ        b = ΦᵀD r

D holds the share of the updates that each state gets. Where A is singular, w* is the least solution.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
lazy from scipy.linalg import lstsq

from engine.algorithms.core.settings import Settings
from engine.algorithms.core.targets import ExactTables, Target
from engine.algorithms.linear.features import FEATURES, ORDER, feature_matrix, features_of
from engine.arrays import Floats
from engine.errors import InputError
from engine.exact.shares import in_episodes, moves_on
from engine.exact.tables import following
from engine.language import later, tr
from engine.mdp.bellman import action_values
from engine.mdp.model import MDP

SETTINGS = FEATURES, ORDER
MAX_WEIGHTS = 2000
_SINGULAR = 1e-13
_DENSE_UP_TO = 450  # states


class FixedPoint(NamedTuple):
    weights: Floats
    values: Floats  # NaN where the agent acts, if the equation has no solution


def check_size(mdp: MDP, settings: Settings) -> None:
    if (count := features_of(mdp, settings).size) > MAX_WEIGHTS:
        message = tr("features: they have {count:,} weights, and a fixed point is solved for at most {limit:,}")
        raise InputError(message.format(count=count, limit=MAX_WEIGHTS))


def fixed_point(mdp: MDP, policy: Floats, shares: Floats, settings: Settings) -> FixedPoint:
    check_size(mdp, settings)
    table = following(mdp.model, policy)
    sparse = feature_matrix(mdp, settings)
    phi: Any = sparse.toarray() if sparse.nnz > 0.5 * mdp.rows * sparse.shape[1] or mdp.rows <= _DENSE_UP_TO else sparse
    weighted = (phi * shares[:, None]).T
    product = weighted @ (phi - table.gamma * (moves_on(table) @ phi))
    A = product if isinstance(product, np.ndarray) else product.toarray()
    b = weighted @ table.mean_reward
    # At γ = 1 all of A can be rounding, so its entries are judged against those of ΦᵀDΦ.
    size = float((shares @ (phi * phi)).max(initial=0.0))
    A[abs(A) < _SINGULAR * size] = 0.0
    weights = lstsq(A, b, _SINGULAR, lapack_driver="gelsy")[0]
    is_solved = abs(A @ weights - b).max() <= 1e-7 * (shares @ abs(table.mean_reward))
    return FixedPoint(weights, phi @ weights if is_solved else np.where(table.can_act, np.nan, 0.0))


@dataclass(frozen=True)
class EpisodesFixedPoint(Target):
    """For the states that a run's episodes really visit."""

    features: str = ""
    order: int = 0
    episode_length: int = 0
    starts_anywhere: bool = True

    @property
    def label(self) -> str:
        return later("the TD fixed point")

    def shares(self, mdp: MDP, checkpoint: Callable[[], None] | None = None) -> Floats:
        starts = mdp.model.acting if self.starts_anywhere else mdp.model.starts
        return in_episodes(mdp, self.policy(mdp), starts, self.episode_length, checkpoint)

    def tables(self, mdp: MDP, checkpoint: Callable[[], None] | None = None) -> ExactTables:
        settings = {"features": self.features, "order": self.order}
        values = fixed_point(mdp, self.policy(mdp), self.shares(mdp, checkpoint), settings).values  # type: ignore[arg-type]
        return ExactTables(values, action_values(mdp.model, values))
