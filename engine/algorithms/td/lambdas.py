"""TD(λ), Sarsa(λ) and Watkins's Q(λ) (Sutton & Barto, sections 12.2, 12.7 and 12.10).

One error is shared among all the entries that were visited lately, each by its trace.
"""

from dataclasses import replace
from typing import NamedTuple

from engine.algorithms.core.agent import Agent
from engine.algorithms.core.algorithm import Line, Task
from engine.algorithms.core.driver import Work, after_each_move
from engine.algorithms.core.learner_settings import CONTROL_SETTINGS, ON_POLICY_SETTINGS, TEXTBOOK_CONTROL
from engine.algorithms.core.records import Tick
from engine.algorithms.core.tabular import (
    OnPolicyTD,
    Predictor,
    act_by_given_policy,
    act_epsilon_greedily,
    from_the_move,
    new_q,
    new_v,
)
from engine.algorithms.td.sarsa import Sarsa
from engine.algorithms.td.td0 import TD0
from engine.algorithms.td.traces import (
    TEXTBOOK_TRACES,
    TRACE_SETTINGS,
    TraceLearner,
    Traces,
    begin_anew,
    new_traces,
    spread,
    visit,
)
from engine.arrays import Floats
from engine.language import later
from engine.mdp.bellman import tie_floor


def td(
    v: Floats, z: Traces, s: int, r: float, s_next: int, alpha: float, gamma: float, agent: Agent
) -> tuple[float, float]:
    v_next = v[s_next]
    target = r + gamma * v_next
    visit(agent, z, s, 0, alpha)
    spread(z, v, target - v[s], agent.model.gamma * agent.settings.trace_decay)
    return v_next, target


def sarsa(
    q: Floats, z: Traces, s: int, a: int, r: float, s_next: int, a_next: int, alpha: float, gamma: float, agent: Agent
) -> tuple[float, float]:
    q_next = q[s_next, a_next]
    target = r + gamma * q_next
    visit(agent, z, s, a, alpha)
    spread(z, q, target - q[s, a], agent.model.gamma * agent.settings.trace_decay)
    return q_next, target


def watkins(
    q: Floats, z: Traces, s: int, a: int, r: float, s_next: int, a_next: int, alpha: float, gamma: float, agent: Agent
) -> tuple[float, float]:
    best_next = max(q[s_next])
    target = r + gamma * best_next
    # What follows an exploring move says nothing of the greedy policy, so the traces are cut there.
    is_greedy = q[s_next, a_next] >= tie_floor(q, s_next)
    visit(agent, z, s, a, alpha)
    spread(z, q, target - q[s, a], agent.model.gamma * agent.settings.trace_decay * is_greedy)
    return best_next, target


class VArrays(NamedTuple):
    v: Floats
    z: Traces


class QArrays(NamedTuple):
    q: Floats
    z: Traces


class TDLambda(TraceLearner, Predictor):
    name = "td-lambda"
    title = later("TD(λ)")
    summary = later("Estimates the painted policy's values, and shares each error among the states just visited.")
    settings = (*TRACE_SETTINGS, *TD0.settings)
    textbook = TD0.textbook | TEXTBOOK_TRACES
    wording = replace(TraceLearner.wording, entry="v")
    pseudocode = (
        *TD0.pseudocode[:2],
        Line(1, "δ ← r + γ v(s′) − v(s)", (Tick.LEARN,)),
        Line(1, later("Raise the trace z(s)"), (Tick.LEARN,)),
        Line(1, "v ← v + α δ z;   z ← γ λ z", (Tick.LEARN,)),
    )
    loop = after_each_move(act_by_given_policy, Work(from_the_move(td)), store=begin_anew)

    def new_arrays(self, task: Task) -> VArrays:
        return VArrays(v := new_v(task), new_traces(v))


class _Control(TraceLearner):
    textbook = TEXTBOOK_CONTROL | TEXTBOOK_TRACES
    needs_next_action = True

    def new_arrays(self, task: Task) -> QArrays:
        return QArrays(q := new_q(task), new_traces(q))


class SarsaLambda(_Control, OnPolicyTD):
    name = "sarsa-lambda"
    title = later("Sarsa(λ)")
    summary = later(
        "Sarsa that shares each error among the pairs just visited, so one reward marks the whole way to it."
    )
    settings = (*TRACE_SETTINGS, *ON_POLICY_SETTINGS)
    pseudocode = (
        *Sarsa.pseudocode[:3],
        Line(1, "δ ← r + γ q(s′,a′) − q(s,a)", (Tick.LEARN,)),
        Line(1, later("Raise the trace z(s,a)"), (Tick.LEARN,)),
        Line(1, "q ← q + α δ z;   z ← γ λ z", (Tick.LEARN,)),
    )
    loop = after_each_move(act_epsilon_greedily, Work(from_the_move(sarsa)), store=begin_anew)


class WatkinsQLambda(_Control):
    name = "watkins-q-lambda"
    title = later("Watkins's Q(λ)")
    summary = later("Q-learning with traces, which are cut whenever the agent explores.")
    settings = (*TRACE_SETTINGS, *CONTROL_SETTINGS)
    pseudocode = (
        *Sarsa.pseudocode[:3],
        Line(1, "δ ← r + γ max q(s′,·) − q(s,a)", (Tick.LEARN,)),
        *SarsaLambda.pseudocode[4:],
        Line(1, later("If a′ is not greedy: z ← 0"), (Tick.LEARN,)),
    )
    loop = after_each_move(act_epsilon_greedily, Work(from_the_move(watkins)), store=begin_anew)
