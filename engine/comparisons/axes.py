"""The x axes of a comparison: counts that mean the same for every run on them."""

from collections.abc import Mapping
from typing import Any, Literal

from engine.algorithms.base import Algorithm, clock_of
from engine.algorithms.planning import Planner
from engine.algorithms.policy_iteration import PolicyIteration
from engine.algorithms.settings import Settings
from engine.algorithms.value_iteration import ValueIteration
from engine.language import later
from engine.runs.run import Run, until_count

Axis = Literal["episodes", "steps", "backups", "iterations"]
AXES: Mapping[Axis, str] = {
    "episodes": later("episodes"),
    "steps": later("steps"),
    "backups": later("backups"),
    "iterations": later("iterations"),
}


def axes_of(algorithm: Algorithm[Any], settings: Settings) -> tuple[Axis, ...]:
    """The axes that this method can be counted on, the most usual first."""
    if isinstance(algorithm, Planner):
        # Solving a linear system is work that no number of backups stands for.
        return ("iterations",) if settings.get("evaluation") == "solve" else ("backups", "iterations")
    rounds: tuple[Axis, ...] = ("iterations",) if "phases" in algorithm.step_sizes else ()
    return ("steps", "episodes", "backups", *rounds)


def position(run: Run, axis: Axis) -> int:
    """How far along the axis the run is."""
    if axis == "steps" or axis == "episodes":
        return run.count(axis)
    clock = clock_of(run.state)
    if not isinstance(run.algorithm, Planner):
        return int(clock["updates" if axis == "backups" else "phases"])
    if axis == "iterations":
        return int(clock["k"])
    if isinstance(run.algorithm, ValueIteration):  # Its policy update is a tick, but no backup.
        return int(clock["sweeps"] * len(run.mdp.model.acting) + clock["cursor"])
    return int(clock["ticks"])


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
    elif isinstance(run.algorithm, PolicyIteration):
        run.advance_until(until_count("phases", 2 * x, may_finish))  # An evaluation and an improvement.
    else:
        run.advance_until(until_count("sweeps" if isinstance(run.algorithm, Planner) else "phases", x, may_finish))
