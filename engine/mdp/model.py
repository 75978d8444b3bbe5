"""The compiled MDP. Planners, samplers, explanations and exports all read this one table.

Tables have a row for each cell in reading order, walls included, and one more for the end state that
`reward_on: leave` needs. So what was learned survives painting a wall. A *pair* is `cell * actions + action`.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from engine.arrays import Array, Floats, Ints, Mask
from engine.world.world import World

# What happened on the way, as bits of `Model.event`.
SLIP, GUST, BUMP, CLIFF, TELEPORT = 1, 2, 4, 8, 16


class Model(NamedTuple):
    """The part of an MDP that kernels read.

    A pair's outcomes are the entries `first[pair]` to `first[pair + 1]` of `probability`, `next`, `reward` and
    `event`. Outcomes are not merged: a slip into a wall and a bump stay distinct. Only cells that `can_act` have
    outcomes, so an outcome ends the episode exactly when its next cell cannot act.
    """

    gamma: float
    actions: int
    first: Array  # uint32
    probability: Floats
    next: Array  # uint32
    reward: Floats
    event: Array  # uint8
    mean_reward: Floats  # by pair
    can_act: Mask  # by cell
    acting: Ints  # int64: the cells that can act
    starts: Ints  # int64: the cells where episodes begin, equally likely


class Outcome(NamedTuple):
    probability: float
    next: int
    reward: float


@dataclass(frozen=True, eq=False)
class MDP:
    world: World
    model: Model

    @property
    def rows(self) -> int:
        """The number of rows in a table: the cells and the end state."""
        return len(self.model.can_act)

    @property
    def end(self) -> int:
        return self.rows - 1

    def outcomes(self, cell: int, action: int) -> list[Outcome]:
        """p(s', r | s, a), with equal outcomes merged."""
        model = self.model
        pair = cell * model.actions + action
        merged: dict[tuple[int, float], float] = {}
        for entry in range(model.first[pair], model.first[pair + 1]):
            key = int(model.next[entry]), float(model.reward[entry])
            merged[key] = merged.get(key, 0.0) + float(model.probability[entry])
        return [Outcome(probability, *key) for key, probability in merged.items()]

    def start_value(self, values: Floats) -> float:
        with np.errstate(invalid="ignore"):
            return float(values[self.model.starts].mean()) if len(self.model.starts) else 0.0

    def grid(self, table: Array) -> Array:
        """A table without its end state, in the map's shape."""
        return table[:-1].reshape(*self.world.shape, *table.shape[1:])
