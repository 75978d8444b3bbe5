"""The status bar: all about the cell under the pointer, and passing remarks."""

import math

import numpy as np
from PySide6.QtWidgets import QSizePolicy, QStatusBar

from engine.language import tr
from engine.runs.snapshot import Snapshot, shown_holding
from engine.world.layers import policy_chances, wind_parts
from engine.world.rules import ARROW, MOVES, Position, symbol, symbols
from engine.world.world import Cell, World
from gui.state.studio import Studio
from gui.widgets.layouts import text_label
from gui.widgets.numbers import number
from gui.words import CELL_NAMES, LAYER_NAMES, holding_text, place_name, state_name

_REMARK_MILLISECONDS = 12_000
_MOST_LISTED = 9  # of a state's actions, the best


def _paint_words(world: World, cell: Position) -> list[str]:
    words = [tr(CELL_NAMES[Cell(world.cells[cell])])]
    for name, grid in world.layers.items():
        if math.isnan(value := float(grid[cell])):
            continue
        if name == "wind":
            direction, strength = wind_parts(value)
            text = f"{ARROW[MOVES[direction]]}{strength}"
        elif name == "policy":
            text = " ".join(f"{symbol(action)} {number(chance, 3)}" for action, chance in policy_chances(value).items())
        elif name == "actions":
            text = symbols(world.actions_at(cell))[:60]
        elif name == "fence":
            text = symbols(MOVES[side] for side in range(4) if world.fenced_sides[cell] >> side & 1)
        else:
            text = number(value, 6)
        words.append(f"{tr(LAYER_NAMES[name])} {text}")
    return words


def _value_words(snapshot: Snapshot, cell: Position) -> list[str]:
    index = snapshot.state_at(cell)
    area = snapshot.area
    if not snapshot.is_known[index]:
        return [tr("unvisited")] * bool(snapshot.mdp.is_state[index])
    words = [f"v = {number(snapshot.values[index], 7)}"]
    if area.contains(cell) and snapshot.world.can_act[cell]:
        place = cell[0] - area.top, cell[1] - area.left
        q = snapshot.q[place]
        allowed = np.flatnonzero(snapshot.mdp.allowed[index]).tolist()
        best = sorted(sorted(allowed, key=lambda a: -q[a])[:_MOST_LISTED])
        texts = [number(q[a]) if snapshot.has_q is None or snapshot.has_q[place][a] else "–" for a in best]
        pairs = (f"{symbol(snapshot.world.rules.actions[a])} {text}" for a, text in zip(best, texts, strict=True))
        words.append("q: " + "  ".join(pairs) + "  …" * (best != allowed))
    if snapshot.cell_visits is not None:
        words.append(tr("visits: {count:,}", count=snapshot.cell_visits[index]))
    return words


class Readout(QStatusBar):
    def __init__(self, studio: Studio) -> None:
        super().__init__(sizeGripEnabled=False)
        self._studio = studio
        self._cell: Position | None = None
        self.about, self.indices = text_label(wraps=False), text_label(faint=True, wraps=False)
        self.about.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.setContentsMargins(2, 0, 6, 0)
        self.addWidget(self.about, 1)
        self.addPermanentWidget(self.indices)
        studio.display.hovered.connect(self._point_at)
        studio.said.connect(self._remark)
        # Qt hides it by itself only if the bar is already on screen.
        self.messageChanged.connect(self._give_way)
        for signal in (studio.session.shown, studio.display.marked):
            signal.connect(self._refresh)

    def _remark(self, text: str) -> None:
        self.showMessage(" ".join(text[:400].split()), _REMARK_MILLISECONDS)

    def _give_way(self, message: str) -> None:
        self.about.setHidden(bool(message))

    def _point_at(self, cell: Position | None) -> None:
        if cell and self._cell:
            self.clearMessage()
        self._cell = cell
        self._refresh()

    def _refresh(self) -> None:
        world = self._studio.session.world
        snapshot = self._studio.session.snapshot
        cell = self._cell or self._studio.display.view.cell
        words = []
        indices = ""
        if cell and world.contains(cell):
            display = self._studio.display
            if snapshot:
                snapshot = next((each for each in snapshot.beside if each.held == display.pointed_holding), snapshot)
            held = shown_holding(world, snapshot, display.view)
            words = [
                place_name(cell),
                *_paint_words(world, cell),
                *[holding_text(world, held)[:60]] * bool(world.items),
            ]
            if snapshot and self._studio.runner.is_current and not display.view.hides_values:
                words += _value_words(snapshot, cell)
            indices = tr("file cell {cell}", cell=list(cell))
            if world.states_with(held)[cell]:
                words.insert(0, state_name(world, world.index(cell, held)))
                indices += " · " + tr("export index {index}", index=world.state_number(cell, held))
        self.about.setText(" · ".join(words))
        self.indices.setText(indices)
