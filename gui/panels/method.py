"""Choosing the algorithm, and its settings."""

from collections.abc import Mapping, Sequence
from itertools import groupby
from typing import Any

from PySide6.QtWidgets import QWidget

from engine.algorithms.catalogue import CATALOGUE, find
from engine.algorithms.core.algorithm import Algorithm
from engine.algorithms.core.settings import Settings, Value, resolve
from engine.algorithms.own.picking import picked_rules
from engine.language import tr
from gui.state.studio import Studio
from gui.widgets.controls import Choice, NumberField
from gui.widgets.layouts import column, text_label
from gui.widgets.search_choice import SearchChoice
from gui.widgets.settings_form import SettingsForm
from gui.widgets.theme import font_of

MAX_SEED = 2**32 - 1


def algorithm_choice() -> SearchChoice:
    choice = SearchChoice(tr("Algorithm"))
    list_algorithms(choice, picked_rules())
    return choice


def list_algorithms(choice: SearchChoice, own: Sequence[Algorithm[Any]]) -> None:
    """The user's own, and then ours, by the book's chapters."""
    groups = groupby((*own, *CATALOGUE.values()), lambda algorithm: algorithm.group)
    choice.set_groups({tr(group): {each.name: tr(each.title) for each in members} for group, members in groups})


def _presets(algorithm: Algorithm[Any]) -> Mapping[str, Settings]:
    return {"default": resolve(algorithm.settings, {}), "textbook": resolve(algorithm.settings, algorithm.textbook)}


def preset_in_use(algorithm: Algorithm[Any], settings: Settings) -> str:
    return next((name for name, values in _presets(algorithm).items() if values == settings), "own")


def settings_after_switch(old: Algorithm[Any], settings: Settings, new: Algorithm[Any]) -> dict[str, Value]:
    """Another method starts on its own defaults, or on the textbook's for whoever has asked for those."""
    if new is old:
        return dict(settings)
    wants_textbook = old.textbook and preset_in_use(old, settings) == "textbook"
    return resolve(new.settings, new.textbook if wants_textbook else {})


def preset_names() -> dict[str, str]:
    return {"default": tr("Tuned settings"), "textbook": tr("Textbook settings"), "own": tr("Your settings")}


class Method(QWidget):
    """The settings of the runner's algorithm."""

    def __init__(self, studio: Studio) -> None:
        super().__init__()
        self._studio = studio
        self._shown: tuple[object, ...] = ()
        self._algorithm: Algorithm[Any] | None = None
        self._summary = text_label(faint=True)
        self._layout = column(self, spacing=4)
        self._layout.addWidget(self._summary)
        self.form = SettingsForm(())
        self._layout.addWidget(self.form)
        for signal in (studio.runner.chosen, studio.runner.reported):
            signal.connect(self._refresh)
        self._refresh()

    def _build(self, algorithm: Algorithm[Any]) -> None:
        old = self.form
        self.form = SettingsForm(algorithm.settings)
        self.seed = NumberField(tr("Seed"), 0, MAX_SEED, whole=True, tip=tr("The same seed gives the same run."))
        self.seed.entered.connect(self._on_seed)
        self.form.rest.addRow(tr("Seed"), self.seed)
        self.form.changed.connect(self._on_setting)
        if old.fold.isExpanded():
            self.form.fold.expand(animate=False)
        self._layout.replaceWidget(old, self.form)
        old.blockSignals(True)
        old.hide()
        old.deleteLater()
        self.form.setVisible(bool(algorithm.settings))
        self._summary.setText(tr(algorithm.summary))
        self._algorithm = algorithm

    def _refresh(self) -> None:
        algorithm = self._studio.runner.algorithm
        settings, seed = self._studio.session.run_settings()
        if algorithm is not self._algorithm:
            self._build(algorithm)
        if (algorithm, settings, seed) != self._shown:
            self._shown = algorithm, settings, seed
            self.form.show_values(settings)
            self.seed.show_value(seed)

    def _on_setting(self, name: str, value: Value) -> None:
        self._studio.session.adjust({name: value})

    def _on_seed(self, seed: int) -> None:
        self._studio.session.adjust({}, seed)


class MethodHeader(QWidget):
    """Always in sight: which algorithm, and whose settings."""

    def __init__(self, studio: Studio) -> None:
        super().__init__()
        self._studio = studio
        self.algorithm = algorithm_choice()
        self.algorithm.setFont(font_of(14, bold=True))
        self.algorithm.view().setFont(font_of(13))
        self.algorithm.setSizeAdjustPolicy(Choice.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.algorithm.setMinimumHeight(28)
        tip = tr(
            "Tuned settings decay α and ε and start anywhere, so they find the optimum more often than the book's."
        )
        self.preset = Choice(tr("Settings in use"), preset_names(), tip)
        self.algorithm.picked.connect(self._on_algorithm)
        self.preset.picked.connect(self._on_preset)
        layout = column(self, spacing=3)
        layout.addWidget(self.algorithm)
        layout.addWidget(self.preset)
        self._own: list[Algorithm[Any]] = []
        self._shown: tuple[object, ...] = ()
        for signal in (studio.runner.chosen, studio.runner.reported):
            signal.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        algorithm = self._studio.runner.algorithm
        settings, _ = self._studio.session.run_settings()
        own = [*filter(None, [self._studio.session.document.playback]), *picked_rules()]
        if own != self._own:
            self._own, self._shown = own, ()
            list_algorithms(self.algorithm, own)
        if (algorithm, settings) != self._shown:
            self._shown = algorithm, settings
            self.algorithm.show_value(algorithm.name)
            self.preset.setVisible(bool(algorithm.textbook))
            self.preset.show_value(preset_in_use(algorithm, settings))

    def _on_algorithm(self, name: str) -> None:
        studio = self._studio
        new = find(name)
        old = studio.runner.algorithm
        settings, _ = studio.session.run_settings()
        kept = studio.session.document.own_settings
        studio.display.set_view(source="run")
        if new is not old:
            if preset_in_use(old, settings) == "own":
                kept[old.name] = settings
            studio.runner.choose(name, kept.pop(name, None) or settings_after_switch(old, settings, new))

    def _on_preset(self, preset: str) -> None:
        if preset == "own":
            self._studio.display.set_view(panel="setup")
        else:
            self._studio.session.adjust(_presets(self._studio.runner.algorithm)[preset])
        self._shown = ()
        self._refresh()
