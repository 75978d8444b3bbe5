"""Puts figures side by side, and words around them."""

from collections.abc import Sequence

from PySide6.QtCore import QPointF, QRectF, QSize
from PySide6.QtGui import QColor, QPainter

from gui.figures.lettering import Type, one_line
from gui.figures.output import Figure
from gui.widgets.theme import Theme

_MARGIN, _GAP, _NARROWEST = 14, 6, 440


def captioned(
    body: Figure, theme: Theme, title: str, captions: Sequence[str] = (), notes: Sequence[str] = (), scale: float = 1.0
) -> Figure:
    """The title and the captions go above, the notes below. Long ones wrap, and empty ones take no room."""
    margin, gap = round(_MARGIN * scale), round(_GAP * scale)
    width = max(body.size.width(), round(_NARROWEST * scale))

    def lines(texts: Sequence[str], style: Type) -> list[tuple[str, Type]]:
        return [(line, style) for text in texts for line in style.wrapped(text, width, 3)]

    above = lines([title], Type(17 * scale, theme.text, bold=True)) + lines(captions, Type(13 * scale, theme.text))
    below = lines(notes, Type(11.5 * scale, theme.faint))
    head, foot = (sum(style.line_height for _, style in part) + gap * bool(part) for part in (above, below))

    def draw(painter: QPainter, rect: QRectF) -> None:
        painter.fillRect(rect, QColor(theme.base))
        left, top = rect.left() + margin, rect.top() + margin
        body.draw(painter, QRectF(QPointF(left + (width - body.size.width()) // 2, top + head), body.size))
        for y, part in ((top, above), (top + head + body.size.height() + gap, below)):
            for text, style in part:
                style.write(painter, left, y + style.line_height / 2, text)
                y += style.line_height

    return Figure(draw, QSize(width + 2 * margin, head + body.size.height() + foot + 2 * margin), one_line(title))


def tiled(figures: Sequence[Figure], theme: Theme, columns: int) -> Figure:
    """In reading order, each with the room of the largest."""
    width, height = max(each.size.width() for each in figures), max(each.size.height() for each in figures)
    columns = min(columns, len(figures))

    def draw(painter: QPainter, rect: QRectF) -> None:
        painter.fillRect(rect, QColor(theme.base))
        for index, figure in enumerate(figures):
            row, column = divmod(index, columns)
            figure.draw(painter, QRectF(rect.topLeft() + QPointF(column * width, row * height), figure.size))

    return Figure(draw, QSize(columns * width, -(-len(figures) // columns) * height))
