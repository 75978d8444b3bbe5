"""Small controls that the panels share."""

import html
import math
import unicodedata
from collections.abc import Callable, Mapping
from fractions import Fraction
from typing import Any, TypeVar

from PySide6.QtCore import QSignalBlocker, QSize, Qt, Signal
from PySide6.QtGui import QAction, QKeySequence, QMouseEvent, QPalette, QWheelEvent
from PySide6.QtWidgets import (
    QApplication,
    QComboBox,
    QHBoxLayout,
    QLabel,
    QLineEdit,
    QMenu,
    QMessageBox,
    QSizePolicy,
    QSlider,
    QStyle,
    QToolButton,
    QToolTip,
    QVBoxLayout,
    QWidget,
)
from superqt import QCollapsible

from engine.language import tr
from gui.theme import icon
from gui.words import number

W = TypeVar("W", bound=QWidget)


def described(widget: W, name: str, tip: str = "") -> W:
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


def folded(title: str, content: QWidget) -> QCollapsible:
    fold = QCollapsible(title, expandedIcon=icon("chevron-down"), collapsedIcon=icon("chevron-right"))
    fold.setDuration(0)
    for layout in (fold.layout(), fold.content().layout()):
        assert layout is not None
        layout.setContentsMargins(0, 0, 0, 0)
    fold.addWidget(content)
    described(fold.toggleButton(), title)
    return fold


def action(
    parent: QWidget, text: str, slot: Callable[[], object], *keys: str | QKeySequence.StandardKey, image: str = ""
) -> QAction:
    """Its keys work anywhere in the parent's window, with the menu bar hidden too."""
    made = QAction(text, parent)
    set_keys(made, *keys)
    if image:
        made.setIcon(icon(image))
    made.triggered.connect(finish_typing)
    made.triggered.connect(lambda: slot())
    parent.addAction(made)
    return made


def finish_typing() -> None:
    """A number that has been typed, and not yet entered, counts."""
    if isinstance(field := QApplication.focusWidget(), NumberField):
        field.accept_text()


def set_keys(target: QAction, *keys: str | QKeySequence.StandardKey) -> None:
    target.setShortcuts([QKeySequence(key) for key in keys])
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


def ask(parent: QWidget | None, text: str, *answers: str, detail: str = "") -> int | None:
    """The index of the answer chosen, or None for Cancel. With no answers it only tells."""
    box = QMessageBox(QMessageBox.Icon.Question if answers else QMessageBox.Icon.Warning, tr("Gridworld Studio"), "")
    box.setParent(parent, box.windowFlags())
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setText(text)
    box.setDetailedText(detail)
    buttons = [box.addButton(answer, QMessageBox.ButtonRole.AcceptRole) for answer in answers]
    box.setEscapeButton(box.addButton(tr("Cancel") if answers else tr("Close"), QMessageBox.ButtonRole.RejectRole))
    if buttons:
        box.setDefaultButton(buttons[0])
    box.exec()
    box.deleteLater()
    return next((index for index, button in enumerate(buttons) if button is box.clickedButton()), None)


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
        along, span = round(event.position().x() - handle / 2), self.width() - handle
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


def _read_number(text: str) -> float:
    """Also 2/3, and what a Chinese keyboard types. NaN if it is no number."""
    text = unicodedata.normalize("NFKC", text).replace("−", "-").replace("。", ".").replace(" ", "")
    top, _, bottom = text.partition("/")
    try:
        return float(top) / float(bottom or 1)
    except (ValueError, ZeroDivisionError):
        return math.nan


def _spell_number(value: float) -> str:
    text, fraction = number(value, 10), Fraction(value).limit_denominator(12)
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
            self.setText("" if value is None else str(int(value)) if self._whole else _spell_number(value))
            self.setCursorPosition(0)

    def is_acceptable(self) -> bool:
        """False, once, after the text was refused and the last good value put back."""
        self.accept_text()
        was_refused, self._was_refused = self._was_refused, False
        return not was_refused

    def accept_text(self) -> None:
        if not self.isModified():
            return
        self.setModified(False)
        value = None if not self.text().strip() and self.placeholderText() else _read_number(self.text())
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
        self.slider, self.field = Slider(name, self._STEPS, tip), NumberField(name, low, high, blank=blank, tip=tip)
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
