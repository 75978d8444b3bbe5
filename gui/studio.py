"""All that the parts of the window share. They talk to it, and not to each other."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from msgspec import structs
from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QUndoGroup

from engine.algorithms.core.settings import Settings
from engine.arrays import Mask
from engine.files.examples import example
from engine.files.opened import Opened, SavedRun
from engine.language import tr
from engine.runs.snapshot import SMALL_WORLD, Snapshot
from engine.view import View
from engine.world.edits import Area, whole
from engine.world.rules import Position
from engine.world.world import World
from gui.canvas.kit import Kit
from gui.document import Document
from gui.jobs import stop_all_jobs
from gui.preferences import Preferences
from gui.runner import Runner, Standing
from gui.theme import THEMES, Theme

OPENING_EXAMPLE = "zhao-fig3.4a"


@dataclass(frozen=True)
class _SetAside:
    document: Document
    standing: Standing
    view: View


class Studio(QObject):
    """It outlives the window, which is built again for a new language or theme."""

    world_changed = Signal()  # `world` is new
    opened = Signal()  # `document` is new
    unsaved_changed = Signal()  # whether `document` is modified, or its run
    gave_back = Signal()  # the user's own document is back
    view_changed = Signal()
    shown = Signal()  # `snapshot`, or the runner's report, is new
    marked = Signal()  # `selection`, `highlight` or `flagged` is new
    hovered = Signal(object)  # with the Position under the pointer, or None
    presenting_changed = Signal()
    closed = Signal()  # by the user, who was asked about unsaved work
    said = Signal(str)  # a passing remark for the status bar

    def __init__(self, preferences: Preferences) -> None:
        super().__init__()
        self.preferences = preferences
        self.view, self.kit = View(), Kit()
        self.selection: Area | None = None
        self.highlight: tuple[Position, ...] = ()
        self.flagged: Mask | None = None  # a grid of cells to cross out, until the world changes
        self.is_presenting = False
        self.undo_group = QUndoGroup(self)
        self.document = Document(example(OPENING_EXAMPLE).world)
        self.world = self.document.world  # on screen: the document's, or an earlier one while the run is rewound
        self.runner = Runner(self.world, self)
        self._instead: Snapshot | None = None
        self._aside: _SetAside | None = None
        self._visible = whole(self.world)
        self._before_change: tuple[Standing, World, World] | None = None
        self._adopt(self.document)
        self.document.set_run(self.runner.saved_run, is_on_disk=True)
        self.runner.chosen.connect(self._note_run)
        self.runner.reported.connect(self._on_report)

    @property
    def theme(self) -> Theme:
        return THEMES[self.preferences.theme]

    @property
    def snapshot(self) -> Snapshot | None:
        """What the grid shows. It always has the shape and the actions of `world`."""
        snapshot = self._instead or self.runner.snapshot
        return snapshot if snapshot and snapshot.world.has_tables_like(self.world) else None

    @property
    def own_document(self) -> Document:
        """The user's, even while a lesson has borrowed the window."""
        return self._aside.document if self._aside else self.document

    def open(self, opened: Opened, path: Path | None = None) -> None:
        """Replaces the document without asking."""
        self._start(Document(opened.world, path if opened.is_world_file else None, path), opened.run, self.view)

    def borrow(self, opened: Opened, view: View) -> None:
        """Shows another world, keeping the user's own with its undo steps and its run until `give_back`."""
        if not self._aside:
            self.document.cancel()
            self.runner.pause()
            self._aside = _SetAside(self.document, self.runner.standing(), self.view)
        self._start(Document(opened.world), opened.run, view)

    def give_back(self) -> None:
        if aside := self._aside:
            self._aside = None
            self._switch(aside.document)
            self.runner.return_to(aside.standing)
            self._announce(aside.view)
            self.gave_back.emit()

    def _start(self, document: Document, run: SavedRun | None, view: View) -> None:
        self._switch(document)
        self.runner.set_world(self.world, restart=True)
        if run:
            self.runner.choose(run.algorithm, run.settings, run.seed)
        document.set_run(self.runner.saved_run, is_on_disk=True)
        self._announce(view)

    def _switch(self, document: Document) -> None:
        old = self.document
        old.cancel()
        self.select(None)
        old.disconnect(self)
        self.undo_group.removeStack(old.undo_stack)
        if not (self._aside and self._aside.document is old):
            old.undo_stack.clear()
        self._adopt(document)
        self.world, self._instead, self.flagged, self.highlight = document.world, None, None, ()
        self._visible = Area(0, 0, 0, 0)

    def _announce(self, view: View) -> None:
        self.show_view(view)
        self.opened.emit()
        self.world_changed.emit()

    def _adopt(self, document: Document) -> None:
        self.document = document
        document.changed.connect(self._on_edit)
        document.began.connect(self._on_began)
        document.ended.connect(self._on_ended)
        document.marked.connect(self.unsaved_changed)
        self.undo_group.addStack(document.undo_stack)
        self.undo_group.setActiveStack(document.undo_stack)

    def _note_run(self) -> None:
        self.document.set_run(self.runner.saved_run)

    def _on_began(self) -> None:
        self._before_change = self.runner.standing(), self.world, self.document.settled

    def _on_ended(self, is_cancelled: bool) -> None:
        """A drag that is given up, or that ends where it began, leaves the run as it was, its future included."""
        assert self._before_change
        (standing, shown, settled), self._before_change = self._before_change, None
        if is_cancelled or (shown is settled and settled == self.document.world):
            self.world = self.document.world if shown is settled else shown
            self.runner.return_to(standing)
            self.world_changed.emit()
            self.shown.emit()

    def edit(self, text: str, world: World) -> None:
        """One undo step. Make `world` from `self.world`."""
        self.document.preview(world)
        self.document.commit(text)

    def adjust(self, settings: Settings, seed: int | None = None) -> None:
        """Changes settings of the run, which carries on from the moment shown."""
        present, present_seed = self.run_settings()
        self.keep_shown_world()
        self.runner.adjust({**present, **settings}, present_seed if seed is None else seed)

    def run_settings(self) -> tuple[Settings, int]:
        """The settings and the seed of the moment shown."""
        runner = self.runner
        if runner.is_current and runner.snapshot and (moment := runner.snapshot.moment):
            return moment.settings, moment.seed
        return runner.settings, runner.seed

    def keep_shown_world(self) -> None:
        """A change in the past replaces the future, and the later edits with it. Undo brings them back."""
        if self.world is not self.document.world:
            self.edit(tr("Go back to an earlier world"), self.world)

    def _on_edit(self) -> None:
        settings, seed = self.run_settings()
        self.runner.settings, self.runner.seed = dict(settings), seed
        self._note_run()
        if self.selection and self.selection.within(whole(self.document.world)) != self.selection:
            self.select(None)
        self.world, self._instead, self.flagged = self.document.world, None, None
        self.runner.set_world(self.world)
        self.world_changed.emit()
        self.shown.emit()

    def _on_report(self) -> None:
        runner, world = self.runner, self.document.world
        if runner.is_current and runner.snapshot and runner.timeline and runner.timeline.has_later_world:
            earlier = runner.snapshot.world
            world = self.world if self.world.acts_as(earlier) else replace(earlier, name=world.name, notes=world.notes)
        if world is not self.world:
            self.world, self.flagged = world, None
            self.world_changed.emit()
        self.shown.emit()

    def show_instead(self, snapshot: Snapshot | None) -> None:
        """Puts other values on the grid, until None is given or the world is edited. Their caption must say so."""
        if snapshot is not self._instead:
            self._instead = snapshot
            self.shown.emit()

    def set_view(self, **changes: Any) -> None:
        if (view := structs.replace(self.view, **changes)) != self.view:
            self._set_view(view)

    def show_view(self, view: View) -> None:
        """The whole view, with its cell as the selection."""
        cell = view.cell if view.cell and self.world.contains(view.cell) else None
        self.selection = Area.between(cell, cell) if cell else None
        self._set_view(structs.replace(view, cell=cell))
        self.marked.emit()

    def _set_view(self, view: View) -> None:
        is_new_question = (view.source, view.epsilon) != (self.view.source, self.view.epsilon)
        self.view = view
        self.runner.look(view, self._visible, is_new_question)
        self.view_changed.emit()

    def set_visible(self, area: Area) -> None:
        """The cells that are large enough on screen to show arrows."""
        if area != self._visible:
            self._visible = area
            if self.world.cells.size > SMALL_WORLD:
                self.runner.look(self.view, area)

    def select(self, area: Area | None, cell: Position | None = None) -> None:
        """`cell` is the one that the panels explain: by default the area's first."""
        self.selection = area
        self.set_view(cell=cell or (area and (area.top, area.left)))
        self.marked.emit()

    def light_up(self, *cells: Position) -> None:
        if cells != self.highlight:
            self.highlight = cells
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
        self.runner.look(self.view, self._visible)

    def stop_threads(self) -> None:
        self.runner.worker.close()
        stop_all_jobs()

    def close(self) -> None:
        self.stop_threads()
        self.closed.emit()
        # Destroying an undo stack sends signals, to parts that may be gone by then.
        for each in (self.undo_group, self.document, self.own_document):
            each.blockSignals(True)
