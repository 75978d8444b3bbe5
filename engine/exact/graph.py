"""Which cells lead to which. A set of pairs is a mask of shape [rows, actions]."""

from functools import reduce
from typing import NamedTuple

import numpy as np
import scipy

from engine.arrays import Array, Ints, Mask
from engine.jit.kernels import kernel
from engine.mdp.model import Model


class Search(NamedTuple):
    order: Ints  # the cells that can reach a target, nearest first
    steps: Ints  # by cell: the fewest steps that can take it there, or -1


def all_pairs(model: Model) -> Mask:
    return np.repeat(model.can_act, model.actions).reshape(-1, model.actions)


def cells_of(pairs: Mask) -> Mask:
    """The cells that have a pair. Several times faster than `any` along so short an axis."""
    return reduce(np.logical_or, pairs.T, np.zeros(len(pairs), np.bool_))


def pairs_of(policy: Ints, actions: int) -> Mask:
    chosen: Mask = policy[:, None] == np.arange(actions)
    return chosen


def search_back(model: Model, pairs: Mask, *targets: Mask) -> Search:
    """Breadth-first search against the arrows. A later set of targets is for the cells that reach no earlier one."""
    rows = len(model.can_act)
    newest, links = predecessors(model.first, model.next, pairs)
    order = np.empty(rows, np.int64)
    steps = np.full(rows, -1)
    found = 0
    for target in targets:
        found = _spread(newest, links, target, order, steps, found)
    return Search(order[:found], steps)


def predecessors(first: Array, landing: Array, pairs: Mask) -> tuple[Array, Array]:
    """For each cell, a linked list of those that lead to it: its newest link, and every link as (cell, older link).

    Link 0 ends a list.
    """
    newest = np.zeros(len(pairs), np.uint32)
    links = np.empty((len(landing) + 1, 2), np.uint32)
    _link(first, landing, pairs, newest, links)
    return newest, links


@kernel
def _link(first: Array, landing: Array, pairs: Mask, newest: Array, links: Array) -> None:
    count = 0
    actions = pairs.shape[1]
    for cell in range(len(pairs)):
        before = count
        for action in range(actions):
            if pairs[cell, action]:
                for outcome in range(first[cell * actions + action], first[cell * actions + action + 1]):
                    older = newest[landing[outcome]]
                    if older <= before:
                        count += 1
                        links[count, 0], links[count, 1] = cell, older
                        newest[landing[outcome]] = count


@kernel
def _spread(newest: Array, links: Array, target: Mask, order: Ints, steps: Ints, found: int) -> int:
    done = found
    # Starting beyond all earlier distances makes a step toward a later target look worse than any of them.
    base = steps[order[found - 1]] + 1 if found else 0
    for cell in range(len(target)):
        if target[cell] and steps[cell] < 0:
            order[found], steps[cell] = cell, base
            found += 1
    while done < found:
        link = newest[order[done]]
        distance = steps[order[done]] + 1
        done += 1
        while link:
            source, link = links[link, 0], links[link, 1]
            if steps[source] < 0:
                order[found], steps[source] = source, distance
                found += 1
    return found


def route(model: Model, pairs: Mask, steps: Ints) -> Ints:
    """For each cell, of its pairs that can bring it nearer, the one that leaves the fewest steps on average.

    Following these arrives for certain, unless a pair can lead to a cell with no way there. -1 where there is no pair.
    """
    policy = np.empty(len(steps), np.int64)
    _fill_route(model, pairs, steps, policy)
    return policy


@kernel
def _fill_route(model: Model, pairs: Mask, steps: Ints, policy: Ints) -> None:
    lost = float(len(steps))
    for cell in range(len(steps)):
        policy[cell] = -1
        least = np.inf
        for action in range(model.actions):
            if pairs[cell, action]:
                pair = cell * model.actions + action
                left = 0.0
                nearer = False
                for outcome in range(model.first[pair], model.first[pair + 1]):
                    distance = steps[model.next[outcome]]
                    left += model.probability[outcome] * (lost if distance < 0 else distance)
                    nearer |= 0 <= distance < steps[cell]
                left += 0.0 if nearer else 2 * lost
                if left < least:
                    policy[cell] = action
                    least = left * (1 - 1e-12)


