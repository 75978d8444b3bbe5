"""What n-step methods share: an entry is updated n moves after its visit, from those moves' rewards."""

from typing import Any

from engine.algorithms.core.agent import Agent, discounted_rewards, ends_episode, step_of
from engine.algorithms.core.driver import Hook, Work
from engine.algorithms.core.records import Tick
from engine.algorithms.core.settings import Setting
from engine.algorithms.core.tabular import Rule, Sample, applying
from engine.arrays import Record
from engine.language import later

N = Setting(
    "n", later("Steps n"), later("How many real rewards go into each target."), default=2, low=1, high=1000, common=True
)


def store(agent: Agent, own: Any, move: Record) -> None:
    """`own.last_moves` has n places. The move of time t is at t % n."""
    own.last_moves[move.t % len(own.last_moves)] = move


def _updates_due(agent: Agent, own: Any, move: Record) -> int:
    """When an episode is over, its last moves are updated from fewer than n rewards."""
    n = len(own.last_moves)
    moves_made = move.t + 1
    return int(min(n, moves_made) if ends_episode(move) else moves_made >= n)


def n_moves_later(rule: Rule, first_of_all: Hook[None]) -> Work:
    """The rule's (s, a) is of n moves ago, its r is r₁ + γ r₂ + … + γⁿ⁻¹ rₙ, and its gamma is γⁿ."""
    apply_update = applying(rule)

    def learn(agent: Agent, own: Any, move: Record) -> None:
        n = len(own.last_moves)
        moves_made = move.t + 1
        if agent.clock.cursor == 0:
            first_of_all(agent, own, move)
        first = max(moves_made - n, 0) + agent.clock.cursor
        rewards, discount = discounted_rewards(agent, own.last_moves, first, moves_made)
        oldest = own.last_moves[first % n]
        sample = Sample(rewards, move.s_next, 0.0 if move.terminated else discount, 0.0)
        apply_update(agent, own, Tick.LEARN, oldest, sample).step = step_of(agent, oldest)

    return Work(learn, times=_updates_due)
