"""An MDP together with the world that it was compiled from. Solvers and learners take it as a plain MDP."""

from dataclasses import dataclass

from engine.arrays import Floats
from engine.mdp.model import MDP
from engine.world.world import World


@dataclass(frozen=True, eq=False)
class CompiledWorld(MDP):
    world: World

    @property
    def has_given_policy(self) -> bool:
        return "policy" in self.world.layers

    def given_policy(self, epsilon: float = 0.0) -> Floats:
        """The painted one. Unpainted cells are uniform."""
        policy = self.world.painted_policy()
        return (1 - epsilon) * policy + self.uniform_policy(total=epsilon) if epsilon else policy
