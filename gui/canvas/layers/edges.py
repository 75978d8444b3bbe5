"""Thin walls, and the border of a world whose edges are joined."""

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter

from engine.arrays import Array
from engine.language import tr
from engine.world.edits import Area
from engine.world.fences import DOWN, LEFT, RIGHT, UP
from gui.canvas import marks
from gui.canvas.colours import image_of_pixels, packed
from gui.canvas.frame import SMALLEST_FOR_MARKS, Frame, groups
from gui.widgets.pens import pen


def draw_fences(frame: Frame) -> None:
    if "fence" not in frame.world.layers or frame.size < 2:
        return
    sides = frame.crop(frame.world.fenced_sides)
    if frame.size < SMALLEST_FOR_MARKS:
        _draw_small(frame, sides)
        return
    # By corner of the cells, a bit for each way in which a wall leaves it.
    around = np.pad(sides, 1)
    above_left, above_right, below_left, below_right = (
        around[:-1, :-1],
        around[:-1, 1:],
        around[1:, :-1],
        around[1:, 1:],
    )
    arms = (
        UP * ((above_left & RIGHT | above_right & LEFT) > 0)
        + RIGHT * ((above_right & DOWN | below_right & UP) > 0)
        + DOWN * ((below_left & RIGHT | below_right & LEFT) > 0)
        + LEFT * ((above_left & DOWN | below_left & UP) > 0)
    )
    width = 2 * max(round(frame.size * 0.04), 1) / frame.size
    for code, rows, columns in groups(arms, arms > 0):
        frame.stamp(rows - 0.5, columns - 0.5, marks.fence_post, code, frame.theme.text, width)
    frame.legend[tr("thin wall")] = marks.fence_post, (RIGHT | DOWN | UP, frame.theme.text, 0.2)


def _draw_small(frame: Frame, sides: Array) -> None:
    """As an image with two pixels a cell each way."""
    ink = np.uint32(packed(frame.theme.text))
    pixels = np.zeros((2 * sides.shape[0], 2 * sides.shape[1]), np.uint32)
    pixels[::2, 1::2] = ink * (sides & RIGHT > 0)
    pixels[1::2, ::2] = ink * (sides & DOWN > 0)
    pixels[1::2, 1::2] = pixels[::2, 1::2] | pixels[1::2, ::2]
    image = image_of_pixels(pixels)
    frame.painter.drawImage(frame.placement.rect(frame.area), image)


def draw_joined_edges(frame: Frame) -> None:
    if frame.world.rules.wrap:
        width = min(max(frame.size * 0.05, 1.5), 4) * frame.scene.scale
        border: QRectF = frame.placement.rect(Area(0, 0, *frame.world.shape))
        frame.painter.setPen(pen(marks.PORTAL, width, Qt.PenStyle.DotLine))
        frame.painter.setBrush(QColor(0, 0, 0, 0))
        frame.painter.drawRect(border.adjusted(width / 2, width / 2, -width / 2, -width / 2))
        frame.legend[tr("joined edges")] = _joined, ()


def _joined(painter: QPainter) -> None:
    marks.dash(painter, marks.PORTAL, Qt.PenStyle.DotLine)


def short_way(frame: Frame, steps: Array) -> Array:
    """Steps of [row, column], each across the joined edge where that is shorter."""
    sides = np.array(frame.world.shape)
    return steps - np.sign(steps) * sides * (2 * abs(steps) > sides) if frame.world.rules.wrap else steps
