"""Which cells lead to which. A set of pairs is a mask of shape [rows, actions]."""

from typing import NamedTuple

import numpy as np

from engine.arrays import Array, Ints, Mask
from engine.kernels import kernel
from engine.mdp.model import Model


class Search(NamedTuple):
    order: Ints  # the cells that can reach a target, nearest first
    steps: Ints  # by cell: the fewest steps that can take it there, or -1


def all_pairs(model: Model) -> Mask:
    return np.repeat(model.can_act, model.actions).reshape(-1, model.actions)


def search_back(model: Model, pairs: Mask, *targets: Mask) -> Search:
    """Breadth-first search against the arrows. A later set of targets is for the cells that reach no earlier one."""
    rows = len(model.can_act)
    newest, links = np.zeros(rows, np.uint32), np.empty((len(model.next) + 1, 2), np.uint32)
    _link(model.first, model.next, pairs, newest, links)
    order, steps = np.empty(rows, np.int64), np.full(rows, -1)
    found = 0
    for target in targets:
        found = _spread(newest, links, target, order, steps, found)
    return Search(order[:found], steps)


@kernel
def _link(first: Array, landing: Array, pairs: Mask, newest: Array, links: Array) -> None:
    """Gives each cell a linked list of those that lead to it. A link is (cell, older link), and link 0 is none."""
    count, actions = 0, pairs.shape[1]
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
        link, distance = newest[order[done]], steps[order[done]] + 1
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
        policy[cell], least = -1, np.inf
        for action in range(model.actions):
            if pairs[cell, action]:
                pair = cell * model.actions + action
                left, nearer = 0.0, False
                for outcome in range(model.first[pair], model.first[pair + 1]):
                    distance = steps[model.next[outcome]]
                    left += model.probability[outcome] * (lost if distance < 0 else distance)
                    nearer |= 0 <= distance < steps[cell]
                left += 0.0 if nearer else 2 * lost
                if left < least:
                    policy[cell], least = action, left * (1 - 1e-12)
