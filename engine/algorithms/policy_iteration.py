"""Policy evaluation, policy iteration and truncated policy iteration (Zhao, Algorithms 4.2 and 4.3).

evaluation    v ← r_π + γ P_π v     until v settles, or m times
improvement   π ← argmax_π (r_π + γ P_π v)
"""

from collections.abc import Mapping
from typing import ClassVar

import numpy as np

from engine.algorithms.base import Line, Task, Unit, subscript
from engine.algorithms.planning import (
    EVALUATING,
    IMPROVING,
    SWEEP_SETTINGS,
    TOLERANCE,
    Plan,
    Planner,
    judge,
    may_continue,
    publish,
    record_cell,
    sweep,
)
from engine.algorithms.records import Did, Finish, Until
from engine.algorithms.settings import Setting
from engine.arrays import Floats, Record
from engine.exact.solver import evaluate
from engine.jit.kernels import helper, kernel
from engine.language import later, tr
from engine.mdp.bellman import action_values, best_actions, lookahead, tie_floor
from engine.mdp.model import Model

# Values of `evaluation_sweeps` other than a count m.
_UNTIL_SETTLED, _WITHOUT_IMPROVING, _BY_SOLVING = 0, -1, -2
# At γ = 1 a policy that never ends has no values to settle on.
_MOST_UNDISCOUNTED_SWEEPS = 200


@kernel
def _advance(model: Model, in_place: bool, evaluation_sweeps: int, plan: Plan, until: Until) -> bool:
    """True if it stopped for the caller to solve the policy's equation."""
    clock = plan.clock[0]
    while may_continue(clock, until, False):
        if clock.stage == IMPROVING:
            if len(model.acting):
                _improve_next_state(model, plan)
            if clock.cursor == len(model.acting):
                _finish_improvement(model, plan, evaluation_sweeps <= 0)
        elif evaluation_sweeps == _BY_SOLVING and clock.j == 0 and clock.cursor == 0 and clock.did != Did.SOLVE.value:
            return True
        elif sweep(model, in_place, plan, until.ticks):
            publish(plan)
            if evaluation_sweeps == _WITHOUT_IMPROVING:
                clock.k += 1
                judge(model, plan, model.gamma * clock.delta)
            elif clock.j >= evaluation_sweeps if evaluation_sweeps > 0 else _has_settled(model, clock):
                clock.stage = IMPROVING
                clock.phases += 1
            clock.last_delta = clock.delta
    return False


@helper
def _has_settled(model: Model, clock: Record) -> bool:
    if model.gamma == 1:
        return bool(clock.delta <= TOLERANCE / 1000 or clock.j >= _MOST_UNDISCOUNTED_SWEEPS)
    only_rounding_is_left = clock.j > 1 and clock.delta >= clock.last_delta
    return bool(clock.delta * model.gamma <= TOLERANCE * (1 - model.gamma) / 2 or only_rounding_is_left)


@helper
def _improve_next_state(model: Model, plan: Plan) -> None:
    clock, q, policy = plan.clock[0], plan.q, plan.policy
    if clock.cursor == 0:
        clock.changes, clock.delta = 0, 0.0
    cell = model.acting[clock.cursor]
    current, best = 0.0, -np.inf
    for action in range(model.actions):
        q[0, action] = lookahead(model, plan.values, cell * model.actions + action)
        current += policy[cell, action] * q[0, action]
        best = max(best, q[0, action])
    # Switching between tied actions could cycle for ever. But a tie must not hide more than the tolerance allows.
    floor = tie_floor(q, 0)
    if model.gamma < 1:
        floor = max(floor, best - TOLERANCE * (1 - model.gamma) / 4 - 1e-15 * abs(best))
    if current < floor:
        clock.changes += 1
        chosen = False
        for action in range(model.actions):
            policy[cell, action] = not chosen and q[0, action] >= floor
            chosen |= q[0, action] >= floor
    record_cell(model, plan, plan.values, Did.IMPROVE, cell, current, best if current < floor else current)
    clock.delta = max(clock.delta, abs(best - plan.values[cell]))
    clock.cursor += 1


@helper
def _finish_improvement(model: Model, plan: Plan, needs_stable_policy: bool) -> None:
    clock = plan.clock[0]
    clock.k += 1
    judge(model, plan, clock.delta)
    if clock.changes and ((needs_stable_policy and model.gamma < 1) or clock.finish == Finish.STALLED.value):
        clock.finish = Finish.NOT_YET.value if clock.passes_without_progress < 1000 else clock.finish
    clock.stage, clock.cursor, clock.j = EVALUATING, 0, 0
    clock.phases += 1


