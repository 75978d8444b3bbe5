"""A widget that shows a Scene, and zooms and pans."""

from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent, QPixmap, QResizeEvent, QSinglePointEvent, QWheelEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from engine.language import tr
from engine.world.edits import Area
from engine.world.rules import Position
from gui.canvas.camera import Camera, Placement
from gui.canvas.frame import SMALLEST_FOR_ARROWS, Frame
from gui.canvas.picture import draw_scene, place, tiles
from gui.canvas.scene import Scene
from gui.canvas.surface import shows_surface
from gui.widgets.pens import faded, pen


class GridView(QWidget):
    hovered = Signal(object)  # with a Position, or None
    framed = Signal()  # `detailed_area` may be new

    def __init__(self, scene: Scene, camera: Camera | None = None) -> None:
        super().__init__()
        self.scene = scene
        self.camera = camera or Camera()
        self.pointer: Position | None = None
        self._lit: tuple[Position, ...] = ()
        self._picture, self._is_drawn = QPixmap(), False  # Kept, so that a moving pointer costs only a copy.
        self._held_at: QPointF | None = None
        self._pointed_at = QPointF()
        self.camera.moved.connect(self._reframe)
        self.setMouseTracking(True)
        self.setMinimumSize(160, 140)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setAccessibleName(tr("Grid"))

    @property
    def placement(self) -> Placement:
        """Of the grid that the pointer was last over."""
        return place(*self._tile(), self.camera)

    def _tile(self) -> tuple[Scene, QRectF]:
        return min(tiles(self.scene, QRectF(self.rect())), key=lambda tile: _distance(tile[1], self._pointed_at))

    @property
    def pointed_holding(self) -> int | None:
        """None unless several holdings are side by side."""
        scene, _ = self._tile()
        return scene.snapshot.held if scene.snapshot and scene is not self.scene else None

    @property
    def detailed_area(self) -> Area:
        """The cells whose tables by action can be seen, with a rim for panning."""
        placement = self.placement
        if placement.size < SMALLEST_FOR_ARROWS:
            return Area(0, 0, 0, 0)
        seen = placement.visible
        rim = 8
        return Area(seen.top - rim, seen.left - rim, seen.bottom + rim, seen.right + rim)

    def show_scene(self, scene: Scene) -> None:
        self.scene = scene
        self._is_drawn = False
        self.update()

    def light_up(self, *cells: Position) -> None:
        self._lit = cells
        self.update()

    def zoom(self, factor: float) -> None:
        self.camera.zoom(self.placement, factor, self.placement.viewport.center())

    def _reframe(self) -> None:
        self.show_scene(self.scene)
        self.framed.emit()

    def paintEvent(self, event: QPaintEvent) -> None:
        density = self.devicePixelRatioF()
        if (self._picture.size(), self._picture.devicePixelRatio()) != (self.size() * density, density):
            self._picture = QPixmap(self.size() * density)
            self._is_drawn = False
            self._picture.setDevicePixelRatio(density)
        if not self._is_drawn:
            self._is_drawn = True
            with QPainter(self._picture) as painter:
                draw_scene(painter, self.scene, QRectF(self.rect()), self.camera)
        with QPainter(self) as painter:
            painter.drawPixmap(0, 0, self._picture)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for scene, where in [] if shows_surface(self.scene) else tiles(self.scene, QRectF(self.rect())):
                placement = place(scene, where, self.camera)
                painter.save()
                painter.setClipRect(placement.viewport.adjusted(-2, -2, 2, 2))
                self.draw_over(Frame(painter, scene, placement))
                painter.restore()

    def draw_over(self, frame: Frame) -> None:
        painter = frame.painter
        colour = self.scene.theme.path
        painter.setPen(pen(colour, 4 * self.scene.scale))
        painter.setBrush(faded(colour, 0.3))
        for cell in self._lit:
            painter.drawRect(frame.placement.cell_rect(cell))

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._reframe()

    def wheelEvent(self, event: QWheelEvent) -> None:
        self.camera.zoom(self.placement, 1.25 ** (event.angleDelta().y() / 120), event.position())

    def pans_with(self, event: QMouseEvent) -> bool:
        return event.button() in (Qt.MouseButton.LeftButton, Qt.MouseButton.MiddleButton)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self.pans_with(event):
            self._held_at = event.position()

    def event(self, event: QEvent) -> bool:
        # A drag stays with the grid that it began on.
        if (
            isinstance(event, QSinglePointEvent)
            and (event.isBeginEvent() or not event.buttons())
            and not event.isEndEvent()
        ):
            self._pointed_at = event.position()
        return super().event(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._held_at is not None:
            self.drag_by(event.position() - self._held_at)
            self._held_at = event.position()
        placement = self.placement
        cell = placement.cell_at(event.position())
        is_on_grid = placement.bounds.contains(event.position()) and not shows_surface(self.scene)
        self._point_at(cell if is_on_grid and self.scene.world.contains(cell) else None)

    def drag_by(self, shift: QPointF) -> None:
        self.camera.pan(self.placement, shift)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._held_at = None

    def leaveEvent(self, event: QEvent) -> None:
        self._point_at(None)

    def _point_at(self, cell: Position | None) -> None:
        if cell != self.pointer:
            self.pointer = cell
            self.hovered.emit(cell)
            self.update()


def _distance(rect: QRectF, point: QPointF) -> float:
    return max(rect.left() - point.x(), point.x() - rect.right(), rect.top() - point.y(), point.y() - rect.bottom())
