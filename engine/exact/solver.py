"""The exact answers that every curve is measured against: v*, q*, v_π and the best ε-greedy policy's values."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from engine.arrays import Floats, Ints, Mask
from engine.exact.discounted import solve_discounted
from engine.exact.iteration import Checkpoint
from engine.exact.policy import choose_among, tied_actions
from engine.exact.tables import exploring, following
from engine.mdp.bellman import action_values
from engine.mdp.model import MDP, Model

ACCURACY = 1e-6


@dataclass(frozen=True, eq=False)
class Solution:
    mdp: MDP
    values: Floats
    error_bound: float
    status: Literal["converged", "unbounded", "limit"] = "converged"
    message: str = ""

    @cached_property
    def q(self) -> Floats:
        return action_values(self.mdp.model, self.values)

    @cached_property
    def best(self) -> Mask:
        return tied_actions(self.mdp, self.q)

    @cached_property
    def policy(self) -> Ints:
        return choose_among(self.mdp, self.q, self.best)


def solve(mdp: MDP, epsilon: float = 0.0, checkpoint: Checkpoint | None = None) -> Solution:
    return _solve(mdp, exploring(mdp.model, epsilon) if epsilon else mdp.model, checkpoint)


def evaluate(mdp: MDP, policy: Floats, checkpoint: Checkpoint | None = None) -> Solution:
    return _solve(mdp, following(mdp.model, policy), checkpoint)


def _solve(mdp: MDP, table: Model, checkpoint: Checkpoint | None) -> Solution:
    # For now γ = 1 is approached from below, which is right where every value is finite.
    table = table._replace(gamma=min(table.gamma, 1 - 1e-13))
    values, bound = solve_discounted(table, ACCURACY, checkpoint or (lambda: None))
    return Solution(mdp, values, bound, "converged" if bound <= ACCURACY or mdp.model.gamma == 1 else "limit")
