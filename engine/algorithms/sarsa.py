"""Sarsa and n-step Sarsa (Zhao, Algorithm 7.1 and section 7.3). Sarsa is the case n = 1.

    q(s_t, a_t) ← q(s_t, a_t) + α [r_{t+1} + … + γ^{n-1} r_{t+n} + γ^n q(s_{t+n}, a_{t+n}) − q(s_t, a_t)]

At a fixed ε they converge to the q of the best ε-greedy policy.
"""

from collections.abc import Mapping
from typing import ClassVar

from engine.algorithms.agent import (
    LEARNING,
    MOVING,
    NO_ACTION,
    REHEARSING,
    choose,
    exploration,
    has_work,
    last_move,
    learn,
    move,
    position,
)
from engine.algorithms.base import TEMPORAL_DIFFERENCE, Line, Task
from engine.algorithms.learner import ON_POLICY_SETTINGS, TEXTBOOK_CONTROL, Tabular, TabularLearner
from engine.algorithms.records import Did, Until
from engine.algorithms.settings import Setting, Value
from engine.arrays import Record
from engine.jit.kernels import helper, kernel
from engine.language import later
from engine.mdp.model import Model


@kernel
def _advance(model: Model, settings: Record, state: Tabular, until: Until) -> None:
    """`memory` holds the last n moves. `cursor` is the time of the oldest whose entry is still to be updated."""
    agent, q, clock, n = state.agent, state.q, state.agent.clock[0], len(state.memory)
    while has_work(clock, until):
        if clock.stage == MOVING:
            cell = position(model, settings, clock)
            clock.cursor = clock.cursor if clock.time else 0
            action = clock.next_action
            if action == NO_ACTION:
                action = choose(agent, q, cell, exploration(model, settings, clock))
            made = move(model, agent, action)
            state.memory[made.time % n] = made
            clock.next_action = NO_ACTION
            clock.stage = LEARNING if clock.time >= n or made.terminated or made.truncated else MOVING
        else:
            made = last_move(agent)
            if clock.stage == LEARNING and not made.terminated:
                clock.next_action = choose(agent, q, made.next, exploration(model, settings, clock))
            _update_oldest(model, settings, state, made)
            # When an episode is over, its last moves are updated from fewer than n rewards.
            clock.stage = REHEARSING if (made.terminated or made.truncated) and clock.cursor < clock.time else MOVING


@helper
def _update_oldest(model: Model, settings: Record, state: Tabular, newest: Record) -> None:
    clock, memory = state.agent.clock[0], state.memory
    rewards, discount = 0.0, 1.0
    for time in range(clock.cursor, clock.time):
        rewards += discount * memory[time % len(memory)].reward
        discount *= model.gamma
    discount, bootstrap = (0.0, 0.0) if newest.terminated else (discount, state.q[newest.next, clock.next_action])
    oldest = memory[clock.cursor % len(memory)]
    update = learn(settings, state.agent, Did.LEARN, state.q, oldest, rewards, discount, bootstrap)
    update.next, update.step = newest.next, clock.steps - clock.time + clock.cursor
    clock.cursor += 1


class Sarsa(TabularLearner):
    name = "sarsa"
    title = later("Sarsa")
    group = TEMPORAL_DIFFERENCE
    summary = later("Learns the values of the policy that it follows, exploration included, from s, a, r, s′, a′.")
    settings: ClassVar[tuple[Setting, ...]] = ON_POLICY_SETTINGS
    textbook = TEXTBOOK_CONTROL
    on_policy = can_be_driven = waits_for_next_action = True
    pseudocode: ClassVar[tuple[Line, ...]] = (
        Line(0, later("For each move:"), (Did.NOTHING,)),
        Line(1, later("Take a; see r, s′"), (Did.MOVE,)),
        Line(1, later("Choose a′ ε-greedily in s′"), (Did.LEARN,)),
        Line(1, "q(s,a) ← q(s,a) + α [r + γ q(s′,a′) − q(s,a)]", (Did.LEARN,)),
    )

    def memory_size(self, task: Task) -> int:
        return int(task.settings.get("n", 1))

    def advance(self, task: Task, state: Tabular, until: Until) -> None:
        _advance(task.mdp.model, task.record, state, until)


class NStepSarsa(Sarsa):
    name = "n-step-sarsa"
    title = later("n-step Sarsa")
    summary = later("Waits for n real rewards before it trusts an estimate: between Sarsa and Monte Carlo.")
    settings = (
        Setting("n", later("Steps n"), later("How many real rewards go into each target."), 2, 1, 1000, common=True),
        *ON_POLICY_SETTINGS,
    )
    textbook: ClassVar[Mapping[str, Value]] = {**TEXTBOOK_CONTROL, "n": 4}
    pseudocode = (
        *Sarsa.pseudocode[:3],
        Line(1, later("For the (s,a) of n moves ago:")),
        Line(2, "G ← r₁ + γ r₂ + … + γⁿ q(s′,a′)", (Did.LEARN,)),
        Line(2, "q(s,a) ← q(s,a) + α [G − q(s,a)]", (Did.LEARN,)),
    )
