"""A pyqtgraph plot in the theme's colours. Make one and reuse it: they are slow to build."""

import html
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pyqtgraph
from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent

from engine.arrays import Floats
from gui.charts.axis import Axis
from gui.widgets.theme import Theme, font_of


class Line(NamedTuple):
    x: Floats
    y: Floats
    colour: str
    label: str = ""
    width: float = 2.0
    is_dashed: bool = False


def key_text(lines: Sequence[Line]) -> str:
    """A legend as rich text, for a label beside the plot, where it hides no data."""
    marks = [(line.colour, "- -" if line.is_dashed else "—", html.escape(line.label)) for line in lines if line.label]
    return "&nbsp; ".join(f'<b style="color: {colour}">{mark}</b>&nbsp;{label}' for colour, mark, label in marks)


class _AxisItem(pyqtgraph.AxisItem):  # type: ignore[misc]
    """Has the ticks of the figures. On a logarithmic axis the plot's coordinates are exponents."""

    axis = Axis()
    is_blank = False

    def tickValues(self, low: float, high: float, size: float) -> list[tuple[float, list[float]]]:
        room = (80 if self.orientation == "bottom" else 26) * self.style["tickFont"].pixelSize() / 11
        self._labels = {} if self.is_blank else self.axis.ticks(min(low, high), max(low, high), size / room)
        return [(1, list(self._labels))]

    def tickStrings(self, values: Sequence[float], scale: float, spacing: float) -> list[str]:
        return [self._labels[value] for value in values]


class Plot(pyqtgraph.PlotWidget):  # type: ignore[misc]
    clicked = Signal(float)  # with x; also on the way of a drag

    def __init__(self, theme: Theme, name: str, scale: float = 1.0) -> None:
        super().__init__(
            background=theme.base, axisItems={side: _AxisItem(side) for side in ("left", "bottom")}, enableMenu=False
        )
        self.theme, self._scale = theme, scale
        self._lines: list[Any] = []
        self.setMouseEnabled(False, False)
        self.hideButtons()
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setAccessibleName(name)
        for side in ("left", "bottom"):
            axis = self.getAxis(side)
            axis.setPen(theme.rule)
            axis.setTextPen(theme.faint)
            axis.enableAutoSIPrefix(False)
        self.set_scale(scale)
        self.draw()

    def set_scale(self, scale: float) -> None:
        """Of type and lines."""
        self._scale = scale
        for side in ("left", "bottom"):
            self.getAxis(side).setTickFont(font_of(11 * scale))
        self.getAxis("left").setWidth(46 * scale)

    def set_axes(self, is_logarithmic: bool = False, x_is_whole: bool = True, y_is_whole: bool = False) -> None:
        """Call it before `draw`."""
        self.getAxis("left").axis = Axis(is_logarithmic=is_logarithmic, is_whole=y_is_whole)
        self.getAxis("bottom").axis = Axis(is_whole=x_is_whole)

    def heights(self, values: Floats) -> Floats:
        """Where these are drawn. What cannot be is NaN, which leaves a gap."""
        axis: Axis = self.getAxis("left").axis
        return axis.places(values)

    def draw(self, *lines: Line, floor: float = -np.inf) -> None:
        """Replaces the lines, and fits the axes to what lies above `floor`."""
        while len(self._lines) < len(lines):
            self._lines.append(pyqtgraph.PlotCurveItem(antialias=True))
            self.addItem(self._lines[-1])
        drawn = [self.heights(line.y) for line in lines]
        for item, line, heights in zip(self._lines, lines, drawn, strict=False):
            style = Qt.PenStyle.DashLine if line.is_dashed else Qt.PenStyle.SolidLine
            pen = pyqtgraph.mkPen(QColor(line.colour), width=line.width * self._scale, style=style)
            xs = np.array(line.x, float)
            if np.count_nonzero(is_drawn := np.isfinite(heights)) == 1:  # A lone point needs some length to show.
                xs = xs[is_drawn] + np.array([-0.01, 0.01])
                heights = np.repeat(heights[is_drawn], 2)
            item.setData(xs, heights, pen=pen, connect="finite")
            # Qt strokes a long wide path slowly, and its segments quickly.
            item.setSegmentedLineMode("off" if line.is_dashed else "on")
        for item in self._lines[len(lines) :]:
            item.setData([], [])
        xs, ys = (np.concatenate([np.empty(0), *(line[part] for line in lines)]) for part in (0, 1))
        self.fit(xs, np.maximum(ys, floor))

    def fit(self, xs: Floats, ys: Floats) -> None:
        left, bottom = self.getAxis("left"), self.getAxis("bottom")
        for item in (left, bottom):
            item.is_blank = not np.isfinite(self.heights(ys)).any()
            item.picture = None
            item.update()
        self.setRange(xRange=bottom.axis.span(xs, 0.03), yRange=left.axis.span(ys, 0.1), padding=0)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if event.buttons() & Qt.MouseButton.LeftButton:
            self.clicked.emit(self.getViewBox().mapSceneToView(event.position()).x())

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        event.accept()
