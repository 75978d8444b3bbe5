"""The shapes of terrain and paint, each for a cell of side 1 centred on the origin. Brushes show the same ones."""

import math
from functools import lru_cache

from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QPainter, QPainterPath, QPolygonF

from engine.world.layers import wind_parts
from engine.world.rules import OFFSET, Action
from engine.world.world import Cell
from gui.widgets.pens import faded, pen
from gui.widgets.theme import font_of

CELL = QRectF(-0.5, -0.5, 1, 1)
TERRAIN_COLOURS = {
    Cell.START: "#6f4bd8",
    Cell.GOAL: "#139447",
    Cell.FORBIDDEN: "#e8790c",
    Cell.HOLE: "#101216",
    Cell.CLIFF: "#8a5a3c",
    Cell.COIN: "#e0a800",
    Cell.KEY: "#0b7f86",
    Cell.DOOR: "#0b7f86",
}
GAIN, LOSS, WIND, ICE, PORTAL = "#17753a", "#b3261e", "#5b7c99", "#3aa0d8", "#7a3fd1"
_WHITE = "#ffffff"
_CORNER = -0.335
_CORNER_SIZE = 0.23


def _fill(painter: QPainter, colour: str | QColor, outline: str | None = None, width: float = 0.0) -> None:
    painter.setBrush(QColor(colour))
    painter.setPen(pen(outline, width) if outline else Qt.PenStyle.NoPen)


def _stroke(painter: QPainter, colour: str | QColor, width: float) -> None:
    painter.setBrush(Qt.BrushStyle.NoBrush)
    painter.setPen(pen(colour, width))


def polygon(*points: tuple[float, float]) -> QPolygonF:
    return QPolygonF([QPointF(*point) for point in points])


def angle_of(action: Action) -> float:
    """In degrees, clockwise from right, as QPainter turns."""
    down, right = OFFSET[action]
    return math.degrees(math.atan2(down, right))


def emblem(painter: QPainter, kind: Cell) -> None:
    _fill(painter, TERRAIN_COLOURS[kind], _WHITE, 0.07)
    painter.drawEllipse(CELL)
    if kind == Cell.GOAL:
        _fill(painter, _WHITE)
        turns = [(0.38 if point % 2 == 0 else 0.16, point * math.pi / 5) for point in range(10)]
        painter.drawPolygon(polygon(*((radius * math.sin(turn), -radius * math.cos(turn)) for radius, turn in turns)))
    elif kind == Cell.FORBIDDEN:
        _stroke(painter, _WHITE, 0.13)
        painter.drawLines([QLineF(-0.19, -0.19, 0.19, 0.19), QLineF(-0.19, 0.19, 0.19, -0.19)])
    elif kind == Cell.START:
        letter = QPainterPath(QPointF(0.15, -0.2))
        letter.cubicTo(0.0, -0.33, -0.33, -0.15, 0, -0.01)
        letter.cubicTo(0.34, 0.13, 0.02, 0.35, -0.16, 0.2)
        _stroke(painter, _WHITE, 0.11)
        painter.drawPath(letter)
    elif kind == Cell.COIN:
        _stroke(painter, "#7a5600", 0.08)
        painter.drawEllipse(QPointF(), 0.3, 0.3)
        painter.drawLine(QLineF(0, -0.13, 0, 0.13))
    elif kind == Cell.KEY:
        _stroke(painter, _WHITE, 0.1)
        painter.drawEllipse(QPointF(-0.2, 0), 0.13, 0.13)
        painter.drawLines([QLineF(-0.05, 0, 0.34, 0), QLineF(0.31, 0, 0.31, 0.16), QLineF(0.14, 0, 0.14, 0.13)])
    elif kind == Cell.DOOR:
        _fill(painter, _WHITE)
        painter.drawEllipse(QPointF(0, -0.13), 0.17, 0.17)
        painter.drawPolygon(polygon((0, -0.2), (0.15, 0.3), (-0.15, 0.3)))


def item(painter: QPainter, kind: Cell, is_state: bool) -> None:
    """Large while it is in the way. A taken item and an open door leave a faint emblem in the corner."""
    if kind == Cell.DOOR:
        _stroke(painter, TERRAIN_COLOURS[kind], 0.04) if is_state else _fill(painter, TERRAIN_COLOURS[kind])
        painter.drawRect(CELL.adjusted(0.03, 0.03, -0.03, -0.03))
    if is_state:
        painter.translate(_CORNER, _CORNER)
        painter.setOpacity(0.6 * painter.opacity())
    painter.scale(*[_CORNER_SIZE if is_state else 0.58] * 2)
    emblem(painter, kind)


def fence_post(painter: QPainter, arms: int, colour: str, width: float) -> None:
    """Where four cells meet: half of each thin wall that ends there."""
    painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
    for side in range(4):
        if arms >> side & 1:
            painter.fillRect(QRectF(-width / 2, -0.5, width, 0.5 + width / 2), QColor(colour))
        painter.rotate(90)


