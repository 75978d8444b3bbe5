"""A frozen picture of a run, or of an exact answer: all that the window and the figures draw."""

from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from engine.algorithms.core.algorithm import Algorithm, LastUpdate, Map, Marks
from engine.algorithms.core.records import Finish, Tick, Unit
from engine.algorithms.core.settings import Settings, did_you_mean
from engine.algorithms.core.targets import OPTIMUM, GivenPolicy, Target, exact_tables
from engine.arrays import Array, Floats, Ints, Mask
from engine.errors import InputError
from engine.language import tr
from engine.mdp.bellman import best_actions, epsilon_greedy_policy
from engine.mdp.compiled import CompiledWorld
from engine.mdp.equation import Equation, equation
from engine.mdp.path import likely_path
from engine.runs import measures
from engine.runs.curves import ExactSource
from engine.runs.outcome import Result, Status, status_of
from engine.runs.run import Run
from engine.view import Heat, View
from engine.world.edits import Area, whole
from engine.world.rules import Position
from engine.world.world import World

# A world up to this size is always pictured whole.
SMALL_WORLD = 10_000
_PATHS_DRAWN = 8
_BY_ACTION = ("q", "best", "policy", "steering", "visits", "has_q")


@dataclass(frozen=True, kw_only=True)
class Moment:
    """Where a run stands."""

    algorithm: Algorithm[Any]
    settings: Settings
    seed: int
    counts: Mapping[Unit, int]
    last_tick: Tick
    last_update: LastUpdate | None
    target_label: str  # English; show it through `tr`
    moves: Array  # the newest, of MOVE, oldest first
    updates: Array  # likewise, of UPDATE
    is_mid_sweep: bool  # a planner has done some of its states, and not all
    is_at_threshold: bool
    more_counts: Mapping[str, int]
    marks: Marks


@dataclass(frozen=True, eq=False)
class Snapshot:
    """`values`, `cell_visits`, `errors` and `mistakes` have the MDP's rows.

    The tables by action are grids for the holding `held`, and over `area` only, which on a large world is what the user
    can see in detail.
    """

    mdp: CompiledWorld
    values: Floats
    area: Area
    q: Floats
    best: Mask  # the greedy actions, with ties
    caption: str
    _: KW_ONLY
    held: int = 0
    beside: tuple[Snapshot, ...] = ()  # the holdings that are shown side by side, with this one among them
    status: Status | None = None
    message: str = ""
    policy: Floats | None = None  # π(a|s) being evaluated or followed
    draws_policy: bool = False  # the policy is part of the picture, even with its overlay off
    steering: Floats | None = None
    visits: Ints | None = None
    cell_visits: Ints | None = None
    has_value: Mask | None = None  # these two as in Tables
    has_q: Mask | None = None
    errors: Floats | None = None  # this and the next only where the view asks for them
    mistakes: Mask | None = None
    paths: list[Ints] = field(default_factory=list)
    equation: Equation | None = None  # of the view's cell
    moment: Moment | None = None  # None for an exact answer
    maps: tuple[Map, ...] = ()  # only where the view asks for one, or for their page
    map: Map | None = None  # the one that stands in for the values
    is_table: bool = False  # or for somebody's table
    _levels: dict[Heat, tuple[float, float] | None] = field(default_factory=dict, init=False, repr=False)

    @property
    def world(self) -> World:
        return self.mdp.world

    @cached_property
    def is_known(self) -> Mask:
        """The cells that have a value: the states, less those that a learner has yet to visit."""
        return self.mdp.is_state if self.has_value is None else self.mdp.is_state & self.has_value

    def grid(self, table: Array) -> Array:
        """Of a table with the MDP's rows."""
        return self.mdp.space.grid(table, self.held)

    def state_at(self, cell: Position) -> int:
        return self.world.index(cell, self.held)

    def heat(self, heat: Heat) -> Array | None:
        """What that heatmap shows for each cell. Q wedges lie on bare ground."""
        return {"values": self.values, "error": self.errors, "visits": self.cell_visits}.get(heat)

    def levels(self, heat: Heat) -> tuple[float, float] | None:
        """The least and the greatest finite number of a heatmap, over the cells where the agent acts."""
        if heat not in self._levels:
            table = self.heat(heat)
            known = self.is_known & self.mdp.model.can_act
            if heat == "q":
                shown = self.beside or (self,)
                table = np.array([each.q for each in shown])
                known = np.array([each.grid(self.mdp.model.can_act)[each.area.slices] for each in shown])[..., None]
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


