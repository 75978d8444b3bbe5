"""Dyna-Q+ (Sutton & Barto, section 8.3): in planning, a pair that was last tried τ moves ago pays κ√τ more."""

import math
from typing import NamedTuple

import numpy as np

from engine.algorithms.core.agent import Agent
from engine.algorithms.core.algorithm import Line, Task, Wording
from engine.algorithms.core.driver import Work, after_each_move
from engine.algorithms.core.records import Tick
from engine.algorithms.core.settings import Setting
from engine.algorithms.core.tabular import Sample, act_epsilon_greedily, one_move
from engine.algorithms.td import dyna_q
from engine.algorithms.td.q_learning import apply_update
from engine.arrays import Array, Floats, Ints, Record
from engine.language import later
from engine.mdp.model import is_allowed


class Arrays(NamedTuple):
    q: Floats
    outcomes: Array  # these three as in Dyna-Q
    tries: Ints
    tried_pairs: Ints
    last_tried: Ints  # by state and action


def plan(agent: Agent, own: Arrays, _: Record) -> None:
    remembered = dyna_q.recalled(agent, own)
    r, s_next, gamma, _ = one_move(agent, remembered)
    bonus = agent.settings.kappa * math.sqrt(agent.clock.steps - own.last_tried[remembered.s, remembered.a])
    apply_update(agent, own, Tick.PLAN, remembered, Sample(r + bonus, s_next, gamma, 0.0))


def learn(agent: Agent, own: Arrays, move: Record) -> None:
    """An action that is still untried is taken to stay put, for nothing, so that it too earns the bonus."""
    dyna_q.learn(agent, own, move)
    own.last_tried[move.s, move.a] = agent.clock.steps
    for a in range(agent.model.actions):
        pair = move.s * agent.model.actions + a
        if own.tries[pair] == 0 and is_allowed(agent.model, move.s, a):
            guess = own.outcomes[pair, 0]
            guess.s, guess.a, guess.r, guess.s_next, guess.terminated = move.s, a, 0.0, move.s, False
            own.tries[pair] = -1
            own.tried_pairs[agent.clock.stored] = pair
            agent.clock.stored += 1


class DynaQPlus(dyna_q.DynaQ):
    name = "dyna-q-plus"
    title = later("Dyna-Q+")
    summary = later("Dyna-Q that grows curious about what it has not tried for long, and so notices a change.")
    settings = (
        dyna_q.PLANNING_STEPS,
        Setting(
            "kappa",
            later("Bonus κ"),
            later("In planning, a pair pays κ√τ more, where τ is the number of moves since it was last tried."),
            default=1e-5,
            common=True,
        ),
        *dyna_q.DynaQ.settings[1:],
    )
    textbook = dyna_q.DynaQ.textbook | {"kappa": 0.001}
    default_limit = 300_000
    wording = Wording(note=later("A planned update's reward includes the bonus κ√τ."))
    pseudocode = (*dyna_q.DynaQ.pseudocode[:-1], Line(1, later("Plan: the same, with r + κ√τ for r"), (Tick.PLAN,)))
    loop = after_each_move(act_epsilon_greedily, Work(learn), then=Work(plan, times=dyna_q.planning_steps))

    def new_arrays(self, task: Task) -> Arrays:
        q, outcomes, tries, tried_pairs = super().new_arrays(task)
        return Arrays(q, outcomes, tries, tried_pairs, np.zeros(q.shape, np.int64))
