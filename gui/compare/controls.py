"""The bars around the grids: what they show, and the transport."""

from functools import partial
from itertools import combinations

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QWidget

from engine.comparisons.comparison import MAX_SEED, MAX_SEEDS
from engine.language import later, tr
from engine.runs.player import FLAT_OUT
from gui.actions import action, button_for, set_keys
from gui.compare.bench import Bench
from gui.compare.panes import LETTERS, moment_text
from gui.controls import Choice, NumberField, Slider
from gui.panels.transport import RATES
from gui.theme import icon
from gui.widgets import row, text_label

_HEATS = {
    "values": later("State values"),
    "q": later("Action values"),
    "error": later("Error against the exact values"),
    "visits": later("Visit counts"),
}
_SWITCHES = {
    "numbers": (later("Numbers"), "numeric"),
    "arrows": (later("Greedy arrows"), "arrow-all"),
    "path": (later("Greedy path from the start"), "map-marker-path"),
    "focus": (later("The agent and the cell being updated"), "walk"),
    "mistakes": (later("Cells whose greedy action is not optimal"), "alert-circle-outline"),
}
_FINEST = 10_000


class Showing(QWidget):
    def __init__(self, bench: Bench, window: QWidget) -> None:
        super().__init__()
        self._bench = bench
        tip = tr(
            "Each run's own tables, or the exact answer that it aims at. At ε > 0, a run's max q lies above that v."
        )
        self.source = Choice(tr("Values from"), {False: tr("The runs"), True: tr("Their exact targets")}, tip)
        self.heat, self.pair = Choice(tr("Heatmap"), {}), Choice(tr("Difference"), {})
        for choice in (self.heat, self.pair):
            choice.setSizeAdjustPolicy(Choice.SizeAdjustPolicy.AdjustToContents)
        self.source.picked.connect(lambda on: bench.playback.set_look(shows_targets=on))
        self.heat.picked.connect(lambda heat: bench.playback.set_view(heat=heat))
        self.pair.picked.connect(lambda pair: bench.playback.set_look(pair=pair))
        self.switches = {
            field: action(window, tr(name), partial(self._toggle, field), image=image)
            for field, (name, image) in _SWITCHES.items()
        }
        for each in self.switches.values():
            each.setCheckable(True)
        self.setLayout(row(self.source, self.heat, self.pair, *map(button_for, self.switches.values())))
        self._shown: tuple[object, ...] = ()
        bench.playback.changed.connect(self._refresh)
        self._refresh()

    def _toggle(self, field: str) -> None:
        self._bench.playback.set_view(**{field: self.switches[field].isChecked()})

    def _refresh(self) -> None:
        comparison, look = self._bench.comparison, self._bench.playback.look
        learns = all("visits" in each.algorithm.overlays for each in comparison.entrants)
        if (shown := (look, learns, len(comparison.shown))) == self._shown:
            return
        self._shown, heats = shown, list(_HEATS)[: 2 if look.shows_targets else 3 + learns]
        self.heat.set_options({heat: tr(_HEATS[heat]) for heat in heats})
        pairs = combinations(range(len(comparison.shown)), 2)
        names = {pair: f"{tr('Difference')} {LETTERS[pair[0]]} − {LETTERS[pair[1]]}" for pair in pairs}
        self.pair.set_options({None: tr("Side by side"), **names})
        self.source.show_value(look.shows_targets)
        self.heat.show_value(look.view.heat)
        self.pair.show_value(look.pair)
        for field, each in self.switches.items():
            each.setChecked(getattr(look.view, field))
        if look.view.heat not in heats:
            self._bench.playback.set_view(heat="values")


class Transport(QWidget):
    def __init__(self, bench: Bench, window: QWidget) -> None:
        super().__init__()
        self._bench, playback = bench, bench.playback
        self.play = action(window, tr("Run"), playback.toggle, "Return", "Enter", image="play")
        self.moves = [
            action(window, tr("Reset"), partial(playback.seek, 0), "Home", image="skip-backward"),
            action(window, tr("Step back"), partial(playback.step, -1), "Left", "PgUp", image="step-backward"),
            self.play,
            action(window, tr("Step"), partial(playback.step, 1), "Right", "PgDown", image="step-forward"),
            action(window, tr("Run to the end"), partial(playback.seek, FLAT_OUT), "End", image="skip-forward"),
        ]
        self.speed = Slider(tr("Speed"), len(RATES) - 1, tr("Speed") + " ([ ])")
        self.speed.setFixedWidth(80)
        self.speed.valueChanged.connect(self._on_speed)
        action(window, tr("Faster"), lambda: self.speed.setValue(self.speed.value() + 1), "]")
        action(window, tr("Slower"), lambda: self.speed.setValue(self.speed.value() - 1), "[")
        self.timeline = Slider(tr("Timeline"), 1, tr("Drag to any moment of the runs."))
        self.timeline.valueChanged.connect(self._on_slid)
        self._rate, self.counter = text_label(wraps=False), text_label(wraps=False)
        self._rate.setFixedWidth(66)
        self.counter.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self.counter.setMinimumWidth(200)
        tip = tr("The grids show one of the seeds. The curves are of all.")
        self.seed = NumberField(tr("Seed on the grids"), 0, MAX_SEED + MAX_SEEDS, whole=True, tip=tip)
        self.seed.entered.connect(playback.set_seed)
        buttons = [button_for(each, each is self.play) for each in self.moves]
        buttons[2].setFixedWidth(76)
        buttons[2].setAutoRaise(False)
        seed_label = text_label("  " + tr("Seed on the grids"), wraps=False)
        layout = row(*buttons, self.speed, self._rate, self.timeline, self.counter, seed_label, self.seed)
        layout.setStretchFactor(self.timeline, 1)
        self.setLayout(layout)
        playback.changed.connect(self._refresh)
        self._refresh()

    def _on_speed(self, index: int) -> None:
        self._bench.playback.rate = RATES[index]
        self._refresh()

    def _on_slid(self, value: int) -> None:
        self._bench.playback.seek(self._bench.comparison.length * value / self.timeline.maximum())

    def _refresh(self) -> None:
        playback, length = self._bench.playback, self._bench.comparison.length
        if (text := tr("Pause") if playback.is_moving else tr("Run")) != self.play.text():
            self.play.setText(text)
            self.play.setIcon(icon("pause" if playback.is_moving else "play"))
            set_keys(self.play, "Return", "Enter")
        with QSignalBlocker(self.timeline):
            self.timeline.setMaximum(min(length, _FINEST))
        self.timeline.show_value(playback.x * self.timeline.maximum() // length)
        self.speed.show_value(RATES.index(playback.rate))
        self._rate.setText(tr("flat out") if playback.rate == FLAT_OUT else tr("{rate:,.0f}/s", rate=playback.rate))
        self.counter.setText(moment_text(self._bench))
        self.seed.show_value(playback.seed)
