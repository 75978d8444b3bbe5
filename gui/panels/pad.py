"""Nine buttons laid out as the nine actions point."""

from collections.abc import Collection

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QButtonGroup, QGridLayout, QToolButton, QWidget

from engine.language import tr
from engine.world.rules import ARROW, MOVES, OFFSET, Action
from gui.widgets.layouts import described
from gui.words import ACTION_NAMES


class Pad(QWidget):
    pressed = Signal(str)

    def __init__(self, side: int = 24, is_checkable: bool = True) -> None:
        super().__init__()
        self.buttons: dict[Action, QToolButton] = {}
        group = QButtonGroup(self, exclusive=False)
        layout = QGridLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(1)
        for index, action in enumerate(MOVES):
            button = self.buttons[action] = described(QToolButton(), tr(ACTION_NAMES[action]))
            button.setText(ARROW[action])
            button.setCheckable(is_checkable)
            button.setFixedSize(side, side)
            button.setFocusPolicy(Qt.FocusPolicy.TabFocus)
            group.addButton(button, index)
            layout.addWidget(button, OFFSET[action][0] + 1, OFFSET[action][1] + 1)
        self.setFixedSize(3 * side + 2, 3 * side + 2)
        group.idClicked.connect(self._on_click)

    def _on_click(self, index: int) -> None:
        self.pressed.emit(MOVES[index])

    def show_actions(self, offered: Collection[Action], chosen: Collection[Action] = ()) -> None:
        for action, button in self.buttons.items():
            button.setEnabled(action in offered)
            button.setChecked(action in chosen)
