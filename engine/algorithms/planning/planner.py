"""What every planner does outside its kernel: its first state, carrying on after a change, and what it offers."""

from abc import abstractmethod
from typing import ClassVar

import numpy as np

from engine.algorithms.core.algorithm import Algorithm, Axis, Conclusion, LastUpdate, Tables, Task, Wording
from engine.algorithms.core.records import MOVE, UPDATE, Finish, Tick, Until
from engine.algorithms.core.settings import Setting, Settings
from engine.algorithms.core.starting import first_values
from engine.algorithms.core.targets import ExactTables, exact_tables
from engine.algorithms.planning import GROUP
from engine.algorithms.planning.plan import CLOCK, EVALUATING, Plan
from engine.algorithms.planning.stopping import TOLERANCE, has_right_arrows
from engine.arrays import Array, Floats, Ints
from engine.exact.policy import choose_among, tied_actions
from engine.language import later, tr
from engine.limits import MAX_REWARD
from engine.mdp.bellman import action_values
from engine.mdp.equation import Equation, equation

SWEEP_SETTINGS = (
    Setting(
        "in_place",
        later("In place"),
        later("Each backup uses the newest values. Off: a sweep reads only the previous sweep's, as in the books."),
        default=False,
    ),
    Setting(
        "initial_value",
        later("Initial value"),
        later("The value that every state starts with."),
        default=0.0,
        low=-MAX_REWARD,
        high=MAX_REWARD,
        restarts=True,
    ),
    Setting(
        "initial_spread",
        later("Initial spread"),
        later("Adds a random amount, up to this much either way, to each initial value."),
        default=0.0,
        low=0,
        high=MAX_REWARD,
        restarts=True,
    ),
)
THRESHOLD = Setting(
    "threshold",
    later("Stopping threshold"),
    later("Stop once no value changes by this much in a sweep. Automatic: once the error is proved to be tiny."),
    default=0.0,
    low=0,
    high=MAX_REWARD,
    zero_means=later("automatic"),
)


