"""The transport behind the window: sets a run up, plays it at a pace, steps and seeks. It knows no threads or Qt."""

import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass

from msgspec import structs

from engine.algorithms.core.records import NEVER, Unit, Until
from engine.algorithms.core.settings import Settings
from engine.arrays import Array
from engine.mdp.compiled import CompiledWorld
from engine.mdp.compiler import compile_world
from engine.runs.curves import CurveRecorder, ExactSource, Series
from engine.runs.driving import Drive, walker
from engine.runs.history import History, RecordedRun
from engine.runs.pacing import FLAT_OUT, Pacer
from engine.runs.run import Change, StartingTable, until_count
from engine.runs.snapshot import SMALL_WORLD, Exact, Snapshot, last_holding, snapshot_of_run
from engine.view import View
from engine.world.edits import Area
from engine.world.world import World

# At this pace or slower, Monte Carlo's backward pass is played update by update.
_WATCHABLE = 30
_SECONDS_BETWEEN_POINTS = 0.3


@dataclass(frozen=True)
class Setup:
    run_number: int  # a new number starts a new run
    world: World
    algorithm: str
    settings: Settings
    seed: int
    table: StartingTable | None = None  # these two for a new run
    change: Change | None = None


@dataclass(frozen=True)
class Timeline:
    earliest: Mapping[Unit, int]
    furthest: Mapping[Unit, int]
    edits: list[Mapping[Unit, int]]  # the moments at which the world or the settings changed
    in_past: bool
    has_later_world: bool
    has_changed: bool  # as planned, so the run is in another world than it began in
    at_limit: bool  # a learner has paused at its limit
    progress: float | None  # of a step or seek under way
    series: Series


@dataclass(frozen=True)
class Driven:
    moves: Array  # of MOVE
    agent: int | None
    is_learned: bool


@dataclass(frozen=True)
class Bookmark:
    """All that a player needs to be where it was: before a drag that is given up, or before a visit to a lesson."""

    setup: Setup
    is_pending: bool  # The run had yet to catch up with `setup`.
    run: RecordedRun | None
    run_number: int
    history: History | None
    curves: CurveRecorder
    edits: list[Mapping[Unit, int]]
    limit: int
    at_limit: bool
    playing: bool


