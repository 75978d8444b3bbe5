"""One Bellman sweep, in place, of the cells that have had news. It writes the greedy equations of those that move."""

from typing import NamedTuple

import numpy as np

from engine.arrays import Array, Floats, Ints, Mask
from engine.exact.chain import Chain
from engine.exact.ordered import Ordered, Spans
from engine.kernels import helper, kernel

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
    first, landing, weight, one = table.first, table.next, table.weight, np.uint32(1)
    for cell in range(np.uint32(begin), np.uint32(end)):
        if not news.stale[cell]:
            continue
        old, kept = values[cell], policy[cell]
        best = kept_value = stop[cell]
        choice = -1
        for action in range(table.actions):
            pair = np.uint32(cell * table.actions + action)
            value = table.reward[pair]
            term = first[pair]
            while term < first[pair + one]:
                value += weight[term] * values[landing[term]]
                term += one
            kept_value = value if action == kept else kept_value
            choice, best = (action, value) if value > best else (choice, best)
        forgone = best - kept_value
        if forgone <= accuracy.margin.share * abs(best) + accuracy.margin.least:
            choice, best = kept, kept_value
        if choice != kept or accuracy.margin.least == np.inf:
            forgone = 0.0
        policy[cell], values[cell] = choice, best if abs(best) > _TINY else 0.0

        written, reward, fade = chain.first[count], best, 1.0
        size = later = 0.0
        if choice >= 0:
            pair = np.uint32(cell * table.actions + choice)
            reward, fade = table.reward[pair], table.fade[pair]
            term = first[pair]
            while term < first[pair + one]:
                chain.next[written], chain.weight[written] = landing[term], weight[term]
                size += weight[term] * abs(values[landing[term]])
                later += weight[term] if landing[term] > cell else 0.0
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
            chain.cells[count], chain.reward[count], chain.fade[count] = cell, reward, fade
            chain.lag[count], news.told[cell] = min(later, 1 - fade - later), best
            count += 1
            chain.first[count] = written
            _tell(news, cell)
    return count, swept, unsettled, switched, residual, largest


@kernel
def tell(news: News, cells: Array) -> None:
    """Marks those that lead to these cells as stale."""
    for cell in cells:
        _tell(news, cell)


@helper
def _tell(news: News, cell: int) -> None:
    link = news.newest[cell]
    while link:
        news.stale[news.links[link, 0]], link = True, news.links[link, 1]
