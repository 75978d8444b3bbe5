"""The main grid: it shows the studio's scene, and turns the mouse into gestures."""

from collections.abc import Iterator
from contextlib import contextmanager

from PySide6.QtCore import QEvent, QPointF, Qt, QTimer
from PySide6.QtGui import QFocusEvent, QKeyEvent, QMouseEvent

from engine.errors import InputError
from engine.language import tr
from engine.world.rules import Position
from engine.world.world import Cell
from gui.canvas import gestures, marks
from gui.canvas.branches import draw_branches
from gui.canvas.brush_marks import brush_mark
from gui.canvas.frame import Frame
from gui.canvas.grid_view import GridView
from gui.canvas.scene import Scene
from gui.canvas.surface import shows_surface
from gui.state.paint_tools import PaintTools
from gui.state.studio import Studio
from gui.widgets.pens import faded, pen

PRESENTATION_SCALE = 1.7
# Values that wait this many milliseconds for an edit are dimmed. Dimming at once would flicker under the brush.
_STALE_AFTER = 100
_SHAPES = {
    "brush": gestures.Freehand,
    "eraser": gestures.Freehand,
    "line": gestures.Straight,
    "rectangle": gestures.Rectangle,
}


def scene_of(studio: Studio, is_stale: bool = False) -> Scene:
    scale = PRESENTATION_SCALE if studio.display.is_presenting else 1.0
    return Scene(
        studio.session.world,
        studio.session.snapshot,
        studio.display.view,
        studio.theme,
        None,
        studio.runner.driven,
        scale,
        is_stale,
    )


