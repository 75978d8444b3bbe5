"""Run, pause, step, speed and the timeline."""

from collections.abc import Callable

from PySide6.QtCore import QLineF, QSignalBlocker, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QPushButton, QStyle, QWidget

from engine.algorithms.core.records import Unit
from engine.language import tr
from engine.runs.player import FLAT_OUT
from gui.actions import action, button_for, set_keys
from gui.canvas.frame import pen
from gui.controls import Choice, Slider
from gui.studio import Studio
from gui.theme import icon
from gui.widgets import described, row, text_label
from gui.words import counts_text

RATES = (1, 2, 5, 10, 30, 100, 1_000, 10_000, 100_000, FLAT_OUT)
_FINEST = 10_000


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
        runner, axis = self._studio.runner, self._studio.runner.algorithm.axis
        timeline, moment = runner.timeline, runner.snapshot and runner.snapshot.moment
        furthest = timeline.furthest[axis] if timeline else 0
        if not self.isSliderDown():
            with QSignalBlocker(self):
                self.setMaximum(min(furthest, _FINEST))
            self.show_value(moment.counts[axis] * self.maximum() // furthest if moment and furthest else 0)
        self.setEnabled(furthest > 0)
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        timeline, axis = self._studio.runner.timeline, self._studio.runner.algorithm.axis
        if not (timeline and timeline.furthest[axis]):
            return
        handle, middle = self.style().pixelMetric(QStyle.PixelMetric.PM_SliderLength), self.height() / 2

        def x_of(count: int) -> int:
            return round(handle / 2 + (self.width() - handle) * count / timeline.furthest[axis])

        with QPainter(self) as painter:
            painter.setPen(pen(self._studio.theme.warning, 2))
            painter.drawLines([QLineF(x, 1, x, middle - 4) for x in {x_of(edit[axis]) for edit in timeline.edits}])
            if timeline.earliest["ticks"]:  # History that had to be forgotten.
                painter.setPen(pen(self._studio.theme.faint, 5, Qt.PenStyle.DotLine))
                painter.drawLine(QLineF(x_of(0), middle, x_of(timeline.earliest[axis]), middle))


class Transport(QWidget):
    def __init__(self, studio: Studio, window: QWidget) -> None:
        super().__init__()
        self._studio, runner = studio, studio.runner
        # A lesson sets this. It gets +1 or -1 for a clicker's button, and says whether it has dealt with it.
        self.clicker: Callable[[int], bool] | None = None
        self.reset = action(window, tr("Reset"), self._reset, "Home", image="skip-backward")
        self.back = action(window, tr("Step back"), self._back, image="step-backward")
        self.play = action(window, tr("Run"), self._toggle, "Return", "Enter", image="play")
        self.step = action(window, tr("Step"), self._step, image="step-forward")
        self.finish = action(window, tr("Run to the end"), self._finish, "End", image="skip-forward")
        self.faster = action(window, tr("Faster"), lambda: self.speed.setValue(self.speed.value() + 1), "]")
        self.slower = action(window, tr("Slower"), lambda: self.speed.setValue(self.speed.value() - 1), "[")
        action(window, tr("Step"), lambda: self._click(1), "PgDown")
        action(window, tr("Step back"), lambda: self._click(-1), "PgUp")

        self.unit = Choice(tr("Step size"), {}, tr("How much one Step does."))
        self.unit.setSizeAdjustPolicy(Choice.SizeAdjustPolicy.AdjustToContents)
        self.unit.picked.connect(self._on_unit)
        self.speed = Slider(tr("Speed"), len(RATES) - 1, tr("Speed") + " ([ ])")
        self.speed.setFixedWidth(80)
        self.speed.valueChanged.connect(self._on_speed)
        self._rate, self.counter = text_label(wraps=False), text_label(wraps=False)
        self._rate.setFixedWidth(66)
        self.counter.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self.counter.setMinimumWidth(90)
        self.timeline = TimelineSlider(studio)
        self.restart = described(
            QPushButton(tr("Restart")), tr("Restart"), tr("Run the edited world from the beginning.")
        )
        self.restart.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.restart.clicked.connect(self._restart)
        self.buttons = {
            each: button_for(each, each is self.play)
            for each in (self.reset, self.back, self.play, self.step, self.finish)
        }
        self.buttons[self.play].setFixedWidth(76)
        self.buttons[self.play].setAutoRaise(False)
        layout = row(
            *self.buttons.values(), self.unit, self.speed, self._rate, self.timeline, self.counter, self.restart
        )
        layout.setStretchFactor(self.timeline, 1)
        layout.setContentsMargins(4, 3, 4, 0)
        self.setLayout(layout)
        runner.chosen.connect(self._show_pace)
        runner.reported.connect(self._refresh)
        studio.view_changed.connect(self._set_keys)
        self._set_keys()
        self._show_pace()
        self._refresh()

    def _set_keys(self) -> None:
        """The arrows belong to the agent while it is being driven."""
        is_driving = self._studio.view.panel == "drive"
        set_keys(self.step, *["Right"][is_driving:])
        set_keys(self.back, *["Left"][is_driving:])

    def _show_run(self) -> None:
        self._studio.show_instead(None)
        self._studio.set_view(source="run")

    def _toggle(self) -> None:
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

    def _step(self) -> None:
        self._show_run()
        self._studio.runner.step()

    def _back(self) -> None:
        self._show_run()
        self._studio.runner.step_back()

    def _finish(self) -> None:
        self._show_run()
        self._studio.runner.finish()

    def _reset(self) -> None:
        self._show_run()
        self._studio.runner.restart()

    def _restart(self) -> None:
        self._reset()
        self._studio.runner.play()

    def _click(self, direction: int) -> None:
        # In Drive a step would take the agent out of the user's hands.
        if not (self.clicker and self.clicker(direction)) and self._studio.view.panel != "drive":
            self._step() if direction > 0 else self._back()

    def _on_unit(self, unit: Unit) -> None:
        self._studio.runner.set_pace(unit, self._studio.runner.rate)

    def _on_speed(self, index: int) -> None:
        self._studio.runner.set_pace(self._studio.runner.unit, RATES[index])

    def _show_pace(self) -> None:
        runner = self._studio.runner
        self.unit.set_options({unit: tr(name) for unit, name in runner.algorithm.step_sizes.items()})
        self.unit.show_value(runner.unit)
        self.speed.show_value(sum(rate < runner.rate for rate in RATES))
        self._rate.setText(tr("flat out") if runner.rate == FLAT_OUT else tr("{rate:,.0f}/s", rate=runner.rate))

    def _refresh(self) -> None:
        runner, text = self._studio.runner, tr("Pause") if self._studio.runner.is_working else tr("Run")
        if text != self.play.text():
            self.play.setText(text)
            self.play.setIcon(icon("pause" if self._studio.runner.is_working else "play"))
            set_keys(self.play, "Return", "Enter")
        self.timeline.refresh()
        moment, edits = runner.snapshot and runner.snapshot.moment, runner.timeline.edits if runner.timeline else []
        parts = [counts_text(moment)] if moment else []
        if moment and (past := [edit for edit in edits if edit["ticks"] <= moment.counts["ticks"]]):
            parts.append(tr("edited at {count:,}", count=past[-1][moment.algorithm.axis]))
        self.counter.setText(" · ".join(parts))
        self.restart.setVisible(len(parts) > 1)
