"""Editing who takes part: each contender's algorithm, settings and rules, and the sweep."""

from dataclasses import replace
from functools import partial
from typing import cast

from msgspec import structs
from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QFrame, QHBoxLayout, QLineEdit, QPushButton, QScrollArea, QVBoxLayout, QWidget

from engine.algorithms.catalogue import find
from engine.algorithms.core.settings import Setting, Value, resolve
from engine.comparisons.comparison import Comparison, with_contenders
from engine.comparisons.contenders import MAX_CONTENDERS, Contender, Sweep, listed_values, sweepable
from engine.errors import InputError
from engine.language import tr
from engine.world.world import World
from gui.panels.method import algorithm_choice, preset_in_use, preset_names, settings_after_switch
from gui.panels.rules import Rules
from gui.state.document import Document
from gui.widgets.actions import action, button_for
from gui.widgets.controls import Choice, NumberField
from gui.widgets.forms import FormDialog
from gui.widgets.layouts import described, folded, row, text_label
from gui.widgets.settings_form import SettingsForm

_COLUMN_WIDTH = 290


class _OwnWorld(QObject):
    """A contender's world, for the rules panel to edit."""

    world_changed = Signal()

    def __init__(self, parent: QObject, world: World) -> None:
        super().__init__(parent)
        self.document = Document(world)
        self.document.changed.connect(self.world_changed)

    @property
    def world(self) -> World:
        return self.document.world

    def edit(self, text: str, world: World) -> None:
        self.document.settle(world)


