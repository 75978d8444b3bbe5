"""The answers in hand and their verdicts. It checks again after every change, and marks the grid."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from PySide6.QtCore import QObject, QTimer, Signal

from engine.exact.policy import tied_actions
from engine.homework.checker import Checker
from engine.homework.reference import Question
from engine.homework.verdict import Marked, Verdict
from engine.language import tr
from engine.mdp.compiler import compile_world
from engine.runs.snapshot import Snapshot, snapshot_of_table
from engine.view import View
from gui.background.jobs import Checkpoint, Job
from gui.state.studio import Studio

_PAUSE_MILLISECONDS = 200
_LARGEST_DRAWN = 1e100  # The colour scale overflows near the end of floating point.


class AnswerChecks(QObject):
    """It outlives the window. It holds either a text or some files."""

    changed = Signal()

    def __init__(self, studio: Studio) -> None:
        super().__init__(studio)
        self._studio = studio
        self.question = Question()
        self.text = ""
        self.paths: list[Path] = []
        self.marked: list[Marked] = []
        self.problem = ""  # why nothing could be checked
        self.shows_answer = True
        self.chosen = 0
        self._is_open = self._has_drawn = False
        self.job = Job(self)
        self.job.done.connect(self._on_done)
        self.job.failed.connect(self._on_failed)
        self._pause = QTimer(self, singleShot=True, interval=_PAUSE_MILLISECONDS)
        self._pause.timeout.connect(self._start)
        studio.session.world_changed.connect(self._check_soon)
        studio.runner.reported.connect(self._give_way)
        self._ticks = self._ticks_of_run()
        self._taken = studio.display.view.taken or ()
        self._cell = studio.display.view.cell
        studio.display.view_changed.connect(self._follow_view)

    def _follow_view(self) -> None:
        if (taken := self._studio.display.view.taken or ()) != self._taken:
            self._taken = taken
            self._check_soon()
        elif self._studio.display.view.cell != self._cell:
            self._cell = self._studio.display.view.cell
            if (shown := self._studio.session.snapshot) and shown.is_table:
                self._studio.session.show_instead(self._snapshot())

    @property
    def is_busy(self) -> bool:
        return self._pause.isActive() or (self.job.is_busy and self._has_work)

    @property
    def _has_work(self) -> bool:
        return self._is_open and bool(self.paths or self.text.strip())

    @property
    def current(self) -> Marked | None:
        return self.marked[self.chosen] if self.marked else None

    def set_open(self, is_open: bool) -> None:
        self._is_open = is_open
        self._check_soon()

    def set_text(self, text: str) -> None:
        self.text = text
        self.paths = []
        self.chosen = 0
        self._check_soon()

    def set_files(self, paths: list[Path]) -> None:
        self.paths = paths
        self.chosen = 0
        self._check_soon()

    def ask(self, **changes: Any) -> None:
        self.question = replace(self.question, **changes)
        self._check_soon()

    def choose(self, index: int) -> None:
        self.chosen = index
        self._draw()

    def show_answer(self, shows: bool) -> None:
        self.shows_answer = shows
        self._draw()

    def _ticks_of_run(self) -> int:
        snapshot = self._studio.runner.snapshot
        return snapshot.moment.counts["ticks"] if snapshot and snapshot.moment else 0

    def _give_way(self) -> None:
        """Whoever steps the run wants to see it."""
        before = self._ticks
        self._ticks = self._ticks_of_run()
        if self._ticks > before and self.marked and self.shows_answer:
            self.show_answer(False)
            self.changed.emit()

    def _check_soon(self) -> None:
        self.job.cancel()
        self.marked = []
        self.problem = ""
        self._pause.start() if self._has_work else self._pause.stop()
        if not self._has_work:
            self._draw()
        self.changed.emit()

    def _start(self) -> None:
        world = self._studio.session.world
        question = replace(self.question, taken=self._taken)
        text = self.text
        paths = self.paths

        def work(checkpoint: Checkpoint) -> list[Marked]:
            checker = Checker(compile_world(world), question, checkpoint)
            marked: list[Marked] = []
            for path in paths:
                checkpoint(len(marked) / len(paths))
                marked.append(checker.check_file(path))
            return marked or [Marked("", checker.check(text))]

        self.job.start(work)

    def _on_done(self, marked: list[Marked]) -> None:
        self.marked = marked
        self._draw()
        self.changed.emit()

    def _on_failed(self, problem: str) -> None:
        self.problem = problem
        self._on_done([])

    def _draw(self) -> None:
        verdict = self.current.verdict if self.current else None
        # With nothing of its own to take away, it must leave what others have put on the grid.
        if verdict or self._has_drawn:
            self._studio.display.flag(verdict.wrong if verdict else None)
            self._studio.session.show_instead(self._snapshot())
            self._studio.display.light_up()
        self._has_drawn = verdict is not None

    def _snapshot(self) -> Snapshot | None:
        verdict = self.current.verdict if self.current and self.shows_answer else None
        return _snapshot(verdict, self._studio.display.view) if verdict else None


def _snapshot(verdict: Verdict, view: View) -> Snapshot:
    reference = verdict.reference
    given = verdict.answer.table
    mdp = reference.mdp
    table = np.vstack([np.where(np.isnan(given) & ~mdp.model.can_act[:-1, None], 0.0, given), np.zeros(given.shape[1])])
    table = np.where(np.isinf(table), table, table.clip(-_LARGEST_DRAWN, _LARGEST_DRAWN))
    if verdict.kind == "policy":
        values = reference.values
        q = reference.q
        best = (table > 0) & mdp.model.can_act[:, None]
        caption = tr("The answer's actions, over the right values")
    elif verdict.kind == "q":
        q = np.where(mdp.allowed, table, -np.inf)
        values = np.fmax.reduce(q, axis=1)
        best = tied_actions(mdp, q)
        caption = tr("The answer's action values, and their greedy actions")
    else:
        values = table.ravel()
        q = np.full((mdp.rows, mdp.model.actions), np.nan)
        best = np.zeros(q.shape, np.bool_)
        caption = tr("The answer's values")
    exact = np.fmax.reduce(reference.q, axis=1) if verdict.kind == "q" else reference.values
    question = reference.question
    policy = mdp.given_policy(question.epsilon) if question.painted else None
    values = np.where(mdp.model.can_act | (verdict.kind == "v"), values, 0.0)
    return snapshot_of_table(mdp, values, q, best, caption, view, verdict.held, exact, policy)
