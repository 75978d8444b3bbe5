"""The transport of the main window's run."""

from collections.abc import Callable

from PySide6.QtCore import QLineF, QSignalBlocker, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QPushButton, QStyle, QWidget

from engine.algorithms.core.records import Unit
from engine.language import tr
from gui.state.studio import Studio
from gui.widgets.actions import set_keys
from gui.widgets.controls import Choice, Slider
from gui.widgets.forms import FormDialog
from gui.widgets.layouts import described
from gui.widgets.pens import pen
from gui.widgets.transport_bar import FINEST, TransportBar
from gui.words import counts_text


class TimelineSlider(Slider):
    """From the start of the run to its furthest moment, with a tick for each edit."""

    def __init__(self, studio: Studio) -> None:
        super().__init__(tr("Timeline"), 0, tr("Drag to any earlier moment of the run."))
        self._studio = studio
        self.setMinimumWidth(90)
        self.valueChanged.connect(self._seek)

    def _seek(self, value: int) -> None:
        runner = self._studio.runner
        if timeline := runner.timeline:
            unit: Unit = "ticks" if value == self.maximum() else runner.algorithm.axis
            runner.seek(unit, max(timeline.furthest[unit] * value // max(self.maximum(), 1), timeline.earliest[unit]))

    def refresh(self) -> None:
        runner = self._studio.runner
        axis = self._studio.runner.algorithm.axis
        timeline = runner.timeline
        moment = runner.snapshot and runner.snapshot.moment
        furthest = timeline.furthest[axis] if timeline else 0
        if not self.isSliderDown():
            with QSignalBlocker(self):
                self.setMaximum(min(furthest, FINEST))
            self.show_value(moment.counts[axis] * self.maximum() // furthest if moment and furthest else 0)
        self.setEnabled(furthest > 0)
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        timeline = self._studio.runner.timeline
        axis = self._studio.runner.algorithm.axis
        if not (timeline and timeline.furthest[axis]):
            return
        handle = self.style().pixelMetric(QStyle.PixelMetric.PM_SliderLength)
        middle = self.height() / 2

        def x_of(count: int) -> int:
            return round(handle / 2 + (self.width() - handle) * count / timeline.furthest[axis])

        with QPainter(self) as painter:
            painter.setPen(pen(self._studio.theme.warning, 2))
            painter.drawLines([QLineF(x, 1, x, middle - 4) for x in {x_of(edit[axis]) for edit in timeline.edits}])
            if timeline.earliest["ticks"]:  # History that had to be forgotten.
                painter.setPen(pen(self._studio.theme.faint, 5, Qt.PenStyle.DotLine))
                painter.drawLine(QLineF(x_of(0), middle, x_of(timeline.earliest[axis]), middle))


class Transport(TransportBar):
    timeline: TimelineSlider

    def __init__(self, studio: Studio, window: QWidget) -> None:
        super().__init__(window, TimelineSlider(studio))
        self._studio = studio
        runner = studio.runner
        # A lesson sets this. It gets +1 or -1 for a clicker's button, and says whether it has dealt with it.
        self.clicker: Callable[[int], bool] | None = None
        self.unit = Choice(tr("Step size"), {}, tr("How much one Step does."))
        self.unit.setSizeAdjustPolicy(Choice.SizeAdjustPolicy.AdjustToContents)
        self.unit.picked.connect(self._on_unit)
        self.counter.setMinimumWidth(90)
        tip = tr("Run the edited world from the beginning.")
        self.restart = described(QPushButton(tr("Restart")), tr("Restart"), tip)
        self.restart.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.restart.clicked.connect(self._restart)
        self.row.insertWidget(len(self.moves), self.unit)
        self.row.addWidget(self.restart)
        self.row.setContentsMargins(4, 3, 4, 0)
        runner.chosen.connect(self._show_pace)
        runner.reported.connect(self._refresh)
        studio.display.view_changed.connect(self._set_keys)
        self._set_keys()
        self._show_pace()
        self._refresh()

    def _set_keys(self) -> None:
        """The arrows belong to the agent while it is being driven."""
        is_driving = self._studio.display.view.panel == "drive"
        set_keys(self.step, *["Right"][is_driving:])
        set_keys(self.back, *["Left"][is_driving:])

    def _show_run(self) -> None:
        self._studio.session.show_instead(None)
        self._studio.display.set_view(source="run")

    def on_play(self) -> None:
        runner = self._studio.runner
        self._show_run()
        if self._studio.runner.is_working:
            runner.pause()
            return
        # There is nothing after convergence to watch, so Run plays it again.
        is_done = runner.snapshot and runner.snapshot.moment and runner.snapshot.status == "converged"
        if is_done and runner.is_resting and runner.timeline and not runner.timeline.in_past:
            runner.restart()
        runner.play()

    def on_step(self, direction: int) -> None:
        self._show_run()
        self._studio.runner.step() if direction > 0 else self._studio.runner.step_back()

    def on_finish(self) -> None:
        self._show_run()
        self._studio.runner.finish()

    def ask_how_far(self) -> None:
        runner = self._studio.runner
        axis = runner.algorithm.axis
        units = {"steps": tr("steps"), "episodes": tr("episodes")} if axis == "steps" else {axis: tr("sweeps")}
        dialog = FormDialog(self, tr("Run to"), tr("Run"))
        moment = runner.snapshot and runner.snapshot.moment
        count = dialog.add_number(tr("Count"), 0, 10**15, moment.counts[axis] if moment else 0)
        unit = Choice(tr("Counted in"), units)
        dialog.rows.addRow(tr("Counted in"), unit)
        count.setFocus()
        count.selectAll()
        if dialog.ask():
            self._show_run()
            runner.run_to(unit.value, int(count.value or 0))

    def on_reset(self) -> None:
        self._show_run()
        self._studio.runner.restart()

    def _restart(self) -> None:
        self.on_reset()
        self._studio.runner.play()

    def on_clicker(self, direction: int) -> None:
        # In Drive a step would take the agent out of the user's hands.
        if not (self.clicker and self.clicker(direction)) and self._studio.display.view.panel != "drive":
            self.on_step(direction)

    def _on_unit(self, unit: Unit) -> None:
        self._studio.runner.set_pace(unit, self._studio.runner.rate)

    def on_rate(self, rate: float) -> None:
        self._studio.runner.set_pace(self._studio.runner.unit, rate)

    def _show_pace(self) -> None:
        runner = self._studio.runner
        self.unit.set_options({unit: tr(name) for unit, name in runner.algorithm.step_sizes.items()})
        self.unit.show_value(runner.unit)
        self.show_rate(runner.rate)

    def _refresh(self) -> None:
        runner = self._studio.runner
        self.show_playing(runner.is_working)
        self.timeline.refresh()
        moment = runner.snapshot and runner.snapshot.moment
        edits = runner.timeline.edits if runner.timeline else []
        parts = [counts_text(moment)] if moment else []
        if moment and (past := [edit for edit in edits if edit["ticks"] <= moment.counts["ticks"]]):
            count = past[-1][moment.algorithm.axis]
            is_planned = runner.change and runner.change.step == past[-1]["steps"]
            parts.append(
                tr("changed at {count:,}", count=count) if is_planned else tr("edited at {count:,}", count=count)
            )
        self.restart.setVisible(len(parts) > 1)
        if moment and runner.change and moment.algorithm.axis == "steps" and len(parts) == 1:
            parts.append(tr("changes at {count:,}", count=runner.change.step))
        self.counter.setText(" · ".join(parts))
