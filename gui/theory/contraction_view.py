"""Value iteration from two initial values: their distance, under its bound."""

from functools import partial

import numpy as np
import pyqtgraph
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QCheckBox

from engine.exact.iteration import Checkpoint
from engine.language import tr
from engine.mdp.compiler import compile_world
from engine.theory.contraction import Contraction, contraction, random_values
from engine.world.rules import MAX_REWARD
from engine.world.world import World
from gui.explain.notation import number
from gui.explain.sheet import Row, note
from gui.theory.plot import Plot
from gui.theory.view import NumberBox, TheoryView, Work

MOST_SWEEPS = 1000


def _iterate(
    world: World, first: float, second: float, random: bool, sweeps: int, checkpoint: Checkpoint
) -> Contraction:
    mdp = compile_world(world)
    return contraction(mdp, first, random_values(mdp, second) if random else second, sweeps, checkpoint)


class _DistancePlot(Plot):
    def __init__(self) -> None:
        super().__init__(tr("The distance and its bound, by sweep"))
        self.canvas.setLabel("bottom", "k")
        self.legend = self.canvas.addLegend(offset=(-1, 1))
        self.bound = self.canvas.plot(antialias=True, name=tr("bound"))
        self.distance = self.canvas.plot(antialias=True, name=tr("distance"))

    def restyle(self, ink: QColor, accent: QColor) -> None:
        super().restyle(ink, accent)
        self.bound.setPen(pyqtgraph.mkPen(ink, width=1.5, style=Qt.PenStyle.DashLine))
        self.distance.setPen(pyqtgraph.mkPen(accent, width=2.5))
        self.bound.setZValue(1)
        for _, label in self.legend.items:
            label.item.setFont(self.font())
            label.setText(label.text, color=ink)


class ContractionView(TheoryView):
    def __init__(self) -> None:
        bound = r"‖u_k-w_k‖_\infty\leq\gamma^k\,‖u_0-w_0‖_\infty"
        super().__init__(tr("The distance and its bound, by sweep"), bound)
        self.first = NumberBox(tr("The first run's initial value"), 0, -MAX_REWARD, MAX_REWARD)
        self.second = NumberBox(tr("The second run's initial value"), 10, -MAX_REWARD, MAX_REWARD)
        self.random = QCheckBox(tr("random"))
        self.random.setChecked(True)
        self.random.setToolTip(tr("Give each state its own initial value, between −w₀ and w₀"))
        self.sweeps = NumberBox(tr("Sweeps of value iteration"), 30, 1, MOST_SWEEPS, 10, decimals=0)
        self.logarithmic = QCheckBox(tr("Log scale"))
        self.logarithmic.setToolTip(tr("On a log scale the bound is a straight line"))
        self.plot = _DistancePlot()
        self.add_controls("u₀", self.first, "w₀", self.second, self.random)
        self.add_controls(tr("Sweeps"), self.sweeps, self.logarithmic)
        self.column.addWidget(self.plot, 3)
        self.column.addWidget(self.sheet, 2)
        for changed in (
            self.first.valueChanged,
            self.second.valueChanged,
            self.sweeps.valueChanged,
            self.random.toggled,
        ):
            changed.connect(self.asked)
        self.logarithmic.toggled.connect(self._set_scale)

    def work(self, world: World) -> Work:
        starts = self.first.value(), self.second.value(), self.random.isChecked()
        return partial(_iterate, world, *starts, int(self.sweeps.value()))

    def _set_scale(self, logarithmic: bool) -> None:
        self.plot.canvas.setLogMode(y=logarithmic)

    def show_result(self, result: Contraction) -> None:
        distances, bounds = result.distances, result.bounds
        self.plot.distance.setData(np.arange(len(distances)), distances)
        self.plot.bound.setData(np.arange(len(bounds)), bounds)
        if result.gamma < 1:
            rows = [note(tr("Each sweep of value iteration multiplies the largest gap between two runs by γ or less."))]
        else:
            rows = [note(tr("At γ = 1 the distance cannot grow, but nothing forces it to shrink."))]
        if result.met:
            rows.append(note(tr("From k = {k} on, the two are equal but for rounding.", k=len(distances))))
        rows.append(Row("k", columns=(tr("distance"), tr("bound")), strong=True, ruled=True))
        rows += [Row(str(k), columns=(number(distances[k]), number(bounds[k]))) for k in range(len(distances))]
        self.sheet.show_rows(rows)

    def show_instead(self, text: str) -> None:
        self.plot.distance.setData([], [])
        self.plot.bound.setData([], [])
        super().show_instead(text)
