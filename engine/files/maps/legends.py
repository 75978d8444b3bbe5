"""Maps in other symbols. A legend says which of our letters each one stands for."""

import re
from collections.abc import Callable, Mapping
from itertools import groupby

from engine.errors import InputError
from engine.files.diagnosis import shown
from engine.files.maps.coded_rows import ITEM, TABLE
from engine.files.maps.letters import SIGNS
from engine.files.maps.titles import TOKEN, is_row
from engine.language import tr
from engine.world.world import LETTERS

type Legend = Mapping[str, str]

# More distinct symbols than this are no map.
_MOST_SYMBOLS = 16
_RULED_LINE = re.compile(r"\s*\+[-+ ]+")
_NUMBER = re.compile(r"[-+]?\d+(?:\.\d*)?")


class NeedsLegend(InputError):
    """The text looks like a map in other symbols."""

    def __init__(self, message: str, text: str, symbols: list[str]) -> None:
        super().__init__(message)
        self.text = text
        self.symbols = symbols  # ours too


def checked_legend(legend: Mapping[object, str]) -> Legend:
    for symbol, letter in legend.items():
        if not TOKEN.fullmatch(str(symbol)) or letter.upper() not in tuple(LETTERS):
            message = tr("legend: {entry} is not a symbol, =, and one of {letters}")
            raise InputError(message.format(entry=shown(f"{symbol}={letter}"), letters=" ".join(LETTERS)))
    return {_plain(str(symbol)): letter.upper() for symbol, letter in legend.items()}


def _plain(symbol: str) -> str:
    """An array of floats prints 1 as `1.`"""
    return f"{float(symbol):g}" if len(symbol) > 1 and _NUMBER.fullmatch(symbol) else symbol


def _table_in(text: str) -> re.Match[str] | None:
    """The longest list. Two bare numbers are a size or a position."""
    table = max(TABLE.finditer(text), key=lambda found: len(found[0]), default=None)
    return table if table and (len(re.findall(ITEM, table[0])) > 2 or re.search("['\"]", table[0])) else None


def _symbols_of(fields: list[str]) -> list[str]:
    """A row's. A number among other fields is one symbol, and so is any single character."""
    is_split = len(fields) > 1 and all(len(field) == 1 or _NUMBER.fullmatch(field) for field in fields)
    return [_plain(field) for field in fields] if is_split else list("".join(fields))


def _without_index(text: str) -> str:
    """The numbers that pandas puts on the rows and the columns."""
    heading, *lines = text.strip("\n").split("\n")
    names = TOKEN.findall(heading)
    rows = [TOKEN.findall(line) for line in lines]
    is_indexed = names == list(map(str, range(len(names)))) and all(
        row[:1] == [str(index)] and len(row) == len(names) + 1 for index, row in enumerate(rows)
    )
    return "\n" + "\n".join(",".join(row[1:]) for row in rows) if rows and is_indexed else text


def in_our_letters(text: str, legend: Legend) -> str:
    """Titles and remarks stay as they are."""
    letters = {ord(symbol): letter for symbol, letter in legend.items() if len(symbol) == 1}

    def item(found: re.Match[str]) -> str:
        written = found[0].lstrip("bru")
        if _NUMBER.fullmatch(written):
            return f"'{legend[_plain(written)]}'" if _plain(written) in legend else written
        return f"'{legend.get(written[1:-1]) or written[1:-1].translate(letters)}'"

    def line(written: str) -> str:
        fields = TOKEN.findall(written)
        spell: Callable[[re.Match[str]], str] = (
            (lambda field: legend.get(_plain(field[0]), field[0]))
            if len(_symbols_of(fields)) == len(fields)
            else (lambda field: field[0].translate(letters))
        )
        is_fence = _RULED_LINE.fullmatch(written) and not {"+", "-"} & legend.keys()
        return ours if not is_fence and is_row(ours := TOKEN.sub(spell, written)) else written

    if table := _table_in(text):
        return text[: table.start()] + re.sub(ITEM, item, table[0]) + text[table.end() :]
    return "\n".join(_with_floor_written(list(map(line, _without_index(text).split("\n")))))


def _with_floor_written(lines: list[str]) -> list[str]:
    """Where spaces make the rows equally long, they are floor, even if a symbol stands for floor too."""
    rows = [line for line in lines if is_row(line)]
    is_packed = any(re.search(r"\S\S", row) for row in rows) and not re.search(r"""[,;|"'\t]""", "".join(rows))
    is_even = len(set(map(len, rows))) == 1 and not any(
        all(row[place] == " " for row in rows) for place in range(len(rows[0]))
    )
    return [line.replace(" ", ".") if is_packed and is_even and is_row(line) else line for line in lines]


def symbols_in(text: str) -> list[str]:
    """Those of the part that looks most like a map, if some of them are not ours."""
    if table := _table_in(text):
        items = [item.lstrip("bru") for item in re.findall(ITEM, table[0])]
        found = [symbol for item in items for symbol in (item[1:-1] if item[0] in "'\"" else [_plain(item)])]
    else:
        lines = [line for line in _without_index(text).split("\n") if not _RULED_LINE.fullmatch(line)]
        rows = [(line, _symbols_of(TOKEN.findall(line))) for line in lines]
        # Rows have as many symbols as each other or, where spaces are floor, as many characters.
        blocks = [list(block) for side in (0, 1) for _, block in groupby(rows, lambda row: len(row[side]))]  # noqa: B023
        found = max(
            ([symbol for _, row in block for symbol in row] for block in blocks if block[1:]), key=len, default=[]
        )
    symbols = [symbol for symbol in dict.fromkeys(found) if symbol.strip()]
    is_map = len(symbols) <= _MOST_SYMBOLS and not set(symbols) <= set(SIGNS)
    return symbols if is_map else []
