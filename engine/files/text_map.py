"""Maps as people type them."""

import re
from collections.abc import Callable, Sequence

from engine.arrays import Array
from engine.files.diagnosis import fail, shown
from engine.language import tr
from engine.world.edits import check_shape
from engine.world.world import LETTERS, World, cells_from_letters


def checked_cells(rows: Sequence[str], row_place: Callable[[int], str], cell_place: Callable[[int, int], str]) -> Array:
    """The grid for rows of letters in either case. The two functions name places for error messages."""
    check_shape(len(rows), max(map(len, rows), default=0))
    for index, row in enumerate(rows):
        if unknown := re.search(f"[^{LETTERS}{LETTERS.lower()}]", row):
            cause = tr("unknown letter {letter}; use {letters}", letter=shown(unknown[0]), letters=" ".join(LETTERS))
            fail(cell_place(index, unknown.start()), cause)
        if len(row) != len(rows[0]):
            cause = tr("this row has {count} cells, but the first has {first}", count=len(row), first=len(rows[0]))
            fail(row_place(index), cause)
    return cells_from_letters([row.upper() for row in rows])


def text_world(text: str) -> World:
    return World(checked_cells(text.upper().replace("F", ".").split(), str, lambda r, c: f"{r},{c}"))
