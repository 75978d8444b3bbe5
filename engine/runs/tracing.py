"""A finished run's curves, for a script. The run is made again, and measured on the way."""

from typing import Any, NamedTuple

from engine.algorithms.core.targets import exact_tables
from engine.arrays import Floats
from engine.drawing import drawing
from engine.runs.curves import CurveRecorder, Series
from engine.runs.history import RecordedRun
from engine.runs.run import Run, until_count
from engine.runs.snapshot import moment_of

_FIELDS = {
    "residual": "residual",
    "error": "error",
    "policy-changes": "changes",
    "greedy-value": "greedy",
    "cumulative": "earned",
}


class Line(NamedTuple):
    x: Floats
    y: Floats


class Curves(dict[str, Line]):
    def __init__(self, run: Run, series: Series) -> None:
        self._run, self._series = run, series
        fields = _FIELDS | {"greedy-value": "estimate"} if run.algorithm.predicts else _FIELDS
        for curve in run.algorithm.curves:
            if curve in fields:
                self[curve] = Line(series.points["x"], series.points[fields[curve]])
            elif curve != "cell" and (episodes := series.episodes):
                self[curve] = Line(episodes.number, episodes.last[curve])

    def _picture(self, **look: Any) -> Any:
        return drawing().Picture.of_curves(list(self)[:3], self._run.world, self._series, moment_of(self._run), **look)

    def _repr_png_(self) -> bytes:
        return bytes(self._picture())

    def __repr__(self) -> str:
        return f"Curves({', '.join(self)})"


def curves_of(finished: Run) -> Curves:
    task = finished.task
    run = RecordedRun(
        finished.first_mdp or finished.mdp,
        finished.algorithm,
        task.settings,
        task.seed,
        table=finished.table,
        change=finished.planned,
    )
    recorder = CurveRecorder(exact_tables)
    end = finished.count("ticks")
    recorder.measure(run, at_rest=True)
    while run.count("ticks") < end:
        run.advance_until(until_count(run.algorithm.axis, recorder.next_x)._replace(ticks=end))
        recorder.measure(run, at_rest=True)
    return Curves(run, recorder.series(run))
