"""Assembles the parts of the comparison window."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QCloseEvent, QKeySequence, QShowEvent
from PySide6.QtWidgets import QMenu, QSplitter, QVBoxLayout, QWidget

from engine.language import tr
from gui.actions import action, button_for
from gui.base_window import BaseWindow
from gui.compare.bench import Bench
from gui.compare.contenders_dialog import ContendersDialog
from gui.compare.controls import Showing, Transport
from gui.compare.curves import Curves
from gui.compare.feature import list_ready_made
from gui.compare.files import Files
from gui.compare.grids import Grids, one_line
from gui.files import refusals_shown
from gui.theme import font_of, icon
from gui.widgets import row, stacked, text_label
from gui.words import rules_summary

Key = QKeySequence.StandardKey


class CompareWindow(BaseWindow):
    """Closing it stops the work and hides it. The comparison stays on the bench."""

    def __init__(self, bench: Bench) -> None:
        super().__init__()
        self.bench, self.files = bench, Files(bench, self)
        self.showing, self.grids = Showing(bench, self), Grids(bench)
        self.transport, self.curves = Transport(bench, self), Curves(bench)
        self.title, self.notes, self.readout = one_line(), text_label(), one_line()
        self.differences = text_label(faint=True)
        self._rules = text_label(faint=True, wraps=False)
        self.edit = action(self, tr("Contenders…"), self._edit_contenders, "Ctrl+E", image="tune-variant")
        self._fill_menus()
        self._lay_out()
        self.grids.pointed.connect(self.readout.setText)
        self.files.said.connect(self._say)
        for signal in (bench.changed, bench.sampling.changed, bench.playback.changed):
            signal.connect(self._refresh)
        self._refresh()

    def _lay_out(self) -> None:
        self.title.setFont(font_of(15, bold=True))
        edit, top = button_for(self.edit, with_text=True), QWidget()
        edit.setAutoRaise(False)
        top.setLayout(row(self.title, edit, self.showing, spacing=12))
        self.notes.setMaximumHeight(self.fontMetrics().lineSpacing() * 3)
        splitter = QSplitter(Qt.Orientation.Vertical, childrenCollapsible=False)
        for parts in ((top, self.notes, self.differences, self.grids), (self.transport, self.curves)):
            splitter.addWidget(stacked(QVBoxLayout(), *parts, spacing=3, margins=(6, 3, 6, 0)))
        splitter.setStretchFactor(0, 3)
        splitter.setStretchFactor(1, 2)
        splitter.setSizes([410, 265])
        self.setCentralWidget(splitter)
        self.statusBar().addWidget(self.readout, 1)
        self.statusBar().addPermanentWidget(self._rules)
        self._rules.setContentsMargins(0, 0, 6, 0)
        self.readout.setContentsMargins(4, 0, 0, 0)
        self.statusBar().setSizeGripEnabled(False)
        self.setWindowIcon(icon("compare"))
        self.fit_the_screen()
        self.grids.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.home = self.grids
        self.grids.setFocus()

    def _add(self, menu: QMenu, text: str, slot: Callable[[], object], *keys: str | Key) -> QAction:
        menu.addAction(made := action(self, text, slot, *keys))
        return made

    def _fill_menus(self) -> None:
        bar, files = self.menuBar(), self.files
        menu = bar.addMenu(tr("&File"))
        self._add(menu, tr("Open…"), files.open, Key.Open)
        self._add(menu, tr("Save"), files.save, Key.Save)
        self._add(menu, tr("Save as…"), files.save_as, "Ctrl+Shift+S")
        menu.addSeparator()
        self._exports = [
            self._add(menu, tr("Export the curves as CSV…"), partial(files.export_csv, False)),
            self._add(menu, tr("Export each seed as CSV…"), partial(files.export_csv, True)),
        ]
        self._add(menu, tr("Save as a figure…"), files.export_figure, "Ctrl+P")
        self._add(menu, tr("Copy as a figure"), files.copy_figure, "Ctrl+Shift+C")
        menu.addSeparator()
        self._add(menu, tr("Close"), self.close, "Ctrl+W")
        menu = bar.addMenu(tr("&Edit"))
        menu.addAction(self.edit)
        self._add(menu, tr("Use the main window's world"), self._take_world, "Ctrl+M", "Ctrl+Shift+M")
        menu = bar.addMenu(tr("&View"))
        menu.addActions(list(self.showing.switches.values()))
        menu.addSeparator()
        self._add(menu, tr("Zoom in"), partial(self.grids.zoom, 1.4), "Ctrl++", "Ctrl+=")
        self._add(menu, tr("Zoom out"), partial(self.grids.zoom, 1 / 1.4), "Ctrl+-")
        self._add(menu, tr("Fit the world"), self.grids.camera.fit, "Ctrl+0")
        bar.addMenu(tr("&Run")).addActions(self.transport.moves)
        list_ready_made(bar.addMenu(tr("Ready-&made")), files.open_ready_made)
        action(self, tr("Grid"), self.grids.setFocus, "Esc")

    def _edit_contenders(self) -> None:
        dialog = ContendersDialog(self, self.bench.comparison)
        if dialog.ask():
            self.bench.change_to(dialog.comparison)

    def _take_world(self) -> None:
        with refusals_shown(self):
            self.bench.adjust(world=self.bench.studio.world)
            self.grids.camera.fit()

    def _say(self, text: str) -> None:
        self.statusBar().showMessage(text, 5000)

    def _refresh(self) -> None:
        bench, world = self.bench, self.bench.comparison.world
        self.show_title(bench.title, tr("Comparison"), bench.is_modified)
        self.title.setText(bench.title)
        self.notes.setText(bench.playback.problem or bench.comparison.notes)
        self.notes.setVisible(bool(self.notes.text()))
        self.differences.setText(bench.comparison.other_differences)
        self.differences.setVisible(bool(self.differences.text()))
        is_shared = all(each.world is world for each in bench.comparison.entrants)
        self._rules.setText(rules_summary(world) if is_shared else tr("Point at a grid's name to see its rules."))
        for each in self._exports:
            each.setEnabled(bench.sampling.digest is not None)

    def showEvent(self, event: QShowEvent) -> None:
        self.bench.playback.refresh()

    def closeEvent(self, event: QCloseEvent) -> None:
        self.bench.stop()
