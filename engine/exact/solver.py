"""The exact answers that every curve is measured against: v*, q*, v_π and the best ε-greedy policy's values.

docs/exact.md gives the method and the guarantee.
"""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

import numpy as np

from engine.arrays import Floats, Ints, Mask
from engine.errors import InputError
from engine.exact.discounted import solve_discounted
from engine.exact.graph import reaching
from engine.exact.iteration import Checkpoint
from engine.exact.policy import choose_among, tied_actions
from engine.exact.tables import exploring, following
from engine.exact.undiscounted import Totals, solve_undiscounted, total_action_values
from engine.language import later, tr
from engine.mdp.bellman import action_values
from engine.mdp.model import MDP, Model

ACCURACY = 1e-6

_PAYS = later("The value is +∞ at {where}: at γ = 1 a loop there pays for ever.")
_LOSES = later("The value is -∞ at {where}: at γ = 1 the episode may never end, and keeps costing.")
_BOTH = later("The value is undefined at {where}: at γ = 1 both +∞ and -∞ can follow.")
_OSCILLATES = later("The value is undefined at {where}: at γ = 1 the sum of rewards oscillates for ever.")
_DOUBTFUL = later("The value is not certain at {where}: at γ = 1 the loops there could not be ranked.")
_ROUGH = later(
    "Floating point proves these values only to within {bound:.1e}: the rewards are too large, or the horizon too long."
)
_UNPROVEN = later("These values may be wrong: episodes last too long for floating point.")


@dataclass(frozen=True, eq=False)
class Solution[M: MDP]:
    """Tables have the MDP's rows. Values are 0 where the agent cannot act, and NaN where they are undefined."""

    mdp: M
    values: Floats
    error_bound: float  # of every finite value
    _totals: Totals | None = field(default=None, repr=False)  # at γ = 1
    _optimal: bool = field(default=False, repr=False)

    @cached_property
    def status(self) -> Literal["converged", "unbounded", "limit"]:
        if not self.error_bound <= ACCURACY or (self._totals and self._totals.doubtful.any()):
            return "limit"
        return "converged" if np.isfinite(self.values).all() else "unbounded"

    @property
    def message(self) -> str:
        """Why the status is not `converged`, and where."""
        sentences = []
        if totals := self._totals:
            undefined = np.isnan(self.values)
            causes = {
                _PAYS: self.values == np.inf,
                _LOSES: self.values == -np.inf,
                _BOTH: undefined & totals.losing,
                _OSCILLATES: undefined & ~totals.losing,
                _DOUBTFUL: totals.doubtful,
            }
            sentences = [tr(cause, where=self._where(cells)) for cause, cells in causes.items() if cells.any()]
        if not self.error_bound <= ACCURACY:
            sentences.append(tr(_ROUGH if self.error_bound < np.inf else _UNPROVEN, bound=self.error_bound))
        return " ".join(sentences)

    def _where(self, cells: Mask) -> str:
        cell = self.mdp.space.name(int(cells.argmax()))
        others = int(cells.sum()) - 1
        return (
            tr("cell {cell} and {others:,} more", cell=cell, others=others) if others else tr("cell {cell}", cell=cell)
        )

    @cached_property
    def q(self) -> Floats:
        model = self.mdp.model
        return total_action_values(model, self._totals) if self._totals else action_values(model, self.values)

    @cached_property
    def best(self) -> Mask:
        return tied_actions(self.mdp, self.q)

    @cached_property
    def policy(self) -> Ints:
        """One of each cell's best actions, or -1. For optimal values, following it earns them."""
        policy = choose_among(self.mdp, self.q, self.best)
        if self._totals and self._optimal:
            # Where the best actions never end the episode, ties do not tell which loop earns the value.
            ends = reaching(self.mdp.model, self.best, ~self.mdp.model.can_act) & np.isfinite(self.values)
            policy = np.where(ends | (self.values == -np.inf), policy, self._totals.policy)
            # The solver may have taken a copy, which stands for the first allowed action.
            allowed = self.mdp.allowed
            return np.where(allowed[np.arange(len(policy)), policy] | (policy < 0), policy, allowed.argmax(axis=1))
        return policy


def solve[M: MDP](mdp: M, epsilon: float = 0.0, checkpoint: Checkpoint | None = None) -> Solution[M]:
    """v*, or the values of the best ε-greedy policy. `checkpoint` is called often, and may raise to cancel."""
    if not 0 <= epsilon <= 1:
        raise InputError(tr("epsilon: {epsilon} is not between 0 and 1", epsilon=epsilon))
    table = exploring(mdp, epsilon) if epsilon or mdp.model.gamma == 1 else mdp.model
    return _solve(mdp, table, checkpoint, optimal=not epsilon)


def evaluate[M: MDP](mdp: M, policy: Floats, checkpoint: Checkpoint | None = None) -> Solution[M]:
    """v_π for π(a|s) as [rows, actions]. Rows where the agent cannot act are ignored."""
    model = mdp.model
    shape = (mdp.rows, mdp.model.actions)
    if policy.shape != shape:
        raise InputError(
            tr("policy: its shape is {found}, and this world needs {shape}", found=policy.shape, shape=shape)
        )
    policy = np.where(model.can_act[:, None], policy, 1 / model.actions).astype(np.float64, copy=False)
    sums = np.abs(policy) @ np.ones(model.actions)
    if not (np.abs(sums - 1).max() <= 1e-5 and policy.min() >= 0):
        wrong = ~(np.abs(sums - 1) <= 1e-5) | (policy < 0).any(axis=1)
        cell = mdp.space.name(int(wrong.argmax()))
        raise InputError(tr("policy: the chances at cell {cell} must be at least 0 and sum to 1", cell=cell))
    if len(model.allowed) and (wrong := ((policy > 0) & ~model.allowed).any(axis=1)).any():
        cell = mdp.space.name(int(wrong.argmax()))
        raise InputError(tr("policy: it takes an action that cell {cell} does not allow", cell=cell))
    return _solve(mdp, following(model, policy / sums[:, None]), checkpoint, optimal=False)


def _solve[M: MDP](mdp: M, table: Model, checkpoint: Checkpoint | None, optimal: bool) -> Solution[M]:
    checkpoint = checkpoint or (lambda: None)
    if table.gamma < 1:
        return Solution(mdp, *solve_discounted(table, ACCURACY, checkpoint))
    # Rewards of both signs can cancel, and what rounding leaves of that must not break a tie.
    noise = 1e-14 * float(min(mdp.model.reward.max(initial=0.0), -mdp.model.reward.min(initial=0.0)))
    totals = solve_undiscounted(table, mdp.is_goal & mdp.goal_ends, ACCURACY, noise, checkpoint)
    return Solution(mdp, totals.values, totals.error_bound, totals, optimal)
