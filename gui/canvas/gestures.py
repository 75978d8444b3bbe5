"""A gesture lasts from a press to its release. It turns the pointer's cells into a new world."""

import math
from collections.abc import Callable, Sequence
from itertools import pairwise

import numpy as np

from engine.arrays import Array
from engine.language import later
from engine.world import edits, fences, shapes
from engine.world.edits import Area, Target, Where
from engine.world.mending import teleport_fits
from engine.world.rules import Position, Teleport
from engine.world.world import World

Apply = Callable[[World, Where], World]
Spot = tuple[float, float]  # a row and a column, with their fractions


class Gesture:
    name = later("Paint")  # in the undo list

    def __init__(self, world: World, start: Position) -> None:
        self.before, self.start = world, start
        self.selection: Area | None = None  # what it has selected so far
        self.link: Position | None = None  # a line is drawn from `start` to here

    def place_at(self, spot: Spot) -> Position:
        """What `to` is given for a pointer there."""
        return math.floor(spot[0]), math.floor(spot[1])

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


def nearest_edge(spot: Spot) -> tuple[Position, Position]:
    """The corners at its two ends."""
    row, column = spot
    if abs(row - round(row)) <= abs(column - round(column)):
        return (round(row), math.floor(column)), (round(row), math.floor(column) + 1)
    return (math.floor(row), round(column)), (math.floor(row) + 1, round(column))


class Fencing(Gesture):
    """It goes from corner to corner of the cells. A click takes the nearest edge."""

    def __init__(self, world: World, spot: Spot, shape: str, stands: bool) -> None:
        super().__init__(world, self.place_at(spot))
        self._shape = shape
        self._stands = stands
        self._last = self.start
        self._drawn: Array = np.zeros(world.shape, np.uint8)
        self._clicked = self._sides(nearest_edge(spot))
        # Near a corner, it cannot be told which edge a drag was meant to begin with.
        self._is_on_edge = math.dist(spot, self.start) > 0.3 and shape != "rectangle"

    def place_at(self, spot: Spot) -> Position:
        return round(spot[0]), round(spot[1])

    def _sides(self, corners: Sequence[Position]) -> Array:
        shape = self.before.shape
        on_map = np.clip(corners, 0, shape).tolist()
        lines = [shapes.line(one, other, (shape[0] + 1, shape[1] + 1)) for one, other in pairwise(on_map)]
        return np.asarray(np.bitwise_or.reduce([fences.along(line, shape) for line in lines]))

    def to(self, cell: Position) -> World:
        start = self.start
        if self._shape == "rectangle":
            sides = self._sides([start, (start[0], cell[1]), cell, (cell[0], start[1]), start])
        elif self._shape == "line":
            sides = self._sides([start, cell])
        else:
            sides = self._drawn = self._drawn | self._sides([self._last, cell])
            self._last = cell
        return edits.fence(
            self.before, sides | self._clicked if self._is_on_edge or not sides.any() else sides, self._stands
        )


class Linking(Gesture):
    name = later("Add a teleport")

    def __init__(self, world: World, start: Position, reward: float) -> None:
        super().__init__(world, start)
        self._reward = reward

    def to(self, cell: Position) -> World:
        self.link, teleport = cell, Teleport(self.start, cell, self._reward)
        fits = cell != self.start and teleport_fits(self.before, teleport)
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
        rows, columns = self.before.shape
        down = int(np.clip(cell[0] - self.start[0], -area.top, rows - area.bottom))
        right = int(np.clip(cell[1] - self.start[1], -area.left, columns - area.right))
        self.selection = area.shifted(down, right)
        return edits.move(self.before, area, down, right) if down or right else self.before
