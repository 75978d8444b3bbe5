"""What somebody's own loop did to its table, in its environment's own numbering.

A *step* is a call of `env.step`, or a planner's sweep. A change belongs to the step that came before it.
"""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from engine.arrays import Array, Floats, Ints, Mask

_TRANSITION = [("s", "<i4"), ("a", "<i4"), ("r", "<f8"), ("s_next", "<i4"), ("terminated", "?")]
RECORDED_MOVE = np.dtype([*_TRANSITION, ("truncated", "?"), ("after_reset", "?")])
OUTCOME = np.dtype([*_TRANSITION, ("probability", "<f8")])
# An entry is a place in the flattened table.
CHANGE = np.dtype([("step", "<i4"), ("entry", "<i4"), ("value", "<f8")])


@dataclass(frozen=True, eq=False)
class Recording:
    first_table: Floats  # by state, or by state and action; NaN for an entry that a dictionary does not have yet
    steps: int
    changes: Array  # of CHANGE, in the order of their steps
    moves: Array = field(default_factory=lambda: np.empty(0, RECORDED_MOVE))
    outcomes: Array = field(default_factory=lambda: np.empty(0, OUTCOME))  # a planner's P, in the order it has there
    policy: Floats = field(default_factory=lambda: np.empty(0))  # the π(a|s) that is evaluated, if it was given
    masks: Mask = field(default_factory=lambda: np.empty(0, bool))  # `info["action_mask"]` by state, if there is one
    precision: float = 0.0  # the ε of the table's floating-point type; 1 if it holds whole numbers
    knows_gamma: bool = True
    is_finished: bool = True
    identity: str = ""  # stays the same while the file grows

    @property
    def is_of_sweeps(self) -> bool:
        return bool(len(self.outcomes))

    @property
    def holds_q(self) -> bool:
        return self.first_table.ndim == 2

    @property
    def columns(self) -> int:
        return self.first_table.shape[1] if self.holds_q else 1

    @cached_property
    def change_steps(self) -> Ints:
        return np.ascontiguousarray(self.changes["step"])

    def changes_before(self, step: int) -> int:
        return int(self.change_steps.searchsorted(np.int32(min(step, self.steps))))

    def head(self, steps: int) -> Recording:
        if steps >= self.steps:
            return self
        return replace(self, steps=steps, moves=self.moves[:steps], changes=self.changes[: self.changes_before(steps)])

    @cached_property
    def begins(self) -> Mask:
        """Whether each move is the first of its episode."""
        moves = self.moves
        begins = moves["after_reset"].copy()
        begins[1:] |= moves["terminated"][:-1] | (moves["s"][1:] != moves["s_next"][:-1])
        begins[:1] = True
        return begins

    @cached_property
    def episodes(self) -> Ints:
        """Each move's episode."""
        return self.begins.cumsum() - 1

    @cached_property
    def lasts(self) -> Ints:
        """The last move of each episode, of one that is still under way too."""
        return np.flatnonzero(np.roll(self.begins, -1))

    @cached_property
    def _by_entry(self) -> tuple[Ints, Floats]:
        """Every value that an entry ever had, under a key that sorts by the entry and then by when it began."""
        entries = np.append(np.arange(self.first_table.size), self.changes["entry"])
        since = np.append(np.zeros(self.first_table.size, np.int64), self.change_steps + 1)
        order = stable_order(entries)
        return (entries * (self.steps + 1) + since)[order], np.append(self.first_table, self.changes["value"])[order]

    def before(self, steps: Ints, entries: Ints) -> Floats:
        """What the entries held before those steps. With two axes, `entries` has a row for each step."""
        keys, values = self._by_entry
        wanted = (entries.T.astype(np.int64) * (self.steps + 1) + steps).reshape(-1, len(steps) or 1)
        found = np.empty(wanted.shape)
        if wanted.size:
            # In order, the searches stay in the processor's cache.
            order = stable_order(entries.reshape(len(steps), -1)[:, 0])
            for row, each in zip(found, wanted, strict=True):
                row[order] = values[keys.searchsorted(each[order], "right") - 1]
        return found.reshape(entries.T.shape).T

    def rows_before(self, steps: Ints, states: Ints) -> Floats:
        return self.before(steps, states[:, None] * self.columns + np.arange(self.columns))

    def table_before(self, step: int) -> Floats:
        entries = np.arange(self.first_table.size)
        return self.before(np.full(len(entries), step), entries).reshape(self.first_table.shape)


def stable_order(numbers: Ints) -> Ints:
    """numpy sorts 16-bit numbers in linear time."""
    return numbers.astype(np.min_scalar_type(numbers.max(initial=0))).argsort(kind="stable")
