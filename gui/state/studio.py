"""Holds the objects that the parts of the window share. The parts talk to those, and not to each other."""

from PySide6.QtCore import QObject, Signal

from engine.files.examples import example
from gui.background.jobs import stop_all_jobs
from gui.state.display import Display
from gui.state.paint_tools import PaintTools
from gui.state.preferences import Preferences
from gui.state.runner import Runner
from gui.state.session import Session
from gui.widgets.theme import THEMES, Theme

OPENING_EXAMPLE = "zhao-fig3.4a"


class Studio(QObject):
    """It outlives the window, which is built again for a new language or theme."""

    closed = Signal()  # by the user, who was asked about unsaved work
    said = Signal(str)  # a passing remark for the status bar

    def __init__(self, preferences: Preferences) -> None:
        super().__init__()
        self.preferences = preferences
        self.paint = PaintTools()
        self.runner = Runner(example(OPENING_EXAMPLE).world, self)
        self.display = Display(self.runner, self)
        self.session = Session(self.runner, self.display, self)

    @property
    def theme(self) -> Theme:
        return THEMES[self.preferences.theme]

    def stop_threads(self) -> None:
        self.runner.worker.close()
        stop_all_jobs()

    def close(self) -> None:
        self.stop_threads()
        self.closed.emit()
        # Destroying an undo stack sends signals, to parts that may be gone by then.
        for each in (self.session.undo_group, self.session.document, self.session.own_document):
            each.blockSignals(True)