class Column(QFrame):
    """One contender."""

    algorithm_changed = Signal()
    removed = Signal()

    def __init__(self, contender: Contender, shared: World) -> None:
        super().__init__(frameShape=QFrame.Shape.StyledPanel)
        self._shared = shared
        self._own = _OwnWorld(self, contender.world(shared))
        self._algorithm = find(contender.algorithm)
        self._settings = dict(contender.settings)
        self.algorithm = algorithm_choice()
        self.preset = Choice(tr("Settings in use"), preset_names())
        self.algorithm.setSizeAdjustPolicy(Choice.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.algorithm.show_value(contender.algorithm)
        self.algorithm.picked.connect(self._on_algorithm)
        self.preset.picked.connect(self._on_preset)
        self.remove = button_for(action(self, tr("Remove this contender"), self.removed.emit, image="close"))
        self.label = described(
            QLineEdit(contender.label, placeholderText=tr("Label (optional)")), tr("Label (optional)")
        )
        self.form = SettingsForm(())
        self.rules = Rules(self._own)
        self.rules_fold = folded(tr("Its own rules"), self.rules)
        if self._own.world is not shared:
            self.rules_fold.expand(animate=False)
        self._layout = QVBoxLayout(self)
        top = row(self.algorithm, self.remove)
        self._layout.setSpacing(4)
        self._layout.setContentsMargins(6, 6, 6, 6)
        top.setStretchFactor(self.algorithm, 1)
        self._layout.addLayout(top)
        for widget in (self.label, self.preset, self.form, self.rules_fold):
            self._layout.addWidget(widget)
        self._layout.addStretch()
        self.setMinimumWidth(_COLUMN_WIDTH)
        self._build_form()

    def contender(self) -> Contender:
        plain = Contender(self._algorithm.name, dict(self._settings), self.label.text().strip())
        return plain.playing_in(self._own.world, self._shared)

    def _build_form(self) -> None:
        old = self.form
        self.form = SettingsForm(self._algorithm.settings)
        self.form.changed.connect(self._on_setting)
        self.form.fold.expand(animate=False)
        self._layout.replaceWidget(old, self.form)
        old.blockSignals(True)
        old.hide()
        old.deleteLater()
        self.preset.setVisible(bool(self._algorithm.textbook))
        self._show_settings()

    def _show_settings(self) -> None:
        self.form.show_values(self._settings)
        self.preset.show_value(preset_in_use(self._algorithm, self._settings))

    def _on_algorithm(self, name: str) -> None:
        self._settings = settings_after_switch(self._algorithm, self._settings, find(name))
        self._algorithm = find(name)
        self._build_form()
        self.algorithm_changed.emit()

    def _on_preset(self, preset: str) -> None:
        if preset != "own":
            self._settings = resolve(self._algorithm.settings, self._algorithm.textbook if preset == "textbook" else {})
        self._show_settings()

    def _on_setting(self, name: str, value: Value) -> None:
        self._settings[name] = value
        self._show_settings()


class ContendersDialog(FormDialog):
    """`comparison` is the edited one, once it is accepted."""

    def __init__(self, parent: QWidget, comparison: Comparison) -> None:
        super().__init__(parent, tr("Contenders"), tr("Compare"))
        self.comparison = comparison
        self.columns = list[Column]()
        holder = QWidget()
        area = QScrollArea(widgetResizable=True)
        area.setFrameShape(QFrame.Shape.NoFrame)
        self._side_by_side = QHBoxLayout(holder)
        self._side_by_side.setContentsMargins(0, 0, 0, 0)
        area.setWidget(holder)
        cast(QVBoxLayout, self.layout()).insertWidget(0, area, 1)
        self.add = described(QPushButton(tr("Add a contender"), autoDefault=False), tr("Add a contender"))
        self.add.clicked.connect(self._copy_last)
        self.name = described(QLineEdit(comparison.name), tr("Name"))
        tip = tr("Each contender that has this setting runs once for each value.")
        self.swept = Choice(tr("Setting to sweep"), {"": ""}, tip)
        self.values = described(QLineEdit(), tr("Values to try"))
        self.swept.setSizeAdjustPolicy(Choice.SizeAdjustPolicy.AdjustToContents)
        self.swept.setMaxVisibleItems(24)
        self.swept.picked.connect(self._on_swept)
        self.problem = text_label()
        self.problem.setStyleSheet("font-weight: bold")
        self.rows.addRow(tr("Setting to sweep"), row(self.swept, self.values, self.add))
        self.rows.addRow(tr("Name"), self.name)
        self.rows.addRow(self.problem)
        for contender in comparison.spelled_out():
            self._add(contender)
        if sweep := comparison.sweep:
            self.swept.show_value(sweep.setting)
            self.values.setText(", ".join(str(value).lower() for value in sweep.values))
        self._refresh()
        self.resize(min(parent.width() - 30, MAX_CONTENDERS * (_COLUMN_WIDTH + 6) + 50), parent.height() - 90)

    def _add(self, contender: Contender) -> None:
        column = Column(contender, self.comparison.world)
        column.algorithm_changed.connect(self._refresh)
        column.removed.connect(partial(self._remove, column))
        self._side_by_side.insertWidget(len(self.columns), column, 1)
        self.columns.append(column)
        self._refresh()

    def _copy_last(self) -> None:
        self._add(structs.replace(self.columns[-1].contender(), label=""))

    def _remove(self, column: Column) -> None:
        self.columns.remove(column)
        column.hide()
        column.deleteLater()
        self._refresh()

    def _on_swept(self, name: str) -> None:
        self._refresh()
        if name:
            self.values.setFocus()
            self.values.selectAll()

    def _refresh(self) -> None:
        offered = sweepable([column.contender() for column in self.columns])
        name = self.swept.value
        self.swept.set_options({"": tr("nothing"), **{key: tr(each.label) for key, each in offered.items()}})
        self.swept.show_value(name := name if name in offered else "")
        self.values.setEnabled(bool(name))
        self.values.setPlaceholderText(tr("Values, such as {values}", values=_example(offered[name])) if name else "")
        self.add.setEnabled(len(self.columns) < MAX_CONTENDERS)
        for column in self.columns:
            column.remove.setEnabled(len(self.columns) > 1)
            rules = column.rules
            for key, control in {
                **column.form.controls,
                **rules.rewards,
                "gamma": rules.gamma,
                "slip": rules.slip,
            }.items():
                control.setEnabled(key != name)

    def accept(self) -> None:
        if not all([field.is_acceptable() for field in self.findChildren(NumberField)]):  # noqa: C419
            return
        sweep = Sweep(self.swept.value, listed_values(self.values.text())) if self.swept.value else None
        try:
            edited = with_contenders(self.comparison, [column.contender() for column in self.columns], sweep)
        except InputError as error:
            self.problem.setText(str(error))
            return
        self.comparison = replace(edited, name=self.name.text().strip())
        super().accept()


def _example(setting: Setting) -> str:
    if setting.choices:
        return ", ".join(setting.choices)
    if isinstance(setting.default, bool):
        return "true, false"
    return "0.1, 0.5, 0.9" if setting.high == 1 else "1, 5, 20"
