"""Run, pause, step, speed and a timeline. The main window and the comparison window each have one."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from engine.language import tr
from engine.runs.pacing import FLAT_OUT, RATES
from gui.widgets.actions import action, button_for, set_keys
from gui.widgets.controls import Slider
from gui.widgets.layouts import row, text_label
from gui.widgets.theme import icon

# The most places that a timeline has.
FINEST = 10_000


class TransportBar(QWidget):
    """A subclass says what the buttons do."""

    def __init__(self, window: QWidget, timeline: Slider) -> None:
        super().__init__()
        self.reset = action(window, tr("Reset"), self.on_reset, "Home", image="skip-backward")
        self.back = action(window, tr("Step back"), lambda: self.on_step(-1), "Left", image="step-backward")
        self.play = action(window, tr("Run"), self.on_play, "Return", "Enter", image="play")
        self.step = action(window, tr("Step"), lambda: self.on_step(1), "Right", image="step-forward")
        self.finish = action(window, tr("Run to the end"), self.on_finish, "End", image="skip-forward")
        self.faster = action(window, tr("Faster"), lambda: self.speed.setValue(self.speed.value() + 1), "]")
        self.slower = action(window, tr("Slower"), lambda: self.speed.setValue(self.speed.value() - 1), "[")
        action(window, tr("Step"), lambda: self.on_clicker(1), "PgDown")
        action(window, tr("Step back"), lambda: self.on_clicker(-1), "PgUp")
        self.moves = [self.reset, self.back, self.play, self.step, self.finish]

        self.speed = Slider(tr("Speed"), len(RATES) - 1, tr("Speed") + " ([ ])")
        self.speed.setFixedWidth(80)
        self.speed.valueChanged.connect(lambda index: self.on_rate(RATES[index]))
        self._rate = text_label(wraps=False)
        self._rate.setFixedWidth(66)
        self.timeline = timeline
        self.counter = text_label(wraps=False)
        self.counter.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        buttons = [button_for(each, each is self.play) for each in self.moves]
        buttons[2].setFixedWidth(76)
        buttons[2].setAutoRaise(False)
        self.row = row(*buttons, self.speed, self._rate, timeline, self.counter)
        self.row.setStretchFactor(timeline, 1)
        self.setLayout(self.row)

    def on_reset(self) -> None:
        raise NotImplementedError

    def on_step(self, direction: int) -> None:
        raise NotImplementedError

    def on_play(self) -> None:
        raise NotImplementedError

    def on_finish(self) -> None:
        raise NotImplementedError

    def on_rate(self, rate: float) -> None:
        raise NotImplementedError

    def on_clicker(self, direction: int) -> None:
        self.on_step(direction)

    def show_rate(self, rate: float) -> None:
        self.speed.show_value(sum(each < rate for each in RATES))
        self._rate.setText(tr("flat out") if rate == FLAT_OUT else tr("{rate:,.0f}/s", rate=rate))

    def show_playing(self, is_playing: bool) -> None:
        if (text := tr("Pause") if is_playing else tr("Run")) != self.play.text():
            self.play.setText(text)
            self.play.setIcon(icon("pause" if is_playing else "play"))
            set_keys(self.play, "Return", "Enter")
