"""Lists, sliders and number fields."""

import math
import unicodedata
from collections.abc import Mapping
from fractions import Fraction
from typing import Any

from PySide6.QtCore import QSignalBlocker, QSize, Qt, Signal
from PySide6.QtGui import QMouseEvent, QWheelEvent
from PySide6.QtWidgets import (
    QComboBox,
    QLineEdit,
    QSizePolicy,
    QSlider,
    QStyle,
    QToolTip,
    QWidget,
)

from engine.language import tr
from gui.widgets.layouts import described, row
from gui.widgets.numbers import number


class Choice(QComboBox):
    """`picked` is sent only for the user's own choice. The wheel scrolls the panel, and never changes it."""

    picked = Signal(object)

    def __init__(self, name: str, options: Mapping[Any, str], tip: str = "") -> None:
        super().__init__()
        self._keys: list[Any] = []
        self.set_options(options)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.activated.connect(self._on_activated)
        described(self, name, tip)

    @property
    def value(self) -> Any:
        return self._keys[self.currentIndex()]

    def set_options(self, options: Mapping[Any, str]) -> None:
        self.clear()
        self._keys = list(options)
        self.addItems(list(options.values()))

    def show_value(self, key: Any) -> None:
        self.setCurrentIndex(self._keys.index(key) if key in self._keys else -1)

    def _on_activated(self, index: int) -> None:
        self.picked.emit(self._keys[index])

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()


class Slider(QSlider):
    """A click puts the handle there. The wheel scrolls the panel, and never changes it."""

    def __init__(self, name: str, steps: int, tip: str = "") -> None:
        super().__init__(Qt.Orientation.Horizontal)
        self.setMaximum(steps)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        described(self, name, tip)

    def show_value(self, value: int) -> None:
        if not self.isSliderDown():
            with QSignalBlocker(self):
                self.setValue(value)

    def _follow(self, event: QMouseEvent) -> None:
        handle = self.style().pixelMetric(QStyle.PixelMetric.PM_SliderLength)
        along = round(event.position().x() - handle / 2)
        span = self.width() - handle
        self.setValue(QStyle.sliderValueFromPosition(self.minimum(), self.maximum(), along, span))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.setSliderDown(True)
        self._follow(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self.isSliderDown():
            self._follow(event)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self.setSliderDown(False)

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()


def read_number(text: str) -> float:
    """Also 2/3, and what a Chinese keyboard types. NaN if it is no number."""
    text = unicodedata.normalize("NFKC", text).replace("−", "-").replace("。", ".").replace(" ", "")
    top, _, bottom = text.partition("/")
    try:
        return float(top) / float(bottom or 1)
    except ValueError, ZeroDivisionError:
        return math.nan


def spell_number(value: float) -> str:
    text = number(value, 10)
    fraction = Fraction(value).limit_denominator(12)
    return str(fraction).replace("-", "−") if len(text) > 10 and math.isclose(fraction, value, rel_tol=1e-12) else text


class NumberField(QLineEdit):
    """Keeps every digit, which a spin box does not. `blank` names the meaning of an empty field, sent as None."""

    entered = Signal(object)

    def __init__(self, name: str, low: float, high: float, whole: bool = False, blank: str = "", tip: str = "") -> None:
        super().__init__(placeholderText=blank)
        self.value: float | None = None
        self._was_refused = False
        self._low, self._high, self._whole = low, high, whole
        self.setAlignment(Qt.AlignmentFlag.AlignRight)
        self.setAttribute(Qt.WidgetAttribute.WA_InputMethodEnabled, False)
        self.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
        self.editingFinished.connect(self.accept_text)
        described(self, name, tip)

    def sizeHint(self) -> QSize:
        width = self.fontMetrics().horizontalAdvance(max("−0.0000", self.placeholderText(), key=len)) + 18
        return QSize(width, super().sizeHint().height())

    def show_value(self, value: float | None) -> None:
        if value != self.value or not (self.hasFocus() and self.isModified()):
            self.value = value
            self.setText("" if value is None else str(int(value)) if self._whole else spell_number(value))
            self.setCursorPosition(0)

    def is_acceptable(self) -> bool:
        """False, once, after the text was refused and the last good value put back."""
        self.accept_text()
        was_refused = self._was_refused
        self._was_refused = False
        return not was_refused

    def accept_text(self) -> None:
        if not self.isModified():
            return
        self.setModified(False)
        value = None if not self.text().strip() and self.placeholderText() else read_number(self.text())
        if value is not None and not (self._low <= value <= self._high and not (self._whole and value % 1)):
            wanted = tr("a whole number from {low} to {high}") if self._whole else tr("a number from {low} to {high}")
            wanted = wanted.format(low=number(self._low), high=number(self._high))
            refusal = tr("{name}: type {wanted}", name=self.accessibleName(), wanted=wanted)
            QToolTip.showText(self.mapToGlobal(self.rect().bottomLeft()), refusal, self)
            self.show_value(self.value)
            self._was_refused = True
            return
        self._was_refused = False
        QToolTip.hideText()
        self.show_value(int(value) if self._whole and value is not None else value)
        self.entered.emit(self.value)


class SlidingNumber(QWidget):
    """A slider and its field. A drag sends `dragged` on its way, and like any other change ends with `entered`."""

    dragged = Signal(float)
    entered = Signal(object)
    _STEPS = 100

    def __init__(self, name: str, low: float, high: float, blank: str = "", tip: str = "") -> None:
        super().__init__()
        self._limits = self._range = low, high
        self.slider = Slider(name, self._STEPS, tip)
        self.field = NumberField(name, low, high, blank=blank, tip=tip)
        self.setLayout(row(self.slider, self.field))
        self.field.entered.connect(self.entered)
        self.slider.valueChanged.connect(self._on_slid)
        self.slider.sliderReleased.connect(self._on_released)

    def show_value(self, value: float | None) -> None:
        self.field.show_value(value)
        low, high = self._limits
        if high - low > 100 and not self.slider.isSliderDown():
            # Too wide to slide over, so the slider covers the neighbourhood of the value.
            reach = next((r for r in (2 * 10**power for power in range(9)) if abs(value or 0) <= r), high)
            self._range = max(low, -reach), min(high, reach)
        low, high = self._range
        self.slider.show_value(round(((value or 0) - low) / (high - low) * self._STEPS))

    def _on_slid(self, step: int) -> None:
        low, high = self._range
        value = round(low + (high - low) * step / self._STEPS, 9)
        self.field.show_value(value)
        (self.dragged if self.slider.isSliderDown() else self.entered).emit(value)

    def _on_released(self) -> None:
        self.entered.emit(self.field.value)
