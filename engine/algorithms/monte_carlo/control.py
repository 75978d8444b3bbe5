"""Monte Carlo control, with exploring starts and with ε-greedy actions (Zhao, Algorithms 5.2 and 5.3)."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from engine.algorithms.core.agent import Agent, current_state, exploration
from engine.algorithms.core.algorithm import Line, Task
from engine.algorithms.core.choosing import epsilon_greedy
from engine.algorithms.core.driver import after_each_move
from engine.algorithms.core.learner_settings import ALPHA, ALPHA_DECAY, EPSILON, EPSILON_DECAY, STARTS
from engine.algorithms.core.records import Tick
from engine.algorithms.core.settings import Settings, with_defaults
from engine.algorithms.core.tabular import OnPolicy, new_q
from engine.algorithms.monte_carlo.episodes import (
    BACKWARD_LINES,
    PLAIN_AVERAGE,
    RANDOM_FIRST_ACTION,
    VISIT_SETTINGS,
    MonteCarlo,
    backward_pass,
    horizon,
    new_episode,
    store_and_note_visit,
)
from engine.arrays import Array, Floats, Ints
from engine.language import later
from engine.mdp.model import MDP, Model


def update(q: Floats, s: int, a: int, r: float, later_return: float, alpha: float, gamma: float) -> tuple[float, float]:
    """α = 1/n gives the average of the returns."""
    G = r + gamma * later_return
    q[s, a] += alpha * (G - q[s, a])
    return later_return, G


class Arrays(NamedTuple):
    q: Floats
    episode: Array
    first_visits: Ints


def act(agent: Agent, own: Arrays) -> int:
    s = current_state(agent)
    is_exploring_start = agent.clock.t == 0 and agent.settings.random_first_action
    return epsilon_greedy(agent, own.q, s, 1.0 if is_exploring_start else exploration(agent))


_UPDATE_LINES = (
    *BACKWARD_LINES,
    Line(2, "q(s,a) ← q(s,a) + α [G − q(s,a)]", (Tick.RETURN,)),
    Line(2, later("Make π(s) greedy on q(s,·)"), (Tick.RETURN,)),
)


class _Control(MonteCarlo):
    loop = after_each_move(act, backward_pass(update), store=store_and_note_visit)

    def new_arrays(self, task: Task) -> Arrays:
        q = new_q(task)
        return Arrays(q, new_episode(task), first_visits=np.zeros(q.shape, np.int64))


class MCExploringStarts(_Control):
    name = "mc-exploring-starts"
    title = later("MC exploring starts")
    summary = later("Starts each episode from a random state and action, then acts greedily, and averages the returns.")
    settings = with_defaults(ALPHA, ALPHA_DECAY, *VISIT_SETTINGS, alpha=1.0, alpha_decay=4.0)
    textbook = PLAIN_AVERAGE
    pseudocode = (
        Line(0, later("For each episode:"), (Tick.NOTHING,)),
        Line(1, later("Pick any (s,a), then play by π"), (Tick.MOVE,)),
        *_UPDATE_LINES,
    )

    def horizon(self, model: Model) -> int:
        return horizon(model, plays_greedily=True)

    def constants(self, mdp: MDP, settings: Settings) -> Settings:
        return {**super().constants(mdp, settings), "random_first_action": True}


class MCEpsilonGreedy(_Control, OnPolicy):
    name = "mc-epsilon-greedy"
    title = later("MC ε-greedy")
    summary = later(
        "Explores with ε-greedy actions, and averages the returns. "
        "The tuned settings also use exploring starts; the textbook's begin at the start."
    )
    settings = (
        *with_defaults(ALPHA, ALPHA_DECAY, EPSILON, EPSILON_DECAY, alpha=1.0, alpha_decay=4.0, epsilon_decay=50.0),
        replace(STARTS, common=True),
        replace(RANDOM_FIRST_ACTION, common=True),
        *VISIT_SETTINGS,
    )
    textbook = PLAIN_AVERAGE | {"epsilon": 0.1, "visits": "every", "starts": "start", "random_first_action": False}
    pseudocode = (
        Line(0, later("For each episode:"), (Tick.NOTHING,)),
        Line(1, later("Play it ε-greedily"), (Tick.MOVE,)),
        *_UPDATE_LINES,
    )
