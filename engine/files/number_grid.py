"""Grids of numbers as people type or paste them."""

import re
from itertools import takewhile

import numpy as np

from engine.arrays import Floats
from engine.errors import InputError
from engine.files.diagnosis import fail, shown
from engine.files.typed import (
    Row,
    bracketed,
    delimiters_in,
    line_place,
    ragged,
    spelled_number,
    split_rows,
    tidied_grid,
)
from engine.language import tr
from engine.limits import MAX_REWARD
from engine.world.edits import check_shape

_NO_NUMBER = ("", "nan", "none", "null", "#", "-")


def number_grid(text: str) -> Floats:
    """Numbers copied from a spreadsheet or printed by Python, with NaN for blanks."""
    text = tidied_grid(text)
    if "[" not in text and re.search(r"\(\s*\(", text):
        text = text.replace("(", "[").replace(")", "]")
    listed = re.search(r"\[\s*[-+.\dnN]", text)
    delimiter = " " if listed else delimiters_in(text)[0]
    rows, *others = list(bracketed(text)) or [[]] if listed else [split_rows(text, delimiter)]
    if others:
        fail(line_place(others[0][0].line), tr("a second table begins here; keep one"))
    rows = _without_titles(rows)
    if not any(spelled_number(field) for row in rows for field in row.fields):
        raise InputError(tr("there are no numbers here"))
    width = max(len(row.fields) for row in rows)
    check_shape(len(rows), width)
    # In a single column a blank line is a blank cell. Elsewhere a row of blanks still has its delimiters.
    rows = [row for row in rows if width == 1 or len(row.fields) > 1 or any(row.fields)]
    grid = np.full((len(rows), width), np.nan)
    for index, row in enumerate(rows):
        if delimiter == " " and row.fields and len(row.fields) != len(rows[0].fields):
            fail(line_place(row.line), ragged(len(row.fields), len(rows[0].fields)))
        for column, field in enumerate(row.fields):
            try:
                grid[index, column] = _number(field, delimiter)
            except InputError as error:
                fail(line_place(row.line, column), str(error))
    return _without_numbering(grid)


def _without_titles(rows: list[Row]) -> list[Row]:
    """Also without the empty lines at either end."""
    above = list(takewhile(lambda row: _is_blank(row) or _is_title(row), rows))
    # Blank cells under a title are a gap. Under column names, or under nothing, they are the grid's first rows.
    titles = [row for row in above if not _is_blank(row)]
    if not titles or sum(map(bool, titles[-1].fields)) > 1:
        while above and _is_blank(above[-1]) and len(above[-1].fields) > 1:
            above.pop()
    kept = rows[len(above) :]
    if kept and above and _may_be_row(above[-1], kept[0]):
        kept.insert(0, above[-1])  # Its words are reported.
    while kept and kept[-1].fields in ([], [""]):
        kept.pop()
    return kept


def _may_be_row(title: Row, first: Row) -> bool:
    """As `wall wall 3` is. Passing it over would move every number up a row."""
    repeats = len(set(filter(None, title.fields))) < sum(map(bool, title.fields))
    return len(title.fields) == len(first.fields) and (repeats or any(map(spelled_number, title.fields)))


def _is_blank(row: Row) -> bool:
    return not any(row.fields)


def _without_numbering(grid: Floats) -> Floats:
    """A blank corner, with the columns numbered beside it and the rows below it, is how pandas writes a table."""
    edges = (grid[0, 1:], grid[1:, 0])
    counts = (all(np.array_equal(edge, first + np.arange(len(edge))) for edge in edges) for first in (0, 1))
    return grid[1:, 1:] if min(grid.shape) > 2 and np.isnan(grid[0, 0]) and any(counts) else grid


def _is_title(row: Row) -> bool:
    written = [field for field in row.fields if field.lower() not in _NO_NUMBER]
    words = [field for field in written if sum(map(str.isalpha, field)) > 1 and not spelled_number(field)]
    return 2 * len(words) > len(written)


def _number(field: str, delimiter: str) -> float:
    if field.lower() in _NO_NUMBER:
        return np.nan
    if "," in field and delimiter != ";" and re.fullmatch(r"[-+]?[1-9]\d{0,2},\d{3}", field):
        message = tr(
            "the comma in {value} may mark thousands or decimals; leave it out, or use a point", value=shown(field)
        )
        raise InputError(message)
    spelled = spelled_number(field.removesuffix("%").strip())
    if spelled is None:
        raise InputError(tr("{value} is not a number", value=shown(field)))
    number = float(spelled) / (100 if field.endswith("%") else 1)
    if abs(number) > MAX_REWARD:
        limits = {"least": -MAX_REWARD, "most": MAX_REWARD}
        raise InputError(tr("{value} is outside {least:g} to {most:g}", value=shown(field), **limits))
    return number
