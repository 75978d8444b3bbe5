"""Tools, brushes and the brush's value."""

from functools import partial

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QAction, QActionGroup
from PySide6.QtWidgets import QApplication, QGridLayout, QSizePolicy, QVBoxLayout, QWidget

from engine.language import later, tr
from engine.limits import MAX_REWARD
from engine.world.layers import MAX_WIND, actions_code, actions_in, policy_chances, policy_code, wind_code, wind_parts
from engine.world.rules import MOVES, Action
from engine.world.world import Cell
from gui.canvas.brush_marks import brush_icon
from gui.panels.pad import Pad
from gui.state.paint_tools import Brush, PaintTools, ToolName
from gui.state.studio import Studio
from gui.widgets.actions import action, button_for
from gui.widgets.controls import NumberField
from gui.widgets.layouts import menu_button, row, text_label
from gui.widgets.theme import icon
from gui.words import CELL_NAMES, LAYER_NAMES

_TOOLS: dict[ToolName, tuple[str, str, str]] = {
    "select": (later("Select and move"), "M", "cursor-default-outline"),
    "brush": (later("Brush"), "B", "brush"),
    "eraser": (later("Eraser"), "E", "eraser"),
    "picker": (later("Picker"), "I", "eyedropper-variant"),
    "line": (later("Line"), "L", "vector-line"),
    "rectangle": (later("Rectangle"), "U", "rectangle"),
    "fill": (later("Fill"), "F", "format-color-fill"),
}
_BRUSHES: dict[Brush, tuple[str, str]] = {
    Cell.WALL: ("1", later("Not a state. The agent bumps into it.")),
    Cell.START: ("2", later("Episodes begin here.")),
    Cell.GOAL: ("3", later("Pays the goal's reward.")),
    Cell.FORBIDDEN: ("4", later("Can be entered, at a price.")),
    Cell.HOLE: ("5", later("Always ends the episode.")),
    Cell.CLIFF: ("6", later("Pays its reward, and sends the agent back to the start.")),
    Cell.FLOOR: ("0", later("An ordinary cell.")),
    "teleport": ("T", later("Drag from one cell to another.")),
    "reward": ("7", later("Replaces the reward of the cell's kind.")),
    "noise": ("N", later("The reward r becomes r − n or r + n, half each.")),
    "slip": ("8", later("The chance that a move from here goes astray.")),
    "wind": ("9", later("Pushes every step that starts here.")),
    "policy": ("P", later("Shift-click to mix actions.")),
    "fence": ("H", later("Drag along the edges of cells.")),
    Cell.COIN: ("C", later("Pays its reward once.")),
    Cell.KEY: ("K", later("Opens every door.")),
    Cell.DOOR: ("D", later("A wall, until the agent holds a key.")),
    "actions": ("A", later("The moves that a cell allows.")),
}
_FOLDED = 5  # The last brushes are in a menu.
_RANGES: dict[Brush, tuple[str, float, float]] = {
    "reward": (later("Reward"), -MAX_REWARD, MAX_REWARD),
    "teleport": (later("Reward"), -MAX_REWARD, MAX_REWARD),
    "noise": (later("Noise"), 0, MAX_REWARD),
    "slip": (later("Chance"), 0, 1),
    "wind": (later("Strength"), 1, MAX_WIND),
}


