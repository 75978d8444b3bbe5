"""Arrows from a cell to where one of its actions can lead, each with its probability."""

from collections import defaultdict
from collections.abc import Sequence

from PySide6.QtCore import QLineF, QPointF
from PySide6.QtGui import QColor, QPainter, QPainterPath

from engine.language import tr
from engine.world.outcomes import Branch
from engine.world.rules import Position
from gui.canvas import marks
from gui.canvas.frame import Frame
from gui.widgets.numbers import number
from gui.widgets.pens import pen

_MOST_DRAWN = 12
_SIZE = 66  # Arrowheads and labels are those of a cell of this size.


def draw_branches(frame: Frame, source: Position, branches: Sequence[Branch]) -> None:
    chances: dict[Position | None, float] = defaultdict(float)
    for branch in branches:
        chances[branch.target] += branch.probability
    size = _SIZE * frame.scene.scale
    labels = []
    for target, chance in sorted(chances.items(), key=lambda each: -each[1])[:_MOST_DRAWN]:
        curve = _curve(frame, source, target)
        width = 1.5 + 3 * chance
        frame.painter.strokePath(curve, pen(frame.theme.base, width + 3))
        frame.painter.strokePath(curve, pen(marks.PORTAL, width))
        turn = -curve.angleAtPercent(1)
        frame.mark_at(curve.currentPosition(), size, _head, turn, frame.theme.base)
        words = number(chance, 3) if target else f"{number(chance, 3)} {tr('end')}"
        labels.append((curve.pointAtPercent(0.5), words))
    for centre, words in labels:
        frame.mark_at(centre, size, marks.label, words, "#ffffff", 0.18, 0.0, marks.PORTAL)


def _head(painter: QPainter, turn: float, edge: str) -> None:
    painter.rotate(turn)
    painter.setPen(pen(edge, 0.02))
    painter.setBrush(QColor(marks.PORTAL))
    painter.drawPolygon(marks.polygon((0.12, 0), (-0.08, 0.1), (-0.08, -0.1)))


def _curve(frame: Frame, source: Position, target: Position | None) -> QPainterPath:
    """A loop for the cell itself, and a way out by its corner for the end of the episode."""
    side = frame.size
    start = frame.placement.centre(source) - QPointF(0, 0.11 * side)
    if target == source:
        curve = QPainterPath(start + QPointF(0.1, -0.05) * side)
        curve.cubicTo(*(start + QPointF(x, y) * side for x, y in ((0.4, -0.45), (-0.4, -0.45), (-0.16, -0.15))))
        return curve
    end = frame.placement.centre(target) - QPointF(0, 0.11 * side) if target else start + QPointF(0.6, 0.45) * side
    way = QLineF(start, end).unitVector()
    along = QPointF(way.dx(), way.dy()) * side
    curve = QPainterPath(start + along * 0.12)
    curve.quadTo((start + end) / 2 + QPointF(along.y(), -along.x()) * 0.18, end - along * 0.22)
    return curve
