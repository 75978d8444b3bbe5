"""The Bellman optimality operator f is a contraction in the max norm (Zhao, Theorem 3.2).

‖f(u) − f(w)‖∞ ≤ γ ‖u − w‖∞        so        ‖u_k − w_k‖∞ ≤ γ^k ‖u_0 − w_0‖∞
"""

from dataclasses import dataclass
from functools import reduce

import numpy as np

from engine.arrays import Floats
from engine.exact.iteration import Checkpoint
from engine.mdp.bellman import action_values
from engine.mdp.compiled import CompiledWorld

# A distance below this share of the values is mostly rounding, which obeys no bound.
_ROUNDING = 1e-11


@dataclass(frozen=True, eq=False)
class Contraction:
    gamma: float
    distances: Floats  # ‖u_k − w_k‖∞ from k = 0, until the two meet
    met: bool  # the iterates after the last of these are equal, but for rounding

    @property
    def bounds(self) -> Floats:
        bounds: Floats = self.distances[:1] * self.gamma ** np.arange(len(self.distances))
        return bounds


def contraction(
    mdp: CompiledWorld, first: Floats | float, second: Floats | float, sweeps: int, checkpoint: Checkpoint | None = None
) -> Contraction:
    """Value iteration from two initial values. Absorbing states are worth 0 in both."""
    model = mdp.model
    distances: list[float] = []
    one, other = (np.where(model.can_act, start, 0.0) for start in (first, second))
    for sweep in range(sweeps + 1):
        if checkpoint:
            checkpoint()
        if sweep:
            one, other = (reduce(np.maximum, action_values(model, values).T) for values in (one, other))
        distance = np.abs(one - other).max()
        if distance <= _ROUNDING * np.abs(one).max():
            return Contraction(model.gamma, np.array(distances), met=True)
        distances.append(distance)
    return Contraction(model.gamma, np.array(distances), met=False)


def random_values(mdp: CompiledWorld, size: float) -> Floats:
    """Between -size and size, and the same every time."""
    return size * np.random.default_rng(0).uniform(-1, 1, mdp.rows)
