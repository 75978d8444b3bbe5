"""Sarsa (Zhao, Algorithm 7.1). At a fixed ε it converges to the q of the best ε-greedy policy."""

from typing import ClassVar

from engine.algorithms.core.algorithm import Line
from engine.algorithms.core.driver import Work, after_each_move
from engine.algorithms.core.learner_settings import ON_POLICY_SETTINGS, TEXTBOOK_CONTROL
from engine.algorithms.core.records import Tick
from engine.algorithms.core.settings import Setting
from engine.algorithms.core.tabular import OnPolicyTD, act_epsilon_greedily, from_the_move
from engine.algorithms.td import GROUP
from engine.arrays import Floats
from engine.language import later


def update(
    q: Floats, s: int, a: int, r: float, s_next: int, a_next: int, alpha: float, gamma: float
) -> tuple[float, float]:
    q_next = q[s_next, a_next]
    target = r + gamma * q_next
    q[s, a] += alpha * (target - q[s, a])
    return q_next, target


class Sarsa(OnPolicyTD):
    name = "sarsa"
    title = later("Sarsa")
    group = GROUP
    summary = later("Learns the values of the policy that it follows, exploration included, from s, a, r, s′, a′.")
    settings: ClassVar[tuple[Setting, ...]] = ON_POLICY_SETTINGS
    textbook = TEXTBOOK_CONTROL
    pseudocode: ClassVar[tuple[Line, ...]] = (
        Line(0, later("For each move:"), (Tick.NOTHING,)),
        Line(1, later("Take a; see r, s′"), (Tick.MOVE,)),
        Line(1, later("Choose a′ ε-greedily in s′"), (Tick.LEARN,)),
        Line(1, "q(s,a) ← q(s,a) + α [r + γ q(s′,a′) − q(s,a)]", (Tick.LEARN,)),
    )
    loop = after_each_move(act_epsilon_greedily, Work(from_the_move(update)))
    needs_next_action = True
