"""What is shown of the world and its run: the view, the selection and the marks on the grid."""

from typing import Any

from msgspec import structs
from PySide6.QtCore import QObject, Signal

from engine.arrays import Mask
from engine.mdp.equation import Position
from engine.runs.snapshot import SMALL_WORLD
from engine.view import View
from engine.world.edits import Area, whole
from engine.world.outcomes import Branch
from gui.state.runner import Runner


class Display(QObject):
    view_changed = Signal()
    marked = Signal()  # `selection`, `highlight`, `flagged` or `branches` is new
    hovered = Signal(object)  # with the Position under the pointer, or None
    picked = Signal(object)  # with the Position that was clicked while `is_picking`
    presenting_changed = Signal()

    def __init__(self, runner: Runner, parent: QObject) -> None:
        super().__init__(parent)
        self._runner = runner
        self.view = View()
        self.selection: Area | None = None
        self.highlight: tuple[Position, ...] = ()
        self.flagged: Mask | None = None  # a grid of cells to cross out, until the world changes
        self.branches: tuple[Branch, ...] = ()  # of the selected cell, to be drawn as arrows
        self.is_picking = False  # The next click on the grid names a cell, and does not paint or select.
        self.pointed_holding: int | None = None  # of the grid under the pointer, where several are side by side
        self.is_presenting = False
        self._visible = whole(runner.world)

    def clear(self) -> None:
        """For another world."""
        self.select(None)
        self.flagged = None
        self.highlight = ()
        self._visible = Area(0, 0, 0, 0)

    def set_view(self, **changes: Any) -> None:
        if changes.get("panel", "features") != "features":  # The map's own page is the way back from it.
            changes["map"] = ""
        if (view := structs.replace(self.view, **changes)) != self.view:
            self._set_view(view)

    def show_view(self, view: View) -> None:
        """The whole view, with its cell as the selection."""
        cell = view.cell if view.cell and self._runner.world.contains(view.cell) else None
        self.selection = Area.between(cell, cell) if cell else None
        self._set_view(structs.replace(view, cell=cell))
        self.marked.emit()

    def _set_view(self, view: View) -> None:
        is_new_question = (view.source, view.epsilon) != (self.view.source, self.view.epsilon)
        self.view = view
        self._runner.look(view, self._visible, is_new_question)
        self.view_changed.emit()

    def set_visible(self, area: Area) -> None:
        """The cells that are large enough on screen to show arrows."""
        if area != self._visible:
            self._visible = area
            if self._runner.world.cells.size > SMALL_WORLD:
                self._runner.look(self.view, area)

    def select(self, area: Area | None, cell: Position | None = None) -> None:
        """`cell` is the one that the panels explain: by default the area's first."""
        self.selection = area
        self.set_view(cell=cell or (area and (area.top, area.left)))
        self.marked.emit()

    def light_up(self, *cells: Position) -> None:
        if cells != self.highlight:
            self.highlight = cells
            self.marked.emit()

    def show_branches(self, branches: tuple[Branch, ...], is_picking: bool = False) -> None:
        if (branches, is_picking) != (self.branches, self.is_picking):
            self.branches = branches
            self.is_picking = is_picking
            self.marked.emit()

    def flag(self, cells: Mask | None) -> None:
        self.flagged = cells
        self.marked.emit()

    def present(self, on: bool) -> None:
        if on != self.is_presenting:
            self.is_presenting = on
            self.presenting_changed.emit()

    def refresh(self) -> None:
        """Asks for the snapshot again, as its caption is in the user's language."""
        self._runner.look(self.view, self._visible)