class Toolbox(QWidget):
    def __init__(self, studio: Studio, paint: PaintTools, window: QWidget) -> None:
        super().__init__()
        self._studio, self._paint = studio, paint
        self.tools = {
            tool: action(window, tr(name), partial(paint.take_tool, tool), key, image=image)
            for tool, (name, key, image) in _TOOLS.items()
        }
        self.brushes = {brush: self._brush_action(window, brush) for brush in _BRUSHES}
        self._hint = text_label(faint=True)
        self._caption = text_label(wraps=False)
        self.pad = Pad()
        self.fields = {
            brush: NumberField(tr(name), low, high, whole=brush == "wind")
            for brush, (name, low, high) in _RANGES.items()
        }
        self.pad.pressed.connect(self._on_pad)
        for field in self.fields.values():
            field.entered.connect(self._on_number)

        layout = QVBoxLayout(self)
        layout.setContentsMargins(4, 4, 4, 0)
        layout.addLayout(self._grid(list(self.tools.values()), 4, with_text=False))
        brushes = self._grid(list(self.brushes.values()), 2, with_text=True, folded=_FOLDED)
        self.more = menu_button(tr("More"))
        self.more.setCheckable(True)
        self.more.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self.more.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.more.menu().addActions(list(self.brushes.values())[-_FOLDED:])
        brushes.addWidget(self.more, *divmod(len(self.brushes) - _FOLDED, 2))
        layout.addLayout(brushes)
        layout.addWidget(self._hint)
        layout.addLayout(row(self._caption, None, *self.fields.values()))
        layout.addWidget(self.pad, alignment=Qt.AlignmentFlag.AlignHCenter)
        layout.addStretch()
        self.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Ignored)
        paint.changed.connect(self._refresh)
        studio.session.world_changed.connect(self._follow_actions)
        self._refresh()

    def sizeHint(self) -> QSize:
        return QSize(190, 400)

    def _brush_action(self, window: QWidget, brush: Brush) -> QAction:
        name = CELL_NAMES[brush] if isinstance(brush, Cell) else LAYER_NAMES[brush]
        item = action(window, tr(name), partial(self._paint.take_brush, brush), _BRUSHES[brush][0])
        sample = (
            1.0
            if brush in ("slip", "reward")
            else wind_code(0, 2)
            if brush == "wind"
            else self._paint.values.get(brush, 0)
        )
        item.setIcon(brush_icon(brush, sample, self._studio.theme))
        return item

    def _grid(self, actions: list[QAction], columns: int, with_text: bool, folded: int = 0) -> QGridLayout:
        grid = QGridLayout()
        group = QActionGroup(self)
        grid.setSpacing(1)
        for each in actions:
            each.setCheckable(True)
            group.addAction(each)
        for index, each in enumerate(actions[: len(actions) - folded]):
            button = button_for(each, with_text)
            button.setIconSize(QSize(16, 16) if with_text else QSize(22, 22))
            button.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
            button.setMinimumHeight(26)
            grid.addWidget(button, *divmod(index, columns))
        return grid

    def _follow_actions(self) -> None:
        actions = self._studio.session.world.rules.actions
        values = self._paint.values
        if not set(policy_chances(values["policy"])) <= set(actions):
            values["policy"] = policy_code({actions[0]: 1.0})
        if self._paint.brush in ("policy", "actions"):
            self._refresh()

    def _refresh(self) -> None:
        paint = self._paint
        self.tools[paint.tool].setChecked(True)
        self.brushes[paint.brush].setChecked(True)
        chosen = self.brushes[paint.brush]
        is_folded = chosen in self.more.menu().actions()
        self.more.setChecked(is_folded)
        self.more.setText(chosen.text() if is_folded else tr("More"))
        self.more.setIcon(chosen.icon() if is_folded else icon("dots-horizontal"))
        hints = {
            "select": tr("Click a cell to look into it. Drag a selection to move it."),
            "picker": tr("Click a cell to paint with what it holds."),
            "eraser": tr("Clears whole cells, or only the layer whose brush is chosen."),
        }
        self._hint.setText(hints.get(paint.tool) or tr(_BRUSHES[paint.brush][1]))
        shown = None if paint.tool in hints else paint.brush
        self._caption.setText(tr(_RANGES[shown][0]) if shown in _RANGES else "")
        for brush, field in self.fields.items():
            field.setVisible(brush == shown)
            field.show_value(wind_parts(paint.values[brush])[1] if brush == "wind" else paint.values[brush])
        self.pad.setVisible(shown in ("wind", "policy", "actions"))
        if shown == "wind":
            self.pad.show_actions(MOVES[:4], [MOVES[wind_parts(paint.values["wind"])[0]]])
        elif shown in ("policy", "actions"):
            self.pad.show_actions(self._studio.session.world.rules.actions, actions_in(paint.values[shown]))

    def _on_number(self, value: float) -> None:
        paint = self._paint
        brush = next(brush for brush, field in self.fields.items() if field is self.sender())
        paint.values[brush] = wind_code(wind_parts(paint.values[brush])[0], int(value)) if brush == "wind" else value

    def _on_pad(self, pressed: Action) -> None:
        paint = self._paint
        if paint.brush == "wind":
            paint.set_value(wind_code(MOVES.index(pressed), wind_parts(paint.values["wind"])[1]))
            return
        if paint.brush == "actions":
            paint.set_value(actions_code(set(actions_in(paint.values["actions"])) ^ {pressed} or {pressed}))
            return
        mixes = QApplication.keyboardModifiers() & Qt.KeyboardModifier.ShiftModifier
        chosen = (set(policy_chances(paint.values["policy"])) ^ {pressed} if mixes else None) or {pressed}
        paint.set_value(policy_code(dict.fromkeys(chosen, 1 / len(chosen))))
