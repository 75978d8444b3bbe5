"""A run's curves. Points thin out as the run goes on, so they stay few, and take a small share of its time."""

import copy
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np

from engine.algorithms.core.algorithm import Tables
from engine.algorithms.core.records import Tick
from engine.algorithms.core.targets import OPTIMUM, ExactTables, Target
from engine.arrays import Array, Floats, Mask
from engine.mdp.bellman import best_actions
from engine.mdp.compiled import CompiledWorld
from engine.mdp.space import StateSpace
from engine.runs import measures
from engine.runs.history import RecordedRun
from engine.runs.run import Run

MAX_POINTS = 4000
# Up to here every cell's past is kept; above it, the selected cell's since it was selected.
CELLS_REMEMBERED = 2600
# Above this, solving for the greedy policy's value would hold the run up.
CELLS_EVALUATED = 40_000
# Measuring may take this many seconds, and then this share of the run's time.
_FREE_SECONDS, _SHARE = 0.15, 0.04
_WAITING_BYTES = 64_000_000

# The exact answer if it can be had without a wait.
ExactSource = Callable[[CompiledWorld, Target], ExactTables | None]

POINT = np.dtype(
    [
        (name, np.float64)
        for name in ("ticks", "x", "residual", "error", "changes", "greedy", "optimum", "estimate", "earned")
    ]
)


@dataclass(frozen=True)
class Episodes:
    """Late in a long run, an entry stands for several episodes."""

    number: Floats  # of the entry's last episode, from 1
    ticks: Floats  # when that ended
    last: Mapping[str, Floats]  # its "return" and "length"
    smoothed: Mapping[str, Floats]


@dataclass(frozen=True)
class Series:
    points: Array  # of POINT, with NaN for what was not measured
    cell_values: Floats  # the selected cell's, at each point
    episodes: Episodes | None


