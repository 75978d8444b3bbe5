"""What surrounds the grid: row and column numbers, the colour bar and the legend."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QLinearGradient

from engine.language import later, tr
from engine.world.world import Cell
from gui.canvas import marks
from gui.canvas.frame import Frame
from gui.widgets.numbers import number
from gui.widgets.pens import pen
from gui.widgets.theme import font_of

_HEAT_TITLES = {"values": "v(s)", "q": "q(s,a)", "error": later("error"), "visits": later("visits")}
_LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
_STOPS = 9  # as many as the two ramps have


def draw_rulers(frame: Frame) -> None:
    """From 1, as in the books."""
    scale = frame.scene.scale
    bounds = frame.placement.bounds
    area = frame.area
    font = font_of(11 * scale)
    colour = frame.theme.faint
    room = (len(str(max(area.bottom, area.right))) * 7 + 4) * scale
    every = next(
        step for step in (1, 2, 5, 10, 20, 50, 100, 200, 500, 10**9) if step * frame.size >= room * min(step, 2)
    )
    rows, columns = (
        np.arange(-(-(first + 1) // every) * every, last + 1, every)
        for first, last in ((area.top, area.bottom), (area.left, area.right))
    )
    xs, ys = frame.centres(rows - 1 - area.top, columns - 1 - area.left)
    across, down = (bounds.left() <= xs) & (xs <= bounds.right()), (bounds.top() <= ys) & (ys <= bounds.bottom())
    beside = bounds.left() - (4 + 3.2 * len(str(area.bottom))) * scale
    xs = np.append(xs[across], np.full(down.sum(), beside))
    ys = np.append(np.full(across.sum(), bounds.top() - 9 * scale), ys[down])
    texts = [str(each) for each in (*columns[across], *rows[down])]
    frame.write(xs, ys, texts, font, np.zeros(len(texts), bool), [colour])


def draw_holding(frame: Frame, is_chosen: bool) -> None:
    """Above a grid that stands beside others: the items that it has taken, among those that it has not."""
    scale = frame.scene.scale
    bounds = frame.placement.bounds
    items = frame.world.items
    step = min(19 * scale, bounds.width() / max(len(items), 1))
    for index, cell in enumerate(items.positions):
        frame.painter.setOpacity(1 if frame.held >> index & 1 else 0.18)
        centre = QPointF(bounds.left() + (index + 0.5) * step, bounds.top() - 11 * scale)
        frame.mark_at(centre, step * 0.9, marks.emblem, Cell(frame.world.cells[cell]))
    frame.painter.setOpacity(1)
    words = tr("{count} taken", count=frame.held.bit_count()) if frame.held else tr("nothing taken")
    font = font_of(11 * scale, bold=is_chosen)
    left = bounds.left() + len(items) * step + 4 * scale
    if left + QFontMetricsF(font).horizontalAdvance(words) < bounds.right():
        colour = frame.theme.text if is_chosen else frame.theme.faint
        frame.text(QRectF(left, bounds.top() - 11 * scale, 0, 0), _LEFT, words, font, colour)


def draw_colour_bar(frame: Frame) -> None:
    if not frame.scale:
        return
    scale = frame.scene.scale
    bounds = frame.placement.bounds
    viewport = frame.placement.viewport
    height = min(max(bounds.height(), 150 * scale), viewport.height()) - 12 * scale
    bar = QRectF(bounds.right() + 12 * scale, 0, 12 * scale, height)
    bar.moveTop(min(max(bounds.center().y() - height / 2, viewport.top()), viewport.bottom() - height))
    shares = [stop / (_STOPS - 1) for stop in range(_STOPS)]
    gradient = QLinearGradient(bar.bottomLeft(), bar.topLeft())
    for share, pixel in zip(shares, frame.scale.pixels(np.array([*map(frame.scale.number_at, shares)])), strict=True):
        gradient.setColorAt(share, QColor.fromRgba(int(pixel)))
    frame.painter.setPen(pen(frame.theme.rule, 1))
    frame.painter.setBrush(gradient)
    frame.painter.drawRect(bar)
    font = font_of(11 * scale)
    colour = frame.theme.text
    frame.text(
        QRectF(bar.left() + 4 * scale, bar.top() - 14 * scale, 0, 0),
        _LEFT,
        ""
        if frame.snapshot and frame.snapshot.map and not frame.snapshot.map.is_like_values
        else tr(_HEAT_TITLES[frame.view.heat]),
        font,
        colour,
    )
    for share in (0, 0.5, 1):
        label = frame.scale.number_at(share)
        text = number(round(label) if frame.view.heat == "visits" else label, 3)
        text = text if len(text) <= 8 else f"{label:.1e}".replace("-", "−")
        frame.text(QRectF(bar.right() + 4 * scale, bar.bottom() - share * height, 0, 0), _LEFT, text, font, colour)


def draw_legend(frame: Frame, width: float) -> None:
    """Centred under the grid, in smaller type if that is what fits."""
    scale = frame.scene.scale
    bounds = frame.placement.bounds
    metrics = QFontMetricsF(font_of(11 * scale))
    widths = [metrics.horizontalAdvance(label) + 32 * scale for label in frame.legend]
    shrink = min(1.0, width / max(sum(widths), 1))
    scale, total = scale * shrink, sum(widths) * shrink
    middle = frame.placement.viewport.center().x()
    x = max(min(bounds.center().x(), middle + 20 * scale) - total / 2, 0) + 6
    y = bounds.bottom() + 13 * frame.scene.scale
    for (label, (mark, variant)), room in zip(frame.legend.items(), widths, strict=True):
        frame.mark_at(QPointF(x + 8 * scale, y), 13 * scale, mark, *variant)
        frame.text(QRectF(x + 20 * scale, y, 0, 0), _LEFT, label, font_of(11 * scale), frame.theme.faint)
        x += room * shrink
