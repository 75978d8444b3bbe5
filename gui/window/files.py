"""New, Open and Save. Nothing replaces the user's world without asking, and a bad file leaves it untouched."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QWidget

from engine.errors import InputError
from engine.files.examples import example
from engine.files.maps.legends import Legend
from engine.files.opened import Opened
from engine.files.opening import open_file
from engine.files.world_change import saved_change
from engine.files.world_file import save_world
from engine.language import tr
from engine.mdp.compiler import compile_world
from engine.runs.run import StartingTable, check_later_world
from engine.runs.snapshot import shown_holding
from gui.background.jobs import wait_with_progress
from gui.state.document import Document
from gui.state.file_on_disk import FileOnDisk
from gui.state.studio import Studio
from gui.widgets import forms
from gui.widgets.messages import refusals_shown
from gui.window.legend_dialog import with_legend
from gui.window.saving import Saving, suggested_path
from gui.window.world_dialogs import NewDialog
lazy from engine.homework.starting_table import read_starting_table


class WorldSaving(Saving):
    def __init__(self, studio: Studio, window: QWidget, document: Document) -> None:
        super().__init__(studio, window)
        self._document = document

    def question(self) -> str:
        return tr("Save the changes to {name}?", name=self._document.title) if self._document.is_modified else ""

    def file(self) -> FileOnDisk:
        return self._document.file

    def ask_for_path(self) -> Path | None:
        source = self._document.source
        # A world that came from an export must not offer to replace it.
        ending = "-world.json" if source and not self.file().path and source.suffix == ".json" else ".json"
        suggested = suggested_path(self._studio, ending, self._document)
        return forms.path_to_save(self._window, tr("Save as"), suggested, {".json": tr("World")})

    def writer(self, path: Path) -> Callable[[], None]:
        return partial(save_world, path, self._document.world, self._document.run)

    def mark_saved(self, path: Path) -> None:
        self._document.mark_saved(path)

    def tell(self, path: Path) -> None:
        session = self._studio.session
        if self._document is session.document and self._document.world is not session.world:
            self._studio.said.emit(tr("Saved the latest world, not this earlier one, as {path}", path=path))
        else:
            super().tell(path)


class Files(QObject):
    def __init__(self, studio: Studio, window: QWidget) -> None:
        super().__init__(window)
        self._studio, self._window = studio, window
        # Each gets a path before it is read as a world, and says whether the file was of its kind.
        self.openers: list[Callable[[Path], bool]] = []

    def new(self) -> None:
        dialog = NewDialog(self._window, self._studio.session.world)
        if dialog.ask():
            self.replace_with(Opened(dialog.world()))

    def open(self) -> None:
        kinds = tr("Worlds, recordings, text maps and lessons") + " (*.json *.npz *.txt *.csv *.tsv *.map)"
        if path := forms.path_to_open(self._window, tr("Open"), suggested_path(self._studio, "").parent, kinds):
            self.open_path(path)

    def open_path(self, path: Path) -> None:
        with refusals_shown(self._window):
            if any(opener(path) for opener in self.openers):
                self._studio.preferences.remember(path)
                return

            def read(legend: Legend) -> Opened:
                return wait_with_progress(self._window, tr("Opening…"), partial(open_file, path, legend=legend))

            opened = with_legend(self._window, self._studio.theme, read)
            if self.replace_with(opened, path):
                self._studio.preferences.remember(path)

    def start_from_table(self) -> None:
        studio = self._studio
        world = studio.session.world
        runner = studio.runner
        held = shown_holding(world, studio.session.snapshot, studio.display.view)
        kinds = tr("Tables of V or Q") + " (*.csv *.txt *.tsv *.json *.npy *.xlsx)"
        with refusals_shown(self._window):
            if not runner.algorithm.starts_from_tables:
                name = tr(runner.algorithm.title)
                raise InputError(tr("table: {name} keeps no table, so it cannot start from one", name=name))
            folder = suggested_path(studio, "").parent
            if path := forms.path_to_open(self._window, tr("Start from a table"), folder, kinds):
                self.start_from(
                    wait_with_progress(
                        self._window, tr("Opening…"), lambda _: read_starting_table(path, compile_world(world), held)
                    )
                )

    def start_from(self, table: StartingTable | None) -> None:
        session = self._studio.session
        settings, seed = session.run_settings()
        session.keep_shown_world()
        self._studio.display.set_view(source="run")
        self._studio.runner.choose(self._studio.runner.algorithm.name, settings, seed, table)

    def plan_change(self) -> None:
        studio = self._studio
        dialog = forms.FormDialog(self._window, tr("Change the world at a step"), tr("Choose the later world…"))
        step = dialog.add_number(
            tr("After this many steps"), 1, 10**15, studio.runner.change.step if studio.runner.change else 1000
        )
        if not dialog.ask():
            return
        count = int(step.value or 1)
        folder, kinds = suggested_path(studio, "").parent, tr("World") + " (*.json *.txt)"
        with refusals_shown(self._window):
            if path := forms.path_to_open(self._window, tr("Open"), folder, kinds):
                world = wait_with_progress(self._window, tr("Opening…"), partial(open_file, path)).world
                check_later_world(world, studio.session.document.world)
                studio.runner.plan_change(saved_change(count, world))

    def open_example(self, key: str) -> None:
        self.replace_with(example(key))

    def replace_with(self, opened: Opened, path: Path | None = None) -> bool:
        if not self.may_discard():
            return False
        self._studio.session.give_back()
        self._studio.session.open(opened, path)
        self._studio.said.emit(opened.world.notes)
        return True

    def may_discard(self) -> bool:
        """Asks about the user's own world, if it has unsaved changes."""
        return WorldSaving(self._studio, self._window, self._studio.session.own_document).may_discard()

    def saving(self) -> Saving:
        """Of the world on screen."""
        return WorldSaving(self._studio, self._window, self._studio.session.document)