class Player:
    """Orders only take note. `work` carries them out, a slice at a time."""

    def __init__(self, answers: ExactSource, checkpoint: Callable[[], None] | None = None) -> None:
        self._answers, self._checkpoint = answers, checkpoint
        self._pending: Setup | None = None
        self._setup: Setup
        self._returning: History | None = None
        self._mdp: CompiledWorld | None = None
        self._run_number = -1
        self._exact: Exact | None = None
        self._drive: Drive | None = None
        self._goal: Until | None = None
        self._limit = NEVER
        self._at_limit = False
        self._may_resume = True  # a run that had ended, after an edit
        self._pacer = Pacer()
        self._measured_at = 0.0
        self._edits: list[Mapping[Unit, int]] = []
        self.run: RecordedRun | None = None
        self.curves = CurveRecorder(answers)
        self.view = View()
        self.visible = Area(0, 0, 0, 0)
        self.playing = False
        self.pace: tuple[Unit, float] = "ticks", FLAT_OUT

    @property
    def has_goal(self) -> bool:
        return self._goal is not None

    def set_up(self, setup: Setup) -> None:
        self._pending = setup
        self._setup = setup
        self._may_resume = True
        if self._drive and self._drive.run is not self.run and not setup.world.acts_as(self._drive.run.world):
            self._drive = None

    def bookmark(self) -> Bookmark:
        # A run that has not begun is as good as new, and may be large.
        run = self.run if self.run and self.run.furthest["ticks"] else None
        return Bookmark(
            setup=self._setup,
            is_pending=run is None or self._pending is not None,
            run=run,
            run_number=self._run_number,
            history=(self._returning or run.history()) if run else None,
            curves=self.curves.copy(),
            edits=self._edits,
            limit=self._limit,
            at_limit=self._at_limit,
            playing=self.playing,
        )

    def return_to(self, mark: Bookmark) -> None:
        self._aim(None)
        self._setup = mark.setup
        self._pending = mark.setup if mark.is_pending else None
        self.run, self._run_number, self._returning = mark.run, mark.run_number, mark.history
        self.curves, self._edits = mark.curves, mark.edits
        self._limit, self._at_limit, self.playing = mark.limit, mark.at_limit, mark.playing

    def look(self, view: View, visible: Area) -> None:
        self.view, self.visible = view, visible

    def _compiled(self, world: World) -> CompiledWorld:
        if self._mdp is None or not world.acts_as(self._mdp.world):
            self._mdp = self._exact = None  # Frees a large model before the next is made.
            self._mdp = compile_world(world)
        return self._mdp

    def current_run(self) -> RecordedRun:
        """The run, after it has caught up with the newest setup."""
        if self.run and self._returning:
            self.run.return_to(self._returning)
            if not (self.run.has_later_world or self.run.has_changed or self.run.world.acts_as(self._setup.world)):
                self._pending = self._setup  # Its history was too large to keep.
            self._returning = None
        if setup := self._pending:
            run = self.run
            mdp = self._compiled(setup.world)
            is_same = run and self._run_number == setup.run_number and (run.furthest["ticks"] or _is_set_up(run, setup))
            if run and is_same and run.can_continue_with(setup.world, setup.settings):
                self._carry_on(run, run.mdp if setup.world.acts_as(run.world) else mdp, setup)
            else:
                self._start(mdp, setup)
            self._pending = None
        assert self.run
        return self.run

    def _start(self, mdp: CompiledWorld, setup: Setup) -> None:
        self.run = self._drive = None  # Frees a large run before the next is made.
        self.run = RecordedRun(
            mdp, setup.algorithm, setup.settings, setup.seed, self._checkpoint, setup.table, setup.change
        )
        self._run_number = setup.run_number
        self._edits = []
        self._at_limit = False
        self.curves = CurveRecorder(self._answers)
        self.playing = False
        self._goal = None

    def _carry_on(self, run: RecordedRun, mdp: CompiledWorld, setup: Setup) -> None:
        # With a later world ahead, even the present one is a change: it cuts that future off.
        if _is_set_up(run, setup) and not run.has_later_world:
            return
        run.planned = setup.change
        had_ended = (bool(run.finish) or self._at_limit) and not run.in_past
        old_mdp = run.mdp
        self._goal = None if run.in_past else self._goal
        run.change(mdp, setup.settings, setup.seed)
        self._note_edit(run)
        if mdp is not old_mdp:
            self._drive = None
        if self.playing or (had_ended and self._may_resume):
            self._begin_playing(run)

    def _note_edit(self, run: RecordedRun) -> None:
        self._note_change(run)
        self._edits = [*(each for each in self._edits if each["ticks"] < run.count("ticks")), run.counts()][-1000:]

    def _note_change(self, run: RecordedRun) -> None:
        self.curves.note_change(run)
        self._edits = [each for each in self._edits if each["ticks"] <= run.count("ticks")]
        self._at_limit = False

    def play(self) -> None:
        self._begin_playing(self.current_run())

    def _set_limit(self, run: RecordedRun) -> None:
        """A learner pauses at its usual limit after the last edit, and then at each tenfold of it."""
        axis = run.algorithm.axis
        span = run.algorithm.default_limit or NEVER
        since = self._edits[-1][axis] if self._edits else 0
        while since + span <= run.count(axis):
            span *= 10
        self._limit = min(since + span, NEVER)

    def _begin_playing(self, run: RecordedRun) -> None:
        self._set_limit(run)
        self._at_limit = False
        self._drive = None
        if not self.playing:
            self.playing = True
            self._pacer = Pacer()

    def pause(self) -> None:
        self.playing = False
        self._goal = None
        self._may_resume = False

    def step(self, unit: Unit, count: int = 1) -> None:
        self._aim(self.current_run().after(unit, count))

    def finish(self) -> None:
        run = self.current_run()
        self._set_limit(run)
        self._aim(until_count(run.algorithm.axis, self._limit, finished=True))

    def step_back(self, unit: Unit) -> None:
        run = self.current_run()
        self.curves.keep_episodes(run)
        self._aim(None)
        run.step_back(unit)

    def seek(self, unit: Unit, count: int) -> None:
        run = self.current_run()
        self.curves.keep_episodes(run)
        self._aim(run.begin_seek(unit, count))

    def run_to(self, unit: Unit, count: int) -> None:
        """Forward or back, and also past the end of the timeline."""
        if count > self.current_run().count(unit):
            self._aim(until_count(unit, count))
        else:
            self.seek(unit, count)

    def _aim(self, goal: Until | None) -> None:
        self.playing = False
        self._at_limit = False
        self._drive = None
        self._goal = goal

    def drive(self, action: int, learn: bool) -> None:
        run = self.current_run()
        self.pause()
        learn = learn and not run.algorithm.why_not_driven
        drive = before = self._drive
        if drive is None or (drive.run is run) != learn:
            drive = self._drive = Drive(run if learn else walker(run.mdp, run.task.seed))
        # A key moves the agent only from where the user saw it stand.
        if before and (drive is before or (not len(before.moves) and before.agent == drive.agent)):
            drive.take(action)
        if learn:
            self._note_change(run)
            self.curves.measure(run, at_rest=True)

    def stop_driving(self) -> None:
        self._drive = None

    def work(self) -> float | None:
        """Does a slice. Gives the seconds until there is more to do, or None if there is nothing."""
        if self.view.source != "run":
            self.playing = False
            self._goal = None
            return None
        run = self.current_run()
        if self._goal:
            if self._advance(run, self._goal):
                self._at_limit = getattr(self._goal, run.algorithm.axis) == self._limit == run.count(run.algorithm.axis)
                self._goal = None
            return 0.0
        return self._play(run) if self.playing else None

    def _play(self, run: RecordedRun) -> float:
        unit, rate = self.pace
        axis = run.algorithm.axis
        until = until_count(axis, self._limit, finished=True)
        if rate <= _WATCHABLE:
            unit = run.algorithm.slow_motion.get(unit, unit)
        before = run.count(unit)
        if rate != FLAT_OUT:
            self.curves.note_idle((time.perf_counter() - self._pacer.asked_at) / 4)
            if (due := self._pacer.due(rate)) < 1:
                return max((1 - due) / rate, 0.005)
            until = _no_later(until, unit, before + int(due))
        arrived = self._advance(run, until)
        self._pacer.note_done(run.count(unit) - before)
        if arrived and ((run.finish and not run.in_past) or run.count(axis) >= self._limit):
            self.playing = False
            self._at_limit = not run.finish
        return 0.0

    def _advance(self, run: RecordedRun, until: Until) -> bool:
        """One slice, cut short where a point of the curves is due. True if it got there."""
        axis = run.algorithm.axis
        curves = self.curves
        was_in_past = run.in_past
        if curves.is_fresh and not was_in_past:
            curves.measure(run)
        started = time.perf_counter()
        goal = getattr(until, axis)
        due = goal if was_in_past else min(goal, max(curves.next_x, run.count(axis) + 1))
        mdp = run.mdp
        arrived = run.work_toward(_no_later(until, axis, due))
        if run.mdp is not mdp and not was_in_past:
            self._note_edit(run)
        now = time.perf_counter()
        curves.note_work(now - started)
        at_point = arrived and run.count(axis) >= due
        is_there = arrived and (due == goal or not at_point or _has_reached(run, until))
        # Half a sweep would make a false point, but any step will do.
        is_late = axis == "steps" and now - self._measured_at > _SECONDS_BETWEEN_POINTS
        if not run.in_past and (at_point or is_late or is_there):
            has_ended = (until.finished and bool(run.finish)) or run.count(axis) >= self._limit
            curves.measure(run, at_rest=is_there and (has_ended or self.has_goal))
            self._measured_at = now
        return is_there

    def snapshot(self, can_search: bool = True) -> Snapshot:
        view = self.view
        if view.taken is None and (drive := self._drive):
            world = drive.run.world
            view = structs.replace(view, taken=world.items.taken(last_holding(world, drive.moves)))
        if view.source != "run":
            mdp = self._compiled(self._setup.world)
            if not (self._exact and self._exact.answers(mdp, view)):
                self._exact = Exact(mdp, view, self._checkpoint)
            return self._exact.snapshot(view, self.visible)
        run = self.current_run()
        thorough = can_search and (run.world.end <= SMALL_WORLD or not (self.playing or self._goal))
        snapshot = snapshot_of_run(run, view, self.visible, self._answers, thorough)
        # Not the agent's holding, or the curve would jump between states.
        held = run.world.items.holding(self.view.taken or ())
        self.curves.watched = run.world.index(view.cell, held) if view.cell and run.world.contains(view.cell) else None
        return snapshot

    def timeline(self) -> Timeline | None:
        if self.view.source != "run" or not (run := self.run):
            return None
        series = self.curves.series(run)
        progress = self._progress(run)
        past = run.in_past, run.has_later_world, run.has_changed
        return Timeline(run.earliest, run.furthest, self._edits, *past, self._at_limit, progress, series)

    def _progress(self, run: RecordedRun) -> float | None:
        if not self._goal:
            return None
        return max(count / max(getattr(self._goal, unit), 1) for unit, count in run.counts().items())

    def driven(self) -> Driven | None:
        drive = self._drive
        return Driven(drive.moves, drive.agent, drive.run is self.run) if drive else None


def _no_later(until: Until, unit: Unit, count: int) -> Until:
    return until._replace(**{unit: min(getattr(until, unit), count)})


def _is_set_up(run: RecordedRun, setup: Setup) -> bool:
    return (setup.settings, setup.seed) == (run.task.settings, run.task.seed) and setup.world.acts_as(run.world)


def _has_reached(run: RecordedRun, until: Until) -> bool:
    reached = any(count >= getattr(until, unit) for unit, count in run.counts().items())
    return reached or bool(until.finished and run.finish)
