"""Reads a student's text as a table of V, of Q or of a policy for one world."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from engine.arrays import Floats, Ints, Mask
from engine.errors import InputError
from engine.exact.iteration import Checkpoint
from engine.files.diagnosis import shown
from engine.files.tables import Kind
from engine.files.typed import MAX_TEXT_BYTES, bracketed, spelled_number, tidied
from engine.homework.blocks import Block, searches
from engine.homework.entries import (
    action_number,
    is_action,
    is_nothing,
    named_actions,
    numbers_and_places,
    rounding,
    uses_compass,
)
from engine.homework.layouts import Fitter, Layout
from engine.language import tr
from engine.world.world import World

KINDS: tuple[Kind, ...] = ("v", "q", "policy")
_SPARE_LINES = 20_000


@dataclass(frozen=True, eq=False)
class Answer:
    kind: Kind
    # [cells, 1] for V, and [cells, actions] for Q, with NaN where nothing is given. A policy has 1 for its actions.
    table: Floats
    rounding: Floats  # of each entry
    line: int  # where the table begins
    transposed: bool = False  # Its shape fitted only with rows and columns exchanged, as they now are.
    first_number: int | None = None  # In a policy of action numbers, that of the first action.
    tables: int = 1  # how many the text holds


def size_limit(world: World) -> int:
    """Room for every number in full, or for a log of a small world's sweeps."""
    return min(MAX_TEXT_BYTES, 1_000_000 * (1 + world.cells.size * (len(world.rules.actions) + 4) // 25_000))


def read_answer(
    text: str, world: World, kind: Kind | None = None, checkpoint: Checkpoint = lambda: None
) -> list[Answer]:
    """The ways to read the text's table; nearly always one. Without `kind`, it is the first of KINDS that fits."""
    if len(text) > (limit := size_limit(world)):
        raise InputError(tr("the text is longer than the limit of {limit:,} MB", limit=limit // 1_000_000))
    text = tidied(text)
    if text.count("\n") > (limit := _SPARE_LINES + 2 * world.cells.size * len(world.rules.actions)):
        raise InputError(tr("the text has more than {limit:,} lines, which is too many for this world", limit=limit))
    faults: list[InputError] = []
    seen: list[Block] = []
    for each in (kind,) if kind else KINDS:
        widths = dict.fromkeys({"v": [1], "q": [len(world.rules.actions)]}.get(each, [1, len(world.rules.actions)]))
        for width in widths:
            fitter = Fitter(world, each, width)
            for blocks in searches(text, each if width == 1 or each == "q" else "q"):
                checkpoint()
                seen += blocks
                if tables := list(_tables(blocks, fitter, world, each, faults)):
                    # Whole numbers after a table of decimals are its policy.
                    exact = [table for table in tables if (np.modf(table[0].table)[0] ** 2 > 0).any()] or tables
                    return [replace(answer, tables=len(exact)) for answer in exact[-1]]
    raise faults[0] if faults else InputError(_why_nothing_fits(text, seen, world, kind))


def _tables(
    blocks: list[Block], fitter: Fitter, world: World, kind: Kind, faults: list[InputError]
) -> Iterator[list[Answer]]:
    read_to = 0
    for block in blocks:
        if not block.rows or block.rows[0].line < read_to:  # a part of a table that has been read whole
            continue
        fields = [*(field for row in block.rows for field in row.fields), ""]
        answers: list[Answer] = []
        for layout in fitter.layouts(block):
            try:
                answers += _answers(block, fields, layout, world, kind)
            except InputError as fault:
                faults.append(fault)
        if answers:
            read_to = block.rows[-1].line
            yield answers


def _answers(block: Block, fields: list[str], layout: Layout, world: World, kind: Kind) -> Iterator[Answer]:
    at, line = layout.at, block.rows[0].line
    # Walls may hold anything. What they hold is still read, since it may be a transposed table's value.
    needed = (world.can_act & ~world.ends_episode if kind == "policy" else world.is_state).ravel()
    if kind == "policy" and at.shape[1] == 1:
        if any(map(is_action, fields)):
            for table, first in _policies(block, fields, at[:, 0], needed, world):
                yield Answer(kind, table, np.zeros(table.shape), line, layout.transposed, first)
    elif any(map(spelled_number, fields)):
        numbers, places = _numbers(block, fields, at, needed)
        if kind != "policy":
            yield Answer(kind, numbers, rounding(numbers, places), line, layout.transposed)
        elif not ((numbers < 0) | (numbers > 1)).any():
            # An ε-greedy policy's choice is its likeliest action.
            chances = np.nan_to_num(numbers)
            chosen = (chances > 0) & (chances >= chances.max(axis=1, keepdims=True) - 0.011)
            yield Answer(kind, chosen.astype(np.float64), np.zeros(chosen.shape), line, layout.transposed)


def _numbers(block: Block, fields: list[str], at: Ints, needed: Mask) -> tuple[Floats, Floats]:
    numbers, places = (each.reshape(at.shape) for each in numbers_and_places(np.array(fields, object)[at.ravel()]))
    for index in at[np.isnan(numbers) & needed[:, None]].tolist():
        if not is_nothing(fields[index]):
            raise _fault(block, index, tr("{value} is not a number", value=shown(fields[index])))
    return numbers, places


def _policies(
    block: Block, fields: list[str], at: Ints, needed: Mask, world: World
) -> Iterator[tuple[Floats, int | None]]:
    """Numbers count the actions from 0, as in an export, or from 1 where none of them is 0."""
    actions = world.rules.actions
    given = [fields[index] for index in at.tolist()]
    spellings = {field: index for index, field in enumerate(dict.fromkeys(given))}
    used = {fields[index]: index for index in at[needed][::-1].tolist()}
    numbers = {number for field in used if (number := action_number(field)) is not None} - {-1}
    firsts = [first for first in (0, 1) if all(0 <= number - first < len(actions) for number in numbers)]
    compass = uses_compass(list(used))
    for first in (firsts or [0]) if numbers else [0]:
        meanings = np.zeros((len(spellings), len(actions)))
        for field, index in spellings.items():
            number = action_number(field)
            if number is not None and 0 <= number - first < len(actions):
                meanings[index, number - first] = 1
            elif named := named_actions(field, actions, compass):
                meanings[index, named] = 1
            elif field in used and number != -1 and not is_nothing(field):
                cause = tr("{value} is none of the actions {actions}", value=shown(field), actions=", ".join(actions))
                raise _fault(block, used[field], cause)
        yield meanings[[spellings[field] for field in given]], first if numbers else None


def _fault(block: Block, index: int, cause: str) -> InputError:
    for row in block.rows:
        if index < len(row.fields):
            break
        index -= len(row.fields)
    return InputError(f"{tr('line {line}, cell {column}', line=row.line, column=index + 1)}: {cause}")


def _why_nothing_fits(text: str, blocks: list[Block], world: World, kind: Kind | None) -> str:
    def entries(block: Block) -> int:
        return sum(bool(spelled_number(field) or is_action(field)) for row in block.rows for field in row.fields)

    if "..." in text and "[" in text:
        return tr("the array was printed with “...” in place of some entries; print its .tolist(), or save it as CSV")
    list(bracketed(text))  # It reports a missing bracket.
    block = max(blocks, key=entries, default=None)
    if block is None or not entries(block):
        return tr("there is no table of actions here") if kind == "policy" else tr("there is no table of numbers here")
    ((usual, _),) = Counter(len(row.fields) for row in block.rows).most_common(1)
    if odd := next((row for row in block.rows if len(row.fields) != usual), None):
        cause = tr("this row has {count} entries, but others have {usual}", count=len(odd.fields), usual=usual)
        return f"{tr('line {line}', line=odd.line)}: {cause}"
    (rows, columns), states = world.shape, np.count_nonzero(world.is_state)
    needs = {
        "grid": tr("a {rows}×{columns} grid or a list of {states}", rows=rows, columns=columns, states=states),
        "q": tr("{states} rows of {actions} for Q", states=states, actions=len(world.rules.actions)),
    }
    needed = needs["q" if kind == "q" else "grid"] if kind else tr("{grid}, or {q}", **needs)
    found = {"line": block.rows[0].line, "rows": len(block.rows), "columns": usual}
    return tr("line {line}: the table is {rows}×{columns}, but this world needs {needed}", needed=needed, **found)