def allowed_moves(painter: QPainter, allowed: tuple[Action, ...], ruled_out: tuple[Action, ...]) -> None:
    """A small pad, with a red dot for each move that is ruled out."""
    _fill(painter, _WHITE, WIND, 0.06)
    painter.drawEllipse(CELL)
    for move in (*allowed, *ruled_out):
        down, right = OFFSET[move]
        end = QPointF(right, down) * (0.31 / (math.hypot(down, right) or 1))
        if move in allowed:
            _stroke(painter, GAIN, 0.15)
            painter.drawLine(QLineF(QPointF(), end))
        else:
            _fill(painter, LOSS)
            painter.drawEllipse(end, 0.11, 0.11)


def fork(painter: QPainter) -> None:
    """The cell has outcomes of its own."""
    _fill(painter, PORTAL, _WHITE, 0.06)
    painter.drawEllipse(CELL)
    _stroke(painter, _WHITE, 0.11)
    painter.drawLines([QLineF(-0.3, 0, 0, 0), QLineF(0, 0, 0.24, -0.2), QLineF(0, 0, 0.24, 0.2)])


@lru_cache(4096)
def _width_of(text: str, is_padded: bool) -> float:
    """For type of size 1."""
    return max(QFontMetricsF(font_of(100, bold=True)).horizontalAdvance(text) / 100 + 0.4 * is_padded, 0.1)


def label(painter: QPainter, text: str, colour: str, height: float, y: float, ground: str | None = None) -> None:
    """One line across the cell, smaller if that is what fits."""
    # In the device's own pixels, because scaled type is drawn as outlines, which is slow.
    side = painter.transform().m11()
    size = min(height * side, 0.86 * side / _width_of(text, bool(ground)))
    font = font_of(size, bold=True)
    width = _width_of(text, bool(ground)) * size
    painter.translate(0, y)
    painter.scale(1 / side, 1 / side)
    box = QRectF(-width / 2, -0.65 * size, width, 1.3 * size)
    if ground:
        painter.fillRect(box.toRect(), faded(ground, 0.85))
    painter.setFont(font)
    painter.setPen(QColor(colour))
    painter.drawText(box, Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextDontClip, text)


def terrain(painter: QPainter, kind: Cell, in_corner: bool) -> None:
    """A frame and an emblem, so that the kind can be told under any heatmap and without colour."""
    colour = TERRAIN_COLOURS[kind]
    if kind == Cell.CLIFF:
        _stroke(painter, "#e9d3bd", 0.06)
        painter.drawPolyline(polygon((-0.36, 0.25), (-0.18, -0.05), (0, 0.25), (0.18, -0.05), (0.36, 0.25)))
        return
    if kind == Cell.FORBIDDEN:
        _stroke(painter, faded(colour, 0.22), 0.035)
        for reach in (-0.15, 0.15, 0.45):
            painter.drawLines(
                [QLineF(-0.45, reach, reach, -0.45), QLineF(0.45, -reach, -reach, 0.45)][: 1 + (reach < 0.4)]
            )
    width = 0.04 if in_corner else 0.08
    _stroke(painter, colour, width)
    painter.drawRect(CELL.adjusted(width * 0.6, width * 0.6, -width * 0.6, -width * 0.6))
    painter.translate(*(_CORNER, _CORNER) if in_corner else (0, -0.06))  # Clear of the number.
    painter.scale(*[_CORNER_SIZE if in_corner else 0.46] * 2)
    emblem(painter, kind)


def solid(painter: QPainter, colour: str) -> None:
    painter.fillRect(CELL, QColor(colour))


def swatch(painter: QPainter, colour: str, edge: str) -> None:
    _fill(painter, colour, edge, 0.06)
    painter.drawRect(CELL)


def outline(painter: QPainter, colour: str) -> None:
    painter.setBrush(Qt.BrushStyle.NoBrush)
    painter.setPen(pen(colour, 0.07))
    painter.drawRect(CELL.adjusted(0.06, 0.06, -0.06, -0.06))


def corners(painter: QPainter, colour: str) -> None:
    _stroke(painter, colour, 0.05)
    for _ in range(4):
        painter.drawPolyline(polygon((0.3, 0.46), (0.46, 0.46), (0.46, 0.3)))
        painter.rotate(90)


def coin(painter: QPainter, is_gain: bool, in_corner: bool = True) -> None:
    """A painted reward, where its number does not fit."""
    painter.translate(*[(0, 0), (0.24, -0.24)][in_corner])
    painter.scale(*[0.4 if in_corner else 0.8] * 2)
    _fill(painter, GAIN if is_gain else LOSS, _WHITE, 0.08)
    painter.drawPolygon(polygon((0, -0.55), (0.55, 0), (0, 0.55), (-0.55, 0)))
    _stroke(painter, _WHITE, 0.12)
    painter.drawLines([QLineF(-0.2, 0, 0.2, 0), QLineF(0, -0.2, 0, 0.2)][: 1 + is_gain])