def route_to(model: Model, pairs: Mask, target: Mask) -> Ints:
    return route(model, pairs, search_back(model, pairs, target).steps)


def reaching(model: Model, pairs: Mask, target: Mask) -> Mask:
    """The cells from which the target can be reached, if only by luck."""
    return search_back(model, pairs, target).steps >= 0 if target.any() else target


def surely_reaching(model: Model, pairs: Mask, target: Mask) -> Mask:
    """The cells from which some policy reaches the target with probability 1."""
    moving = pairs & _crossing(model, np.arange(len(pairs)))
    while True:
        moving = confined(model, moving, target)
        arrives = reaching(model, moving, target)
        if not moving[~arrives].any():
            return arrives
        moving[~arrives] = False


def confined(model: Model, pairs: Mask, exits: Mask) -> Mask:
    """The most of these pairs with which the agent can go on for ever, or until it lands on one of the exits."""
    kept = pairs.copy()
    alive = cells_of(kept) | exits
    _peel(model, *predecessors(model.first, model.next, kept), kept, exits, alive, np.empty(len(kept), np.int64))
    return kept


@kernel
def _peel(model: Model, newest: Array, links: Array, pairs: Mask, exits: Mask, alive: Mask, dead: Ints) -> None:
    waiting = 0
    for cell in range(len(alive)):
        dead[waiting] = cell
        waiting += not alive[cell]
    while waiting:
        waiting -= 1
        lost = dead[waiting]
        link = newest[lost]
        while link:
            source = np.int64(links[link, 0])
            link = links[link, 1]
            remains = exits[source]
            for action in range(model.actions):
                pair = source * model.actions + action
                for outcome in range(model.first[pair], model.first[pair + 1]):
                    pairs[source, action] &= model.next[outcome] != lost
                remains |= pairs[source, action]
            if alive[source] and not remains:
                alive[source] = False
                dead[waiting] = source
                waiting += 1


def end_components(model: Model, pairs: Mask) -> tuple[Mask, Ints]:
    """The largest groups of cells in which the agent can stay for ever, visiting all: their pairs, and cell labels."""
    rows = len(pairs)
    # Standing still is set aside, or it would keep each cell alive and the groups would shrink a layer a round.
    moving = pairs & _crossing(model, np.arange(rows))
    standing = pairs & ~moving
    while True:
        moving = confined(model, moving, np.zeros(rows, np.bool_))
        graph = transitions(model, moving)
        labels = scipy.sparse.csgraph.connected_components(graph, connection="strong")[1].astype(np.int64)
        leaving = moving & _crossing(model, labels)
        if not leaving.any():
            return moving | standing, labels
        moving &= ~leaving


def transitions(model: Model, pairs: Mask) -> scipy.sparse.csr_array:
    """The chances from cell to cell, summed over the pairs: a policy's P, if there is one pair a cell."""
    used = np.repeat(pairs.ravel(), np.diff(model.first))
    first = np.append(0, used.cumsum())[model.first[:: model.actions]]
    matrix = scipy.sparse.csr_array((model.probability[used], model.next[used], first), (len(pairs), len(pairs)))
    matrix.sum_duplicates()
    return matrix


def _crossing(model: Model, labels: Ints) -> Mask:
    """The pairs that can lead to a cell with another label."""
    crosses = np.zeros((len(labels), model.actions), np.bool_)
    _fill_crossing(model, labels, crosses)
    return crosses


@kernel
def _fill_crossing(model: Model, labels: Ints, crosses: Mask) -> None:
    for cell in range(len(labels)):
        for action in range(model.actions):
            pair = cell * model.actions + action
            for outcome in range(model.first[pair], model.first[pair + 1]):
                crosses[cell, action] |= labels[model.next[outcome]] != labels[cell]
