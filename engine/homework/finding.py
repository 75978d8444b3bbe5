"""Every table in a student's text that fits the world, each with its heading."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial

import numpy as np

from engine.errors import InputError
from engine.exact.iteration import Checkpoint
from engine.files.tables import Kind
from engine.files.typed import MAX_TEXT_BYTES, bracketed, line_place, spelled_number, tidied
from engine.homework import blocks
from engine.homework.answer import Reader, Submission
from engine.homework.blocks import Block
from engine.homework.entries import is_action, with_numbered_actions
from engine.homework.headings import Heading, heading_of
from engine.homework.keyed import keyed
from engine.language import tr
from engine.world.world import World

_SPARE_LINES = 20_000
_HEADING_LINES = 3


@dataclass(eq=False)
class Table:
    block: Block
    readings: dict[Kind, list[Submission]]  # nearly always one of each kind that it can be
    faults: dict[Kind, InputError]  # It has the shape of these kinds, and an entry that cannot be read.
    heading: Heading = field(default_factory=Heading)
    within: Table | None = None  # Five grids of 5×5 are also one table of Q.

    @property
    def line(self) -> int:
        return self.block.rows[0].line


@dataclass(frozen=True)
class Found:
    text: str
    tables: list[Table]  # in the text's order
    unread: list[Table]  # what looks like a table, and has no reading


def size_limit(world: World) -> int:
    """Room for every number in full, or for a log of a small world's sweeps."""
    return min(MAX_TEXT_BYTES, 1_000_000 * (1 + world.end * (len(world.rules.actions) + 4) // 25_000))


def find_tables(text: str, world: World, checkpoint: Checkpoint) -> Found:
    if len(text) > (limit := size_limit(world)):
        raise InputError(tr("the text is longer than the limit of {limit:,} MB", limit=limit // 1_000_000))
    text = tidied(text).replace("≈", "=").replace("≃", "=").replace("≅", "=").replace("~=", "=")
    if text.count("\n") > (limit := _SPARE_LINES + 2 * world.cells.size * len(world.rules.actions)):
        raise InputError(tr("the text has more than {limit:,} lines, which is too many for this world", limit=limit))
    text = with_numbered_actions(text, world.rules.actions)
    lines = text.split("\n")
    reader = Reader(world)
    tried: list[Table] = []
    taken: set[int] = set()
    # The likeliest way of reading first. Each looks only at the lines that those before it have left.
    searches: tuple[Callable[[str], Iterator[list[Block]]], ...] = (
        blocks.of_json,
        partial(keyed, actions=world.rules.actions),
        blocks.in_brackets,
        blocks.of_numbers,
        blocks.of_actions,
    )
    for search in searches:
        for found in search("\n".join("" if number in taken else line for number, line in enumerate(lines, 1))):
            checkpoint()
            new = [table for block in found for table in _tables_in(block, reader, taken)]
            taken.update(number for table in new if table.readings for number in table.block.lines)
            tried += new
            if not any(line.strip() for number, line in enumerate(lines, 1) if number not in taken):
                break
    kept = [table for table in tried if table.readings or taken.isdisjoint(table.block.lines)]
    for table in kept:
        table.heading = _heading(table.block, lines, taken)
    tables = sorted((table for table in kept if table.readings), key=lambda table: table.line)
    return Found(text, tables, [table for table in kept if not table.readings])


def _tables_in(block: Block, reader: Reader, taken: set[int]) -> list[Table]:
    whole = Table(block, *reader.read(block)) if taken.isdisjoint(block.lines) else Table(block, {}, {})
    is_upright = any(not answers[0].transposed for answers in whole.readings.values())
    if is_upright and ("q" not in whole.readings or any(len(part.rows) == 1 for part in block.parts)):
        return [whole]
    parts = [table for part in block.parts for table in _tables_in(part, reader, taken)]
    if not whole.readings:
        return [whole, *parts]
    if not (parts and all(part.readings for part in parts)):
        return [whole]
    for part in parts:
        part.within = whole if is_upright else None
    return [whole, *parts] if is_upright else parts


def _heading(block: Block, lines: list[str], taken: set[int]) -> Heading:
    """The nearest words that say what it is, back to the table before; or else the nearest words."""
    near = [block.lead]
    for number in range(block.rows[0].line - 1, max(block.rows[0].line - 3 * _HEADING_LINES, 0), -1):
        if number in taken or len(near) > _HEADING_LINES:
            break
        # A line of the columns' names is no heading.
        line = lines[number - 1].strip()
        if line and not (sum(map(bool, block.columns)) > 1 and _names_columns(block, line)):
            near.append(line)
    headings = [heading for heading in map(heading_of, near) if heading.text]
    return next((heading for heading in headings if heading.is_understood), next(iter(headings), Heading()))


def _names_columns(block: Block, line: str) -> bool:
    is_as_wide = 0 <= len(block.rows[0].fields) - len(block.columns) <= 1
    return is_as_wide and all(name in line for name in block.columns) and any(map(is_action, block.columns[1:]))


def _entry_count(block: Block) -> int:
    return sum(bool(spelled_number(field) or is_action(field)) for field in block.fields)


def why_nothing_fits(found: Found, world: World, kind: Kind | None) -> InputError:
    if "..." in found.text and "[" in found.text:
        return InputError(
            tr("the array was printed with “...” in place of some entries; print its .tolist(), or save it as CSV")
        )
    list(bracketed(found.text))  # It reports a missing bracket.
    block = max((table.block for table in found.unread + found.tables), key=_entry_count, default=None)
    if block is None or not _entry_count(block):
        return InputError(
            tr("there is no table of actions here") if kind == "policy" else tr("there is no table of numbers here")
        )
    return why_it_does_not_fit(block, world, kind)


def why_it_does_not_fit(block: Block, world: World, kind: Kind | None) -> InputError:
    widths = Counter(len(row.fields) for row in block.rows)
    usual = max(widths, key=lambda width: (widths[width], width == world.shape[1]))
    if odd := next((row for row in block.rows if len(row.fields) != usual), None):
        cause = tr("this row has {count} entries, but others have {usual}", count=len(odd.fields), usual=usual)
        return InputError(f"{line_place(odd.line)}: {cause}")
    rows, columns = world.shape
    states = np.count_nonzero(world.is_state)
    needs = {
        "grid": tr("a {rows}×{columns} grid or a list of {states}", rows=rows, columns=columns, states=states),
        "q": tr("{states} rows of {actions} for Q", states=states, actions=len(world.rules.actions)),
    }
    needed = needs["q" if kind == "q" else "grid"] if kind else tr("{grid}, or {q}", **needs)
    size = {"line": block.rows[0].line, "rows": len(block.rows), "columns": usual}
    return InputError(
        tr("line {line}: the table is {rows}×{columns}, but this world needs {needed}", needed=needed, **size)
    )
