"""Keeps a draft of the user's unsaved world, and offers the drafts that a crash has left."""

import os
from pathlib import Path

from PySide6.QtCore import QDateTime, QObject, QTimer

from engine.files.opening import open_file
from engine.language import tr
from engine.runs.snapshot import SMALL_WORLD
from gui.files import refusals_shown
from gui.jobs import Job, wait_with_progress
from gui.safety.drafts import Draft, Origin, all_drafts
from gui.studio import Studio
from gui.widgets import ask
from gui.window import MainWindow

# At most this many milliseconds of work can be lost, and a little more on a large world.
INTERVAL = 2000


class Autosave(QObject):
    def __init__(self, studio: Studio) -> None:
        super().__init__(studio)
        self._studio, self.draft = studio, Draft()
        self._has_written = False
        self._job = Job(self)
        self._job.failed.connect(self._warn)
        self._job.done.connect(self._drop_if_saved)
        self._timer = QTimer(self, singleShot=True, interval=INTERVAL)
        self._timer.timeout.connect(self.save)
        studio.closed.connect(self.close)
        studio.world_changed.connect(self._schedule)
        studio.undo_group.cleanChanged.connect(self._schedule)

    def _schedule(self) -> None:
        self._drop_if_saved()
        if not self._timer.isActive():
            self._timer.start()

    def _drop_if_saved(self) -> None:
        if self._has_written and not self._studio.own_document.is_modified:
            self.draft.delete()

    def save(self) -> None:
        document = self._studio.own_document
        # Writing a large world holds the GIL, and the brush would stutter.
        if self._job.is_busy or (document.is_previewing and document.world.cells.size > SMALL_WORLD):
            self._timer.start()
        elif document.is_modified and self.draft.claim():
            draft, world, run = self.draft, document.world, self._studio.own_run
            origin = Origin(os.fsencode(document.path.absolute()) if document.path else None, document.stamp)
            self._has_written = True
            self._job.start(lambda _: draft.write(world, run, origin))

    def _warn(self, message: str) -> None:
        self._studio.said.emit(tr("Autosave failed: {cause}", cause=message))

    def close(self) -> None:
        """The user has saved, or has chosen not to."""
        self._timer.stop()
        self.draft.delete()
        self.draft.release()

    def offer_recovery(self, window: MainWindow) -> None:
        """Until one is recovered. The others, and any that is put off, wait for the next start."""
        for path in all_drafts():
            draft = Draft(path)
            if path != self.draft.path and draft.claim():
                with refusals_shown(window):
                    if path.exists() and self._offer(window, draft):
                        return
                draft.release()

    def _offer(self, window: MainWindow, draft: Draft) -> bool:
        origin = draft.origin()
        path = Path(os.fsdecode(origin.path)) if origin.path else None
        when = QDateTime.fromSecsSinceEpoch(int(draft.path.stat().st_mtime)).toString("yyyy-MM-dd hh:mm")
        question = tr("The program was not closed properly. Recover the unsaved work on {name}, from {when}?")
        question = question.format(name=path.name if path else tr("Untitled"), when=when)
        answer = ask(window, question, tr("Recover"), tr("Discard"))
        if answer == 1:
            draft.delete()
        if answer != 0:
            return False
        opened = wait_with_progress(window, tr("Opening…"), lambda _: open_file(draft.path))
        if not window.files.replace_with(opened, path):
            return False
        self.close()
        # It stays on disk, as this program's own draft, until the work is saved.
        self.draft, self._has_written = draft, True
        self._studio.document.stamp = origin.stamp
        self._studio.document.undo_stack.resetClean()
        if any(each != draft.path and Draft(each).is_abandoned() for each in all_drafts()):
            ask(window, tr("More unsaved work is waiting. Start the program a second time to recover it."))
        return True
