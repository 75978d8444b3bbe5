"""Finds what may be tables in a text, among titles, rules and remarks."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import groupby, pairwise
from typing import Any, NamedTuple

import msgspec

from engine.files.typed import Row, bracket_groups, delimiters_in, joined_groups, spelled_number, split_rows
from engine.homework.entries import is_action, is_label, is_nothing, state_label
from engine.homework.headings import heading_of

_JSON_KEYS = ("values", "v", "q", "policy", "pi")
PAIR = r"[\[(] ?(\d{1,4}), ?(\d{1,4}) ?[\])]"
_RULE = re.compile(r"(?m)^(?=[-=+|:_ \t─-╿]*+$).*(?:---|===|──|══).*|^\\(?:hline|toprule|midrule|bottomrule) *$")
_SPACED_LABEL = re.compile(r"(?i)\b(row|col|column|state|action|行|列|状态) (?=\d{1,7}(?![\d.]))")
_ENOUGH_TO_TELL = 30


class Block(NamedTuple):
    rows: list[Row]
    columns: list[str]  # the fields of the line above
    lead: str = ""  # the words before it on its first line
    last_line: int = 0  # where it goes on past its last row's first line
    parts: Sequence[Block] = ()  # the tables that it may be made of, if it is not one

    @property
    def lines(self) -> range:
        return range(self.rows[0].line, max(self.last_line, self.rows[-1].line) + 1)

    @property
    def fields(self) -> list[str]:
        return [field for row in self.rows for field in row.fields]


def of_json(text: str) -> Iterator[list[Block]]:
    """What `--json` prints, or any object that names its tables."""
    try:
        data = msgspec.json.decode(text, type=dict[str, Any])
    except msgspec.DecodeError, RecursionError, UnicodeError:
        return
    blocks = []
    for key, table in data.items():
        if key.lower() in _JSON_KEYS and isinstance(table, list):
            with suppress(TypeError, ValueError):  # In a grid of Q, a wall has one null in place of its list.
                width = max(len(cell or ()) for row in table for cell in row) if key.lower() == "q" else 0
                table = [cell or [None] * width for row in table for cell in row] if width else table
            above = "\n" * text.count("\n", 0, max(text.find(f'"{key}"'), 0))
            blocks += _listed(above + key + msgspec.json.encode(table).decode())
    yield [block._replace(last_line=text.count("\n") + 1) for block in blocks]


def in_brackets(text: str) -> Iterator[list[Block]]:
    if "[" in text:
        text = re.sub(rf"(?m)(?<![\[,] )(?<!\[){PAIR}(?= +[-+\w])", "", text)  # rows' labels
        yield _listed(text)
        yield _listed(re.sub(r"\[([^\[\]]*+)\]", _as_matlab, text))
    elif "(" in text and text.count("(") == text.count(")"):
        yield _listed(text.replace("(", "[").replace(")", "]"))


def _as_matlab(matrix: re.Match[str]) -> str:
    """MATLAB ends a row with a semicolon, or with the line."""
    return "[[" + matrix[1].replace(";", "][").replace("\n", "]\n[") + "]]"


def _listed(text: str) -> list[Block]:
    try:
        runs = list(joined_groups(bracket_groups(text)))
    except ValueError:  # A title may hold a lone bracket.
        return []
    blocks = []
    for run in runs:
        parts = [Block([row for row in each.rows if row.fields], [], each.lead, each.last_line) for each in run]
        if parts := [part for part in parts if part.rows]:
            rows = [row for part in parts for row in part.rows]
            blocks.append(Block(rows, [], parts[0].lead, parts[-1].last_line, parts if len(parts) > 1 else ()))
    return blocks


def of_numbers(text: str) -> Iterator[list[Block]]:
    for found in _delimited(text, spelled_number):
        # A row such as `# D G` may belong to a policy.
        yield [block for block in found if any(map(spelled_number, block.fields))]


def of_actions(text: str) -> Iterator[list[Block]]:
    yield from _delimited(text, is_action)
    words = [row for row in split_rows(text, " ") if len(row.fields) == 1 and not re.search(r"\d", row.fields[0])]
    letters = [Row(row.line, list(row.fields[0])) for row in words]
    signs = [row for row in letters if all(is_nothing(sign) or is_action(sign) for sign in set(row.fields))]
    yield _among_prose(signs, is_action)


def _delimited(text: str, is_entry: Callable[[str], object]) -> Iterator[list[Block]]:
    text = re.sub(PAIR, r"r\1c\2", re.sub("[│┃║]", "|", _RULE.sub("", text)).replace("**", ""))
    for delimiter in ["&"] if r"\begin{tabular}" in text and "&" not in text else delimiters_in(text):
        yield _among_prose(
            split_rows(_SPACED_LABEL.sub(r"\1", text) if delimiter == " " else text, delimiter), is_entry
        )


def _among_prose(rows: list[Row], is_entry: Callable[[str], object]) -> list[Block]:
    blocks: list[Block] = []
    columns: list[str] = []
    for is_data, run in groupby((row for row in rows if any(row.fields)), lambda row: _is_data(row, is_entry)):
        if is_data:
            blocks.append(_with_parts(list(run), columns, (_by_gaps, _by_widths, _by_leads)))
        else:
            *_, before, last = [], *(row.fields for row in run)
            # pandas prints the name of its index on a line of its own, under the columns' names.
            columns = before if len(before) > sum(map(bool, last)) == 1 and not last[0].endswith(":") else last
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


def _with_parts(rows: list[Row], columns: list[str], ways: Sequence[Callable[[list[Row]], list[int]]]) -> Block:
    """Cut in the first of these ways that divides it, and its parts in the others."""
    block = Block(rows, columns, _lead(rows[0]))
    for index, way in enumerate(ways):
        if cuts := way(rows):
            spans = pairwise([0, *cuts, len(rows)])
            others = ways[index + 1 :]
            parts = [_with_parts(rows[a:b], rows[a - 1].fields if a else columns, others) for a, b in spans]
            return block._replace(parts=parts)
    return block


def _lead(row: Row) -> str:
    """The `V:` of `V: 9 10 10`. In a policy, a bare `v` is an arrow."""
    first = row.fields[0]
    return first if len(row.fields) > 1 and not is_action(first) and heading_of(first).is_understood else ""


def _by_gaps(rows: list[Row]) -> list[int]:
    gaps = [after.line - before.line for before, after in pairwise(rows)]
    usual = min(gaps) if len(set(gaps)) > 1 else 1
    return [index for index, gap in enumerate(gaps, 1) if gap > usual]


def _by_widths(rows: list[Row]) -> list[int]:
    return [index for index, (before, row) in enumerate(pairwise(rows), 1) if len(row.fields) != len(before.fields)]


def _by_leads(rows: list[Row]) -> list[int]:
    return [index for index, row in enumerate(rows[1:], 1) if _lead(row)] if _lead(rows[0]) else []
