"""The selected cells: what they hold, and what each action can lead to."""

import math
from functools import partial

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGridLayout, QLabel, QWidget

from engine.language import tr
from engine.limits import MAX_REWARD
from engine.mdp.compiled import CompiledWorld
from engine.world import edits
from engine.world.edits import Target
from engine.world.layers import MAX_WIND, Layer, policy_chances, policy_code, wind_code, wind_parts
from engine.world.rules import ACTIONS, ARROW, Action, Position, Teleport
from engine.world.world import Cell
from gui.panels.page import Page
from gui.state.studio import Studio
from gui.widgets.controls import Choice, NumberField
from gui.widgets.layouts import heading, row, text_label
from gui.widgets.numbers import number
from gui.widgets.settings_form import form
from gui.words import ACTION_NAMES, CELL_NAMES, LAYER_NAMES, action_label, place_name, state_name

_RANGES: dict[Layer, tuple[float, float]] = {
    "reward": (-MAX_REWARD, MAX_REWARD),
    "noise": (0, MAX_REWARD),
    "slip": (0, 1),
}


def outcomes_table(mdp: CompiledWorld, cell: Position) -> str:
    world = mdp.world
    lines = ["<tr><th align=left>a</th><th align=right>p(s′,r|s,a)</th><th>s′</th><th align=right>r</th></tr>"]
    for index, action in enumerate(world.rules.actions):
        for count, (chance, to, reward) in enumerate(sorted(mdp.outcomes(world.index(cell), index), reverse=True)):
            name = state_name(world, None if to == mdp.space.end else world.position(to))
            ending = "" if mdp.model.can_act[to] or to == mdp.space.end else f" ({tr('end')})"
            lines.append(
                f"<tr><td>{'' if count else action_label(action)}</td><td align=right>{number(chance)}</td>"
                f"<td align=center>{name}{ending}</td><td align=right>{number(reward, 6)}</td></tr>"
            )
    return f"<table width=100% cellpadding=1 cellspacing=3>{''.join(lines)}</table>"


