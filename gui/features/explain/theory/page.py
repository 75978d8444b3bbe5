"""What the theory pages share: each asks a question about the world, and a background job answers it."""

from functools import partial
from typing import Any

from PySide6.QtCore import QEvent
from PySide6.QtGui import QFontInfo, QHideEvent
from PySide6.QtWidgets import QSizePolicy

from engine.runs.warm_up import EXACT
from engine.world.world import World
from gui.background.jobs import Checkpoint, Job
from gui.background.warming import Warming
from gui.charts.plot import Plot
from gui.features.explain.formula import Formula
from gui.features.explain.sheet_page import SheetPage
from gui.state.studio import Studio
from gui.widgets.controls import NumberField

# A function and its arguments, to which a checkpoint is added. It runs on another thread, so it holds no widget.
Question = tuple[Any, ...]
_USUAL_TYPE = 13  # pixels


def _answer(question: Question, warming: Warming, checkpoint: Checkpoint) -> Any:
    if not warming.is_ready(EXACT):
        warming.wait_for(EXACT, checkpoint)
    function, *arguments = question
    return function(*arguments, checkpoint)


class TheoryPage(SheetPage):
    def __init__(self, studio: Studio, name: str, formula: str = "") -> None:
        super().__init__(studio, name)
        self.job = Job(self)
        self.job.done.connect(self.show_answer)
        self.job.failed.connect(self.show_message)
        self._asked: Question = ()
        if formula:
            self.column.addWidget(Formula(formula))

    def question(self, world: World) -> Question:
        raise NotImplementedError

    def show_answer(self, answer: Any) -> None:
        raise NotImplementedError

    def refresh(self) -> None:
        before = self._asked
        self._asked = self.question(self.studio.session.world)
        if self._asked != before:
            self.expire()
            self.job.start(partial(_answer, self._asked, self.studio.runner.worker.warming))

    def hideEvent(self, event: QHideEvent) -> None:
        if self.job.is_busy:
            self.job.cancel()
            self._asked = ()

    def number_field(self, name: str, value: float, low: float, high: float, whole: bool = False) -> NumberField:
        field = NumberField(name, low, high, whole)
        field.show_value(value)
        field.entered.connect(self._on_change)
        return field


class SidePlot(Plot):
    """It takes the room that its page has left, and grows with the page's type."""

    def __init__(self, studio: Studio, name: str) -> None:
        super().__init__(studio.theme, name)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.getAxis("bottom").setStyle(hideOverlappingLabels=False)  # or the range's start would lose its label

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.FontChange:
            self.set_scale(QFontInfo(self.font()).pixelSize() / _USUAL_TYPE)
        super().changeEvent(event)
