"""Lines as a chart, with a title, labelled axes and a legend that hides no data."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np
from pyqtgraph.functions import arrayToQPath
from PySide6.QtCore import QLineF, QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QPainter, QPen

from engine.arrays import Floats, Mask
from engine.language import tr
from gui.charts.axis import Axis
from gui.charts.plot import Line
from gui.figures.lettering import CENTRE, RIGHT, Type, one_line
from gui.figures.output import Figure
from gui.widgets.pens import faded, pen
from gui.widgets.theme import Theme

_SAMPLE, _LEGEND_GAP = 24, 18
_MOST_DOTS = 30

_Pixels = Callable[[Floats, Floats], tuple[Floats, Floats]]


class Band(NamedTuple):
    x: Floats
    low: Floats
    high: Floats
    colour: str


@dataclass(frozen=True)
class Chart:
    title: str
    lines: Sequence[Line]
    x: Axis
    y: Axis
    bands: Sequence[Band] = ()
    edits: Sequence[float] = ()  # the x of each moment at which the world or the settings changed


def chart_figure(chart: Chart, theme: Theme, width: int = 640, height: int = 360) -> Figure:
    """A legend of several rows adds to the height."""
    style = Type(12, theme.text)
    more = max(len(_legend_rows(chart, theme, width - 16)) - 1, 0) * style.line_height
    return Figure(partial(draw_chart, chart=chart, theme=theme), QSize(width, height + more), one_line(chart.title))


def draw_chart(painter: QPainter, rect: QRectF, chart: Chart, theme: Theme) -> None:
    painter.save()
    painter.fillRect(rect, QColor(theme.base))
    heading, plain, faint = Type(14, theme.text, bold=True), Type(12, theme.text), Type(11, theme.faint)
    legend = _legend_rows(chart, theme, rect.width() - 16)
    foot = max(len(legend), 1) * plain.line_height + 8
    plot = rect.adjusted(0, 30 if chart.title else 10, -24, -foot - 40)

    xs = np.concatenate([np.empty(0), *(line.x for line in chart.lines)])
    edges = (edge for band in chart.bands for edge in (band.low, band.high))
    ys = np.concatenate([np.empty(0), *(line.y for line in chart.lines), *edges])
    left, right = chart.x.span(xs, 0.02)
    low, high = chart.y.span(ys, 0.05)
    has_data = bool(np.isfinite(chart.y.places(ys)).any())
    y_ticks = chart.y.ticks(low, high, plot.height() / 30) if has_data else {}
    plot.setLeft(rect.left() + 14 + 20 * bool(chart.y.label) + max([36, *map(faint.width, y_ticks.values())]))

    def across(places: Floats) -> Floats:
        return plot.left() + (places - left) / (right - left) * plot.width()

    def up(places: Floats) -> Floats:
        return plot.bottom() - np.clip((places - low) / (high - low), -1e9, 1e9) * plot.height()

    for y, label in zip(up(np.array([*y_ticks])).tolist(), y_ticks.values(), strict=True):
        painter.setPen(pen(faded(theme.rule, 0.45), 1))
        painter.drawLine(QLineF(plot.left(), y, plot.right(), y))
        faint.write(painter, plot.left() - 6, y, label, RIGHT)
    x_ticks = chart.x.ticks(left, right, plot.width() / 60) if has_data else {}
    free_from = -math.inf
    for x, label in sorted(zip(across(np.array([*x_ticks])).tolist(), x_ticks.values(), strict=True)):
        painter.setPen(pen(theme.faint, 1))
        painter.drawLine(QLineF(x, plot.bottom(), x, plot.bottom() + 4))
        if free_from <= x - (reach := faint.width(label) / 2) and x + reach <= rect.right():
            faint.write(painter, x, plot.bottom() + 13, label, CENTRE)
            free_from = x + reach + 8
    painter.setPen(pen(theme.faint, 1))
    painter.drawLines([QLineF(plot.topLeft(), plot.bottomLeft()), QLineF(plot.bottomLeft(), plot.bottomRight())])

    _draw_data(painter, plot, chart, theme, lambda x, y: (across(chart.x.places(x)), up(chart.y.places(y))))
    if not has_data:
        faint.write(painter, plot.center().x(), plot.center().y(), tr("Nothing to plot"), CENTRE)
    heading.write(painter, plot.left(), rect.top() + 14, heading.shortened(chart.title, rect.right() - plot.left()))
    plain.write(painter, plot.center().x(), plot.bottom() + 31, plain.shortened(chart.x.label, plot.width()), CENTRE)
    _draw_legend(painter, legend, plain, QPointF(rect.center().x(), rect.bottom() - foot + 4))
    painter.translate(rect.left() + 14, plot.center().y())
    painter.rotate(-90)
    plain.write(painter, 0, 0, plain.shortened(chart.y.label, plot.height() + 20), CENTRE)
    painter.restore()


def _draw_data(painter: QPainter, plot: QRectF, chart: Chart, theme: Theme, pixels: _Pixels) -> None:
    painter.setPen(_edit_pen(theme))
    edits = np.array(chart.edits, float)
    for x in np.unique(pixels(edits, edits)[0].round()).tolist():
        if plot.left() <= x <= plot.right():
            painter.drawLine(QLineF(x, plot.top(), x, plot.bottom()))
    for band in chart.bands:
        (xs, lows), (_, highs) = pixels(band.x, band.low), pixels(band.x, band.high)
        # On a logarithmic axis, a band that reaches zero runs off the bottom.
        lows = np.where((band.low <= 0) & chart.y.is_logarithmic, plot.bottom(), lows)
        for part in _stretches(xs + lows + highs):
            around = np.append(xs[part], xs[part][::-1]), np.append(lows[part], highs[part][::-1])
            painter.fillPath(
                arrayToQPath(*_pressed_into(plot, *_with_crossings(plot, *around))), faded(band.colour, 0.2)
            )
    for line in chart.lines:
        xs, ys = pixels(line.x, line.y)
        has_dots = len(xs) <= _MOST_DOTS and not line.is_dashed
        is_dot = np.full(len(xs), has_dots)
        is_dot[[part.start for part in _stretches(xs + ys) if part.stop - part.start == 1]] = True
        is_dot &= _is_inside(plot, xs, ys)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor(line.colour))
        for x, y in zip(xs[is_dot].tolist(), ys[is_dot].tolist(), strict=True):
            painter.drawEllipse(QPointF(x, y), line.width + 0.7, line.width + 0.7)
        xs, ys = _with_crossings(plot, xs, ys)
        for part in _stretches(np.where(_is_inside(plot, xs, ys), 0, np.nan)):
            painter.strokePath(arrayToQPath(xs[part], ys[part]), _pen_of(line))


def _with_crossings(plot: QRectF, xs: Floats, ys: Floats) -> tuple[Floats, Floats]:
    """Adds a point wherever a line crosses an edge, so that it can be cut there without clipping."""
    points = np.stack([xs, ys], axis=1)
    for axis, edge in ((0, plot.left()), (0, plot.right()), (1, plot.top()), (1, plot.bottom())):
        beyond = points[:, axis] - edge
        before = np.flatnonzero(beyond[:-1] * beyond[1:] < 0)
        share = beyond[before] / (beyond[before] - beyond[before + 1])
        crossings = points[before] + share[:, None] * (points[before + 1] - points[before])
        crossings[:, axis] = edge
        points = np.insert(points, before + 1, crossings, axis=0)
    return points[:, 0], points[:, 1]


def _pressed_into(plot: QRectF, xs: Floats, ys: Floats) -> tuple[Floats, Floats]:
    return np.clip(xs, plot.left(), plot.right()), np.clip(ys, plot.top(), plot.bottom())


def _is_inside(plot: QRectF, xs: Floats, ys: Floats) -> Mask:
    return (xs >= plot.left()) & (xs <= plot.right()) & (ys >= plot.top()) & (ys <= plot.bottom())


def _stretches(values: Floats) -> list[slice]:
    """Between the gaps."""
    ends = np.flatnonzero(np.diff(np.isfinite(values), prepend=False, append=False))
    return [slice(start, stop) for start, stop in ends.reshape(-1, 2).tolist()]


def _pen_of(line: Line) -> QPen:
    return pen(line.colour, line.width, Qt.PenStyle.DashLine if line.is_dashed else Qt.PenStyle.SolidLine)


def _edit_pen(theme: Theme) -> QPen:
    return pen(theme.warning, 1, Qt.PenStyle.DashLine)


class _Entry(NamedTuple):
    label: str
    sample: QPen
    width: float


def _legend_rows(chart: Chart, theme: Theme, width: float) -> list[list[_Entry]]:
    style = Type(12, theme.text)
    samples = [(line.label, _pen_of(line)) for line in chart.lines if line.label]
    samples += [(tr("world or settings changed"), _edit_pen(theme))] * bool(len(chart.edits))
    rows: list[list[_Entry]] = []
    for text, sample in samples:
        label = style.shortened(text, width - _SAMPLE - _LEGEND_GAP)
        entry = _Entry(label, sample, _SAMPLE + style.width(label) + _LEGEND_GAP)
        if not rows or sum(each.width for each in rows[-1]) + entry.width > width:
            rows.append([])
        rows[-1].append(entry)
    return rows


def _draw_legend(painter: QPainter, rows: list[list[_Entry]], style: Type, top_centre: QPointF) -> None:
    for index, row in enumerate(rows):
        x = top_centre.x() - (sum(entry.width for entry in row) - _LEGEND_GAP) / 2
        y = top_centre.y() + (index + 0.5) * style.line_height
        for entry in row:
            painter.setPen(entry.sample)
            painter.drawLine(QLineF(x, y, x + _SAMPLE - 6, y))
            style.write(painter, x + _SAMPLE, y, entry.label)
            x += entry.width
