"""Reads a block of fields as a table of V, of Q or of a policy for one world."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from engine.arrays import Floats, Ints, Mask
from engine.errors import InputError
from engine.files.diagnosis import shown
from engine.files.tables import Kind
from engine.files.typed import line_place, spelled_number
from engine.homework.blocks import Block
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


@dataclass(frozen=True, eq=False)
class Submission:
    kind: Kind
    # [cells, 1] for V, and [cells, actions] for Q, with NaN where nothing is given. A policy has 1 for its actions.
    table: Floats
    rounding: Floats  # of each entry
    first_field: int  # which of its block's fields it begins at
    transposed: bool = False  # Its shape fitted only with rows and columns exchanged, as they now are.
    first_number: int | None = None  # In a policy of action numbers, that of the first action.
    is_in_numbers: bool = False  # Names can be numbers too.


class Reader:
    def __init__(self, world: World) -> None:
        self._world = world
        self._fitters = {kind: Fitter(world, kind, len(world.rules.actions) if kind == "q" else 1) for kind in KINDS}

    def read(self, block: Block) -> tuple[dict[Kind, list[Submission]], dict[Kind, InputError]]:
        """What the block can be read as, and why not as the other kinds whose shape it has."""
        fields = [*block.fields, ""]
        readings: dict[Kind, list[Submission]] = {kind: [] for kind in KINDS}
        faults: dict[Kind, InputError] = {}
        for kind, fitter in self._fitters.items():
            if kind == "policy" and not block.columns and any(map(_has_fractions, readings["v"])):
                continue
            for layout in fitter.layouts(block):
                try:
                    readings[kind] += _answers(block, fields, layout, self._world, kind)
                except InputError as fault:
                    faults.setdefault(kind, fault)
        readings["policy"] = readings["policy"] or [_likeliest(q) for q in readings["q"] if _holds_chances(q)]
        return {kind: answers for kind, answers in readings.items() if answers}, faults


def _has_fractions(answer: Submission) -> bool:
    return bool((np.modf(answer.table)[0] ** 2 > 0).any())


def _holds_chances(answer: Submission) -> bool:
    return not ((answer.table < 0) | (answer.table > 1)).any()


def _likeliest(answer: Submission) -> Submission:
    """An ε-greedy policy's choice is its likeliest action."""
    chances = np.nan_to_num(answer.table)
    chosen = (chances > 0) & (chances >= chances.max(axis=1, keepdims=True) - 0.011)
    return replace(answer, kind="policy", table=chosen.astype(np.float64), rounding=np.zeros(chosen.shape))


def _answers(block: Block, fields: list[str], layout: Layout, world: World, kind: Kind) -> Iterator[Submission]:
    at = layout.at
    first_field = int(layout.at[layout.at >= 0].min())
    # Walls may hold anything. What they hold is still read, since it may be a transposed table's value.
    needed = (world.can_act & ~world.ends_episode if kind == "policy" else world.is_state).ravel()
    given = (fields[index] for index in at.flat)
    if kind == "policy":
        if any(is_action(field) or field in world.rules.actions for field in given):
            for table, first in _policies(block, fields, at[:, 0], needed, world):
                in_numbers = first is not None or any(spelled_number(fields[index]) for index in at[needed, 0])
                yield Submission(kind, table, np.zeros(table.shape), first_field, layout.transposed, first, in_numbers)
    elif any(map(spelled_number, given)):
        numbers, places = _numbers(block, fields, at, needed)
        yield Submission(kind, numbers, rounding(numbers, places), first_field, layout.transposed)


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
    are_names = all(field in actions or is_nothing(field) for field in used)  # Names can look like numbers.
    numbers = {number for field in used if (number := action_number(field)) is not None and not are_names} - {-1}
    firsts = [first for first in (0, 1) if all(0 <= number - first < len(actions) for number in numbers)]
    compass = uses_compass(list(used))
    for first in (firsts or [0]) if numbers else [0]:
        meanings = np.zeros((len(spellings), len(actions)))
        for field, index in spellings.items():
            number = None if are_names else action_number(field)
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
    return InputError(f"{line_place(row.line, index)}: {cause}")
