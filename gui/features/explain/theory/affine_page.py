"""r → ar + b: the predicted values beside the actual ones, before the edit is made."""

from itertools import compress

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QPushButton

from engine.errors import InputError
from engine.language import tr
from engine.limits import MAX_REWARD
from engine.theory.affine import AffineEffect, affine_effect
from engine.world.edits import affine_rewards
from engine.world.world import World
from gui.features.explain.notation import arrows, number, state_name
from gui.features.explain.sheet import Row, note
from gui.features.explain.theory.page import Question, TheoryPage
from gui.state.studio import Studio
from gui.widgets.layouts import described, row, text_label

_MOST_LISTED = 200


class AffinePage(TheoryPage):
    def __init__(self, studio: Studio) -> None:
        formula = r"r\to ar+b\qquad v^*\to a\,v^*+\frac{b}{1-\gamma}"
        super().__init__(studio, tr("Predicted and actual values"), formula)
        # The world that Apply made, and the question behind it, whose answer stays beside the edited world.
        self._applied: tuple[World, Question] | None = None
        self.a = self.number_field(tr("The factor a, above 0"), 2, 0, MAX_REWARD)
        self.b = self.number_field(tr("The amount b, added to every step"), 1, -MAX_REWARD, MAX_REWARD)
        tip = tr("Change the world's rewards. Undo takes it back.")
        self.apply = described(QPushButton(tr("Apply")), tr("Apply"), tip)
        self.apply.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.apply.clicked.connect(self._apply)
        self.state = text_label(faint=True)
        self.column.addLayout(row(text_label("a"), self.a, text_label("b"), self.b, None, self.apply, spacing=6))
        self.column.addWidget(self.state)
        self.column.addWidget(self.sheet, 1)

    def question(self, world: World) -> Question:
        numbers = self.a.value, self.b.value
        if self._applied and self._applied[0].acts_as(world) and self._applied[1][2:] == numbers:
            self.state.setText(tr("Applied. Undo takes it back."))
            return self._applied[1]
        self.state.setText(tr("A preview: the world has not been changed."))
        return affine_effect, world, *numbers

    def _apply(self) -> None:
        if not (self.a.is_acceptable() and self.b.is_acceptable()):
            return
        world = self.studio.session.world
        a = self.a.value or 0
        b = self.b.value or 0
        try:
            edited = affine_rewards(world, a, b)
        except InputError as error:
            self.show_message(str(error))
        else:
            self._applied = edited, (affine_effect, world, a, b)
            self.studio.session.edit("r → ar + b", edited)
            # A run's old values would point the arrows elsewhere, as if the policy had changed.
            self.studio.display.set_view(source="optimum", epsilon=0.0)
            for field in (self.a, self.b):
                field.clearFocus()  # or Undo would undo the typing

    def show_answer(self, answer: AffineEffect) -> None:
        self.show_rows([*_verdict(answer), *_changed_cells(answer), *_values(answer)])


def _verdict(effect: AffineEffect) -> list[Row]:
    count = len(effect.changed)
    mdp = effect.before.mdp
    verdict = tr("The best actions change in {count:,} of the states.", count=count)
    predicted = tr("none") if effect.predicted is None else number(mdp.start_value(effect.predicted))
    rows = [
        Row(text=verdict if count else tr("The optimal policy stays the same."), marked=True, wraps=True),
        note(effect.reason),
        Row(
            tr("The start's value") if mdp.world.is_start.any() else tr("The mean value of the states"),
            strong=True,
            ruled=True,
        ),
        Row(tr("Before"), "", number(mdp.start_value(effect.before.values)), indent=1),
        Row(tr("Predicted"), "", predicted, indent=1),
        Row(tr("Actual"), "", number(mdp.start_value(effect.after.values)), indent=1),
    ]
    if effect.predicted is None:
        rows.append(note(tr("At γ = 1, b/(1 − γ) has no value, so there is no prediction.")))
    else:
        rows.append(Row(tr("Largest miss in any state"), "", number(effect.largest_miss), indent=1))
    return rows + [note(effect.after.message)] * bool(effect.after.message)


def _changed_cells(effect: AffineEffect) -> list[Row]:
    world = effect.before.mdp.world
    rows = []
    for cell in effect.changed[:_MOST_LISTED]:
        was, now = (arrows(compress(world.rules.actions, each.best[cell])) for each in (effect.before, effect.after))
        position = world.position(cell)
        rows.append(Row(state_name(world, cell), columns=(was, now), cell=position, indent=1))
    heading = Row(tr("Best actions"), columns=(tr("Before"), tr("After")), strong=True, ruled=True)
    return [heading, *rows, *_more(len(effect.changed))] if rows else []


def _values(effect: AffineEffect) -> list[Row]:
    world = effect.before.mdp.world
    acting = effect.before.mdp.model.acting
    tables = {tr("Before"): effect.before.values, tr("Predicted"): effect.predicted, tr("Actual"): effect.after.values}
    shown = {name: table for name, table in tables.items() if table is not None}
    rows = [Row("v*", columns=tuple(shown), strong=True, ruled=True)]
    for cell in acting[:_MOST_LISTED]:
        position = world.position(cell)
        numbers = tuple(number(table[cell]) for table in shown.values())
        rows.append(Row(state_name(world, cell), columns=numbers, cell=position, indent=1))
    return rows + _more(len(acting))


def _more(count: int) -> list[Row]:
    return [note(tr("… and {count:,} more", count=count - _MOST_LISTED))] if count > _MOST_LISTED else []
