"""Each cell's colour: the heatmap, or its terrain's. Then the lines between cells."""

import numpy as np
from PySide6.QtCore import QLineF, QRectF
from PySide6.QtGui import QColor, QImage, QPainter

from engine.arrays import Array
from engine.language import tr
from engine.world.edits import Area
from engine.world.world import Cell
from gui.canvas import marks
from gui.canvas.colours import is_dark, packed
from gui.canvas.frame import SMALLEST_FOR_MARKS, Frame
from gui.widgets.pens import faded, pen

_TINT = 0.22


def _terrain_pixels(frame: Frame, strength: float) -> Array:
    floor = QColor(frame.theme.floor)
    pixels = np.full(len(Cell), floor.rgba(), np.uint32)
    for kind, colour in marks.TERRAIN_COLOURS.items():
        share = 1.0 if kind == Cell.CLIFF else strength
        parts = np.array(QColor(colour).getRgb()) * share + np.array(floor.getRgb()) * (1 - share)
        pixels[kind] = QColor(*parts.round().astype(int).tolist()).rgba()
    pixels[Cell.WALL] = packed(frame.theme.wall)
    return pixels


def _pixels(frame: Frame) -> Array:
    """One for each visible cell, or for each pixel of the screen where that is fewer."""
    shown = frame.size * frame.density
    counts = frame.area.shape if shown < 1 and not frame.is_vector else ()
    picks = [np.linspace(0, count - 1, max(1, int(count * shown))).astype(int) for count in counts]

    def sample(grid: Array) -> Array:
        return grid.take(picks[0], 0).take(picks[1], 1) if picks else grid

    cells = sample(frame.crop(frame.world.cells))
    snapshot = frame.snapshot
    has_marks = frame.size >= SMALLEST_FOR_MARKS
    pixels: Array = _terrain_pixels(frame, _TINT if has_marks else 1.0).take(cells)
    if snapshot is None or frame.view.heat == "none":
        return pixels
    takes_heat = sample(frame.acts) if has_marks else cells == Cell.FLOOR.value
    is_known = sample(frame.by_cell(snapshot.is_known))
    if snapshot.cell_visits is not None and (unvisited := takes_heat & ~is_known).any():
        pixels[unvisited] = packed(frame.theme.unvisited)
        frame.legend[tr("unvisited")] = marks.swatch, (frame.theme.unvisited, frame.theme.faint)
    if (table := snapshot.heat(frame.view.heat)) is not None and frame.scale:
        numbers = sample(frame.by_cell(table))
        np.copyto(pixels, frame.scale.pixels(numbers), where=takes_heat & is_known & (numbers == numbers))
    return pixels


def draw_ground(frame: Frame) -> None:
    painter = frame.painter
    pixels = _pixels(frame)
    if frame.size >= SMALLEST_FOR_MARKS:
        frame.on_dark = is_dark(pixels)
    painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
    if frame.is_vector:  # Viewers would blur an enlarged image.
        for (row, column), pixel in np.ndenumerate(pixels):
            cell = frame.placement.rect(Area(row, column, row + 1, column + 1).shifted(frame.area.top, frame.area.left))
            painter.fillRect(cell, QColor.fromRgba(int(pixel)))
    else:
        height, width = pixels.shape
        image = QImage(pixels.data, width, height, 4 * width, QImage.Format.Format_RGB32)
        painter.drawImage(frame.placement.rect(frame.area), image)
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)


def draw_lines(frame: Frame) -> None:
    painter, size = frame.painter, frame.size
    grid: QRectF = frame.placement.rect(frame.area)
    painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
    if size >= SMALLEST_FOR_MARKS:
        painter.setPen(pen(faded(frame.theme.faint, 0.45 if size >= 20 else 0.2), 1))
        xs = (grid.left() + column * size for column in range(frame.area.shape[1]))
        ys = (grid.top() + row * size for row in range(frame.area.shape[0]))
        across = [QLineF(grid.left(), y, grid.right(), y) for y in ys]
        painter.drawLines([*(QLineF(x, grid.top(), x, grid.bottom()) for x in xs), *across])
    painter.setPen(pen(frame.theme.faint, 1))
    painter.setBrush(QColor(0, 0, 0, 0))
    painter.drawRect(frame.placement.rect(Area(0, 0, *frame.world.shape)))
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
