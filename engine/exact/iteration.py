"""Modified policy iteration, in place, in an order that carries news from the rewards outward.

A round is a Bellman sweep of the cells that have had news, which also writes down the greedy equations of those that
move; a direct solve of the first of these, where the loops that sweeps are slow on lie; and a few cheap sweeps of all
of them. The directly solved part grows with the work spent, so at worst this becomes plain policy iteration.
"""

from collections.abc import Callable

import numpy as np

from engine.arrays import Ints
from engine.exact.backups import EPSILON, KEEP_POLICY, NOISE, Accuracy, Estimate, Margin, News, Swept, back_up, tell
from engine.exact.chain import Chain, empty_chain, relax, solve_directly
from engine.exact.graph import predecessors
from engine.exact.ordered import Ordered, Spans, in_order
from engine.mdp.model import Model

Checkpoint = Callable[[], object]

# Undiscounted worlds up to this many cells are solved directly as a whole.
CLASSROOM = 2600
# Each cell is solved to this share of its own size, so that its arrows are right where values are tiny, and ties tie.
_FINE = 2e-13
# Terms handled between two checkpoints.
_SLICE = 2_000_000
_NEWSWORTHY = 0.3
_FIRST_DIRECT = 200
_RELAXATIONS = 24
_BOOST = 0.8
# Work is counted in cheap updates of one equation.
_BACKUP_WORK, _DIRECT_WORK, _ROUND_WORK = 8, 600, 20_000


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
    ordered, widest = in_order(table, order, _spans(len(order), len(table.next), checkpoint))
    renumbered = Estimate(estimate.values[order], estimate.policy[order], estimate.stop[order])
    accuracy = Accuracy(tolerance, np.inf if margin == KEEP_POLICY else _FINE, _NEWSWORTHY, margin or Margin())
    chain = empty_chain(len(order), min(len(table.next), widest * len(order)))
    last = _rounds(ordered, renumbered, accuracy, chain, table.gamma < 1, checkpoint)
    estimate.values[order], estimate.policy[order] = renumbered.values, renumbered.policy
    return last.residual + (widest + 2) * EPSILON * last.size


def _rounds(
    table: Ordered, estimate: Estimate, accuracy: Accuracy, chain: Chain, discounted: bool, checkpoint: Checkpoint
) -> Swept:
    values = estimate.values
    cells = len(estimate.values)
    # While most cells move, backing up all of them is cheaper than tracking which need it.
    news = everyone = News(
        values.copy(), np.empty(cells, bool), np.zeros(cells, np.uint32), np.empty((0, 2), np.uint32)
    )
    tracked: News | None = None
    # Undiscounted, a value that overshot could make a free loop look best, and the slow loops can be anywhere.
    boost, all_or_none = (_BOOST, False) if discounted else (0.0, cells <= CLASSROOM)
    direct, least_direct = (cells, 0) if all_or_none else (4 * _FIRST_DIRECT, _FIRST_DIRECT)
    credit = 0
    stalled = 0
    highest = -np.inf
    slow = True
    while True:
        affordable = credit >= min(direct, cells) * _DIRECT_WORK
        whole = cells <= _FIRST_DIRECT or (affordable and direct >= cells)
        if whole or news is everyone:
            news = everyone
            news.stale.fill(True)
        wanted = accuracy._replace(newsworthy=-1.0) if whole else accuracy
        swept = back_up(table, estimate, news, wanted, chain, _spans(cells, len(table.next), checkpoint))
        if whole:
            # Policy iteration only ever raises values. When it stops doing so, floating point has no more to give.
            total = float(values.sum())
            boost = 0.0
            stalled = 0 if total > highest and swept.switched else stalled + (1 if swept.switched else 15)
            highest = max(highest, total + NOISE * abs(total))
        if swept.cells == cells and (not swept.unsettled or stalled >= 60):
            return swept
        if not swept.unsettled:
            news = everyone  # The proof needs a sweep of every cell.
            continue
        count = swept.written
        if 2 * count > cells:
            news = everyone
        elif news is everyone:
            news = tracked = tracked or _tracking(table, everyone)
            tell(news, chain.cells[:count])

        solved = min(direct if whole or affordable else least_direct if slow else 0, count)
        if affordable:
            credit = 0
            direct = 4 * direct if 8 * direct < cells else cells
        if solved:
            checkpoint()
            solve_directly(chain, solved, values)
        work = swept.cells * _BACKUP_WORK + _ROUND_WORK
        if solved < count:
            checkpoint()
            # Exact values are wasted on a policy that is about to change.
            enough = swept.residual * (1e-2 if 20 * swept.switched > swept.cells else 1e-6)
            sweeps, second, last = relax(chain, count, values, boost, _RELAXATIONS, enough)
            work = work + sweeps * count
            slow = last > second / 5
            boost /= 2 if last > second else 1  # Plain sweeps never make the moves grow.
            if all_or_none and sweeps == _RELAXATIONS and last > second / 3 and 100 * swept.switched <= cells:
                credit = cells * _DIRECT_WORK  # The policy is nearly found, and sweeps would crawl to its values.
        credit += work if slow else work // 10


def _tracking(table: Ordered, news: News) -> News:
    pairs = np.ones((len(news.told), table.actions), bool)
    return News(news.told, news.stale, *predecessors(table.first, table.next, pairs))


def _spans(cells: int, terms: int, checkpoint: Checkpoint) -> Spans:
    length = max(_SLICE * cells // terms, 1)
    for begin in range(0, cells, length):
        checkpoint()
        yield begin, min(begin + length, cells)
