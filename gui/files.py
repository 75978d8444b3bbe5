"""New, Open and Save. Nothing replaces the user's world without asking, and a bad file leaves it untouched."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import platformdirs
from PySide6.QtCore import QObject
from PySide6.QtWidgets import QWidget

from engine.errors import Cancelled, InputError
from engine.files.examples import example
from engine.files.opened import Opened
from engine.files.opening import open_file
from engine.files.world_file import save_world
from engine.language import tr
from gui.dialogs import forms
from gui.dialogs.world_dialogs import NewDialog
from gui.document import Document
from gui.jobs import wait_with_progress
from gui.studio import Studio
from gui.widgets import ask


@contextmanager
def refusals_shown(parent: QWidget) -> Iterator[None]:
    """Ends the block quietly if the user cancelled, and with a dialog if the input was bad."""
    try:
        yield
    except Cancelled:
        pass
    except InputError as error:
        ask(parent, str(error))


def suggested_path(studio: Studio, ending: str, document: Document | None = None) -> Path:
    """Beside the document, or beside the last file used."""
    document, recent = document or studio.document, studio.preferences.recent
    if document.source:
        return document.source.with_name(document.source.stem + ending)
    stem = re.sub(r"\W+", "-", document.world.name).strip("-").lower()[:60] or "world"
    return (Path(recent[0]).parent if recent else _documents()) / (stem + ending)


def _documents() -> Path:
    folder = platformdirs.user_documents_path()
    return folder if folder.is_dir() else Path.home()


class Files(QObject):
    def __init__(self, studio: Studio, window: QWidget) -> None:
        super().__init__(window)
        self._studio, self._window = studio, window
        # Each gets a path before it is read as a world, and says whether the file was of its kind.
        self.openers: list[Callable[[Path], bool]] = []

    def new(self) -> None:
        dialog = NewDialog(self._window, self._studio.world)
        if dialog.ask():
            self.replace_with(Opened(dialog.world()))

    def open(self) -> None:
        kinds = tr("Worlds, exports, text maps and lessons") + " (*.json *.npz *.txt *.csv *.tsv *.map)"
        if path := forms.path_to_open(self._window, tr("Open"), suggested_path(self._studio, "").parent, kinds):
            self.open_path(path)

    def open_path(self, path: Path) -> None:
        with refusals_shown(self._window):
            if any(opener(path) for opener in self.openers):
                self._studio.preferences.remember(path)
                return
            opened = wait_with_progress(self._window, tr("Opening…"), lambda checkpoint: open_file(path, checkpoint))
            if self.replace_with(opened, path):
                self._studio.preferences.remember(path)

    def open_example(self, key: str) -> None:
        self.replace_with(example(key))

    def replace_with(self, opened: Opened, path: Path | None = None) -> bool:
        if not self.may_discard():
            return False
        self._studio.give_back()
        self._studio.open(opened, path)
        self._studio.said.emit(opened.world.notes)
        return True

    def may_discard(self) -> bool:
        """Asks about the user's own world, if it has unsaved changes."""
        document = self._studio.own_document
        if not document.is_modified:
            return True
        answer = ask(self._window, tr("Save the changes to {name}?", name=document.title), tr("Save"), tr("Don't save"))
        return answer == 1 or (answer == 0 and self.save(document))

    def save(self, document: Document | None = None) -> bool:
        document = document or self._studio.document
        if document.path is None:
            return self.save_as(document)
        if document.changed_on_disk:
            question = tr("{name} has changed on disk since you opened it.", name=document.title)
            answer = ask(self._window, question, tr("Save as…"), tr("Overwrite"))
            if answer != 1:
                return answer == 0 and self.save_as(document)
        return self._write(document, document.path)

    def save_as(self, document: Document | None = None) -> bool:
        document = document or self._studio.document
        # A world that came from an export must not offer to replace it.
        ending = (
            "-world.json" if document.source and not document.path and document.source.suffix == ".json" else ".json"
        )
        suggested = suggested_path(self._studio, ending, document)
        path = forms.path_to_save(self._window, tr("Save as"), suggested, {".json": tr("World")})
        return path is not None and self._write(document, path)

    def _write(self, document: Document, path: Path) -> bool:
        studio, world, run = self._studio, document.world, document.run
        with refusals_shown(self._window):
            wait_with_progress(self._window, tr("Saving…"), lambda _: save_world(path, world, run))
            document.mark_saved(path)
            studio.preferences.remember(path)
            is_rewound = document is studio.document and world is not studio.world
            remark = tr("Saved the latest world, not this earlier one, as {path}") if is_rewound else tr("Saved {path}")
            studio.said.emit(remark.format(path=path))
            return True
        return False
