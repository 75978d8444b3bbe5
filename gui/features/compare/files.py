"""Opening, saving and exporting comparisons. Nothing replaces an unsaved one without asking."""

import re
from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QMainWindow, QMenu

from engine.comparisons.comparison import Comparison
from engine.comparisons.file import open_comparison, ready_made, ready_made_names, save_comparison
from engine.files.atomic import refuse_overwriting
from engine.language import tr
from gui.background.jobs import wait_with_progress
from gui.features.compare.document import ComparisonDocument
from gui.features.compare.figure import figure_of
from gui.figures import offer
from gui.figures.output import check_suffix
from gui.state.file_on_disk import FileOnDisk
from gui.widgets import forms
from gui.widgets.actions import literal
from gui.widgets.messages import refusals_shown
from gui.window.saving import Saving, suggested_path


class ComparisonFiles(Saving):
    def __init__(self, document: ComparisonDocument, window: QMainWindow) -> None:
        super().__init__(document.studio, window)
        self._document = document
        self._status_bar = window.statusBar()

    def open(self) -> None:
        folder = self._suggested("").parent
        kinds = tr("Comparison") + " (*.json)"
        if path := forms.path_to_open(self._window, tr("Open"), folder, kinds):
            with refusals_shown(self._window):
                comparison = wait_with_progress(self._window, tr("Opening…"), lambda _: open_comparison(path))
                if self.replace_with(comparison, path):
                    self._studio.preferences.remember(path)

    def open_ready_made(self, key: str) -> None:
        self.replace_with(ready_made(key), key=key)

    def replace_with(self, comparison: Comparison, path: Path | None = None, key: str = "") -> bool:
        if is_allowed := self.may_discard():
            self._document.open(comparison, path, key)
        return is_allowed

    def question(self) -> str:
        name = self._document.title
        return tr("Save the changes to the comparison {name}?", name=name) if self._document.is_modified else ""

    def file(self) -> FileOnDisk:
        return self._document.file

    def ask_for_path(self) -> Path | None:
        return forms.path_to_save(self._window, tr("Save as"), self._suggested(".json"), {".json": tr("Comparison")})

    def writer(self, path: Path) -> Callable[[], None]:
        refuse_overwriting(path, self._studio.session.own_document.source)
        return partial(save_comparison, path, self._document.comparison)

    def mark_saved(self, path: Path) -> None:
        self._document.mark_saved(path)

    def tell(self, path: Path) -> None:
        self._status_bar.showMessage(tr("Saved {path}", path=path), 5000)

    def export_csv(self, each_seed: bool) -> None:
        suggested = self._suggested("-seeds.csv" if each_seed else ".csv")
        path = forms.path_to_save(self._window, tr("Export"), suggested, {".csv": "CSV"})
        if path and (digest := self._document.sampling.digest):
            with refusals_shown(self._window):
                check_suffix(path, ".csv")
                refuse_overwriting(path, self._studio.session.own_document.source)
                wait_with_progress(self._window, tr("Saving…"), lambda _: digest.results.save_csv(path, each_seed))
                self.tell(path)

    def export_figure(self) -> None:
        figure = figure_of(self._document)
        if path := offer.ask_and_save(self._window, self._suggested(""), lambda _: figure):
            self.tell(path)

    def copy_figure(self) -> None:
        figure = figure_of(self._document)
        offer.copy_figure(self._window, lambda _: figure)

    def _suggested(self, ending: str) -> Path:
        if path := self._document.file.path:
            return path.with_name(path.stem + ending)
        stem = re.sub(r"\W+", "-", self._document.title).strip("-").lower()[:60]
        return suggested_path(self._studio, "").with_name(f"comparison-{stem}{ending}")


def list_ready_made(menu: QMenu, open_key: Callable[[str], None]) -> None:
    for key, name in ready_made_names().items():
        menu.addAction(literal(name), partial(open_key, key))
