"""Sarsa and Q-learning with q̂(s, a) = φ(s)ᵀw_a (Zhao, section 8.3).

They have no fixed point in general, so they are measured against q*.
"""

from dataclasses import replace

from engine.algorithms.core.agent import Agent
from engine.algorithms.core.algorithm import Line
from engine.algorithms.core.driver import Work, after_each_move
from engine.algorithms.core.learner_settings import AUTOMATIC_LENGTH, EPSILON, EPSILON_DECAY, STARTS
from engine.algorithms.core.records import Tick
from engine.algorithms.core.settings import Settings, with_defaults
from engine.algorithms.linear.features import FEATURES, ORDER, Features, estimate, nudge
from engine.algorithms.linear.learner import (
    INITIAL_SPREAD,
    STEP_SETTINGS,
    LinearLearner,
    act_epsilon_greedily,
    from_the_move,
    q_at,
)
from engine.arrays import Floats
from engine.language import later
from engine.mdp.model import MDP

_SETTINGS = with_defaults(
    FEATURES,
    ORDER,
    *STEP_SETTINGS,
    EPSILON,
    EPSILON_DECAY,
    replace(
        AUTOMATIC_LENGTH,
        help=later(
            "An episode is cut off after this many moves. Automatic: 10, or 100 if episodes begin at the start."
        ),
    ),
    STARTS,
    INITIAL_SPREAD,
    features="tiles",
    alpha_decay=200.0,
)
_TEXTBOOK: Settings = frozendict(
    features="fourier", order=5, alpha=0.001, epsilon=0.1, starts="start", episode_length=500, initial_spread=1.0
)


def sarsa(
    w: Floats, phi: Features, s: int, a: int, r: float, s_next: int, a_next: int, alpha: float, gamma: float
) -> tuple[float, float]:
    q_next = estimate(w[a_next], phi, s_next)
    target = r + gamma * q_next
    nudge(w[a], phi, s, alpha * (target - estimate(w[a], phi, s)))
    return q_next, target


def q_learning(
    w: Floats,
    phi: Features,
    q_row: Floats,
    s: int,
    a: int,
    r: float,
    s_next: int,
    alpha: float,
    gamma: float,
    agent: Agent,
) -> tuple[float, float]:
    q_at(agent, w, phi, q_row, s_next)
    best_next = max(q_row[0])
    target = r + gamma * best_next
    nudge(w[a], phi, s, alpha * (target - estimate(w[a], phi, s)))
    return best_next, target


class _Control(LinearLearner):
    textbook = _TEXTBOOK

    def episode_length(self, mdp: MDP, settings: Settings) -> int:
        return int(settings["episode_length"]) or (10 if settings["starts"] == "anywhere" else 100)


class LinearSarsa(_Control):
    name = "sarsa-linear"
    title = later("Linear Sarsa")
    summary = later("Sarsa with a row of weights for each action, in place of the table.")
    settings = with_defaults(*_SETTINGS, epsilon=0.1, epsilon_decay=2000.0)
    needs_next_action = True
    pseudocode = (
        Line(0, later("For each move:"), (Tick.NOTHING,)),
        Line(1, later("Take a; see r, s′"), (Tick.MOVE,)),
        Line(1, later("Choose a′ ε-greedily in s′"), (Tick.LEARN,)),
        Line(1, "w ← w + α [r + γ q(s′,a′) − q(s,a)] φ(s,a)", (Tick.LEARN,)),
    )
    loop = after_each_move(act_epsilon_greedily, Work(from_the_move(sarsa)))


class LinearQLearning(_Control):
    name = "q-learning-linear"
    title = later("Linear Q-learning")
    summary = later("Q-learning with a row of weights for each action. Off-policy, it can diverge.")
    settings = _SETTINGS
    pseudocode = (
        Line(0, later("For each move:"), (Tick.NOTHING,)),
        Line(1, later("Take a ε-greedily; see r, s′"), (Tick.MOVE,)),
        Line(1, "w ← w + α [r + γ max q(s′,·) − q(s,a)] φ(s,a)", (Tick.LEARN,)),
    )
    loop = after_each_move(act_epsilon_greedily, Work(from_the_move(q_learning)))
