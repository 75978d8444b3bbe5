"""Rows of letters -> a grid of cells."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from engine.arrays import Array
from engine.files.diagnosis import fail, shown
from engine.files.typed import line_place, ragged
from engine.language import tr
from engine.world.edits import check_shape
from engine.world.items import check_item_count
from engine.world.world import LETTERS, Cell, cells_from_letters

FLOOR, FROZEN_FLOOR = ".", "F"
# In either case, and as a regular expression's class.
SIGNS = (LETTERS + FROZEN_FLOOR) + (LETTERS + FROZEN_FLOOR).lower()
_WRITTEN_FLOOR = re.compile("[.Ff]")


class Line(NamedTuple):
    number: int  # from 1
    text: str


def checked_cells(rows: Sequence[str], row_place: Callable[[int], str], cell_place: Callable[[int, int], str]) -> Array:
    """The grid for rows of letters in either case. The two functions name places for error messages."""
    check_shape(len(rows), max(map(len, rows), default=0))
    for index, row in enumerate(rows):
        if unknown := re.search(f"[^{LETTERS}{LETTERS.lower()}]", row):
            fail(cell_place(index, unknown.start()), _unknown(unknown[0]))
        if len(row) != len(rows[0]):
            fail(row_place(index), ragged(len(row), len(rows[0])))
    cells = cells_from_letters([row.upper() for row in rows])
    check_item_count(int(np.count_nonzero(cells >= Cell.COIN.value)))
    return cells


def cells_of(rows: Sequence[Line]) -> Array:
    """Each row has one character a cell. A space is floor, and so is FrozenLake's F."""
    return checked_cells(
        [re.sub("[ Ff]", FLOOR, row.text) for row in rows],
        lambda row: line_place(rows[row].number),
        lambda row, column: line_place(rows[row].number, column),
    )


def joined(number: int, fields: Sequence[str]) -> Line:
    """The row of a table or a list that has a field for each cell. An empty one is floor."""
    cells = [field.strip() or " " for field in fields]
    for column, cell in enumerate(cells):
        if len(cell) > 1:
            fail(line_place(number, column), _unknown(cell))
    return Line(number, "".join(cells))


def writes_floor(rows: Sequence[Line]) -> bool:
    return any(_WRITTEN_FLOOR.search(row.text) for row in rows)


def is_spaced_out(rows: Sequence[Line]) -> bool:
    """Whether every row is like `S . #`, with as many letters as the others."""
    touch = any(re.search(r"\S\S", row.text) for row in rows)
    return not touch and len({len(row.text.split()) for row in rows}) == 1


def without_spaces(rows: Sequence[Line]) -> list[Line]:
    return [Line(row.number, "".join(row.text.split())) for row in rows]


def _unknown(letter: str) -> str:
    return tr("unknown letter {letter}; use {letters}", letter=shown(letter), letters=" ".join(LETTERS))
