"""Keeps a draft of unsaved work, and offers the drafts that a crash has left."""

import secrets
from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QObject, QTimer

from engine.errors import InputError
from engine.language import tr
from gui.background.jobs import Job, wait_with_progress
from gui.state.preferences import user_folder
from gui.state.studio import Studio
from gui.widgets.messages import ask, refusals_shown
from gui.window.drafts import Draft, claim_abandoned
from gui.window.main_window import MainWindow

# About this many milliseconds of work can be lost.
INTERVAL = 2000


class Autosave[Work](QObject):
    """A subclass calls `schedule` after every change. `read` and `write` run off the window's thread."""

    def __init__(
        self, studio: Studio, folder: str, read: Callable[[Path], Work], write: Callable[[Path, Work], None]
    ) -> None:
        super().__init__(studio)
        self._studio = studio
        self._folder = user_folder() / "recovery" / folder
        self._read = read
        self._write = write
        self.draft = Draft(self._folder / f"{secrets.token_hex(8)}.json")
        self._job = Job(self)
        self._job.failed.connect(self._warn)
        self._job.done.connect(self._drop_if_saved)
        self._timer = QTimer(self, singleShot=True, interval=INTERVAL)
        self._timer.timeout.connect(self.save)
        studio.closed.connect(self._close)

    def unsaved(self) -> Work | None:
        raise NotImplementedError

    def question(self, work: Work) -> str:
        raise NotImplementedError

    def recover(self, work: Work, window: MainWindow) -> bool:
        """False if the user changed their mind."""
        raise NotImplementedError

    def schedule(self) -> None:
        self._drop_if_saved()
        if self.unsaved() and not self._timer.isActive():
            self._timer.start()

    def _drop_if_saved(self) -> None:
        if not self.unsaved():
            self.draft.delete()

    def save(self) -> None:
        work = self.unsaved()
        path = self.draft.path
        write = self._write
        # Writing a large world holds the GIL, and the brush would stutter.
        if self._job.is_busy or self._studio.session.document.is_previewing:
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
        waiting = claim_abandoned(self._folder)
        while waiting:
            draft = waiting.pop(0)
            with refusals_shown(window):
                self._offer(window, draft)
            if self.draft is draft:
                break
            draft.release()
        for draft in waiting:
            draft.release()
        if waiting:
            ask(window, tr("More unsaved work is waiting. Start the program a second time to recover it."))

    def _offer(self, window: MainWindow, draft: Draft) -> None:
        try:
            work = wait_with_progress(window, tr("Opening…"), lambda _: self._read(draft.path))
        except InputError as error:
            problem = tr("Some unsaved work could not be recovered. Its damaged copy is kept as {path}.")
            ask(window, problem.format(path=draft.put_away()), detail=str(error))
            return
        answer = ask(window, self.question(work), tr("Recover"), tr("Discard"))
        if answer == 1:
            draft.delete()
        elif answer == 0 and self.recover(work, window):
            # Only now, or opening the work would delete its one copy before it counts as unsaved.
            self._close()
            self.draft = draft
