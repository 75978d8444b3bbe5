"""Maps and grids of numbers as people type or paste them."""

import re
from collections.abc import Callable, Sequence
from itertools import takewhile

import numpy as np

from engine.arrays import Array, Floats
from engine.errors import InputError
from engine.files.diagnosis import fail, shown
from engine.files.typed import Row, bracketed, delimiters_in, spelled_number, split_rows, tidied
from engine.language import tr
from engine.world.edits import check_shape
from engine.world.rules import MAX_REWARD
from engine.world.world import LETTERS, MAX_SIDE, World, cells_from_letters

_FROZEN_FLOOR = "F"
_TEXT_LETTERS = frozenset(LETTERS + _FROZEN_FLOOR)
_NO_NUMBER = ("", "nan", "none", "null", "#", "-")


def checked_cells(rows: Sequence[str], row_place: Callable[[int], str], cell_place: Callable[[int, int], str]) -> Array:
    """The grid for rows of letters in either case. The two functions name places for error messages."""
    check_shape(len(rows), max(map(len, rows), default=0))
    for index, row in enumerate(rows):
        if unknown := re.search(f"[^{LETTERS}{LETTERS.lower()}]", row):
            cause = tr("unknown letter {letter}; use {letters}", letter=shown(unknown[0]), letters=" ".join(LETTERS))
            fail(cell_place(index, unknown.start()), cause)
        if len(row) != len(rows[0]):
            fail(row_place(index), _ragged(len(row), len(rows[0])))
    return cells_from_letters([row.upper() for row in rows])


def _ragged(count: int, first: int) -> str:
    return tr("this row has {count} cells, but the first has {first}", count=count, first=first)


def _line(row: Row) -> str:
    return tr("line {line}", line=row.line)


def _cell(row: Row, column: int) -> str:
    return tr("line {line}, cell {column}", line=row.line, column=column + 1)


def _checked_text(text: str) -> str:
    text = tidied(text)
    if (lines := text.count("\n") + 1) > 10 * MAX_SIDE:
        raise InputError(tr("the text has {count:,} lines; a map has at most {most} rows", count=lines, most=MAX_SIDE))
    return text


def text_world(text: str) -> World:
    """A world with the default rules, from rows of our letters or FrozenLake's."""
    text = _checked_text(text)
    rows = _listed_rows(text) if re.search(r"""\[\s*(\[\s*)?b?['"]""", text) else _typed_rows(text)
    if not rows:
        raise InputError(tr("there is no map here: expected rows of {letters}", letters=" ".join(LETTERS)))
    letters = [re.sub(f"(?i){_FROZEN_FLOOR}", ".", "".join(row.fields)) for row in rows]
    return World(checked_cells(letters, lambda row: _line(rows[row]), lambda row, column: _cell(rows[row], column)))


def _listed_rows(text: str) -> list[Row]:
    """A Python list of strings, or of lists of letters."""
    rows = [row for table in bracketed(text) for row in table]
    if len(rows) > 1 or re.search(r"\[\s*\[", text):
        return rows
    strings = [Row(row.line, [field]) for row in rows for field in row.fields]
    # Where each string has a line of its own, that line is the better place for a message.
    lines = [number for number, line in enumerate(text.split("\n"), 1) if re.search("['\"]", line)]
    return (
        [Row(n, row.fields) for n, row in zip(lines, strings, strict=True)] if len(lines) == len(strings) else strings
    )


def _is_prose(line: str) -> bool:
    """A title or a remark. A row with a wrong letter or two is not: it must be reported."""
    signs = re.sub(r"""[\s,;|"']""", "", line).upper()
    strange = [sign for sign in signs if sign not in _TEXT_LETTERS]
    return len(set(strange)) > 1 and 2 * len(strange) >= len(signs) and (len(set(strange)) > 2 or not line.isascii())


def _typed_rows(text: str) -> list[Row]:
    lines = text.split("\n")
    of_map = [index for index, line in enumerate(lines) if not _is_prose(line) and _TEXT_LETTERS & set(line.upper())]
    if of_map:
        outside = [*range(of_map[0]), *range(of_map[-1] + 1, len(lines))]
        for index in outside:
            lines[index] = "" if _is_prose(lines[index]) else lines[index]
    text = "\n".join(lines)
    rows = [row for row in split_rows(text, delimiters_in(text)[0]) if len(row.fields) > 1 or any(row.fields)]
    rows = [Row(row.line, [re.sub(r"""[\s"']""", "", field) for field in row.fields]) for row in rows]
    fields = {field for row in rows for field in row.fields}
    # A spreadsheet in which no floor is written leaves its floors blank. Otherwise blanks are only padding.
    if "" in fields and max(map(len, fields)) == 1 and not fields & {".", "F", "f"}:
        return [Row(row.line, [field or "." for field in row.fields]) for row in rows]
    return [row for row in rows if any(row.fields)]


def number_grid(text: str) -> Floats:
    """Numbers copied from a spreadsheet or printed by Python, with NaN for blanks."""
    text = _checked_text(text)
    listed = re.search(r"\[\s*[-+.\dnN]", text)
    delimiter = " " if listed else delimiters_in(text)[0]
    rows = [row for table in bracketed(text) for row in table] if listed else split_rows(text, delimiter)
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
            fail(_line(row), _ragged(len(row.fields), len(rows[0].fields)))
        for column, field in enumerate(row.fields):
            try:
                grid[index, column] = _number(field, delimiter)
            except InputError as error:
                fail(_cell(row, column), str(error))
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
    while kept and kept[-1].fields in ([], [""]):
        kept.pop()
    return kept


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
