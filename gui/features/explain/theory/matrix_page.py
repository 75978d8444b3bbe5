"""v = r_π + γ P_π v, with a world's numbers."""

import numpy as np
from PySide6.QtWidgets import QSizePolicy, QStackedWidget, QWidget

from engine.algorithms.core.algorithm import subscript
from engine.exact.iteration import Checkpoint
from engine.exact.solver import solve
from engine.language import tr
from engine.mdp.compiler import compile_world
from engine.runs.snapshot import shown_holding
from engine.theory.matrix import IMAGE_SIDE, MOST_WRITTEN_STATES, MatrixForm, matrix_form
from engine.world.edits import Area
from engine.world.rules import Position
from engine.world.world import World
from gui.features.explain.equation_rows import accuracy_note
from gui.features.explain.notation import exact, factor, number
from gui.features.explain.sheet import Row, note
from gui.features.explain.theory.matrix_image import MatrixImage
from gui.features.explain.theory.matrix_table import MatrixTable
from gui.features.explain.theory.page import Question, TheoryPage
from gui.state.studio import Studio
from gui.widgets.controls import Choice
from gui.widgets.layouts import row


def _form(world: World, painted: bool, checkpoint: Checkpoint) -> MatrixForm:
    mdp = compile_world(world)
    if painted:
        return matrix_form(mdp, mdp.given_policy(), checkpoint)
    return matrix_form(mdp, np.eye(mdp.model.actions)[solve(mdp, checkpoint=checkpoint).policy], checkpoint)


class MatrixPage(TheoryPage):
    def __init__(self, studio: Studio) -> None:
        formula = r"v_\pi=r_\pi+\gamma P_\pi v_\pi\qquad v_\pi=(I-\gamma P_\pi)^{-1}r_\pi"
        super().__init__(studio, tr("The row's equation"), formula)
        self._form: MatrixForm | None = None
        self._selected: Position | None = None
        self._follows_grid = True  # until the user picks a policy
        policies = {"optimal": tr("Optimal policy"), "painted": tr("Painted policy")}
        self.policy = Choice(tr("The policy π. Unpainted cells act at random."), policies)
        shapes = {"numbers": tr("P as numbers"), "image": tr("P as an image"), "inverse": "(I − γP)⁻¹"}
        self.shape = Choice(tr("The matrix to show"), shapes)
        self.table = MatrixTable()
        self.image = MatrixImage()
        self._blank = QWidget()
        self._stack = QStackedWidget()
        for shown in (self._blank, self.table, self.image):
            self._stack.addWidget(shown)
        self._stack.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.column.addLayout(row(self.policy, self.shape))
        self.column.addWidget(self._stack, 2)
        self.column.addWidget(self.sheet, 1)

        self.policy.picked.connect(self._pick_policy)
        self.shape.picked.connect(self._show_matrix)
        for matrix in (self.table, self.image):
            matrix.pointed.connect(self._point_at)
            matrix.chosen.connect(self._choose)
        studio.display.hovered.connect(self._follow_pointer)
        studio.session.opened.connect(self._follow_grid)

    def question(self, world: World) -> Question:
        if self._follows_grid:
            source = self.studio.display.view.source
            evaluates = self.studio.runner.algorithm.predicts
            painted = evaluates or "policy" in world.layers if source == "run" else source == "painted-policy"
            self.policy.show_value("painted" if painted else "optimal")
        return _form, world, self.policy.value == "painted"

    def refresh(self) -> None:
        super().refresh()
        if self.studio.display.view.cell != self._selected:
            self._selected = self.studio.display.view.cell
            self._light(self._state_at(self._selected), reveal=True)

    def expire(self) -> None:
        self._form = None
        super().expire()

    def show_answer(self, answer: MatrixForm) -> None:
        self._form = answer
        self.shape.setVisible(len(answer.cells) <= MOST_WRITTEN_STATES)
        self._show_matrix()

    def show_message(self, text: str) -> None:
        self._stack.setCurrentWidget(self._blank)
        super().show_message(text)

    def _follow_grid(self) -> None:
        self._follows_grid = True

    def _pick_policy(self) -> None:
        self._follows_grid = False
        self.refresh()

    def _shape(self) -> str:
        return str(self.shape.value) if self._form and len(self._form.cells) <= MOST_WRITTEN_STATES else "image"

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
        self._light(self._state_at(self._selected), reveal=True)

    def _state_at(self, cell: Position | None) -> int | None:
        form = self._form
        if not (form and cell and (world := form.mdp.world).contains(cell)):
            return None
        held = shown_holding(world, self.studio.session.snapshot, self.studio.display.view)
        return form.state_of(world.index(cell, held))

    def _follow_pointer(self, cell: Position | None) -> None:
        """On the grid."""
        if self.isVisible():
            self._light(self._state_at(cell or self._selected), reveal=True)

    def _point_at(self, state: int | None) -> None:
        self._light(self._state_at(self._selected) if state is None else state, reveal=False)
        self.light_up(_position(self._form, state) if self._form and state is not None else None)

    def _choose(self, state: int) -> None:
        self._light(state, reveal=False)
        if self._form and (cell := _position(self._form, state)):
            self._selected = cell
            self.studio.display.select(Area.between(cell, cell))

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
        self.show_rows(rows + [note(text, ruled=True) for text in notes if text])


def _position(form: MatrixForm, state: int) -> Position | None:
    return None if form.cells[state] == form.mdp.space.end else form.mdp.world.position(form.cells[state])


def _name(form: MatrixForm, state: int) -> str:
    return f"s{subscript(state + 1)}" if _position(form, state) else tr("end")


def _row_equation(form: MatrixForm, state: int) -> list[Row]:
    cell = _position(form, state)
    gamma = form.mdp.world.gamma
    chances = form.row(state)
    expected = sum(float(chance) * form.value(to) for to, chance in chances.items())
    working = f"{number(form.rewards[state])} + {exact(gamma)} × {factor(expected)}"
    rows = [Row(f"v({_name(form, state)}) =", working, f"= {number(form.value(state))}", cell, strong=True)]
    for to, chance in chances.items():
        product = f"{number(chance)} × {factor(form.value(to))}", f"= {number(chance * form.value(to))}"
        rows.append(Row(f"p × v({_name(form, to)})", *product, _position(form, to), indent=1))
    return rows + accuracy_note(float(form.rewards[state]) + gamma * expected, form.value(state))
