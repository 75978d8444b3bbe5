"""The world being edited, its file and its undo stack."""

from pathlib import Path

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QUndoCommand, QUndoStack

from engine.algorithms.catalogue import CATALOGUE
from engine.algorithms.core.settings import Settings
from engine.algorithms.own.playback import Playback
from engine.files.opened import SavedRun
from engine.language import tr
from engine.world.patch import Patch
from engine.world.world import World
from gui.state.file_on_disk import FileOnDisk


class _Edit(QUndoCommand):
    def __init__(self, document: Document, text: str, before: World, after: World) -> None:
        super().__init__(text)
        self._document = document
        self._patch = Patch(before, after)
        self._is_done = True

    def redo(self) -> None:
        if not self._is_done:
            self._document.settle(self._patch.applied(self._document.settled))
        self._is_done = True

    def undo(self) -> None:
        self._document.settle(self._patch.reverted(self._document.settled))
        self._is_done = False


class Document(QObject):
    """A drag shows its worlds with `preview`, and ends with `commit` or `cancel`. It is one undo step."""

    changed = Signal()  # `world` is new
    began = Signal()  # a change, which has yet to be made
    ended = Signal(bool)  # with whether it was cancelled, which restores `world` without `changed`
    marked = Signal()  # `is_modified` or `run` may be new

    def __init__(
        self, world: World, path: Path | None = None, source: Path | None = None, playback: Playback | None = None
    ) -> None:
        super().__init__()
        self.playback = playback  # of the recording that it came from
        self.recorded_in = source if playback else None
        self.world = self.settled = world  # They differ during a drag.
        self.file = FileOnDisk.at(path)  # where Save writes
        self.source = source or path  # where it came from, which an export must not overwrite
        self.run = self._run_on_disk = SavedRun()
        self.own_settings: dict[str, Settings] = {}  # by algorithm, for when the user comes back to it
        self._is_changing = False
        self.undo_stack = QUndoStack(self)
        self.undo_stack.cleanChanged.connect(self.marked)

    @property
    def is_modified(self) -> bool:
        """Trying algorithms on a world that has no file is not worth a question."""
        return not self.undo_stack.isClean() or (self.file.path is not None and self.run != self._run_on_disk)

    @property
    def is_previewing(self) -> bool:
        return self.world is not self.settled

    @property
    def title(self) -> str:
        return self.source.name if self.source else self.world.name or tr("Untitled")

    def preview(self, world: World) -> None:
        if world is not self.world:
            if not self._is_changing:
                self._is_changing = True
                self.began.emit()
            self._show(world)

    def commit(self, text: str) -> None:
        before, self.settled = self.settled, self.world
        if before != self.world:
            self.undo_stack.push(_Edit(self, text, before, self.world))
        self._end(is_cancelled=False)

    def cancel(self) -> None:
        self.world = self.settled
        self._end(is_cancelled=True)

    def settle(self, world: World) -> None:
        self.settled = world
        self._show(world)
        self._end(is_cancelled=False)

    def _show(self, world: World) -> None:
        if world is not self.world:
            self.world = world
            self.changed.emit()

    def _end(self, is_cancelled: bool) -> None:
        if self._is_changing:
            self._is_changing = False
            self.ended.emit(is_cancelled)

    def set_run(self, run: SavedRun, is_on_disk: bool = False) -> None:
        if run.algorithm not in CATALOGUE:  # A world's file never leads to the user's code.
            return
        if is_on_disk:
            self._run_on_disk = run
        if run != self.run:
            self.run = run
            self.marked.emit()

    def mark_saved(self, path: Path) -> None:
        self.file = FileOnDisk.at(path)
        self.source = path
        self._run_on_disk = self.run
        self.undo_stack.setClean()
        self.marked.emit()
