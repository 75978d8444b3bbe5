"""A pyqtgraph plot in the theme's colours. Make one and reuse it: they are slow to build."""

import html
import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pyqtgraph
from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent

from engine.arrays import Floats
from gui.canvas.frame import font_of
from gui.theme import Theme
from gui.words import number

_SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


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


class _Axis(pyqtgraph.AxisItem):  # type: ignore[misc]
    """Few, plain ticks. On a logarithmic one the plot's coordinates are exponents."""

    is_logarithmic = is_whole = is_blank = False

    def tickSpacing(self, low: float, high: float, size: float) -> list[tuple[float, float]]:
        if self.is_blank:
            return []
        room = (80 if self.orientation == "bottom" else 28) * self.style["tickFont"].pixelSize() / 11
        least = max((high - low) * room / max(size, room), 1e-300)
        power = 10.0 ** math.floor(math.log10(least))
        step = next(each * power for each in (1, 2, 5, 10) if each * power >= least)
        return [(max(step, 1) if self.is_whole or (self.is_logarithmic and high - low >= 2) else step, 0)]

    def tickStrings(self, values: Sequence[float], scale: float, spacing: float) -> list[str]:
        if self.is_logarithmic:
            return [
                number(10.0**x, 2) if spacing < 1 or abs(x) <= 2 else "10" + f"{x:.0f}".translate(_SUPERSCRIPTS)
                for x in values
            ]
        return [
            f"{x:,.0f}".replace("-", "−") if spacing >= 1 and abs(x) < 1e12 else number(round(x, 12), 6) for x in values
        ]


class Plot(pyqtgraph.PlotWidget):  # type: ignore[misc]
    clicked = Signal(float)  # with x; also on the way of a drag

    def __init__(self, theme: Theme, name: str, scale: float = 1.0) -> None:
        super().__init__(
            background=theme.base, axisItems={side: _Axis(side) for side in ("left", "bottom")}, enableMenu=False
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
        left, bottom = self.getAxis("left"), self.getAxis("bottom")
        left.is_logarithmic, left.is_whole, bottom.is_whole = is_logarithmic, y_is_whole, x_is_whole

    def heights(self, values: Floats) -> Floats:
        """Where these are drawn. What cannot be is NaN, which leaves a gap."""
        with np.errstate(all="ignore"):
            heights = np.log10(values) if self.getAxis("left").is_logarithmic else values
        return np.where(np.isfinite(heights), heights, np.nan)

    def draw(self, *lines: Line, floor: float = -np.inf) -> None:
        """Replaces the lines, and fits the axes to what lies above `floor`."""
        while len(self._lines) < len(lines):
            self._lines.append(pyqtgraph.PlotCurveItem(antialias=True))
            self.addItem(self._lines[-1])
        drawn = [self.heights(line.y) for line in lines]
        for item, line, heights in zip(self._lines, lines, drawn, strict=False):
            style = Qt.PenStyle.DashLine if line.is_dashed else Qt.PenStyle.SolidLine
            pen = pyqtgraph.mkPen(QColor(line.colour), width=line.width * self._scale, style=style)
            item.setData(np.array(line.x, float), heights, pen=pen, connect="finite")
            # Qt strokes a long wide path slowly, and its segments quickly.
            item.setSegmentedLineMode("off" if line.is_dashed else "on")
        for item in self._lines[len(lines) :]:
            item.setData([], [])
        xs = np.concatenate([np.empty(0), *(line.x for line in lines)])
        self.fit(xs, np.maximum(np.concatenate([np.empty(0), *drawn]), floor))

    def fit(self, xs: Floats, heights: Floats) -> None:
        heights = heights[np.isfinite(heights)]
        for side in ("left", "bottom"):
            axis = self.getAxis(side)
            axis.is_blank, axis.picture = not len(heights), None
            axis.update()
        low, high = (heights.min(), heights.max()) if len(heights) else (0.0, 1.0)
        if high - low <= 1e-9 * abs(high):
            low, high = low - max(abs(low) / 10, 0.5), high + max(abs(high) / 10, 0.5)
        left, right = (xs.min(), xs.max()) if len(xs) else (0.0, 1.0)
        span, rim = (right - left) or 1, (high - low) * 0.1
        self.setRange(xRange=(left - span * 0.02, left + span * 1.04), yRange=(low - rim, high + rim), padding=0)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if event.buttons() & Qt.MouseButton.LeftButton:
            self.clicked.emit(self.getViewBox().mapSceneToView(event.position()).x())

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        event.accept()
