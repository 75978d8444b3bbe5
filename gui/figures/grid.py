"""A whole grid as a figure, with its name, what its numbers are, and the rules that they depend on."""

import math
from dataclasses import replace
from functools import partial

from msgspec import structs
from PySide6.QtCore import QRectF, QSize
from PySide6.QtGui import QPaintEngine, QPainter

from engine.view import View
from gui.canvas.frame import SMALLEST_FOR_ARROWS
from gui.canvas.picture import TILE_TITLE, draw_scene, margins, tiling
from gui.canvas.scene import Scene
from gui.canvas.surface import shows_surface
from gui.figures.captions import progress_text, settings_note, values_text
from gui.figures.output import Figure, image_of
from gui.figures.sheet import captioned
from gui.words import holding_text, rules_summary

_LARGEST_CELL, _USUAL_SIDE, _LONGEST_SIDE = 120, 560, 2400
# Cells that have room for a value with its arrows, or for a number in each wedge.
_READABLE_CELL, _READABLE_WEDGES = 48, 110
# Beyond this side, the words grow with the picture.
_PLAIN_SIDE = 1000
_NARROWEST, _LOWEST = 440, 90
# With a shape for each mark, an SVG or a PDF of more cells than this is too heavy to open.
_VECTOR_CELLS = 10_000


def cell_size(scene: Scene, longest_side: int = _LONGEST_SIDE) -> int:
    """Large enough for the numbers, if the world lets it be."""
    count = max(scene.world.shape) * (2 if scene.snapshot and scene.snapshot.beside else 1)
    readable = _READABLE_WEDGES if scene.view.heat == "q" else _READABLE_CELL
    return max(1, min(max(min(_USUAL_SIDE // count, _LARGEST_CELL), readable), longest_side // count))


def shows_actions(cell: int) -> bool:
    return cell >= SMALLEST_FOR_ARROWS


def drawable(view: View, cell: int) -> View:
    """Where wedges would be too small to draw, the values stand in for Q."""
    return structs.replace(view, heat="values") if view.heat == "q" and not shows_actions(cell) else view


def bare_grid(scene: Scene, cell: int) -> Figure:
    """With cells of that many pixels. The scene's snapshot should cover the whole world."""
    if shows_surface(scene):
        return Figure(partial(_draw, scene), QSize(_USUAL_SIDE + 100, _USUAL_SIDE - 60))
    rows, columns = scene.world.shape
    scene = replace(scene, view=drawable(scene.view, cell), scale=_scale(scene, cell), is_stale=False)
    left, top, right, bottom = margins(scene)
    if scene.snapshot and scene.snapshot.beside:
        down, across = tiling(scene, QRectF(0, 0, 3000, 2000))
        rows, columns = rows * down, columns * across
        top += down * (TILE_TITLE * scene.scale + 4)
        left += across * 12
    # The legend and the colour bar need room, however thin the world is.
    width = max(math.ceil(columns * cell + left + right), round(_NARROWEST * scene.scale * scene.has_key))
    height = max(rows * cell, _LOWEST * scene.scale * scene.has_key) + top + bottom
    return Figure(partial(_draw, scene), QSize(width, math.ceil(height)))


def grid_figure(scene: Scene, cell: int | None = None, has_words: bool = True) -> Figure:
    cell = cell or cell_size(scene)
    snapshot = scene.snapshot
    if not has_words:
        return captioned(bare_grid(scene, cell), scene.theme, "")
    captions, notes = [values_text(snapshot, scene.view.heat) if snapshot else ""], [rules_summary(scene.world)]
    if snapshot and snapshot.moment:
        captions, notes = [progress_text(snapshot.moment), *captions], [*notes, settings_note(snapshot.moment)]
    if snapshot and snapshot.world.items and not snapshot.beside:
        captions.append(holding_text(snapshot.world, snapshot.held))
    if snapshot and snapshot.status == "unbounded":
        notes.append(snapshot.message)
    return captioned(bare_grid(scene, cell), scene.theme, scene.world.name, captions, notes, _scale(scene, cell))


def _scale(scene: Scene, cell: int) -> float:
    return 1.0 if shows_surface(scene) else max(1.0, max(scene.world.shape) * cell / _PLAIN_SIDE)


def _draw(scene: Scene, painter: QPainter, rect: QRectF) -> None:
    if (
        scene.world.cells.size > _VECTOR_CELLS
        and not shows_surface(scene)
        and painter.paintEngine().type() != QPaintEngine.Type.Raster
    ):
        painter.drawImage(rect, image_of(Figure(partial(_draw, scene), rect.size().toSize())))
    else:
        draw_scene(painter, scene, rect)
