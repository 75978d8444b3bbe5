"""Typeset formulas. Each takes some 25 ms to set, so they are fixed texts, and numbers go in a Sheet."""

from functools import cache

from PySide6.QtCore import QEvent, QRectF, QSize, QSizeF, Qt
from PySide6.QtGui import QFontInfo, QPainter, QPaintEvent, QPixmap
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import QSizePolicy, QWidget
lazy import ziamath

_SET_AT = 20  # pixels
# The maths font looks smaller than a screen font of its size.
_ENLARGED = 1.25
_GAP = 0.3 * _SET_AT


@cache
def _typeset(latex: str) -> QSvgRenderer:

    ziamath.config.svg2 = False  # QtSvg knows no <symbol>.
    return QSvgRenderer(ziamath.Latex(latex, size=_SET_AT).svg().encode())


class Formula(QWidget):
    """Lines of LaTeX, centred, in the palette's ink and as large as the font, unless they must shrink to fit."""

    def __init__(self, *lines: str) -> None:
        super().__init__()
        self.lines: tuple[str, ...] = ()
        policy = QSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.setSizePolicy(policy)
        self.set_lines(*lines)

    def set_lines(self, *lines: str) -> None:
        if lines != self.lines:
            self.lines = lines
            self.setAccessibleName("; ".join(lines))
            self.updateGeometry()
            self.update()

    def _sizes(self) -> list[QSizeF]:
        return [_typeset(line).viewBoxF().size() for line in self.lines]

    def _scale(self) -> float:
        widest = max((size.width() for size in self._sizes()), default=1.0)
        return min(_ENLARGED * QFontInfo(self.font()).pixelSize() / _SET_AT, self.width() / (widest + 2 * _GAP))

    def sizeHint(self) -> QSize:
        if not self.isVisible():
            return QSize(0, 0)
        return QSize(0, round(self._scale() * sum(size.height() + _GAP for size in self._sizes())))

    def event(self, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.Show, QEvent.Type.Resize):
            self.updateGeometry()
        return super().event(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        ratio, scale = self.devicePixelRatioF(), self._scale()
        picture = QPixmap(self.size() * ratio)
        picture.setDevicePixelRatio(ratio)
        picture.fill(Qt.GlobalColor.transparent)
        with QPainter(picture) as painter:
            top = _GAP * scale / 2
            for line, size in zip(self.lines, self._sizes(), strict=True):
                width, height = size.width() * scale, size.height() * scale
                _typeset(line).render(painter, QRectF((self.width() - width) / 2, top, width, height))
                top += height + _GAP * scale
            painter.setCompositionMode(QPainter.CompositionMode.CompositionMode_SourceIn)
            painter.fillRect(self.rect(), self.palette().windowText())
        with QPainter(self) as painter:
            painter.drawPixmap(0, 0, picture)
