"""The result of checking one answer, in words and as a row of CSV."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import compress
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np

from engine.arrays import Mask
from engine.exact.judging import Earnings
from engine.files.atomic import atomic_write
from engine.files.tables import Kind, as_cell_text, csv_text
from engine.homework.answer import Submission
from engine.homework.marking import Marks
from engine.homework.reference import Reference
from engine.homework.sheet import sheet_of
from engine.language import later, tr
from engine.world.rules import Action, Position, symbols
from engine.world.world import World

# "tied": optimal only if the table's ties are broken the right way.
Greedy = Literal["optimal", "optimal from the start", "near-optimal", "tied", "not optimal"]

_RIGHT = {
    "v": later("Right: the values match {subject}."),
    "q": later("Right: the action values match {subject}."),
    "policy": later("Right: every action is a best one for {subject}."),
}
_WRONG = {
    "v": later("Not right: the values differ from {subject} in {wrong:,} of {cells:,} cells."),
    "q": later("Not right: the action values differ from {subject} in {wrong:,} of {cells:,} cells."),
    "policy": later("Not right: the policy falls short of {subject} in {wrong:,} of {cells:,} cells."),
}
CSV_COLUMNS = ("file", "result", "table", "wrong_cells", "cells", "largest_error", "greedy_policy", "remarks")


class Difference(NamedTuple):
    state: int
    position: Position
    action: Action | None  # in a table of Q
    given: str
    expected: str


@dataclass(frozen=True, eq=False)
class Verdict:
    reference: Reference
    answer: Submission
    line: int  # where its table begins
    marks: Marks
    greedy: Greedy | None  # these two of a table of Q, or of one that was learned
    earnings: Earnings | None
    mistakes: tuple[str, ...]
    notes: tuple[str, ...]
    is_one_holding: bool = False  # The answer gave no others.

    @property
    def world(self) -> World:
        return self.reference.mdp.world

    @property
    def kind(self) -> Kind:
        return self.answer.kind

    @property
    def held(self) -> int:
        """The holding to show."""
        return self.reference.held if self.is_one_holding else self.world.held_in(self.worst)

    @property
    def wrong(self) -> Mask:
        """In the map's shape, for the holding to show."""
        return self.reference.mdp.space.grid(self.marks.cells, self.held)

    @property
    def wrong_count(self) -> int:
        return int(self.marks.cells.sum())

    @property
    def is_right(self) -> bool:
        if self.earnings and self.reference.question.learned:
            return self.earnings.is_near_optimal and not self.answer.transposed
        return not (self.marks.wrong.any() or self.answer.transposed)

    @property
    def cells(self) -> int:
        world = sheet_of(self.world, self.held) if self.is_one_holding else self.reference.sheet
        return int(np.count_nonzero(world.can_act & ~world.ends_episode if self.kind == "policy" else world.is_state))

    @property
    def largest_error(self) -> float:
        return float(self.marks.errors.max())

    @property
    def worst(self) -> int:
        """The state with the largest error."""
        return int(self.marks.errors.max(axis=1).argmax())

    @property
    def headline(self) -> str:
        return " ".join([self.earnings.sentence, self._judgement] if self.earnings else [self._judgement])

    @property
    def _judgement(self) -> str:
        question = self.reference.question
        if question.learned:
            return tr("Right, for a learned table.") if self.is_right else tr("Not right: it is not near-optimal.")
        if self.earnings and self.earnings.is_near_optimal and question.is_optimum and self.marks.wrong.any():
            words = tr(
                "That is right for a learned table, but its numbers are not exact in {wrong:,} of {cells:,} cells."
            )
            return words.format(wrong=self.wrong_count, cells=self.cells)
        if self.is_right:
            return tr(_RIGHT[self.kind], subject=self.reference.question.subject)
        if not self.marks.wrong.any():
            return tr("Not right as it stands.")
        return tr(_WRONG[self.kind], subject=self.reference.question.subject, wrong=self.wrong_count, cells=self.cells)

    def error_sentence(self, where: str) -> str:
        """`where` names the worst cell: the window and the command line count differently."""
        error = self.largest_error
        allowed = self.marks.allowed
        if self.reference.question.learned:
            return ""
        if error == np.inf:
            return tr("The entry at {where} is missing, or infinitely far off.", where=where)
        if self.kind == "policy":
            sentence = tr(
                "The costliest action, at {where}, is worth {error:.3g} less than the best.", where=where, error=error
            )
            return sentence if error else ""
        if error < 1e-9 and self.is_right:
            return tr("The largest error is 0.")
        sentence = tr("The largest error is {error:.3g}, at {where}.", error=error, where=where)
        return f"{sentence} {tr('Up to {allowed:.2g} is allowed.', allowed=allowed)}"

    def differences(self, most: int | None = None) -> list[Difference]:
        """For each wrong cell its worst entry, the largest errors first."""
        errors = np.where(self.marks.wrong, self.marks.errors, -1.0)
        cells = np.argsort(-errors.max(axis=1), kind="stable")[: self.wrong_count][:most]
        return [self._difference(cell, int(errors[cell].argmax())) for cell in cells.tolist()]

    def _difference(self, cell: int, entry: int) -> Difference:
        actions = self.world.rules.actions
        position = self.world.position(cell)
        right = self.reference.best if self.kind == "policy" else self.reference.table(self.kind)
        given = self.answer.table[cell]
        expected = right[cell]
        if self.kind == "policy":
            given_arrows, best = (symbols(compress(actions, row)) for row in (given, expected))
            return Difference(cell, position, None, given_arrows or tr("nothing"), best)
        return Difference(
            cell,
            position,
            actions[entry] if self.kind == "q" else None,
            tr("nothing") if np.isnan(given[entry]) else f"{given[entry]:z.7g}",
            tr("undefined") if np.isnan(expected[entry]) else f"{expected[entry]:z.7g}",
        )


class Marked(NamedTuple):
    """One file of many."""

    name: str
    verdict: Verdict | None
    problem: str = ""  # why it could not be read

    @property
    def result(self) -> Literal["right", "wrong", "unreadable"]:
        return "unreadable" if self.verdict is None else "right" if self.verdict.is_right else "wrong"


def marks_csv(files: Iterable[Marked]) -> str:
    return csv_text([CSV_COLUMNS, *map(_csv_row, files)])


def save_marks(files: Iterable[Marked], path: Path | str) -> None:
    with atomic_write(path) as file:
        file.write(marks_csv(files).encode("utf-8-sig"))  # Without the mark, Excel garbles Chinese names.


def _csv_row(file: Marked) -> list[object]:
    name = as_cell_text(file.name)
    verdict = file.verdict
    if verdict is None:
        return [name, file.result, "", "", "", "", "", as_cell_text(file.problem)]
    counts = verdict.wrong_count, verdict.cells, f"{verdict.largest_error:.6g}"
    remarks = " ".join([*verdict.mistakes, *verdict.notes])
    return [name, file.result, verdict.kind, *counts, verdict.greedy or "", as_cell_text(remarks)]


def tally(files: Iterable[Marked]) -> str:
    results = [file.result for file in files]
    counts = {result: results.count(result) for result in ("right", "wrong", "unreadable")}
    return tr("{right} correct, {wrong} incorrect, {unreadable} unreadable.", **counts)
