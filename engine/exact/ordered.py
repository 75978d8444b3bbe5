"""A table rewritten for sweeping: cells renumbered in the order of the sweep, so that memory is read straight through.

The discount is folded into the weights, and each pair's return to its own cell is solved for. That changes no fixed
point, and saves the 1 / (1 - γ) sweeps that standing still would take to add up.
"""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from engine.arrays import Array, Floats, Ints
from engine.jit.kernels import kernel
from engine.mdp.model import Model

# Where each stretch of cells begins and ends. Together they cover all, in order.
Spans = Iterable[tuple[int, int]]

_READ_AHEAD = 64


class Ordered(NamedTuple):
    """q = `reward[pair]` + Σ `weight` v(`next`) over the terms `first[pair]` to `first[pair + 1]`.

    A term that stays put or ends the episode is kept, with weight 0: loops of even length run faster.
    """

    actions: int
    first: Array  # uint32
    next: Array  # uint32
    weight: Floats
    reward: Floats  # -∞ for a pair that must not be taken
    fade: Floats  # 1 - the sum of the pair's weights, found without subtracting


def in_order(table: Model, order: Ints, spans: Spans) -> tuple[Ordered, int]:
    """The equations of the cells in `order`, all others being worth 0, and the most terms that a pair has."""
    place = np.full(len(table.can_act), -1, np.int32)
    place[order] = np.arange(len(order), dtype=np.int32)
    pairs = len(order) * table.actions
    terms = len(table.next)
    # One block gets large pages, and the allocator keeps it for the next solve. Fresh pages cost more than their use.
    block = np.empty(3 * terms + 5 * pairs + 1, np.uint32)
    weight, reward, fade, landing, first = np.split(block, np.cumsum([2 * terms, 2 * pairs, 2 * pairs, terms]))
    first[0] = 0
    ordered = Ordered(table.actions, first, landing, weight.view(float), reward.view(float), fade.view(float))
    return ordered, max(_rewrite(table, order, place, ordered, *span) for span in spans)


@kernel
def _rewrite(table: Model, order: Ints, place: Array, ordered: Ordered, begin: int, end: int) -> int:
    _, first, landing, weight, reward, fade = ordered
    one, widest, actions = np.uint64(1), np.uint64(0), np.uint64(table.actions)
    new = np.uint64(begin) * actions
    term = np.uint64(first[new])
    for row in range(begin, end):
        if row % _READ_AHEAD == 0:
            # The cells lie far apart. Fetched together they wait for memory once; what is written here is not used.
            for later in range(row, min(row + _READ_AHEAD, end)):
                pair = np.uint64(order[later]) * actions
                outcome = table.first[pair]
                last = table.first[pair + actions] - one
                reward[later * table.actions] = (
                    table.mean_reward[pair] + table.probability[outcome] + table.probability[last] + table.next[outcome]
                )
        pair = np.uint64(order[row]) * actions
        outcome = np.uint64(table.first[pair])
        last = pair + actions
        while pair < last:
            written = term
            stop = table.first[pair + one]
            lost = 1 - table.gamma
            kept = 0.0
            stays = False
            while outcome < stop:
                target = place[table.next[outcome]]
                share = table.gamma * table.probability[outcome]
                if target < 0 or target == row:
                    landing[term] = row
                    weight[term] = 0.0
                    lost += share if target < 0 else 0.0
                    stays |= target == row
                else:
                    landing[term], weight[term] = target, share
                    kept += share
                term += one
                outcome += one
            widest = term - written if term - written > widest else widest
            first[new + one] = term
            reward[new] = table.mean_reward[pair]
            fade[new] = lost
            if stays:
                scale = np.float64(1) / (lost + kept)
                reward[new] = reward[new] * scale if lost + kept > 0 else -np.inf
                fade[new] = lost * scale
                while written < term:
                    weight[written] *= scale if kept else 0.0
                    written += one
            pair += one
            new += one
    return int(widest)
