"""Assembles the parts."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QByteArray, Qt, QTimer, Signal
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import (
    QHBoxLayout,
    QSplitter,
    QVBoxLayout,
)

from engine.language import later, tr
from gui.canvas.canvas import Canvas
from gui.panels.curves import CurvesPanel
from gui.panels.overlays import Overlays
from gui.panels.readout import Readout
from gui.panels.side import Side
from gui.panels.status import Status
from gui.panels.toolbox import Toolbox
from gui.panels.transport import Transport
from gui.state.preferences import Preferences
from gui.state.studio import Studio
from gui.widgets.actions import action, finish_typing
from gui.widgets.base_window import BaseWindow
from gui.widgets.layouts import stacked
from gui.window.editing import Editing
from gui.window.files import Files

_MENUS = {
    "file": later("&File"),
    "edit": later("&Edit"),
    "view": later("&View"),
    "run": later("&Run"),
    "examples": later("E&xamples"),
    "lessons": later("&Lessons"),
    "tools": later("&Tools"),
    "help": later("&Help"),
}
_PANELS_THAT_POINT = ("cell", "equation", "matrix", "check")


class MainWindow(BaseWindow):
    restyled = Signal()  # the language or the theme is new, and the window must be built again
    comparison_asked = Signal(str)  # a ready-made one, by its key
    closed = Signal()  # by the user, for good

    def __init__(self, studio: Studio) -> None:
        super().__init__()
        self.studio = studio
        self.paint = studio.paint
        # Each is asked before the window closes, and may refuse.
        self.close_guards: list[Callable[[], bool]] = []
        self.canvas = Canvas(studio, self.paint)
        self.toolbox = Toolbox(studio, self.paint, self)
        self.overlays = Overlays(studio, self)
        self.status = Status(studio, self.canvas)
        self.transport = Transport(studio, self)
        self.curves = CurvesPanel(studio)
        self.side = Side(studio, self)
        self.files = Files(studio, self)
        self.editing = Editing(studio, self.paint, self.files, self)
        self.setStatusBar(Readout(studio))
        self.menus = {name: self.menuBar().addMenu(tr(title)) for name, title in _MENUS.items()}
        self._lay_out()
        action(self, tr("Deselect, or leave the presentation"), self._escape, "Esc")
        self._panel = studio.display.view.panel
        self.canvas.framed.connect(self.status.place_message)
        studio.display.view_changed.connect(self._follow_panel)
        for signal in (studio.session.world_changed, studio.session.unsaved_changed, studio.said):
            signal.connect(self._show_title)
        self._show_title()
        self.setAcceptDrops(True)
        self.home = self.canvas
        self.canvas.setFocus()

    def _lay_out(self) -> None:
        self.above_grid = QVBoxLayout()  # for a lesson
        grid = stacked(QVBoxLayout(), self.overlays, self.status, self.canvas)
        self.stage = QSplitter(Qt.Orientation.Vertical)
        self.stage.addWidget(stacked(QHBoxLayout(), self.toolbox, grid))
        self.below_grid = stacked(QVBoxLayout(), self.transport, self.curves)
        self.stage.addWidget(self.below_grid)
        self.columns = QSplitter()
        self.columns.addWidget(stacked(self.above_grid, self.stage))
        self.columns.addWidget(self.side)
        for splitter in (self.stage, self.columns):
            splitter.setStretchFactor(0, 1)
            splitter.setStretchFactor(1, 0)
            splitter.setChildrenCollapsible(False)
            splitter.splitterMoved.connect(self._note_sizes)
        self.setCentralWidget(self.columns)
        self.restoreGeometry(QByteArray(self.studio.preferences.geometry))
        self.apply_sizes()

    def apply_sizes(self) -> None:
        preferences = self.studio.preferences
        bars = self.menuBar().sizeHint().height() + self.statusBar().sizeHint().height()
        height = self.stage.height() if self.isVisible() else self.height() - bars
        for splitter, room, size in (
            (self.stage, height, preferences.curves_height),
            (self.columns, self.width(), preferences.side_width),
        ):
            splitter.setSizes([max(room - size - splitter.handleWidth(), 1), size])

    def _note_sizes(self) -> None:
        if not self.studio.display.is_presenting:
            preferences = self.studio.preferences
            preferences.side_width = self.side.width()
            preferences.curves_height = self.stage.sizes()[1] if self.curves.isVisible() else preferences.curves_height

    def reset_layout(self) -> None:
        usual = Preferences()
        preferences = self.studio.preferences
        preferences.side_width, preferences.curves_height = usual.side_width, usual.curves_height
        self.apply_sizes()

    def remember_layout(self) -> None:
        self.studio.display.present(False)
        self.studio.preferences.geometry = bytes(self.saveGeometry().data())
        self.studio.preferences.save()

    def restyle(self, preference: str, value: str) -> None:
        setattr(self.studio.preferences, preference, value)
        self.remember_layout()
        self.restyled.emit()

    def _show_title(self) -> None:
        document = self.studio.session.document
        self.show_title(document.title, tr("Gridworld Studio"), document.is_modified)

    def _follow_panel(self) -> None:
        """Where a panel is about the cell that is clicked, a click must not paint a wall on it."""
        if (panel := self.studio.display.view.panel) != self._panel:
            self._panel = panel
            if panel in _PANELS_THAT_POINT:
                self.paint.take_tool("select")

    def _escape(self) -> None:
        if self.studio.display.is_picking:
            self.studio.display.show_branches(self.studio.display.branches)
        elif self.studio.display.is_presenting:
            self.studio.display.present(False)
        elif self.canvas.hasFocus():
            self.studio.display.select(None)
        self.canvas.setFocus()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        if paths := [Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()]:
            # Later, so that a question does not hold up the program that the file came from.
            QTimer.singleShot(0, self, lambda: self.files.open_path(paths[0]))

    def closeEvent(self, event: QCloseEvent) -> None:
        finish_typing()
        if all(guard() for guard in self.close_guards) and self.files.may_discard():
            self.remember_layout()
            self.closed.emit()
        else:
            event.ignore()
