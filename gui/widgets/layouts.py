"""Labels and layouts that the panels share."""

import html

from PySide6.QtCore import Qt
from PySide6.QtGui import QPalette
from PySide6.QtWidgets import (
    QBoxLayout,
    QHBoxLayout,
    QLabel,
    QMenu,
    QToolButton,
    QVBoxLayout,
    QWidget,
)
from superqt import QCollapsible

from gui.widgets.theme import icon


def described[W: QWidget](widget: W, name: str, tip: str = "") -> W:
    widget.setAccessibleName(name)
    # As rich text, a tip wraps.
    widget.setToolTip(f"<qt>{html.escape(tip)}</qt>" if len(tip) > 60 else tip or name)
    return widget


def text_label(text: str = "", faint: bool = False, wraps: bool = True) -> QLabel:
    """Whatever it is given stays plain text."""
    label = QLabel(text, wordWrap=wraps, textFormat=Qt.TextFormat.PlainText)
    if faint:
        label.setForegroundRole(QPalette.ColorRole.PlaceholderText)
    return label


def heading(text: str) -> QLabel:
    label = text_label(text, wraps=False)
    label.setStyleSheet("font-weight: bold")
    return label


def row(*widgets: QWidget | None, spacing: int = 4) -> QHBoxLayout:
    """None is a stretch."""
    layout = QHBoxLayout()
    layout.setContentsMargins(0, 0, 0, 0)
    layout.setSpacing(spacing)
    for widget in widgets:
        layout.addStretch() if widget is None else layout.addWidget(widget)
    return layout


def column(parent: QWidget, spacing: int) -> QVBoxLayout:
    layout = QVBoxLayout(parent)
    layout.setContentsMargins(0, 0, 0, 0)
    layout.setSpacing(spacing)
    return layout


def menu_button(text: str) -> QToolButton:
    """With an empty menu, to be filled."""
    button = described(QToolButton(autoRaise=True), text)
    button.setText(f"{text} ")  # Room for the arrow.
    button.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
    button.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    button.setMenu(QMenu(button))
    return button


def stacked(
    layout: QBoxLayout, *widgets: QWidget, spacing: int = 0, margins: tuple[int, int, int, int] = (0, 0, 0, 0)
) -> QWidget:
    """The last one takes the room that is left."""
    # The layout gets its widget first, so that no widget is ever owned by a layout that has none.
    holder = QWidget()
    holder.setLayout(layout)
    layout.setContentsMargins(*margins)
    layout.setSpacing(spacing)
    for widget in widgets:
        layout.addWidget(widget, widget is widgets[-1])
    return holder


def folded(title: str, content: QWidget) -> QCollapsible:
    fold = QCollapsible(title, expandedIcon=icon("chevron-down"), collapsedIcon=icon("chevron-right"))
    fold.setDuration(0)
    for layout in (fold.layout(), fold.content().layout()):
        assert layout is not None
        layout.setContentsMargins(0, 0, 0, 0)
    fold.addWidget(content)
    described(fold.toggleButton(), title)
    return fold
