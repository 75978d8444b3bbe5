"""Modified policy iteration, in place, in an order that carries news from the rewards outward.

A round is a Bellman sweep of the cells that have had news, which also writes down the greedy equations of those that
move; a direct solve of the first of these, where the loops that sweeps are slow on lie; and a few cheap sweeps of all
of them. The directly solved part grows with the work spent, so at worst this becomes plain policy iteration.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from engine.arrays import Floats, Ints, Mask
from engine.exact.chain import Chain, empty_chain, relax, solve_directly
from engine.exact.ordered import Ordered, in_order
from engine.kernels import kernel
from engine.mdp.model import Model

Checkpoint = Callable[[], object]

EPSILON = float(np.finfo(float).eps)
# Worlds up to this many cells are solved to `_FINE` of each cell's own size, so that symmetric actions tie.
CLASSROOM = 2600
_FINE = 2e-13
_NOISE = 4 * EPSILON
# Values below this are flushed to zero: subnormal arithmetic is slow.
_TINY = 1e-280
# Cells updated between two checkpoints.
_SLICE = 400_000
_FIRST_DIRECT = 200
_RELAXATIONS = 12
# Work is counted in cheap updates of one equation.
_BACKUP_WORK, _DIRECT_WORK, _ROUND_WORK = 8, 600, 20_000
# A cell tells those that lead to it once it has moved by this share of its tolerance.
_NEWSWORTHY = 0.2


class Estimate(NamedTuple):
    """What iteration improves in place, by cell."""

    values: Floats
    policy: Ints  # -1: stop
    stop: Floats  # what stopping pays; -∞ where the agent cannot


class Margin(NamedTuple):
    """An action gives way only to one that is better by `share` of its value, and by `least`."""

    share: float = _NOISE
    least: float = 0.0


KEEP_POLICY = Margin(0.0, np.inf)


class _News(NamedTuple):
    told: Floats  # each cell's value when those that lead to it were last told
    stale: Mask  # the cells that need a backup


class _Accuracy(NamedTuple):
    absolute: float
    relative: float
    listed: float  # a cell's equation is written if it moved by this share of its tolerance
    margin: Margin


def settle(
    table: Model,
    order: Ints,
    estimate: Estimate,
    tolerance: float,
    checkpoint: Checkpoint,
    margin: Margin | None = None,
) -> float:
    """Iterates on the cells of `order` until a sweep moves none by more than `tolerance`, or only rounding is left.

    Returns a bound on the Bellman residual, rounding included.
    """
    if not len(order):
        return 0.0
    checkpoint()
    ordered, widest = in_order(table, order)
    renumbered = Estimate(*(column[order] for column in estimate))
    accuracy = _Accuracy(tolerance, _FINE if len(order) <= CLASSROOM else np.inf, 1e-2, margin or Margin())
    chain = empty_chain(len(order), min(len(table.next), widest * len(order)))
    residual, size = _rounds(ordered, renumbered, accuracy, chain, checkpoint)
    estimate.values[order], estimate.policy[order] = renumbered.values, renumbered.policy
    return residual + (widest + 2) * EPSILON * size


def _rounds(
    table: Ordered, estimate: Estimate, accuracy: _Accuracy, chain: Chain, checkpoint: Checkpoint
) -> tuple[float, float]:
    values, cells = estimate.values, len(estimate.values)
    news = _News(values.copy(), np.ones(cells, np.bool_))
    direct, credit, stalled, highest, slow = 4 * _FIRST_DIRECT, 0, 0, -np.inf, True
    while True:
        affordable = credit >= min(direct, cells) * _DIRECT_WORK
        whole = cells <= _FIRST_DIRECT or (affordable and direct >= cells)
        if whole:
            news.stale.fill(True)
        wanted = accuracy._replace(listed=-1.0) if whole else accuracy
        count, swept, unsettled, switched, residual, size = 0, 0, 0, 0, 0.0, 0.0
        for begin in range(0, cells, _SLICE):
            checkpoint()
            found = _sweep(table, begin, min(begin + _SLICE, cells), estimate, news, wanted, chain, count)
            count, swept, unsettled, switched = found[0], swept + found[1], unsettled + found[2], switched + found[3]
            residual, size = max(residual, found[4]), max(size, found[5])
        if whole:
            # Policy iteration only ever raises values. When it stops doing so, floating point has no more to give.
            total = float(values.sum())
            stalled = 0 if total > highest and switched else stalled + (1 if switched else 15)
            highest = max(highest, total + _NOISE * abs(total))
        if swept == cells and (not unsettled or stalled >= 60):
            return residual, size
        if not unsettled:
            news.stale.fill(True)  # The proof needs a sweep of every cell.
            continue

        solved = 0
        if whole or affordable:
            solved, credit, direct = min(direct, count), 0, min(4 * direct, cells)
        elif slow:
            solved = min(_FIRST_DIRECT, count)
        if solved:
            solve_directly(chain, solved, values)
        credit += swept * _BACKUP_WORK + _ROUND_WORK
        if solved < count:
            moves = []
            for _ in range(_RELAXATIONS // 2):
                checkpoint()
                moves.append(relax(chain, count, values, 2))
                credit += 2 * count
                if moves[-1] <= moves[0] * 1e-4 or moves[-1] <= 1e-3 * residual:
                    break
            slow = moves[-1] > 0.1 * moves[0]


@kernel
def _sweep(
    table: Ordered, begin: int, end: int, estimate: Estimate, news: _News, accuracy: _Accuracy, chain: Chain, count: int
) -> tuple[int, int, int, int, float, float]:
    """Backs up the stale cells from `begin` to `end` in place, and appends their greedy equations to `chain`.

    Returns the equations now there; how many cells it backed up, moved too far, and gave another action; the largest
    residual; and the largest sum of magnitudes in a backup.
    """
    values, policy, stop = estimate
    first, landing, weight, one = table.first, table.next, table.weight, np.uint32(1)
    swept, unsettled, switched, residual, largest = 0, 0, 0, 0.0, 0.0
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
        size = 0.0
        if choice >= 0:
            pair = np.uint32(cell * table.actions + choice)
            reward, fade = table.reward[pair], table.fade[pair]
            term = first[pair]
            while term < first[pair + one]:
                chain.next[written], chain.weight[written] = landing[term], weight[term]
                size += weight[term] * abs(values[landing[term]])
                written += one
                term += one
        size += abs(reward)
        change = abs(best - old)
        allowed = max(min(accuracy.absolute, accuracy.relative * (size + _TINY)), _NOISE * size) + 2 * _TINY
        swept, unsettled, switched = swept + 1, unsettled + (change > allowed), switched + (choice != kept)
        residual, largest = max(residual, change + forgone), max(largest, size)
        news.stale[cell] = change > accuracy.listed * allowed
        if news.stale[cell]:
            chain.cells[count], chain.reward[count], chain.fade[count] = cell, reward, fade
            count += 1
            chain.first[count] = written
        if abs(best - news.told[cell]) > _NEWSWORTHY * allowed:
            news.told[cell], link = best, table.newest[cell]
            while link:
                news.stale[table.links[link, 0]], link = True, table.links[link, 1]
    return count, swept, unsettled, switched, residual, largest
