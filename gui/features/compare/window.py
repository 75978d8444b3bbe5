"""Assembles the parts of the comparison window."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QCloseEvent, QShowEvent
from PySide6.QtWidgets import QSplitter, QVBoxLayout, QWidget

from engine.language import tr
from gui.features.compare.contenders_dialog import ContendersDialog
from gui.features.compare.controls import ComparisonTransport, Showing
from gui.features.compare.curves import ComparisonCurves
from gui.features.compare.document import ComparisonDocument
from gui.features.compare.files import ComparisonFiles, list_ready_made
from gui.features.compare.grids import Grids, one_line
from gui.widgets.actions import Key, action, button_for
from gui.widgets.base_window import BaseWindow
from gui.widgets.layouts import row, stacked, text_label
from gui.widgets.messages import refusals_shown
from gui.widgets.theme import font_of, icon
from gui.words import rules_summary


class CompareWindow(BaseWindow):
    """Closing it stops the work and hides it. The comparison stays open."""

    def __init__(self, document: ComparisonDocument) -> None:
        super().__init__()
        self.document = document
        self.files = ComparisonFiles(document, self)
        self.showing = Showing(document, self)
        self.grids = Grids(document)
        self.transport = ComparisonTransport(document, self)
        self.curves = ComparisonCurves(document)
        self.title = one_line()
        self.notes = text_label()
        self.readout = one_line()
        self.differences = text_label(faint=True)
        self._rules = text_label(faint=True, wraps=False)
        self.edit = action(self, tr("Contenders…"), self._edit_contenders, "Ctrl+E", image="tune-variant")
        self._fill_menus()
        self._lay_out()
        self.grids.pointed.connect(self.readout.setText)
        for signal in (document.changed, document.sampling.changed, document.playback.changed):
            signal.connect(self._refresh)
        self._refresh()

    def _lay_out(self) -> None:
        self.title.setFont(font_of(15, bold=True))
        edit = button_for(self.edit, with_text=True)
        top = QWidget()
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

    def _fill_menus(self) -> None:
        bar = self.menuBar()
        files = self.files
        menu = bar.addMenu(tr("&File"))
        self.add_item(menu, tr("Open…"), files.open, Key.Open)
        self.add_item(menu, tr("Save"), files.save, Key.Save)
        self.add_item(menu, tr("Save as…"), files.save_as, "Ctrl+Shift+S")
        menu.addSeparator()
        self._exports = [
            self.add_item(menu, tr("Export the curves as CSV…"), partial(files.export_csv, False)),
            self.add_item(menu, tr("Export each seed as CSV…"), partial(files.export_csv, True)),
        ]
        self.add_item(menu, tr("Save as a figure…"), files.export_figure, "Ctrl+P")
        self.add_item(menu, tr("Copy as a figure"), files.copy_figure, "Ctrl+Shift+C")
        menu.addSeparator()
        self.add_item(menu, tr("Close"), self.close, "Ctrl+W")
        menu = bar.addMenu(tr("&Edit"))
        menu.addAction(self.edit)
        self.add_item(menu, tr("Use the main window's world"), self._take_world, "Ctrl+M", "Ctrl+Shift+M")
        menu = bar.addMenu(tr("&View"))
        menu.addActions(list(self.showing.switches.values()))
        menu.addSeparator()
        self.add_item(menu, tr("Zoom in"), partial(self.grids.zoom, 1.4), "Ctrl++", "Ctrl+=")
        self.add_item(menu, tr("Zoom out"), partial(self.grids.zoom, 1 / 1.4), "Ctrl+-")
        self.add_item(menu, tr("Fit the world"), self.grids.camera.fit, "Ctrl+0")
        bar.addMenu(tr("&Run")).addActions(self.transport.moves)
        list_ready_made(bar.addMenu(tr("Ready-&made")), files.open_ready_made)
        action(self, tr("Grid"), self.grids.setFocus, "Esc")

    def _edit_contenders(self) -> None:
        dialog = ContendersDialog(self, self.document.comparison)
        if dialog.ask():
            self.document.change_to(dialog.comparison)

    def _take_world(self) -> None:
        with refusals_shown(self):
            self.document.adjust(world=self.document.studio.session.world)
            self.grids.camera.fit()

    def _refresh(self) -> None:
        document = self.document
        world = self.document.comparison.world
        self.show_title(document.title, tr("Comparison"), document.is_modified)
        self.title.setText(document.title)
        self.notes.setText(document.playback.problem or document.comparison.notes)
        self.notes.setVisible(bool(self.notes.text()))
        self.differences.setText(document.comparison.other_differences)
        self.differences.setVisible(bool(self.differences.text()))
        is_shared = all(each.world is world for each in document.comparison.entrants)
        self._rules.setText(rules_summary(world) if is_shared else tr("Point at a grid's name to see its rules."))
        for each in self._exports:
            each.setEnabled(document.sampling.digest is not None)

    def showEvent(self, event: QShowEvent) -> None:
        self.document.playback.refresh()

    def closeEvent(self, event: QCloseEvent) -> None:
        self.document.stop()
