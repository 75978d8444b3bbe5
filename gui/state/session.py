"""The world on screen, kept in step with its document and its run."""

from dataclasses import dataclass, replace
from pathlib import Path

from msgspec import structs
from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QUndoGroup

from engine.algorithms.core.settings import Settings
from engine.files.opened import Opened, SavedRun
from engine.language import tr
from engine.runs.snapshot import Snapshot
from engine.view import View
from engine.world.edits import whole
from engine.world.world import World
from gui.state.display import Display
from gui.state.document import Document
from gui.state.runner import Runner, Standing


@dataclass(frozen=True)
class _SetAside:
    document: Document
    standing: Standing
    view: View


class Session(QObject):
    world_changed = Signal()  # `world` is new
    opened = Signal()  # `document` is new
    unsaved_changed = Signal()  # whether `document` is modified, or its run
    gave_back = Signal()  # the user's own document is back
    shown = Signal()  # `snapshot`, or the runner's report, is new

    def __init__(self, runner: Runner, display: Display, parent: QObject) -> None:
        super().__init__(parent)
        self._runner = runner
        self._display = display
        self.undo_group = QUndoGroup(self)
        self.document = Document(runner.world)
        self.world = self.document.world  # on screen: the document's, or an earlier one while the run is rewound
        self._instead: Snapshot | None = None
        self._aside: _SetAside | None = None
        self._before_change: tuple[Standing, World, World] | None = None
        self._adopt(self.document)
        self.document.set_run(runner.saved_run, is_on_disk=True)
        runner.chosen.connect(self._note_run)
        runner.reported.connect(self._on_report)

    @property
    def snapshot(self) -> Snapshot | None:
        """What the grid shows. It always has the shape and the actions of `world`."""
        snapshot = self._instead or self._runner.snapshot
        return snapshot if snapshot and snapshot.world.has_tables_like(self.world) else None

    @property
    def starting_world(self) -> World:
        """For a copy of the run: the world on screen, or the one before a planned change."""
        return self.document.world if self._runner.change else self.world

    @property
    def own_document(self) -> Document:
        """The user's, even while a lesson has borrowed the window."""
        return self._aside.document if self._aside else self.document

    def open(self, opened: Opened, path: Path | None = None) -> None:
        """Replaces the document without asking."""
        view = structs.replace(self._display.view, taken=None, side_by_side=False)
        if opened.playback or view.panel == "check":
            view = structs.replace(view, source="run", panel="check" if opened.playback else "setup")
        self._start(
            Document(opened.world, path if opened.is_world_file else None, path, opened.playback), opened.run, view
        )

    def borrow(self, opened: Opened, view: View) -> None:
        """Shows another world, keeping the user's own with its undo steps and its run until `give_back`."""
        if not self._aside:
            self.document.cancel()
            self._runner.pause()
            self._aside = _SetAside(self.document, self._runner.standing(), self._display.view)
        self._start(Document(opened.world), opened.run, view)

    def give_back(self) -> None:
        if aside := self._aside:
            self._aside = None
            self._switch(aside.document)
            self._runner.return_to(aside.standing)
            self._announce(aside.view)
            self.gave_back.emit()

    def _start(self, document: Document, run: SavedRun | None, view: View) -> None:
        if run is None and self._runner.algorithm is self.document.playback:
            run = SavedRun()
        self._switch(document)
        self._runner.set_world(self.world, restart=True)
        if run:
            self._runner.change = run.change
            self._runner.choose(run.algorithm, run.settings, run.seed, run.table)
        document.set_run(self._runner.saved_run, is_on_disk=True)
        self._announce(view)

    def _switch(self, document: Document) -> None:
        old = self.document
        old.cancel()
        self._display.clear()
        old.disconnect(self)
        self.undo_group.removeStack(old.undo_stack)
        if not (self._aside and self._aside.document is old):
            old.undo_stack.clear()
        self._adopt(document)
        self.world = document.world
        self._instead = None

    def _announce(self, view: View) -> None:
        self._display.show_view(view)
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
        self.document.set_run(self._runner.saved_run)

    def _on_began(self) -> None:
        self._before_change = self._runner.standing(), self.world, self.document.settled

    def _on_ended(self, is_cancelled: bool) -> None:
        """A drag that is given up, or that ends where it began, leaves the run as it was, its future included."""
        assert self._before_change
        standing, shown, settled = self._before_change
        self._before_change = None
        if is_cancelled or (shown is settled and settled == self.document.world):
            self.world = self.document.world if shown is settled else shown
            self._runner.return_to(standing)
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
        self._runner.adjust({**present, **settings}, present_seed if seed is None else seed)

    def run_settings(self) -> tuple[Settings, int]:
        """The settings and the seed of the moment shown."""
        runner = self._runner
        if runner.is_current and runner.snapshot and (moment := runner.snapshot.moment):
            return moment.settings, moment.seed
        return runner.settings, runner.seed

    def keep_shown_world(self) -> None:
        """A change in the past replaces the future, and the later edits with it. Undo brings them back."""
        if self.world is not self.document.world:
            self.edit(tr("Go back to an earlier world"), self.world)

    def _on_edit(self) -> None:
        settings, seed = self.run_settings()
        if self._runner.timeline and self._runner.timeline.has_changed:
            self._runner.change = None  # The edit has made the later world the document's.
        self._runner.settings = dict(settings)
        self._runner.seed = seed
        if (
            self._display.selection
            and self._display.selection.within(whole(self.document.world)) != self._display.selection
        ):
            self._display.select(None)
        self.world = self.document.world
        self._instead = self._display.flagged = None
        self._runner.set_world(self.world)
        self._note_run()
        self.world_changed.emit()
        self.shown.emit()

    def _on_report(self) -> None:
        runner = self._runner
        world = self.document.world
        if (
            runner.is_current
            and runner.snapshot
            and (line := runner.timeline)
            and (line.has_later_world or line.has_changed)
        ):
            earlier = runner.snapshot.world
            world = self.world if self.world.acts_as(earlier) else replace(earlier, name=world.name, notes=world.notes)
        if world is not self.world:
            self.world = world
            self._display.flagged = None
            self.world_changed.emit()
        self.shown.emit()

    def show_instead(self, snapshot: Snapshot | None) -> None:
        """Puts other values on the grid, until None is given or the world is edited. Their caption must say so."""
        if snapshot is not self._instead:
            self._instead = snapshot
            self.shown.emit()
