"""The runs that are watched side by side: one seed, all at the same place on the axis."""

import bisect
import time
from collections.abc import Callable
from functools import partial

import numpy as np
from msgspec import structs

from engine.algorithms.core.targets import Target, exact_tables
from engine.comparisons.axes import advance_to
from engine.comparisons.comparison import Comparison
from engine.comparisons.seeds import compiled
from engine.exact.policy import tied_actions
from engine.language import tr
from engine.runs.history import RecordedRun
from engine.runs.snapshot import SMALL_WORLD, Exact, Snapshot, snapshot_of_run
from engine.view import View
from engine.world.edits import Area

_SLICE_SECONDS = 0.03


class Lockstep:
    """Each is the very run that `run_seeds` measures for this seed."""

    def __init__(self, comparison: Comparison, seed: int, checkpoint: Callable[[], None] | None = None) -> None:
        entrants = [comparison.entrants[index] for index in comparison.shown]
        self._axis = comparison.axis
        self._checkpoint = checkpoint
        self.runs = [
            RecordedRun(mdp, each.algorithm.name, each.settings, seed, checkpoint, change=change)
            for each, (mdp, change) in zip(entrants, compiled(entrants), strict=True)
        ]
        self._aimed_at = 0  # No run is past it.
        # Places that have been reached, and each run's ticks there, which is how a run is rewound.
        self._places, self._ticks = [0], [[0] * len(self.runs)]
        self._targets: dict[RecordedRun, tuple[Target, Exact]] = {}

    def go_to(self, x: int) -> None:
        """Forward or back. After being cancelled, it can be called again."""
        if x < self._aimed_at:
            before = self._ticks[bisect.bisect_right(self._places, x) - 1]
            for run, ticks in zip(self.runs, before, strict=True):
                run.begin_seek("ticks", ticks)
        self._aimed_at = x
        for run in self.runs:
            advance_to(run, self._axis, x)
        if x > self._places[-1]:
            self._places.append(x)
            self._ticks.append([run.count("ticks") for run in self.runs])

    def go_toward(self, x: int) -> int:
        """Does a slice of the way, so that it can be watched, and gives the place reached."""
        deadline = time.perf_counter() + _SLICE_SECONDS
        stride = 1
        while True:
            self.go_to(min(x, self._aimed_at + stride))
            if self._aimed_at == x or time.perf_counter() > deadline:
                return self._aimed_at
            stride *= 2

    def snapshots(self, view: View, visible: Area | None = None, at_rest: bool = True) -> list[Snapshot]:
        view = _in_one_holding(view)
        answers = partial(exact_tables, checkpoint=self._checkpoint)
        thorough = at_rest or self.runs[0].world.end <= SMALL_WORLD
        return [snapshot_of_run(run, view, visible, answers, thorough) for run in self.runs]

    def target_snapshots(self, view: View, visible: Area | None = None) -> list[Snapshot]:
        """The exact answer that each run converges to."""
        return [self._target_snapshot(run, _in_one_holding(view), visible) for run in self.runs]

    def _target_snapshot(self, run: RecordedRun, view: View, visible: Area | None) -> Snapshot:
        target, mdp = run.target, run.mdp
        if run not in self._targets or self._targets[run][0] != target or self._targets[run][1].mdp is not mdp:
            source = "painted-policy" if target.kind == "painted" else "optimum"
            asked = structs.replace(view, source=source, epsilon=target.epsilon)
            self._targets[run] = target, Exact(mdp, asked, self._checkpoint)
        snapshot = self._targets[run][1].snapshot(view, visible)
        if type(target) is Target:
            return snapshot
        # A method with a target of its own kind, such as SAC's soft optimum, which `Exact` does not know.
        answer = exact_tables(mdp, target, self._checkpoint)
        q, best = (snapshot.grid(table)[snapshot.area.slices] for table in (answer.q, tied_actions(mdp, answer.q)))
        caption = tr("Exact: {target}", target=tr(target.label))
        return Snapshot(mdp, answer.values, snapshot.area, q, best, caption, held=snapshot.held)


def _in_one_holding(view: View) -> View:
    """The grids must show the same states, so none follows its agent."""
    return structs.replace(view, taken=view.taken or (), side_by_side=False)


def difference(first: Snapshot, second: Snapshot) -> Snapshot:
    """The first's tables minus the second's. Its `mistakes` are the cells where they share no greedy action."""
    names = first.world.rules.actions, second.world.rules.actions
    q = np.full_like(first.q, np.nan)
    agree = np.zeros(first.area.shape, bool)
    with np.errstate(invalid="ignore"):
        values = first.values - second.values
        for action in set(names[0]) & set(names[1]):
            own, other = (each.index(action) for each in names)
            q[..., own] = first.q[..., own] - second.q[..., other]
            agree |= first.best[..., own] & second.best[..., other]
    differ = np.zeros(first.mdp.rows, bool)
    first.grid(differ)[first.area.slices] = first.best.any(axis=2) & second.best.any(axis=2) & ~agree
    known = first.is_known & second.is_known
    no_arrows = np.zeros_like(first.best)
    return Snapshot(first.mdp, values, first.area, q, no_arrows, "", held=first.held, has_value=known, mistakes=differ)
