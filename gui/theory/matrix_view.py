"""v = r_π + γ P_π v, with a world's numbers."""

from functools import partial

import numpy as np
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QStackedWidget, QWidget

from engine.algorithms.base import subscript
from engine.exact.iteration import Checkpoint
from engine.exact.solver import solve
from engine.language import tr
from engine.mdp.compiler import compile_world
from engine.theory.matrix import IMAGE_SIDE, MOST_WRITTEN_STATES, MatrixForm, matrix_form
from engine.world.rules import Position
from engine.world.world import World
from gui.explain.notation import exact, factor, number
from gui.explain.sheet import Row, note
from gui.theory.matrix_image import MatrixImage
from gui.theory.matrix_table import MatrixTable
from gui.theory.view import TheoryView, Work, choice_box


def _form(world: World, painted: bool, checkpoint: Checkpoint) -> MatrixForm:
    mdp = compile_world(world)
    if painted:
        return matrix_form(mdp, world.painted_policy(), checkpoint)
    return matrix_form(mdp, np.eye(mdp.model.actions)[solve(mdp, checkpoint=checkpoint).policy], checkpoint)


class MatrixView(TheoryView):
    pointed = Signal(object)  # a Position, or None
    chosen = Signal(object)  # a Position

    def __init__(self) -> None:
        formula = r"v_\pi=r_\pi+\gamma P_\pi v_\pi\qquad v_\pi=(I-\gamma P_\pi)^{-1}r_\pi"
        super().__init__(tr("The row's equation"), formula)
        self._form: MatrixForm | None = None
        self._selected: Position | None = None
        self._hovered: Position | None = None
        self._policy_chosen = False
        policies = {"optimal": tr("Optimal policy"), "painted": tr("Painted policy")}
        self.policy = choice_box(tr("The policy π. Unpainted cells act at random."), policies)
        shapes = {"numbers": tr("P as numbers"), "image": tr("P as an image"), "inverse": "(I − γP)⁻¹"}
        self.shape = choice_box(tr("The matrix to show"), shapes)
        self.table, self.image, self._blank, self._stack = MatrixTable(), MatrixImage(), QWidget(), QStackedWidget()
        for page in (self._blank, self.table, self.image):
            self._stack.addWidget(page)
        self.add_controls(self.policy, self.shape)
        self.column.addWidget(self._stack, 5)
        self.column.addWidget(self.sheet, 2)

        self.policy.activated.connect(self._choose_policy)
        self.shape.activated.connect(self._show_matrix)
        self.sheet.pointed.connect(self.pointed)
        for page in (self.table, self.image):
            page.pointed.connect(self._point_at)
            page.chosen.connect(self._choose)

    def work(self, world: World) -> Work:
        if not self._policy_chosen:
            self.policy.setCurrentIndex(int("policy" in world.layers))
        return partial(_form, world, self.policy.currentData() == "painted")

    def show_result(self, result: MatrixForm) -> None:
        self._form = result
        self.shape.setEnabled(len(result.cells) <= MOST_WRITTEN_STATES)
        self._show_matrix()

    def show_instead(self, text: str) -> None:
        self._form = None
        self._stack.setCurrentWidget(self._blank)
        super().show_instead(text)

    def follow(self, selected: Position | None, hovered: Position | None) -> None:
        """Lights the row of a cell on the grid."""
        if (selected, hovered) != (self._selected, self._hovered):
            self._selected, self._hovered = selected, hovered
            self._light(self._followed_state(), reveal=not self.table.underMouse())

    def _choose_policy(self) -> None:
        self._policy_chosen = True
        self.asked.emit()

    def _shape(self) -> str:
        return str(self.shape.currentData()) if self.shape.isEnabled() else "image"

    def _show_matrix(self) -> None:
        if (form := self._form) is None:
            return
        if self._shape() == "image":
            self.image.show_image(form.image, len(form.cells))
            self._stack.setCurrentWidget(self.image)
        elif (matrix := form.inverse if self._shape() == "inverse" else form.transitions.toarray()) is None:
            self._stack.setCurrentWidget(self._blank)
        else:
            names = [_name(form, state) for state in range(len(form.cells))]
            self.table.show_numbers(names, form.solution.values[form.cells], form.rewards, matrix)
            self._stack.setCurrentWidget(self.table)
        self._light(self._followed_state(), reveal=True)

    def _followed_state(self) -> int | None:
        form = self._form
        cells = [cell for cell in (self._hovered, self._selected) if form and cell and form.mdp.world.contains(cell)]
        states = (form.state_of(form.mdp.world.index(cell)) for cell in cells if form)
        return next((state for state in states if state is not None), None)

    def _point_at(self, state: int | None) -> None:
        if self._form:
            self._light(self._followed_state() if state is None else state, reveal=False)
            self.pointed.emit(None if state is None else _position(self._form, state))

    def _choose(self, state: int) -> None:
        if self._form and (cell := _position(self._form, state)):
            self._selected = cell
            self._light(state, reveal=False)
            self.chosen.emit(cell)

    def _light(self, state: int | None, reveal: bool) -> None:
        if (form := self._form) is None:
            return
        self.table.light(state, reveal)
        self.image.light(state)
        rows = [note(tr("Point at a row, or select a cell."))] if state is None else _row_equation(form, state)
        notes = [form.note]
        if self._shape() == "inverse" and form.inverse is not None:
            notes.append(tr("Each entry counts the discounted visits to its column's state, from its row's."))
        elif self._shape() == "inverse" and not form.endless.any():
            notes.append(tr("I − γP is too close to having no inverse for its numbers to be trusted."))
        if len(form.cells) > IMAGE_SIDE:
            notes.append(
                tr("{count:,} states: each dot of the image stands for a block of them.", count=len(form.cells))
            )
        self.sheet.show_rows(rows + [note(text, ruled=True) for text in notes if text])


def _position(form: MatrixForm, state: int) -> Position | None:
    return None if form.cells[state] == form.mdp.end else form.mdp.world.position(form.cells[state])


def _name(form: MatrixForm, state: int) -> str:
    return f"s{subscript(state + 1)}" if _position(form, state) else tr("end")


def _row_equation(form: MatrixForm, state: int) -> list[Row]:
    cell, gamma, chances = _position(form, state), form.mdp.world.gamma, form.row(state)
    expected = sum(float(chance) * form.value(to) for to, chance in chances.items())
    working = f"{number(form.rewards[state])} + {exact(gamma)} × {factor(expected)}"
    rows = [Row(f"v({_name(form, state)}) =", working, f"= {number(form.value(state))}", cell, strong=True)]
    for to, chance in chances.items():
        product = f"{number(chance)} × {factor(form.value(to))}", f"= {number(chance * form.value(to))}"
        rows.append(Row(f"p × v({_name(form, to)})", *product, _position(form, to), indent=1))
    return rows
