"""Which moments of a run an animation shows: many where the picture changes, and few where it does not."""

import copy
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from msgspec import structs

from engine.algorithms.core.records import Unit
from engine.algorithms.core.targets import exact_tables
from engine.arrays import Floats, Ints
from engine.errors import InputError
from engine.language import tr
from engine.runs.history import RecordedRun
from engine.runs.snapshot import SMALL_WORLD, Snapshot, snapshot_of_run
from engine.view import View
from engine.world.edits import Area

USUAL_FRAMES = 60
# So many moments are looked at for each frame that is kept, in a world of up to so many cells.
_CANDIDATES, _QUICK_CELLS = 3, 100_000
_EDITS_FOLLOWED = 8
# This share of the frames is spread evenly over the candidates, so that quiet stretches are not skipped.
_EVEN_SHARE = 0.2

Levels = tuple[float, float]


@dataclass(frozen=True)
class Storyboard:
    ticks: list[int]
    levels: Levels | None  # one colour scale for every frame


class Replay:
    """A run's past, played again on a copy. The run must stand still for as long as this is in use."""

    def __init__(self, run: RecordedRun) -> None:
        if run.furthest["ticks"] == run.earliest["ticks"]:
            raise InputError(tr("There is nothing to draw yet. Run the method first."))
        # Playing the past adds nothing to the history, so the copy can share it.
        self._run = copy.copy(run)
        self._run.state = copy.deepcopy(run.state)

    def snapshot(self, tick: int, view: View, has_actions: bool, checkpoint: Callable[[], None]) -> Snapshot:
        self._seek("ticks", tick, checkpoint)
        # As in the window, a large world is searched for its greedy path only where the run comes to rest.
        thorough = self._run.world.end <= SMALL_WORLD or not self._run.in_past
        return self._snapshot(view, has_actions, checkpoint, thorough)

    def storyboard(self, view: View, has_actions: bool, frames: int, report: Callable[..., None]) -> Storyboard:
        """`report` is called often, at times with the share done. It may raise Cancelled."""
        run = self._run
        unit = self._unit()
        counts = self._candidates(unit, frames * (_CANDIDATES if run.world.end <= _QUICK_CELLS else 1))
        stops: list[tuple[Unit, int]] = [(unit, each) for each in counts]
        stops = [("ticks", run.earliest["ticks"]), *stops, ("ticks", run.furthest["ticks"])]
        plain = structs.replace(view, path=False, mistakes=False, cell=None)
        ticks: list[int] = []
        changes = []
        levels = []
        before = None
        for index, (counted_in, count) in enumerate(stops):
            report(index / len(stops))
            self._seek(counted_in, count, report)
            if not ticks or run.count("ticks") > ticks[-1]:
                now = self._snapshot(plain, has_actions, report, thorough=False)
                ticks.append(run.count("ticks"))
                levels.append(now.levels(view.heat))
                changes.append(_change(before, now) if before else (0.0, 0.0, 0.0))
                before = now
        kept = _spread(np.array(changes), frames)
        return Storyboard([ticks[each] for each in kept], _common([levels[each] for each in kept]))

    def _seek(self, unit: Unit, count: int, checkpoint: Callable[[], None]) -> None:
        self._run.task = replace(self._run.task, checkpoint=checkpoint)
        self._run.seek(unit, count)

    def _snapshot(self, view: View, has_actions: bool, checkpoint: Callable[[], None], thorough: bool) -> Snapshot:
        visible = None if has_actions else Area(0, 0, 0, 0)
        return snapshot_of_run(
            self._run, view, visible, lambda mdp, target: exact_tables(mdp, target, checkpoint), thorough
        )

    def _unit(self) -> Unit:
        run = self._run
        usual = "phases" if next(iter(run.algorithm.step_sizes)) == "phases" else run.algorithm.axis
        units: tuple[Unit, ...] = (usual, run.algorithm.axis)
        return next((unit for unit in units if run.furthest[unit] - run.earliest[unit] >= 2), "ticks")

    def _candidates(self, unit: Unit, most: int) -> list[int]:
        """Close together after the start and after an edit, where most happens."""
        first = self._run.earliest[unit]
        last = self._run.furthest[unit]
        if last - first <= most:
            return list(range(first + 1, last + 1))
        edits = np.unique([each.counts[unit] for each in self._run.events if each.driven_action is None])
        followed = edits[:: -(-len(edits) // _EDITS_FOLLOWED) or 1].tolist()
        starts = sorted({first, *(each for each in followed if first < each < last)})
        counts = [np.linspace(first, last, most // 6), np.array(starts), np.array(starts) - 1]
        for start, stop in zip(starts, [*starts[1:], last], strict=True):
            counts.append(start + np.geomspace(1, stop - start, most // len(starts)))
        return [each for each in np.unique(np.concatenate(counts).round()).astype(int).tolist() if each > first]


def _change(before: Snapshot, now: Snapshot) -> tuple[float, float, float]:
    """Of the values, of the arrows, and of the world."""
    if now.values.shape != before.values.shape:
        return 0.0, 0.0, 1.0
    with np.errstate(all="ignore"):
        moved = np.abs(now.values - before.values)
        reach = max(np.abs(now.values).max(), np.abs(before.values).max())
        values = np.nan_to_num(moved.sum() / reach, posinf=0)
    return float(values), float(np.count_nonzero(now.best != before.best)), float(now.mdp is not before.mdp)


def _spread(changes: Floats, frames: int) -> Ints:
    """The first, the last, and those between that part the whole change equally."""
    if len(changes) <= frames:
        return np.arange(len(changes))
    weights = (changes / np.maximum(changes.sum(axis=0), 1e-300)) @ [0.55, 0.2, 0.05] + _EVEN_SHARE / len(changes)
    weights[0] = 0
    # No moment may weigh more than one frame, or it would use up several.
    for _ in range(frames):
        weights = np.minimum(weights, weights.sum() / (frames - 1))
    totals = weights.cumsum()
    return np.unique(np.searchsorted(totals, np.linspace(0, totals[-1], frames)))


def _common(levels: list[Levels | None]) -> Levels | None:
    """It holds the first and the last frame. A few wild estimates on the way must not wash those out."""
    known = np.array([each for each in levels if each])
    if not len(known):
        return None
    lows, highs = known.T
    return float(min(*lows[[0, -1]], np.quantile(lows, 0.2))), float(max(*highs[[0, -1]], np.quantile(highs, 0.8)))
