"""The selected cells: what they hold, and what each action can lead to."""

import math
from functools import partial

import numpy as np
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QGridLayout, QWidget

from engine.language import tr
from engine.limits import MAX_REWARD
from engine.runs.snapshot import shown_holding
from engine.world import edits
from engine.world.edits import Target
from engine.world.layers import MAX_WIND, Layer, wind_code, wind_parts
from engine.world.rules import MOVES, Position, Teleport
from engine.world.world import Cell
from gui.panels.outcomes_model import pairs_at
from gui.panels.outcomes_table import OutcomesTable
from gui.panels.page import Page
from gui.state.studio import Studio
from gui.widgets.controls import Choice, NumberField
from gui.widgets.layouts import column, text_label
from gui.widgets.messages import refusals_shown
from gui.words import CELL_NAMES, LAYER_NAMES, action_label, place_name, state_name

_RANGES: dict[Layer, tuple[float, float]] = {
    "reward": (-MAX_REWARD, MAX_REWARD),
    "noise": (0, MAX_REWARD),
    "slip": (0, 1),
}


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
        winds: dict[int | None, str] = {None: tr("none"), **{index: action_label(MOVES[index]) for index in range(4)}}
        self.wind = Choice(tr("Wind"), winds)
        self.strength = NumberField(tr("Strength"), 1, MAX_WIND, whole=True)
        self.wind.picked.connect(self._set_wind)
        self.strength.entered.connect(self._set_wind)
        self.teleport = NumberField(tr("Teleport's reward"), -MAX_REWARD, MAX_REWARD)
        self.teleport.entered.connect(self._set_teleport)
        self.outcomes = OutcomesTable(studio)
        self.no_actions = text_label()
        self._lay_out()

    def _lay_out(self) -> None:
        grid = QGridLayout()
        grid.setContentsMargins(0, 0, 0, 0)
        fields = {tr("Terrain"): self.kind, **{tr(LAYER_NAMES[name]): field for name, field in self.fields.items()}}
        for index, (name, field) in enumerate(fields.items()):
            grid.addWidget(text_label(name, wraps=False), index // 2, index % 2 * 2)
            grid.addWidget(field, index // 2, index % 2 * 2 + 1)
        grid.addWidget(text_label(tr("Wind"), wraps=False), 2, 0)
        grid.addWidget(self.wind, 2, 1)
        grid.addWidget(text_label(tr("Strength"), wraps=False), 2, 2)
        grid.addWidget(self.strength, 2, 3)
        self._teleport_label = text_label(tr("Teleport's reward"), wraps=False)
        grid.addWidget(self._teleport_label, 3, 0, 1, 3)
        grid.addWidget(self.teleport, 3, 3)
        grid.setColumnStretch(1, 1)
        body = column(self._body, spacing=6)
        body.addLayout(grid)
        body.addWidget(self.outcomes, 1)
        body.addWidget(self.no_actions)
        body.addStretch()
        self.column.addWidget(self.title)
        self.column.addWidget(self._body, 1)
        self.column.addStretch()

    def _paint(self, target: Target, value: float | None) -> None:
        if area := self.studio.display.selection:
            with refusals_shown(self):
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

    def refresh(self) -> None:
        studio = self.studio
        world = studio.session.world
        area = studio.display.selection
        cell = studio.display.view.cell
        mdp = studio.runner.snapshot.mdp if studio.runner.snapshot and studio.runner.is_current else None
        held = shown_holding(world, studio.session.snapshot, studio.display.view)
        if (id(world), area, cell, mdp, held) == self._shown[1:]:
            return
        self._shown = world, id(world), area, cell, mdp, held
        self._body.setVisible(bool(area and cell))
        if not (area and cell):
            self.title.setText(tr("Select a cell (M) to see where each action leads from it."))
            return
        name = f"{state_name(world, world.index(cell, held))} · " if world.states_with(held)[cell] else ""
        more = f" · {tr('{count:,} cells selected', count=area.size)}" if area.size > 1 else ""
        self.title.setText(name + place_name(cell) + more)
        self._show_paint(cell)
        self.no_actions.setText(tr("The episode ends here.") if world.is_state[cell] else tr("This is not a state."))
        self.no_actions.setVisible(not world.must_act[cell])
        self.outcomes.setVisible(bool(world.must_act[cell]))
        if world.must_act[cell]:
            self.outcomes.show_pairs(
                cell, pairs_at(world, cell, mdp if mdp and mdp.world.acts_as(world) else None, held)
            )

    def showEvent(self, event: QShowEvent) -> None:
        self._shown = ()
        super().showEvent(event)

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
        for widget in (self._teleport_label, self.teleport):
            widget.setVisible(teleport is not None)
        self.teleport.show_value(teleport.reward if teleport else None)
