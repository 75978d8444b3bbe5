"""Tables as people type, paste and print them: rows of fields, and the numbers in those fields."""

import csv
import re
import unicodedata
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from engine.errors import InputError
from engine.files.reading import FENCE, NOT_TEXT
from engine.language import tr
from engine.world.world import MAX_SIDE

# A grid of the largest size, with every number written out in full.
MAX_TEXT_BYTES = 32_000_000
# Tabs, semicolons, Markdown, LaTeX, commas; a space stands for any run of blanks.
DELIMITERS = "\t;|&, "

_LOOKALIKES = str.maketrans("−–—‘’“”、", "---''\"\",")
_NUMBER = re.compile(r"[-+]?(?:(?:\d++\.?\d*+|\.\d++)(?:e[-+]?\d{1,3})?|inf(?:inity)?)", re.ASCII)
_BRACKET = re.compile(r"[\[\]]")
_PYTHON_WRAPPER = re.compile(r"\b(?:np\.\w+|tensor)\(([^()\[\]]*)\)")
_ITEM = re.compile(r"""b?'([^']*)'|b?"([^"]*)"|([^\s,'"]+)""")


class Row(NamedTuple):
    line: int  # from 1
    fields: list[str]


def tidied(text: str) -> str:
    """Plain forms of what keyboards and word processors vary: full-width signs, dashes, quotes and line ends."""
    if len(text) > MAX_TEXT_BYTES:
        raise InputError(tr("the text is longer than the limit of {limit:,} MB", limit=MAX_TEXT_BYTES // 1_000_000))
    if "\0" in text:
        raise InputError(tr(NOT_TEXT))
    text = unicodedata.normalize("NFKC", text).translate(_LOOKALIKES)
    text = re.sub("[\u200b\ufeff\x1a]|\x1b\\[[0-9;]*m", "", text)  # The last are a terminal's colours.
    # Excel's hint becomes a blank line, so that line numbers stay right.
    return re.sub(r"\Asep=.(?=\n)", "", FENCE.sub("", "\n".join(text.replace("\r\r\n", "\n").splitlines())))


def tidied_grid(text: str) -> str:
    text = tidied(text)
    if (lines := text.count("\n") + 1) > 10 * MAX_SIDE:
        raise InputError(tr("the text has {count:,} lines; a map has at most {most} rows", count=lines, most=MAX_SIDE))
    return text


def line_place(line: int, column: int | None = None) -> str:
    """`line` counts from 1, and `column` from 0."""
    if column is None:
        return tr("line {line}", line=line)
    return tr("line {line}, cell {column}", line=line, column=column + 1)


def ragged(count: int, first: int) -> str:
    return tr("this row has {count} cells, but the first has {first}", count=count, first=first)


def delimiters_in(text: str) -> list[str]:
    """Those that occur, the likeliest first: the one on most lines, since a title may hold any of them."""
    lines = [line.strip(" ") for line in text.split("\n", 2000)[:2000]]
    lines_with = {mark: sum(mark in line for line in lines) for mark in DELIMITERS[:-1]}
    most = max(lines_with.values())
    # A title can add a line or two to the comma's count, when commas are also the decimal marks.
    usual = [mark for mark, count in lines_with.items() if 2 * count > most and 2 * count >= sum(map(bool, lines)) - 2]
    return [*usual, " ", *(mark for mark, count in lines_with.items() if count and mark not in usual)]


def split_rows(text: str, delimiter: str) -> list[Row]:
    return [Row(number, fields_of(line, delimiter)) for number, line in enumerate(text.split("\n"), 1)]


def fields_of(line: str, delimiter: str) -> list[str]:
    if delimiter == " ":
        return [field.strip('"') for field in line.split()]
    if delimiter == "|":
        line = line.strip().removeprefix("|").removesuffix("|")
    if delimiter == "&":
        line = re.sub(r"\\\\.*|\$|\\hline|\\(?=[#$])", "", line)
    # One line at a time, so that a stray quote cannot swallow the rest.
    quoted = '"' in line and len(line) < csv.field_size_limit()
    fields = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True)) if quoted else line.split(delimiter)
    return [field.strip() for field in fields]


class Group(NamedTuple):
    """One outermost pair of brackets."""

    rows: list[Row]  # its innermost lists
    before: str  # the text since the group before it
    last_line: int

    @property
    def lead(self) -> str:
        return self.before.rpartition("\n")[2]


def bracket_groups(text: str) -> Iterator[Group]:
    text = _PYTHON_WRAPPER.sub(r"\1", text)
    rows: list[Row] = []
    before = ""
    depth = 0
    opened = False
    last = 0
    line = 1
    for bracket in _BRACKET.finditer(text):
        between = text[last : bracket.start()]
        last = bracket.end()
        if bracket[0] == "]" and depth and opened:
            items = _ITEM.findall(re.sub(r"(?<=,)[ \t]+#[^\n'\"]*\n", "\n", between))
            rows.append(Row(line, ["".join(item) for item in items]))
        line += between.count("\n")
        if bracket[0] == "[":
            before = before if depth else between
            depth = depth + 1
            opened = True
        elif depth:
            depth = depth - 1
            opened = False
            if not depth:
                yield Group(rows, before, line)
                rows = []
    if depth:
        raise InputError(tr("line {line}: a closing bracket is missing; the text may be cut off", line=line))


def joined_groups(groups: Iterable[Group]) -> Iterator[list[Group]]:
    """Lists that follow each other with no word between them may be the rows of one table."""
    run: list[Group] = []
    for group in groups:
        if run and group.before.strip(' \t\n,;"'):
            yield run
            run = []
        run.append(group)
    if run:
        yield run


def bracketed(text: str) -> Iterator[list[Row]]:
    """Each list or printed array in the text, as its innermost lists."""
    return ([row for group in run for row in group.rows] for run in joined_groups(bracket_groups(text)))


def spelled_number(field: str) -> str | None:
    """The field as `float` reads it, or None if it is no number. A comma within a field is a decimal comma."""
    if _NUMBER.fullmatch(field):  # Nearly all are, and there may be a million.
        return field
    text = field.lower().lstrip("'=~").replace("∞", "inf").replace(r"\infty", "inf")
    if re.fullmatch(r"[-+]?\d{1,3}(,\d{3})+\.\d*|[-+]?\d{1,3}(,\d{3}){2,}", text):
        text = text.replace(",", "")
    elif re.fullmatch(r"[-+]?\d{1,3}([. ]\d{3})+,\d*", text):
        text = re.sub("[. ]", "", text)
    text = text.replace(",", ".")
    return text if _NUMBER.fullmatch(text) else None
