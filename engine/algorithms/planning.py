"""What the planners share: sweeps that can stop after any backup, and the judgement of when to stop.

For γ < 1 a sweep that changes v by at most δ leaves an error of at most δγ/(1-γ), and planners stop on that bound.
At γ = 1 there is no bound and the Bellman equation can have other solutions, so they are held against the exact answer.
Values within the tolerance can still be all zeros far from the goal, so planners also wait for their arrows.
"""

from abc import abstractmethod
from collections.abc import Mapping
from typing import ClassVar, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from engine.algorithms.base import PLANNING, Algorithm, Tables, Task, Unit
from engine.algorithms.records import UPDATE, Did, Finish, Until, new_clock, new_update
from engine.algorithms.settings import Setting
from engine.arrays import Array, Floats, Ints, Record
from engine.exact.solver import Solution, evaluate, solve
from engine.jit.kernels import helper
from engine.language import later, tr
from engine.mdp.bellman import TIE, action_values, best_actions, lookahead
from engine.mdp.model import MDP, Model
from engine.world.rules import MAX_REWARD

TOLERANCE = 1e-6
# Where some values are infinite, enough sweeps for a class to see them run away.
SWEEPS_TO_SHOW_DIVERGENCE = 100

# Stages.
EVALUATING, IMPROVING = 0, 1

SWEEP_SETTINGS = (
    Setting(
        "in_place",
        later("In place"),
        later("Each backup uses the newest values. Off: a sweep reads only the previous sweep's, as in the books."),
        False,
    ),
    Setting(
        "initial_value",
        later("Initial value"),
        later("The value that every state starts with."),
        0.0,
        -MAX_REWARD,
        MAX_REWARD,
        restarts=True,
    ),
    Setting(
        "initial_spread",
        later("Initial spread"),
        later("Adds a random amount, up to this much either way, to each initial value."),
        0.0,
        0,
        MAX_REWARD,
        restarts=True,
    ),
)


class Plan(NamedTuple):
    clock: Array
    updates: Array
    values: Floats
    previous: Floats  # what synchronous backups read
    policy: Floats  # being evaluated; no rows in value iteration
    exact: Floats  # at γ = 1 only
    read: Floats  # the next values that the last backup read, one for each of its cell's outcomes
    q: Floats  # one row, for the cell being improved


_CLOCK_FIELDS = (
    ("cursor", np.int64),  # how many states this pass has done
    ("k", np.int64),  # the books' iteration index
    ("j", np.int64),  # sweeps since the policy or the world changed
    ("changes", np.int64),
    ("delta", np.float64),
    ("last_delta", np.float64),
    ("least_gap", np.float64),
    ("passes_without_progress", np.int64),
)


@helper
def may_continue(clock: Record, until: Until, must_finish: bool) -> bool:
    stopped = clock.sweeps >= until.sweeps or (until.finished and clock.finish != Finish.NOT_YET.value)
    has_time = clock.ticks < until.ticks and clock.phases < until.phases
    return bool(has_time and clock.finish != Finish.VALUES_SETTLED.value and (must_finish or not stopped))


@helper
def best_lookahead(model: Model, values: Floats, cell: int) -> float:
    best = -np.inf
    for action in range(model.actions):
        best = max(best, lookahead(model, values, cell * model.actions + action))
    return best


@helper
def _backup(model: Model, values: Floats, policy: Floats, cell: int) -> float:
    """Σ π(a|s) q(s,a), or max q(s,a) when there is no policy."""
    pair = cell * model.actions
    if len(policy):
        mean = 0.0
        for action in range(model.actions):
            if policy[cell, action]:
                mean += policy[cell, action] * lookahead(model, values, pair + action)
        return mean
    return best_lookahead(model, values, cell)