def noise(painter: QPainter) -> None:
    _fill(painter, GAIN)
    painter.drawPolygon(polygon((0.3, -0.06), (0.38, -0.2), (0.46, -0.06)))
    _fill(painter, LOSS)
    painter.drawPolygon(polygon((0.3, -0.02), (0.38, 0.12), (0.46, -0.02)))


def ice(painter: QPainter, chance: float) -> None:
    """More waves for more slip, and a level line for none."""
    _stroke(painter, faded(ICE, 0.6), 0.04)
    for height in (0.12, -0.06, -0.24)[: 1 + (chance > 0.25) + (chance > 0.5)]:
        wave = QPainterPath(QPointF(-0.42, height))
        swing = 0.2 if chance else 0
        wave.cubicTo(-0.28, height - swing, -0.14, height + swing, 0, height)
        wave.cubicTo(0.14, height - swing, 0.28, height + swing, 0.42, height)
        painter.drawPath(wave)


def wind(painter: QPainter, code: float) -> None:
    """A chevron for each unit of strength."""
    direction, strength = wind_parts(code)
    painter.rotate(90 * direction)
    gap = min(0.2, 0.6 / strength)
    _stroke(painter, faded(WIND, 0.5), min(0.07, gap / 2))
    for index in range(strength):
        height = (index - (strength - 1) / 2) * gap
        painter.drawPolyline(polygon((-0.36, height + 0.1), (0, height - 0.1), (0.36, height + 0.1)))


def portal(painter: QPainter) -> None:
    _stroke(painter, faded(PORTAL, 0.75), 0.05)
    painter.drawEllipse(QPointF(0, -0.1), 0.3, 0.3)


def arrow(painter: QPainter, angle: float | None, length: float, colour: str, width: float, lift: float = 0) -> None:
    """From the centre, `lift` above the cell's. An angle of None is `stay`, a ring."""
    painter.translate(0, -lift)
    if angle is None:
        _stroke(painter, colour, width)
        painter.drawEllipse(QPointF(), length**2 * 1.15, length**2 * 1.15)
        return
    painter.rotate(angle)
    head = min(0.09 + width, length * 0.42 + width / 2)
    _stroke(painter, colour, width)
    painter.drawLine(QLineF(0, 0, length - head, 0))
    _fill(painter, colour)
    painter.drawPolygon(polygon((length, 0), (length - head, head * 0.55), (length - head, -head * 0.55)))


def long_arrow(painter: QPainter, angle: float, colour: str, width: float) -> None:
    """Across the whole cell, for a certain action in a cell too small for one from the centre."""
    painter.rotate(angle)
    painter.translate(-0.34, 0)
    painter.scale(2, 2)
    arrow(painter, 0, 0.36, colour, width / 2 + 0.015)


def wedge_outline(action: Action, has_diagonals: bool) -> QPainterPath:
    path = QPainterPath()
    if action == "stay":
        path.addEllipse(QPointF(), 0.17, 0.17)
        return path
    points = [(0.0, 0.0)]
    for turn in (-1, 0, 1):
        angle = math.radians(angle_of(action) + turn * (22.5 if has_diagonals else 45))
        reach = 0.5 / max(abs(math.cos(angle)), abs(math.sin(angle)))
        points.append((reach * math.cos(angle), reach * math.sin(angle)))
    path.addPolygon(polygon(*points, (0, 0)))
    return path


def wedge(painter: QPainter, action: Action, has_diagonals: bool, pixel: int, edge: str) -> None:
    _fill(painter, QColor.fromRgba(pixel), edge, 0.012)
    painter.drawPath(wedge_outline(action, has_diagonals))


def agent(painter: QPainter, colour: str) -> None:
    _fill(painter, colour, _WHITE, 0.04)
    painter.drawEllipse(QPointF(), 0.2, 0.2)
    _fill(painter, _WHITE)
    for side in (-0.07, 0.07):
        painter.drawEllipse(QPointF(side, -0.03), 0.035, 0.05)


def cross(painter: QPainter, colour: str) -> None:
    """Something is wrong in this cell."""
    outline(painter, colour)
    _fill(painter, colour)
    painter.drawPolygon(polygon((0.45, 0.14), (0.45, -0.18), (0.27, -0.02)))


def dash(painter: QPainter, colour: str, style: Qt.PenStyle = Qt.PenStyle.SolidLine) -> None:
    painter.setPen(pen(colour, 0.16, style))
    painter.drawLine(QLineF(-0.5, 0, 0.5, 0))