def _covered(world: World, visible: Area | None, holdings: list[int]) -> tuple[Area, Ints]:
    """The area, and its states for one holding after another."""
    area = whole(world) if visible is None or world.cells.size <= SMALL_WORLD else visible.within(whole(world))
    rows, columns = np.ogrid[area.slices]
    return area, (np.array(holdings)[:, None, None] * world.cells.size + rows * world.shape[1] + columns).ravel()


def last_holding(world: World, moves: Array) -> int:
    """What the agent holds after the newest move."""
    states = [int(state) for move in moves[-1:] for state in (move["s_next"], move["s"])]
    return world.held_in(next((state for state in states if state != world.end), 0))


def shown_holding(world: World, snapshot: Snapshot | None, view: View) -> int:
    """In `world`, which can be newer than the snapshot's."""
    return world.items.holding(snapshot.world.items.taken(snapshot.held) if snapshot else view.taken or ())


def _followed_holding(world: World, moment: Moment) -> int:
    is_backward_pass = moment.last_tick in (Tick.RETURN, Tick.SKIP)
    if moment.is_mid_sweep and moment.last_update and (is_backward_pass or not len(moment.moves)):
        return world.held_in(moment.last_update.record["s"])
    return last_holding(world, moment.moves)


def _holdings(world: World, view: View, followed: int = 0) -> tuple[int, list[int]]:
    """The one that the view asks for, and all that it shows."""
    items = world.items
    held = followed if view.taken is None else items.holding(view.taken)
    held = held & ~items.ending if items.ends_episode(held) else held
    return held, items.around(held) if view.side_by_side else [held]


def _by_holding(snapshot: Snapshot, holdings: list[int]) -> Snapshot:
    """Lays out the tables by action, which come as a row for each state that `_covered` gave."""

    def of(place: int, held: int) -> Snapshot:
        tables = {name: table for name in _BY_ACTION if (table := getattr(snapshot, name)) is not None}
        shape = len(holdings), *snapshot.area.shape
        grids = {name: table.reshape(*shape, table.shape[1])[place] for name, table in tables.items()}
        return replace(snapshot, held=held, **grids)

    each = tuple(of(place, held) for place, held in enumerate(holdings))
    chosen = each[holdings.index(snapshot.held)]
    return replace(chosen, beside=each) if len(each) > 1 else chosen


def _selected(mdp: CompiledWorld, view: View, held: int) -> int | None:
    world = mdp.world
    state = world.index(view.cell, held) if view.cell and world.contains(view.cell) else world.end
    return state if mdp.is_state[state] else None


def _paths(mdp: CompiledWorld, policy: Ints, values: Floats) -> list[Ints]:
    # Without moves, the cells are only a list of states, and a line between them means nothing.
    starts = np.flatnonzero(mdp.world.is_start)[: _PATHS_DRAWN if mdp.world.rules.moves else 0]
    return [likely_path(mdp, policy, values, start) for start in starts if np.isfinite(values[start])]


