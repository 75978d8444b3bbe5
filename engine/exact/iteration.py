"""Modified policy iteration, in place, in an order that carries news from the rewards outward.

A round is one Bellman sweep, which also writes down the greedy equations of the cells that still move; a direct solve
of the first of these, where the loops that sweeps are slow on lie; and a few cheap sweeps of all of them. The directly
solved part grows with the work spent, so at worst this becomes plain policy iteration.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from engine.arrays import Floats, Ints
from engine.exact.chain import Chain, empty_chain, relax, solve_directly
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
_FIRST_DIRECT = 256
_RELAXATIONS = 8
# Cells updated between two checkpoints.
_SLICE = 200_000


class Estimate(NamedTuple):
    """What iteration improves in place, by cell."""

    values: Floats
    policy: Ints  # -1: stop
    stop: Floats  # what stopping pays; -∞ where the agent cannot


class _Accuracy(NamedTuple):
    absolute: float
    relative: float
    margin: float  # an action gives way only to one that is better by this share
    listed: float  # a cell's equation is written if it moved by this share of its tolerance


def settle(
    table: Model, order: Ints, estimate: Estimate, tolerance: float, checkpoint: Checkpoint, margin: float = _NOISE
) -> float:
    """Iterates on the cells of `order` until a sweep moves none by more than `tolerance`, or only rounding is left.

    Returns a bound on the Bellman residual, rounding included. With an infinite `margin` the policy is only evaluated.
    """
    if not len(order):
        return 0.0
    values = estimate.values
    widest = int(np.diff(table.first).max())
    chain = empty_chain(len(order), min(len(table.next), widest * len(order)))
    relative = _FINE if len(order) <= CLASSROOM else np.inf
    direct, spent, stalled, highest = _FIRST_DIRECT, 0, 0, -np.inf
    while True:
        whole = direct >= len(order)
        accuracy = _Accuracy(tolerance, relative, margin, -1.0 if whole else 1e-2)
        count, unsettled, switched, residual, size = 0, 0, 0, 0.0, 0.0
        for begin in range(0, len(order), _SLICE):
            checkpoint()
            count, moved, changed, largest, scale = _sweep(
                table, order[begin : begin + _SLICE], estimate, accuracy, chain, count
            )
            unsettled, switched = unsettled + moved, switched + changed
            residual, size = max(residual, largest), max(size, scale)
        if whole:
            # Policy iteration only ever raises values. When it stops doing so, floating point has no more to give.
            total = float(values.sum())
            stalled = stalled + 15 if not switched else 0 if total > highest else stalled + 1
            highest = max(highest, total + _NOISE * abs(total))
        if not unsettled or stalled >= 60:
            return residual + (widest + 2) * EPSILON * size
        solve_directly(chain, min(direct, count), values)
        spent += len(order)
        if count > direct:
            for _ in range(_RELAXATIONS):
                checkpoint()
                spent += count // 4
                if relax(chain, count, values, 2, 0.0) == 1:
                    break
        direct = max(direct, spent // 100)


@kernel
def _sweep(
    table: Model, order: Ints, estimate: Estimate, accuracy: _Accuracy, chain: Chain, count: int
) -> tuple[int, int, int, float, float]:
    """One Bellman sweep in place, each cell's return to itself solved for, which appends equations to `chain`.

    Returns the equations now there, the cells that moved too far, those that changed action, the largest residual,
    and the largest sum of magnitudes in a backup.
    """
    values, policy, stop = estimate
    gamma, first, landing, probability = table.gamma, table.first, table.next, table.probability
    unsettled, switched, residual, largest = 0, 0, 0.0, 0.0
    for index in range(len(order)):
        cell = np.uint32(order[index])
        old, kept = values[cell], policy[cell]
        best = kept_value = stop[cell]
        choice = -1
        values[cell] = 0.0
        for action in range(table.actions):
            pair = np.uint32(cell * table.actions + action)
            future, away = 0.0, 0.0
            for outcome in range(first[pair], first[pair + np.uint32(1)]):
                future += probability[outcome] * values[landing[outcome]]
                away += probability[outcome] if landing[outcome] != cell else 0.0
            value = (table.mean_reward[pair] + gamma * future) / (1 - gamma + gamma * away)
            kept_value = value if action == kept else kept_value
            choice, best = (action, value) if value > best else (choice, best)
        shortfall = best - kept_value
        if shortfall <= accuracy.margin * (abs(best) + _TINY):
            choice, best = kept, kept_value
        if choice != kept or accuracy.margin == np.inf:
            shortfall = 0.0
        switched += choice != kept
        policy[cell] = choice

        term, reward, leaving, size = chain.first[count], best, 1.0, abs(best)
        if choice >= 0:
            pair = np.uint32(cell * table.actions + choice)
            reward, leaving, size = table.mean_reward[pair], 1 - gamma, abs(table.mean_reward[pair])
            for outcome in range(first[pair], first[pair + np.uint32(1)]):
                if landing[outcome] != cell:
                    weight = gamma * probability[outcome]
                    chain.next[term], chain.weight[term] = landing[outcome], weight
                    leaving += weight
                    size += weight * abs(values[landing[outcome]])
                    term += np.uint32(1)
        scale = 1 / leaving
        size *= scale
        values[cell] = best if abs(best) > _TINY else 0.0
        change = abs(best - old)
        allowed = max(min(accuracy.absolute, accuracy.relative * (size + _TINY)), _NOISE * size) + 2 * _TINY
        unsettled += change > allowed
        residual, largest = max(residual, change + shortfall), max(largest, size)
        if change > accuracy.listed * allowed:
            for written in range(chain.first[count], term):
                chain.weight[written] *= scale
            chain.cells[count], chain.reward[count] = cell, reward * scale
            chain.fade[count] = (1 - gamma) * scale if choice >= 0 else 1.0
            count += 1
            chain.first[count] = term
    return count, unsettled, switched, residual, largest
