"""Which of a text's tables is the answer, and what it holds.

Headings, order and shape decide, and never which would be right. Where they cannot, there is no mark.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from engine.errors import InputError
from engine.files.diagnosis import shown
from engine.files.tables import Kind
from engine.files.typed import spelled_number
from engine.homework.answer import KINDS, Submission
from engine.homework.entries import is_action
from engine.homework.finding import Found, Table, why_it_does_not_fit, why_nothing_fits
from engine.homework.headings import Heading
from engine.homework.reference import Question, Reference
from engine.language import later, tr
from engine.world.world import World

_MARKED = {
    "v": later("The table at line {line}{heading} was marked, as state values."),
    "q": later("The table at line {line}{heading} was marked, as action values."),
    "policy": later("The table at line {line}{heading} was marked, as a policy."),
}
_MOST_NAMED = 5


class Choice(NamedTuple):
    table: Table
    kind: Kind
    others: list[Table]
    is_assumed: bool  # It is taken as values though nothing says so, and could be a policy.

    @property
    def readings(self) -> list[Submission]:
        return self.table.readings[self.kind]

    def sentences(self) -> Iterator[str]:
        words = self.table.heading.text
        heading = tr(", under {words},", words=shown(words)) if words else ""
        yield tr(_MARKED[self.kind], line=self.table.line, heading=heading)
        if lines := [str(table.line) for table in self.others]:
            named = ", ".join(lines if len(lines) <= _MOST_NAMED else [lines[0], "…", *lines[-2:]])
            yield tr("Other tables were not marked: line {lines}.", lines=named)


def choose(found: Found, reference: Reference, world: World) -> Choice:
    """`world` is the sheet that the tables were read on."""
    question = reference.question
    kinds = {table: _kinds_of(table, found.tables, world) for table in found.tables}
    wanted = (question.kind,) if question.kind else KINDS
    # At first only what is surely an answer; then also what its heading calls something else.
    for is_strict in (True, False):
        for kind in wanted:
            tables = [table for table in found.tables if kind in (kinds[table] if is_strict else table.readings)]
            table = _asked_for(tables, kind, question) if tables else None
            _check_nothing_is_passed_over(found, table, kind, world)
            if table:
                follows_values = any(kinds[other] == {"v"} for other in tables)
                is_twofold = kind == "v" and _is_twofold(table)
                if is_twofold and "policy" in kinds[table] and (follows_values or not _expects_values(reference)):
                    raise values_or_policy(table)
                if table.within and not (question.kind or table.within.heading.subject):
                    raise _values_or_q(table.within)
                others = [
                    other for other in found.tables if table not in (other, other.within) and other is not table.within
                ]
                return Choice(table, kind, others, is_twofold and not (question.kind or table.heading.subject == "v"))
    faults = (table.faults[kind] for kind in wanted for table in found.unread + found.tables if kind in table.faults)
    raise next(faults, None) or why_nothing_fits(found, world, question.kind)


def values_or_policy(table: Table) -> InputError:
    return InputError(
        tr(
            "line {line}: these whole numbers may be values or a policy, so there is no mark; "
            'write "values" or "policy" above them, or choose the kind of table',
            line=table.line,
        )
    )


def _values_or_q(table: Table) -> InputError:
    return InputError(
        tr(
            "line {line}: these grids may be sweeps of V or one table of Q, so there is no mark; "
            'write "V" or "Q" above them, or choose the kind of table',
            line=table.line,
        )
    )


def _is_twofold(table: Table) -> bool:
    """The same entries can be values, or numbers of actions."""
    if "v" not in table.readings or "policy" not in table.readings:
        return False
    values = table.readings["v"][0]
    policy = table.readings["policy"][0]
    return policy.is_in_numbers and values.first_field == policy.first_field


def _kinds_of(table: Table, tables: list[Table], world: World) -> set[Kind]:
    """What it may be meant as. Nothing, if it is some other table of the same shape."""
    possible = set(table.readings)
    subject = (table.within or table).heading.subject
    if (subject == "other" and table.heading.sweep is None) or (subject == "q" and "q" not in possible):
        return set()
    if possible == {"policy"}:
        # A printed map has a few letters that can be read as actions.
        given = table.readings["policy"][0].table.any(axis=1)[world.can_act.ravel()]
        return possible if 2 * given.sum() >= given.size - world.ends_episode.sum() else set()
    if "v" in possible and "policy" in possible and not _is_twofold(table) and "q" not in possible:
        return possible  # It has a column for each.
    if subject in possible:
        return {kind for kind in possible if kind == subject}
    if _is_twofold(table):
        return _by_spelling(table, tables[: tables.index(table)])
    if "v" in possible:
        return {"v"}
    chances = np.nansum(table.readings["q"][0].table, axis=1)[(world.can_act & ~world.ends_episode).ravel()]
    return {"policy"} if "policy" in possible and len(chances) and (abs(chances - 1) < 0.05).all() else {"q"}


def _by_spelling(table: Table, earlier: list[Table]) -> set[Kind]:
    """Whole numbers with no heading. A program prints all its values in one way, and its actions in another."""
    numbers = _numbers_in(table)
    if len({float(number) for number in numbers}) == 1 or any(re.search(r"\.00+$", each) for each in numbers):
        return {"v"}
    if not any("." in number for number in numbers):
        for other in earlier:
            theirs = [number for number in _numbers_in(other) if "." in number]
            are_printed = bool(other.block.last_line and table.block.last_line)
            if theirs and (are_printed or any(float(number).is_integer() for number in theirs)):
                return {"policy"}
    return {"v", "policy"}


def _numbers_in(table: Table) -> list[str]:
    return list(filter(None, map(spelled_number, set(table.block.fields))))


def _expects_values(reference: Reference) -> bool:
    """Whether an answer in small whole numbers is natural here. It is the same for every student."""
    question = reference.question
    if question.kind == "v" or question.sweeps is not None or question.painted:
        return True
    return bool(np.isin(reference.values.round(5), np.arange(-1, reference.mdp.model.actions + 1)).all())


def _asked_for(tables: list[Table], kind: Kind, question: Question) -> Table:
    """The last, unless the headings name the one that the question is about."""
    named = [table for table in tables if _answers(table.heading, question)]
    if named and question.sweeps is not None:
        return named[-1]
    if named:
        tables = [table for table in tables if table in named or not _is_of_another_question(table.heading)]
    elif question.sweeps is not None:
        tables = [table for table in tables if not table.heading.is_optimal] or tables
    if len(tables) > 1 and _is_a_stranger(tables[-1], tables[-2], kind):
        raise InputError(
            tr(
                "the tables at lines {first} and {second} could each be the answer, so there is no mark; "
                'keep one, or write "answer" above it',
                first=tables[-2].line,
                second=tables[-1].line,
            )
        )
    return tables[-1]


def _answers(heading: Heading, question: Question) -> bool:
    if question.sweeps is not None:
        return heading.sweep == question.sweeps
    return heading.is_last or (heading.is_of_a_policy if question.painted else heading.is_optimal)


def _is_of_another_question(heading: Heading) -> bool:
    names_one = heading.sweep is not None or heading.is_optimal or heading.is_of_a_policy
    return names_one or (bool(heading.text) and not heading.is_understood)


def _is_a_stranger(table: Table, before: Table, kind: Kind) -> bool:
    """Its heading is new, and does not say that it follows from the table before."""
    if not table.heading.text or table.heading.is_understood or table.heading.text == before.heading.text:
        return False
    return not np.array_equal(table.readings[kind][0].table, before.readings[kind][0].table, equal_nan=True)


def _check_nothing_is_passed_over(found: Found, chosen: Table | None, kind: Kind, world: World) -> None:
    """A damaged last table must be reported: the sweep before it is not the student's answer."""
    for table in found.unread:
        subject = table.heading.subject
        if subject not in (None, kind) or (chosen and table.line < chosen.line):
            continue
        if not (chosen or subject or kind in table.faults):
            continue
        fields = table.block.fields
        actions, numbers = sum(map(is_action, fields)), sum(map(bool, map(spelled_number, fields)))
        if subject is None and (actions >= numbers) != (kind == "policy"):
            continue
        if kind in table.faults:
            raise table.faults[kind]
        width = len(world.rules.actions) if kind == "q" else 1
        least, most = 0.7 * width * world.can_act.sum(), width * (world.cells.size + world.shape[1])
        if max(least, 3) <= (actions if kind == "policy" else numbers) <= most:
            raise why_it_does_not_fit(table.block, world, kind)
