"""What the user holds: a tool, and a brush with its value."""

import math
from typing import Literal

import numpy as np
from PySide6.QtCore import QObject, Signal

from engine.world import edits, fences
from engine.world.edits import Target, Where
from engine.world.layers import LAYERS, Layer, actions_code, actions_in, policy_code, wind_code
from engine.world.rules import Position
from engine.world.world import Cell, World

ToolName = Literal["select", "brush", "eraser", "line", "rectangle", "fill", "picker"]
Brush = Cell | Layer | Literal["teleport"]
_PAINTING_TOOLS = ("brush", "line", "rectangle", "fill")


class PaintTools(QObject):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.tool: ToolName = "brush"
        self.brush: Brush = Cell.WALL
        self.values: dict[Brush, float] = {
            "reward": -1.0,
            "noise": 1.0,
            "slip": 0.3,
            "wind": wind_code(0, 1),
            "policy": policy_code({"right": 1.0}),
            "actions": actions_code(["up", "right"]),
            "teleport": 0.0,
        }

    @property
    def target(self) -> Target:
        return "map" if isinstance(self.brush, Cell) or self.brush == "teleport" else self.brush

    def take_tool(self, tool: ToolName) -> None:
        self.tool = tool
        self.changed.emit()

    def take_brush(self, brush: Brush) -> None:
        self.brush = brush
        self.take_tool(self.tool if self.tool in _PAINTING_TOOLS else "brush")

    def set_value(self, value: float) -> None:
        self.values[self.brush] = value
        self.changed.emit()

    def pick(self, world: World, cell: Position) -> None:
        """The layer in hand if it is painted there; otherwise the terrain, or on bare floor its first layer."""
        painted = [name for name in LAYERS if name != "fence" and not math.isnan(world.layer(name)[cell])]
        kind = Cell(world.cells[cell])
        layer = next((name for name in painted if name == self.brush), None)
        layer = layer or (painted[0] if painted and kind == Cell.FLOOR else None)
        if layer:
            self.values[layer] = float(world.layer(layer)[cell])
        self.take_brush(layer or kind)

    def painted(self, world: World, where: Where) -> World:
        """A thin wall goes round the cells."""
        if self.brush == "fence":
            return edits.fence(world, fences.around(edits.mask_of(world, where)))
        value = self.brush if isinstance(self.brush, Cell) else self.values[self.brush]
        if self.brush == "actions":  # The brush chooses among the moves only.
            value = actions_code([*actions_in(value), *world.rules.named_actions])
        return edits.paint(world, self.target, where, value)

    def erased(self, world: World, where: Where) -> World:
        """With a layer's brush, only that layer. With terrain, everything."""
        if isinstance(self.brush, Cell):
            return edits.clear(world, where)
        if self.brush == "fence":
            return edits.fence(world, edits.mask_of(world, where) * fences.ALL, stands=False)
        if self.brush == "teleport":
            return edits.remove_teleports(world, where)
        return edits.paint(world, self.brush, where, np.nan)
