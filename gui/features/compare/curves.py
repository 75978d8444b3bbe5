"""The lower half of the window: the plot with its key, and what is measured on which seeds."""

from functools import partial
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel, QProgressBar, QPushButton, QVBoxLayout, QWidget

from engine.algorithms.core.algorithm import Axis
from engine.comparisons.axes import AXES
from engine.comparisons.comparison import MAX_LENGTH, MAX_SEED, MAX_SEEDS, axes_for, measures_for, usual_length
from engine.comparisons.results import BANDS
from engine.language import later, tr
from gui.charts.plot import key_text
from gui.features.compare.chart import chart_notes, chart_of
from gui.features.compare.document import ComparisonDocument
from gui.features.compare.plot import ChartPlot
from gui.widgets.controls import Choice, NumberField
from gui.widgets.layouts import described, heading, row, text_label
from gui.widgets.messages import refusals_shown
from gui.widgets.settings_form import form

_SCALES = {"whole": later("everything"), "later": later("all but the first 5%"), "log": later("logarithmic")}
_PLOTTINGS = {
    "curves": later("along the run"),
    "overall": later("average, by swept value"),
    "end": later("at the end, by swept value"),
}


def _translated(options: Any) -> dict[str, str]:
    return {key: tr(text) for key, text in options.items()}


class Measuring(QWidget):
    def __init__(self, document: ComparisonDocument) -> None:
        super().__init__()
        self._document = document
        self.measure = Choice(tr("Measure"), {}, tr("An error is against what each method itself converges to."))
        tip = tr("Steps count experience, and backups count work. Episodes and iterations differ in both.")
        self.axis = Choice(tr("X axis"), {}, tip)
        self.length = NumberField(tr("Run for"), 1, MAX_LENGTH, whole=True)
        self.seeds = NumberField(tr("Seeds"), 1, MAX_SEEDS, whole=True, tip=tr("How many times each run is repeated."))
        self.first_seed = NumberField(tr("First seed"), 0, MAX_SEED, whole=True)
        self.band, self.scale = Choice(tr("Band"), _translated(BANDS)), Choice(tr("Y axis"), _translated(_SCALES))
        self.plotting = Choice(tr("Plot"), _translated(_PLOTTINGS))
        self.length.setFixedWidth(96)
        for key in ("length", "seeds", "first_seed"):
            getattr(self, key).entered.connect(partial(self._adjust, key))
        for key in ("measure", "scale"):
            getattr(self, key).picked.connect(partial(self._adjust, key))
        self.axis.picked.connect(self._on_axis)
        self.band.picked.connect(document.set_band)
        self.plotting.picked.connect(document.set_plotting)
        self._rows = form()
        self._rows.addRow(tr("Measure"), self.measure)
        self._rows.addRow(tr("Run for"), row(self.length, self.axis))
        self._rows.addRow(
            tr("Seeds"), row(self.seeds, None, text_label(tr("First seed"), wraps=False), self.first_seed)
        )
        for choice in (self.band, self.scale, self.plotting):
            self._rows.addRow(choice.accessibleName(), choice)
        self.setLayout(self._rows)
        document.changed.connect(self._refresh)
        self._refresh()

    def _adjust(self, key: str, value: object) -> None:
        with refusals_shown(self):
            self._document.adjust(**{key: value})
        self._refresh()

    def _on_axis(self, axis: Axis) -> None:
        if axis != self._document.comparison.axis:
            self._document.adjust(axis=axis, length=usual_length(self._document.comparison.entrants, axis))

    def _refresh(self) -> None:
        document = self._document
        comparison = self._document.comparison
        self.measure.set_options(_translated(measures_for(comparison.entrants)))
        self.axis.set_options({axis: tr(AXES[axis]) for axis in axes_for(comparison.entrants)})
        for key in ("measure", "axis", "length", "seeds", "first_seed", "scale"):
            getattr(self, key).show_value(getattr(comparison, key))
        self.band.show_value(document.band)
        self.band.setEnabled(comparison.seeds > 1)
        self.plotting.show_value(document.plotting)
        self._rows.setRowVisible(self.plotting, comparison.sweep is not None)


class ComparisonCurves(QWidget):
    def __init__(self, document: ComparisonDocument) -> None:
        super().__init__()
        self._document = document
        theme = document.studio.theme
        self.title = heading("")
        self.notes = text_label(faint=True)
        self.key = QLabel(textFormat=Qt.TextFormat.RichText, wordWrap=True)
        self.plot = ChartPlot(theme)
        self.measuring = Measuring(document)
        self.plot.setMinimumHeight(120)
        self.plot.clicked.connect(self._on_click)
        self.progress = described(QProgressBar(maximum=1000), tr("Seeds"))
        self.cancel = described(QPushButton(tr("Cancel")), tr("Cancel"), tr("Stop, and keep the finished seeds."))
        self.resume = described(QPushButton(tr("Run all the seeds")), tr("Run all the seeds"))
        self.cancel.clicked.connect(document.sampling.cancel)
        self.resume.clicked.connect(self._resume)
        self._lay_out()
        for signal in (document.changed, document.sampling.changed):
            signal.connect(self._refresh)
        document.sampling.progressed.connect(self._show_progress)
        document.playback.changed.connect(self._move_playhead)
        self._refresh()

    def _lay_out(self) -> None:
        left = QVBoxLayout()
        right = QVBoxLayout()
        top = row(self.title, self.key, spacing=16)
        top.setStretchFactor(self.key, 1)
        left.setSpacing(2)
        right.setSpacing(3)
        left.addLayout(top)
        left.addWidget(self.plot, 1)
        left.addWidget(self.notes)
        right.addWidget(self.measuring)
        right.addStretch()
        right.addLayout(row(self.progress, self.cancel, self.resume))
        # The row comes and goes, and the plot must not jump with it.
        right.addStrut(self.measuring.sizeHint().width())
        layout = row(spacing=12)
        layout.addLayout(left, 1)
        layout.addLayout(right)
        self.setLayout(layout)

    def _resume(self) -> None:
        self._document.sampling.start(self._document.comparison)

    def _on_click(self, x: float) -> None:
        if self._document.plotting == "curves":
            self._document.playback.seek(x)

    def _show_progress(self, share: float) -> None:
        self.progress.setValue(int(share * self.progress.maximum()))

    def _move_playhead(self) -> None:
        self.plot.playhead.setValue(self._document.playback.x)

    def _refresh(self) -> None:
        document = self._document
        sampling = self._document.sampling
        chart = chart_of(document)
        self.title.setText(chart.title)
        self.key.setText(key_text([line._replace(label=line.label.replace(" ", "\xa0")) for line in chart.lines]))
        self.notes.setText(chart_notes(document, chart))
        self.plot.show_chart(chart)
        self.plot.playhead.setVisible(document.plotting == "curves" and sampling.digest is not None)
        self._move_playhead()
        is_whole = sampling.digest is not None and sampling.digest.results.seeds == document.comparison.seeds
        self.progress.setVisible(sampling.is_running)
        self.cancel.setVisible(sampling.is_running)
        self.resume.setVisible(not (sampling.is_running or is_whole or sampling.problem))
