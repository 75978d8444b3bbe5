"""The start's optimal value as one parameter moves, cut into the ranges that share an optimal policy."""

from dataclasses import replace
from functools import partial
from itertools import pairwise

import numpy as np
import pyqtgraph
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QHideEvent

from engine.exact.iteration import Checkpoint
from engine.language import later, tr
from engine.limits import MAX_REWARD
from engine.mdp.compiler import compile_world
from engine.runs.snapshot import Exact, Snapshot
from engine.theory.parameter_sweep import ParameterSweep, sweep_parameter, with_parameter
from engine.view import View
from engine.world.world import World
from gui.background.jobs import Job
from gui.charts.plot import Line
from gui.features.explain.notation import exact, number
from gui.features.explain.sheet import Index, Row, note
from gui.features.explain.theory.page import Question, SidePlot, TheoryPage
from gui.state.studio import Studio
from gui.widgets.controls import Choice
from gui.widgets.layouts import row, text_label

# Each with its label and the range that it opens on.
_PARAMETERS = {
    "gamma": (later("Discount γ"), 0.0, 0.99),
    "slip": (later("Slip"), 0.0, 1.0),
    "floor": (later("Floor reward"), -2.0, 0.0),
    "goal": (later("Goal reward"), 0.0, 10.0),
    "forbidden": (later("Forbidden reward"), -10.0, 0.0),
    "hole": (later("Hole reward"), -10.0, 0.0),
    "cliff": (later("Cliff reward"), -100.0, 0.0),
    "boundary": (later("Edge bump reward"), -10.0, 0.0),
    "wall": (later("Wall bump reward"), -10.0, 0.0),
    "coin": (later("Coin reward"), 0.0, 10.0),
    "key": (later("Key reward"), -10.0, 10.0),
}


def _plainest_within(low: float, high: float) -> float:
    """The number with the fewest decimals in the middle half of a range."""
    middle = (low + high) / 2
    return next((x for digits in range(15) if abs((x := round(middle, digits)) - middle) < (high - low) / 4), middle)


def _optimum_at(world: World, name: str, value: float, checkpoint: Checkpoint) -> Snapshot:
    view = View(source="optimum")
    snapshot = Exact(compile_world(with_parameter(world, name, value)), view, checkpoint).snapshot(view)
    return replace(snapshot, caption=tr("What if: v* with {name} = {x}", name=tr(_PARAMETERS[name][0]), x=exact(value)))


