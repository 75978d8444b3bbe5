"""The open comparison and its work. It outlives the window, which is built again for a new language or theme."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, Signal

from engine.comparisons.comparison import Comparison
from engine.comparisons.file import ready_made
from engine.comparisons.results import Band
from engine.comparisons.seeds import share
from engine.language import tr
from engine.runs.warm_up import EXACT
from gui.background.jobs import Checkpoint
from gui.features.compare.playback import Playback
from gui.features.compare.sampling import Sampling
from gui.figures.comparison import MOST_CURVES, Plotting
from gui.state.file_on_disk import FileOnDisk
from gui.state.studio import Studio


def _same_numbers(first: Comparison, second: Comparison) -> bool:
    keys = ("entrants", "axis", "length", "measure", "seeds", "first_seed")
    return all(getattr(first, key) == getattr(second, key) for key in keys)


class ComparisonDocument(QObject):
    changed = Signal()  # `comparison`, its file, `band` or `plotting` is new
    opened = Signal()  # it is another comparison altogether

    def __init__(self, studio: Studio, comparison: Comparison) -> None:
        super().__init__(studio)
        self.studio = studio
        self.comparison = self.as_opened = self._saved = comparison
        self.file = FileOnDisk()
        self._is_recovered = False
        self.band: Band = "confidence"
        self.plotting: Plotting = "curves"
        self._key = ""  # of the ready-made one whose name and notes it has
        self.playback = Playback(self, comparison, self._prepare)
        self.sampling = Sampling(self, self._prepare)

    @property
    def title(self) -> str:
        return self.comparison.name or (
            self.file.path.name if self.file.path else self.comparison.world.name or tr("Untitled")
        )

    @property
    def is_modified(self) -> bool:
        """The choice of grids and of the plot's scale is saved, but is not worth a question."""
        is_same = self.comparison.name == self._saved.name and _same_numbers(self.comparison, self._saved)
        return self._is_recovered or not is_same

    def open(self, comparison: Comparison, path: Path | None = None, key: str = "") -> None:
        """Replaces the comparison without asking."""
        self.comparison = self.as_opened = comparison
        self._key = key
        self.plotting = _usual_plotting(comparison)
        self.playback.set_up(comparison, is_new=True)
        self.sampling.start(comparison)
        self.mark_saved(path)
        self.opened.emit()

    def mark_saved(self, path: Path | None) -> None:
        self._saved = self.comparison
        self.file = FileOnDisk.at(path)
        self._is_recovered = False
        self.changed.emit()

    def mark_recovered(self) -> None:
        self._is_recovered = True
        self.changed.emit()

    def adjust(self, **changes: Any) -> None:
        self.change_to(replace(self.comparison, **changes))

    def change_to(self, comparison: Comparison) -> None:
        old = self.comparison
        if self._key and comparison.entrants != old.entrants:
            # Its name and notes were about other runs.
            name = "" if comparison.name == old.name else comparison.name
            comparison = replace(comparison, name=name, notes="")
            self._key = ""
        self.comparison = comparison
        if comparison.sweep != old.sweep:
            self.plotting = _usual_plotting(comparison)
        self.playback.set_up(comparison, is_new=False)
        if not _same_numbers(comparison, old):
            self.sampling.start(comparison)
        self.changed.emit()

    def set_plotting(self, plotting: Plotting) -> None:
        self.plotting = plotting
        self.changed.emit()

    def set_band(self, band: Band) -> None:
        self.band = band
        self.changed.emit()

    def translate(self) -> None:
        """Labels are made in the language of their moment."""
        source = ready_made(self._key) if self._key and self.comparison.name == self._saved.name else None
        self.comparison, self._saved = (
            replace(each, name=source.name, notes=source.notes) if source else replace(each)
            for each in (self.comparison, self._saved)
        )

    def stop(self) -> None:
        self.playback.stop()
        self.playback.goal = self.playback.x
        self.sampling.cancel()

    def _prepare(self, comparison: Comparison, checkpoint: Checkpoint) -> None:
        if snapshot := self.studio.runner.snapshot:
            share(snapshot.mdp)
        warming = self.studio.runner.worker.warming
        for name in (EXACT, *(name for each in comparison.entrants for name in each.algorithm.kernels)):
            if not warming.is_ready(name):
                warming.wait_for(name, checkpoint)


def _usual_plotting(comparison: Comparison) -> Plotting:
    return "overall" if len(comparison.entrants) > MOST_CURVES else "curves"
