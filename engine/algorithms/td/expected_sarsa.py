"""Expected Sarsa (Zhao, Box 7.4)."""

from engine.algorithms.core.agent import Agent
from engine.algorithms.core.algorithm import Line
from engine.algorithms.core.choosing import action_count
from engine.algorithms.core.driver import Work, after_each_move
from engine.algorithms.core.learner_settings import ON_POLICY_SETTINGS, TEXTBOOK_CONTROL
from engine.algorithms.core.records import Tick
from engine.algorithms.core.tabular import OnPolicyTD, act_epsilon_greedily, from_the_move
from engine.algorithms.td import GROUP
from engine.arrays import Floats
from engine.language import later
from engine.mdp.model import is_allowed


def update(
    q: Floats, s: int, a: int, r: float, s_next: int, alpha: float, gamma: float, epsilon: float, agent: Agent
) -> tuple[float, float]:
    # Σ π(a′|s′) q(s′, a′), for the ε-greedy π.
    expected = (1 - epsilon) * max(q[s_next])
    share = epsilon / action_count(agent.model, s_next)
    for a_next in range(q.shape[1]):
        if is_allowed(agent.model, s_next, a_next):
            expected += share * q[s_next, a_next]
    target = r + gamma * expected
    q[s, a] += alpha * (target - q[s, a])
    return expected, target


class ExpectedSarsa(OnPolicyTD):
    name = "expected-sarsa"
    title = later("Expected Sarsa")
    group = GROUP
    summary = later("Sarsa with the next action averaged out, so that its targets are less noisy.")
    settings = ON_POLICY_SETTINGS
    textbook = TEXTBOOK_CONTROL
    pseudocode = (
        Line(0, later("For each move:"), (Tick.NOTHING,)),
        Line(1, later("Take a ε-greedily; see r, s′"), (Tick.MOVE,)),
        Line(1, "q(s,a) ← q(s,a) + α [r + γ Σ π(a′|s′) q(s′,a′) − q(s,a)]", (Tick.LEARN,)),
    )
    loop = after_each_move(act_epsilon_greedily, Work(from_the_move(update)))
