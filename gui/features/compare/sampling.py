"""The many seeds behind the curves, worked through in the background."""

import time
from dataclasses import dataclass, field
from functools import partial

from PySide6.QtCore import QObject, Signal

from engine.comparisons.comparison import Comparison
from engine.comparisons.results import BANDS, Band, Results, Summary
from engine.comparisons.seeds import run_seeds
from gui.background.jobs import Checkpoint, Job
from gui.features.compare.playback import Prepare

_SECONDS_BETWEEN_DIGESTS = 0.3


@dataclass(frozen=True)
class Digest:
    """All that the plot may ask for, so that the window's thread does no statistics."""

    results: Results
    summaries: dict[tuple[str, Band], Summary]

    @classmethod
    def of(cls, results: Results) -> Digest:
        ways = {"curves": results.curves, "overall": results.overall, "end": results.at_end}
        return cls(results, {(name, band): way(band) for name, way in ways.items() for band in BANDS})


@dataclass
class _SoFar:
    digest: Digest | None = None
    due: float = field(default_factory=lambda: time.perf_counter() + _SECONDS_BETWEEN_DIGESTS)

    def note(self, checkpoint: Checkpoint, share: float, results: Results) -> None:
        checkpoint(share)
        if (
            results.seeds > (self.digest.results.seeds if self.digest else 0)
            and (now := time.perf_counter()) > self.due
        ):
            self.digest = Digest.of(results)
            self.due = now + max(_SECONDS_BETWEEN_DIGESTS, 10 * (time.perf_counter() - now))


class Sampling(QObject):
    changed = Signal()  # `digest`, `is_running` or `problem` is new
    progressed = Signal(float)

    def __init__(self, parent: QObject, prepare: Prepare) -> None:
        super().__init__(parent)
        self.digest: Digest | None = None  # of the seeds finished so far
        self.is_running = False
        self.problem = ""
        self._prepare = prepare
        self._so_far = _SoFar()
        self._job = Job(self)
        self._job.progressed.connect(self._on_progress)
        self._job.done.connect(self._on_done)
        self._job.failed.connect(self._on_failed)

    def start(self, comparison: Comparison) -> None:
        self.digest = None
        self.is_running = True
        self.problem = ""
        self._so_far = _SoFar()
        self._job.start(partial(self._work, comparison, self._so_far))
        self.progressed.emit(0.0)
        self.changed.emit()

    def cancel(self) -> None:
        """The seeds that are on the plot stay there."""
        self._job.cancel()
        self.is_running = False
        self.changed.emit()

    def _work(self, comparison: Comparison, so_far: _SoFar, checkpoint: Checkpoint) -> Digest:
        self._prepare(comparison, checkpoint)
        return Digest.of(run_seeds(comparison, partial(so_far.note, checkpoint)))

    def _on_progress(self, share: float) -> None:
        self.progressed.emit(share)
        if self._so_far.digest is not self.digest:
            self.digest = self._so_far.digest
            self.changed.emit()

    def _on_done(self, digest: Digest) -> None:
        self.digest = digest
        self.is_running = False
        self._so_far = _SoFar()
        self.changed.emit()

    def _on_failed(self, problem: str) -> None:
        self.digest = None
        self.is_running = False
        self.problem = problem
        self.changed.emit()
