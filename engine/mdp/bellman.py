"""One step of lookahead, and the one rule for ties.

q(s, a) = Σ p(r|s,a) r + γ Σ p(s'|s,a) v(s')
"""

import numpy as np

from engine.arrays import Floats, Ints, Mask
from engine.jit.kernels import helper, kernel
from engine.mdp.model import Model
from engine.world.rules import ACTIONS

# Actions tie within this share of their cell's largest finite |q|.
TIE = 1e-9
# The hottest loops over actions count to this and break early: a fixed count compiles to straight code.
MOST_ACTIONS = len(ACTIONS)


@helper
def lookahead(model: Model, values: Floats, pair: int) -> float:
    future = 0.0
    for outcome in range(model.first[pair], model.first[pair + 1]):
        future += model.probability[outcome] * values[model.next[outcome]]
    return float(model.mean_reward[pair] + model.gamma * future)


def action_values(model: Model, values: Floats, cells: Ints | None = None) -> Floats:
    """q for the given cells, or for all. Zero where the agent cannot act."""
    cells = np.arange(len(values)) if cells is None else cells
    q = np.empty((len(cells), model.actions))
    _fill_action_values(model, values, cells, q)
    return q


@kernel
def _fill_action_values(model: Model, values: Floats, cells: Ints, q: Floats) -> None:
    for row in range(len(cells)):
        for action in range(model.actions):
            q[row, action] = lookahead(model, values, cells[row] * model.actions + action)


@helper
def tie_floor(q: Floats, row: int) -> float:
    """The least q that ties for best in a row. Values that are undefined (NaN) are passed over."""
    best, largest = -np.inf, 0.0
    for action in range(MOST_ACTIONS):
        if action == q.shape[1]:
            break
        value = q[np.uint32(row), action]
        best = value if value > best else best
        largest = abs(value) if largest < abs(value) < np.inf else largest
    return best - TIE * largest


def best_actions(q: Floats) -> Mask:
    """Which actions tie for best in each row, ranking -∞ < undefined < finite < +∞."""
    best = np.empty(q.shape, np.bool_)
    _fill_best(q, best)
    return best


@kernel
def _fill_best(q: Floats, best: Mask) -> None:
    for row in range(len(q)):
        floor = tie_floor(q, row)
        undefined_wins = False
        for action in range(q.shape[1]):
            undefined_wins |= floor == -np.inf and np.isnan(q[row, action])
        for action in range(q.shape[1]):
            best[row, action] = np.isnan(q[row, action]) if undefined_wins else q[row, action] >= floor


def epsilon_greedy_policy(q: Floats, epsilon: float = 0.0) -> Floats:
    """π(a|s): ε/|A| for every action, and 1 - ε shared among those that tie for best."""
    best = best_actions(q)
    policy: Floats = best * ((1 - epsilon) / (best @ np.ones(q.shape[1])))[:, None] + epsilon / q.shape[1]
    return policy
