"""Save, Save as, and the question before unsaved work is dropped. Worlds, lessons and comparisons all do it so."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable
from pathlib import Path

import platformdirs
from PySide6.QtWidgets import QWidget

from engine.language import tr
from gui.background.jobs import wait_with_progress
from gui.state.document import Document
from gui.state.file_on_disk import FileOnDisk
from gui.state.studio import Studio
from gui.widgets.messages import ask, refusals_shown


def suggested_path(studio: Studio, ending: str, document: Document | None = None) -> Path:
    """Beside the document, or beside the last file used."""
    document = document or studio.session.document
    recent = studio.preferences.recent
    if document.source:
        return document.source.with_name(document.source.stem + ending)
    stem = re.sub(r"\W+", "-", document.world.name).strip("-").lower()[:60] or "world"
    return (Path(recent[0]).parent if recent else _documents()) / (stem + ending)


def _documents() -> Path:
    folder = platformdirs.user_documents_path()
    return folder if folder.is_dir() else Path.home()


class Saving(ABC):
    def __init__(self, studio: Studio, window: QWidget) -> None:
        self._studio = studio
        self._window = window

    @abstractmethod
    def question(self) -> str:
        """Whether to save the changes. Empty if there are none."""

    @abstractmethod
    def file(self) -> FileOnDisk:
        """Where Save writes."""

    @abstractmethod
    def ask_for_path(self) -> Path | None: ...

    @abstractmethod
    def writer(self, path: Path) -> Callable[[], None]:
        """What writes the work as it is now, on another thread. It may raise InputError or Cancelled."""

    @abstractmethod
    def mark_saved(self, path: Path) -> None: ...

    def tell(self, path: Path) -> None:
        self._studio.said.emit(tr("Saved {path}", path=path))

    def may_discard(self) -> bool:
        if not (question := self.question()):
            return True
        self._window.show()  # The question comes with the work in sight.
        self._window.raise_()
        answer = ask(self._window, question, tr("Save"), tr("Don't save"))
        return answer == 1 or (answer == 0 and self.save())

    def save(self) -> bool:
        file = self.file()
        if file.path is None:
            return self.save_as()
        if file.has_changed:
            question = tr("{name} has changed on disk since you opened it.", name=file.path.name)
            if (answer := ask(self._window, question, tr("Save as…"), tr("Overwrite"))) != 1:
                return answer == 0 and self.save_as()
        return self._write(file.path)

    def save_as(self) -> bool:
        path = self.ask_for_path()
        return path is not None and self._write(path)

    def _write(self, path: Path) -> bool:
        with refusals_shown(self._window):
            write = self.writer(path)
            wait_with_progress(self._window, tr("Saving…"), lambda _: write())
            self.mark_saved(path)
            self._studio.preferences.remember(path)
            self.tell(path)
            return True
        return False
