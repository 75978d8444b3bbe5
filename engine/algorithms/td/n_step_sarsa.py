"""n-step Sarsa (Zhao, section 7.3). Sarsa is the case n = 1, and Monte Carlo the case n = ∞."""

from typing import NamedTuple

import numpy as np

from engine.algorithms.core.agent import Agent, discounted_rewards, ends_episode, step_of
from engine.algorithms.core.algorithm import Line, Task
from engine.algorithms.core.driver import Work, after_each_move
from engine.algorithms.core.learner_settings import ON_POLICY_SETTINGS, TEXTBOOK_CONTROL
from engine.algorithms.core.records import MOVE, Tick
from engine.algorithms.core.settings import Setting
from engine.algorithms.core.tabular import Sample, act_epsilon_greedily, applying, choose_next, new_q
from engine.algorithms.td.sarsa import Sarsa
from engine.arrays import Array, Floats, Record
from engine.language import later


def update(
    q: Floats, s: int, a: int, r: float, s_next: int, a_next: int, alpha: float, gamma: float
) -> tuple[float, float]:
    """(s, a) is of n moves ago, r is r₁ + γ r₂ + … + γⁿ⁻¹ rₙ, and gamma is γⁿ."""
    q_next = q[s_next, a_next]
    G = r + gamma * q_next
    q[s, a] += alpha * (G - q[s, a])
    return q_next, G


class Arrays(NamedTuple):
    q: Floats
    last_moves: Array  # n of them; the move of time t is at t % n


apply_update = applying(update)


def store(agent: Agent, own: Arrays, move: Record) -> None:
    own.last_moves[move.t % len(own.last_moves)] = move


def updates_due(agent: Agent, own: Arrays, move: Record) -> int:
    """When an episode is over, its last moves are updated from fewer than n rewards."""
    n = len(own.last_moves)
    moves_made = move.t + 1
    return int(min(n, moves_made) if ends_episode(move) else moves_made >= n)


def learn(agent: Agent, own: Arrays, move: Record) -> None:
    n = len(own.last_moves)
    moves_made = move.t + 1
    if agent.clock.cursor == 0:
        choose_next(agent, own, move)
    first = max(moves_made - n, 0) + agent.clock.cursor
    rewards, discount = discounted_rewards(agent, own.last_moves, first, moves_made)
    oldest = own.last_moves[first % n]
    sample = Sample(rewards, move.s_next, 0.0 if move.terminated else discount, 0.0)
    apply_update(agent, own, Tick.LEARN, oldest, sample).step = step_of(agent, oldest)


class NStepSarsa(Sarsa):
    name = "n-step-sarsa"
    title = later("n-step Sarsa")
    summary = later("Waits for n real rewards before it trusts an estimate: between Sarsa and Monte Carlo.")
    settings = (
        Setting(
            "n",
            later("Steps n"),
            later("How many real rewards go into each target."),
            default=2,
            low=1,
            high=1000,
            common=True,
        ),
        *ON_POLICY_SETTINGS,
    )
    textbook = TEXTBOOK_CONTROL | {"n": 4}
    pseudocode = (
        *Sarsa.pseudocode[:3],
        Line(1, later("For the (s,a) of n moves ago:")),
        Line(2, "G ← r₁ + γ r₂ + … + γⁿ q(s′,a′)", (Tick.LEARN,)),
        Line(2, "q(s,a) ← q(s,a) + α [G − q(s,a)]", (Tick.LEARN,)),
    )
    loop = after_each_move(act_epsilon_greedily, Work(learn, times=updates_due), store=store)

    def new_arrays(self, task: Task) -> Arrays:
        return Arrays(new_q(task), np.zeros(task.record.n, MOVE))
