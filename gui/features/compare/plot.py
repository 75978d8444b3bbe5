"""A chart on screen, with its bands, and a line at the moment that the grids show."""

from itertools import groupby

import numpy as np
import pyqtgraph
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QPainterPath, QPen, QPolygonF
from PySide6.QtWidgets import QGraphicsPathItem

from engine.language import tr
from gui.charts.plot import Plot
from gui.figures.chart import Band, Chart
from gui.widgets.pens import faded
from gui.widgets.theme import Theme


class ChartPlot(Plot):
    def __init__(self, theme: Theme) -> None:
        super().__init__(theme, tr("Curves"))
        self._bands: list[QGraphicsPathItem] = []
        self._dots = pyqtgraph.ScatterPlotItem(pen=None, size=7)
        self.playhead = pyqtgraph.InfiniteLine(pen=theme.faint)
        for item in (self._dots, self.playhead):
            self.addItem(item, ignoreBounds=True)

    def show_chart(self, chart: Chart) -> None:
        self.set_axes(is_logarithmic=chart.y.is_logarithmic)
        self.draw(*chart.lines)
        while self._bands:
            self.removeItem(self._bands.pop())
        for band in chart.bands:
            self._add_band(band)
        self._draw_dots(chart)
        self.getAxis("bottom").setTicks([list(chart.x.names.items())] if chart.x.names else None)
        self.setLabel("bottom", chart.x.label, color=self.theme.faint)
        if chart.lines:
            parts = [
                *(line.y for line in chart.lines),
                *(edge for band in chart.bands for edge in (band.low, band.high)),
            ]
            self.fit(np.append(chart.lines[0].x, 0), np.ravel(chart.y.limits or parts))

    def _draw_dots(self, chart: Chart) -> None:
        """At each swept value, and wherever a score has no neighbour to be joined to."""
        spots = []
        for line in chart.lines:
            heights = self.heights(line.y)
            is_drawn = np.pad(np.isfinite(heights), 1)
            is_dotted = ~(is_drawn[:-2] | is_drawn[2:]) | bool(chart.x.names and not line.is_dashed)
            for index in np.flatnonzero(is_drawn[1:-1] & is_dotted):
                spots.append({"pos": (line.x[index], heights[index]), "brush": line.colour})
        self._dots.setData(spots)

    def _add_band(self, band: Band) -> None:
        edges = np.column_stack([band.x, self.heights(band.low), self.heights(band.high)])
        path = QPainterPath()
        for is_drawn, rows in groupby(edges.tolist(), lambda row: row[1] <= row[2]):
            if is_drawn and (piece := list(rows)):
                outline = [QPointF(x, y) for x, y, _ in piece] + [QPointF(x, y) for x, _, y in reversed(piece)]
                path.addPolygon(QPolygonF(outline))
        item = QGraphicsPathItem(path)
        item.setPen(QPen(Qt.PenStyle.NoPen))
        item.setBrush(faded(band.colour, 0.22))
        item.setZValue(-1)
        self.addItem(item, ignoreBounds=True)
        self._bands.append(item)
