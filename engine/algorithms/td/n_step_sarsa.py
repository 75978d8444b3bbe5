"""n-step Sarsa (Zhao, section 7.3). Sarsa is the case n = 1, and Monte Carlo the case n = ∞."""

from typing import NamedTuple

import numpy as np

from engine.algorithms.core.algorithm import Line, Task
from engine.algorithms.core.driver import after_each_move
from engine.algorithms.core.learner_settings import ON_POLICY_SETTINGS, TEXTBOOK_CONTROL
from engine.algorithms.core.records import MOVE, Tick
from engine.algorithms.core.tabular import act_epsilon_greedily, choose_next, new_q
from engine.algorithms.td.n_step import N, n_moves_later, store
from engine.algorithms.td.sarsa import Sarsa
from engine.arrays import Array, Floats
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


class NStepSarsa(Sarsa):
    name = "n-step-sarsa"
    title = later("n-step Sarsa")
    summary = later("Waits for n real rewards before it trusts an estimate: between Sarsa and Monte Carlo.")
    settings = (N, *ON_POLICY_SETTINGS)
    textbook = TEXTBOOK_CONTROL | {"n": 4}
    pseudocode = (
        *Sarsa.pseudocode[:3],
        Line(1, later("For the (s,a) of n moves ago:")),
        Line(2, "G ← r₁ + γ r₂ + … + γⁿ q(s′,a′)", (Tick.LEARN,)),
        Line(2, "q(s,a) ← q(s,a) + α [G − q(s,a)]", (Tick.LEARN,)),
    )
    loop = after_each_move(act_epsilon_greedily, n_moves_later(update, choose_next), store=store)

    def new_arrays(self, task: Task) -> Arrays:
        return Arrays(new_q(task), np.zeros(task.record.n, MOVE))
