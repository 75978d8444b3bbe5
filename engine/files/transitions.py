"""The MDP as others want it: only states are numbered, equal outcomes are merged, and absorbing states loop."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from engine.arrays import Array, Floats, Ints, Mask
from engine.mdp.compiled import CompiledWorld

# Outcomes worked on at a time. It bounds the memory that an export needs.
_BLOCK_OUTCOMES = 100_000


class Block(NamedTuple):
    """The outcomes of some states, ordered by pair, then next state, then reward."""

    pair: Ints  # place among these states * actions + action
    probability: Floats
    next: Ints
    reward: Floats


def ranked(values: Array) -> tuple[Array, Ints]:
    """The distinct values, and each value's place among them. With few of them this beats `return_inverse`."""
    distinct = np.unique(values)
    return distinct, distinct.searchsorted(values)


class Transitions:
    def __init__(self, mdp: CompiledWorld) -> None:
        self.mdp = mdp
        self.actions = mdp.model.actions
        self.rows = mdp.states
        self.count = len(self.rows)
        self.is_terminal: Mask = ~mdp.model.can_act[self.rows]
        self.state_of = np.zeros(mdp.rows, np.int64)
        self.state_of[self.rows] = np.arange(self.count)

    def start(self) -> Floats:
        starts = self.mdp.model.starts
        chances = np.zeros(self.count)
        chances[self.state_of[starts]] = 1 / max(len(starts), 1)
        return chances

    def positions(self, states: Ints | slice = slice(None)) -> Ints:
        """Each state's row and column; -1, -1 for the end state."""
        return self.mdp.space.positions(self.rows[states]).T

    def allowed(self) -> Mask | None:
        """None if no action is ruled out."""
        return self.mdp.model.allowed[self.rows] if len(self.mdp.model.allowed) else None

    def holdings(self, states: Ints | slice = slice(None)) -> Ints:
        """The end state holds nothing."""
        space = self.mdp.space
        return self.rows[states] // space.cells % space.layers

    def mean_rewards(self) -> Floats:
        return self.mdp.model.mean_reward.reshape(-1, self.actions)[self.rows]

    def spans(self) -> Iterator[Ints]:
        """All the states, a block's worth at a time."""
        outcomes = len(self.mdp.model.next) + self.count * self.actions
        step = max(1, _BLOCK_OUTCOMES * self.count // outcomes)
        return (np.arange(first, min(first + step, self.count)) for first in range(0, self.count, step))

    def block(self, states: Ints, by_reward: bool = True) -> Block:
        """Without `by_reward`, outcomes with the same next state merge, and rewards are zero."""
        model = self.mdp.model
        pairs = (self.rows[states, None] * self.actions + np.arange(self.actions)).ravel()
        first = model.first[pairs].astype(np.int64)
        counts = model.first[pairs + 1] - first
        entries = np.repeat(first - (counts.cumsum() - counts), counts) + np.arange(counts.sum())
        loops = np.flatnonzero(counts == 0)

        pair = np.append(np.repeat(np.arange(len(pairs)), counts), loops)
        probability = np.append(model.probability[entries], np.ones(len(loops)))
        following = np.append(self.state_of[model.next[entries]], states[loops // self.actions])
        # Adding zero turns -0.0 into 0.0.
        reward = np.append(model.reward[entries], np.zeros(len(loops))) * by_reward + 0.0

        rewards, rank = ranked(reward)
        key = (pair * self.count + following) * len(rewards) + rank
        order = key.argsort(kind="stable")
        heads = np.flatnonzero(np.diff(key[order], prepend=-1))
        merged = np.minimum(np.add.reduceat(probability[order], heads), 1.0)
        kept = order[heads][merged > 0]
        return Block(pair[kept], merged[merged > 0], following[kept], reward[kept])

    def as_lists(self, states: Ints) -> list[list[list[tuple[float, int, float, bool]]]]:
        """`P[s][a]` in Gymnasium's layout."""
        block = self.block(states)
        columns = (block.probability, block.next, block.reward, self.is_terminal[block.next])
        outcomes = list(zip(*(column.tolist() for column in columns), strict=True))
        bounds = block.pair.searchsorted(np.arange(len(states) * self.actions + 1)).tolist()
        by_pair = [outcomes[first:last] for first, last in pairwise(bounds)]
        return [by_pair[first : first + self.actions] for first in range(0, len(by_pair), self.actions)]
