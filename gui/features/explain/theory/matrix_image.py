"""A matrix as a picture: the stronger a pixel, the larger its entry."""

import numpy as np
from PySide6.QtCore import QEvent, QRectF, Qt, Signal
from PySide6.QtGui import QImage, QKeyEvent, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from engine.arrays import Floats
from engine.language import tr
from gui.features.explain.sheet import blend

# The least entry that is not 0 must still be seen.
_FAINTEST = 60
_STEPS = {Qt.Key.Key_Up.value: -1, Qt.Key.Key_Down.value: 1}


class MatrixImage(QWidget):
    pointed = Signal(object)  # a row, or None
    chosen = Signal(int)

    def __init__(self) -> None:
        super().__init__()
        self._levels = np.zeros((1, 1), np.uint8)
        self._rows = 1
        self._lit: int | None = None
        self.setMouseTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setAccessibleName(tr("Matrix as an image"))
        self.setToolTip(tr("A row is a state, and a column the next state. Stronger colour means a larger chance."))

    def show_image(self, image: Floats, rows: int) -> None:
        """`rows` is the matrix's, which can be more than the image's."""
        self._levels = np.where(image > 0, _FAINTEST + (255 - _FAINTEST) * image, 0).astype(np.uint8)
        self._rows = rows
        self.update()

    def light(self, row: int | None) -> None:
        self._lit = row
        self.update()

    def square(self) -> QRectF:
        side = min(self.width(), self.height()) - 2
        return QRectF((self.width() - side) // 2, 1, side, side)

    def paintEvent(self, event: QPaintEvent) -> None:
        palette = self.palette()
        side = len(self._levels)
        square = self.square()
        image = QImage(self._levels.data, side, side, side, QImage.Format.Format_Indexed8)
        image.setColorTable([blend(palette.base().color(), palette.text().color(), n / 255).rgb() for n in range(256)])
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, side > square.width())
            painter.drawImage(square, image)
            painter.setPen((palette.highlight() if self.hasFocus() else palette.mid()).color())
            painter.drawRect(square)
            if self._lit is not None:
                step = square.height() / self._rows
                tint = palette.highlight().color()
                height = max(step, 3)
                tint.setAlphaF(0.45)
                top = square.top() + (self._lit + 0.5) * step - height / 2
                painter.fillRect(QRectF(square.left(), top, square.width(), height), tint)

    def _row_at(self, event: QMouseEvent) -> int | None:
        square = self.square()
        row = int((event.position().y() - square.top()) / square.height() * self._rows)
        return min(row, self._rows - 1) if square.contains(event.position()) else None

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self.pointed.emit(self._row_at(event))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if (row := self._row_at(event)) is not None:
            self.chosen.emit(row)

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.ShortcutOverride and isinstance(event, QKeyEvent) and event.key() in _STEPS:
            event.accept()
            return True
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        step = _STEPS.get(event.key())
        if step is None:
            super().keyPressEvent(event)
        else:
            self.chosen.emit(0 if self._lit is None else min(max(self._lit + step, 0), self._rows - 1))

    def leaveEvent(self, event: QEvent) -> None:
        self.pointed.emit(None)
