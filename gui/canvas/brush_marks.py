"""A brush's picture, for its button and for the preview under the pointer."""

from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QIcon, QPainter, QPixmap

from engine.world.fences import DOWN, RIGHT, UP
from engine.world.layers import actions_in
from engine.world.rules import MOVES, OFFSET
from engine.world.world import Cell
from gui.canvas import marks
from gui.state.paint_tools import Brush
from gui.widgets.pens import pen
from gui.widgets.theme import Theme


def brush_mark(painter: QPainter, brush: Brush, value: float, theme: Theme) -> None:
    if isinstance(brush, Cell):
        grounds = {Cell.FLOOR: theme.floor, Cell.WALL: theme.wall, Cell.CLIFF: marks.TERRAIN_COLOURS[Cell.CLIFF]}
        marks.solid(painter, grounds.get(brush, theme.floor))
        if brush not in (Cell.FLOOR, Cell.WALL):
            (marks.item if brush >= Cell.DOOR else marks.terrain)(painter, brush, False)
    elif brush == "fence":
        marks.fence_post(painter, RIGHT | DOWN | UP, theme.text, 0.16)
    elif brush == "actions":
        allowed = tuple(action for action in actions_in(value) if action in OFFSET)
        marks.allowed_moves(painter, allowed, tuple(move for move in MOVES[:4] if move not in allowed))
    elif brush == "policy":
        for action in OFFSET.keys() & actions_in(value):
            painter.save()
            marks.arrow(painter, None if action == "stay" else marks.angle_of(action), 0.44, theme.policy, 0.11)
            painter.restore()
    elif brush == "reward":
        marks.coin(painter, value >= 0, in_corner=False)
    elif brush == "noise":
        painter.scale(2.4, 2.4)
        painter.translate(-0.38, 0.04)
        marks.noise(painter)
    elif brush == "teleport":
        marks.portal(painter)
    else:
        {"slip": marks.ice, "wind": marks.wind}[brush](painter, value)


def brush_icon(brush: Brush, value: float, theme: Theme) -> QIcon:
    side = 60
    pixmap = QPixmap(side, side)
    pixmap.fill(Qt.GlobalColor.transparent)
    with QPainter(pixmap) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.translate(QPointF(side, side) / 2)
        painter.scale(side, side)
        # The grid draws some of these faint, and at this size they need more ink.
        for _ in range(3):
            painter.save()
            if isinstance(brush, Cell) and brush in marks.TERRAIN_COLOURS and brush != Cell.CLIFF:
                marks.emblem(painter, brush)
            else:
                brush_mark(painter, brush, value, theme)
            painter.restore()
        if brush == Cell.FLOOR:
            painter.setPen(pen(theme.faint, 0.08))
            painter.drawRect(marks.CELL)
    return QIcon(pixmap)
