"""The route that a policy takes."""

import numpy as np

from engine.arrays import Floats, Ints, Mask
from engine.jit.kernels import kernel
from engine.mdp.model import MDP, Model


def likely_path(mdp: MDP, policy: Ints, values: Floats, start: int) -> Ints:
    """The cells from `start` under one action a cell (-1 for none), taking the likeliest outcome of each.

    Where that would go round in a circle but slips lead on to a goal, the path takes those slips.
    """
    path = np.empty(mdp.rows, np.int64)
    for backtrack in (True, False):
        if length := _walk(
            mdp.model, policy, values, mdp.is_goal, start, backtrack, np.zeros(mdp.rows, np.bool_), path
        ):
            break
    return np.compress(path[:length] != mdp.space.end, path)


@kernel
def _walk(
    model: Model, policy: Ints, values: Floats, is_goal: Mask, start: int, backtrack: bool, seen: Mask, path: Ints
) -> int:
    path[0] = start
    length = 1
    while length and not is_goal[path[length - 1]]:
        cell = path[length - 1]
        seen[cell] = True
        chosen = -1
        likeliest = (0.0, 0.0)
        if policy[cell] >= 0:
            pair = cell * model.actions + policy[cell]
            for outcome in range(model.first[pair], model.first[pair + 1]):
                to = np.int64(model.next[outcome])
                rank = (np.floor(model.probability[outcome] * 1e6 + 0.5), np.inf if is_goal[to] else values[to])
                if not (backtrack and seen[to]) and (chosen < 0 or rank > likeliest):
                    chosen = int(to)
                    likeliest = rank
        if chosen >= 0 and not seen[chosen]:
            path[length] = chosen
            length += 1
        elif backtrack:
            length -= 1
        else:
            break
    return length
