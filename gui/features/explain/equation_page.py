"""A cell's Bellman equation: in symbols, then with this moment's numbers."""

import math

import numpy as np

from engine.language import tr
from engine.mdp.equation import Equation
from engine.runs.snapshot import Snapshot
from engine.world.rules import Action, Position
from gui.features.explain.equation_rows import accuracy_note, action_rows, q_rows, value_rows
from gui.features.explain.formula import Formula
from gui.features.explain.notation import action_name, difference, number, state_name
from gui.features.explain.sheet import Row, note
from gui.features.explain.sheet_page import SnapshotPage
from gui.state.studio import Studio
from gui.widgets.controls import Choice
from gui.widgets.layouts import row, text_label
from gui.words import holding_text

_Q = r"{q}(s,a)=\sum_r p(r|s,a)\,r+\gamma\sum_{{s'}}p(s'|s,a)\,{v}(s')"
# By whether the equation is π-weighted.
_Q_FORMULA = {False: _Q.format(q="q", v="v"), True: _Q.format(q=r"q_\pi", v=r"v_\pi")}
_V_FORMULA = {False: r"v(s)=\underset{a}{\mathrm{max}}\;q(s,a)", True: r"v_\pi(s)=\sum_a\pi(a|s)\,q_\pi(s,a)"}


class EquationPage(SnapshotPage):
    def __init__(self, studio: Studio) -> None:
        super().__init__(studio, tr("The equation with its numbers"))
        self._actions: tuple[Action, ...] = ()
        self.title = text_label(wraps=False)
        self.formula = Formula()
        self.subject = Choice(tr("Value to explain"), {None: "v(s)"}, tr("Explain the state's value, or one action's"))
        self.subject.setSizeAdjustPolicy(Choice.SizeAdjustPolicy.AdjustToContents)
        self.subject.picked.connect(self._on_change)
        self.column.addLayout(row(self.title, None, self.subject))
        self.column.addWidget(self.formula)
        self.column.addWidget(self.sheet, 1)
        self._show_symbols(weighted=False)

    def show_snapshot(self, snapshot: Snapshot) -> None:
        world = snapshot.world
        equation = snapshot.equation
        cell = self.studio.display.view.cell
        if world.rules.actions != self._actions:
            self._actions = world.rules.actions
            qs = {index: f"q(s, {action_name(world, action)})" for index, action in enumerate(self._actions)}
            self.subject.set_options({None: "v(s)", **qs})
        if cell is None or not world.contains(cell):
            self.show_message(tr("Select a cell to see its equation with numbers."))
        elif not world.is_state[cell]:
            self.show_message(tr("A wall or a cliff is not a state, so it has no value."))
        elif not snapshot.mdp.is_state[state := snapshot.state_at(cell)]:
            self.show_message(
                tr("An untaken item or a locked door is not a state. Choose what is taken, above the grid.")
            )
        elif not world.can_act[cell]:
            self.show_message(tr("The episode ends in {s}, so its value is 0.", s=state_name(world, state)))
        elif equation is None or equation.cell != cell:
            self.expire()
        else:
            self._show_symbols(equation.is_weighted)
            self.show_rows(equation_rows(snapshot, equation, self.subject.value))

    def _show_symbols(self, weighted: bool) -> None:
        self.title.setText(tr("Bellman equation of π") if weighted else tr("Bellman optimality equation"))
        lines = _V_FORMULA[weighted], _Q_FORMULA[weighted]
        self.formula.set_lines(*(lines if self.subject.value is None else reversed(lines)))


def equation_rows(snapshot: Snapshot, equation: Equation, action: int | None) -> list[Row]:
    """For v(s), or for one action's q."""
    world = snapshot.world
    cell = equation.cell
    area = snapshot.area
    holding = [note(holding_text(world, snapshot.held))] * bool(world.items)
    if action is None:
        on_grid = _beside_the_grid(snapshot, cell, equation.value, snapshot.values[equation.state])
        return [*holding, *value_rows(world, equation), *on_grid, *action_rows(world, equation)]
    each = next((each for each in equation.actions if each.action == world.rules.actions[action]), None)
    if each is None:
        return [note(tr("This state does not allow that action."))]
    total, outcomes = q_rows(world, equation, each)
    if area.contains(cell) and not (snapshot.is_table and np.isnan(snapshot.q).all()):
        q = snapshot.q[cell[0] - area.top, cell[1] - area.left, action]
        total += _beside_the_grid(snapshot, cell, each.q, q, is_q=True)
    return holding + total + outcomes


def _beside_the_grid(
    snapshot: Snapshot, cell: Position, result: float, on_grid: float, is_q: bool = False
) -> list[Row]:
    """The grid's number, and why it can differ from the equation's."""
    if not snapshot.is_known[snapshot.state_at(cell)]:
        return [note(tr("The learner has not visited this cell yet."))]
    shown = Row(tr("On the grid"), "", number(on_grid), cell, indent=1)
    if not math.isfinite(on_grid):
        return [shown, note(snapshot.message)]
    if snapshot.moment is None and not snapshot.is_table:
        return [shown, *accuracy_note(result, on_grid)]
    gap = Row(tr("Difference"), "", number(difference(result, on_grid)), indent=1)
    if snapshot.moment is None:
        return [
            shown,
            gap,
            note(tr("This applies the equation to the answer's own values. Exact ones would not change.")),
        ]
    why = snapshot.moment.algorithm.equation_note(of_q=is_q)
    return [shown, gap, note(why)] if why else [shown]
