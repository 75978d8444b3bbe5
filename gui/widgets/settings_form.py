"""An algorithm's settings as a form, built from their own descriptions."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QCheckBox, QFormLayout, QWidget

from engine.algorithms.core.settings import Setting, Settings, Value
from engine.language import tr
from gui.widgets.controls import Choice, NumberField, SlidingNumber
from gui.widgets.layouts import column, described, folded

Control = Choice | QCheckBox | NumberField | SlidingNumber


def form() -> QFormLayout:
    layout = QFormLayout(verticalSpacing=3, horizontalSpacing=8)
    layout.setContentsMargins(0, 0, 0, 0)
    layout.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
    layout.setRowWrapPolicy(QFormLayout.RowWrapPolicy.WrapLongRows)
    return layout


def check_box(text: str, tip: str) -> QCheckBox:
    box: QCheckBox = described(QCheckBox(text), text, tip)
    box.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    return box


class SettingsForm(QWidget):
    """The common settings, and the rest folded."""

    changed = Signal(str, object)

    def __init__(self, settings: Sequence[Setting]) -> None:
        super().__init__()
        self._settings = {setting.name: setting for setting in settings}
        self.controls = {setting.name: self._control(setting) for setting in settings}
        common, self.rest = form(), form()
        # A decay changes what its setting means, so it stays beside it.
        decays = {setting.decay for setting in settings if setting.common}
        for setting in settings:
            rows = common if setting.common or setting.name in decays else self.rest
            control = self.controls[setting.name]
            rows.addRow(control) if isinstance(control, QCheckBox) else rows.addRow(tr(setting.label), control)
        more = QWidget()
        more.setLayout(self.rest)
        self.fold = folded(tr("More settings"), more)
        layout = column(self, spacing=2)
        layout.addLayout(common)
        layout.addWidget(self.fold)

    def _control(self, setting: Setting) -> Control:
        label = tr(setting.label)
        tip = tr(setting.help)
        send = partial(self._send, setting.name)
        if setting.choices:
            choice = Choice(label, {name: tr(text) for name, text in setting.choices.items()}, tip)
            choice.setMinimumWidth(100)  # A long option must not widen the panel.
            choice.picked.connect(send)
            return choice
        if isinstance(setting.default, bool):
            box = check_box(label, tip)
            box.clicked.connect(lambda: send(box.isChecked()))
            return box
        is_whole = isinstance(setting.default, int)
        blank = tr(setting.zero_means) if setting.zero_means else ""
        field: NumberField | SlidingNumber = (
            SlidingNumber(label, setting.low, setting.high, blank, tip)
            if setting.high == 1 and not is_whole
            else NumberField(label, setting.low, setting.high, is_whole, blank, tip)
        )
        field.entered.connect(send)
        return field

    def _send(self, name: str, value: Value | None) -> None:
        self.changed.emit(name, self._settings[name].parse(0 if value is None else value))

    def show_values(self, values: Settings) -> None:
        for name, control in self.controls.items():
            value = values[name]
            if isinstance(control, QCheckBox):
                control.setChecked(bool(value))
            elif isinstance(control, Choice):
                control.show_value(value)
            else:
                control.show_value(None if self._settings[name].zero_means and not value else float(value))
