"""Three plots of the run under the grid. Each can show any of its curves, and a click goes to that moment."""

import numpy as np
import pyqtgraph
from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QResizeEvent, QShowEvent
from PySide6.QtWidgets import QCheckBox, QLabel, QSizePolicy, QWidget

from engine.algorithms.core.records import Unit
from engine.language import tr
from engine.view import Curve
from gui.canvas.canvas import PRESENTATION_SCALE
from gui.charts.plot import Plot, key_text
from gui.charts.run_curves import UNIT_NAMES, curve_titles, drawn_curve
from gui.state.studio import Studio
from gui.widgets.controls import Choice
from gui.widgets.layouts import column, described, row
from gui.widgets.theme import font_of

# Milliseconds between redraws. A plot costs more than the grid, so they take turns, and no frame pays for all three.
_INTERVAL = 40


class CurvePlot(QWidget):
    def __init__(self, studio: Studio) -> None:
        super().__init__()
        self._studio = studio
        self._unit: Unit = "sweeps"
        self._drawn_from: tuple[object, ...] = ()
        self.choice = Choice(tr("Curve"), {})
        self.choice.setSizeAdjustPolicy(Choice.SizeAdjustPolicy.AdjustToContents)
        self.log = described(QCheckBox(tr("log")), tr("Logarithmic scale"))
        self.log.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.key = QLabel(alignment=Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self.key.setTextFormat(Qt.TextFormat.RichText)
        self.key.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.plot = Plot(studio.theme, tr("Curve"))
        self.plot.setMinimumSize(120, 60)
        self.now = pyqtgraph.InfiniteLine(pen=pyqtgraph.mkPen(studio.theme.focus, width=2))
        self.edits = pyqtgraph.VTickGroup(
            yrange=[0, 1], pen=pyqtgraph.mkPen(studio.theme.warning, style=Qt.PenStyle.DashLine)
        )
        self._unit_label = QLabel(self.plot)
        self._unit_label.setStyleSheet(f"color: {studio.theme.faint}")
        self._unit_label.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        for item in (self.now, self.edits):
            self.plot.addItem(item, ignoreBounds=True)
        top = row(self.choice, self.log, self.key)
        top.setStretchFactor(self.key, 1)
        layout = column(self, spacing=2)
        layout.addLayout(top)
        layout.addWidget(self.plot)
        self.plot.clicked.connect(self._go_to)
        self.choice.picked.connect(self.refresh)
        self.log.clicked.connect(self._set_log)
        self.set_scale(1.0)

    def set_scale(self, scale: float) -> None:
        self.plot.set_scale(scale)
        self.key.setFont(font_of(11 * scale))
        self._unit_label.setFont(font_of(10 * scale))
        for control in (self.choice, self.log):
            control.setFont(font_of(13 * scale))
        self._drawn_from = ()

    def _set_log(self, is_on: bool) -> None:
        self._studio.display.set_view(log_scale=is_on)

    def _go_to(self, x: float) -> None:
        if timeline := self._studio.runner.timeline:
            unit = self._unit
            self._studio.runner.seek(unit, min(max(round(x), timeline.earliest[unit]), timeline.furthest[unit]))

    def refresh(self) -> None:
        studio = self._studio
        curve = self.choice.value
        timeline = studio.runner.timeline
        moment = studio.runner.snapshot and studio.runner.snapshot.moment
        self.now.setVisible(bool(timeline and timeline.in_past))
        self.log.setChecked(studio.display.view.log_scale)
        if not (timeline and moment):
            self.log.hide()
            self._drawn_from = ()
            self.plot.draw()
            self.edits.setXVals([])
            return
        source = (timeline.series, curve, studio.display.view.log_scale, timeline.edits)
        if len(source) != len(self._drawn_from) or any(
            a is not b for a, b in zip(source, self._drawn_from, strict=True)
        ):
            self._drawn_from = source
            drawn = drawn_curve(curve, timeline.series, moment, studio.theme)
            self._unit = drawn.unit
            self.log.setVisible(drawn.can_be_logarithmic)
            self.plot.set_axes(
                drawn.can_be_logarithmic and studio.display.view.log_scale, y_is_whole=curve == "policy-changes"
            )
            self.plot.draw(*drawn.lines, floor=drawn.floor)
            self.plot.setToolTip(drawn.tip)
            is_empty = not any(len(line.x) for line in drawn.lines)
            why = (
                tr("select a cell") * (not studio.display.view.cell)
                if curve == "cell"
                else tr("no episode yet") * (drawn.unit == "episodes")
            )
            self.key.setText(why if is_empty else key_text(drawn.lines))
            self.edits.setXVals(np.unique([edit[drawn.unit] for edit in timeline.edits[-200:]]).tolist())
            self._unit_label.setText(tr(UNIT_NAMES[drawn.unit]))
            self._unit_label.adjustSize()
        self._unit_label.move(1, self.plot.height() - self._unit_label.height() - 1)
        self.now.setValue(moment.counts[self._unit])


class CurvesPanel(QWidget):
    def __init__(self, studio: Studio) -> None:
        super().__init__()
        self._studio = studio
        self._titles: dict[Curve, str] = {}
        self._first: Curve | None = None
        self._due: list[CurvePlot] = []
        self.plots = [CurvePlot(studio) for _ in range(3)]
        layout = row(spacing=6)
        for plot in self.plots:
            layout.addWidget(plot, 1)
        layout.setContentsMargins(4, 0, 4, 0)
        self.setLayout(layout)
        self.plots[0].choice.picked.connect(self._on_first)
        self._timer = QTimer(self, singleShot=True, interval=_INTERVAL)
        self._timer.timeout.connect(self._on_timer)
        for signal in (studio.runner.reported, studio.runner.chosen, studio.display.view_changed):
            signal.connect(self._request)
        studio.display.presenting_changed.connect(self._present)
        self._offer_curves()
        self._present()

    def _on_first(self, curve: Curve) -> None:
        self._first = curve
        self._studio.display.set_view(curve=curve)

    def _present(self) -> None:
        is_presenting = self._studio.display.is_presenting
        self.plots[0].set_scale(PRESENTATION_SCALE if is_presenting else 1.0)
        for plot in self.plots[1:]:
            plot.setHidden(is_presenting)
        self._request()

    def _offer_curves(self) -> None:
        titles = curve_titles(self._studio.runner.algorithm)
        first = self._studio.display.view.curve
        if (titles, first) != (self._titles, self._first):
            self._titles, self._first = titles, first
            for plot, curve in zip(self.plots, sorted(titles, key=lambda each: each != first), strict=False):
                plot.choice.set_options(titles)
                plot.choice.show_value(curve)

    def _request(self) -> None:
        self._due += [plot for plot in self.plots if plot not in self._due]
        if not self._timer.isActive():
            self._on_timer()

    def _on_timer(self) -> None:
        self._due = [plot for plot in self._due if plot.isVisible()]
        self._offer_curves()
        if self._due:
            self._due.pop(0).refresh()
            self._timer.start()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._timer.start()
        self._request()

    def showEvent(self, event: QShowEvent) -> None:
        self._request()
