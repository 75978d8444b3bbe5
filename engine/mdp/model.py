"""A finite MDP. Planners, samplers, explanations and exports all read this one table.

It knows nothing of what was painted. A *pair* is `state * actions + action`.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from engine.arrays import Array, Floats, Ints, Mask
from engine.mdp.space import StateSpace

# What happened on the way, as bits of `Model.event`.
SLIP = 1
GUST = 2
BUMP = 4
CLIFF = 8
TELEPORT = 16
ITEM = 32


class Model(NamedTuple):
    """The part of an MDP that kernels read.

    A pair's outcomes are the entries `first[pair]` to `first[pair + 1]` of `probability`, `next`, `reward` and
    `event`. Outcomes are not merged: a slip into a wall and a bump stay distinct. Only states that `can_act` have
    outcomes, so an outcome ends the episode exactly when its next state cannot act.

    A pair outside A(s) holds a copy of the state's first allowed one, so a maximum over all actions is still right.
    """

    gamma: float
    actions: int
    first: Array  # uint32
    probability: Floats
    next: Array  # uint32
    reward: Floats
    event: Array  # uint8
    mean_reward: Floats  # by pair
    can_act: Mask  # by state
    acting: Ints  # int64: the states that can act
    starts: Ints  # int64: the states where episodes begin, equally likely
    # A(s), by state and action, and all true where the agent cannot act. It has no rows if nothing is ruled out.
    allowed: Mask


def is_allowed(model: Model, s: int, a: int) -> bool:
    return len(model.allowed) == 0 or bool(model.allowed[s, a])


class Outcome(NamedTuple):
    probability: float
    next: int
    reward: float


@dataclass(frozen=True, eq=False)
class MDP:
    model: Model
    space: StateSpace
    action_names: tuple[str, ...]
    # Among actions that tie, the solver takes the fewest steps to these states.
    is_goal: Mask
    goal_ends: bool

    @property
    def rows(self) -> int:
        """The number of rows in a table by state."""
        return len(self.model.can_act)

    @property
    def allowed(self) -> Mask:
        """A(s), for every state."""
        return self.model.allowed if len(self.model.allowed) else np.broadcast_to(True, (self.rows, self.model.actions))

    @cached_property
    def pair_count(self) -> int:
        """How many pairs the agent can try."""
        model = self.model
        return int(model.allowed[model.acting].sum()) if len(model.allowed) else len(model.acting) * model.actions

    def uniform_policy(self, states: Ints | slice = slice(None), total: float = 1.0) -> Floats:
        """`total` shared equally within each A(s)."""
        allowed = self.allowed[states]
        if not len(self.model.allowed):
            return np.full(allowed.shape, total / self.model.actions)
        policy: Floats = allowed * (total / allowed.sum(axis=1, keepdims=True))
        return policy

    @property
    def has_given_policy(self) -> bool:
        return False

    def given_policy(self, epsilon: float = 0.0) -> Floats:
        """The π(a|s) that prediction evaluates, with a chance ε of a random action. By default it is uniform."""
        return self.uniform_policy()

    def outcomes(self, state: int, action: int) -> list[Outcome]:
        """p(s', r | s, a), with equal outcomes merged."""
        model = self.model
        pair = state * model.actions + action
        merged: dict[tuple[int, float], float] = {}
        for entry in range(model.first[pair], model.first[pair + 1]):
            key = int(model.next[entry]), float(model.reward[entry])
            merged[key] = merged.get(key, 0.0) + float(model.probability[entry])
        return [Outcome(probability, *key) for key, probability in merged.items()]

    def start_value(self, values: Floats) -> float:
        with np.errstate(invalid="ignore"):
            return float(values[self.model.starts].mean()) if len(self.model.starts) else 0.0
