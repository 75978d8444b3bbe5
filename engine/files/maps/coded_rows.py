"""A map in a program: a list or tuple of strings, or of lists of letters. It is read as text, and never run."""

import re
from itertools import islice

import numpy as np

from engine.arrays import Array
from engine.errors import InputError
from engine.files.diagnosis import fail, shown
from engine.files.maps.letters import SIGNS, Line, cells_of, joined
from engine.files.maps.titles import is_row, words_in
from engine.files.maps.typed_rows import quoted_rows, second_map
from engine.files.typed import bracketed, line_place
from engine.language import tr
from engine.limits import MAX_REWARD
from engine.world.layers import actions_code
from engine.world.outcomes import Branch, Outcomes, rows_of
from engine.world.rules import Position, Rules
from engine.world.world import Cell, World

_STRING = r"""[bru]?(?:'[^'\n]*+'|"[^"\n]*+")"""
_COMMENT = r"#[^\n]{0,200}+"
ITEM = rf"{_STRING}|[-+]?\d[\d.]*+"
_GAP = rf"(?:[\s,]++|{_COMMENT})*+"
_LIST = rf"[\[(]{_GAP}(?:(?:{ITEM}){_GAP})++[\])]"
TABLE = re.compile(rf"{_LIST}(?:{_GAP}(?:list)?{_LIST})*+")
_PART = re.compile(rf"(?P<item>{ITEM})|{_COMMENT}|(?P<end>[\])])")
_QUOTED_ROW = re.compile(rf"""(?<!dtype=)(?<!\w)[bru]?(['"])[{SIGNS} ]++\1""")
_OPENED_LIST = re.compile(rf"[\[(]{_GAP}{_QUOTED_ROW.pattern}")
_COMPUTATION = re.compile(r"[\])][\s\])]*+(?:[*+\[]|\.T\b)|[*+]\s*+[\[(]|\bfor \w+ in\b|\]\s*+=|\.(?:append|insert)\(")


def coded_map(text: str) -> tuple[World, list[Line]] | None:
    """The map, and the code around it. None if the text holds no such list."""
    tables = list(islice((found for found in TABLE.finditer(text) if _is_map(found[0])), 2))
    if not tables:
        if opened := _OPENED_LIST.search(text):
            list(bracketed(text))  # It reports a missing bracket.
            raise _computed(_line_at(text, opened.start()))
        return None
    if len(tables) > 1:
        fail(line_place(_line_at(text, tables[1].start())), second_map())
    (found,) = tables
    before, after = text[: found.start()], text[found.end() :]
    around = f"{before}[{chr(10) * found[0].count(chr(10))}]{after}"
    remarks = [Line(*each) for each in enumerate(around.split("\n"), 1)]
    for number, remark in remarks:
        code = "" if remark.lstrip().startswith("# ") else remark
        if _COMPUTATION.search(code) or _QUOTED_ROW.search(code):
            raise _computed(number)
        if is_row(code) and len(code.strip()) > 1 and not re.search(r"[\[\]]", code):
            fail(line_place(number), second_map())
    lists, exits = _lists_in(found)
    cells = cells_of(_rows(lists, is_nested=before.rstrip().endswith(("[", found[0][0]))))
    if exits and cells.shape != (len(lists), len(lists[0])):
        fail(line_place(lists[0][0].number), tr("beside numbers, each cell must be an item of its own"))
    is_maze = {*exits.values()} in ({0}, {0, 1}) and not (cells == Cell.FLOOR).any()
    if exits and (is_maze or np.count_nonzero(cells == Cell.GOAL) > sum(reward > 0 for reward in exits.values())):
        fail(line_place(lists[0][0].number), tr("the numbers may be the rewards of exits, or symbols for cells"))
    return (_with_exits(cells, exits) if exits else World(cells)), remarks


def _with_exits(cells: Array, exits: dict[Position, float]) -> World:
    """In Berkeley's lists a number is a cell whose only action, `exit`, pays it and ends the episode."""
    rules = Rules((*Rules().actions, "exit"), reward_on="leave")
    narrowed = np.full(cells.shape, np.nan)
    narrowed[tuple(np.transpose(list(exits)))] = actions_code(["exit"])
    leaving = (rows_of(cell, len(rules.moves), [Branch(1.0, None, reward)]) for cell, reward in exits.items())
    return World(cells, rules=rules, layers={"actions": narrowed}, outcomes=Outcomes.of(*leaving))


def _rows(lists: list[list[Line]], is_nested: bool) -> list[Line]:
    if len(lists) == 1 and not (is_nested and all(len(item.text) < 2 for item in lists[0])):
        return quoted_rows(lists[0])
    return [items[0] if len(items) == 1 else joined(items[0].number, [item.text for item in items]) for items in lists]


def _lists_in(table: re.Match[str]) -> tuple[list[list[Line]], dict[Position, float]]:
    """Each list's items with their lines, and the numbers among them. A number stands as a goal or a hole."""
    lists: list[list[Line]] = [[]]
    numbers = {}
    text = table.string
    line = 1
    counted = 0
    for part in _PART.finditer(text, *table.span()):
        line = line + text.count("\n", counted, part.start())
        counted = part.start()
        if (item := part["item"]) and item.endswith(("'", '"')):
            lists[-1].append(Line(line, item.lstrip("bru")[1:-1]))
        elif item:
            if item.count(".") > 1 or abs(float(item)) > MAX_REWARD:
                fail(line_place(line, len(lists[-1])), tr("{value} is not a reward", value=shown(item)))
            numbers[len(lists) - 1, len(lists[-1])] = float(item)
            lists[-1].append(Line(line, "G" if float(item) > 0 else "H"))
        elif part["end"]:
            lists.append([])
    return lists[:-1], numbers


def _is_map(table: str) -> bool:
    """Not an environment's name, or a list of actions."""
    items = [part["item"].lstrip("bru") for part in _PART.finditer(table) if part["item"]]
    texts = [item[1:-1] for item in items if item.endswith(("'", '"'))]
    has_numbers = len(texts) < len(items)
    return any((set(text) & set(SIGNS) and not words_in(text)) or (has_numbers and text == " ") for text in texts)


def _line_at(text: str, position: int) -> int:
    return text.count("\n", 0, position) + 1


def _computed(line: int) -> InputError:
    cause = tr("this code builds or changes the map, and code is never run; paste what print gives for the map")
    return InputError(f"{line_place(line)}: {cause}")
