"""Autosave for the user's world, which remembers the file that it is a newer version of."""

import os
from pathlib import Path
from typing import NamedTuple

import msgspec
from PySide6.QtCore import QTimer

from engine.files.atomic import atomic_write
from engine.files.opened import Opened
from engine.files.opening import open_file
from engine.files.world_file import save_world
from engine.language import tr
from gui.state.file_on_disk import FileOnDisk
from gui.state.studio import Studio
from gui.window.autosave import Autosave
from gui.window.drafts import NOTE_SUFFIX
from gui.window.main_window import MainWindow


class _Origin(msgspec.Struct, frozen=True):
    name: bytes | None = None  # the path, as the system spells it
    stamp: tuple[int, int] | None = None

    @property
    def path(self) -> Path | None:
        return Path(os.fsdecode(self.name)) if self.name else None


class _Unsaved(NamedTuple):
    opened: Opened
    origin: _Origin


def _write(path: Path, work: _Unsaved) -> None:
    # Without an origin a recovered world asks where to save, so being killed in between harms no file.
    path.with_suffix(NOTE_SUFFIX).unlink(missing_ok=True)
    save_world(path, work.opened.world, work.opened.run)
    with atomic_write(path.with_suffix(NOTE_SUFFIX)) as file:
        file.write(msgspec.json.encode(work.origin))


def _read(path: Path) -> _Unsaved:
    try:
        origin = msgspec.json.decode(path.with_suffix(NOTE_SUFFIX).read_bytes(), type=_Origin)
    except OSError, ValueError:
        origin = _Origin()
    return _Unsaved(open_file(path), origin)


class WorldAutosave(Autosave[_Unsaved]):
    def __init__(self, studio: Studio) -> None:
        super().__init__(studio, "worlds", _read, _write)
        studio.session.world_changed.connect(self.schedule)
        studio.session.unsaved_changed.connect(self.schedule)

    def unsaved(self) -> _Unsaved | None:
        document = self._studio.session.own_document
        if not document.is_modified:
            return None
        origin = _Origin(
            os.fsencode(document.file.path.absolute()) if document.file.path else None, document.file.stamp
        )
        return _Unsaved(Opened(document.settled, document.run), origin)

    def question(self, work: _Unsaved) -> str:
        name = work.origin.path.name if work.origin.path else work.opened.world.name[:60] or tr("Untitled")
        return tr("The program was not closed properly. Recover the unsaved work on {name}?", name=name)

    def recover(self, work: _Unsaved, window: MainWindow) -> bool:
        if not window.files.replace_with(work.opened, work.origin.path):
            return False
        self._studio.session.document.file = FileOnDisk(work.origin.path, work.origin.stamp)
        self._studio.session.document.undo_stack.resetClean()
        return True


def install(window: MainWindow) -> None:
    if window.studio.findChild(WorldAutosave) is None:
        autosave = WorldAutosave(window.studio)
        QTimer.singleShot(0, window, lambda: autosave.offer_recovery(window))
