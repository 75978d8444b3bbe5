"""A table rewritten for sweeping: cells renumbered in the order of the sweep, so that memory is read straight through.

The discount is folded into the weights, and each pair's return to its own cell is solved for. That changes no fixed
point, and saves the 1 / (1 - γ) sweeps that standing still would take to add up.
"""

from typing import NamedTuple

import numpy as np

from engine.arrays import Array, Floats, Ints
from engine.exact.graph import predecessors
from engine.kernels import kernel
from engine.mdp.model import Model


class Ordered(NamedTuple):
    """q = `reward[pair]` + Σ `weight` v(`next`) over the terms `first[pair]` to `first[pair + 1]`."""

    actions: int
    first: Array  # uint32
    next: Array  # uint32
    weight: Floats
    reward: Floats  # -∞ for a pair that must not be taken
    fade: Floats  # 1 - the sum of the pair's weights, found without subtracting
    # Who leads to each cell; see `graph.predecessors`.
    newest: Array
    links: Array


def in_order(table: Model, order: Ints) -> tuple[Ordered, int]:
    """The equations of the cells in `order`, all others being worth 0, and the most outcomes that a pair had."""
    place = np.full(len(table.can_act), -1, np.int32)
    place[order] = np.arange(len(order))
    pairs, terms = len(order) * table.actions, len(table.next)
    first, landing = np.zeros(pairs + 1, np.uint32), np.empty(terms, np.uint32)
    numbers = np.empty(terms), np.empty(pairs), np.empty(pairs)
    widest = _rewrite(table, order, place, first, landing, *numbers)
    links = predecessors(first, landing, np.ones((len(order), table.actions), np.bool_))
    return Ordered(table.actions, first, landing, *numbers, *links), widest


@kernel
def _rewrite(
    table: Model, order: Ints, place: Array, first: Array, landing: Array, weight: Floats, reward: Floats, fade: Floats
) -> int:
    one, term, widest = np.uint32(1), np.uint32(0), 0
    for row in range(len(order)):
        for action in range(table.actions):
            pair, begin = np.uint32(order[row] * table.actions + action), term
            lost, kept = 1 - table.gamma, 0.0
            for outcome in range(table.first[pair], table.first[pair + one]):
                target, share = place[table.next[outcome]], table.gamma * table.probability[outcome]
                elsewhere = (target >= 0) & (target != row)
                landing[term], weight[term] = target, share
                term += np.uint32(elsewhere)
                kept += share if elsewhere else 0.0
                lost += share if target < 0 else 0.0
            scale = 1 / (lost + kept)
            if term - begin < table.first[pair + one] - table.first[pair]:
                for written in range(begin, term):
                    weight[written] *= scale
            else:
                scale = 1.0
            new = np.uint32(row * table.actions + action)
            reward[new] = table.mean_reward[pair] * scale if lost + kept > 0 else -np.inf
            fade[new], first[new + one] = lost * scale, term
            widest = max(widest, np.int64(table.first[pair + one] - table.first[pair]))
    return widest
