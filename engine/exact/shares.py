"""Where a policy spends its time: the distribution d that weights an approximation's errors (Zhao, Box 8.1)."""

from typing import Any

import numpy as np
lazy from scipy import sparse
lazy from scipy.sparse.linalg import splu

from engine.arrays import Floats, Ints
from engine.exact.iteration import Checkpoint
from engine.exact.judging import visited
from engine.exact.tables import following
from engine.mdp.model import MDP, Model

# That the policy can reach. The time of a direct solve grows faster than their number.
MAX_STATES = 100_000
_SHIFT, _SETTLED = 1e-7, 1e-8
_LEAST_ROUNDS, _MOST_ROUNDS = 4, 60
_NEGLIGIBLE = 1e-15
# Of a longer episode, the later steps count as the last half of these. Every usual period divides that half.
_STEPS_FOLLOWED = 10_080


def moves_on(model: Model) -> sparse.csr_array:
    """P of a table with one action, without the moves that end the episode."""
    chances = model.probability * model.can_act[model.next]
    return sparse.csr_array(
        (chances, model.next.astype(np.int64), model.first.astype(np.int64)), (len(model.can_act),) * 2
    )


def _spread_over(states: Ints, count: int) -> Floats:
    return np.bincount(states, minlength=count) / max(len(states), 1)


def stationary(mdp: MDP, policy: Floats) -> Floats | None:
    """The long-run share of time in each state, from the start. An episode that ends begins again.

    None if the policy reaches more than MAX_STATES.
    """
    shares = np.zeros(mdp.rows)
    if not len(mdp.model.starts):
        return shares
    states = np.flatnonzero(visited(mdp.model, policy > 0) & mdp.model.can_act)
    if len(states) > MAX_STATES:
        return None
    table = following(mdp.model, policy)
    sources = np.repeat(np.arange(mdp.rows), np.diff(table.first))
    endings = np.bincount(sources, table.probability * ~table.can_act[table.next], mdp.rows)[states]
    start = _spread_over(mdp.model.starts, mdp.rows)[states]
    # One more state, between an ending and the next start, keeps the matrix sparse.
    blocks: Any = [
        [moves_on(table)[states][:, states], sparse.csr_array(endings[:, None])],
        [sparse.csr_array(start[None]), None],
    ]
    chain: Any = sparse.block_array(blocks)
    # Its inverse is a discounted sum over all times, which also settles where the chain is periodic or falls apart.
    factors = splu(((1 + _SHIFT) * sparse.eye_array(len(states) + 1) - chain.T).tocsc(), "MMD_AT_PLUS_A")
    found = np.append(start, 0.0)
    for done in range(1, _MOST_ROUNDS):
        before, found = found, factors.solve(found)
        found /= found.sum()
        if done >= _LEAST_ROUNDS and abs(found - before).sum() < _SETTLED:
            break
    shares[states] = np.where(found > _NEGLIGIBLE, found, 0.0)[:-1]
    return shares / shares.sum()


def in_episodes(mdp: MDP, policy: Floats, starts: Ints, length: int, checkpoint: Checkpoint | None = None) -> Floats:
    """The share of moves made from each state, in episodes that begin at `starts` and are cut after `length`."""
    onward = moves_on(following(mdp.model, policy)).T.tocsr()
    now = _spread_over(starts, mdp.rows)
    total, at_half = np.zeros(mdp.rows), np.zeros(mdp.rows)
    for time in range(min(length, _STEPS_FOLLOWED)):
        if time % 64 == 0 and checkpoint:
            checkpoint()
        if time == _STEPS_FOLLOWED // 2:
            at_half = total.copy()
        total += now
        now = onward @ now
        if now.sum() < _NEGLIGIBLE:
            break
    else:
        total += (total - at_half) * max(length - _STEPS_FOLLOWED, 0) / (_STEPS_FOLLOWED // 2)
    return total / max(total.sum(), 1.0)
