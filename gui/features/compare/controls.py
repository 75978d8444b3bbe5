"""The bars around the grids: what they show, and the transport."""

from functools import partial
from itertools import combinations

from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QWidget

from engine.comparisons.comparison import MAX_SEED, MAX_SEEDS
from engine.language import later, tr
from gui.features.compare.document import ComparisonDocument
from gui.features.compare.panes import LETTERS, moment_text
from gui.panels.holding import HoldingButton
from gui.widgets.actions import action, button_for
from gui.widgets.controls import Choice, NumberField, Slider
from gui.widgets.layouts import row, text_label
from gui.widgets.transport_bar import FINEST, TransportBar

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


class Showing(QWidget):
    def __init__(self, document: ComparisonDocument, window: QWidget) -> None:
        super().__init__()
        self._document = document
        tip = tr(
            "Each run's own tables, or the exact answer that it aims at. At ε > 0, a run's max q lies above that v."
        )
        self.source = Choice(tr("Values from"), {False: tr("The runs"), True: tr("Their exact targets")}, tip)
        self.heat, self.pair = Choice(tr("Heatmap"), {}), Choice(tr("Difference"), {})
        for choice in (self.heat, self.pair):
            choice.setSizeAdjustPolicy(Choice.SizeAdjustPolicy.AdjustToContents)
        self.source.picked.connect(lambda on: document.playback.set_look(shows_targets=on))
        self.heat.picked.connect(lambda heat: document.playback.set_view(heat=heat))
        self.pair.picked.connect(lambda pair: document.playback.set_look(pair=pair))
        self.switches = {
            field: action(window, tr(name), partial(self._toggle, field), image=image)
            for field, (name, image) in _SWITCHES.items()
        }
        for each in self.switches.values():
            each.setCheckable(True)
        self.holding = HoldingButton(document.playback.set_view, can_follow=False)
        self.setLayout(row(self.source, self.heat, self.pair, self.holding, *map(button_for, self.switches.values())))
        self._shown: tuple[object, ...] = ()
        document.playback.changed.connect(self._refresh)
        self._refresh()

    def _toggle(self, field: str) -> None:
        self._document.playback.set_view(**{field: self.switches[field].isChecked()})

    def _refresh(self) -> None:
        comparison = self._document.comparison
        look = self._document.playback.look
        self.holding.show_holding(comparison.world, look.view, None)
        learns = all("visits" in each.algorithm.overlays for each in comparison.entrants)
        if (shown := (look, learns, len(comparison.shown))) == self._shown:
            return
        self._shown = shown
        heats = list(_HEATS)[: 2 if look.shows_targets else 3 + learns]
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
            self._document.playback.set_view(heat="values")


class ComparisonTransport(TransportBar):
    def __init__(self, document: ComparisonDocument, window: QWidget) -> None:
        super().__init__(window, Slider(tr("Timeline"), 1, tr("Drag to any moment of the runs.")))
        self._document = document
        self._playback = document.playback
        self.timeline.valueChanged.connect(self._on_slid)
        self.counter.setMinimumWidth(200)
        tip = tr("The grids show one of the seeds. The curves are of all.")
        self.seed = NumberField(tr("Seed on the grids"), 0, MAX_SEED + MAX_SEEDS, whole=True, tip=tip)
        self.seed.entered.connect(self._playback.set_seed)
        self.row.addWidget(text_label("  " + tr("Seed on the grids"), wraps=False))
        self.row.addWidget(self.seed)
        self._playback.changed.connect(self._refresh)
        self._refresh()

    def on_reset(self) -> None:
        self._playback.seek(0)

    def on_step(self, direction: int) -> None:
        self._playback.step(direction)

    def on_play(self) -> None:
        self._playback.toggle()

    def on_finish(self) -> None:
        self._playback.seek(self._document.comparison.length)

    def on_rate(self, rate: float) -> None:
        self._playback.rate = rate
        self.show_rate(rate)

    def _on_slid(self, value: int) -> None:
        self._playback.seek(self._document.comparison.length * value / self.timeline.maximum())

    def _refresh(self) -> None:
        playback = self._playback
        length = self._document.comparison.length
        self.show_playing(playback.is_moving)
        with QSignalBlocker(self.timeline):
            self.timeline.setMaximum(min(length, FINEST))
        self.timeline.show_value(playback.x * self.timeline.maximum() // length)
        self.show_rate(playback.rate)
        self.counter.setText(moment_text(self._document))
        self.seed.show_value(playback.seed)
