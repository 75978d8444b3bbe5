"""A cell's Bellman equation: in symbols, then with this moment's numbers."""

import math

from PySide6.QtWidgets import QComboBox, QHBoxLayout, QLabel, QVBoxLayout, QWidget

from engine.algorithms.planning import Planner
from engine.language import tr
from engine.runs.snapshot import Snapshot
from engine.world.rules import Position
from gui.explain.equation_rows import action_rows, q_rows, value_rows
from gui.explain.formula import Formula
from gui.explain.notation import action_name, difference, number, state_name
from gui.explain.sheet import Row, Sheet, note

_Q = r"{q}(s,a)=\sum_r p(r|s,a)\,r+\gamma\sum_{{s'}}p(s'|s,a)\,{v}(s')"
# By whether the equation is π-weighted.
_Q_FORMULA = {False: _Q.format(q="q", v="v"), True: _Q.format(q=r"q_\pi", v=r"v_\pi")}
_V_FORMULA = {False: r"v(s)=\underset{a}{\mathrm{max}}\;q(s,a)", True: r"v_\pi(s)=\sum_a\pi(a|s)\,q_\pi(s,a)"}


class EquationView(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._shown: Snapshot | None = None
        self.title = QLabel(wordWrap=True)
        self.subject = QComboBox()
        self.subject.setToolTip(tr("Explain the state's value, or one action's"))
        self.subject.setAccessibleName(tr("Value to explain"))
        self.subject.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.subject.activated.connect(self._refresh)
        self.formula = Formula()
        self.sheet = Sheet(tr("The equation with its numbers"))
        top, layout = QHBoxLayout(), QVBoxLayout(self)
        top.addWidget(self.title, 1)
        top.addWidget(self.subject)
        layout.addLayout(top)
        layout.addWidget(self.formula)
        layout.addWidget(self.sheet, 1)
        self.show_message(tr("Select a cell to see its equation with numbers."))

    def show_message(self, text: str) -> None:
        self._shown = None
        self.subject.setEnabled(False)
        self._show_symbols(weighted=False)
        self.sheet.show_rows([note(text)])

    def show_snapshot(self, snapshot: Snapshot, cell: Position | None) -> None:
        world, equation = snapshot.world, snapshot.equation
        if cell and world.contains(cell) and not world.is_state[cell]:
            self.show_message(tr("A wall or a cliff is not a state, so it has no value."))
        elif equation is None:
            self.show_message(tr("Select a cell to see its equation with numbers."))
        elif not equation.actions:
            self.show_message(tr("The episode ends in {s}, so its value is 0.", s=state_name(world, equation.cell)))
        else:
            self._shown = snapshot
            self._offer(["v(s)", *(f"q(s, {action_name(world, action)})" for action in world.rules.actions)])
            self._refresh()

    def _offer(self, subjects: list[str]) -> None:
        self.subject.setEnabled(True)
        if subjects != [self.subject.itemText(index) for index in range(self.subject.count())]:
            self.subject.clear()
            self.subject.addItems(subjects)

    def _show_symbols(self, weighted: bool) -> None:
        self.title.setText(tr("Bellman equation of π") if weighted else tr("Bellman optimality equation"))
        lines = _V_FORMULA[weighted], _Q_FORMULA[weighted]
        self.formula.set_lines(*(reversed(lines) if self.subject.currentIndex() > 0 else lines))

    def _refresh(self) -> None:
        assert self._shown and self._shown.equation
        snapshot, world, equation = self._shown, self._shown.world, self._shown.equation
        action, cell, area = self.subject.currentIndex() - 1, equation.cell, snapshot.area
        if action < 0:
            total, terms = value_rows(world, equation), action_rows(world, equation)
            total += _beside_the_grid(snapshot, cell, equation.value, snapshot.values[world.index(cell)])
        else:
            total, terms = q_rows(world, equation, action)
            if area.contains(cell):
                on_grid = snapshot.q[cell[0] - area.top, cell[1] - area.left, action]
                total += _beside_the_grid(snapshot, cell, equation.actions[action].q, on_grid)
        self._show_symbols(equation.is_weighted)
        self.sheet.show_rows(total + terms)


def _beside_the_grid(snapshot: Snapshot, cell: Position, result: float, on_grid: float) -> list[Row]:
    """The grid's number, and why it can differ from the equation's."""
    shown = Row(tr("On the grid"), "", number(on_grid), cell, indent=1)
    if not math.isfinite(on_grid):
        return [shown, note(snapshot.message)]
    if snapshot.moment is None:
        return [shown]
    gap = Row(tr("Difference"), "", number(difference(result, on_grid)), indent=1)
    if isinstance(snapshot.moment.algorithm, Planner):
        return [shown, gap, note(tr("A backup writes the result into the grid."))]
    return [shown, gap, note(tr("The learner does not know p. This applies it to the learner's estimates."))]
