"""Opening, saving and exporting comparisons. Nothing replaces an unsaved one without asking."""

import re
from pathlib import Path

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from engine.comparisons.comparison import Comparison
from engine.comparisons.file import open_comparison, ready_made, save_comparison
from engine.files.atomic import refuse_overwriting
from engine.language import tr
from gui.compare.bench import Bench
from gui.compare.figure import figure_of
from gui.dialogs import forms
from gui.document import file_stamp
from gui.figures import offer
from gui.figures.output import check_suffix
from gui.files import refusals_shown, suggested_path
from gui.jobs import wait_with_progress
from gui.widgets import ask


class Files(QObject):
    said = Signal(str)

    def __init__(self, bench: Bench, window: QWidget) -> None:
        super().__init__(window)
        self._bench, self._window = bench, window

    def open(self) -> None:
        folder, kinds = self._suggested("").parent, tr("Comparison") + " (*.json)"
        if path := forms.path_to_open(self._window, tr("Open"), folder, kinds):
            with refusals_shown(self._window):
                comparison = wait_with_progress(self._window, tr("Opening…"), lambda _: open_comparison(path))
                if self.replace_with(comparison, path):
                    self._bench.studio.preferences.remember(path)

    def open_ready_made(self, key: str) -> None:
        self.replace_with(ready_made(key), key=key)

    def replace_with(self, comparison: Comparison, path: Path | None = None, key: str = "") -> bool:
        if is_allowed := self.may_discard():
            self._bench.open(comparison, path, key)
        return is_allowed

    def may_discard(self) -> bool:
        if not self._bench.is_modified:
            return True
        question = tr("Save the changes to the comparison {name}?", name=self._bench.title)
        answer = ask(self._asker(), question, tr("Save"), tr("Don't save"))
        return answer == 1 or (answer == 0 and self.save())

    def _asker(self) -> QWidget:
        """A question about a comparison comes with the comparison in sight."""
        self._window.show()
        self._window.raise_()
        return self._window

    def save(self) -> bool:
        if (path := self._bench.path) is None:
            return self.save_as()
        if file_stamp(path) not in (None, self._bench.stamp):
            question = tr("{name} has changed on disk since you opened it.", name=path.name)
            if (answer := ask(self._window, question, tr("Save as…"), tr("Overwrite"))) != 1:
                return answer == 0 and self.save_as()
        return self._write(path)

    def save_as(self) -> bool:
        path = forms.path_to_save(self._window, tr("Save as"), self._suggested(".json"), {".json": tr("Comparison")})
        return path is not None and self._write(path)

    def _write(self, path: Path) -> bool:
        comparison = self._bench.comparison
        with refusals_shown(self._window):
            refuse_overwriting(path, self._bench.studio.own_document.source)
            wait_with_progress(self._window, tr("Saving…"), lambda _: save_comparison(path, comparison))
            self._bench.mark_saved(path)
            self._bench.studio.preferences.remember(path)
            self.said.emit(tr("Saved {path}", path=path))
            return True
        return False

    def export_csv(self, each_seed: bool) -> None:
        suggested = self._suggested("-seeds.csv" if each_seed else ".csv")
        path = forms.path_to_save(self._window, tr("Export"), suggested, {".csv": "CSV"})
        if path and (digest := self._bench.sampling.digest):
            with refusals_shown(self._window):
                check_suffix(path, ".csv")
                refuse_overwriting(path, self._bench.studio.own_document.source)
                wait_with_progress(self._window, tr("Saving…"), lambda _: digest.results.save_csv(path, each_seed))
                self.said.emit(tr("Saved {path}", path=path))

    def export_figure(self) -> None:
        figure = figure_of(self._bench)
        if path := offer.ask_and_save(self._window, self._suggested(""), lambda _: figure):
            self.said.emit(tr("Saved {path}", path=path))

    def copy_figure(self) -> None:
        figure = figure_of(self._bench)
        offer.copy_figure(self._window, lambda _: figure)

    def _suggested(self, ending: str) -> Path:
        if path := self._bench.path:
            return path.with_name(path.stem + ending)
        stem = re.sub(r"\W+", "-", self._bench.title).strip("-").lower()[:60]
        return suggested_path(self._bench.studio, "").with_name(f"comparison-{stem}{ending}")
