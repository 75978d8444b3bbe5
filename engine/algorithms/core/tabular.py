"""Learners whose estimates are a table, and the applying of their update rules.

A rule is a plain function. Its arguments name any of the method's arrays and settings, and any field of `Step`.
It changes the first of those arrays, and returns the estimate that its target is built on, and the target.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from engine.algorithms.core.agent import (
    NO_ACTION,
    Agent,
    LearnerState,
    current_state,
    discount_after,
    exploration,
    open_record,
    unsigned,
)
from engine.algorithms.core.algorithm import Tables, Task, Wording
from engine.algorithms.core.choosing import by_given_policy, epsilon_greedy
from engine.algorithms.core.driver import Hook
from engine.algorithms.core.learner import Learner
from engine.algorithms.core.records import Tick
from engine.algorithms.core.settings import Settings
from engine.algorithms.core.starting import first_q, first_values
from engine.algorithms.core.targets import PAINTED_POLICY, Target
from engine.arrays import Floats, Ints, Mask, Record
from engine.jit.kernels import ArgumentsFor, kernel
from engine.mdp.bellman import action_values, epsilon_greedy_policy
from engine.mdp.model import MDP

type Rule = Callable[..., tuple[float, float]]


class QTable(NamedTuple):
    q: Floats


class VTable(NamedTuple):
    v: Floats


class Step(NamedTuple):
    s: int
    a: int
    r: float  # after n moves, the discounted sum of their rewards
    s_next: int
    a_next: int  # once it has been chosen
    gamma: float  # 0 if the episode has ended; after n moves, γⁿ
    alpha: float
    epsilon: float
    later_return: float  # in a backward pass, the return from s′
    agent: Agent


class Sample(NamedTuple):
    """What an update learns from, beside the s and a of a move."""

    r: float
    s_next: int
    gamma: float
    later_return: float = 0.0


def one_move(agent: Agent, move: Record) -> Sample:
    return Sample(move.r, move.s_next, discount_after(agent, move), 0.0)


def entry(table: Floats, s: int, a: int) -> float:
    """v(s) or q(s, a)."""
    if table.ndim == 1:
        return float(table[s])
    return float(table[s, a])


def applying(
    rule: Rule, index: Callable[[Any], Any] = unsigned
) -> Callable[[Agent, Any, Tick, Record, Sample], Record]:
    """A function that applies the rule to the entry that a move started from, and records that. It is one tick."""
    arguments = ArgumentsFor(rule)

    def apply(agent: Agent, own: Any, kind: Tick, move: Record, sample: Sample) -> Record:
        s, a = index(move.s), index(move.a)
        table = own[0]
        alpha = _next_step_size(agent, s, unsigned(a * (table.ndim - 1)))
        step = Step(
            s=s,
            a=a,
            r=sample.r,
            s_next=index(sample.s_next),
            a_next=index(max(agent.clock.next_action, 0)),
            gamma=sample.gamma,
            alpha=alpha,
            epsilon=exploration(agent),
            later_return=sample.later_return,
            agent=agent,
        )
        old = entry(table, s, a)
        bootstrap, target = rule(*arguments(own, step, agent.settings))
        record = open_record(agent, kind, move, sample.r, sample.gamma, bootstrap)
        record.s_next = sample.s_next
        record.target = target
        record.alpha = alpha
        record.old = old
        record.new = entry(table, s, a)
        return record

    return apply


def _next_step_size(agent: Agent, s: int, column: int) -> float:
    settings = agent.settings
    count = agent.counts[s, column]
    agent.counts[s, column] += 1
    if settings.alpha_decay == 0:
        return float(settings.alpha)
    return float(settings.alpha * settings.alpha_decay / (settings.alpha_decay + count))


def from_the_move(rule: Rule, index: Callable[[Any], Any] = unsigned) -> Hook[None]:
    apply = applying(rule, index)
    needs_next_action = "a_next" in ArgumentsFor(rule).names

    def learn(agent: Agent, own: Any, move: Record) -> None:
        if needs_next_action:
            choose_next(agent, own, move)
        apply(agent, own, Tick.LEARN, move, one_move(agent, move))

    return learn


def act_epsilon_greedily(agent: Agent, own: Any) -> int:
    """On `own.q`, unless `choose_next` has already chosen."""
    s = current_state(agent)
    a = int(agent.clock.next_action)
    agent.clock.next_action = NO_ACTION
    return epsilon_greedy(agent, own.q, s, exploration(agent)) if a == NO_ACTION else a


def choose_next(agent: Agent, own: Any, move: Record) -> None:
    """Chooses a′ ahead of the update that needs it."""
    if not move.terminated:
        agent.clock.next_action = epsilon_greedy(agent, own.q, move.s_next, exploration(agent))


def act_by_given_policy(agent: Agent, own: Any) -> int:
    return by_given_policy(agent, current_state(agent))


def new_q(task: Task) -> Floats:
    q = np.full((task.mdp.rows, task.mdp.model.actions), float(task.settings["initial_value"]))
    return np.where(task.mdp.allowed, q, -np.inf) if len(task.mdp.model.allowed) else q


def new_v(task: Task) -> Floats:
    return np.full(task.mdp.rows, float(task.settings["initial_value"]))


class TabularLearner(Learner):
    """The first of its own arrays is the table that is shown."""

    why_not_driven = ""
    starts_from_tables = True

    def new_arrays(self, task: Task) -> Any:
        return QTable(new_q(task))

    def value_tables(self, own: Any) -> list[Floats]:
        """All that begin at the initial value."""
        return [own[0]]

    def start(self, task: Task) -> LearnerState:
        state = super().start(task)
        for table in self.value_tables(state.own):
            table[:] = first_q(task, table) if table.ndim == 2 else first_values(task, self.aim, table)
        return state

    def carried_over(self, before: Task, task: Task, state: LearnerState) -> LearnerState:
        source = task.mdp.space.nearest_in(before.mdp.space)
        carried = super().carried_over(before, task, state)
        for new, old in zip(self.value_tables(carried.own), self.value_tables(state.own), strict=True):
            np.copyto(new, old[source], where=np.isfinite(new) & np.isfinite(old[source]))
        return carried

    def adapt(self, before: Task, task: Task, state: LearnerState) -> LearnerState:
        state = super().adapt(before, task, state)
        shown = state.own[0]
        initial = task.settings["initial_value"]
        tables = self.value_tables(state.own)
        if initial != before.settings["initial_value"]:
            counts = state.counts if shown.ndim == 2 else state.counts[:, 0]
            untouched = (shown == before.settings["initial_value"]) & (counts == 0)
            for table in tables:
                table[untouched] = initial
        if shown.ndim == 2 and len(before.mdp.model.allowed) + len(task.mdp.model.allowed):
            for table in tables:
                table[~before.mdp.allowed] = initial
                table[~task.mdp.allowed] = -np.inf
        return state

    def behaviour(self, task: Task, state: LearnerState, states: Ints, q: Floats) -> Floats:
        if len(state.given_policy):
            return state.given_policy[states]
        return epsilon_greedy_policy(task.mdp, q, self.epsilon(task, state), states)

    def estimates(self, task: Task, state: LearnerState, states: Ints) -> Tables:
        model = task.mdp.model
        table = state.own[0]
        values = np.empty(task.mdp.rows)
        _max_rows(table.reshape(len(values), -1), model.can_act, values)
        if table.ndim == 1:
            q = action_values(model, values, states)
        else:
            q = table[states] * model.can_act[states, None] + 0.0  # The sum turns -0 into 0.
        return Tables(values, q, self.behaviour(task, state, states, q))


class Predictor(TabularLearner):
    """It evaluates the painted policy, and does not improve it."""

    aim = PAINTED_POLICY
    overlays = ("visits", "policy")
    wording = Wording(entry="v")

    def new_arrays(self, task: Task) -> Any:
        return VTable(new_v(task))


class OnPolicy(TabularLearner):
    """It converges to the best ε-greedy policy's values."""

    def target(self, task: Task, state: LearnerState) -> Target:
        epsilon = self.epsilon(task, state)
        # A decaying ε is rounded, so that the target need not be solved again at every step.
        return Target(epsilon=float(f"{epsilon:.2g}") if task.record.epsilon_decay else epsilon)


class OnPolicyTD(OnPolicy):
    def episode_length(self, mdp: MDP, settings: Settings) -> int:
        return int(settings["episode_length"]) or (20 if settings["starts"] == "anywhere" else 100)


# numpy takes ten times as long to reduce many short rows.
@kernel
def _max_rows(table: Floats, can_act: Mask, best: Floats) -> None:
    for row in range(len(table)):
        value = table[row, 0]
        for column in range(1, table.shape[1]):
            value = max(value, table[row, column])
        best[row] = value if can_act[row] else 0.0
