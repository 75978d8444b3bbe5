"""Finds what may be tables in a text, among titles, rules and remarks."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import groupby, pairwise
from typing import Any, NamedTuple

import msgspec

from engine.files.tables import Kind
from engine.files.typed import Row, bracketed, delimiters_in, spelled_number, split_rows
from engine.homework.entries import is_action, is_label, is_nothing, state_label

_JSON_KEYS = {"v": ("values", "v"), "q": ("q",), "policy": ("policy", "pi")}
_PAIR = r"[\[(] ?(\d{1,4}), ?(\d{1,4}) ?[\])]"
# `v(s1) =`, `(0, 1):`, `state 3:`, and a dictionary's `3:` or `((0, 1), 'up'):`.
_KEY = re.compile(
    r"(?:\b[a-zπ]{1,6}[*_π]{0,2}(?=[\[(]))?[\[(]?"
    rf"(?:{_PAIR}|(?<!\.)\b(?:s_?|state |状态 ?)?(\d{{1,7}}))"
    r"""(?:, ?['"]?([^\s'",()]{1,10})['"]?(?=\)))?[\])'"]{0,2} ?[:=]""",
    re.IGNORECASE,
)
_RULE = re.compile(r"(?m)^(?=.*(?:---|===|──|══))[-=+|:_ \t─-╿]*$|^\\(?:hline|toprule|midrule|bottomrule) *$")
_ENOUGH_TO_TELL = 30


class Block(NamedTuple):
    rows: list[Row]
    heading: list[str]  # the fields of the line above


def searches(text: str, kind: Kind) -> Iterator[list[Block]]:
    """The blocks that each way of reading the text finds, the likeliest way first."""
    if text.lstrip().startswith("{"):
        yield _of_json(text, kind)
    if ":" in text or "=" in text:
        yield _keyed(text)
    if "[" in text:
        # MATLAB ends a row with a semicolon, or with the line.
        yield _listed(re.sub(rf"(?m)(?<![\[,] )(?<!\[){_PAIR}(?= +[-+\w])", "", text))  # less rows' labels
        if text.count("[") == 1 and (matrix := re.search(r"\[([^\]]*)\]", text)):
            above = "\n" * text.count("\n", 0, matrix.start())
            yield _listed(above + "[" + matrix[1].replace(";", "][").replace("\n", "]\n[") + "]")
    elif "(" in text and text.count("(") == text.count(")"):
        yield _listed(text.replace("(", "[").replace(")", "]"))
    text = re.sub(_PAIR, r"r\1c\2", re.sub("[│┃║]", "|", _RULE.sub("", text)).replace("**", ""))
    is_entry = is_action if kind == "policy" else spelled_number
    for delimiter in ["&"] if r"\begin{tabular}" in text and "&" not in text else delimiters_in(text):
        yield _among_prose(split_rows(text, delimiter), is_entry)
    if kind == "policy":
        words = [row for row in split_rows(text, " ") if len(row.fields) == 1 and not re.search(r"\d", row.fields[0])]
        letters = [Row(row.line, list(row.fields[0])) for row in words]
        signs = [row for row in letters if all(is_nothing(sign) or is_action(sign) for sign in set(row.fields))]
        yield _among_prose(signs, is_entry)


def _listed(text: str) -> list[Block]:
    with suppress(ValueError):  # A title may hold a lone bracket.
        return [Block([row for row in rows if row.fields], []) for rows in bracketed(text)]
    return []


def _of_json(text: str, kind: Kind) -> list[Block]:
    """What `--json` prints, or any object that names its table."""
    try:
        data = {key.lower(): value for key, value in msgspec.json.decode(text, type=dict[str, Any]).items()}
    except (msgspec.DecodeError, RecursionError, UnicodeError):
        return []
    tables = [data[key] for key in _JSON_KEYS[kind] if isinstance(data.get(key), list)]
    if kind == "q":
        with suppress(TypeError):  # A wall has one null in place of its list.
            width = max(len(cell or ()) for table in tables for row in table for cell in row) if tables else 0
            tables = [[cell or [None] * width for row in table for cell in row] for table in tables]
    return [block for table in tables for block in _listed(msgspec.json.encode(table).decode())]


def _keyed(text: str) -> list[Block]:
    """Entries that each name their state, as in a dictionary."""
    text = re.sub(r"\b(?:np\.\w+|array|tensor)(?=\()|, dtype=\w+", "", text)
    rows, line, counted = [], 1, 0
    for key, following in pairwise([*_KEY.finditer(text), None]):
        assert key
        line, counted = line + text.count("\n", counted, key.start()), key.start()
        value = text[key.end() : following.start() if following else None].lstrip(" ")
        value = value.partition("]" if value.startswith(("[", "([")) else "\n")[0]
        fields = re.split(r"""(?:[\s:;()\[\]{}'"]|,(?!\d+\s*$))+""", value)
        rows.append(Row(line, [key[3] or f"r{key[1]}c{key[2]}", *filter(None, [key[4], *fields])]))
    if len(rows) < 2:
        return []
    names = rows[0].fields[1::2]
    if len(names) > 1 and all(row.fields[1::2] == names for row in rows) and not any(map(spelled_number, names)):
        return [Block([Row(row.line, row.fields[::2]) for row in rows], names)]  # a dictionary for each state
    return _with_parts(Block(rows, []))


def _among_prose(rows: list[Row], is_entry: Callable[[str], object]) -> list[Block]:
    blocks: list[Block] = []
    heading: list[str] = []
    for is_data, run in groupby((row for row in rows if any(row.fields)), lambda row: _is_data(row, is_entry)):
        if is_data:
            blocks += _with_parts(Block(list(run), heading))
        else:
            heading = list(run)[-1].fields
    return blocks


def _is_data(row: Row, is_entry: Callable[[str], object]) -> bool:
    """A row with a slip of the pen is still data: it must be reported, not passed over."""
    if state_label(row.fields[0]) is not None and any(re.search(r"[\d#]", field) for field in row.fields[1:]):
        return True
    fields = row.fields[:_ENOUGH_TO_TELL]
    others = [field for field in fields if not is_entry(field)]
    strange = [field for field in others if not is_nothing(field) and not is_label(field)]
    words = sum(not re.match(r"[-+.]?\d", field) for field in strange)
    entries = len(fields) - len(others)
    return entries > words or (not strange and not any(map(is_label, others[1:])))


def _with_parts(block: Block) -> list[Block]:
    """The block, and the tables that it may be made of: they differ in width, or a gap divides them."""
    rows = block.rows
    by_width = [index for index in range(1, len(rows)) if len(rows[index].fields) != len(rows[index - 1].fields)]
    by_gap = [index for index in range(1, len(rows)) if rows[index].line > rows[index - 1].line + 1]
    spans = {span for cuts in (by_width, by_gap) if cuts for span in pairwise([0, *cuts, len(rows)])}
    parts = [Block(rows[a:b], rows[a - 1].fields if a else block.heading) for a, b in sorted(spans)]
    return [block, *parts]
