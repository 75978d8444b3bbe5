"""Which part of the grid is on screen, and how large."""

import math
from dataclasses import dataclass

from PySide6.QtCore import QObject, QPointF, QRectF, Signal

from engine.world.edits import Area
from engine.world.rules import Position

LARGEST_CELL, LARGEST_FITTED_CELL = 400.0, 190.0


@dataclass(frozen=True)
class Placement:
    """A grid's place in a viewport, in pixels."""

    viewport: QRectF
    shape: tuple[int, int]
    size: float  # of a cell
    left: float
    top: float

    def spot_at(self, point: QPointF) -> tuple[float, float]:
        """The row and the column, with their fractions."""
        return (point.y() - self.top) / self.size, (point.x() - self.left) / self.size

    def cell_at(self, point: QPointF) -> Position:
        """It may be off the map."""
        row, column = self.spot_at(point)
        return math.floor(row), math.floor(column)

    def rect(self, area: Area) -> QRectF:
        size = self.size
        return QRectF(
            self.left + area.left * size, self.top + area.top * size, area.shape[1] * size, area.shape[0] * size
        )

    def cell_rect(self, cell: Position) -> QRectF:
        return self.rect(Area.between(cell, cell))

    def centre(self, cell: Position) -> QPointF:
        return QPointF(self.left + (cell[1] + 0.5) * self.size, self.top + (cell[0] + 0.5) * self.size)

    @property
    def visible(self) -> Area:
        corners = self.cell_at(self.viewport.topLeft()), self.cell_at(self.viewport.bottomRight())
        return Area.between(*corners).within(Area(0, 0, *self.shape))

    @property
    def bounds(self) -> QRectF:
        """What can be seen of the grid."""
        return self.rect(Area(0, 0, *self.shape)) & self.viewport


def _fitted_size(viewport: QRectF, shape: tuple[int, int], largest: float) -> float:
    return max(min(viewport.width() / shape[1], viewport.height() / shape[0], largest), 0.01)


class Camera(QObject):
    """Several grids can share one. It fits the whole world until it is zoomed or panned."""

    moved = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._size: float | None = None
        self._centre = QPointF()  # in cells

    def place(self, viewport: QRectF, shape: tuple[int, int], scale: float = 1.0) -> Placement:
        size = self._size or _fitted_size(viewport, shape, LARGEST_FITTED_CELL * scale)
        centre = self._centre if self._size else QPointF(shape[1], shape[0]) / 2
        size = math.floor(size) if size >= 8 else size  # Whole pixels keep the lines sharp.
        corner = viewport.center() - centre * size
        return Placement(viewport, shape, size, round(corner.x()), round(corner.y()))

    def fit(self) -> None:
        self._size = None
        self.moved.emit()

    def zoom(self, placement: Placement, factor: float, about: QPointF) -> None:
        size = min((self._size or placement.size) * factor, LARGEST_CELL)
        if size <= _fitted_size(placement.viewport, placement.shape, LARGEST_FITTED_CELL) / 2:
            return
        held = (about - QPointF(placement.left, placement.top)) / placement.size
        drawn = math.floor(size) if size >= 8 else size
        self._look(placement, size, held + (placement.viewport.center() - about) / drawn)

    def pan(self, placement: Placement, by: QPointF) -> None:
        centre = (placement.viewport.center() - QPointF(placement.left, placement.top) - by) / placement.size
        self._look(placement, self._size or placement.size, centre)

    def _look(self, placement: Placement, size: float, centre: QPointF) -> None:
        rows, columns = placement.shape
        self._size = size
        self._centre = QPointF(min(max(centre.x(), 0), columns), min(max(centre.y(), 0), rows))
        self.moved.emit()
