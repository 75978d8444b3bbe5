"""The World: everything that a user paints or sets. It is immutable; `edits` makes new ones."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from functools import cached_property
from itertools import accumulate

import numpy as np

from engine.arrays import Array, Floats, Mask, frozen
from engine.drawing import drawing
from engine.world.fences import both_sides, named_sides
from engine.world.items import Items, check_item_count
from engine.world.layers import Layer, action_bits, bits_of
from engine.world.outcomes import Outcomes
from engine.world.rules import Action, Position, Rewards, Rules, Teleport

MAX_SIDE = 1000


class Cell(IntEnum):
    FLOOR = 0
    START = 1
    WALL = 2
    GOAL = 3
    FORBIDDEN = 4
    HOLE = 5
    CLIFF = 6
    DOOR = 7
    COIN = 8
    KEY = 9


LETTERS = ".S#GXHCD$K"  # in the order of Cell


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
    outcomes: Outcomes = field(default_factory=Outcomes)

    def __post_init__(self) -> None:
        for grid in (self.cells, *self.layers.values()):
            frozen(grid)

    def _repr_png_(self) -> bytes:
        """For Jupyter."""
        return bytes(drawing().Picture.of_world(self))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, World) and (self.name, self.notes) == (other.name, other.notes) and self.acts_as(other)

    def acts_as(self, other: World) -> bool:
        """Equal in all but name and notes."""
        return self is other or (
            (self.gamma, self.rules, self.rewards, self.teleports, self.layers.keys())
            == (other.gamma, other.rules, other.rewards, other.teleports, other.layers.keys())
            and np.array_equal(self.cells, other.cells)
            and self.outcomes == other.outcomes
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

    def index(self, position: Position, held: int = 0) -> int:
        """The state's row in every table."""
        return (held * self.shape[0] + position[0]) * self.shape[1] + position[1]

    def position(self, index: int) -> Position:
        return divmod(int(index) % self.cells.size, self.shape[1])

    def held_in(self, index: int) -> int:
        return int(index) // self.cells.size

    @property
    def end(self) -> int:
        """The end state's row, which is the last. So it is also the measure of a table's size."""
        return self.cells.size * self.items.holdings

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
        """All but walls and cliffs. `states_with` knows when an item or a door is one."""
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
    def must_act(self) -> Mask:
        """Those that need an action. A door that no key opens does not, nor a coin that is always the last."""
        needy = self.can_act.copy() if self.items.keys else self.can_act & ~self.is_door
        if self.items.ending.bit_count() == 1:
            needy[self.items.taken(self.items.ending)[0]] = False
        return needy

    @cached_property
    def begins_episode(self) -> Mask:
        return self.is_start if self.is_start.any() else self.states_with(0) & ~self.ends_episode

    @cached_property
    def is_door(self) -> Mask:
        return self._is(Cell.DOOR)

    @cached_property
    def items(self) -> Items:
        found = np.flatnonzero(self.cells >= Cell.COIN.value)
        check_item_count(len(found))
        keys = sum(1 << index for index, cell in enumerate(found) if self.cells.flat[cell] == Cell.KEY)
        coins = (1 << len(found)) - 1 - keys
        return Items(tuple(map(self.position, found.tolist())), keys, coins if self.rules.coins_end else 0)

    @cached_property
    def has_items_or_doors(self) -> bool:
        return bool(self.items or self.is_door.any())

    def states_with(self, held: int) -> Mask:
        """The cells that are states with that holding: no untaken item, and no locked door."""
        if not self.has_items_or_doors:
            return self.is_state
        if self.items.ends_episode(held):
            return np.zeros(self.shape, np.bool_)
        states = self.is_state.copy() if held & self.items.keys else self.is_state & ~self.is_door
        for position in self.items.taken(~held):
            states[position] = False
        return states

    @cached_property
    def _states_before(self) -> list[int]:
        """By holding."""
        items = self.items
        plain = int(np.count_nonzero(self.states_with(0)))
        doors = int(np.count_nonzero(self.is_door))
        counts = (
            0 if items.ends_episode(held) else plain + held.bit_count() + (doors if held & items.keys else 0)
            for held in range(items.holdings)
        )
        return list(accumulate(counts, initial=0))

    def state_number(self, position: Position, held: int = 0) -> int:
        """The index of this state in an export. The books' name for it is s(index + 1)."""
        earlier = self.states_with(held).ravel()[: self.index(position)]
        return self._states_before[held] + int(np.count_nonzero(earlier))

    def book_number(self, index: int) -> int:
        """The n of the books' sn, for a row of the tables."""
        return self.state_number(self.position(index), self.held_in(index)) + 1

    @cached_property
    def fenced_sides(self) -> Array:
        return both_sides(named_sides(self.layer("fence")), self.rules.wrap)

    @property
    def has_action_sets(self) -> bool:
        return "actions" in self.layers or bool(self.rules.named_actions)

    @cached_property
    def own_actions(self) -> Array:
        """By cell, a bit for each action that has its own outcomes there."""
        bits = np.zeros(self.shape, np.uint64)
        pairs = self.outcomes.pairs
        np.bitwise_or.at(bits, tuple(pairs["source"].T), np.uint64(1) << pairs["action"].astype(np.uint64))
        return bits

    @cached_property
    def offered_actions(self) -> Array:
        """A(s) before it is narrowed."""
        return self.own_actions | np.uint64(bits_of(self.rules.moves, self.rules.actions))

    @cached_property
    def action_sets(self) -> Array:
        """A(s) by cell, as a bit for each action."""
        if "actions" not in self.layers:
            return self.offered_actions
        every = (1 << len(self.rules.actions)) - 1
        return np.asarray(self.offered_actions & action_bits(self.layers["actions"], self.rules.actions, every))

    @cached_property
    def is_all_outcomes(self) -> bool:
        """As an imported MDP is: no move is left to the map's rules."""
        return bool(self.outcomes) and not (self.action_sets & ~self.own_actions)[self.can_act].any()

    def actions_at(self, position: Position) -> tuple[Action, ...]:
        actions = self.rules.actions
        if not self.has_action_sets:
            return actions
        return tuple(action for index, action in enumerate(actions) if int(self.action_sets[position]) >> index & 1)

    def cell_rewards(self) -> Floats:
        """What each cell pays, before noise."""
        return self.layer_or("reward", self.kind_rewards()[self.cells])

    def kind_rewards(self) -> Floats:
        """What each kind of Cell pays where no reward is painted."""
        paid = self.rewards
        return np.array(
            [paid.floor, paid.floor, 0.0, paid.goal, paid.forbidden, paid.hole, paid.cliff, *[paid.floor] * 3]
        )

    def layer_or(self, name: Layer, unpainted: Floats | float) -> Floats:
        return np.where(np.isnan(self.layer(name)), unpainted, self.layer(name))
