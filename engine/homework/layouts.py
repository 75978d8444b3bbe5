"""Which field of a block belongs to which cell: as a grid, as a list in the export's order, or by labels."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from engine.arrays import Array, Ints
from engine.files.tables import Kind
from engine.files.typed import spelled_number
from engine.homework.blocks import Block
from engine.homework.entries import column_actions, is_label, is_nothing, position_label, state_label
from engine.world.world import World

_COLUMN_NAME = {
    "v": re.compile(r"(optimal |state[ _])?(v|values?)(\*|_\w+)?(\(s\))?|(状态)?价?值", re.IGNORECASE),
    "policy": re.compile(r"(optimal |best[ _]|greedy )?(action|policy|pi|π)\*?(\(s\))?|策略|行动|动作", re.IGNORECASE),
}


class Layout(NamedTuple):
    at: Ints  # [cells, width]: indices into the block's fields, taken in reading order; -1 where none is given
    transposed: bool = False


class Fitter:
    """`width` is the number of fields that a state has: one, or one for each action."""

    def __init__(self, world: World, kind: Kind, width: int) -> None:
        self._world, self._kind, self._width = world, kind, width
        self._fewest = max(1, int(world.can_act.sum()))

    def layouts(self, block: Block) -> list[Layout]:
        """Those that the block's shape allows. Twelve values may be twelve cells, or eleven states and the end."""
        counts = [len(row.fields) for row in block.rows]
        if sum(counts) < self._fewest:
            return []
        fields = np.array(block.fields, object)
        if len(set(counts)) > 1:
            return list(self._of_ragged(counts))
        at = np.arange(len(fields)).reshape(len(counts), -1)
        # A few words above a grid are its title, and not the name of its last column.
        is_title = len(block.columns) < counts[0] and (
            at.shape == self._world.shape or (len(block.columns) == 1 and counts[0] > 2)
        )
        columns = [] if is_title else block.columns
        names = np.array(([""] * counts[0] + columns)[-counts[0] :], object)
        written = (fields[at] != "").any(axis=0)
        choices = (
            [(at, names)] if written.all() or not written.any() else [(at, names), (at[:, written], names[written])]
        )
        choices += [(at[1:], fields[at[0]]) for at, _ in choices if len(at) > 1 and _counts(fields[at[0]])]
        choices += [(at[1:], names) for at, names in choices if len(at) > 1 and set(fields[at[0]]) <= {"", "-"}]
        upright = [Layout(each) for at, names in choices for each in self._of_table(fields, at, list(names))]
        return upright or [Layout(each, True) for at, _ in choices for each in self._of_transposed(fields, at)]

    def _of_ragged(self, counts: list[int]) -> Iterator[Layout]:
        """A printed grid may leave its walls out, and a long list may be wrapped."""
        world = self._world
        without_walls = any(counts == [n for n in kept.sum(axis=1) if n] for kept in (world.is_state, world.can_act))
        wrapped = len(set(counts[:-1])) == 1 and counts[-1] < counts[0] != world.shape[1] and counts[0] != self._width
        if (without_walls or wrapped) and not sum(counts) % self._width:
            yield from map(Layout, self._listed(np.arange(sum(counts)).reshape(-1, self._width)))

    def _of_table(self, fields: Array, at: Ints, names: list[str]) -> list[Ints]:
        width = self._width
        actions = self._world.rules.actions
        if width > 1:
            if by_row := len(at) == width and column_actions(list(fields[at[:, 0]]), actions):
                return self._listed(at[by_row, 1:].T)
            if columns := column_actions(names, actions):
                return self._of_columns(fields, at, columns)
            if 2 < at.shape[1] <= 5 and not len(at) % width and (found := self._of_pairs(fields, at)):
                return found
        else:
            pattern = _COLUMN_NAME.get(self._kind)
            named = [index for index, name in enumerate(names) if pattern and pattern.fullmatch(name)]
            if len(named) == 1 and (found := self._of_columns(fields, at, named)):
                return found
            if self._kind == "v" and len(actions) > 1 and column_actions(names, actions):
                return []
            for body in _without_labels(fields, at):
                if found := self._as_grid(body):
                    return found
        labelled = 0 <= at.shape[1] - width <= 3 and all(map(is_label, fields[at[:, :-width]].flat))
        if labelled and (found := self._of_records(fields, at[:, :-width], at[:, -width:])):
            return found
        lines = [body for body in _without_labels(fields, at) if 1 in body.shape and not body.size % width]
        return [each for line in lines for each in self._listed(line.reshape(-1, width))]

    def _of_transposed(self, fields: Array, at: Ints) -> list[Ints]:
        bodies = [body.T for body in _without_labels(fields, at)]
        if self._width == 1:
            return [each for body in bodies for each in self._as_grid(body)]
        return [each for body in bodies if body.shape[1] == self._width for each in self._listed(body)]

    def _as_grid(self, at: Ints) -> list[Ints]:
        """Rows or columns that hold only walls or endings may have been left blank."""
        world = self._world
        masks = np.ones(world.shape, np.bool_), world.is_state, world.can_act
        rows = [lines for mask in masks if len(lines := np.flatnonzero(mask.any(axis=1))) == at.shape[0]]
        columns = [lines for mask in masks if len(lines := np.flatnonzero(mask.any(axis=0))) == at.shape[1]]
        if not (rows and columns):
            return []
        return [self._placed((rows[0][:, None] * world.shape[1] + columns[0]).ravel(), at.reshape(-1, 1))]

    def _of_pairs(self, fields: Array, at: Ints) -> list[Ints]:
        """A row for each state and action: labels, the action, its value."""
        by_state = at.reshape(-1, self._width, at.shape[1])
        names, labels = fields[by_state[:, :, -2]], fields[by_state[:, :, :-2]]
        if (names != names[0]).any() or (labels != labels[:, :1]).any():
            return []
        order = column_actions(list(names[0]), self._world.rules.actions)
        if order is None and not _counts(names[0]):
            return []
        return self._of_records(fields, by_state[:, 0, :-2], by_state[:, order or slice(None), -1])

    def _of_columns(self, fields: Array, at: Ints, columns: list[int]) -> list[Ints]:
        """The heading names the columns to read. Those between them and the labels may hold anything."""
        has_labels = min(columns) > 0 and state_label(fields[at[-1, 0]]) is not None
        counts = range(min(*columns, 3), 0 if has_labels else -1, -1)
        found = (self._of_records(fields, at[:, :labels], at[:, columns]) for labels in counts)
        return next(filter(None, found), [])

    def _of_records(self, fields: Array, labels: Ints, at: Ints) -> list[Ints]:
        """A row for each state, after any labels."""
        if not labels.shape[1]:
            return self._listed(at)
        columns = [list(column) for column in fields[labels].T]
        numbers = [[state_label(field) for field in column] for column in columns]
        positions = [[position_label(field) for field in column] for column in columns]
        pairs = [list(zip(a, b, strict=True)) for a, b in pairwise(numbers) if None not in a + b]
        candidates: list[Sequence[object]] = [*positions, *reversed(pairs)]
        for each in candidates:
            if None not in each and (found := self._at_positions(np.array(each), at)):
                return found
        if None in numbers[0] or labels.shape[1] > 1:
            return []
        order = np.argsort(states := np.array(numbers[0]))
        if states.min() <= 1 and (np.diff(states[order]) == 1).all():
            return self._listed(at[order])
        # Labels with gaps count the cells, walls included.
        as_positions = (np.stack(np.divmod(states - first, self._world.shape[1]), axis=1) for first in (0, 1))
        return [each for cells in as_positions for each in self._at_positions(cells, at, (0,))]

    def _at_positions(self, positions: Ints, at: Ints, firsts: Sequence[int] = (0, 1)) -> list[Ints]:
        world = self._world
        for each in (positions - first for first in firsts):
            if ((each >= 0) & (each < world.shape)).all():
                cells = each[:, 0] * world.shape[1] + each[:, 1]
                if len(np.unique(cells)) == len(cells) and np.isin(np.flatnonzero(world.can_act), cells).all():
                    return [self._placed(cells, at)]
        return []

    @cached_property
    def _orders(self) -> list[Ints]:
        """The cells that a list may run through. The end state is -1."""
        world = self._world
        states = np.flatnonzero(world.is_state)
        leaves = world.rules.reward_on == "leave" and world.ends_episode.any()
        has_end = leaves or world.rules.coins_end or world.outcomes.rows["ends"].any()
        orders = [*([np.append(states, -1)] if has_end else []), states]
        return orders + [
            cells for cells in (np.arange(world.cells.size), np.flatnonzero(world.can_act)) if len(cells) != len(states)
        ]

    def _listed(self, at: Ints) -> list[Ints]:
        return [self._placed(cells, at) for cells in self._orders if len(cells) == len(at)]

    def _placed(self, cells: Ints, at: Ints) -> Ints:
        placed = np.full((self._world.cells.size + 1, at.shape[1]), -1)
        placed[cells] = at
        return placed[:-1]


def _counts(fields: Array) -> bool:
    """Whether these number the rows or the columns. The first may be a corner."""
    numbers = [state_label(field) for field in fields]
    numbers = numbers[1:] if numbers and numbers[0] is None else numbers
    runs = [list(range(first, first + len(numbers))) for first in (0, 1)]
    return bool(numbers) and (numbers in runs or numbers[::-1] in runs)


def _without_labels(fields: Array, at: Ints) -> list[Ints]:
    """The table as it is and, if its first column may name the rows, without that."""
    first = fields[at[:, 0]]
    named = all(is_label(field) or not is_nothing(field) for field in first) and not any(map(spelled_number, first))
    return [at, at[:, 1:]] if at.shape[1] > 1 and (named or _counts(first)) else [at]
