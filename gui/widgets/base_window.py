"""What the main window and the comparison window have in common."""

from collections.abc import Callable

from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QAction, QKeyEvent
from PySide6.QtWidgets import QAbstractItemView, QAbstractSlider, QLineEdit, QMainWindow, QMenu, QWidget

from gui.widgets.actions import Key, action

SIZE = 1280, 720
_TITLE_BAR = 32
_EDITING_KEYS = {Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Left, Qt.Key.Key_Right, Qt.Key.Key_Up, Qt.Key.Key_Down}


class BaseWindow(QMainWindow):
    home: QWidget  # where the keyboard goes back to

    def __init__(self) -> None:
        super().__init__()
        self.resize(*SIZE)

    def fit_the_screen(self) -> None:
        """On a 720-pixel projector the title bar would push the status bar off the screen."""
        if self.height() + _TITLE_BAR > self.screen().availableSize().height():
            self.setWindowState(Qt.WindowState.WindowMaximized)

    def show_title(self, name: str, kind: str, is_modified: bool) -> None:
        self.setWindowTitle(f"{name.replace('[*]', '[*][*]')}[*] – {kind}")
        self.setWindowModified(is_modified)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        # A field passes Enter on when it has taken its number. The next key is meant for the run.
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.home.setFocus()

    def event(self, event: QEvent) -> bool:
        # A control that is being edited keeps Enter and the arrows, which otherwise run and step.
        if event.type() == QEvent.Type.ShortcutOverride and isinstance(event, QKeyEvent):
            is_editing = isinstance(self.focusWidget(), QLineEdit | QAbstractSlider | QAbstractItemView)
            if is_editing and event.key() in _EDITING_KEYS:
                event.accept()
                return True
        return super().event(event)

    def add_item(self, menu: QMenu, text: str, slot: Callable[[], object], *keys: str | Key) -> QAction:
        item = action(self, text, slot, *keys)
        menu.addAction(item)
        return item
