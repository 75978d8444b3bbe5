"""Value iteration's synchronous sweep, for large worlds, in a form that the processor does several cells at a time.

Most cells of a grid have the same outcomes as many others, only shifted. Such cells form a batch, and each term of the
backup is worked out for the whole batch in one loop. The operations and their order are those of `lookahead`, so the
numbers are the same to the last bit.
"""

from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from engine.algorithms.planning.plan import Plan
from engine.arrays import Array, Floats, Ints
from engine.jit.kernels import kernel
from engine.mdp.bellman import best_lookahead
from engine.mdp.model import MDP, Model

# States are regrouped only within sections of this many, so a sweep can stop in reading order at any section's end.
SECTION = 16384
LEAST_STATES = 4096
_LARGEST_BATCH = 256
_SMALLEST_BATCH = 12
_MARK_BITS = 2**48 - 1


class Batches(NamedTuple):
    cells: Array  # uint32: the acting cells but the last, whose backup is recorded; alike ones are side by side
    sizes: Array  # of the batch that begins at each place
    # Room to work in.
    shifts: Ints
    next_values: Floats  # a row for each shift
    future: Floats
    best: Floats


_grouped: WeakKeyDictionary[MDP, tuple[Array, Array]] = WeakKeyDictionary()


def batches_of(mdp: MDP, most_outcomes: int) -> Batches:
    if mdp not in _grouped:
        _grouped[mdp] = _group(mdp.model)
    next_values = np.empty((most_outcomes, _LARGEST_BATCH))
    future, best = np.zeros((2, _LARGEST_BATCH))
    return Batches(*_grouped[mdp], np.empty(most_outcomes, np.int64), next_values, future, best)


def _group(model: Model) -> tuple[Array, Array]:
    cells = model.acting[:-1].astype(np.uint32)
    marks, sizes = np.empty((2, len(cells)), np.uint16)
    for first in range(0, len(cells), SECTION):
        section = slice(first, first + SECTION)
        _mark(model, cells[section], marks[section])
        # Cells with few of their kind stay in reading order, which is the order of the model in memory.
        is_common = np.bincount(marks[section])[marks[section]] >= _SMALLEST_BATCH
        cells[section] = cells[section][(marks[section] * is_common).argsort(kind="stable")]
        _measure(model, cells[section], sizes[section])
    return cells, sizes


@kernel
def _mark(model: Model, cells: Array, marks: Array) -> None:
    """Alike cells get equal marks, and others seldom do."""
    for place, cell in enumerate(cells):
        mark = 0
        for pair in range(cell * model.actions, (cell + 1) * model.actions):
            mark = (31 * mark + int(model.mean_reward[pair] * 65521)) & _MARK_BITS
            for outcome in range(model.first[pair], model.first[pair + 1]):
                mark = (31 * mark + _shift(model, cell, outcome) + int(model.probability[outcome] * 65521)) & _MARK_BITS
        marks[place] = mark % 65521


@kernel
def _measure(model: Model, cells: Array, sizes: Array) -> None:
    first = 0
    for place in range(len(cells)):
        if place - first == _LARGEST_BATCH or not _are_alike(model, cells[first], cells[place]):
            first = place
        sizes[place] = 1
        sizes[first] = place - first + 1


def _shift(model: Model, cell: int, outcome: int) -> int:
    return int(np.int64(model.next[outcome]) - np.int64(cell))


def _are_alike(model: Model, one: int, other: int) -> bool:
    apart = np.int64(model.first[other * model.actions]) - np.int64(model.first[one * model.actions])
    for action in range(model.actions):
        pair, twin = one * model.actions + action, other * model.actions + action
        if model.mean_reward[pair] != model.mean_reward[twin] or model.first[pair + 1] + apart != model.first[twin + 1]:
            return False
        for outcome in range(model.first[pair], model.first[pair + 1]):
            same_move = _shift(model, one, outcome) == _shift(model, other, int(outcome + apart))
            if not same_move or model.probability[outcome] != model.probability[outcome + apart]:
                return False
    return True


def back_up_sections(model: Model, batches: Batches | None, plan: Plan, last_tick: int) -> int:
    """Backs up whole sections in batches. Gives the tick up to which single backups must follow."""
    if batches is None:
        return last_tick
    clock = plan.clock[0]
    while clock.cursor < len(batches.cells):
        first = clock.cursor
        stop = min(first - first % SECTION + SECTION, len(batches.cells))
        if first % SECTION or clock.ticks + stop - first >= last_tick:
            return int(min(last_tick, clock.ticks + stop - first))
        delta = _back_up_section(model, batches, first, stop, plan.previous, plan.values)
        clock.delta = max(delta, clock.delta) if first else delta
        clock.ticks += stop - first
        clock.cursor = stop
    return last_tick


def _back_up_section(model: Model, batches: Batches, first: int, stop: int, source: Floats, values: Floats) -> float:
    """Backs up the states `model.acting[first:stop]`, and gives the largest change."""
    delta = 0.0
    while first < stop:
        cells = batches.cells[first : first + batches.sizes[first]]
        if len(cells) < _SMALLEST_BATCH:
            cells = cells[:1]
            batches.best[0] = best_lookahead(model, source, cells[0])
        else:
            _back_up_batch(model, batches, cells, source)
        for index in range(len(cells)):
            delta = max(delta, abs(batches.best[index] - values[cells[index]]))
            values[cells[index]] = batches.best[index]
        first += len(cells)
    return delta


def _back_up_batch(model: Model, batches: Batches, cells: Array, source: Floats) -> None:
    known = 0
    future = batches.future
    best = batches.best
    best[:] = -np.inf
    for pair in range(cells[0] * model.actions, (cells[0] + 1) * model.actions):
        reward = model.mean_reward[pair]
        stop = int(model.first[pair + 1])
        # Three outcomes a pass: a move and its two slips.
        for outcome in range(model.first[pair], stop, 3):
            p, v, known = _term(model, batches, cells, source, outcome, stop, known)
            p2, v2, known = _term(model, batches, cells, source, outcome + 1, stop, known)
            p3, v3, known = _term(model, batches, cells, source, outcome + 2, stop, known)
            if outcome + 3 < stop:
                for i in range(len(cells)):
                    future[i] = future[i] + p * v[i] + p2 * v2[i] + p3 * v3[i]
            else:
                for i in range(len(cells)):
                    q = reward + model.gamma * (future[i] + p * v[i] + p2 * v2[i] + p3 * v3[i])
                    # One statement: split in two, it compiles to a loop of half the speed.
                    future[i], best[i] = 0.0, q if q > best[i] else best[i]


def _term(
    model: Model, batches: Batches, cells: Array, source: Floats, outcome: int, stop: int, known: int
) -> tuple[float, Floats, int]:
    """An outcome's probability (0 from `stop` on), each cell's next value, and how many shifts have been fetched."""
    if outcome >= stop:
        return 0.0, batches.next_values[0], known
    shift = _shift(model, cells[0], outcome)
    row = 0
    while row < known and batches.shifts[row] != shift:
        row += 1
    next_values = batches.next_values[row]
    if row == known:
        batches.shifts[row] = shift
        for i in range(len(cells)):
            next_values[i] = source[np.uint64(np.int64(cells[i]) + shift)]
    return model.probability[outcome], next_values, max(known, row + 1)
