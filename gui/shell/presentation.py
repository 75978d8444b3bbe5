"""Presentation mode: full screen, the grid and one curve, in large type."""

from PySide6.QtCore import QObject, QRect, Qt, QTimer

from engine.language import tr
from gui.widgets.layouts import text_label
from gui.widgets.theme import font_of
from gui.window.main_window import MainWindow
from gui.words import counts_text, rules_summary

_CURVE_SHARE = 0.3
_PANEL_TYPE = 17


class Presentation(QObject):
    def __init__(self, window: MainWindow) -> None:
        super().__init__(window)
        self._window = window
        self._studio = window.studio
        self._before: tuple[Qt.WindowState, QRect] | None = None
        # The side column is gone, and the rules must stay in sight.
        self.footer = text_label(faint=True, wraps=False)
        self.footer.setFont(font_of(18))
        self.footer.setContentsMargins(10, 2, 10, 4)
        self.footer.setMinimumWidth(1)
        self.footer.hide()
        window.above_grid.addWidget(self.footer)
        self._studio.session.shown.connect(self._write_footer)
        self._studio.display.presenting_changed.connect(self._switch)
        for signal in (
            self._studio.display.view_changed,
            self._studio.session.world_changed,
            self._studio.runner.chosen,
        ):
            signal.connect(self._arrange)
        self._arrange()

    def _switch(self) -> None:
        window = self._window
        is_on = self._studio.display.is_presenting
        for part in (window.menuBar(), window.statusBar(), window.toolbox, window.overlays, window.transport):
            part.setHidden(is_on)
        self.footer.setVisible(is_on)
        # A clicker's spare buttons send letters.
        for each in (*window.toolbox.tools.values(), *window.toolbox.brushes.values()):
            each.setEnabled(not is_on)
        window.side.setFont(font_of(_PANEL_TYPE) if is_on else window.font())
        if is_on:
            self._before = window.windowState(), window.geometry()
            window.paint.take_tool("select")
            window.showFullScreen()
            window.stage.setOrientation(Qt.Orientation.Horizontal)
            width = window.screen().size().width()
            window.stage.setSizes([int(width * (1 - _CURVE_SHARE)), int(width * _CURVE_SHARE)])
            window.columns.setSizes([int(width * 0.65), int(width * 0.35)])
        elif self._before:
            window.setWindowState(self._before[0])
            if not window.isMaximized():
                window.setGeometry(self._before[1])
            window.stage.setOrientation(Qt.Orientation.Vertical)
        self._arrange()
        if not is_on:
            # Later, when the parts that were hidden have told the splitters their sizes.
            QTimer.singleShot(0, window, window.apply_sizes)
        window.canvas.setFocus()

    def _arrange(self) -> None:
        """A panel that the lecturer has opened takes the curve's place."""
        window, studio = self._window, self._studio
        has_panel = studio.display.view.panel != "setup"
        window.side.setHidden(studio.display.is_presenting and not has_panel)
        # Exact values have no run, so the grid takes the room of the transport and the curves.
        window.below_grid.setHidden(studio.display.view.source != "run" or (studio.display.is_presenting and has_panel))
        self._write_footer()

    def _write_footer(self) -> None:
        studio = self._studio
        if studio.display.is_presenting:
            moment = studio.session.snapshot and studio.session.snapshot.moment
            method = [tr(moment.algorithm.title), counts_text(moment)] if moment else []
            self.footer.setText(" · ".join([*method, rules_summary(studio.session.world)]))
