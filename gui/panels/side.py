"""The column on the right: the algorithm and the rules always, and under them one page at a time."""

import html
from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QActionGroup
from PySide6.QtWidgets import QFrame, QLabel, QScrollArea, QSizePolicy, QStackedWidget, QWidget

from engine.language import later, tr
from engine.view import Panel
from gui.panels.drive import Drive
from gui.panels.inspector import Inspector
from gui.panels.method import Method, MethodHeader
from gui.panels.page import Page
from gui.panels.rules import Rules
from gui.state.studio import Studio
from gui.widgets.actions import action, button_for
from gui.widgets.layouts import column, menu_button, row
from gui.words import rules_summary

_TABS: dict[Panel, str] = {
    "setup": later("Setup"),
    "cell": later("Cell"),
    "equation": later("Equation"),
    "update": later("Update"),
    "drive": later("Drive"),
}
_THEORY: dict[Panel, str] = {
    "matrix": later("Matrix form"),
    "contraction": later("Contraction"),
    "affine": "r → ar + b",
    "sweep": later("Sweep a parameter"),
    "features": later("Features and weights"),
}


class Setup(Page):
    def __init__(self, studio: Studio) -> None:
        super().__init__(studio)
        self.method = Method(studio)
        self.rules = Rules(studio.session)
        self.column.addWidget(self.method)
        self.column.addWidget(self.rules)
        self.column.addStretch()


class Side(QWidget):
    def __init__(self, studio: Studio, window: QWidget) -> None:
        super().__init__()
        self._studio = studio
        # Each page is built when it is first shown.
        self.makers: dict[Panel, Callable[[Studio], QWidget]] = {"setup": Setup, "cell": Inspector, "drive": Drive}
        self._areas: dict[Panel, QScrollArea] = {}
        self.header = MethodHeader(studio)
        self.summary = QLabel(wordWrap=True, textFormat=Qt.TextFormat.RichText)
        self.summary.setAccessibleName(tr("Rules"))
        self.summary.setMinimumHeight(2 * self.summary.fontMetrics().lineSpacing())
        self.tabs = {
            panel: action(
                window,
                tr(title),
                partial(studio.display.set_view, panel=panel),
                f"Ctrl+{key}" if key < 10 else "Ctrl+Shift+F",
            )
            for key, (panel, title) in enumerate((_TABS | _THEORY).items(), 1)
        }
        self.tabs["check"] = action(window, tr("Check"), partial(studio.display.set_view, panel="check"))
        group = QActionGroup(self)
        for each in self.tabs.values():
            each.setCheckable(True)
            group.addAction(each)
        self._theory = menu_button(tr("Theory"))
        self._theory.setCheckable(True)
        self._theory.menu().addActions([self.tabs[panel] for panel in _THEORY])
        self._stack = QStackedWidget()
        self._tab_row = QWidget()
        panels: tuple[Panel, ...] = (*_TABS, "check")
        self._buttons = {panel: button_for(self.tabs[panel]) for panel in panels}
        buttons = [*self._buttons.values(), self._theory]
        for button in buttons:
            button.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
            button.setMinimumHeight(26)
        self._tab_row.setLayout(row(*buttons, spacing=0))
        layout = column(self, spacing=3)
        layout.setContentsMargins(4, 4, 4, 0)
        rule = QFrame(frameShape=QFrame.Shape.HLine, frameShadow=QFrame.Shadow.Sunken)
        for widget in (self.header, self.summary, self._tab_row, rule, self._stack):
            layout.addWidget(widget, widget is self._stack)
        studio.display.view_changed.connect(self.show_panel)
        studio.session.world_changed.connect(self._show_rules)
        studio.display.presenting_changed.connect(self._present)
        studio.session.opened.connect(self._offer_check)
        self._offer_check()
        self._show_rules()
        self._present()

    def sizeHint(self) -> QSize:
        return QSize(350, 600)

    def page(self, panel: Panel) -> QWidget:
        if panel not in self._areas:
            area = self._areas[panel] = QScrollArea(widgetResizable=True)
            area.setFrameShape(QFrame.Shape.NoFrame)
            area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
            area.setWidget(self.makers[panel](self._studio))
            self._stack.addWidget(area)
        page = self._areas[panel].widget()
        assert page is not None
        return page

    def show_panel(self) -> None:
        panel = self._studio.display.view.panel
        self.page(panel)
        self._stack.setCurrentWidget(self._areas[panel])
        self.tabs[panel].setChecked(True)
        self._theory.setChecked(panel in _THEORY)

    def _offer_check(self) -> None:
        """A recording cannot be driven, and only a recording can be checked."""
        has_recording = self._studio.session.document.playback is not None
        self.tabs["check"].setVisible(has_recording)
        self._buttons["check"].setVisible(has_recording)
        self._buttons["drive"].setVisible(not has_recording)

    def _show_rules(self) -> None:
        # Chinese would otherwise break in the middle of a word.
        parts = rules_summary(self._studio.session.world).split(" · ")
        self.summary.setText(" · ".join(f"<nobr>{html.escape(part)}</nobr>" for part in parts))

    def _present(self) -> None:
        for widget in (self.header, self.summary, self._tab_row):
            widget.setHidden(self._studio.display.is_presenting)
