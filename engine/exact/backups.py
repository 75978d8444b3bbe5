"""One Bellman sweep, in place, of the cells that have had news. It writes the greedy equations of those that move."""

from typing import NamedTuple

import numpy as np

from engine.arrays import Array, Floats, Ints, Mask
from engine.exact.chain import Chain
from engine.exact.ordered import Ordered, Spans
from engine.jit.kernels import kernel

EPSILON = float(np.finfo(float).eps)
NOISE = 4 * EPSILON
# Values below this are flushed to zero: subnormal arithmetic is slow.
_TINY = 1e-280


class Estimate(NamedTuple):
    """What iteration improves in place, by cell."""

    values: Floats
    policy: Ints  # -1: stop
    stop: Floats  # what stopping pays; -∞ where the agent cannot


class Margin(NamedTuple):
    """An action gives way only to one that is better by `share` of its value, and by `least`."""

    share: float = NOISE
    least: float = 0.0


KEEP_POLICY = Margin(0.0, np.inf)


class News(NamedTuple):
    told: Floats  # each cell's value when its equation was last written
    stale: Mask  # the cells that need a backup
    # Whom to tell when a cell moves; see `graph.predecessors`.
    newest: Array
    links: Array


class Accuracy(NamedTuple):
    """A cell is settled when it moves by no more than `absolute`, and `relative` of the size of its terms."""

    absolute: float
    relative: float
    newsworthy: float  # the share of that which counts as a move
    margin: Margin


class Swept(NamedTuple):
    written: int  # equations
    cells: int  # that were backed up
    unsettled: int
    switched: int  # to another action
    residual: float
    size: float  # the largest sum of magnitudes in a backup


def back_up(table: Ordered, estimate: Estimate, news: News, accuracy: Accuracy, chain: Chain, spans: Spans) -> Swept:
    swept = Swept(0, 0, 0, 0, 0.0, 0.0)
    for begin, end in spans:
        swept = Swept(*_sweep(table, begin, end, estimate, news, accuracy, chain, *swept))
    return swept


@kernel
def _sweep(
    table: Ordered,
    begin: int,
    end: int,
    estimate: Estimate,
    news: News,
    accuracy: Accuracy,
    chain: Chain,
    count: int,
    swept: int,
    unsettled: int,
    switched: int,
    residual: float,
    largest: float,
) -> tuple[int, int, int, int, float, float]:
    values, policy, stop = estimate
    first = table.first
    landing = table.next
    weight = table.weight
    one = np.uint64(1)
    two = np.uint64(2)
    actions, row = np.uint64(table.actions), np.uint64(count)
    for cell in range(np.uint64(begin), np.uint64(end)):
        if not news.stale[cell]:
            continue
        old = values[cell]
        kept = policy[cell]
        best = kept_value = stop[cell]
        choice = -1
        pair = cell * actions
        term = np.uint64(first[pair])
        for action in range(table.actions):
            value = table.reward[pair]
            last = np.uint64(first[pair + one])
            while term + two < last:  # a move and its two slips
                value += weight[term] * values[landing[term]]
                value += weight[term + one] * values[landing[term + one]]
                value += weight[term + two] * values[landing[term + two]]
                term += two + one
            while term < last:
                value += weight[term] * values[landing[term]]
                term += one
            pair += one
            kept_value = value if action == kept else kept_value
            choice, best = (action, value) if value > best else (choice, best)
        forgone = best - kept_value
        if forgone <= accuracy.margin.share * abs(best) + accuracy.margin.least:
            choice, best = kept, kept_value
        if choice != kept or accuracy.margin.least == np.inf:
            forgone = 0.0
        policy[cell] = choice
        values[cell] = best if abs(best) > _TINY else 0.0

        written = np.uint64(chain.first[row])
        reward = best
        fade = 1.0
        size = later = 0.0
        if choice >= 0:
            pair = cell * actions + np.uint64(choice)
            reward = table.reward[pair]
            fade = table.fade[pair]
            term = np.uint64(first[pair])
            while term < first[pair + one]:
                target = landing[term]
                share = weight[term]
                chain.next[written], chain.weight[written] = target, share
                size += share * abs(values[target])
                later += share if target > cell else 0.0
                written += one
                term += one
        size += abs(reward)
        change = abs(best - old)
        allowed = max(min(accuracy.absolute, accuracy.relative * (size + _TINY)), NOISE * size) + 2 * _TINY
        swept, unsettled, switched = swept + 1, unsettled + (change > allowed), switched + (choice != kept)
        residual, largest = max(residual, change + forgone), max(largest, size)
        # A cell that only the cheap sweeps moved is still on the move: left out, it would hold its neighbours back.
        news.stale[cell] = max(change, abs(best - news.told[cell])) > accuracy.newsworthy * allowed
        if news.stale[cell]:
            chain.cells[row], chain.reward[row], chain.fade[row] = cell, reward, fade
            chain.lag[row] = min(later, 1 - fade - later)
            news.told[cell] = best
            row += one
            chain.first[row] = written
            _tell(news, cell)
    return int(row), swept, unsettled, switched, residual, largest


@kernel
def tell(news: News, cells: Array) -> None:
    """Marks those that lead to these cells as stale."""
    for cell in cells:
        _tell(news, cell)


def _tell(news: News, cell: int) -> None:
    link = news.newest[cell]
    while link:
        news.stale[news.links[link, 0]] = True
        link = news.links[link, 1]
