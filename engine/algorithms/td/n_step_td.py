"""n-step TD prediction (Sutton & Barto, section 7.1). TD(0) is the case n = 1, and Monte Carlo the case n = ∞."""

from typing import NamedTuple

import numpy as np

from engine.algorithms.core.algorithm import Line, Task
from engine.algorithms.core.driver import after_each_move, nothing
from engine.algorithms.core.records import MOVE, Tick
from engine.algorithms.core.tabular import Predictor, act_by_given_policy, new_v
from engine.algorithms.td import GROUP
from engine.algorithms.td.n_step import N, n_moves_later, store
from engine.algorithms.td.td0 import TD0
from engine.arrays import Array, Floats
from engine.language import later


def update(v: Floats, s: int, r: float, s_next: int, alpha: float, gamma: float) -> tuple[float, float]:
    """s is of n moves ago, r is r₁ + γ r₂ + … + γⁿ⁻¹ rₙ, and gamma is γⁿ."""
    v_next = v[s_next]
    G = r + gamma * v_next
    v[s] += alpha * (G - v[s])
    return v_next, G


class Arrays(NamedTuple):
    v: Floats
    last_moves: Array


class NStepTD(Predictor):
    name = "n-step-td"
    title = later("n-step TD")
    group = GROUP
    summary = later("Estimates the painted policy's values from n real rewards, and then an estimate.")
    settings = (N, *TD0.settings)
    textbook = TD0.textbook | {"n": 4}
    pseudocode = (
        *TD0.pseudocode[:2],
        Line(1, later("For the s of n moves ago:")),
        Line(2, "G ← r₁ + γ r₂ + … + γⁿ v(s′)", (Tick.LEARN,)),
        Line(2, "v(s) ← v(s) + α [G − v(s)]", (Tick.LEARN,)),
    )
    loop = after_each_move(act_by_given_policy, n_moves_later(update, nothing), store=store)

    def new_arrays(self, task: Task) -> Arrays:
        return Arrays(new_v(task), np.zeros(task.record.n, MOVE))
