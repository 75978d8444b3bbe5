"""The world being edited, its file and its undo stack."""

from pathlib import Path

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QUndoCommand, QUndoStack

from engine.language import tr
from engine.world.patch import Patch
from engine.world.world import World


class _Edit(QUndoCommand):
    def __init__(self, document: "Document", text: str, before: World, after: World) -> None:
        super().__init__(text)
        self._document, self._patch, self._is_done = document, Patch(before, after), True

    def redo(self) -> None:
        if not self._is_done:
            self._document.settle(self._patch.applied(self._document.settled))
        self._is_done = True

    def undo(self) -> None:
        self._document.settle(self._patch.reverted(self._document.settled))
        self._is_done = False


class Document(QObject):
    """A drag shows its worlds with `preview`, and ends with `commit` or `cancel`. It is one undo step."""

    changed = Signal()

    def __init__(self, world: World, path: Path | None = None, source: Path | None = None) -> None:
        super().__init__()
        self.world = self.settled = world  # They differ during a drag.
        self.path = path  # where Save writes
        self.source = source or path  # where it came from, which an export must not overwrite
        self.stamp = file_stamp(path)
        self.undo_stack = QUndoStack(self)

    @property
    def is_modified(self) -> bool:
        return not self.undo_stack.isClean()

    @property
    def is_previewing(self) -> bool:
        return self.world is not self.settled

    @property
    def title(self) -> str:
        return self.source.name if self.source else self.world.name or tr("Untitled")

    @property
    def changed_on_disk(self) -> bool:
        return file_stamp(self.path) not in (None, self.stamp)

    def preview(self, world: World) -> None:
        if world is not self.world:
            self.world = world
            self.changed.emit()

    def commit(self, text: str) -> None:
        before, self.settled = self.settled, self.world
        if before != self.world:
            self.undo_stack.push(_Edit(self, text, before, self.world))

    def cancel(self) -> None:
        self.preview(self.settled)

    def settle(self, world: World) -> None:
        self.settled = world
        self.preview(world)

    def mark_saved(self, path: Path) -> None:
        self.path = self.source = path
        self.stamp = file_stamp(path)
        self.undo_stack.setClean()


def file_stamp(path: Path | None) -> tuple[int, int] | None:
    try:
        return None if path is None else ((status := path.stat()).st_mtime_ns, status.st_size)
    except OSError:
        return None
