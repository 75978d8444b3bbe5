"""Policy iteration and truncated policy iteration (Zhao, Algorithms 4.2 and 4.3).

evaluation    v ← r_π + γ P_π v     until v settles, or m times; `backup` in policy_evaluation.py
improvement   π ← argmax_π (r_π + γ P_π v)
"""

from typing import ClassVar

import numpy as np

from engine.algorithms.core.algorithm import Axis, Line, Task, subscript
from engine.algorithms.core.records import Tick, Until, count_tick
from engine.algorithms.core.settings import Setting, Settings
from engine.algorithms.planning.plan import IMPROVING, Plan
from engine.algorithms.planning.planner import SWEEP_SETTINGS, Planner
from engine.algorithms.planning.policy_evaluation import backup
from engine.algorithms.planning.stopping import TOLERANCE
from engine.algorithms.planning.sweeps import alternating
from engine.arrays import Floats
from engine.exact.solver import evaluate
from engine.language import later, tr
from engine.mdp.bellman import action_values, best_actions, lookahead, tie_floor
from engine.mdp.model import MDP, Model, is_allowed


def improve(model: Model, v: Floats, pi: Floats, s: int, q: Floats) -> tuple[float, float, bool]:
    current = 0.0
    best = -np.inf
    for a in range(model.actions):
        q[0, a] = lookahead(model, v, s, a)
        current += pi[s, a] * q[0, a]
        best = max(best, q[0, a])
    # Switching between tied actions could cycle for ever. But a tie must not hide more than the tolerance allows.
    good_enough = tie_floor(q, 0)
    if model.gamma < 1:
        good_enough = max(good_enough, best - TOLERANCE * (1 - model.gamma) / 4 - 1e-15 * abs(best))
    if not current < good_enough:
        return current, best, False
    pi[s] = 0.0
    for a in range(model.actions):
        if q[0, a] >= good_enough and is_allowed(model, s, a):
            pi[s, a] = 1.0
            break
    return current, best, True


_advance = alternating(backup, improve)

_FIRST_POLICY = Setting(
    "first_policy",
    later("First policy"),
    later("Automatic: the painted policy if any cell is painted, otherwise greedy on the initial values."),
    default="auto",
    choices={
        "auto": later("automatic"),
        "painted": later("painted"),
        "greedy": later("greedy"),
        "random": later("random"),
    },
    restarts=True,
)
_IMPROVE = Line(1, later("Improve: π(s) ← argmax q(s,·)"), (Tick.IMPROVE,))


class PolicyIteration(Planner):
    name = "policy-iteration"
    title = later("Policy iteration")
    summary = later("Evaluates a policy fully, makes it greedy, and repeats until it no longer changes.")
    settings: ClassVar[tuple[Setting, ...]] = (
        Setting(
            "evaluation",
            later("Evaluate by"),
            later("Sweep until the values settle, or solve (I − γP)v = r at once."),
            default="iteration",
            choices={"iteration": later("iteration"), "solve": later("solving")},
            common=True,
        ),
        _FIRST_POLICY,
        *SWEEP_SETTINGS,
    )
    step_sizes = frozendict({"phases": later("phase"), **Planner.step_sizes})
    overlays = ("policy",)
    pseudocode: ClassVar[tuple[Line, ...]] = (
        Line(0, later("Start from any π"), (Tick.NOTHING,)),
        Line(0, later("Until π no longer changes:")),
        Line(1, later("Evaluate: repeat until v settles"), (Tick.SOLVE,)),
        Line(2, "v(s) ← Σ π(a|s) q(s,a)", (Tick.BACKUP,)),
        _IMPROVE,
    )

    def constants(self, mdp: MDP, settings: Settings) -> Settings:
        return {"m": settings.get("m", 0), "evaluation_is_solve": settings.get("evaluation") == "solve"}

    def first_policy(self, task: Task, values: Floats) -> Floats:
        kind = task.settings["first_policy"]
        mdp = task.mdp
        if kind == "painted" or (kind == "auto" and mdp.has_given_policy):
            return mdp.given_policy()
        if kind == "random":
            places = np.random.default_rng(task.seed).integers(mdp.allowed.sum(axis=1))
            actions = (mdp.allowed.cumsum(axis=1) > places[:, None]).argmax(axis=1)
        else:
            actions = best_actions(action_values(mdp.model, values)).argmax(axis=1)
        policy: Floats = np.eye(mdp.model.actions)[actions]
        return policy

    def policy_after_change(self, task: Task, state: Plan) -> Floats:
        if not len(task.mdp.model.allowed):
            return state.policy
        is_ruled_out = ((state.policy > 0) & ~task.mdp.allowed).any(axis=1, keepdims=True)
        return np.where(is_ruled_out, task.mdp.uniform_policy(), state.policy)

    def sweep(self, task: Task, state: Plan, until: Until) -> None:
        while _advance(task.mdp.model, task.record, state, until):
            values = evaluate(task.mdp, state.policy, task.checkpoint).values
            clock = state.clock[0]
            count_tick(clock, Tick.SOLVE)
            # Improvement cannot compare infinities, so a policy that never ends is evaluated by sweeps after all.
            if np.isfinite(values).all():
                state.values[:] = state.previous[:] = values
                clock.stage = IMPROVING
                clock.sweeps += 1
                clock.phases += 1

    def axes(self, settings: Settings) -> tuple[Axis, ...]:
        # Solving a linear system is work that no number of backups stands for.
        return ("iterations",) if settings.get("evaluation") == "solve" else super().axes(settings)

    def more_counts(self, state: Plan) -> dict[str, int]:
        return {"iterations": self.iterations(state)}

    def iteration_end(self, count: int) -> Until:
        return Until(phases=2 * count)  # An evaluation and an improvement.

    def caption(self, task: Task, state: Plan) -> str:
        clock = state.clock[0]
        k = int(clock.k)
        names = {"k": subscript(k), "before": subscript(k - 1), "next": subscript(k + 1)}
        if clock.stage == IMPROVING:
            return (tr("Improving π{k} into π{next}") if clock.cursor else tr("π{k} and its values")).format(**names)
        if clock.last_tick == Tick.IMPROVE:
            return tr("π{k}, greedy on the values of π{before}: {count} changed", count=clock.changes, **names)
        return tr("Evaluating π{k}: {j} sweeps so far", j=clock.j, **names)


class TruncatedPolicyIteration(PolicyIteration):
    name = "truncated-policy-iteration"
    title = later("Truncated policy iteration")
    summary = later(
        "Evaluates each policy with only m sweeps. m = 1 is value iteration; a large m is policy iteration."
    )
    settings = (
        Setting(
            "m",
            later("Sweeps m"),
            later("Evaluation sweeps between two improvements."),
            default=5,
            low=1,
            high=10**6,
            common=True,
        ),
        _FIRST_POLICY,
        *SWEEP_SETTINGS,
    )
    pseudocode = (
        Line(0, later("Start from any π and v"), (Tick.NOTHING,)),
        Line(0, later("Until v settles:")),
        Line(1, later("Evaluate: repeat m times")),
        Line(2, "v(s) ← Σ π(a|s) q(s,a)", (Tick.BACKUP,)),
        _IMPROVE,
    )
