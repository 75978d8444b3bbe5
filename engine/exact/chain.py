"""A policy's linear equations, v = r + W v, for some of the cells: written by a Bellman sweep, then swept or solved."""

from typing import NamedTuple

import numpy as np
import scipy

from engine.arrays import Array, Floats
from engine.jit.kernels import kernel

# Banded elimination serves up to this many stored numbers and this much arithmetic; sparse LU takes the rest.
_BAND_SIZE = 500_000
_BAND_WORK = 60_000_000


class Chain(NamedTuple):
    """Equation i gives the value of `cells[i]`. Its terms are `first[i]` to `first[i + 1]` of `next` and `weight`."""

    cells: Array  # uint32
    first: Array  # uint32
    next: Array  # uint32; the cell itself only with weight 0
    weight: Floats
    reward: Floats
    fade: Floats  # 1 - the sum of the weights, found without subtracting
    lag: Floats  # the weight on cells later in the sweep, or that on earlier ones if it is less


def empty_chain(equations: int, terms: int) -> Chain:
    cells = np.empty(equations, np.uint32)
    first = np.zeros(equations + 1, np.uint32)
    return Chain(cells, first, np.empty(terms, np.uint32), np.empty(terms), *np.empty((3, equations)))


@kernel
def relax(
    chain: Chain, count: int, values: Floats, boost: float, sweeps: int, enough: float
) -> tuple[int, float, float]:
    """Sweeps the first `count` equations in place, at least twice, until no value moves by more than `enough`.

    Later cells are about to move much as this one does, so each step is lengthened by `boost` times its `lag`.
    Returns the sweeps made, and the largest move in the second and in the last.
    """
    done = 0
    second = 0.0
    moved = 0.0
    while done < 2 or (done < sweeps and moved > enough):
        moved = 0.0
        term = np.uint32(0)
        for row in range(count):
            value = chain.reward[row]
            while term < chain.first[row + 1]:
                value += chain.weight[term] * values[chain.next[term]]
                term += np.uint32(1)
            change = value - values[chain.cells[row]]
            moved = abs(change) if abs(change) > moved else moved
            values[chain.cells[row]] = value + boost * chain.lag[row] * change
        done += 1
        second = moved if done == 2 else second
    return done, second, moved


def solve_directly(chain: Chain, count: int, values: Floats) -> None:
    """Solves the first `count` equations, holding all other values fixed. Singular equations change nothing."""
    cells = chain.cells[:count]
    terms = int(chain.first[count])
    place = np.full(len(values), -1, np.int32)
    place[cells] = np.arange(count)
    columns, known, leak = np.empty(terms, np.int32), np.empty(count), np.empty(count)
    width = _separate(chain, place, values, columns, known, leak)
    if count * width <= _BAND_SIZE and count * width * width <= _BAND_WORK:
        _eliminate(chain, columns, known, leak, np.empty((count, width)), np.zeros(count), np.empty(count, np.uint64))
    else:
        rows = np.repeat(np.arange(count, dtype=np.int32), np.diff(chain.first[: count + 1]))
        inside = columns >= 0
        weights = scipy.sparse.csc_array(
            (chain.weight[:terms][inside], (rows[inside], columns[inside])), (count, count)
        )
        matrix = scipy.sparse.eye_array(count, format="csc") - weights
        try:
            # The diagonal dominates, so it needs no pivoting, and a symmetric ordering keeps the factors small.
            factors = scipy.sparse.linalg.splu(matrix, "MMD_AT_PLUS_A", 0.0, relax=1, panel_size=4)
        except RuntimeError:
            return
        known = factors.solve(known)
    if np.isfinite(known).all():
        values[cells] = known


@kernel
def _separate(chain: Chain, place: Array, values: Floats, columns: Array, known: Floats, leak: Floats) -> int:
    """Moves the terms of cells that are not solved for into `known` and `leak`. Returns the half-width of the band."""
    width = 0
    for row in range(len(known)):
        known[row] = chain.reward[row]
        leak[row] = chain.fade[row]
        for term in range(chain.first[row], chain.first[row + 1]):
            columns[term] = place[chain.next[term]]
            if columns[term] < 0:
                known[row] += chain.weight[term] * values[chain.next[term]]
                leak[row] += chain.weight[term]
            elif abs(columns[term] - row) > width:
                width = abs(columns[term] - row)
    return width


@kernel
def _eliminate(
    chain: Chain, columns: Array, known: Floats, leak: Floats, upper: Floats, line: Floats, reach: Array
) -> None:
    """Gaussian elimination after Grassmann, Taksar and Heyman, leaving the solution in `known`.

    Each pivot is the sum of what leaves its row, so nothing cancels and tiny values keep all their digits.
    `line` is the row in hand, by column. What remains of it goes into `upper`: `reach` numbers, from the next column.
    """
    one = np.uint64(1)
    for row in range(np.uint64(len(known))):
        begin, end = np.uint64(row), np.uint64(row + one)
        for term in range(chain.first[row], chain.first[row + one]):
            if columns[term] >= 0:
                column = np.uint64(columns[term])
                line[column] += chain.weight[term]
                begin = min(begin, column)
                end = max(end, column + one)
        value = known[row]
        lost = leak[row]
        for earlier in range(np.uint64(begin), row):
            share = line[earlier]
            if share:
                value = value + share * known[earlier]
                lost = lost + share * leak[earlier]
                line[earlier] = 0.0
                for ahead in range(reach[earlier]):
                    line[earlier + one + ahead] += share * upper[earlier, ahead]
                end = max(end, earlier + one + reach[earlier])
        pivot = lost
        line[row] = 0.0
        reach[row] = end - row - one
        for ahead in range(reach[row]):
            pivot += line[row + one + ahead]
        for ahead in range(reach[row]):
            upper[row, ahead] = line[row + one + ahead] / pivot
            line[row + one + ahead] = 0.0
        known[row], leak[row] = value / pivot, lost / pivot
    for solved in range(len(known) - 1, -1, -1):
        value = known[solved]
        for ahead in range(reach[solved]):
            value += upper[solved, ahead] * known[np.uint64(solved) + one + ahead]
        known[solved] = value
