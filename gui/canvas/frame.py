"""What the layers draw with. Marks that repeat are drawn once and copied, so a frame costs little Python a cell."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np
from pyqtgraph.Qt.internals import PrimitiveArray
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QPaintEngine, QPainter, QPen, QPixmap, QPixmapCache
from PySide6.QtWidgets import QApplication

from engine.arrays import Array, Mask
from gui.canvas.camera import Placement
from gui.canvas.colours import DARK_INK, LIGHT_INK, Scale
from gui.canvas.scene import Scene

# The smallest cells, in pixels, that show each kind of detail.
SMALLEST_FOR_MARKS, SMALLEST_FOR_ARROWS, SMALLEST_FOR_NUMBERS = 6, 10, 26
_LARGEST_STAMP = 128
INKS = (DARK_INK, LIGHT_INK)

# Draws a mark for a cell of side 1 centred on the origin. Its further arguments say which variant.
Mark = Callable[..., None]


def pen(colour: str | QColor, width: float, style: Qt.PenStyle = Qt.PenStyle.SolidLine) -> QPen:
    return QPen(QColor(colour), width, style, Qt.PenCapStyle.RoundCap, Qt.PenJoinStyle.RoundJoin)


def faded(colour: str, opacity: float) -> QColor:
    result = QColor(colour)
    result.setAlphaF(opacity)
    return result


def font_of(pixels: float, bold: bool = False) -> QFont:
    font = QApplication.font()
    font.setPixelSize(max(1, round(pixels)))
    font.setBold(bold)
    return font


def groups(keys: Array, where: Mask) -> Iterator[tuple[Any, Array, Array]]:
    """Each distinct key among the chosen cells of a grid, with the rows and columns that hold it."""
    rows, columns = np.nonzero(where)
    if not len(rows):
        return
    chosen = keys[rows, columns]
    order = np.argsort(chosen, kind="stable")
    chosen, rows, columns = chosen[order], rows[order], columns[order]
    for start, stop in pairwise([0, *(np.flatnonzero(chosen[1:] != chosen[:-1]) + 1).tolist(), len(order)]):
        yield chosen[start].item(), rows[start:stop], columns[start:stop]


class Frame:
    """Grids, rows and columns that layers pass to it are over `area`, the visible cells."""

    def __init__(self, painter: QPainter, scene: Scene, placement: Placement) -> None:
        self.painter, self.scene, self.placement = painter, scene, placement
        self.world, self.snapshot, self.view, self.theme = scene.world, scene.snapshot, scene.view, scene.theme
        self.area, self.size = placement.visible, placement.size
        self.is_vector = painter.paintEngine().type() != QPaintEngine.Type.Raster
        self.density = painter.device().devicePixelRatioF()
        self._fragments = PrimitiveArray(QPainter.PixmapFragment, 10)
        first = placement.centre((self.area.top, self.area.left))
        self._corner = first.x(), first.y()
        self.on_dark: Mask = np.zeros((0, 0), bool)  # set by the ground: where light ink is needed
        self.legend: dict[str, tuple[Mark, tuple[Any, ...]]] = {}  # layers add what they drew

    @cached_property
    def scale(self) -> Scale | None:
        levels = self.snapshot.levels(self.view.heat) if self.snapshot else None
        return Scale.over(self.theme, self.scene.levels or levels, self.view.heat == "visits") if levels else None

    def crop(self, grid: Array) -> Array:
        return grid[self.area.slices]

    def by_cell(self, table: Array) -> Array:
        """The visible part of a table with the MDP's rows."""
        return self.crop(table[:-1].reshape(self.world.shape))

    def by_action(self, table: Array) -> Array:
        """The visible part of one of the snapshot's tables by action; zeros where the snapshot has not caught up."""
        assert self.snapshot
        covered = self.snapshot.area
        shared = self.area.within(covered)
        result = np.zeros((*self.area.shape, table.shape[2]), table.dtype)
        if shared.size:
            source = table[shared.shifted(-covered.top, -covered.left).slices]
            result[shared.shifted(-self.area.top, -self.area.left).slices] = source
        return result

    @cached_property
    def has_details(self) -> Mask:
        """The visible cells in which the agent acts, and for which the snapshot has tables by action."""
        assert self.snapshot
        covered = self.by_action(np.ones((*self.snapshot.area.shape, 1), bool))[..., 0]
        shown: Mask = covered & self.crop(self.world.can_act) & self.by_cell(self.snapshot.is_known)
        return shown

    def centres(self, rows: Array, columns: Array, offset: tuple[float, float] = (0, 0)) -> tuple[Array, Array]:
        """`offset` is (right, down), in cells."""
        (x, y), size = self._corner, self.size
        return columns * size + (x + offset[0] * size), rows * size + (y + offset[1] * size)

    def mark_at(self, centre: QPointF, size: float, mark: Mark, *variant: Any) -> None:
        self.painter.save()
        self.painter.translate(centre)
        self.painter.scale(size, size)
        mark(self.painter, *variant)
        self.painter.restore()

    def stamp(self, rows: Array, columns: Array, mark: Mark, *variant: Hashable) -> None:
        xs, ys = self.centres(rows, columns)
        if self.is_vector or self.size > _LARGEST_STAMP or len(rows) < 2:
            for x, y in zip(xs.tolist(), ys.tolist(), strict=True):
                self.mark_at(QPointF(x, y), self.size, mark, *variant)
            return

        def draw(painter: QPainter, side: int) -> None:
            painter.translate(side / 2, side / 2)
            painter.scale(side, side)
            mark(painter, *variant)

        side = max(1, round(self.size * self.density))
        self._copy(_pixmap(f"{mark.__qualname__}{variant}{side}", side, side, lambda on: draw(on, side)), xs, ys)

    def stamp_over(self, cells: Mask, mark: Mark, *variant: Hashable) -> None:
        rows, columns = np.nonzero(cells)
        self.stamp(rows, columns, mark, *variant)

    def _copy(self, pixmap: QPixmap, xs: Array, ys: Array) -> None:
        """Centred on each point, to the nearest whole pixel."""
        width, height, density = pixmap.width(), pixmap.height(), self.density
        fragments = self._fragments
        fragments.resize(len(xs))
        table = fragments.ndarray()
        table[:] = 0, 0, 0, 0, width, height, 1 / density, 1 / density, 0, 1
        table[:, 0], table[:, 1] = xs, ys
        half = np.array((width, height)) / 2
        table[:, :2] = (np.floor(table[:, :2] * density + (0.5 - half)) + half) / density
        self.painter.drawPixmapFragments(*fragments.drawargs(), pixmap)  # type: ignore[call-arg]

    def write(
        self, xs: Array, ys: Array, texts: Sequence[str], font: QFont, on_dark: Mask, inks: Sequence[str] = INKS
    ) -> None:
        """Short texts, each centred on its point."""
        if self.is_vector or len(texts) <= 12 or (font.pixelSize() > 12 and len(texts) <= 100):
            self.painter.setFont(font)
            metrics = QFontMetricsF(font)
            for x, y, text, is_light in zip(xs.tolist(), ys.tolist(), texts, on_dark.tolist(), strict=True):
                self.painter.setPen(QColor(inks[is_light]))
                self.painter.drawText(
                    QPointF(x - metrics.horizontalAdvance(text) / 2, y + metrics.capHeight() / 2), text
                )
            return

        sharp = font_of(font.pixelSize() * self.density, font.bold())
        metrics = QFontMetricsF(sharp)
        letters = np.array(texts).view(np.uint32).reshape(len(texts), -1)
        distinct, which = np.unique(letters, return_inverse=True)
        advances = [round(metrics.horizontalAdvance(chr(each))) if each else 0 for each in distinct.tolist()]
        widths = np.array(advances)[which.reshape(letters.shape)]
        starts = np.round(xs * self.density - widths.sum(axis=1) / 2)[:, None] + widths.cumsum(axis=1) - widths
        for key, rows, columns in groups(letters * 2 + on_dark[:, None], letters > 0):
            glyph = _glyph(chr(key // 2), sharp, inks[key % 2])
            self._copy(glyph, (starts[rows, columns] + glyph.width() / 2 - 1) / self.density, ys[rows])

    def text(self, rect: QRectF, alignment: Qt.AlignmentFlag, text: str, font: QFont, colour: str) -> None:
        self.painter.setFont(font)
        self.painter.setPen(QColor(colour))
        self.painter.drawText(rect, alignment | Qt.TextFlag.TextDontClip, text)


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


def _glyph(letter: str, font: QFont, colour: str) -> QPixmap:
    size = font.pixelSize()

    def draw(painter: QPainter) -> None:
        painter.setFont(font)
        painter.setPen(QColor(colour))
        painter.drawText(QPointF(1, round(size * 0.7 + QFontMetricsF(font).capHeight() / 2)), letter)

    return _pixmap(f"{letter}{size}{font.bold()}{colour}", size + 2, round(size * 1.4), draw)
