"""The World: everything that a user paints or sets. It is immutable; `edits` makes new ones."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from functools import cached_property

import numpy as np

from engine.arrays import Array, Floats, Mask, frozen
from engine.world.layers import Layer, policy_rows
from engine.world.rules import Position, Rewards, Rules, Teleport

MAX_SIDE = 1000


class Cell(IntEnum):
    FLOOR = 0
    START = 1
    WALL = 2
    GOAL = 3
    FORBIDDEN = 4
    HOLE = 5
    CLIFF = 6


LETTERS = ".S#GXHC"  # in the order of Cell


def cells_from_letters(rows: Sequence[str]) -> Array:
    """The grid for rows of equal length that hold only LETTERS."""
    codes = "".join(rows).encode().translate(bytes.maketrans(LETTERS.encode(), bytes(Cell)))
    return np.frombuffer(codes, np.uint8).reshape(len(rows), -1)


@dataclass(frozen=True, eq=False)
class World:
    cells: Array  # uint8, of Cell
    gamma: float = 0.9
    rules: Rules = field(default_factory=Rules)
    rewards: Rewards = field(default_factory=Rewards)
    layers: Mapping[Layer, Floats] = field(default_factory=dict)  # only those that are painted somewhere
    teleports: tuple[Teleport, ...] = ()
    name: str = ""
    notes: str = ""

    def __post_init__(self) -> None:
        for grid in (self.cells, *self.layers.values()):
            frozen(grid)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, World) and (self.name, self.notes) == (other.name, other.notes) and self.acts_as(other)

    def acts_as(self, other: World) -> bool:
        """Equal in all but name and notes."""
        return self is other or (
            (self.gamma, self.rules, self.rewards, self.teleports, self.layers.keys())
            == (other.gamma, other.rules, other.rewards, other.teleports, other.layers.keys())
            and np.array_equal(self.cells, other.cells)
            and all(
                grid is other.layers[name] or np.array_equal(grid, other.layers[name], equal_nan=True)
                for name, grid in self.layers.items()
            )
        )

    def has_tables_like(self, other: World) -> bool:
        """Values learned in one mean something in the other."""
        return (self.shape, self.rules.actions) == (other.shape, other.rules.actions)

    @property
    def shape(self) -> tuple[int, int]:
        return self.cells.shape[0], self.cells.shape[1]

    def contains(self, position: Position) -> bool:
        return 0 <= position[0] < self.shape[0] and 0 <= position[1] < self.shape[1]

    def index(self, position: Position) -> int:
        """The cell's row in every table."""
        return position[0] * self.shape[1] + position[1]

    def position(self, index: int) -> Position:
        return divmod(int(index), self.shape[1])

    def letters(self) -> list[str]:
        table = bytes.maketrans(bytes(Cell), LETTERS.encode())
        return [row.tobytes().translate(table).decode() for row in self.cells]

    def layer(self, name: Layer) -> Floats:
        return self.layers[name] if name in self.layers else np.broadcast_to(np.nan, self.shape)

    def _is(self, kind: Cell) -> Mask:
        # An IntEnum would make numpy compare in 64 bits, which is ten times slower.
        return np.equal(self.cells, kind.value)

    @cached_property
    def is_state(self) -> Mask:
        return ~(self._is(Cell.WALL) | self._is(Cell.CLIFF))

    @cached_property
    def is_goal(self) -> Mask:
        return self._is(Cell.GOAL)

    @cached_property
    def is_start(self) -> Mask:
        """The cells painted S."""
        return self._is(Cell.START)

    @cached_property
    def ends_episode(self) -> Mask:
        return self._is(Cell.HOLE) | self.is_goal if self.rules.goal_ends else self._is(Cell.HOLE)

    @cached_property
    def can_act(self) -> Mask:
        """States in which the agent takes an action: all but the absorbing ones."""
        return self.is_state & ~self.ends_episode if self.rules.reward_on == "enter" else self.is_state

    @cached_property
    def begins_episode(self) -> Mask:
        return self.is_start if self.is_start.any() else self.is_state & ~self.ends_episode

    def state_number(self, position: Position) -> int:
        """The index of this state in an export. The books' name for it is s(index + 1)."""
        return int(np.count_nonzero(self.is_state.ravel()[: self.index(position)]))

    def cell_rewards(self) -> Floats:
        """What each cell pays, before noise."""
        return self.layer_or("reward", self.kind_rewards()[self.cells])

    def kind_rewards(self) -> Floats:
        """What each kind of Cell pays where no reward is painted."""
        paid = self.rewards
        return np.array([paid.floor, paid.floor, 0.0, paid.goal, paid.forbidden, paid.hole, paid.cliff])

    def layer_or(self, name: Layer, unpainted: Floats | float) -> Floats:
        return np.where(np.isnan(self.layer(name)), unpainted, self.layer(name))

    def painted_policy(self) -> Floats:
        """π(a|s) with a row for each cell and one for the end state. Unpainted cells are uniform."""
        actions = self.rules.actions
        policy = np.full((self.cells.size + 1, len(actions)), 1 / len(actions))
        if "policy" in self.layers:
            codes = self.layers["policy"].ravel()
            painted = np.flatnonzero(~np.isnan(codes))
            policy[painted] = policy_rows(codes[painted], actions)
        return policy
