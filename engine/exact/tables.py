"""Evaluation and ε-greedy control as plain optimal control of another table, so that one solver serves all three.

The tables made here hold mean rewards only: their `reward` and `event` are empty.
"""

import numpy as np

from engine.arrays import Array, Floats, Ints, Mask
from engine.jit.kernels import kernel
from engine.mdp.model import MDP, Model

# A mean reward this far below its terms is what rounding left of zero. At γ = 1 its sign would decide an infinity.
_CANCELLED = 1e-14


def following(model: Model, policy: Floats) -> Model:
    """The table whose only action is to follow `policy`."""
    return _mixed(model, np.array(policy, np.float64, order="C"), 0.0, 1)


def exploring(mdp: MDP, epsilon: float) -> Model:
    """The table in which an action is, with chance ε, replaced by a random one."""
    return _mixed(mdp.model, mdp.uniform_policy(total=epsilon), 1.0 - epsilon, mdp.model.actions)


def _mixed(model: Model, policy: Floats, own: float, actions: int) -> Model:
    rows = len(model.can_act)
    first, mean_reward = np.zeros(rows * actions + 1, np.uint32), np.zeros(rows * actions)
    room = len(model.next)
    while True:
        chances, cells = np.empty(room), np.empty(room, np.uint32)
        count = _mix(model, policy, own, first, chances, cells, mean_reward, np.full(rows, -1))
        if count <= room:
            return model._replace(
                actions=actions,
                first=first,
                probability=chances[:count],
                next=cells[:count],
                reward=np.empty(0),
                event=np.empty(0, np.uint8),
                mean_reward=mean_reward,
                allowed=np.empty((0, actions), bool),
            )
        room = count


@kernel
def _mix(
    model: Model, policy: Floats, own: float, first: Array, chances: Floats, cells: Array, means: Floats, slot: Ints
) -> int:
    """Action a becomes `own` of itself plus the policy's row. Writes what there is room for, and returns the count."""
    actions = len(means) // len(slot)
    count = 0
    for cell in range(len(slot)):
        for action in range(actions):
            begin = count
            mean = 0.0
            size = 0.0
            for taken in range(model.actions):
                share = policy[cell, taken] + (own if taken == action else 0.0)
                if share == 0:
                    continue
                pair = cell * model.actions + taken
                mean += share * model.mean_reward[pair]
                for outcome in range(model.first[pair], model.first[pair + 1]):
                    landing = model.next[outcome]
                    chance = share * model.probability[outcome]
                    size += chance * abs(model.reward[outcome])
                    if slot[landing] < begin:
                        slot[landing] = count
                        if count < len(cells):
                            cells[count] = landing
                            chances[count] = 0.0
                        count += 1
                    if slot[landing] < len(cells):
                        chances[slot[landing]] += chance
            means[cell * actions + action] = mean if abs(mean) > _CANCELLED * size else 0.0
            first[cell * actions + action + 1] = count
    return count


def expected(model: Model, values: Floats | Mask) -> Floats:
    """Σ p(s'|s,a) v(s') for every pair, as [rows, actions]."""
    means = np.empty(len(model.mean_reward))
    _fill_expected(model.first, model.probability, model.next, values.astype(np.float64), means)
    return means.reshape(-1, model.actions)


@kernel
def _fill_expected(first: Array, probability: Floats, landing: Array, values: Floats, means: Floats) -> None:
    for pair in range(len(means)):
        total = 0.0
        for outcome in range(first[pair], first[pair + 1]):
            total += probability[outcome] * values[landing[outcome]]
        means[pair] = total


def rewards(model: Model) -> Floats:
    """The mean rewards, as [rows, actions]."""
    return model.mean_reward.reshape(-1, model.actions)


def with_rewards(model: Model, paid: Floats) -> Model:
    return model._replace(mean_reward=paid.ravel())


def part(model: Model, cells: Ints, pairs: Mask) -> Model:
    """The table of some cells, in ascending order, which their `pairs` never leave. Other pairs get no outcomes."""
    chosen = (cells[:, None] * model.actions + np.arange(model.actions)).ravel()
    begins = model.first[chosen].astype(np.int64)
    counts = (model.first[chosen + 1] - begins) * pairs[cells].ravel()
    first = np.append(0, counts.cumsum())
    outcomes = np.repeat(begins - first[:-1], counts) + np.arange(first[-1])
    return model._replace(
        first=first.astype(np.uint32),
        probability=model.probability[outcomes],
        next=np.searchsorted(cells, model.next[outcomes]).astype(np.uint32),
        mean_reward=model.mean_reward[chosen],
        can_act=model.can_act[cells],
        acting=np.arange(len(cells)),
    )
