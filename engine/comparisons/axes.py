"""The x axes of a comparison: counts that mean the same for every run on them."""

from collections.abc import Mapping

from engine.algorithms.core.algorithm import Axis
from engine.language import later
from engine.runs.run import Run, until_count

AXES: Mapping[Axis, str] = {
    "episodes": later("episodes"),
    "steps": later("steps"),
    "backups": later("backups"),
    "iterations": later("iterations"),
}


def position(run: Run, axis: Axis) -> int:
    """How far along the axis the run is."""
    if axis == "steps" or axis == "episodes":
        return run.count(axis)
    return run.algorithm.backups(run.task, run.state) if axis == "backups" else run.algorithm.iterations(run.state)


def advance_to(run: Run, axis: Axis, x: int, may_finish: bool = True) -> None:
    """Works until the run is at `x`, or has finished."""
    if not x:  # Value iteration would make its first policy update.
        return
    if axis == "steps" or axis == "episodes":
        run.advance_until(until_count(axis, x, may_finish))
    elif axis == "backups":
        # A tick is at most one backup, so this never overshoots.
        while (left := x - position(run, axis)) > 0 and not (may_finish and run.finish):
            run.advance_until(run.after("ticks", left, may_finish))
            if run.task.checkpoint:
                run.task.checkpoint()
    else:
        run.advance_until(run.algorithm.iteration_end(x)._replace(finished=may_finish))