def moment_of(run: Run) -> Moment:
    moves, updates = run.algorithm.trail(run.state)
    return Moment(
        algorithm=run.algorithm,
        settings=run.task.settings,
        seed=run.task.seed,
        counts=run.counts(),
        last_tick=Tick(run.clock.last_tick),
        last_update=run.algorithm.last_update(run.task, run.state),
        target_label=run.target.label,
        moves=moves,
        updates=updates,
        is_mid_sweep=bool(run.clock.cursor),
        is_at_threshold=run.finish == Finish.AT_THRESHOLD,
        more_counts=run.algorithm.more_counts(run.state),
        marks=run.algorithm.marks(run.state),
    )


def snapshot_of_run(
    run: Run,
    view: View,
    visible: Area | None = None,
    answers: ExactSource = exact_tables,
    thorough: bool = True,
) -> Snapshot:
    """Without `thorough`, what needs a search of the whole world is left out: the path, and infinite values."""
    mdp = run.mdp
    started = run.count("ticks") > 0
    moment = moment_of(run)
    held, holdings = _holdings(mdp.world, view, _followed_holding(mdp.world, moment))
    area, cells = _covered(mdp.world, visible, holdings)
    tables = run.tables(cells)
    values = tables.values
    q = tables.q
    paths = []
    best = best_actions(tables.greedy_by) & mdp.model.can_act[cells, None] & mdp.allowed[cells] & started
    has_path = view.path and started and bool(mdp.world.is_start.any())
    if thorough and (has_path or (run.finish and mdp.world.gamma == 1)):
        result = Result.of_run(run)
        values = result.values
        q = result.q[cells]
        best = result.best[cells]
        # Where every action ties, an unfinished run has no opinion yet.
        undecided = (result.best == mdp.allowed).all(axis=1) & (result.best.sum(axis=1) > 1) & (not run.finish)
        paths = _paths(mdp, np.where(undecided, -1, result.policy), values) if has_path else []
    if tables.has_value is not None:
        best &= tables.has_value[cells, None]

    errors = mistakes = None
    if view.heat == "error" and (answer := answers(mdp, run.target)):
        errors = measures.value_errors(run, values, answer)
    if view.mistakes and started and (optimum := answers(mdp, OPTIMUM)):
        mistakes = measures.mistakes(mdp, best_actions(run.tables().greedy_by), optimum)
    cell = _selected(mdp, view, held)
    caption = run.algorithm.caption(run.task, run.state)
    snapshot = Snapshot(
        mdp=mdp,
        values=values,
        area=area,
        q=q,
        best=best,
        caption=caption if run.task.table is None else tr("{caption}, started from a table", caption=caption),
        status=status_of(run),
        message=run.algorithm.finish_message(run.task, run.state) if run.finish else "",
        policy=tables.policy,
        draws_policy="policy" in run.algorithm.overlays,
        steering=tables.steering,
        visits=tables.visits,
        cell_visits=tables.state_visits,
        has_value=tables.has_value,
        has_q=tables.has_q,
        errors=errors,
        mistakes=mistakes,
        paths=paths,
        equation=None if cell is None else run.algorithm.equation(run.task, run.state, values, cell),
        moment=moment,
        held=held,
    )
    if view.map or view.panel == "features":
        snapshot = _with_maps(snapshot, run, view, answers)
    return _by_holding(snapshot, holdings)


def _with_maps(snapshot: Snapshot, run: Run, view: View, answers: ExactSource) -> Snapshot:
    def exact_values(target: Target) -> Floats | None:
        return answer.values if (answer := answers(run.mdp, target)) else None

    maps = tuple(run.algorithm.maps(run.task, run.state, exact_values))
    if maps:
        maps = Map("", tr("Estimates"), snapshot.values, is_like_values=True), *maps
    shown = next((each for each in maps[1:] if each.name == view.map and view.heat == "values"), None)
    if shown is None:
        return replace(snapshot, maps=maps)
    caption = shown.title if shown.weight is None else tr("The feature {name}", name=shown.title)
    # The arrows and the path would be of other values.
    bare = {
        "best": np.zeros_like(snapshot.best),
        "paths": [],
        "has_value": None,
        "draws_policy": False,
        "equation": None,
    }
    return replace(snapshot, maps=maps, map=shown, values=shown.values, caption=caption, **bare)  # type: ignore[arg-type]