class SweepPage(TheoryPage):
    def __init__(self, studio: Studio) -> None:
        super().__init__(studio, tr("Ranges with one optimal policy"))
        self._sweep: ParameterSweep | None = None
        self._ranges: list[tuple[float, float]] = []
        self._chosen: int | None = None
        self._preview: Snapshot | None = None
        self.preview_job = Job(self)
        self.preview_job.done.connect(self._show_preview)
        self.preview_job.failed.connect(self.show_message)

        labels = {name: tr(label) for name, (label, *_) in _PARAMETERS.items()}
        self.parameter = Choice(tr("The parameter to sweep"), labels)
        self.low = self.number_field(tr("The start of the range"), 0, -MAX_REWARD, MAX_REWARD)
        self.high = self.number_field(tr("The end of the range"), 1, -MAX_REWARD, MAX_REWARD)
        self._add_plot()
        self.column.addWidget(self.parameter)
        self.column.addLayout(row(text_label(tr("From")), self.low, text_label(tr("to")), self.high, None, spacing=8))
        self.column.addWidget(text_label(self.plot.accessibleName(), faint=True, wraps=False))
        self.column.addWidget(self.plot, 1)
        self.column.addWidget(self.sheet, 1)

        self.parameter.picked.connect(self._open_parameter)
        self.sheet.selectionModel().currentChanged.connect(self._choose_row)
        self.sheet.clicked.connect(self._choose_row)
        studio.session.opened.connect(self._suit_world)
        self._suit_world()

    def _add_plot(self) -> None:
        theme = self.studio.theme
        self.plot = SidePlot(self.studio, tr("The start's optimal value"))
        self.plot.set_axes(x_is_whole=False)
        self.plot.setToolTip(tr("Click a range to see its policy on the grid"))
        self.plot.setCursor(Qt.CursorShape.PointingHandCursor)
        self.plot.clicked.connect(self._choose_at)
        tint = QColor(theme.accent)
        tint.setAlphaF(0.25)
        self._band = pyqtgraph.LinearRegionItem(movable=False, brush=tint, pen=pyqtgraph.mkPen(None))
        self._marks = pyqtgraph.VTickGroup(pen=theme.faint)
        for item in (self._band, self._marks):
            self.plot.addItem(item, ignoreBounds=True)
        self._band.hide()

    def _suit_world(self) -> None:
        # At γ = 1 it is the cost of a step that shapes the policy.
        self._open_parameter("floor" if self.studio.session.world.gamma == 1 else "gamma")

    def _open_parameter(self, name: str) -> None:
        self.parameter.show_value(name)
        self.low.show_value(_PARAMETERS[name][1])
        self.high.show_value(_PARAMETERS[name][2])
        self._on_change()

    def question(self, world: World) -> Question:
        return sweep_parameter, world, self.parameter.value, self.low.value, self.high.value

    def refresh(self) -> None:
        if self._preview and self.studio.session.snapshot is not self._preview:
            self._choose(None)  # The run has taken the grid back.
        super().refresh()

    def expire(self) -> None:
        self._sweep = None
        self._choose(None)
        super().expire()

    def hideEvent(self, event: QHideEvent) -> None:
        self._choose(None)
        super().hideEvent(event)

    def show_message(self, text: str) -> None:
        self.plot.draw()
        self._marks.setXVals([])
        super().show_message(text)

    def show_answer(self, answer: ParameterSweep) -> None:
        self._sweep = answer
        self._ranges = list(pairwise([float(answer.xs[0]), *answer.changes.tolist(), float(answer.xs[-1])]))
        self.plot.draw(Line(answer.xs, answer.start_values, self.studio.theme.lines[0], width=2.5))
        self._marks.setXVals(answer.changes.tolist())
        self._show_ranges(answer)

    def _show_ranges(self, sweep: ParameterSweep) -> None:
        if len(sweep.changes):
            heading = tr("Changes of policy: {count:,}. Click a range to see its policy.", count=len(sweep.changes))
        else:
            heading = tr("The optimal policy does not change inside this range.")
        rows = [note(heading)]
        for index, (low, high) in enumerate(self._ranges):
            is_chosen = index == self._chosen
            spelled = number if number(low) != number(high) else _finely
            at = tr("shown at {x}", x=exact(_plainest_within(low, high))) if is_chosen else ""
            rows.append(Row("", f"{spelled(low)}  …  {spelled(high)}", at, marked=is_chosen, ruled=not index))
        if not sweep.complete:
            rows.append(note(tr("There are more changes than these. Sweep a narrower range to find them."), True))
        if not np.isfinite(sweep.start_values).all():
            rows.append(note(tr("Where the curve is missing, the start's value is not finite."), True))
        if not self.studio.session.world.is_start.any():
            rows.append(note(tr("No start is painted, so the start's value is the mean over the states."), True))
        self.show_rows(rows)

    def _choose_at(self, x: float) -> None:
        if self._sweep:
            self._choose(int(np.searchsorted(self._sweep.changes, x)))

    def _choose_row(self, index: Index) -> None:
        if self._sweep:
            self._choose(index.row() - 1 if 0 < index.row() <= len(self._ranges) else None)

    def _choose(self, index: int | None) -> None:
        if index == self._chosen:
            return
        self._chosen = index
        self._band.setVisible(index is not None)
        if self._sweep:
            self._show_ranges(self._sweep)
        if self._sweep and index is not None:
            self._band.setRegion(self._ranges[index])
            self.sheet.scrollTo(self.sheet.model().index(index + 1, 0))
            value = _plainest_within(*self._ranges[index])
            self.preview_job.start(partial(_optimum_at, self.studio.session.world, self._sweep.name, value))
        else:
            self.preview_job.cancel()
            preview = self._preview
            self._preview = None
            if preview and self.studio.session.snapshot is preview:
                self.studio.session.show_instead(None)

    def _show_preview(self, snapshot: Snapshot) -> None:
        self._preview = snapshot
        self.studio.session.show_instead(snapshot)


def _finely(value: float) -> str:
    """For the ends of a range that `number` cannot tell apart."""
    return exact(round(value, 6))