@helper
def sweep(model: Model, in_place: bool, plan: Plan, last_tick: int) -> bool:
    """Backs up states in reading order, as far as the ticks allow. True if that completed a sweep."""
    clock, values = plan.clock[0], plan.values
    source = values if in_place else plan.previous
    stop = min(len(model.acting), clock.cursor + (last_tick - clock.ticks))
    delta = clock.delta if clock.cursor else 0.0
    for index in range(clock.cursor, stop):
        cell = model.acting[index]
        old, new = values[cell], _backup(model, source, plan.policy, cell)
        if index == stop - 1:
            # Only the last backup can be looked at, so only it is recorded.
            clock.ticks += index - clock.cursor
            record_cell(model, plan, source, Did.BACKUP, cell, old, new)
        values[cell] = new
        delta = max(delta, abs(new - old))
    clock.delta = delta
    clock.ticks += not len(model.acting)  # Even an empty sweep takes time, or no budget would stop it.
    if stop < len(model.acting):
        clock.cursor = stop
        return False
    clock.cursor = 0
    clock.sweeps += 1
    clock.j += 1
    return True


@helper
def record_cell(model: Model, plan: Plan, source: Floats, did: Did, cell: int, old: float, new: float) -> None:
    clock = plan.clock[0]
    clock.updates = 0
    update = new_update(clock, plan.updates, did)
    update.cell, update.action, update.alpha = cell, -1, 1.0
    update.old, update.target, update.new = old, new, new
    first, stop = model.first[cell * model.actions], model.first[(cell + 1) * model.actions]
    for index in range(len(plan.read)):
        plan.read[index] = source[model.next[first + index]] if first + index < stop else 0.0


def _room_to_read(model: Model) -> Floats:
    return np.zeros(np.diff(model.first[:: model.actions]).max())


@helper
def publish(plan: Plan) -> None:
    """Makes the values just computed the ones that backups read."""
    for cell in range(len(plan.values)):
        plan.previous[cell] = plan.values[cell]


@helper
def judge(model: Model, plan: Plan, residual: float) -> None:
    """Sets `clock.finish`, given a bound on the Bellman residual of the values."""
    clock = plan.clock[0]
    gap, diverges = 0.0, False
    if model.gamma < 1:
        gap = residual / (1 - model.gamma)
    for cell in range(len(plan.exact)):
        if np.isfinite(plan.exact[cell]):
            gap = max(gap, abs(plan.values[cell] - plan.exact[cell]))
        else:
            diverges = True
    clock.passes_without_progress = 0 if gap < clock.least_gap else clock.passes_without_progress + 1
    clock.least_gap = min(clock.least_gap, gap)
    # A value can take a pass for each state to cross the world.
    stuck = residual < 1e-14 or clock.passes_without_progress > len(model.acting) + 1000
    if gap > TOLERANCE and not stuck:
        clock.finish = Finish.NOT_YET.value
    elif diverges:
        shown = stuck or max(clock.k, clock.j) >= SWEEPS_TO_SHOW_DIVERGENCE
        clock.finish = Finish.UNBOUNDED.value if shown else Finish.NOT_YET.value
    elif gap > TOLERANCE:
        clock.finish = Finish.STALLED.value
    elif clock.finish != Finish.CONVERGED.value:
        # Once nothing moves, arrows that still differ from the exact ones differ by rounding.
        is_final = residual == 0 or clock.passes_without_progress > len(model.acting) + 1000
        clock.finish = Finish.CONVERGED.value if is_final else Finish.VALUES_SETTLED.value


def _has_right_arrows(model: Model, values: Floats, exact: Floats, cells: Ints) -> bool:
    """An action at the very edge of a tie may be drawn or not."""
    drawn, q = best_actions(action_values(model, values, cells)), action_values(model, exact, cells)
    loss, tie = q.max(axis=1, keepdims=True) - q, TIE * abs(q).max(axis=1, keepdims=True)
    return not np.where(drawn, loss > 2 * tie, loss <= tie / 2).any()


# For each MDP, by whether they are the painted policy's.
_exact_values: WeakKeyDictionary[MDP, dict[bool, Floats]] = WeakKeyDictionary()


