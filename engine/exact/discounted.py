"""The optimal values of a table at γ < 1.

A sweep in place contracts by γ, so one that moves no value by more than δ leaves them all within δ / (1 - γ).
"""

import numpy as np

from engine.arrays import Floats
from engine.exact.graph import all_pairs, search_back
from engine.exact.iteration import Checkpoint, Estimate, settle
from engine.exact.tables import expected, rewards
from engine.mdp.model import Model


def solve_discounted(table: Model, accuracy: float, checkpoint: Checkpoint) -> tuple[Floats, float]:
    """The values, and a bound on their error: at most `accuracy`, if floating point allows."""
    rows, horizon = len(table.can_act), 1 / (1 - table.gamma)
    if not len(table.acting):
        return np.zeros(rows), 0.0
    # Far from all that is special, a cell earns the usual best reward for ever. What beats that spreads outward.
    sample = np.sort(rewards(table)[table.acting[:: len(table.acting) // 100 + 1]].max(axis=1))
    usual = sample[len(sample) // 2] * horizon
    values = np.where(table.can_act, usual, 0.0)
    better = rewards(table) + table.gamma * expected(table, values) > usual + 1e-12 * abs(usual)
    sources = np.zeros(rows, np.bool_)
    sources[np.flatnonzero(better) // table.actions] = True
    checkpoint()
    order = search_back(table, all_pairs(table), sources & table.can_act, table.can_act).order
    estimate = Estimate(values, np.full(rows, -1), np.full(rows, -np.inf))
    return values, settle(table, order, estimate, accuracy / horizon / 2, checkpoint) * horizon
