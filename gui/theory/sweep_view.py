"""The start's optimal value as one parameter moves, cut into the ranges that share an optimal policy."""

from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np
import pyqtgraph
from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtGui import QColor

from engine.exact.parameter_sweep import ParameterSweep, parameter_range, sweep_parameter
from engine.language import later, tr
from engine.world.world import World
from gui.explain.notation import exact, number
from gui.explain.sheet import Index, Row, note
from gui.theory.plot import Plot
from gui.theory.view import NumberBox, TheoryView, Work, choice_box

# Each with its label and the range that it opens on.
_PARAMETERS = {
    "gamma": (later("Discount γ"), 0.0, 0.99),
    "slip": (later("Slip"), 0.0, 1.0),
    "floor": (later("Floor reward"), -2.0, 0.0),
    "goal": (later("Goal reward"), 0.0, 10.0),
    "forbidden": (later("Forbidden reward"), -10.0, 0.0),
    "hole": (later("Hole reward"), -10.0, 0.0),
    "cliff": (later("Cliff reward"), -100.0, 0.0),
    "boundary": (later("Boundary reward"), -10.0, 0.0),
    "wall": (later("Wall reward"), -10.0, 0.0),
}


def plainest_within(low: float, high: float) -> float:
    """The number with the fewest decimals in the middle half of a range."""
    middle = (low + high) / 2
    return next((x for digits in range(15) if abs((x := round(middle, digits)) - middle) < (high - low) / 4), middle)


class _ValuePlot(Plot):
    clicked = Signal(float)

    def __init__(self) -> None:
        super().__init__(tr("The start's optimal value"))
        self.setToolTip(tr("Click a range to see its policy on the grid"))
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.canvas.setLabel("left", tr("The start's value"))
        self.range = pyqtgraph.LinearRegionItem(movable=False, pen=pyqtgraph.mkPen(None))
        self.changes = pyqtgraph.VTickGroup()
        for item in (self.range, self.changes):
            self.canvas.addItem(item, ignoreBounds=True)
        self.values = self.canvas.plot(antialias=True, connect="finite")
        self.canvas.scene().sigMouseClicked.connect(self._click)

    def _click(self, event: Any) -> None:
        self.clicked.emit(self.canvas.getViewBox().mapSceneToView(event.scenePos()).x())

    def restyle(self, ink: QColor, accent: QColor) -> None:
        super().restyle(ink, accent)
        self.values.setPen(pyqtgraph.mkPen(accent, width=2.5))
        self.changes.setPen(pyqtgraph.mkPen(*ink.getRgb()[:3], 130))  # type: ignore[index]
        self.range.setBrush(QColor(accent.red(), accent.green(), accent.blue(), 60))


class SweepView(TheoryView):
    chosen = Signal(str, float)  # the parameter, and a value inside the chosen range

    def __init__(self) -> None:
        super().__init__(tr("Ranges with one optimal policy"))
        self._ranges: list[tuple[float, float]] = []
        self._sweep: ParameterSweep | None = None
        self._chosen: int | None = None
        self._follows_world = True
        labels = {name: tr(label) for name, (label, *_) in _PARAMETERS.items()}
        self.parameter = choice_box(tr("The parameter to sweep"), labels)
        self.low = NumberBox(tr("The start of the range"), 0, 0, 1, 0.1)
        self.high = NumberBox(tr("The end of the range"), 1, 0, 1, 0.1)
        self.plot = _ValuePlot()
        self.add_controls(tr("Parameter"), self.parameter)
        self.add_controls(tr("From"), self.low, tr("to"), self.high)
        self.column.addWidget(self.plot, 1)
        self.column.addWidget(self.sheet, 1)
        self._open_range()
        self.parameter.currentIndexChanged.connect(self._open_range)
        for changed in (self.parameter.activated, self.low.valueChanged, self.high.valueChanged):
            changed.connect(self._ask)
        self.plot.clicked.connect(self._choose_at)
        self.sheet.selectionModel().currentChanged.connect(self._choose_row)
        self.sheet.clicked.connect(self._choose_row)

    def work(self, world: World) -> Work:
        if self._follows_world:
            # At γ = 1 it is the cost of a step that shapes the policy.
            self.parameter.setCurrentIndex(self.parameter.findData("floor" if world.gamma == 1 else "gamma"))
        return partial(sweep_parameter, world, self.parameter.currentData(), self.low.value(), self.high.value())

    def _open_range(self) -> None:
        name = self.parameter.currentData()
        for box, value in zip((self.low, self.high), _PARAMETERS[name][1:], strict=True):
            with QSignalBlocker(box):
                box.setRange(*parameter_range(name))
                box.setValue(value)

    def _ask(self) -> None:
        self._follows_world = False
        self.asked.emit()

    def show_instead(self, text: str) -> None:
        self._sweep, self._ranges, self._chosen = None, [], None
        self.plot.values.setData([], [])
        self.plot.changes.setXVals([])
        self.plot.range.hide()
        super().show_instead(text)

    def show_result(self, result: ParameterSweep) -> None:
        self._sweep, self._chosen = result, None
        self._ranges = list(pairwise([float(result.xs[0]), *result.changes.tolist(), float(result.xs[-1])]))
        self.plot.values.setData(result.xs, np.where(np.isfinite(result.start_values), result.start_values, np.nan))
        self.plot.changes.setXVals(result.changes.tolist())
        self.plot.canvas.setXRange(result.xs[0], result.xs[-1])
        self._show_ranges()

    def _show_ranges(self) -> None:
        assert self._sweep
        sweep, chosen = self._sweep, self._chosen
        if len(sweep.changes):
            heading = tr("Changes of policy: {count:,}. Click a range to see its policy.", count=len(sweep.changes))
        else:
            heading = tr("One policy is optimal over the whole range.")
        rows = [note(heading)]
        for index, (low, high) in enumerate(self._ranges):
            at = tr("shown at {x}", x=exact(plainest_within(low, high))) if index == chosen else ""
            rows.append(Row("", f"{number(low)}  …  {number(high)}", at, marked=index == chosen, ruled=not index))
        if not sweep.complete:
            rows.append(note(tr("There are more changes than these. Sweep a narrower range to find them."), True))
        if not np.isfinite(sweep.start_values).all():
            rows.append(note(tr("Where the curve is missing, the start's value is not finite."), True))
        self.sheet.show_rows(rows)
        self.plot.range.setVisible(chosen is not None)
        if chosen is not None:
            self.plot.range.setRegion(self._ranges[chosen])

    def _choose_at(self, x: float) -> None:
        if self._sweep:
            self._choose(int(np.searchsorted(self._sweep.changes, x)))

    def _choose_row(self, index: Index) -> None:
        self._choose(index.row() - 1)

    def _choose(self, index: int) -> None:
        if self._sweep and index != self._chosen and 0 <= index < len(self._ranges):
            self._chosen = index
            self._show_ranges()
            self.sheet.scrollTo(self.sheet.model().index(index + 1, 0))
            self.chosen.emit(self._sweep.name, plainest_within(*self._ranges[index]))