class Planner(Algorithm[Plan]):
    group = PLANNING
    axis = "sweeps"
    step_sizes: ClassVar[Mapping[Unit, str]] = {
        "sweeps": later("sweep"),
        "phases": later("phase"),
        "ticks": later("backup"),
    }
    first_stage: ClassVar[int] = EVALUATING

    def first_policy(self, task: Task, values: Floats) -> Floats:
        return np.empty((0, task.mdp.model.actions))

    def exact(self, task: Task) -> Solution:
        if self.predicts:
            return evaluate(task.mdp, task.mdp.world.painted_policy(), task.checkpoint)
        return solve(task.mdp, checkpoint=task.checkpoint)

    @abstractmethod
    def work(self, task: Task, state: Plan, until: Until) -> None:
        """As `advance`, but it also stops when the values have settled."""

    def advance(self, task: Task, state: Plan, until: Until) -> None:
        self.work(task, state, until)
        while state.clock[0]["finish"] == Finish.VALUES_SETTLED:
            state.clock["finish"] = Finish.CONVERGED if self._arrows_are_right(task, state) else Finish.NOT_YET
            self.work(task, state, until)

    def _arrows_are_right(self, task: Task, state: Plan) -> bool:
        model, known = task.mdp.model, _exact_values.setdefault(task.mdp, {})
        if self.predicts not in known:
            known[self.predicts] = state.exact if len(state.exact) else self.exact(task).values
        # A few cells usually show that it is too soon, at a fraction of a sweep's cost.
        samples = model.acting[:: len(model.acting) // 100 + 1], model.acting
        return all(_has_right_arrows(model, state.values, known[self.predicts], cells) for cells in samples)

    def start(self, task: Task) -> Plan:
        model = task.mdp.model
        spread = task.record["initial_spread"] * np.random.default_rng(task.seed).uniform(-1, 1, task.mdp.rows)
        values = np.where(model.can_act, task.record["initial_value"] + spread, 0.0)
        clock = new_clock(*_CLOCK_FIELDS)
        clock["stage"], clock["least_gap"] = self.first_stage, np.inf
        return Plan(
            clock,
            np.zeros(1, UPDATE),
            values,
            values.copy(),
            self.first_policy(task, values),
            self.exact(task).values.copy() if model.gamma == 1 else np.empty(0),
            _room_to_read(model),
            np.zeros((1, model.actions)),
        )

    def adapt(self, before: Task, task: Task, state: Plan) -> Plan:
        old = state.clock[0]
        if task.mdp.model.gamma == 1 and task.mdp is not before.mdp:
            state = self.start(task)  # Old values may be a wrong solution of the new equation.
        else:
            values = np.where(task.mdp.model.can_act, state.values, 0.0)
            exact = state.exact if task.mdp.model.gamma == 1 else np.empty(0)
            policy = self.first_policy(task, values) if self.predicts else state.policy
            state = state._replace(clock=np.zeros_like(state.clock), values=values, previous=values.copy())
            state = state._replace(exact=exact, policy=policy, read=_room_to_read(task.mdp.model))
            state.clock["k"], state.clock["least_gap"] = old["k"], np.inf
        for count in ("ticks", "sweeps", "phases"):
            state.clock[count] = old[count]
        return state

    def tables(self, task: Task, state: Plan, cells: Ints) -> Tables:
        q = action_values(task.mdp.model, self.source(task, state), cells)
        return Tables(state.values.copy(), q, state.policy[cells] if len(state.policy) else None)

    def source(self, task: Task, state: Plan) -> Floats:
        """The values that the next backup will read."""
        return state.values if task.settings["in_place"] else state.previous

    def finish_message(self, task: Task, state: Plan) -> str:
        finish = state.clock[0]["finish"]
        if finish == Finish.CONVERGED:
            return tr("Every value is within 0.000001 of the exact one, and the arrows are the exact ones.")
        if task.mdp.model.gamma < 1:
            return tr("Rounding keeps these large values from settling to within 0.000001.")
        wrong = np.flatnonzero(np.isfinite(state.exact) & (abs(state.values - state.exact) > TOLERANCE))
        messages = [self.exact(task).message] if finish == Finish.UNBOUNDED else []
        if len(wrong):
            messages.append(
                tr(
                    "At γ = 1 the Bellman equation can have other solutions, and this run has not found the right "
                    "one: cell {cell} has {value:.6g}, where the exact value is {exact:.6g}.",
                    cell=list(task.mdp.world.position(wrong[0])),
                    value=state.values[wrong[0]],
                    exact=state.exact[wrong[0]],
                )
            )
        return " ".join(messages)
