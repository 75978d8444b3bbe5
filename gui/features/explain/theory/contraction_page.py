"""Value iteration from two initial values: their distance, under its bound."""

import numpy as np
from PySide6.QtWidgets import QLabel

from engine.exact.iteration import Checkpoint
from engine.language import tr
from engine.limits import MAX_REWARD
from engine.mdp.compiler import compile_world
from engine.theory.contraction import Contraction, contraction, random_values
from engine.world.world import World
from gui.charts.plot import Line, key_text
from gui.features.explain.notation import number
from gui.features.explain.sheet import Row, note
from gui.features.explain.theory.page import Question, SidePlot, TheoryPage
from gui.state.studio import Studio
from gui.widgets.layouts import row, text_label
from gui.widgets.settings_form import check_box

MOST_SWEEPS = 1000


def _iterate(
    world: World, first: float, second: float, random: bool, sweeps: int, checkpoint: Checkpoint
) -> Contraction:
    mdp = compile_world(world)
    return contraction(mdp, first, random_values(mdp, second) if random else second, sweeps, checkpoint)


class ContractionPage(TheoryPage):
    def __init__(self, studio: Studio) -> None:
        name = tr("The distance and its bound, by sweep")
        super().__init__(studio, name, r"‖u_k-w_k‖_\infty\leq\gamma^k\,‖u_0-w_0‖_\infty")
        self.first = self.number_field(tr("The first run's initial value"), 0, -MAX_REWARD, MAX_REWARD)
        self.second = self.number_field(tr("The second run's initial value"), 10, -MAX_REWARD, MAX_REWARD)
        self.sweeps = self.number_field(tr("Sweeps of value iteration"), 30, 1, MOST_SWEEPS, whole=True)
        self.random = check_box(tr("random"), tr("Give each state its own initial value, between −w₀ and w₀"))
        self.random.setChecked(True)
        self.random.toggled.connect(self._on_change)
        self.logarithmic = check_box(tr("Log scale"), tr("On a log scale the bound is a straight line"))
        self.logarithmic.toggled.connect(self._draw)
        self.plot = SidePlot(studio, name)
        self._key = QLabel()
        self._lines: list[Line] = []
        self.column.addLayout(row(text_label("u₀"), self.first, None, text_label("w₀"), self.second, self.random))
        self.column.addLayout(row(text_label(tr("Sweeps"), wraps=False), self.sweeps, None, self.logarithmic))
        self.column.addWidget(self._key)
        self.column.addWidget(self.plot, 1)
        self.column.addWidget(self.sheet, 1)

    def question(self, world: World) -> Question:
        return _iterate, world, self.first.value, self.second.value, self.random.isChecked(), self.sweeps.value

    def show_answer(self, answer: Contraction) -> None:
        distances = answer.distances
        bounds = answer.bounds
        theme = self.studio.theme
        sweeps = np.arange(len(distances), dtype=np.float64)
        self._lines = [
            Line(sweeps, distances, theme.lines[0], tr("distance"), 4),  # wide, as the bound can lie on it
            Line(sweeps, bounds, theme.text, tr("bound"), 1.5, is_dashed=True),
        ]
        self._key.setText(key_text(self._lines))
        self._draw()
        if answer.gamma < 1:
            rows = [note(tr("Each sweep of value iteration multiplies the largest gap between two runs by γ or less."))]
        else:
            rows = [note(tr("At γ = 1 the distance cannot grow, but nothing forces it to shrink."))]
        if answer.met:
            rows.append(note(tr("From k = {k} on, the two are equal but for rounding.", k=len(distances))))
        rows.append(Row("k", columns=(tr("distance"), tr("bound")), strong=True, ruled=True))
        rows += [Row(str(k), columns=(number(distances[k]), number(bounds[k]))) for k in range(len(distances))]
        self.show_rows(rows)

    def show_message(self, text: str) -> None:
        self._lines = []
        self._draw()
        super().show_message(text)

    def _draw(self) -> None:
        self.plot.set_axes(self.logarithmic.isChecked())
        self.plot.draw(*self._lines)
