"""How far a policy falls short of the optimum, on a scale that is the same in every world."""

from dataclasses import replace
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
lazy from scipy.sparse import coo_array
lazy from scipy.sparse.csgraph import dijkstra

from engine.arrays import Floats, Ints, Mask
from engine.exact.iteration import Checkpoint
from engine.exact.solver import ACCURACY, evaluate, solve
from engine.exact.tables import expected
from engine.language import tr
from engine.mdp.model import MDP, Model

NEAR_OPTIMAL = 0.05

# A learner is judged many times on one MDP.
_yardsticks: WeakKeyDictionary[MDP, tuple[float, float]] = WeakKeyDictionary()


class Earnings(NamedTuple):
    """Of a policy, from the start."""

    value: float
    optimum: float
    shortfall: float

    @property
    def is_optimal(self) -> bool:
        return self.shortfall <= 0 or self.optimum - self.value <= 2 * ACCURACY * min(abs(self.optimum), 1)

    @property
    def is_near_optimal(self) -> bool:
        return self.shortfall <= NEAR_OPTIMAL

    @property
    def sentence(self) -> str:
        if self.is_optimal:
            words = tr("Its greedy policy earns {value} from the start, which is the best possible.")
        elif self.is_near_optimal:
            words = tr("Its greedy policy earns {value} from the start, which is near the best, {best}.")
        elif self.value == -np.inf:
            words = tr("Its greedy policy may never end the episode, and the best earns {best} from the start.")
        else:
            words = tr("Its greedy policy earns only {value} from the start, and the best earns {best}.")
        digits = next((n for n in range(4, 10) if f"{self.value:.{n}g}" != f"{self.optimum:.{n}g}"), 4)
        digits = 4 if self.is_optimal else digits
        return words.format(value=f"{self.value:z.{digits}g}", best=f"{self.optimum:z.{digits}g}")


def earnings(mdp: MDP, policy: Floats, checkpoint: Checkpoint | None = None) -> Earnings:
    """The shortfall is (v* - v_π) / B, averaged over the starts. B is the optimal policy's discounted sum of |r|.

    Where that is no number (B is 0 or infinite, or a value does not settle), it is 0 for a policy that is as good as
    the optimum and ∞ for any other.
    """
    if mdp not in _yardsticks:
        _yardsticks[mdp] = _yardstick(mdp, checkpoint)
    optimum, scale = _yardsticks[mdp]
    achieved = evaluate(mdp, policy, checkpoint)
    value = mdp.start_value(achieved.values)
    if optimum == -np.inf or value >= optimum or (np.isnan(optimum) and np.isnan(value)):
        return Earnings(value, optimum, 0.0)
    if 0 < scale < np.inf and np.isfinite(optimum - value):
        return Earnings(value, optimum, (optimum - value) / scale)
    return Earnings(value, optimum, 0.0 if optimum - value <= achieved.error_bound else np.inf)


def shortfall(mdp: MDP, policy: Floats, checkpoint: Checkpoint | None = None) -> float:
    return earnings(mdp, policy, checkpoint).shortfall


def with_absolute_rewards(model: Model) -> Model:
    """The model that pays |r| for every outcome."""
    paid = np.abs(model.reward)
    means = expected(model._replace(next=np.arange(len(paid), dtype=np.uint32)), paid)
    return model._replace(reward=paid, mean_reward=means.ravel())


def _yardstick(mdp: MDP, checkpoint: Checkpoint | None) -> tuple[float, float]:
    optimal = solve(mdp, checkpoint=checkpoint)
    absolute = replace(mdp, model=with_absolute_rewards(mdp.model))
    paid = evaluate(absolute, np.eye(mdp.model.actions)[optimal.policy], checkpoint)
    return mdp.start_value(optimal.values), mdp.start_value(paid.values)


def visited(model: Model, chosen: Mask) -> Mask:
    """The states that an episode can come to, by the chosen actions."""
    pairs = np.repeat(np.arange(chosen.size), np.diff(model.first))
    is_taken = chosen.ravel()[pairs]
    return reached(len(chosen), pairs[is_taken] // model.actions, model.next[is_taken], model.starts)


def reached(count: int, sources: Ints, targets: Ints, starts: Ints) -> Mask:
    links = coo_array((np.ones(len(sources)), (sources, targets)), (count, count))
    return np.asarray(np.isfinite(dijkstra(links.tocsr(), indices=starts, min_only=True)))
