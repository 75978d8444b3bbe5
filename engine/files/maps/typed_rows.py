"""A map that is typed line by line, or copied from a spreadsheet."""

import re
from itertools import groupby, pairwise

from engine.files.diagnosis import fail
from engine.files.maps.letters import Line, is_spaced_out, joined, without_spaces, writes_floor
from engine.files.maps.titles import is_row, split_off_remarks
from engine.files.typed import delimiters_in, fields_of, line_place
from engine.language import tr

# The line under a Markdown table's head, with that head if it is empty.
_MARKDOWN_RULE = re.compile(r"(?m)^(?: *+\|[ |]*+\n)?(?=.*\|)(?=.*--)[-:| ]++$")
_WRAPPED = re.compile(r"""[\s,;]*+(["'|])([^"'|]*+)\1[\s,;]*+""")
_ROW_NUMBER = re.compile(r" *(\d+)(?: *[,;\t|] ?| +)")


def typed_rows(text: str) -> tuple[list[Line], list[Line]]:
    """The map's rows, with one character a cell, and the remarks around them."""
    text = _MARKDOWN_RULE.sub(lambda rule: "\n" * rule[0].count("\n"), re.sub("\"{3}|'{3}", "", text))
    lines, remarks = split_off_remarks(_without_row_numbers([Line(*each) for each in enumerate(text.split("\n"), 1)]))
    written = [line for line in lines if line.text.strip(" ")]
    if not written:
        return [], remarks
    _check_one_map(lines)
    wrapped = [_WRAPPED.fullmatch(line.text) for line in written]
    if all(wrapped):
        return quoted_rows(
            [Line(line.number, row[2]) for line, row in zip(written, wrapped, strict=True) if row]
        ), remarks
    delimiter = delimiters_in("\n".join(line.text for line in written))[0]
    if delimiter == " ":
        return _plain_rows(lines), remarks
    table = [(line.number, fields_of(line.text, delimiter)) for line in written]
    if any(len(field) > 1 for _, fields in table for field in fields) and all(sum(map(bool, f)) < 2 for _, f in table):
        return _plain_rows([Line(number, "".join(fields)) for number, fields in table]), remarks  # a row in each cell
    rows = [joined(number, [field.strip("'") for field in fields]) for number, fields in table]
    return _sheet_rows(rows, has_title=bool(remarks) and remarks[0].number < rows[0].number), remarks


def quoted_rows(rows: list[Line]) -> list[Line]:
    """Between quotes every space is meant."""
    return without_spaces(rows) if writes_floor(rows) and is_spaced_out(rows) else rows


def _without_row_numbers(lines: list[Line]) -> list[Line]:
    """As pandas prints them: under the columns' numbers, the rows count up."""
    numbered = [(line.number, found) for line in lines if (found := _ROW_NUMBER.match(line.text))]
    rests = {number: found for number, found in numbered if not re.search(r"\d", found.string[found.end() :])}
    counts = [int(found[1][:9]) for found in rests.values()]
    if len(counts) < 2 or counts[0] > 1 or counts != list(range(counts[0], counts[0] + len(counts))):
        return lines
    return [Line(number, text[rests[number].end() :] if number in rests else text) for number, text in lines]


def _check_one_map(lines: list[Line]) -> None:
    parts = [list(part) for is_written, part in groupby(lines, lambda line: bool(line.text)) if is_written]
    for letter in "SG":
        having = [part for part in parts if len(part) > 1 and any(letter in line.text.upper() for line in part)]
        if len(having) > 1:
            fail(line_place(having[1][0].number), second_map())


def second_map() -> str:
    return tr("a second map seems to begin here; keep one")


def _sheet_rows(rows: list[Line], has_title: bool) -> list[Line]:
    """Empty cells are floor. Where floor is written out, empty rows and columns around the map are its margins."""
    if not writes_floor(rows):
        if has_title and rows[0].text.isspace():
            _refuse_blank(rows[0])
        width = max(len(row.text) for row in rows)
        return [Line(row.number, row.text.ljust(width)) for row in rows]
    filled = [index for index, row in enumerate(rows) if not row.text.isspace()]
    left = min(_indent(rows[index]) for index in filled)
    right = max(len(rows[index].text.rstrip()) for index in filled)
    return [Line(row.number, row.text[left:right]) for row in rows[filled[0] : filled[-1] + 1]]


def _plain_rows(lines: list[Line]) -> list[Line]:
    rows = [line for line in lines if line.text.strip()]
    if not writes_floor(rows):
        return _spaces_as_floor(lines, rows)
    if not is_spaced_out(rows) and any(re.search(r"\S\S", row.text) for row in rows):
        for row in rows:
            if " " in row.text.strip() and is_row(row.text):
                _refuse_spaces(row)
    return without_spaces(rows)


def _spaces_as_floor(lines: list[Line], rows: list[Line]) -> list[Line]:
    # Outside a border of walls, spaces are no cells.
    is_bordered = len(rows) > 2 and all(set(row.text.strip()) == {"#"} for row in (rows[0], rows[-1]))
    indent = min(map(_indent, rows))
    if (indent and not is_bordered) or all(re.fullmatch(r"\S( \S)+ *", row.text) for row in rows):
        _refuse_spaces(rows[0])
    is_even = len({len(row.text) for row in rows}) == 1
    width = len(rows[0].text) if is_even and not is_bordered else max(len(row.text.rstrip()) for row in rows)
    # A line of spaces as wide as the map is a row of floor.
    kept = [line for line in lines if line.text.strip() or len(line.text) == width]
    has_spaces = any(" " in row.text[indent:width] for row in kept)
    gaps = {after.number - before.number for before, after in pairwise(kept)}
    if has_spaces and gaps - {1} and (gaps != {2} or len(kept) == 2):
        _refuse_blank(next(Line(a.number + 1, "") for a, b in pairwise(kept) if b.number > a.number + 1))
    # Editors drop the spaces at the ends of lines. Inside a border, or where they were kept, a short row is a slip.
    may_pad = has_spaces and not is_bordered and not any(row.text.endswith(" ") for row in rows)
    return [Line(number, text.ljust(width if may_pad else 0)[indent:width]) for number, text in kept]


def _indent(row: Line) -> int:
    return len(row.text) - len(row.text.lstrip())


def _refuse_spaces(row: Line) -> None:
    fail(line_place(row.number), tr("the spaces may be floor, or only spacing; write each floor as ."))


def _refuse_blank(row: Line) -> None:
    fail(line_place(row.number), tr("this empty line may be a row of floor, or a gap; write each floor as ."))
