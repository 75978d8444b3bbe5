"""The one transport of the grids. The runs are worked and pictured off the window's thread."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from msgspec import structs
from PySide6.QtCore import QObject, QTimer, Signal

from engine.algorithms.core.targets import OPTIMUM
from engine.comparisons.comparison import Comparison
from engine.comparisons.lockstep import Lockstep, difference
from engine.runs.pacing import RATES, Pacer
from engine.runs.snapshot import Snapshot
from engine.view import View
from engine.world.edits import Area
from gui.background.jobs import Checkpoint, Job

# At the usual speed, a whole run takes at least this long.
_USUAL_SECONDS = 5

# Waits until the comparison's kernels are compiled.
Prepare = Callable[[Comparison, Checkpoint], None]


@dataclass(frozen=True)
class Look:
    """What the grids show."""

    view: View = field(default_factory=View)
    shows_targets: bool = False  # the exact answers that the runs converge to, in place of the runs
    pair: tuple[int, int] | None = None  # the two grids whose difference is shown
    visible: Area | None = None


@dataclass(frozen=True)
class Picture:
    x: int
    look: Look
    snapshots: list[Snapshot]
    difference: Snapshot | None


def _usual_look(comparison: Comparison, visible: Area | None) -> Look:
    """Several grids at once are read best with little on them."""
    improves = any(each.algorithm.aim == OPTIMUM for each in comparison.entrants)
    return Look(View(focus=False, arrows=improves, path=improves), visible=visible)


class _Stage:
    """Used by one job after another, and never by the window's thread."""

    def __init__(self, comparison: Comparison, seed: int, prepare: Prepare) -> None:
        self._comparison, self._seed, self._prepare = comparison, seed, prepare
        self._lockstep: Lockstep | None = None
        self._checkpoint = Checkpoint()

    def picture(self, goal: int, look: Look, is_playing: bool, checkpoint: Checkpoint) -> Picture:
        self._checkpoint = checkpoint
        if self._lockstep is None:
            self._prepare(self._comparison, checkpoint)
            self._lockstep = Lockstep(self._comparison, self._seed, lambda *_: self._checkpoint())
        x = self._lockstep.go_toward(goal)
        if look.shows_targets:
            snapshots = self._lockstep.target_snapshots(look.view, look.visible)
        else:
            snapshots = self._lockstep.snapshots(look.view, look.visible, x == goal and not is_playing)
        between = difference(snapshots[look.pair[0]], snapshots[look.pair[1]]) if look.pair else None
        for each in filter(None, [*snapshots, between]):
            each.levels(look.view.heat)  # It is kept, and is slow on a large world.
        return Picture(x, look, snapshots, between)


class Playback(QObject):
    changed = Signal()  # anything below is new

    def __init__(self, parent: QObject, comparison: Comparison, prepare: Prepare) -> None:
        super().__init__(parent)
        self.look = Look()
        self.seed = comparison.first_seed
        self.picture: Picture | None = None
        self.problem = ""
        self.goal = 0
        self.rate = 1.0
        self.is_playing = False
        self._comparison, self._prepare = comparison, prepare
        self._stage: _Stage | None = None
        self._is_wanted = False
        self._pacer = Pacer()
        self._job = Job(self)
        self._timer = QTimer(self, interval=15)
        self._job.done.connect(self._on_picture)
        self._job.failed.connect(self._on_failed)
        self._timer.timeout.connect(self._pace)

    @property
    def x(self) -> int:
        return self.picture.x if self.picture else 0

    @property
    def is_moving(self) -> bool:
        return self.is_playing or (self.picture is not None and self.goal != self.x)

    @property
    def is_resting(self) -> bool:
        return not (self.is_playing or self._job.is_busy)

    def set_up(self, comparison: Comparison, is_new: bool) -> None:
        """A comparison that is only changed keeps its place on the axis."""
        old = self._comparison
        self._comparison = comparison
        if is_new or (old.axis, old.length) != (comparison.axis, comparison.length):
            self.rate = max((rate for rate in RATES if rate * _USUAL_SECONDS <= comparison.length), default=1)
        self.goal = 0 if is_new or old.axis != comparison.axis else min(self.goal, comparison.length)
        if is_new or len(old.shown) != len(comparison.shown):
            self.look = _usual_look(comparison, self.look.visible) if is_new else replace(self.look, pair=None)
        seed = self.seed if self.seed in comparison.seed_list and not is_new else comparison.first_seed
        if is_new or (seed, old.axis, old.shown, old.entrants) != (
            self.seed,
            comparison.axis,
            comparison.shown,
            comparison.entrants,
        ):
            self.seed = seed
            self.stop()
            self.picture = None
        self.refresh()

    def stop(self) -> None:
        """Abandons the work and frees the runs. `refresh` makes them again."""
        self._job.cancel()
        self._set_playing(False)
        self._stage = None
        self.problem = ""

    def refresh(self) -> None:
        """Asks for a picture, after the one being made if there is one."""
        is_new = self._stage is None
        self._is_wanted = True
        self._stage = self._stage or _Stage(self._comparison, self.seed, self._prepare)
        if is_new or not self._job.is_busy:
            self._is_wanted = False
            self._job.start(partial(self._stage.picture, self.goal, self.look, self.is_playing))
        self.changed.emit()

    def set_seed(self, seed: int) -> None:
        if seed != self.seed:
            self.seed = seed
            self.stop()
            self.refresh()

    def set_look(self, **changes: Any) -> None:
        if (look := replace(self.look, **changes)) != self.look:
            self.look = look
            self.refresh()

    def set_view(self, **changes: Any) -> None:
        self.set_look(view=structs.replace(self.look.view, **changes))

    def seek(self, x: float) -> None:
        self._set_playing(False)
        self.goal = round(min(max(x, 0), self._comparison.length))
        self.refresh()

    def step(self, count: int) -> None:
        self.seek((self.x if self.is_playing else self.goal) + count)

    def toggle(self) -> None:
        if self.is_moving:
            self.seek(self.x)
        elif not self.problem:
            self.goal %= self._comparison.length  # From the end, Run plays it again.
            self._pacer = Pacer()
            self._set_playing(True)
            self.set_look(shows_targets=False)
            self.refresh()

    def _set_playing(self, is_playing: bool) -> None:
        self.is_playing = is_playing
        self._timer.start() if is_playing else self._timer.stop()

    def _pace(self) -> None:
        if self._job.is_busy:
            return
        left = self._comparison.length - self.goal
        due = int(min(self._pacer.due(self.rate), left))
        self._pacer.note_done(due)
        if due == left:
            self.seek(self.goal + due)
        elif due:
            self.goal += due
            self.refresh()

    def _on_picture(self, picture: Picture) -> None:
        self.picture = picture
        if self._is_wanted or picture.x != self.goal:
            self.refresh()
        else:
            self.changed.emit()

    def _on_failed(self, problem: str) -> None:
        self._set_playing(False)
        self.picture = None
        self.problem = problem
        self.changed.emit()
