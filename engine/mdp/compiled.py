"""An MDP together with the world that it was compiled from. Solvers and learners take it as a plain MDP."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from engine.arrays import Floats, Ints, Mask
from engine.mdp.model import ITEM, MDP
from engine.world.layers import policy_rows
from engine.world.outcomes import Branch
from engine.world.rules import Position
from engine.world.world import World


@dataclass(frozen=True, eq=False)
class CompiledWorld(MDP):
    world: World
    is_state: Mask  # by row; not the end state

    @cached_property
    def states(self) -> Ints:
        """The row of each state of an export. The end state is there if something leads to it."""
        return np.flatnonzero(np.append(self.is_state[:-1], (self.model.next == self.space.end).any()))

    @property
    def has_given_policy(self) -> bool:
        return "policy" in self.world.layers

    def given_policy(self, epsilon: float = 0.0) -> Floats:
        """The painted one. Unpainted cells are uniform."""
        policy = self.uniform_policy()
        if self.has_given_policy:
            codes = self.space.by_state(self.world.layers["policy"], at_end=np.nan)
            painted = np.flatnonzero(~np.isnan(codes))
            policy[painted] = policy_rows(codes[painted], self.action_names)
        return (1 - epsilon) * policy + self.uniform_policy(total=epsilon) if epsilon else policy

    def branches(self, cell: Position, action: int, held: int = 0) -> list[Branch]:
        """A pair's outcomes as its own would give them: by cell, likeliest first, and without an item's reward."""
        world, model = self.world, self.model
        items = world.items
        # The nearest holding with which the agent can stand there.
        held |= items.holding([cell]) | (items.keys if world.is_door[cell] else 0)
        held = held & ~items.ending | items.holding([cell]) if items.ends_episode(held) else held
        pair = world.index(cell, held) * model.actions + action
        merged: dict[tuple[Position | None, float], float] = {}
        for entry in range(model.first[pair], model.first[pair + 1]):
            target = self.space.position(model.next[entry])
            reward = float(model.reward[entry])
            if model.event[entry] & ITEM:
                target = target or items.taken(items.ending & ~held)[0]
                is_key = items.holding([target]) & items.keys
                reward = round(reward - (world.rewards.key if is_key else world.rewards.coin), 12)
            merged[target, reward] = merged.get((target, reward), 0.0) + float(model.probability[entry])
        return sorted((Branch(chance, *key) for key, chance in merged.items()), key=lambda each: -each.probability)
