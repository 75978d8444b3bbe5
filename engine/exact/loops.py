"""What can be earned at γ = 1 by never ending: the loops that pay, and those that break even.

A loop's *gain* is its long-run reward a step. Where the best gain is 0 the rewards are differences of a *bias* h,
r(s, a) = h(s) - E h(s'), so a policy that stays there earns h(s) less the long-run mean of h, if that has a limit.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import scipy

from engine.arrays import Floats, Ints, Mask
from engine.exact.discounted import solve_discounted
from engine.exact.graph import (
    all_pairs,
    cells_of,
    confined,
    end_components,
    pairs_of,
    route_to,
    search_back,
    transitions,
)
from engine.exact.iteration import Checkpoint
from engine.exact.tables import expected, part, rewards, with_rewards
from engine.mdp.model import Model

# A gain within this share of the loop's largest reward counts as 0.
_ZERO_GAIN = 1e-11
# Finding the best loop whose sums do not oscillate is a search, of at most this many candidates.
_CANDIDATES = 200
_IMPROVEMENTS = 2000
_PATIENT_GAMMA = 1 - 1e-7


@dataclass
class Loops:
    """Three partial policies, by cell, with -1 outside their loops."""

    paying: Ints  # earns +∞
    level: Ints  # gains 0, though its sums may oscillate
    resting: Ints  # earns `rest`
    rest: Floats  # -∞ where no loop has a total
    doubtful: Mask  # where the arithmetic or the search gave out


class _Loop(NamedTuple):
    gain: float
    tolerance: float
    bias: Floats
    policy: Ints
    members: Mask  # the cells that the policy keeps returning to
    share: Floats  # of its time, by cell


def find_loops(table: Model, checkpoint: Checkpoint) -> Loops:
    rows = len(table.can_act)
    paid = rewards(table)
    pairs = all_pairs(table)
    nowhere = np.zeros(rows, np.bool_)
    loops = Loops(np.full(rows, -1), np.full(rows, -1), np.full(rows, -1), np.full(rows, -np.inf), nowhere.copy())
    if (free := pairs & (paid == 0)).any():
        free = confined(table, free, ~table.can_act)
        idle = cells_of(free)
        loops.rest[idle] = 0.0
        loops.resting[idle] = free[idle].argmax(axis=1)
    repeatable = (paid > 0) & (expected(table, ~table.can_act) == 0)
    if not repeatable.any() or not (repeatable & confined(table, pairs, nowhere)).any():
        return loops

    # A loop that pays and never charges needs no arithmetic.
    checkpoint()
    harmless, labels = end_components(table, pairs & (paid >= 0))
    payers = cells_of(harmless & repeatable)
    members = np.isin(labels, labels[payers])
    loops.paying[members] = route_to(table, harmless, payers)[members]
    loops.paying[payers] = (harmless & repeatable)[payers].argmax(axis=1)

    checkpoint()
    pairs, labels = end_components(table, pairs)
    for cells in _groups(labels, cells_of(pairs & repeatable) & ~np.isin(labels, labels[payers])):
        checkpoint()
        _judge(part(table, cells, pairs), cells, loops, checkpoint)
    return loops


def _groups(labels: Ints, marked: Mask) -> Iterator[Ints]:
    """The cells of each label that some marked cell has."""
    cells = np.flatnonzero(np.isin(labels, labels[marked]))
    cells = cells[np.argsort(labels[cells], kind="stable")]
    if len(cells):
        yield from np.split(cells, np.flatnonzero(np.diff(labels[cells])) + 1)


def _pairs(group: Model) -> Mask:
    return np.diff(group.first).reshape(-1, group.actions) > 0


def _judge(group: Model, cells: Ints, loops: Loops, checkpoint: Checkpoint) -> None:
    """Enters an end component with rewards of both signs into `loops`."""
    checkpoint()
    drift = _drift(group, checkpoint)
    if (drift <= -1).all():
        return
    if (gaining := confined(group, drift >= 1, ~group.can_act)).any():
        payers = cells_of(gaining)
        loops.paying[cells] = np.where(payers, gaining.argmax(axis=1), route_to(group, _pairs(group), payers))
        return
    best = _best_loop(group, checkpoint, enough=0.0)
    if best is None:
        loops.doubtful[cells] = True
    elif best.gain > best.tolerance:
        loops.paying[cells] = best.policy
    elif best.gain >= -best.tolerance:
        slack = best.bias[:, None] - rewards(group) - expected(group, best.bias)
        tight, labels = end_components(group, _pairs(group) & (slack <= 4 * best.tolerance))
        level = cells_of(tight)
        loops.level[cells[level]] = tight[level].argmax(axis=1)
        for inner in _groups(labels, cells_of(tight & (rewards(group) != 0))):
            _find_rest(part(group, inner, tight), cells[inner], best.bias[inner], loops, checkpoint)


def _drift(group: Model, checkpoint: Checkpoint) -> Floats:
    """r(s, a) + E h(s') - h(s), in units of the least gain that counts, with barely discounted values for h.

    Whatever h is, a loop's gain is the mean of this over its pairs. So its signs settle all but the close cases.
    """
    paid = np.where(_pairs(group), rewards(group), -np.inf)
    largest = np.abs(rewards(group)[_pairs(group)]).max()
    patient = with_rewards(group, paid)._replace(gamma=_PATIENT_GAMMA)
    values, _ = solve_discounted(patient, 100 * largest, checkpoint)
    noise = _ZERO_GAIN * largest + 1e-13 * np.abs(values).max()
    drift: Floats = (paid + expected(group, values) - values[:, None]) / noise
    return drift


def _find_rest(group: Model, cells: Ints, bias: Floats, loops: Loops, checkpoint: Checkpoint) -> None:
    """Among loops that all gain 0, finds the one with the lowest mean bias whose sums converge."""
    waiting = [(group, np.arange(len(cells)))]
    highest = -np.inf
    tried = 0
    while waiting:
        table, places = waiting.pop()
        pairs = _pairs(table)
        if len(table.next) == pairs.sum():
            continue  # Without chance, the only loops that converge are the free ones, which are known.
        tried += 1
        loop = _best_loop(with_rewards(table, np.repeat(-bias[places], table.actions)), checkpoint, enough=np.inf)
        if loop is None or tried > _CANDIDATES:
            loops.doubtful[cells] = True
            return
        if loop.gain <= highest + loop.tolerance:
            continue
        if _converges(table, loop):
            highest = loop.gain
            members = cells[places[loop.members]]
            worth = bias[places[loop.members]] + loop.gain
            taken = worth >= loops.rest[members] - loop.tolerance
            loops.rest[members[taken]] = worth[taken]
            loops.resting[members[taken]] = loop.policy[loop.members][taken]
        elif pairs.sum() > loop.members.sum():
            # Any other loop lacks one of this one's pairs.
            for cell in np.flatnonzero(loop.members):
                checkpoint()
                others = pairs.copy()
                others[cell, loop.policy[cell]] = False
                others, labels = end_components(table, others)
                waiting += [(part(table, inner, others), places[inner]) for inner in _groups(labels, cells_of(others))]


def _converges(group: Model, loop: _Loop) -> bool:
    """Whether a loop of gain 0 has a mean reward of 0 in every phase of its period."""
    pairs = pairs_of(loop.policy, group.actions) & loop.members[:, None]
    steps = search_back(group, pairs, np.arange(len(pairs)) == loop.members.argmax()).steps
    source, target = transitions(group, pairs).nonzero()
    period = np.gcd.reduce(steps[target] + 1 - steps[source])
    paid = rewards(group)[pairs]
    by_phase = np.bincount(steps[loop.members] % period, loop.share[loop.members] * paid)
    return bool(period == 1 or np.abs(by_phase).max() <= _ZERO_GAIN * np.abs(paid).max())


def _best_loop(group: Model, checkpoint: Checkpoint, enough: float) -> _Loop | None:
    """Average-reward policy iteration on an end component, until the gain is the best or clearly above `enough`.

    None if floating point cannot tell.
    """
    pairs = _pairs(group)
    places = np.arange(len(group.can_act))
    paid = np.where(pairs, rewards(group), -np.inf)
    largest = np.abs(paid[pairs]).max()
    switched = places == paid.max(axis=1).argmax()
    policy = np.where(switched, paid.argmax(axis=1), route_to(group, pairs, switched))
    for _ in range(_IMPROVEMENTS):
        checkpoint()
        recurrent, labels = end_components(group, pairs_of(policy, group.actions))
        closed = cells_of(recurrent)
        # A loop with a changed action gains more than the one before.
        anchor = (closed & switched if (closed & switched).any() else closed).argmax()
        members = labels == labels[anchor]
        if (closed & ~members).any():
            policy = np.where(members, policy, route_to(group, pairs, members))

        # gain + h = r + P h with h(anchor) = 0, so the anchor's column is free to hold the gain.
        moves = transitions(group, pairs_of(policy, group.actions))
        matrix = scipy.sparse.csc_array(scipy.sparse.eye_array(len(places)) - moves)
        ones = scipy.sparse.csc_array(np.ones((len(places), 1)))
        try:
            factors = scipy.sparse.linalg.splu(scipy.sparse.hstack([matrix[:, places != anchor], ones], format="csc"))
        except RuntimeError:
            return None
        solved = factors.solve(paid[places, policy])
        gain = solved[-1]
        bias = np.insert(solved[:-1], anchor, 0.0)
        tolerance = _ZERO_GAIN * largest + 1e-14 * np.abs(bias).max()
        if not tolerance <= 1e-6 * largest:
            return None
        q = paid + expected(group, bias)
        switched = q.max(axis=1) > q[places, policy] + tolerance
        if gain > enough + tolerance or not switched.any():
            share = factors.solve(1.0 * (places == places[-1]), "T")
            return _Loop(gain, tolerance, bias, policy, members, share)
        policy = np.where(switched, q.argmax(axis=1), policy)
    return None