class PolicyEvaluation(Planner):
    name = "policy-evaluation"
    title = later("Policy evaluation")
    summary = later(
        "Applies the painted policy's Bellman equation until the values settle. Unpainted cells act at random."
    )
    settings = SWEEP_SETTINGS
    step_sizes: ClassVar[Mapping[Unit, str]] = {"sweeps": later("sweep"), "ticks": later("backup")}
    predicts = draws_policy = True
    pseudocode = (
        Line(0, later("Start from any v"), (Did.NOTHING,)),
        Line(0, later("Until v settles:")),
        Line(1, "v(s) ← Σ π(a|s) Σ p(s′,r|s,a) [r + γ v(s′)]", (Did.BACKUP,)),
    )

    def first_policy(self, task: Task, values: Floats) -> Floats:
        return task.mdp.world.painted_policy()

    def work(self, task: Task, state: Plan, until: Until) -> None:
        _advance(task.mdp.model, bool(task.settings["in_place"]), _WITHOUT_IMPROVING, state, until)

    def caption(self, task: Task, state: Plan) -> str:
        k = int(state.clock[0]["k"])
        if state.clock[0]["cursor"]:
            return tr("Computing v{new} from v{old}", new=subscript(k + 1), old=subscript(k))
        return tr("v{k} of the painted policy", k=subscript(k))


_FIRST_POLICY = Setting(
    "first_policy",
    later("First policy"),
    later("Automatic: the painted policy if any cell is painted, otherwise greedy on the initial values."),
    "auto",
    choices={
        "auto": later("automatic"),
        "painted": later("painted"),
        "greedy": later("greedy"),
        "random": later("random"),
    },
    restarts=True,
)
_IMPROVE = Line(1, later("Improve: π(s) ← argmax q(s,·)"), (Did.IMPROVE,))


class PolicyIteration(Planner):
    name = "policy-iteration"
    title = later("Policy iteration")
    summary = later("Evaluates a policy fully, makes it greedy, and repeats until it no longer changes.")
    settings: ClassVar[tuple[Setting, ...]] = (
        Setting(
            "evaluation",
            later("Evaluate by"),
            later("Sweep until the values settle, or solve (I − γP)v = r at once."),
            "iteration",
            choices={"iteration": later("iteration"), "solve": later("solving")},
            common=True,
        ),
        _FIRST_POLICY,
        *SWEEP_SETTINGS,
    )
    step_sizes: ClassVar[Mapping[Unit, str]] = {"phases": later("phase"), **Planner.step_sizes}
    draws_policy = True
    pseudocode: ClassVar[tuple[Line, ...]] = (
        Line(0, later("Start from any π"), (Did.NOTHING,)),
        Line(0, later("Until π no longer changes:")),
        Line(1, later("Evaluate: repeat until v settles"), (Did.SOLVE,)),
        Line(2, "v(s) ← Σ π(a|s) q(s,a)", (Did.BACKUP,)),
        _IMPROVE,
    )

    def first_policy(self, task: Task, values: Floats) -> Floats:
        kind, model = task.settings["first_policy"], task.mdp.model
        if kind == "painted" or (kind == "auto" and "policy" in task.mdp.world.layers):
            return task.mdp.world.painted_policy()
        if kind == "random":
            return np.eye(model.actions)[np.random.default_rng(task.seed).integers(model.actions, size=len(values))]
        policy: Floats = np.eye(model.actions)[best_actions(action_values(model, values)).argmax(axis=1)]
        return policy

    def evaluation_sweeps(self, task: Task) -> int:
        return _BY_SOLVING if task.settings["evaluation"] == "solve" else _UNTIL_SETTLED

    def work(self, task: Task, state: Plan, until: Until) -> None:
        while _advance(task.mdp.model, bool(task.settings["in_place"]), self.evaluation_sweeps(task), state, until):
            values = evaluate(task.mdp, state.policy, task.checkpoint).values
            clock = state.clock[0]
            clock["did"] = Did.SOLVE
            clock["ticks"] += 1
            # Improvement cannot compare infinities, so a policy that never ends is evaluated by sweeps after all.
            if np.isfinite(values).all():
                state.values[:] = state.previous[:] = values
                clock["stage"] = IMPROVING
                clock["sweeps"] += 1
                clock["phases"] += 1

    def caption(self, task: Task, state: Plan) -> str:
        clock = state.clock[0]
        k = int(clock["k"])
        names = {"k": subscript(k), "before": subscript(k - 1), "next": subscript(k + 1)}
        if clock["stage"] == IMPROVING:
            return (tr("Improving π{k} into π{next}") if clock["cursor"] else tr("π{k} and its values")).format(**names)
        if clock["did"] == Did.IMPROVE:
            return tr("π{k}, greedy on the values of π{before}: {count} changed", count=clock["changes"], **names)
        return tr("Evaluating π{k}: {j} sweeps so far", j=clock["j"], **names)


class TruncatedPolicyIteration(PolicyIteration):
    name = "truncated-policy-iteration"
    title = later("Truncated policy iteration")
    summary = later(
        "Evaluates each policy with only m sweeps. m = 1 is value iteration; a large m is policy iteration."
    )
    settings = (
        Setting("m", later("Sweeps m"), later("Evaluation sweeps between two improvements."), 5, 1, 10**6, common=True),
        _FIRST_POLICY,
        *SWEEP_SETTINGS,
    )
    pseudocode = (
        Line(0, later("Start from any π and v"), (Did.NOTHING,)),
        Line(0, later("Until v settles:")),
        Line(1, later("Evaluate: repeat m times")),
        Line(2, "v(s) ← Σ π(a|s) q(s,a)", (Did.BACKUP,)),
        _IMPROVE,
    )

    def evaluation_sweeps(self, task: Task) -> int:
        return int(task.settings["m"])
