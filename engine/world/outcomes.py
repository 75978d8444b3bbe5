"""The pairs whose p(s′, r | s, a) is given outright, in place of what the rules would give."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np

from engine.arrays import Array, Ints, Mask, frozen
from engine.errors import InputError
from engine.language import tr
from engine.world.rules import MAX_ACTIONS, Action, Position

# With these a world file stays within what can be opened.
MAX_OWN_OUTCOMES = 2_000_000
MAX_OWN_PAIRS = 500_000
# Lets 0.33333 three times through, but not 0.33.
SUM_TOLERANCE = 1e-4
# A sum this near to 1 is left as it is, so that saving and opening changes nothing.
ROUNDING = 1e-12

# `action` is a place in `rules.actions`. An outcome that `ends` the episode has the target (0, 0).
ROW = np.dtype(
    [
        ("source", np.int16, 2),
        ("action", np.int16),
        ("probability", np.float64),
        ("target", np.int16, 2),
        ("ends", np.bool_),
        ("reward", np.float64),
    ]
)


class Branch(NamedTuple):
    probability: float
    target: Position | None  # None ends the episode
    reward: float


def rows_of(source: Position, action: int, branches: Iterable[Branch]) -> Array:
    return np.array([(source, action, chance, to or (0, 0), to is None, paid) for chance, to, paid in branches], ROW)


def _pair_keys(rows: Array) -> Ints:
    row, column = rows["source"].astype(np.int64).T
    keys: Ints = ((row << 16) + column) * MAX_ACTIONS + rows["action"]
    return keys


@dataclass(frozen=True, eq=False)
class Outcomes:
    rows: Array = field(default_factory=lambda: np.empty(0, ROW))  # by cell in reading order, and then by action

    def __post_init__(self) -> None:
        frozen(self.rows)

    @classmethod
    def of(cls, *parts: Array) -> Outcomes:
        """Sorts the pairs, and keeps the order within each."""
        rows = np.concatenate(parts)
        outcomes = cls(rows[_pair_keys(rows).argsort(kind="stable")])
        check_size(len(rows), len(outcomes.firsts))
        return outcomes

    def __len__(self) -> int:
        return len(self.rows)

    def __eq__(self, other: object) -> bool:
        return self is other or (isinstance(other, Outcomes) and np.array_equal(self.rows, other.rows))

    @cached_property
    def _keys(self) -> Ints:
        return _pair_keys(self.rows)

    @cached_property
    def firsts(self) -> Ints:
        """Each pair's first row."""
        return np.flatnonzero(np.diff(self._keys, prepend=self._keys[:1] - 1))

    @cached_property
    def pairs(self) -> Array:
        """One row for each."""
        return self.rows[self.firsts]

    @cached_property
    def targets(self) -> Array:
        """Each once. Every stroke of a brush checks them."""
        pairs = np.ascontiguousarray(self.rows["target"][~self.rows["ends"]])
        return np.unique(pairs.view(np.int32)).view(np.int16).reshape(-1, 2)

    @property
    def counts(self) -> Ints:
        return np.diff(self.firsts, append=len(self))

    def span(self, source: Position, action: int) -> slice:
        (key,) = _pair_keys(rows_of(source, action, [Branch(1, None, 0)]))
        return slice(*self._keys.searchsorted([key, key + 1]))

    def branches(self, source: Position, action: int) -> list[Branch]:
        """Empty unless the pair has its own."""
        return branches_in(self.rows[self.span(source, action)])

    def at_sources(self, grid: Array) -> Array:
        """For each row, what the grid holds at its source."""
        return np.asarray(grid[tuple(self.rows["source"].T)])

    def at_targets(self, grid: Mask) -> Mask:
        return np.asarray(grid[tuple(self.rows["target"].T)] & ~self.rows["ends"])

    def without(self, dropped: Mask) -> Outcomes:
        """A pair goes whole if one of its rows is dropped."""
        if not dropped.any():
            return self
        return Outcomes(self.rows[~np.logical_or.reduceat(dropped, self.firsts).repeat(self.counts)])

    def renumbered(self, before: Sequence[Action], after: Sequence[Action]) -> Outcomes:
        """For another list of actions. Those that it lacks lose their outcomes."""
        if not self or before == after[: len(before)]:
            return self
        rows = self.rows.copy()
        rows["action"] = np.array([after.index(each) if each in after else -1 for each in before])[rows["action"]]
        return Outcomes.of(rows[rows["action"] >= 0])

    def moved(self, carried: Mask, down: int, right: int) -> Array:
        """The rows, with each end that lies on a carried cell moved."""
        rows = self.rows.copy()
        rows["source"][self.at_sources(carried)] += np.array([down, right], np.int16)
        rows["target"][self.at_targets(carried)] += np.array([down, right], np.int16)
        return rows


def branches_in(rows: Array) -> list[Branch]:
    columns = (rows[name].tolist() for name in ("probability", "target", "ends", "reward"))
    return [
        Branch(chance, None if ends else (to[0], to[1]), paid) for chance, to, ends, paid in zip(*columns, strict=True)
    ]


def check_size(outcomes: int, pairs: int) -> None:
    if outcomes > MAX_OWN_OUTCOMES or pairs > MAX_OWN_PAIRS:
        raise InputError(
            tr(
                "outcomes: there are {outcomes:,} in {pairs:,} pairs, and the limit is {most:,} in {most_pairs:,}; "
                "use fewer states or actions, or leave out the least likely outcomes",
                outcomes=outcomes,
                pairs=pairs,
                most=MAX_OWN_OUTCOMES,
                most_pairs=MAX_OWN_PAIRS,
            )
        )


def with_probability(branches: Sequence[Branch], index: int, chance: float, source: Position) -> list[Branch]:
    """The later branches share what is left, so that a list typed from the top stays as typed.

    With no later branch, the rest stays at `source`. Where the earlier ones leave no room, all the others share it.
    """
    earlier = sum(each.probability for each in branches[:index])
    is_last = index == len(branches) - 1
    changed = [*branches[:index], branches[index]._replace(probability=chance), *branches[index + 1 :]]
    shares_all = earlier + chance > 1 + ROUNDING or (is_last and not chance)
    sharing = [place for place in range(0 if shares_all else index, len(branches)) if place != index]
    left = 1 - chance - (0 if shares_all else earlier)
    if weight := sum(changed[place].probability for place in sharing):
        for place in sharing:
            changed[place] = changed[place]._replace(probability=round(changed[place].probability / weight * left, 15))
    else:
        changed.append(Branch(round(left, 15), source, 0.0))
    return [each for each in changed if each.probability > ROUNDING]
