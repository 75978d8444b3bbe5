"""The runs that are watched side by side: one seed, all at the same place on the axis."""

import bisect
from collections.abc import Callable

from engine.comparisons.axes import advance_to
from engine.comparisons.comparison import Comparison
from engine.comparisons.seeds import compiled
from engine.runs.history import RecordedRun


class Lockstep:
    """Each is the very run that `run_seeds` measures for this seed."""

    def __init__(self, comparison: Comparison, seed: int, checkpoint: Callable[[], None] | None = None) -> None:
        entrants = [comparison.entrants[index] for index in comparison.shown]
        self._axis = comparison.axis
        self.runs = [
            RecordedRun(mdp, each.algorithm.name, each.settings, seed, checkpoint)
            for each, mdp in zip(entrants, compiled(entrants), strict=True)
        ]
        self._aimed_at = 0  # No run is past it.
        # Places that have been reached, and each run's ticks there, which is how a run is rewound.
        self._places, self._ticks = [0], [[0] * len(self.runs)]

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
