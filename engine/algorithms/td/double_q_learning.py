"""Double Q-learning (Sutton & Barto, section 6.7).

One table picks the next action and the other values it, so a lucky estimate does not confirm itself.
"""

from typing import NamedTuple

from engine.algorithms.core.agent import Agent, LearnerState
from engine.algorithms.core.algorithm import Line, Task, Wording
from engine.algorithms.core.chance import below
from engine.algorithms.core.choosing import greedy
from engine.algorithms.core.driver import Work, after_each_move
from engine.algorithms.core.learner_settings import CONTROL_SETTINGS, TEXTBOOK_CONTROL
from engine.algorithms.core.records import Tick
from engine.algorithms.core.settings import with_defaults
from engine.algorithms.core.tabular import TabularLearner, act_epsilon_greedily, applying, new_q, one_move
from engine.algorithms.td import GROUP
from engine.arrays import Floats, Record
from engine.language import later, tr


def update(
    q1: Floats, q2: Floats, s: int, a: int, r: float, s_next: int, alpha: float, gamma: float, agent: Agent
) -> tuple[float, float]:
    q_next = q2[s_next, greedy(agent.clock, q1, s_next)]
    target = r + gamma * q_next
    q1[s, a] += alpha * (target - q1[s, a])
    return q_next, target


class Arrays(NamedTuple):
    q: Floats  # the mean of the two
    q1: Floats
    q2: Floats


class Roles(NamedTuple):
    q1: Floats
    q2: Floats


apply_update = applying(update)


def learn(agent: Agent, own: Arrays, move: Record) -> None:
    roles = Roles(own.q1, own.q2) if below(agent.clock, 2) else Roles(own.q2, own.q1)
    apply_update(agent, roles, Tick.LEARN, move, one_move(agent, move))
    own.q[move.s, move.a] = (own.q1[move.s, move.a] + own.q2[move.s, move.a]) / 2


class DoubleQLearning(TabularLearner):
    name = "double-q-learning"
    title = later("Double Q-learning")
    group = GROUP
    summary = later("Keeps two tables, one to pick the next action and one to value it, so noise does not inflate q.")
    # Each table gets half of the updates, so both schedules are slower.
    settings = with_defaults(*CONTROL_SETTINGS, alpha_decay=150.0, epsilon_decay=2000.0)
    textbook = TEXTBOOK_CONTROL
    wording = Wording(note=later("This is one of the two tables. The grid shows their mean."))
    pseudocode = (
        Line(0, later("For each move:"), (Tick.NOTHING,)),
        Line(1, later("Take a ε-greedily on q₁ + q₂; see r, s′"), (Tick.MOVE,)),
        Line(1, later("Toss a coin for which table is q₁"), (Tick.LEARN,)),
        Line(1, "a′ ← argmax q₁(s′,·)", (Tick.LEARN,)),
        Line(1, "q₁(s,a) ← q₁(s,a) + α [r + γ q₂(s′,a′) − q₁(s,a)]", (Tick.LEARN,)),
    )
    loop = after_each_move(act_epsilon_greedily, Work(learn))

    def new_arrays(self, task: Task) -> Arrays:
        return Arrays(q=new_q(task), q1=new_q(task), q2=new_q(task))

    def value_tables(self, own: Arrays) -> list[Floats]:
        return list(own)

    def caption(self, task: Task, state: LearnerState) -> str:
        return tr("The mean of q₁ and q₂, at ε = {epsilon:.3g}", epsilon=self.epsilon(task, state))
