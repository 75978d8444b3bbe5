"""Draws a Scene, layer by layer, with any painter: the screen's, an image's, an SVG's or a PDF's."""

from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor, QPainter

from gui.canvas.camera import Camera, Placement
from gui.canvas.frame import Frame
from gui.canvas.layers import activity, arrows, ground, key, terrain, values
from gui.canvas.scene import Scene
from gui.widgets.pens import faded

_LAYERS = (
    ground.draw_ground,
    values.draw_wedges,
    ground.draw_lines,
    arrows.draw_paths,
    terrain.draw_terrain,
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


def draw_scene(painter: QPainter, scene: Scene, rect: QRectF, camera: Camera | None = None) -> None:
    """Without a camera, the whole world is fitted into `rect`."""
    placement = place(scene, rect, camera)
    painter.save()
    painter.fillRect(rect, QColor(scene.theme.base))
    frame = Frame(painter, scene, placement)
    if frame.area.size and placement.viewport.isValid():
        painter.save()
        painter.setClipRect(placement.viewport.adjusted(-1, -1, 1, 1))
        for layer in _LAYERS:
            layer(frame)
        if scene.is_stale:
            painter.fillRect(placement.bounds, faded(scene.theme.base, 0.45))
        painter.restore()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        terrain.draw_beacons(frame)
        if scene.has_margins:
            key.draw_rulers(frame)
        if scene.has_key:
            key.draw_colour_bar(frame)
            key.draw_legend(frame, rect.width())
    painter.restore()
