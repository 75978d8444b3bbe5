"""One step of lookahead, and the one rule for ties.

q(s, a) = Σ p(r|s,a) r + γ Σ p(s'|s,a) v(s')
"""

import numpy as np

from engine.arrays import Floats, Ints, Mask
from engine.jit.kernels import kernel
from engine.mdp.model import MDP, Model, is_allowed

# Actions tie within this share of their cell's largest finite |q|.
TIE = 1e-9


def lookahead(model: Model, v: Floats, s: int, a: int) -> float:
    """q(s, a), from v."""
    pair = s * model.actions + a
    future = 0.0
    for outcome in range(model.first[pair], model.first[pair + 1]):
        future += model.probability[outcome] * v[model.next[outcome]]
    return float(model.mean_reward[pair] + model.gamma * future)


def best_lookahead(model: Model, v: Floats, s: int) -> float:
    best = -np.inf
    for a in range(model.actions):
        best = max(best, lookahead(model, v, s, a))
    return best


def action_values(model: Model, values: Floats, states: Ints | None = None) -> Floats:
    """q for the given states, or for all. It is 0 where the agent cannot act, and -∞ outside A(s)."""
    states = np.arange(len(values)) if states is None else states
    q = np.empty((len(states), model.actions))
    _fill_action_values(model, values, states, q)
    return q


@kernel
def _fill_action_values(model: Model, values: Floats, states: Ints, q: Floats) -> None:
    for row, s in enumerate(states):
        for a in range(model.actions):
            q[row, a] = lookahead(model, values, s, a) if is_allowed(model, s, a) else -np.inf


def mean_under(policy: Floats, q: Floats) -> Floats:
    """Σ π(a|s) q(s, a) for each row. An action that is never taken counts for nothing, even at -∞."""
    means: Floats = (policy * np.where(policy > 0, q, 0.0)).sum(axis=1)
    return means


def tie_floor(q: Floats, row: int) -> float:
    """The least q that ties for best in a row. Values that are undefined (NaN) are passed over."""
    best = -np.inf
    largest = 0.0
    for value in q[np.uint32(row)]:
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


def epsilon_greedy_policy(mdp: MDP, q: Floats, epsilon: float = 0.0, states: Ints | slice = slice(None)) -> Floats:
    """π(a|s) for the states that q is of: ε/|A(s)| for every action, and 1 - ε shared among those that tie for best."""
    best = best_actions(q)
    if len(mdp.model.allowed):
        best &= mdp.model.allowed[states]
    policy: Floats = best * ((1 - epsilon) / (best @ np.ones(q.shape[1])))[:, None]
    return policy + mdp.uniform_policy(states, epsilon) if epsilon else policy
