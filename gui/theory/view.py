"""What the theory views share. Each says what to work out, and shows the result; its panel runs the work."""

from collections.abc import Callable, Mapping
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QComboBox, QDoubleSpinBox, QHBoxLayout, QLabel, QSizePolicy, QVBoxLayout, QWidget

from engine.exact.iteration import Checkpoint
from engine.world.world import World
from gui.explain.formula import Formula
from gui.explain.sheet import Sheet, note

Work = Callable[[Checkpoint], Any]


class TheoryView(QWidget):
    asked = Signal()  # a control has changed, and the result is out of date

    def __init__(self, title: str, *formula: str) -> None:
        super().__init__()
        self.sheet = Sheet(title)
        self.column = QVBoxLayout(self)
        self.column.addWidget(Formula(*formula))

    def work(self, world: World) -> Work:
        """It runs on another thread, so it holds no widget."""
        raise NotImplementedError

    def show_result(self, result: Any) -> None:
        raise NotImplementedError

    def show_instead(self, text: str) -> None:
        """Takes the result away."""
        self.sheet.show_rows([note(text)])

    def add_controls(self, *parts: str | QWidget) -> None:
        line = QHBoxLayout()
        for part in parts:
            line.addWidget(QLabel(part) if isinstance(part, str) else part, 0 if isinstance(part, str) else 1)
        self.column.addLayout(line)


class NumberBox(QDoubleSpinBox):
    """Without trailing zeros."""

    def __init__(self, name: str, value: float, low: float, high: float, step: float = 1, decimals: int = 6) -> None:
        super().__init__()
        self.setKeyboardTracking(False)
        self.setToolTip(name)
        self.setAccessibleName(name)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.setDecimals(decimals)
        self.setRange(low, high)
        self.setSingleStep(step)
        self.setValue(value)

    def textFromValue(self, value: float) -> str:
        return self.locale().toString(value, "f", -128).replace(self.locale().groupSeparator(), "")


def choice_box(name: str, choices: Mapping[str, str]) -> QComboBox:
    box = QComboBox()
    box.setToolTip(name)
    box.setAccessibleName(name)
    box.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
    for key, label in choices.items():
        box.addItem(label, key)
    return box