def check_map(snapshot: Snapshot, view: View) -> None:
    if view.map and snapshot.map is None:
        names = [each.name for each in snapshot.maps[1:]]
        hint = did_you_mean(view.map, names[:8]) if names else tr("only a linear method has maps")
        raise InputError(tr("map: there is none named {name}; {hint}", name=repr(view.map), hint=hint))


def snapshot_of_table(
    mdp: CompiledWorld,
    values: Floats,
    q: Floats,
    best: Mask,
    caption: str,
    view: View,
    held: int,
    exact: Floats,
    policy: Floats | None,
) -> Snapshot:
    """Of tables that come from no run, with their errors from the `exact` values. `policy` weights the equation."""
    cell = _selected(mdp, view, held)
    with np.errstate(invalid="ignore"):
        errors = values - np.where(np.isfinite(exact), exact, np.nan)
    terms = None if cell is None else equation(mdp, values, cell, None if policy is None else policy[cell])
    grids = mdp.space.grid(q, held), mdp.space.grid(best, held)
    return Snapshot(
        mdp, values, whole(mdp.world), *grids, caption, held=held, errors=errors, equation=terms, is_table=True
    )


def _target_of(view: View) -> Target:
    return Target("painted" if view.source == "painted-policy" else "optimal", view.epsilon)


class Exact:
    """The optimum or the painted policy's values, as the view's `source` and `epsilon` say."""

    def __init__(self, mdp: CompiledWorld, view: View, checkpoint: Any = None, target: Target | None = None) -> None:
        self.mdp = mdp
        self._target = target = target or _target_of(view)
        self.solution = target.solution(mdp, checkpoint)
        self.policy = None
        if target.kind == "painted":
            self.policy = target.policy(mdp)
        elif target.epsilon:
            self.policy = epsilon_greedy_policy(mdp, self.solution.q, target.epsilon)

    def answers(self, mdp: CompiledWorld, view: View) -> bool:
        return mdp is self.mdp and _target_of(view) == self._target

    def _caption(self, view: View) -> str:
        if isinstance(self._target, GivenPolicy):
            return tr("Exact values of your policy")
        if self._target.kind == "painted":
            if self._target.epsilon:
                return tr("Exact values of the painted policy, at ε = {epsilon:.3g}", epsilon=self._target.epsilon)
            return tr("Exact values of the painted policy")
        if self._target.epsilon:
            return tr("Exact values of the best ε-greedy policy, at ε = {epsilon:.3g}", epsilon=self._target.epsilon)
        return tr("q*: the exact optimal action values") if view.heat == "q" else tr("v*: the exact optimal values")

    def snapshot(self, view: View, visible: Area | None = None) -> Snapshot:
        mdp, solution, policy = self.mdp, self.solution, self.policy
        held, holdings = _holdings(mdp.world, view)
        area, cells = _covered(mdp.world, visible, holdings)
        cell = _selected(mdp, view, held)
        mistakes = None
        if view.mistakes and self._target.kind == "painted":
            mistakes = measures.mistakes(mdp, mdp.given_policy() > 0, exact_tables(mdp))
        snapshot = Snapshot(
            mdp=mdp,
            values=solution.values,
            area=area,
            q=solution.q[cells],
            best=solution.best[cells],
            caption=self._caption(view),
            status=solution.status,
            message=solution.message,
            policy=None if policy is None else policy[cells],
            draws_policy=policy is not None,
            mistakes=mistakes,
            paths=_paths(mdp, solution.policy, solution.values) if view.path and mdp.world.is_start.any() else [],
            equation=None
            if cell is None
            else equation(mdp, solution.values, cell, None if policy is None else policy[cell]),
            held=held,
        )
        return _by_holding(snapshot, holdings)
