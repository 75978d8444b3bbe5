"""The optimal values of a table at γ < 1.

A sweep in place contracts by γ, so one that moves no value by more than δ leaves them all within δ / (1 - γ).
"""

import numpy as np

from engine.arrays import Floats
from engine.exact.backups import Estimate
from engine.exact.graph import all_pairs, search_back
from engine.exact.iteration import Checkpoint, settle
from engine.exact.tables import rewards
from engine.jit.kernels import kernel
from engine.mdp.model import Model


def solve_discounted(table: Model, accuracy: float, checkpoint: Checkpoint) -> tuple[Floats, float]:
    """The values, and a bound on their error: at most `accuracy`, if floating point allows."""
    rows = len(table.can_act)
    horizon = 1 / (1 - table.gamma)
    if not len(table.acting):
        return np.zeros(rows), 0.0
    # Far from all that is special, a cell earns the usual best reward for ever. What beats that spreads outward.
    sample = np.sort(rewards(table)[table.acting[:: len(table.acting) // 100 + 1]].max(axis=1))
    usual = sample[len(sample) // 2] * horizon
    values = np.where(table.can_act, usual, 0.0)
    promise = np.empty(rows)
    _fill_promise(table, promise)
    promise -= usual + 1e-12 * abs(usual)
    checkpoint()
    sources = (promise > promise.max() / 2) & (promise > 0), promise > 0, table.can_act
    order = search_back(table, all_pairs(table), *sources).order
    estimate = Estimate(values, np.full(rows, -1), np.full(rows, -np.inf))
    return values, settle(table, order, estimate, accuracy / horizon / 2, checkpoint) * horizon


@kernel
def _fill_promise(table: Model, promise: Floats) -> None:
    """What each cell would earn if it could repeat its best step until the episode ends."""
    for cell in range(len(promise)):
        best = -np.inf
        for pair in range(cell * table.actions, (cell + table.can_act[cell]) * table.actions):
            ending = 0.0
            for outcome in range(table.first[pair], table.first[pair + 1]):
                ending += 0.0 if table.can_act[table.next[outcome]] else table.probability[outcome]
            worth = table.mean_reward[pair] / (1 - table.gamma + table.gamma * ending)
            best = worth if worth > best else best
        promise[cell] = best
