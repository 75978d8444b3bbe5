"""Choosing an action. A q holds -∞ for an action outside A(s), so that no maximum can take it."""

import numpy as np

from engine.algorithms.core.agent import NO_ACTION, Agent, unsigned
from engine.algorithms.core.chance import below, draw, uniform
from engine.arrays import Floats, Record
from engine.mdp.bellman import TIE, tie_floor
from engine.mdp.model import Model


def greedy(clock: Record, q: Floats, row: int) -> int:
    """A best action. Ties are broken at random."""
    floor = tie_floor(q, row)
    ties = chosen = 0
    for a in range(q.shape[1]):
        is_best = int(q[row, a] >= floor)
        ties += is_best
        chosen = a if is_best else chosen
    if ties > 1:
        skip = below(clock, ties)
        for a in range(q.shape[1]):
            skip -= int(q[row, a] >= floor)
            if skip < 0:
                return a
    return chosen


def action_count(model: Model, s: int) -> int:
    """|A(s)|"""
    return int(model.allowed[s].sum()) if len(model.allowed) else model.actions


def any_action(model: Model, s: int, roll: float) -> int:
    """The action that lies that share of the way through A(s)."""
    count = action_count(model, s)
    place = min(int(roll * count), count - 1)
    if count < model.actions:
        for a in range(model.actions):
            place += int(a <= place and not model.allowed[s, a])
    return place


def driven_or_random(agent: Agent, q: Floats, row: int, s: int, epsilon: float) -> int:
    """The first half of an ε-greedy choice: NO_ACTION where it is to be greedy. `q[row]` is of state s."""
    clock = agent.clock
    if clock.driven_action != NO_ACTION:
        return int(clock.driven_action)
    roll = uniform(clock)
    if roll >= epsilon:
        clock.explored = False
        return NO_ACTION
    a = any_action(agent.model, s, roll / epsilon)
    clock.explored = q[row, a] < tie_floor(q, row)
    return a


def epsilon_greedy(agent: Agent, q: Floats, s: int, epsilon: float) -> int:
    a = driven_or_random(agent, q, s, s, epsilon)
    if a != NO_ACTION:
        return a
    # The favourite is nearly always still the best. The processor can go on with it while that is being checked.
    row = unsigned(s)
    favourite = agent.favourites[row]
    first = second = -np.inf
    size = 0.0
    for value in q[row]:
        second = max(second, min(first, value))
        first = max(first, value)
        size += abs(value)
    if second >= q[row, favourite] - TIE * size:
        favourite = agent.favourites[row] = greedy(agent.clock, q, s)
    return int(favourite)


def by_given_policy(agent: Agent, s: int) -> int:
    return draw(agent.clock, agent.given_policy[s], 0, agent.model.actions)