class Planner(Algorithm[Plan]):
    group = GROUP
    counted_in = ("sweeps",)
    step_sizes = frozendict({"sweeps": later("sweep"), "phases": later("phase"), "ticks": later("backup")})
    curves = frozendict(
        {
            "residual": later("Bellman residual"),
            "error": later("Largest error"),
            "policy-changes": later("Policy changes"),
            "cell": later("Selected cell"),
        }
    )
    wording = Wording(entry="v")
    starts_from_tables = True
    first_stage: ClassVar[int] = EVALUATING

    @abstractmethod
    def sweep(self, task: Task, state: Plan, until: Until) -> None:
        """As `advance`, but it also stops when the values have settled."""

    def first_policy(self, task: Task, values: Floats) -> Floats:
        return np.empty((0, task.mdp.model.actions))

    def policy_after_change(self, task: Task, state: Plan) -> Floats:
        return state.policy

    def advance(self, task: Task, state: Plan, until: Until) -> None:
        self.sweep(task, state, until)
        while state.clock[0].finish == Finish.VALUES_SETTLED:
            state.clock["finish"] = Finish.CONVERGED if self._arrows_are_right(task, state) else Finish.NOT_YET
            self.sweep(task, state, until)

    def _arrows_are_right(self, task: Task, state: Plan) -> bool:
        model = task.mdp.model
        exact = exact_tables(task.mdp, self.aim, task.checkpoint).values
        # A few states usually show that it is too soon, at a fraction of a sweep's cost.
        samples = model.acting[:: len(model.acting) // 100 + 1], model.acting
        return all(has_right_arrows(model, state.values, exact, states) for states in samples)

    def start(self, task: Task) -> Plan:
        spread = task.record.initial_spread * np.random.default_rng(task.seed).uniform(-1, 1, task.mdp.rows)
        values = np.where(task.mdp.model.can_act, first_values(task, self.aim, task.record.initial_value + spread), 0.0)
        state = self._plan(task, values, self.first_policy(task, values))
        state.clock["stage"] = self.first_stage
        return state

    def _plan(self, task: Task, values: Floats, policy: Floats) -> Plan:
        model = task.mdp.model
        clock = np.zeros(1, CLOCK)
        clock["least_gap"] = np.inf
        return Plan(
            clock=clock,
            updates=np.zeros(1, UPDATE),
            values=values,
            previous=values.copy(),
            policy=policy,
            exact=exact_tables(task.mdp, self.aim, task.checkpoint).values.copy() if model.gamma == 1 else np.empty(0),
            values_read=np.zeros(np.diff(model.first[:: model.actions]).max()),
            q=np.zeros((1, model.actions)),
        )

    def adapt(self, before: Task, task: Task, state: Plan) -> Plan:
        old = state.clock[0]
        if task.mdp.model.gamma == 1 and task.mdp is not before.mdp:
            state = self.start(task)  # Old values may be a wrong solution of the new equation.
        else:
            values = np.where(task.mdp.model.can_act, state.values, 0.0)
            state = self._plan(task, values, self.policy_after_change(task, state))
            state.clock["k"] = old.k
        for count in ("ticks", "sweeps", "phases"):
            state.clock[count] = old[count]
        return state

    def carried_over(self, before: Task, task: Task, state: Plan) -> Plan:
        source = task.mdp.space.nearest_in(before.mdp.space)
        policy = state.policy[source] if len(state.policy) else state.policy
        return self.adapt(before, task, state._replace(values=state.values[source], policy=policy))

    def tables(self, task: Task, state: Plan, states: Ints) -> Tables:
        q = action_values(task.mdp.model, _next_source(task, state), states)
        return Tables(state.values.copy(), q, state.policy[states] if len(state.policy) else None)

    def conclusion(self, task: Task, state: Plan, tables: Tables, is_final: bool) -> Conclusion:
        if not (is_final and task.mdp.model.gamma == 1):
            best = tied_actions(task.mdp, tables.q)
            return Conclusion(tables.values, tables.q, best, choose_among(task.mdp, tables.q, best))
        # Values good to 1e-6 cannot tell ties that are good to 1e-9, and at γ = 1 a wrong one may never end.
        exact = self.aim.solution(task.mdp, task.checkpoint)
        values = np.where(np.isfinite(exact.values), tables.values, exact.values)
        return Conclusion(values, np.where(np.isfinite(exact.q), tables.q, exact.q), exact.best, exact.policy)

    def finish_message(self, task: Task, state: Plan) -> str:
        finish = state.clock[0].finish
        if finish == Finish.CONVERGED:
            return tr("Every value is within 0.000001 of the exact one, and the arrows are the exact ones.")
        gamma = task.mdp.model.gamma
        if finish == Finish.AT_THRESHOLD:
            change = float(state.clock[0].delta)
            said = tr("No value changed by more than {change:.3g}, which is below the threshold.", change=change)
            if gamma == 1:
                return f"{said} {tr('At γ = 1 that bounds no error.')}"
            return f"{said} {tr('The error is at most {bound:.3g}.', bound=change * gamma / (1 - gamma))}"
        if gamma < 1:
            return tr("Rounding keeps these large values from settling to within 0.000001.")
        wrong = np.flatnonzero(np.isfinite(state.exact) & (abs(state.values - state.exact) > TOLERANCE))
        messages = [self.aim.solution(task.mdp, task.checkpoint).message] if finish == Finish.UNBOUNDED else []
        if len(wrong):
            messages.append(
                tr(
                    "At γ = 1 the Bellman equation can have other solutions, and this run has not found the right "
                    "one: cell {cell} has {value:.6g}, where the exact value is {exact:.6g}.",
                    cell=task.mdp.space.name(wrong[0]),
                    value=state.values[wrong[0]],
                    exact=state.exact[wrong[0]],
                )
            )
        return " ".join(messages)

    def trail(self, state: Plan) -> tuple[Array, Array]:
        return np.empty(0, MOVE), np.empty(0, UPDATE)

    def last_update(self, task: Task, state: Plan) -> LastUpdate | None:
        clock = state.clock[0]
        if not clock.updates or clock.last_tick == Tick.SOLVE:
            return None
        record = state.updates.copy()[0]
        model = task.mdp.model
        s = int(record.s)
        next_states = model.next[model.first[s * model.actions] : model.first[(s + 1) * model.actions]]
        read = dict(zip(next_states.tolist(), state.values_read.tolist(), strict=False))
        # An improvement changes the policy after its backups, and a backup's policy is the one being evaluated.
        policy = state.policy[s] if len(state.policy) and record.kind == Tick.BACKUP else None
        return LastUpdate(record, equation(task.mdp, read, s, policy))

    def equation(self, task: Task, state: Plan, values: Floats, s: int) -> Equation:
        return equation(task.mdp, _next_source(task, state), s, state.policy[s] if len(state.policy) else None)

    def equation_note(self, of_q: bool) -> str:
        """It stores no q: the grid's are worked out from v, as the equation's are."""
        return "" if of_q else tr("A backup now would write the result into the grid.")

    def error(self, task: Task, tables: Tables, exact: ExactTables) -> float:
        gaps = abs(tables.values - exact.values)[task.mdp.model.acting]
        gaps = gaps[np.isfinite(gaps)]
        return float(gaps.max()) if gaps.size else np.nan

    @property
    def error_label(self) -> str:
        return later("Largest error in v")

    def point_spacing(self, since_change: int) -> int:
        return max(1, since_change // 100)

    def axes(self, settings: Settings) -> tuple[Axis, ...]:
        return ("backups", "iterations")

    def backups(self, task: Task, state: Plan) -> int:
        return int(state.clock[0].ticks)

    def iterations(self, state: Plan) -> int:
        return int(state.clock[0].k)

    def iteration_end(self, count: int) -> Until:
        return Until(sweeps=count)

    def rival(self, settings: Settings) -> tuple[str, Settings]:
        return "value-iteration", {}


def _next_source(task: Task, state: Plan) -> Floats:
    """The values that the next backup will read."""
    return state.values if task.record.in_place else state.previous
