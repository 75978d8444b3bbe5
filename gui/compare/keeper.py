"""Keeps a draft of an unsaved lesson or comparison, and offers the drafts that a crash has left."""

import secrets
from collections.abc import Callable
from pathlib import Path
from typing import Generic, TypeVar

from PySide6.QtCore import QObject, QTimer

from engine.language import tr
from gui.files import refusals_shown
from gui.jobs import Job, wait_with_progress
from gui.safety.autosave import INTERVAL
from gui.safety.drafts import Draft, drafts_folder
from gui.studio import Studio
from gui.widgets import ask
from gui.window import MainWindow

Work = TypeVar("Work")


class Keeper(QObject, Generic[Work]):
    """A subclass calls `schedule` after every change. `read` and `write` run off the window's thread."""

    def __init__(
        self, studio: Studio, folder: str, read: Callable[[Path], Work], write: Callable[[Path, Work], None]
    ) -> None:
        super().__init__(studio)
        self._studio, self._folder, self._read, self._write = studio, drafts_folder() / folder, read, write
        self.draft = Draft(self._folder / f"{secrets.token_hex(8)}.json")
        self._job = Job(self)
        self._job.failed.connect(self._warn)
        self._job.done.connect(self._drop_if_saved)
        self._timer = QTimer(self, singleShot=True, interval=INTERVAL)
        self._timer.timeout.connect(self._save)
        studio.closed.connect(self._close)

    def unsaved(self) -> Work | None:
        raise NotImplementedError

    def question(self, work: Work) -> str:
        raise NotImplementedError

    def recover(self, work: Work) -> None:
        raise NotImplementedError

    def schedule(self) -> None:
        self._drop_if_saved()
        if self.unsaved() and not self._timer.isActive():
            self._timer.start()

    def _drop_if_saved(self) -> None:
        if not self.unsaved():
            self.draft.delete()

    def _save(self) -> None:
        work, path, write = self.unsaved(), self.draft.path, self._write
        if self._job.is_busy:
            self._timer.start()
        elif work and self.draft.claim():
            self._job.start(lambda _: write(path, work))

    def _warn(self, message: str) -> None:
        self._studio.said.emit(tr("Autosave failed: {cause}", cause=message))

    def _close(self) -> None:
        self._timer.stop()
        self.draft.delete()
        self.draft.release()

    def offer_recovery(self, window: MainWindow) -> None:
        """Until one is recovered. The others, and any that is put off, wait for the next start."""
        for draft in map(Draft, sorted(self._folder.glob("*.json"))):
            if draft.claim():
                with refusals_shown(window):
                    if self._offer(window, draft):
                        return
                draft.release()

    def _offer(self, window: MainWindow, draft: Draft) -> bool:
        work = wait_with_progress(window, tr("Opening…"), lambda _: self._read(draft.path))
        answer = ask(window, self.question(work), tr("Recover"), tr("Discard"))
        if answer == 0:
            self.recover(work)
            # Only now, or opening the work would delete its one copy before it counts as unsaved.
            self.draft = draft
        elif answer == 1:
            draft.delete()
        return answer == 0