def episodes_of(run: Run) -> Episodes:
    clock = run.state.clock[0]
    count = int(clock["episodes"])
    width = 1 << int(clock["bin_shift"])
    log = run.state.episode_log[: -(-count // width)].copy()
    number = np.minimum(np.arange(1.0, len(log) + 1) * width, count)
    before = np.maximum(np.arange(len(log)) + 1 - max(1, max(10, count // 50) // width), 0)

    def trailing_sum(totals: Floats) -> Floats:
        sums: Floats = totals - np.append(0, totals)[before]
        return sums

    smoothed = {
        name: trailing_sum(log[field].cumsum()) / trailing_sum(number)
        for name, field in (("return", "total_sum"), ("length", "length_sum"))
    }
    return Episodes(number, log["ticks"], {"return": log["total"], "length": log["length"]}, smoothed)


class CurveRecorder:
    def __init__(self, answers: ExactSource) -> None:
        self._answers = answers
        self._points = np.empty(0, POINT)
        self._values: list[Array | dict[int, float]] = []
        self._episodes: Episodes | None = None
        self._policy: Mask | None = None
        self._space: StateSpace | None = None  # that the policy and the values are laid out in
        self._unanswered: list[tuple[int, Target, Tables]] = []
        self._since = 0
        self._allowance = _FREE_SECONDS
        self._series: tuple[int | None, Series] | None = None
        self.watched: int | None = None
        self.next_x = 0
        self.is_fresh = True  # nothing has been measured since the start, or since the last change

    def copy(self) -> CurveRecorder:
        twin = copy.copy(self)
        twin._values, twin._unanswered = list(self._values), list(self._unanswered)
        return twin

    def note_work(self, seconds: float) -> None:
        self._allowance += _SHARE * seconds

    def note_idle(self, seconds: float) -> None:
        """Time that a slowed run would have slept is free for measuring."""
        self._allowance = max(self._allowance, min(self._allowance + seconds, _FREE_SECONDS))

    def note_change(self, run: Run) -> None:
        """A change replaces the future, and the points after it are dense again."""
        kept = int(np.searchsorted(self._points["ticks"], run.count("ticks"), "right"))
        self._policy = self._policy if kept == len(self._points) else None
        self._points = self._points[:kept]
        self._values = self._values[:kept]
        if self._space not in (None, run.mdp.space):
            self._policy = None
            self._values = [{}] * kept
        self._series = None
        self._since = run.count(run.algorithm.axis)
        self.is_fresh = True
        self.next_x = self._since + 1
        self._episodes = None
        self._unanswered = []

    def keep_episodes(self, run: Run) -> None:
        """To be called before going back, as the run's own log goes back with it."""
        if "return" in run.algorithm.curves:
            shown = self._episodes
            if shown is None or run.count("episodes") > shown.number.max(initial=0):
                self._episodes = episodes_of(run)
                self._series = None

    def measure(self, run: Run, at_rest: bool = False) -> None:
        x, ticks = run.count(run.algorithm.axis), run.count("ticks")
        self.next_x = x + run.algorithm.point_spacing(x - self._since)
        # An improvement changes the policy without a sweep.
        has_improved = run.clock.last_tick == Tick.IMPROVE and not run.clock.cursor
        is_new = self.is_fresh or x > self._points["x"][-1] or (has_improved and ticks > self._points["ticks"][-1])
        if not is_new or (self._allowance <= 0 and not at_rest):
            self.is_fresh = False
            return
        started = time.thread_time()
        tables = run.tables()
        self._space = run.mdp.space
        point = np.full(1, np.nan, POINT)
        point["ticks"] = ticks
        point["x"] = x
        point["estimate"] = run.mdp.start_value(tables.values)
        if "cumulative" in run.algorithm.curves:
            point["earned"] = run.clock.earned
        if "residual" in run.algorithm.curves:
            point["residual"] = measures.bellman_residual(run.mdp, tables)
        if "policy-changes" in run.algorithm.curves:
            self._count_policy_changes(run, tables, point)
        if "greedy-value" in run.algorithm.curves:
            self._measure_start(run, tables, point)
        self._add(point, tables.values)
        self.is_fresh = False  # Only now, as measuring can be cancelled.
        learned_q = tables.q if run.algorithm.wording.entry == "q" else tables.q[:0].copy()
        self._unanswered.append((ticks, run.target, Tables(tables.values, learned_q)))
        self._fill_in_errors(run)
        # The first points pay for loading kernels, which says nothing of the later ones.
        if len(self._points) > 2:
            self._allowance -= time.thread_time() - started

    def _fill_in_errors(self, run: Run) -> None:
        """The exact answer can come later than the first points: on a large world, or while its kernels compile."""
        while self._unanswered and (answer := self._answers(run.mdp, self._unanswered[0][1])):
            ticks, _, tables = self._unanswered.pop(0)
            self._points = self._points.copy()
            self._series = None
            # A change leaves two points at one tick, and the earlier is of another world.
            index = np.searchsorted(self._points["ticks"], ticks, "right") - 1
            if index >= 0 and self._points["ticks"][index] == ticks:
                self._points["error"][index] = run.algorithm.error(run.task, tables, answer)
        if sum(tables.values.nbytes + tables.q.nbytes for _, _, tables in self._unanswered) > _WAITING_BYTES:
            del self._unanswered[1::2]

    def _measure_start(self, run: Run, tables: Tables, point: Array) -> None:
        if exact := self._answers(run.mdp, run.algorithm.aim):
            point["optimum"] = run.mdp.start_value(exact.values)
            if run.algorithm.aim == OPTIMUM and run.mdp.rows <= CELLS_EVALUATED + 1:
                point["greedy"] = measures.greedy_value(run, tables)

    def _count_policy_changes(self, run: Run, tables: Tables, point: Array) -> None:
        is_improved = tables.policy is not None and run.algorithm.aim == OPTIMUM
        policy = tables.policy > 0 if tables.policy is not None and is_improved else best_actions(tables.q)
        if self._policy is not None:
            differs = np.logical_or.reduce(list((policy != self._policy).T))
            point["changes"] = np.count_nonzero(differs & run.mdp.model.can_act)
        self._policy = policy

    def _add(self, point: Array, values: Floats) -> None:
        if len(self._points) >= MAX_POINTS:
            self._points = self._points[::2]
            self._values = self._values[::2]
        self._points = np.append(self._points, point)
        self._series = None
        if len(values) <= CELLS_REMEMBERED + 1:
            self._values.append(values.astype(np.float32))
        else:
            self._values.append({} if self.watched is None else {self.watched: _value_at(values, self.watched)})

    def series(self, run: RecordedRun) -> Series:
        """The same object for as long as nothing changes, so that the plots can skip it."""
        self.keep_episodes(run)
        if not run.in_past:
            self._fill_in_errors(run)
        cell = self.watched
        if self._series is None or self._series[0] != cell:
            kept = self._values if cell is not None else []
            values = [_value_at(each, cell or 0) for each in kept]
            self._series = cell, Series(self._points, np.array(values, float), self._episodes)
        return self._series[1]


def _value_at(values: Array | dict[int, float], state: int) -> float:
    if isinstance(values, dict):
        return values.get(state, np.nan)
    return float(values[state]) if state < len(values) else np.nan  # A rewound world can have more states.
