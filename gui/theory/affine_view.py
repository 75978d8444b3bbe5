"""r → ar + b: the predicted values beside the actual ones, before the edit is made."""

from functools import partial
from itertools import compress

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QPushButton

from engine.language import tr
from engine.theory.affine import AffineEffect, affine_effect
from engine.world.rules import MAX_REWARD
from engine.world.world import World
from gui.explain.notation import arrows, number, state_name
from gui.explain.sheet import Row, note
from gui.theory.view import NumberBox, TheoryView, Work

_MOST_LISTED = 200


class AffineView(TheoryView):
    applied = Signal(object)  # the new World

    def __init__(self) -> None:
        super().__init__(tr("Predicted and actual values"), r"r\to ar+b\qquad v^*\to a\,v^*+\frac{b}{1-\gamma}")
        self._effect: AffineEffect | None = None
        self.a = NumberBox(tr("The factor a, above 0"), 2, 1e-6, MAX_REWARD, 0.5)
        self.b = NumberBox(tr("The amount b, added to every step"), 1, -MAX_REWARD, MAX_REWARD, 0.5)
        self.apply = QPushButton(tr("Apply"))
        self.apply.setToolTip(tr("Change the world's rewards. Undo takes it back."))
        self.add_controls("a", self.a, "b", self.b, self.apply)
        self.column.addWidget(self.sheet, 1)
        self.a.valueChanged.connect(self.asked)
        self.b.valueChanged.connect(self.asked)
        self.apply.clicked.connect(self._apply)

    def work(self, world: World) -> Work:
        return partial(affine_effect, world, self.a.value(), self.b.value())

    def _apply(self) -> None:
        assert self._effect
        self.applied.emit(self._effect.after.mdp.world)

    def show_instead(self, text: str) -> None:
        self._effect = None
        self.apply.setEnabled(False)
        super().show_instead(text)

    def show_result(self, result: AffineEffect) -> None:
        self._effect = result
        self.apply.setEnabled((result.a, result.b) != (1, 0))
        self.sheet.show_rows([*_verdict(result), *_changed_cells(result), *_values(result)])


def _verdict(effect: AffineEffect) -> list[Row]:
    count, mdp = len(effect.changed), effect.before.mdp
    verdict = tr("The best actions change in {count:,} of the states.", count=count)
    predicted = tr("none") if effect.predicted is None else number(mdp.start_value(effect.predicted))
    rows = [
        Row(text=verdict if count else tr("The optimal policy stays the same."), marked=True, wraps=True),
        note(effect.reason),
        Row(tr("The start's value"), strong=True, ruled=True),
        Row(tr("Before"), "", number(mdp.start_value(effect.before.values)), indent=1),
        Row(tr("Predicted"), "", predicted, indent=1),
        Row(tr("Actual"), "", number(mdp.start_value(effect.after.values)), indent=1),
    ]
    if effect.predicted is not None:
        rows.append(Row(tr("Largest miss in any state"), "", number(effect.largest_miss), indent=1))
    return rows + [note(effect.after.message)] * bool(effect.after.message)


def _changed_cells(effect: AffineEffect) -> list[Row]:
    world, rows = effect.before.mdp.world, []
    for cell in effect.changed[:_MOST_LISTED]:
        was, now = (arrows(compress(world.rules.actions, each.best[cell])) for each in (effect.before, effect.after))
        position = world.position(cell)
        rows.append(Row(state_name(world, position), columns=(was, now), cell=position, indent=1))
    heading = Row(tr("Best actions"), columns=(tr("Before"), tr("After")), strong=True, ruled=True)
    return [heading, *rows, *_more(len(effect.changed))] if rows else []


def _values(effect: AffineEffect) -> list[Row]:
    world, acting = effect.before.mdp.world, effect.before.mdp.model.acting
    tables = {tr("Before"): effect.before.values, tr("Predicted"): effect.predicted, tr("Actual"): effect.after.values}
    shown = {name: table for name, table in tables.items() if table is not None}
    rows = [Row("v*", columns=tuple(shown), strong=True, ruled=True)]
    for cell in acting[:_MOST_LISTED]:
        position, numbers = world.position(cell), tuple(number(table[cell]) for table in shown.values())
        rows.append(Row(state_name(world, position), columns=numbers, cell=position, indent=1))
    return rows + _more(len(acting))


def _more(count: int) -> list[Row]:
    return [note(tr("… and {count:,} more", count=count - _MOST_LISTED))] if count > _MOST_LISTED else []
