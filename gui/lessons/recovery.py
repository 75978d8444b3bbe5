"""Keeps a draft of a lesson that has unsaved pages, and offers the drafts that a crash has left."""

import secrets
from pathlib import Path

from PySide6.QtCore import QObject, QTimer

from engine.language import tr
from engine.lessons.lesson import spoken
from gui.files import refusals_shown
from gui.jobs import Job, wait_with_progress
from gui.lessons.classroom import Classroom
from gui.safety.autosave import INTERVAL
from gui.safety.drafts import Draft, drafts_folder
from gui.studio import Studio
from gui.widgets import ask
from gui.window import MainWindow


def _folder() -> Path:
    return drafts_folder() / "lessons"


class LessonAutosave(QObject):
    def __init__(self, studio: Studio, classroom: Classroom) -> None:
        super().__init__(studio)
        self._studio, self._classroom = studio, classroom
        self.draft = Draft(_folder() / f"{secrets.token_hex(8)}.json")
        self._job = Job(self)
        self._job.failed.connect(self._warn)
        self._job.done.connect(self._drop_if_saved)
        self._timer = QTimer(self, singleShot=True, interval=INTERVAL)
        self._timer.timeout.connect(self._save)
        classroom.changed.connect(self._schedule)
        studio.closed.connect(self._close)

    def _schedule(self) -> None:
        self._drop_if_saved()
        if self._classroom.is_modified and not self._timer.isActive():
            self._timer.start()

    def _drop_if_saved(self) -> None:
        if not self._classroom.is_modified:
            self.draft.delete()

    def _save(self) -> None:
        from engine.lessons.lesson_file import save_lesson

        lesson, path = self._classroom.lesson, self.draft.path
        if self._job.is_busy:
            self._timer.start()
        elif self._classroom.is_modified and self.draft.claim():
            self._job.start(lambda _: save_lesson(path, lesson))

    def _warn(self, message: str) -> None:
        self._studio.said.emit(tr("Autosave failed: {cause}", cause=message))

    def _close(self) -> None:
        self._timer.stop()
        self.draft.delete()
        self.draft.release()

    def offer_recovery(self, window: MainWindow) -> None:
        """Until one is recovered. The others, and any that is put off, wait for the next start."""
        for draft in map(Draft, sorted(_folder().glob("*.json"))):
            if draft.claim():
                with refusals_shown(window):
                    if self._offer(window, draft):
                        return
                draft.release()

    def _offer(self, window: MainWindow, draft: Draft) -> bool:
        from engine.lessons.lesson_file import open_lesson

        lesson = wait_with_progress(window, tr("Opening…"), lambda _: open_lesson(draft.path))
        question = tr("The program was not closed properly. Recover the unsaved lesson {name}?")
        name = spoken(lesson.title)[:60] or tr("Untitled")
        answer = ask(window, question.format(name=name), tr("Recover"), tr("Discard"))
        if answer == 0:
            self.draft = draft
            self._classroom.rewrite(lesson)
            self._classroom.restore()
        elif answer == 1:
            draft.delete()
        return answer == 0