class Canvas(GridView):
    def __init__(self, studio: Studio, paint: PaintTools) -> None:
        super().__init__(scene_of(studio))
        self._studio, self._paint = studio, paint
        self._gesture: gestures.Gesture | None = None
        self._gesture_name = ""
        self._last_cell: Position | None = None
        self._last_world = studio.session.world
        self._spot = 0.0, 0.0
        self._holds_space = False
        self._staleness = QTimer(self, singleShot=True, interval=_STALE_AFTER)
        self._staleness.timeout.connect(self._dim)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setAttribute(Qt.WidgetAttribute.WA_InputMethodEnabled, False)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.PreventContextMenu)
        for signal in (studio.session.shown, studio.display.view_changed, studio.display.presenting_changed):
            signal.connect(self._refresh)
        studio.session.world_changed.connect(self._on_world)
        studio.session.opened.connect(self._on_opened)
        studio.display.marked.connect(self._on_marked)
        self.hovered.connect(self._on_hovered)
        self.framed.connect(self._on_framed)
        paint.changed.connect(self._on_tool)

    def _refresh(self) -> None:
        if self._studio.runner.is_current:
            self._staleness.stop()
        elif not self._staleness.isActive():
            self._staleness.start()
        is_stale = self.scene.is_stale and not self._studio.runner.is_current
        self.show_scene(scene_of(self._studio, is_stale))

    def _dim(self) -> None:
        if self._studio.session.snapshot and not self.scene.is_stale:
            self.show_scene(scene_of(self._studio, is_stale=True))

    def _on_world(self) -> None:
        is_resized = self._studio.session.world.shape != self.scene.world.shape
        self._refresh()
        if is_resized:
            self._on_opened()

    def _on_opened(self) -> None:
        self._gesture = self._last_cell = self.pointer = None
        self._refresh()
        self.camera.fit()

    def _on_framed(self) -> None:
        self._studio.display.set_visible(self.detailed_area)

    def _on_hovered(self, cell: Position | None) -> None:
        self._studio.display.pointed_holding = self.pointed_holding if cell else None
        self._studio.display.hovered.emit(cell)

    def _on_marked(self) -> None:
        self._on_tool()
        self.light_up(*self._studio.display.highlight)

    def _on_tool(self) -> None:
        is_pointing = self._paint.tool == "select" and not self._studio.display.is_picking
        self.setCursor(Qt.CursorShape.ArrowCursor if is_pointing else Qt.CursorShape.CrossCursor)
        self.update()

    def pans_with(self, event: QMouseEvent) -> bool:
        return self._holds_space or event.button() == Qt.MouseButton.MiddleButton or shows_surface(self.scene)

    def drag_by(self, shift: QPointF) -> None:
        if shows_surface(self.scene):
            self._studio.display.set_view(turn=(self._studio.display.view.turn - shift.x() / 2) % 360)
        else:
            super().drag_by(shift)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self.pans_with(event) or self._gesture:
            super().mousePressEvent(event)
            return
        cell = self.placement.cell_at(event.position())
        world = self._studio.session.world
        display = self._studio.display
        if display.is_picking:
            display.picked.emit(cell)
            return
        if self._paint.tool == "picker" or event.modifiers() & Qt.KeyboardModifier.AltModifier:
            if world.contains(cell):
                self._paint.pick(world, cell)
            return
        if self._paint.tool == "select" and (held := self.pointed_holding) is not None:
            display.set_view(taken=world.items.taken(held))
        with self._refusals_said():
            self._gesture = self._begin(cell, event)
            self._last_world = world
            self._follow(self._gesture.place_at(self.placement.spot_at(event.position())))

    @contextmanager
    def _refusals_said(self) -> Iterator[None]:
        """A dialog would break into the drag."""
        try:
            yield
        except InputError as error:
            self._studio.said.emit(str(error))

    def _begin(self, cell: Position, event: QMouseEvent) -> gestures.Gesture:
        paint = self._paint
        world = self._studio.session.world
        selection = self._studio.display.selection
        erases = paint.tool == "eraser" or event.button() == Qt.MouseButton.RightButton
        apply = paint.erased if erases else paint.painted
        gesture: gestures.Gesture
        if paint.tool == "select":
            is_inside = selection is not None and selection.contains(cell)
            gesture = (
                gestures.Moving(world, cell, selection) if selection and is_inside else gestures.Selecting(world, cell)
            )
        elif paint.brush == "teleport" and not erases:
            gesture = gestures.Linking(world, cell, paint.values["teleport"])
        elif paint.brush == "fence" and not (erases and paint.tool in ("fill", "rectangle")):
            gesture = gestures.Fencing(world, self.placement.spot_at(event.position()), paint.tool, not erases)
        elif paint.tool == "fill":
            gesture = gestures.Fill(world, cell, apply, paint.target)
        else:
            joins = event.modifiers() & Qt.KeyboardModifier.ShiftModifier and self._last_cell
            gesture = _SHAPES[paint.tool](world, joins or cell, apply)
        self._gesture_name = tr("Erase") if erases and paint.tool != "select" else tr(gesture.name)
        return gesture

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        super().mouseMoveEvent(event)
        self._spot = self.placement.spot_at(event.position())
        if self._gesture and (cell := self._gesture.place_at(self._spot)) != self._last_cell:
            with self._refusals_said():
                self._follow(cell)
        elif self._paint.brush == "fence":
            self.update()

    def _follow(self, cell: Position) -> None:
        assert self._gesture
        studio = self._studio
        gesture = self._gesture
        self._last_cell = cell
        # Against the gesture's own last world, as a replay can change the one on screen under it.
        if not (world := gesture.to(cell)).acts_as(self._last_world):
            self._last_world = world
            studio.session.document.preview(world)
        if isinstance(gesture, gestures.Selecting | gestures.Moving):
            area = gesture.selection
            held = cell if isinstance(gesture, gestures.Moving) else gesture.start
            studio.display.select(area, held if area and area.contains(held) else None)
        self.update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        if self._gesture and not event.buttons() & (Qt.MouseButton.LeftButton | Qt.MouseButton.RightButton):
            gesture = self._gesture
            self._gesture = None
            if isinstance(gesture, gestures.Linking) and not self._studio.session.document.is_previewing:
                self._studio.said.emit(
                    tr("A teleport joins two states. It cannot start where the episode ends, or lead to a door.")
                )
            self._studio.session.document.commit(self._gesture_name)
            self.update()

    def cancel_drag(self) -> None:
        if gesture := self._gesture:
            self._gesture = None
            self._studio.session.document.cancel()
            if isinstance(gesture, gestures.Moving):
                gesture.to(gesture.start)
                self._studio.display.select(gesture.selection)
            self.update()

    def event(self, event: QEvent) -> bool:
        # In the middle of a drag, keys must not undo, open or paste under it.
        if event.type() == QEvent.Type.ShortcutOverride and self._gesture:
            event.accept()
            return True
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Space:
            self._holds_space = True
            self.setCursor(Qt.CursorShape.OpenHandCursor)
        elif event.key() == Qt.Key.Key_Escape and self._gesture:
            self.cancel_drag()
        else:
            event.ignore()

    def keyReleaseEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Space and not event.isAutoRepeat():
            self._holds_space = False
            self._on_tool()

    def focusOutEvent(self, event: QFocusEvent) -> None:
        self._holds_space = False
        if self._gesture:
            self._gesture = None
            self._studio.session.document.commit(self._gesture_name)
        self._on_tool()

    def draw_over(self, frame: Frame) -> None:
        super().draw_over(frame)
        painter, placement, theme = frame.painter, frame.placement, frame.theme
        display = self._studio.display
        if display.flagged is not None and display.flagged.shape == frame.world.shape and placement.size >= 2:
            frame.stamp_over(frame.crop(display.flagged), marks.cross, theme.focus)
        painter.setBrush(Qt.BrushStyle.NoBrush)
        if frame.snapshot is None or self.scene.snapshot is None or frame.snapshot.held == self.scene.snapshot.held:
            if area := display.selection:
                for colour, width in ((theme.base, 7), (theme.text, 3)):
                    painter.setPen(pen(colour, width * self.scene.scale))
                    painter.drawRect(placement.rect(area))
            if cell := display.view.cell:
                draw_branches(frame, cell, display.branches)
        if self._gesture and self._gesture.link:
            painter.setPen(pen(marks.PORTAL, 2, Qt.PenStyle.DotLine))
            painter.drawLine(placement.centre(self._gesture.start), placement.centre(self._gesture.link))
        if self.pointer and not self._gesture:
            self._draw_preview(frame, self.pointer)

    def _draw_preview(self, frame: Frame, cell: Position) -> None:
        painter, placement, theme = frame.painter, frame.placement, frame.theme
        paint = self._paint
        paints = paint.tool not in ("select", "picker") and not self._studio.display.is_picking
        if paints and paint.brush == "fence":
            painter.setPen(pen(faded(theme.accent, 0.7), max(3, placement.size * 0.08)))
            one, other = (placement.cell_rect(corner).topLeft() for corner in gestures.nearest_edge(self._spot))
            painter.drawLine(one, other)
        elif cell != self._last_cell:  # On the cell just painted, it would hide the result.
            painter.setPen(pen(faded(theme.text, 0.7), 1.5))
            painter.setBrush(Qt.BrushStyle.NoBrush)
            painter.drawRect(placement.cell_rect(cell))
            if paints:
                painter.setOpacity(0.4 if isinstance(paint.brush, Cell) else 0.8)
                brush = Cell.FLOOR if paint.tool == "eraser" else paint.brush
                frame.mark_at(placement.centre(cell), frame.size, brush_mark, brush, paint.values.get(brush, 0), theme)
