"""What the layers draw with: the visible cells, and marks and numbers for many of them at once."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QPaintEngine, QPainter

from engine.arrays import Array, Mask, as_flags
from engine.runs.snapshot import shown_holding
from gui.canvas.camera import Placement
from gui.canvas.colours import DARK_INK, LIGHT_INK, Scale
from gui.canvas.scene import Scene
from gui.canvas.stamper import Stamper

# The smallest cells, in pixels, that show each kind of detail.
SMALLEST_FOR_MARKS, SMALLEST_FOR_ARROWS, SMALLEST_FOR_NUMBERS = 6, 10, 26
_LARGEST_STAMP = 128
INKS = (DARK_INK, LIGHT_INK)

# Draws a mark for a cell of side 1 centred on the origin. Its further arguments say which variant.
Mark = Callable[..., None]


def groups(keys: Array, where: Mask) -> Iterator[tuple[Any, Array, Array]]:
    """Each distinct key among the chosen cells of a grid, with the rows and columns that hold it."""
    rows, columns = np.nonzero(where)
    if not len(rows):
        return
    chosen = keys[rows, columns]
    order = np.argsort(chosen, kind="stable")
    chosen = chosen[order]
    rows = rows[order]
    columns = columns[order]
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
        self._stamper = Stamper(painter)
        first = placement.centre((self.area.top, self.area.left))
        self._corner = first.x(), first.y()
        self.on_dark: Mask = np.zeros((0, 0), bool)  # set by the ground: where light ink is needed
        self.legend: dict[str, tuple[Mark, tuple[Any, ...]]] = {}  # layers add what they drew

    @cached_property
    def scale(self) -> Scale | None:
        levels = (self.scene.levels or self.snapshot.levels(self.view.heat)) if self.snapshot else None
        return Scale.over(self.theme, levels, self.view.heat == "visits") if levels else None

    def crop(self, grid: Array) -> Array:
        return grid[self.area.slices]

    def by_cell(self, table: Array) -> Array:
        """The visible part of a table with the MDP's rows."""
        assert self.snapshot
        return self.crop(self.snapshot.grid(table))

    @cached_property
    def held(self) -> int:
        return shown_holding(self.world, self.snapshot, self.view)

    @cached_property
    def states(self) -> Mask:
        return self.crop(self.world.states_with(self.held))

    @cached_property
    def acts(self) -> Mask:
        return self.crop(self.world.can_act) & self.states

    @cached_property
    def allowed(self) -> Mask:
        """A(s), for each visible cell."""
        count = len(self.world.rules.actions)
        if not self.world.has_action_sets:
            return np.ones((*self.area.shape, count), bool)
        return as_flags(self.crop(self.world.action_sets), count)

    def by_action(self, table: Array) -> Array:
        """The visible part of one of the snapshot's tables by action; zeros where the snapshot has not caught up."""
        assert self.snapshot
        covered = self.snapshot.area
        shared = self.area.within(covered)
        source = table[shared.shifted(-covered.top, -covered.left).slices]
        if shared == self.area:
            return source
        result = np.zeros((*self.area.shape, table.shape[2]), table.dtype)
        if shared.size:
            result[shared.shifted(-self.area.top, -self.area.left).slices] = source
        return result

    @cached_property
    def has_details(self) -> Mask:
        """The visible cells in which the agent acts, and for which the snapshot has tables by action."""
        assert self.snapshot
        covered = self.by_action(np.ones((*self.snapshot.area.shape, 1), bool))[..., 0]
        shown: Mask = covered & self.acts & self.by_cell(self.snapshot.is_known)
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

        self._stamper.stamp(xs, ys, self.size, mark, variant)

    def stamp_over(self, cells: Mask, mark: Mark, *variant: Hashable) -> None:
        rows, columns = np.nonzero(cells)
        self.stamp(rows, columns, mark, *variant)

    def write(
        self, xs: Array, ys: Array, texts: Sequence[str], font: QFont, on_dark: Mask, inks: Sequence[str] = INKS
    ) -> None:
        """Numbers or state names, each centred on its point."""
        if self.is_vector or not texts or (font.pixelSize() > 12 and len(texts) <= 100):
            self.painter.setFont(font)
            metrics = QFontMetricsF(font)
            for x, y, text, is_light in zip(xs.tolist(), ys.tolist(), texts, on_dark.tolist(), strict=True):
                self.painter.setPen(QColor(inks[is_light]))
                self.painter.drawText(
                    QPointF(x - metrics.horizontalAdvance(text) / 2, y + metrics.capHeight() / 2), text
                )
        else:
            self._stamper.write(xs, ys, texts, font, on_dark, inks)

    def text(self, rect: QRectF, alignment: Qt.AlignmentFlag, text: str, font: QFont, colour: str) -> None:
        self.painter.setFont(font)
        self.painter.setPen(QColor(colour))
        self.painter.drawText(rect, alignment | Qt.TextFlag.TextDontClip, text)
