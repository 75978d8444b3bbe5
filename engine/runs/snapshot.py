"""A frozen picture of a run, or of an exact answer: all that the window and the figures draw."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from engine.algorithms.base import Algorithm, Unit, clock_of
from engine.algorithms.learner import Learner
from engine.algorithms.records import MOVE, UPDATE, Did, newest
from engine.algorithms.settings import Settings
from engine.arrays import Array, Floats, Ints, Mask
from engine.exact.solver import evaluate, solve
from engine.language import tr
from engine.mdp.bellman import best_actions, epsilon_greedy_policy
from engine.mdp.equation import Equation, equation
from engine.mdp.model import MDP
from engine.mdp.path import likely_path
from engine.runs import measures
from engine.runs.curves import Answers
from engine.runs.measures import learns_q
from engine.runs.outcome import LastUpdate, Result, Status, last_update, present_equation, status_of
from engine.runs.run import Run
from engine.view import Heat, View
from engine.world.edits import Area, whole
from engine.world.world import World

# A world up to this size is always pictured whole.
SMALL_WORLD = 10_000
_PATHS_DRAWN = 8


@dataclass(frozen=True)
class Moment:
    """Where a run stands."""

    algorithm: Algorithm[Any]
    settings: Settings
    seed: int
    counts: Mapping[Unit, int]
    did: Did  # what the last tick did
    last_update: LastUpdate | None
    target_label: str  # English; show it through `tr`
    moves: Array  # the newest, of MOVE, oldest first
    updates: Array  # likewise, of UPDATE
    is_mid_sweep: bool  # a planner has done some of its states, and not all


@dataclass(frozen=True, eq=False)
class Snapshot:
    """`values`, `cell_visits`, `errors` and `mistakes` have the MDP's rows.

    The tables by action are grids over `area` only, which on a large world is what the user can see in detail.
    """

    mdp: MDP
    values: Floats
    area: Area
    q: Floats
    best: Mask  # the greedy actions, with ties
    caption: str
    status: Status | None = None
    message: str = ""
    policy: Floats | None = None  # π(a|s) being evaluated or followed
    draws_policy: bool = False  # the policy is part of the picture, even with its overlay off
    steering: Floats | None = None
    visits: Ints | None = None
    cell_visits: Ints | None = None
    errors: Floats | None = None  # this and the next only where the view asks for them
    mistakes: Mask | None = None
    paths: list[Ints] = field(default_factory=list)
    equation: Equation | None = None  # of the view's cell
    moment: Moment | None = None  # None for an exact answer
    _levels: dict[Heat, tuple[float, float] | None] = field(default_factory=dict, init=False, repr=False)

    @property
    def world(self) -> World:
        return self.mdp.world

    @cached_property
    def is_known(self) -> Mask:
        """The cells that have a value: the states, less those that a learner has yet to visit."""
        known: Mask = np.append(self.world.is_state, False)
        if self.cell_visits is None or generalises(self.moment):
            return known
        return np.logical_and(known, (self.cell_visits > 0) | ~self.mdp.model.can_act)

    @property
    def learns_each_pair(self) -> bool:
        """Its q is a table of its own, in which an action that was never tried has no estimate."""
        return self.moment is not None and learns_q(self.moment.algorithm) and not generalises(self.moment)

    def heat(self, heat: Heat) -> Array | None:
        """What that heatmap shows for each cell. Q wedges lie on bare ground."""
        return {"values": self.values, "error": self.errors, "visits": self.cell_visits}.get(heat)

    def levels(self, heat: Heat) -> tuple[float, float] | None:
        """The least and the greatest finite number of a heatmap, over the cells where the agent acts."""
        if heat not in self._levels:
            table, known = self.heat(heat), self.is_known & self.mdp.model.can_act
            if heat == "q":
                table, known = self.q, self.world.can_act[self.area.slices][..., None]
            levels = None if table is None else _finite_range(table, known)
            if heat == "error" and levels:
                # Against the size of the values, so that the colour fades as a run converges.
                reach = max(*map(abs, levels), *(abs(each) / 10 for each in self.levels("values") or (0,)))
                levels = -reach, reach
            self._levels[heat] = levels
        return self._levels[heat]


def _finite_range(table: Array, known: Mask) -> tuple[float, float] | None:
    numbers = table[known & np.isfinite(table)]
    return (float(numbers.min()), float(numbers.max())) if numbers.size else None


def generalises(moment: Moment | None) -> bool:
    """A network has an estimate for cells that it has never visited."""
    return moment is not None and moment.settings.get("inputs") == "coordinates"


def _covered(world: World, visible: Area | None) -> tuple[Area, Ints]:
    area = whole(world) if visible is None or world.cells.size <= SMALL_WORLD else visible.within(whole(world))
    rows, columns = np.ogrid[area.slices]
    return area, (rows * world.shape[1] + columns).ravel()


def _over(area: Area, table: Any) -> Any:
    return None if table is None else table.reshape(*area.shape, table.shape[1])


def _selected(world: World, view: View) -> int | None:
    return world.index(view.cell) if view.cell and world.contains(view.cell) and world.is_state[view.cell] else None


def _paths(mdp: MDP, policy: Ints, values: Floats) -> list[Ints]:
    starts = np.flatnonzero(mdp.world.is_start)[:_PATHS_DRAWN]
    return [likely_path(mdp, policy, values, start) for start in starts if np.isfinite(values[start])]


def moment_of(run: Run) -> Moment:
    clock, task = clock_of(run.state), run.task
    moves, updates = np.empty(0, MOVE), np.empty(0, UPDATE)
    if isinstance(run.algorithm, Learner):
        moves = newest(run.state.agent.moves, run.count("steps"))
        updates = newest(run.state.agent.updates, int(clock["updates"]))
    did, label = Did(clock["did"]), measures.target_of(run).label
    return Moment(
        run.algorithm,
        task.settings,
        task.seed,
        run.counts(),
        did,
        last_update(run),
        label,
        moves,
        updates,
        bool(clock["cursor"]),
    )


def snapshot_of_run(
    run: Run,
    view: View,
    visible: Area | None = None,
    answers: Answers = measures.exact_answer,
    thorough: bool = True,
) -> Snapshot:
    """Without `thorough`, what needs a search of the whole world is left out: the path, and infinite values."""
    mdp, started = run.mdp, run.count("ticks") > 0
    area, cells = _covered(mdp.world, visible)
    tables = run.tables(cells)
    values, q, paths = tables.values, tables.q, []
    best = best_actions(tables.greedy_by) & mdp.model.can_act[cells, None] & started
    has_path = view.path and started and bool(mdp.world.is_start.any())
    if thorough and (has_path or (run.finish and mdp.world.gamma == 1)):
        result = Result.of_run(run)
        values, q, best = result.values, result.q[cells], result.best[cells]
        # Where every action ties, an unfinished run has no opinion yet.
        undecided = result.best.all(axis=1) & (mdp.model.actions > 1) & (not run.finish)
        paths = _paths(mdp, np.where(undecided, -1, result.policy), values) if has_path else []
    moment = moment_of(run)
    if tables.visits is not None and not generalises(moment):
        best &= tables.visits.any(axis=1, keepdims=True)

    errors = mistakes = None
    if view.heat == "error" and (answer := answers(mdp, measures.target_of(run))):
        errors = measures.value_errors(run, values, answer)
    if view.mistakes and started and (optimum := answers(mdp, measures.OPTIMUM)):
        mistakes = measures.mistakes(mdp, best_actions(run.tables().greedy_by), optimum)
    cell = _selected(mdp.world, view)
    return Snapshot(
        mdp,
        values,
        area,
        _over(area, q),
        _over(area, best),
        run.algorithm.caption(run.task, run.state),
        status_of(run),
        run.algorithm.finish_message(run.task, run.state) if run.finish else "",
        _over(area, tables.policy),
        run.algorithm.draws_policy,
        _over(area, tables.steering),
        _over(area, tables.visits),
        tables.cell_visits,
        errors,
        mistakes,
        paths,
        None if cell is None else present_equation(run, values, cell),
        moment,
    )


class Exact:
    """The optimum or the painted policy's values, as the view's `source` and `epsilon` say."""

    def __init__(self, mdp: MDP, view: View, checkpoint: Any = None) -> None:
        self.mdp, self._source, self._epsilon = mdp, view.source, view.epsilon
        epsilon, self.policy = view.epsilon, None
        if view.source == "painted-policy":
            self.policy = (1 - epsilon) * mdp.world.painted_policy() + epsilon / mdp.model.actions
            self.solution = evaluate(mdp, self.policy, checkpoint)
        else:
            self.solution = solve(mdp, epsilon, checkpoint)
            self.policy = epsilon_greedy_policy(self.solution.q, epsilon) if epsilon else None

    def answers(self, mdp: MDP, view: View) -> bool:
        return mdp is self.mdp and (view.source, view.epsilon) == (self._source, self._epsilon)

    def _caption(self, view: View) -> str:
        if self._source == "painted-policy":
            if self._epsilon:
                return tr("Exact values of the painted policy, at ε = {epsilon:.3g}", epsilon=self._epsilon)
            return tr("Exact values of the painted policy")
        if self._epsilon:
            return tr("Exact values of the best ε-greedy policy, at ε = {epsilon:.3g}", epsilon=self._epsilon)
        return tr("q*: the exact optimal action values") if view.heat == "q" else tr("v*: the exact optimal values")

    def snapshot(self, view: View, visible: Area | None = None) -> Snapshot:
        mdp, solution, policy = self.mdp, self.solution, self.policy
        area, cells = _covered(mdp.world, visible)
        cell = _selected(mdp.world, view)
        mistakes = None
        if view.mistakes and self._source == "painted-policy":
            mistakes = measures.mistakes(mdp, mdp.world.painted_policy() > 0, measures.exact_answer(mdp))
        return Snapshot(
            mdp,
            solution.values,
            area,
            _over(area, solution.q[cells]),
            _over(area, solution.best[cells]),
            self._caption(view),
            solution.status,
            solution.message,
            None if policy is None else _over(area, policy[cells]),
            draws_policy=policy is not None,
            mistakes=mistakes,
            paths=_paths(mdp, solution.policy, solution.values) if view.path and mdp.world.is_start.any() else [],
            equation=None
            if cell is None
            else equation(mdp, solution.values, cell, None if policy is None else policy[cell]),
        )
