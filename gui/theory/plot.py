"""A small plot that does not zoom, in the colours and the font of its widget."""

import pyqtgraph
from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QSizePolicy, QVBoxLayout, QWidget


class Plot(QWidget):
    """Subclasses colour their own items in `restyle`."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self.canvas = pyqtgraph.PlotWidget(enableMenu=False)
        self.canvas.setMouseEnabled(False, False)
        self.canvas.hideButtons()
        self.canvas.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.canvas.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.canvas.getPlotItem().setContentsMargins(2, 8, 12, 2)
        self.setAccessibleName(name)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(self.canvas)

    def restyle(self, ink: QColor, accent: QColor) -> None:
        self.canvas.setBackground(self.palette().base().color())
        for side in ("left", "bottom"):
            axis = self.canvas.getAxis(side)
            axis.enableAutoSIPrefix(False)
            axis.setPen(self.palette().mid().color())
            axis.setTextPen(ink)
            axis.setStyle(tickFont=self.font(), maxTickLevel=0)
            axis.label.setFont(self.font())

    def event(self, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.Show, QEvent.Type.PaletteChange, QEvent.Type.FontChange):
            self.restyle(self.palette().text().color(), self.palette().highlight().color())
        return super().event(event)
