"""The heatmap as a surface, as in Zhao's chapter 8. It is polygons drawn from back to front, so it needs no GPU."""

import math
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPolygonF

from engine.arrays import Floats
from engine.language import tr
from gui.canvas.colours import Scale
from gui.canvas.scene import Scene
from gui.widgets.numbers import number
from gui.widgets.pens import faded, pen
from gui.widgets.theme import font_of

_MOST_POINTS = 30  # a side
_TILT, _HEIGHT = math.radians(28), 0.6  # The floor is a square of side 1.
_ROOM = 54  # pixels, for the labels
_CORNERS = np.array([[0, 0], [0, 1], [1, 1], [1, 0]])


def shows_surface(scene: Scene) -> bool:
    return scene.view.surface and scene.snapshot is not None and scene.snapshot.heat(scene.view.heat) is not None


class _Eye(NamedTuple):
    """It sees the unit cube: down the rows, along the columns, and up."""

    turn: float
    centre: QPointF
    zoom: float

    def depth(self, down: Floats, right: Floats) -> Floats:
        """Larger is nearer."""
        return (down - 0.5) * math.cos(self.turn) + (right - 0.5) * math.sin(self.turn)

    def points(self, down: Floats, right: Floats, up: Floats | float) -> list[QPointF]:
        xs = (right - 0.5) * math.cos(self.turn) - (down - 0.5) * math.sin(self.turn)
        ys = self.depth(down, right) * math.sin(_TILT) - (up - 0.5) * _HEIGHT * math.cos(_TILT)
        return [self.centre + QPointF(x, y) * self.zoom for x, y in zip(xs.flat, ys.flat, strict=True)]


def draw_surface(painter: QPainter, scene: Scene, rect: QRectF) -> None:
    snapshot, theme = scene.snapshot, scene.theme
    assert snapshot
    table = snapshot.heat(scene.view.heat)
    assert table is not None
    grid = snapshot.grid(np.where(snapshot.is_known & snapshot.mdp.model.can_act & np.isfinite(table), table, np.nan))
    # A single row or column gets some width.
    rows, columns = (
        np.linspace(0, side - 1, min(max(side, 2), _MOST_POINTS)).round().astype(int) for side in grid.shape
    )
    heights = grid[np.ix_(rows, columns)]
    known = grid[~np.isnan(grid)]
    low, high = scene.levels or ((float(known.min()), float(known.max())) if known.size else (0.0, 0.0))
    colours = Scale.over(theme, (low, high))
    low, high = (low, high) if high - low > 1e-9 * max(abs(low), abs(high)) else (low - 1, high + 1)

    room = _ROOM * scene.scale
    zoom = min((rect.width() - 2 * room) / 1.42, (rect.height() - room) / (1.42 * math.sin(_TILT) + _HEIGHT))
    eye = _Eye(math.radians(scene.view.turn), rect.center(), max(zoom, 1))
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    _draw_axes(painter, scene, eye, low, high)

    down, right = np.meshgrid(np.linspace(0, 1, len(rows)), np.linspace(0, 1, len(columns)), indexing="ij")
    points = np.array(eye.points(down, right, np.nan_to_num((heights - low) / (high - low))), object).reshape(
        heights.shape
    )
    painter.setPen(pen(faded(theme.text, 0.55), 0.8 * scene.scale))
    for place in np.argsort(eye.depth(down, right), axis=None).tolist():
        row, column = divmod(place, len(columns))
        corners = [
            (row + i, column + j) for i, j in _CORNERS.tolist() if row + i < len(rows) and column + j < len(columns)
        ]
        is_patch = len(corners) == len(_CORNERS)
        corners = [corner for corner in corners if not np.isnan(heights[corner])]
        # Beside a wall, what is left of a patch is a triangle or a line.
        if len(corners) > 1 and (is_patch or len(corners) == 2):
            mean = np.mean([heights[corner] for corner in corners], keepdims=True)
            painter.setBrush(QColor.fromRgba(int(colours.pixels(mean)[0])))
            painter.drawPolygon(QPolygonF([points[corner] for corner in corners]))


def _draw_axes(painter: QPainter, scene: Scene, eye: _Eye, low: float, high: float) -> None:
    theme = scene.theme
    down, right = _CORNERS.T.astype(float)
    floor = eye.points(down, right, 0.0)
    nearest = int(eye.depth(down, right).argmax())
    leftmost = min(range(4), key=lambda corner: floor[corner].x())
    painter.setFont(font_of(12 * scene.scale))

    def write(spot: QPointF, text: str, alignment: Qt.AlignmentFlag = Qt.AlignmentFlag.AlignCenter) -> None:
        painter.setPen(QColor(theme.faint))
        painter.drawText(QRectF(spot, spot), alignment | Qt.TextFlag.TextDontClip, text)

    for share in np.linspace(0, 1, 5).tolist():
        level = eye.points(down, right, share)
        painter.setPen(pen(theme.rule, scene.scale))
        painter.drawLines(
            [QLineF(level[k - 1], level[k]) for k in range(4) if not share or nearest not in ((k - 1) % 4, k)]
        )
        digits = 3 + max(0, int(math.log10(max(abs(low), abs(high)) / (high - low))))
        label = number(round((low + share * (high - low)) / (high - low), 9) * (high - low), digits)
        write(level[leftmost] - QPointF(6, 0), label, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
    painter.setPen(pen(theme.rule, scene.scale))
    painter.drawLines([QLineF(floor[k], top) for k, top in enumerate(eye.points(down, right, 1.0)) if k != nearest])

    # Rows and columns are numbered along the two nearest edges.
    margin = 16 * scene.scale / eye.zoom
    for axis, (count, name) in enumerate(zip(scene.world.shape, (tr("row"), tr("column")), strict=True)):
        edge = _CORNERS[nearest][1 - axis]
        numbers = np.unique(np.linspace(0, count - 1, 5).round()).astype(int)
        along = np.append(numbers / max(count - 1, 1), 0.5)
        across = edge + (2 * edge - 1) * margin * np.append(np.full(len(numbers), 1.3), 3.8)
        spots = eye.points(across, along, 0.0) if axis else eye.points(along, across, 0.0)
        for spot, text in zip(spots, [*map(str, numbers + 1), name], strict=True):
            write(spot, text)
