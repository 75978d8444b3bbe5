"""A gesture lasts from a press to its release. It turns the pointer's cells into a new world."""

from collections.abc import Callable

import numpy as np

from engine.language import later
from engine.world import edits, shapes
from engine.world.edits import Area, Target, Where
from engine.world.rules import Position, Teleport
from engine.world.world import World

Apply = Callable[[World, Where], World]


class Gesture:
    name = later("Paint")  # in the undo list

    def __init__(self, world: World, start: Position) -> None:
        self.before, self.start = world, start
        self.selection: Area | None = None  # what it has selected so far
        self.link: Position | None = None  # a line is drawn from `start` to here

    def to(self, cell: Position) -> World:
        """The cell may be off the map."""
        return self.before

    def _on_map(self, cell: Position) -> Area:
        return Area.between(self.start, cell).within(edits.whole(self.before))


class Painting(Gesture):
    def __init__(self, world: World, start: Position, apply: Apply) -> None:
        super().__init__(world, start)
        self._apply = apply


class Freehand(Painting):
    def __init__(self, world: World, start: Position, apply: Apply) -> None:
        super().__init__(world, start, apply)
        self._world, self._last = world, start

    def to(self, cell: Position) -> World:
        # From the last cell seen, so that a fast drag leaves no gaps.
        covered = shapes.line(self._last, cell, self.before.shape)
        self._last = cell
        self._world = self._apply(self._world, covered)
        return self._world


class Straight(Painting):
    def to(self, cell: Position) -> World:
        return self._apply(self.before, shapes.line(self.start, cell, self.before.shape))


class Rectangle(Painting):
    def to(self, cell: Position) -> World:
        return self._apply(self.before, self._on_map(cell).slices)


class Fill(Gesture):
    name = later("Fill")

    def __init__(self, world: World, start: Position, apply: Apply, target: Target) -> None:
        super().__init__(world, start)
        self._filled = apply(world, shapes.flood(world, target, start)) if world.contains(start) else world

    def to(self, cell: Position) -> World:
        return self._filled


class Linking(Gesture):
    name = later("Add a teleport")

    def __init__(self, world: World, start: Position, reward: float) -> None:
        super().__init__(world, start)
        self._reward = reward

    def to(self, cell: Position) -> World:
        self.link, teleport = cell, Teleport(self.start, cell, self._reward)
        fits = cell != self.start and edits.teleport_fits(self.before, teleport)
        return edits.add_teleport(self.before, teleport) if fits else self.before


class Selecting(Gesture):
    def to(self, cell: Position) -> World:
        area = self._on_map(cell)
        self.selection = area if area.size else None
        return self.before


class Moving(Gesture):
    name = later("Move")

    def __init__(self, world: World, start: Position, area: Area) -> None:
        super().__init__(world, start)
        self._area = area

    def to(self, cell: Position) -> World:
        """The area stays on the map, so that nothing is lost over the edge."""
        area = self._area
        (rows, columns) = self.before.shape
        down = int(np.clip(cell[0] - self.start[0], -area.top, rows - area.bottom))
        right = int(np.clip(cell[1] - self.start[1], -area.left, columns - area.right))
        self.selection = area.shifted(down, right)
        return edits.move(self.before, area, down, right) if down or right else self.before
