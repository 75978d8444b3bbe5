"""What repeats is drawn once and copied in one call, so that a frame costs little Python a cell."""

from collections.abc import Callable, Hashable, Sequence
from functools import lru_cache

import numpy as np
from pyqtgraph.Qt.internals import PrimitiveArray
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QPainter, QPixmap, QPixmapCache

from engine.arrays import Array, Mask
from gui.widgets.theme import font_of

# All that numbers and state names are made of, in the order of their codes. The first pads short texts.
_LETTERS = "\0.0123456789?es−∞"
_CODES = np.array([ord(letter) for letter in _LETTERS])


def _pixmap(key: str, width: int, height: int, draw: Callable[[QPainter], None]) -> QPixmap:
    pixmap = QPixmap()
    if not QPixmapCache.find(key, pixmap):
        pixmap = QPixmap(width, height)
        pixmap.fill(Qt.GlobalColor.transparent)
        with QPainter(pixmap) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            draw(painter)
        QPixmapCache.insert(key, pixmap)
    return pixmap


@lru_cache(256)
def _advances(size: int, bold: bool) -> Array:
    metrics = QFontMetricsF(font_of(size, bold))
    return np.array([0, *(round(metrics.horizontalAdvance(letter)) for letter in _LETTERS[1:])])


class Stamper:
    def __init__(self, painter: QPainter) -> None:
        self._painter = painter
        self._density = painter.device().devicePixelRatioF()
        self._fragments = PrimitiveArray(QPainter.PixmapFragment, 10)

    def stamp(self, xs: Array, ys: Array, size: float, mark: Callable[..., None], variant: Sequence[Hashable]) -> None:
        side = max(1, round(size * self._density))

        def draw(painter: QPainter) -> None:
            painter.translate(side / 2, side / 2)
            painter.scale(side, side)
            mark(painter, *variant)

        pixmap = _pixmap(f"{mark.__qualname__}{variant}{side}", side, side, draw)
        self._copy(pixmap, xs * self._density - side / 2, ys * self._density - side / 2, 0, 0, side, side)

    def write(
        self, xs: Array, ys: Array, texts: Sequence[str], font: QFont, on_dark: Mask, inks: Sequence[str]
    ) -> None:
        """Letter by letter, from a sheet that has a row of all letters for each ink."""
        size = round(font.pixelSize() * self._density)
        bold = font.bold()
        width = size + 2
        height = round(size * 1.4)

        def draw(painter: QPainter) -> None:
            painter.setFont(font_of(size, bold))
            baseline = round(height / 2 + QFontMetricsF(painter.font()).capHeight() / 2)
            for row, ink in enumerate(inks):
                painter.setPen(QColor(ink))
                for column, letter in enumerate(_LETTERS[1:], 1):
                    painter.drawText(QPointF(column * width + 1, row * height + baseline), letter)

        sheet = _pixmap(f"letters{size}{bold}{inks}", width * len(_LETTERS), height * len(inks), draw)
        letters = _CODES.searchsorted(np.array(texts).view(np.uint32).reshape(len(texts), -1))
        widths = _advances(size, bold)[letters]
        ends = widths.cumsum(axis=1)
        lefts = np.round(xs * self._density - ends[:, -1] / 2 - 1)[:, None] + ends - widths
        is_letter = letters > 0
        rows = is_letter.nonzero()[0]
        tops = ys[rows] * self._density - height / 2
        sources = (letters[is_letter] * width, on_dark[rows] * height)
        self._copy(sheet, lefts[is_letter], tops, *sources, widths[is_letter] + 2, height)

    def _copy(
        self,
        pixmap: QPixmap,
        lefts: Array,
        tops: Array,
        x: Array | int,
        y: Array | int,
        width: Array | int,
        height: int,
    ) -> None:
        """Parts of a pixmap, each to the nearest whole pixel of the device."""
        density = self._density
        self._fragments.resize(len(lefts))
        table = self._fragments.ndarray()
        table[:, 0] = (np.floor(lefts + 0.5) + width / 2) / density
        table[:, 1] = (np.floor(tops + 0.5) + height / 2) / density
        table[:, 2], table[:, 3], table[:, 4] = x, y, width
        table[:, 5:] = height, 1 / density, 1 / density, 0, 1
        self._painter.drawPixmapFragments(*self._fragments.drawargs(), pixmap)  # type: ignore[call-arg]
