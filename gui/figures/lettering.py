"""Text in figures. It is always plain, and its width is the same on a screen and on paper."""

import unicodedata

from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QPainter, QTextLayout, QTextOption

from gui.widgets.theme import font_of

LEFT, CENTRE, RIGHT = 0.0, 0.5, 1.0
_LONGEST_TEXT = 2000


class Type:
    """A size, a weight and a colour."""

    def __init__(self, pixels: float, colour: str, bold: bool = False) -> None:
        self._font = font_of(pixels, bold)
        self._colour = colour
        self._font.setHintingPreference(QFont.HintingPreference.PreferNoHinting)
        self._metrics = QFontMetricsF(self._font)
        self.line_height = round(pixels * 1.4)

    def width(self, text: str) -> float:
        return self._metrics.horizontalAdvance(text)

    def write(self, painter: QPainter, x: float, y: float, text: str, anchor: float = LEFT) -> None:
        """`y` is the middle of the line."""
        painter.setFont(self._font)
        painter.setPen(QColor(self._colour))
        painter.drawText(QPointF(x - self.width(text) * anchor, y + self._metrics.capHeight() / 2), text)

    def shortened(self, text: str, width: float) -> str:
        return self._metrics.elidedText(one_line(text), Qt.TextElideMode.ElideRight, width)

    def wrapped(self, text: str, width: float, most: int) -> list[str]:
        """At most that many lines. The last ends in … if there is more."""
        text = one_line(text)
        layout = QTextLayout(text, self._font)
        option = QTextOption()
        option.setWrapMode(QTextOption.WrapMode.WrapAtWordBoundaryOrAnywhere)
        layout.setTextOption(option)
        layout.beginLayout()
        starts: list[int] = []
        while len(starts) < most and (line := layout.createLine()).isValid():
            line.setLineWidth(width)
            starts.append(2 * line.textStart())
        layout.endLayout()
        units = text.encode("utf-16-le")  # Qt counts in these.
        lines = [units[start:stop].decode("utf-16-le") for start, stop in zip(starts, [*starts[1:], None], strict=True)]
        return [self.shortened(each, width + 1) for each in lines if each]


def one_line(text: str) -> str:
    """Line ends and control characters become spaces."""
    unseen = ("Cc", "Cs", "Zl", "Zp")
    return "".join(" " if unicodedata.category(each) in unseen else each for each in text[:_LONGEST_TEXT]).strip()
