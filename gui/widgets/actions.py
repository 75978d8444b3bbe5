"""Actions with their keys, and buttons for them."""

import sys
from collections.abc import Callable

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import (
    QApplication,
    QToolButton,
    QWidget,
)

from gui.widgets.controls import NumberField
from gui.widgets.theme import icon

Key = QKeySequence.StandardKey
# Minimize and Hide: there Qt's Ctrl is the Command key.
_SYSTEM_KEYS = {"darwin": ("Ctrl+M", "Ctrl+H")}


def action(parent: QWidget, text: str, slot: Callable[[], object], *keys: str | Key, image: str = "") -> QAction:
    """Its keys work anywhere in the parent's window, with the menu bar hidden too."""
    item = QAction(text, parent)
    set_keys(item, *keys)
    if image:
        item.setIcon(icon(image))
    item.triggered.connect(finish_typing)
    item.triggered.connect(lambda: slot())
    parent.addAction(item)
    return item


def finish_typing() -> None:
    """A number that has been typed, and not yet entered, counts."""
    if isinstance(field := QApplication.focusWidget(), NumberField):
        field.accept_text()


def set_keys(target: QAction, *keys: str | Key) -> None:
    target.setShortcuts([QKeySequence(key) for key in keys if key not in _SYSTEM_KEYS.get(sys.platform, ())])
    shown = target.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
    target.setToolTip(f"{target.iconText()} ({shown})" if shown else target.iconText())


def button_for(shown: QAction, with_text: bool = False) -> QToolButton:
    button = QToolButton(autoRaise=True)
    button.setDefaultAction(shown)
    button.setIconSize(QSize(20, 20))
    button.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    button.setAccessibleName(shown.iconText())
    if with_text:
        button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
    return button


def literal(text: str) -> str:
    """For a menu, which takes & for a shortcut's mark."""
    return text.replace("&", "&&")
