"""Draws a Scene, layer by layer, with any painter: the screen's, an image's, an SVG's or a PDF's."""

from dataclasses import replace
from functools import reduce

from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor, QPainter

from gui.canvas.camera import Camera, Placement
from gui.canvas.frame import Frame
from gui.canvas.layers import actions, activity, arrows, edges, ground, key, terrain, values
from gui.canvas.scene import Scene
from gui.canvas.surface import draw_surface, shows_surface
from gui.widgets.pens import faded

TILE_TITLE = 24
_TILE_GAP = 8
_LAYERS = (
    ground.draw_ground,
    values.draw_wedges,
    ground.draw_lines,
    activity.draw_traces,
    arrows.draw_paths,
    terrain.draw_terrain,
    edges.draw_joined_edges,
    edges.draw_fences,
    actions.draw_badges,
    terrain.draw_teleports,
    terrain.draw_rewards,
    arrows.draw_mistakes,
    arrows.draw_arrows,
    values.draw_state_names,
    activity.draw_activity,
    values.draw_numbers,
)


def margins(scene: Scene) -> tuple[float, float, float, float]:
    """Left, top, right and bottom, around the grid."""
    left, top = (8 + 7 * len(str(scene.world.shape[0])), 22) if scene.has_margins else (1, 1)
    right, bottom = (76, 26) if scene.has_key else (8, 8) if scene.has_margins else (2, 2)
    return left * scene.scale, top * scene.scale, right * scene.scale, bottom * scene.scale


def place(scene: Scene, rect: QRectF, camera: Camera | None = None) -> Placement:
    left, top, right, bottom = margins(scene)
    return (camera or Camera()).place(rect.adjusted(left, top, -right, -bottom), scene.world.shape, scene.scale)


def tiling(scene: Scene, rect: QRectF) -> tuple[int, int]:
    """The rows and columns of grids that give holdings side by side the largest cells."""
    count = len(scene.snapshot.beside) if scene.snapshot else 0
    height, width = scene.world.shape

    def cell(shape: tuple[int, int]) -> float:
        return min((rect.height() / shape[0] - TILE_TITLE * scene.scale) / height, rect.width() / shape[1] / width)

    return max(((-(-count // columns), columns) for columns in range(1, count + 1)), key=cell, default=(1, 1))


def tiles(scene: Scene, rect: QRectF) -> list[tuple[Scene, QRectF]]:
    """A scene for each holding that is shown, and where it lies."""
    if not (scene.snapshot and scene.snapshot.beside):
        return [(scene, rect)]
    room = place(scene, rect).viewport
    rows, columns = tiling(scene, room)
    title = TILE_TITLE * scene.scale
    width = room.width() / columns
    height = min(room.height() / rows, title + (width - _TILE_GAP) * scene.world.shape[0] / scene.world.shape[1] + 4)
    first = QRectF(room.left(), room.center().y() - height * rows / 2 + title, width - _TILE_GAP, height - title)
    levels = scene.levels or scene.snapshot.levels(scene.view.heat)
    bare = replace(scene, levels=levels, has_margins=False, has_key=False)
    return [
        (replace(bare, snapshot=each), first.translated(index % columns * width, index // columns * height))
        for index, each in enumerate(scene.snapshot.beside)
    ]


def draw_scene(painter: QPainter, scene: Scene, rect: QRectF, camera: Camera | None = None) -> None:
    """Without a camera, the whole world is fitted into `rect`."""
    painter.save()
    painter.fillRect(rect, QColor(scene.theme.base))
    if shows_surface(scene):
        draw_surface(painter, scene, rect)
        painter.restore()
        return
    frames = [Frame(painter, each, place(each, where, camera)) for each, where in tiles(scene, rect)]
    if frames := [frame for frame in frames if frame.area.size and frame.placement.viewport.isValid()]:
        for frame in frames:
            _draw_grid(frame)
        whole = _around(scene, frames) if scene.snapshot and scene.snapshot.beside else frames[0]
        if scene.has_key:
            key.draw_colour_bar(whole)
            key.draw_legend(whole, rect.width())
    painter.restore()


def _draw_grid(frame: Frame) -> None:
    painter = frame.painter
    painter.save()
    painter.setClipRect(frame.placement.viewport.adjusted(-1, -1, 1, 1))
    for layer in _LAYERS:
        layer(frame)
    if frame.scene.is_stale:
        painter.fillRect(frame.placement.bounds, faded(frame.theme.base, 0.45))
    painter.restore()
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    terrain.draw_beacons(frame)
    if frame.scene.has_margins:
        key.draw_rulers(frame)


def _around(scene: Scene, frames: list[Frame]) -> Frame:
    """Titles each grid, and gives one frame that covers them all."""
    assert scene.snapshot
    bounds = reduce(QRectF.united, (frame.placement.bounds for frame in frames))
    side = max(bounds.width(), bounds.height())
    whole = Frame(frames[0].painter, scene, Placement(bounds, (1, 1), side, bounds.left(), bounds.top()))
    for frame in frames:
        key.draw_holding(frame, is_chosen=frame.snapshot is not None and frame.snapshot.held == scene.snapshot.held)
        whole.legend |= frame.legend
    return whole
