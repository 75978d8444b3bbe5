"""What happens on an exception that nobody expected: the run stops, the user is told, and the world stays."""

import sys
import traceback
from types import TracebackType

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication

from engine.language import tr
from gui.state.studio import Studio
from gui.widgets.messages import ask


class Faults:
    def __init__(self, studio: Studio) -> None:
        self._studio = studio
        self._told: set[str] = set()
        self._is_telling = False

    def report(self, kind: type[BaseException], error: BaseException, trace: TracebackType | None) -> None:
        """Takes the place of `sys.excepthook`."""
        sys.__excepthook__(kind, error, trace)
        if isinstance(error, KeyboardInterrupt):
            QApplication.closeAllWindows()
            return
        if self._studio.runner.playing:
            self._studio.runner.pause()
        detail = "".join(traceback.format_exception(kind, error, trace))
        # A fault in drawing comes back with every frame, and must leave the user room to save.
        if not self._is_telling and detail not in self._told:
            self._told.add(detail)
            self._is_telling = True
            QTimer.singleShot(0, self._studio, lambda: self._tell(f"{kind.__name__}: {error}"[:300], detail))

    def _tell(self, cause: str, detail: str) -> None:
        text = tr("Something went wrong, and the run has stopped. Your world is unchanged, and can be saved.")
        ask(QApplication.activeWindow(), f"{text}\n\n{cause}", detail=detail)
        self._is_telling = False