class Inspector(Page):
    """A field shows the value of the cell in focus, and sets it in all that are selected."""

    def __init__(self, studio: Studio) -> None:
        super().__init__(studio)
        self._shown: tuple[object, ...] = ()
        self.title = text_label()
        self._body = QWidget()
        self.kind = Choice(tr("Terrain"), {kind: tr(name) for kind, name in CELL_NAMES.items()})
        self.kind.picked.connect(partial(self._paint, "map"))
        self.fields = {
            name: NumberField(tr(LAYER_NAMES[name]), *limits, blank=tr("none")) for name, limits in _RANGES.items()
        }
        for name, field in self.fields.items():
            field.entered.connect(partial(self._paint, name))
        winds: dict[int | None, str] = {None: tr("none"), **{index: action_label(ACTIONS[index]) for index in range(4)}}
        self.wind = Choice(tr("Wind"), winds)
        self.strength = NumberField(tr("Strength"), 1, MAX_WIND, whole=True)
        self.wind.picked.connect(self._set_wind)
        self.strength.entered.connect(self._set_wind)
        self.teleport = NumberField(tr("Teleport's reward"), -MAX_REWARD, MAX_REWARD)
        self.teleport.entered.connect(self._set_teleport)
        self.chances = {
            action: NumberField(f"π({tr(ACTION_NAMES[action])})", 0, 1, blank=tr("none")) for action in ACTIONS
        }
        self._arrows = {action: text_label(ARROW[action], wraps=False) for action in ACTIONS}
        for action, field in self.chances.items():
            self._arrows[action].setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
            field.entered.connect(partial(self._set_chance, action))
        self.outcomes = QLabel(textFormat=Qt.TextFormat.RichText, wordWrap=True)
        self._lay_out()

    def _lay_out(self) -> None:
        self._rows = rows = form()
        rows.addRow(tr("Terrain"), self.kind)
        for name, field in self.fields.items():
            rows.addRow(tr(LAYER_NAMES[name]), field)
        rows.addRow(tr("Wind"), row(self.wind, self.strength))
        rows.addRow(tr("Teleport's reward"), self.teleport)
        rows.addRow(heading(tr("Painted policy")))
        self._policy_grid = QGridLayout()
        rows.addRow(self._policy_grid)
        rows.addRow(heading(tr("Where each action leads")))
        rows.addRow(self.outcomes)
        self._body.setLayout(rows)
        self.column.addWidget(self.title)
        self.column.addWidget(self._body)
        self.column.addStretch()

    def _paint(self, target: Target, value: float | None) -> None:
        if area := self.studio.display.selection:
            world = edits.paint(self.studio.session.world, target, area.slices, np.nan if value is None else value)
            self.studio.session.edit(tr("Paint"), world)

    def _set_wind(self) -> None:
        direction = self.wind.value
        self._paint("wind", None if direction is None else wind_code(direction, int(self.strength.value or 1)))

    def _teleport(self) -> Teleport | None:
        return next(
            (each for each in self.studio.session.world.teleports if each.source == self.studio.display.view.cell), None
        )

    def _set_teleport(self, reward: float) -> None:
        if old := self._teleport():
            self.studio.session.edit(
                tr("Paint"), edits.add_teleport(self.studio.session.world, Teleport(old.source, old.target, reward))
            )

    def _set_chance(self, action: Action, chance: float | None) -> None:
        """The other actions share what is left, in the proportions that they had."""
        others = {
            each: self.chances[each].value or 0.0 for each in self.studio.session.world.rules.actions if each != action
        }
        weights = others if any(others.values()) else dict.fromkeys(others, 1.0)
        if chance is None or not weights:
            self._paint("policy", None if chance is None else policy_code({action: 1.0}))
        else:
            shares = {
                each: round((1 - chance) * weight / sum(weights.values()), 12) for each, weight in weights.items()
            }
            self._paint("policy", policy_code({**shares, action: chance}))

    def refresh(self) -> None:
        studio = self.studio
        world = studio.session.world
        area = studio.display.selection
        cell = studio.display.view.cell
        mdp = studio.runner.snapshot.mdp if studio.runner.snapshot and studio.runner.is_current else None
        if (id(world), area, cell, mdp) == self._shown[1:]:
            return
        self._shown = world, id(world), area, cell, mdp
        self._body.setVisible(bool(area and cell))
        if not (area and cell):
            self.title.setText(tr("Select a cell (M) to see where each action leads from it."))
            return
        name = f"{state_name(world, cell)} · " if world.is_state[cell] else ""
        more = f" · {tr('{count:,} cells selected', count=area.size)}" if area.size > 1 else ""
        self.title.setText(name + place_name(cell) + more)
        self._show_paint(cell)
        if not world.can_act[cell]:
            self.outcomes.setText(tr("The episode ends here.") if world.is_state[cell] else tr("This is not a state."))
        else:
            self.outcomes.setText(outcomes_table(mdp, cell) if mdp else tr("Catching up…"))

    def _show_paint(self, cell: Position) -> None:
        world = self.studio.session.world
        teleport = self._teleport()
        painted = {name: value for name in world.layers if not math.isnan(value := float(world.layers[name][cell]))}
        self.kind.show_value(Cell(world.cells[cell]))
        for name, field in self.fields.items():
            field.show_value(painted.get(name))
        direction, strength = wind_parts(painted["wind"]) if "wind" in painted else (None, 1)
        self.wind.show_value(direction)
        self.strength.show_value(strength)
        self.strength.setEnabled(direction is not None)
        self._rows.setRowVisible(self.teleport, teleport is not None)
        self.teleport.show_value(teleport.reward if teleport else None)
        chances = policy_chances(painted["policy"]) if "policy" in painted else {}
        order = sorted(ACTIONS, key=lambda each: (*world.rules.actions, each).index(each))
        for index, action in enumerate(order):
            self.chances[action].show_value(chances.get(action, 0.0) if chances else None)
            for column, widget in enumerate((self._arrows[action], self.chances[action])):
                self._policy_grid.addWidget(widget, index // 3, index % 3 * 2 + column)
                widget.setVisible(action in world.rules.actions)
