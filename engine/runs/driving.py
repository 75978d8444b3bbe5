"""An episode that the user drives, move by move."""

import numpy as np

from engine.algorithms.core.learner_settings import MAX_EPISODE_LENGTH
from engine.algorithms.core.records import MOVE, newest
from engine.arrays import Array, Floats
from engine.mdp.compiled import CompiledWorld
from engine.runs.run import NEW_EPISODE, Run


def returns(rewards: Floats, gamma: float) -> Floats:
    """G_t = R_{t+1} + γ G_{t+1} for each move so far."""
    totals = np.zeros(len(rewards) + 1)
    for time in reversed(range(len(rewards))):
        totals[time] = rewards[time] + gamma * totals[time + 1]
    return totals[:-1]


def walker(mdp: CompiledWorld, seed: int) -> Run:
    """Samples the moves when no learner is to learn from them."""
    return Run(mdp, "td0", {"episode_length": MAX_EPISODE_LENGTH}, seed)


class Drive:
    def __init__(self, run: Run) -> None:
        self.run = run
        self.moves: Array = np.empty(0, MOVE)
        self._begin()

    @property
    def is_over(self) -> bool:
        return bool(self.run.clock.s < 0)

    @property
    def agent(self) -> int | None:
        return None if self.is_over else int(self.run.clock.s)

    def _begin(self) -> None:
        self.run.drive(NEW_EPISODE)
        self.moves = self.moves[:0]

    def take(self, action: int) -> None:
        """After the episode has ended, any action begins the next one. One outside A(s) does nothing."""
        if action == NEW_EPISODE or self.is_over:
            self._begin()
        elif self.run.mdp.allowed[self.run.clock.s, action]:
            self.run.drive(action)
            self.moves = np.append(self.moves, newest(self.run.state.moves, self.run.count("steps"), 1))
