"""Expected Sarsa (Zhao, Box 7.4).

q(s, a) ← q(s, a) + α [r + γ Σ π(a′|s′) q(s′, a′) − q(s, a)]
"""

from engine.algorithms.agent import (
    LEARNING,
    MOVING,
    best_value,
    choose,
    discount_after,
    exploration,
    has_work,
    last_move,
    learn,
    move,
    position,
)
from engine.algorithms.base import TEMPORAL_DIFFERENCE, Line, Task
from engine.algorithms.learner import ON_POLICY_SETTINGS, TEXTBOOK_CONTROL, Tabular, TabularLearner
from engine.algorithms.records import Did, Until
from engine.arrays import Record
from engine.jit.kernels import kernel
from engine.language import later
from engine.mdp.model import Model


@kernel
def _advance(model: Model, settings: Record, state: Tabular, until: Until) -> None:
    agent, q, clock = state.agent, state.q, state.agent.clock[0]
    while has_work(clock, until):
        epsilon = exploration(model, settings, clock)
        if clock.stage == MOVING:
            move(model, agent, choose(agent, q, position(model, settings, clock), epsilon))
            clock.stage = LEARNING
        else:
            made = last_move(agent)
            expected = (1 - epsilon) * best_value(q, made.next)
            for action in range(model.actions):
                expected += epsilon / model.actions * q[made.next, action]
            learn(settings, agent, Did.LEARN, q, made, made.reward, discount_after(model, made), expected)
            clock.stage = MOVING


class ExpectedSarsa(TabularLearner):
    name = "expected-sarsa"
    title = later("Expected Sarsa")
    group = TEMPORAL_DIFFERENCE
    summary = later("Sarsa with the next action averaged out, so that its targets are less noisy.")
    settings = ON_POLICY_SETTINGS
    textbook = TEXTBOOK_CONTROL
    on_policy = can_be_driven = True
    pseudocode = (
        Line(0, later("For each move:"), (Did.NOTHING,)),
        Line(1, later("Take a ε-greedily; see r, s′"), (Did.MOVE,)),
        Line(1, "q(s,a) ← q(s,a) + α [r + γ Σ π(a′|s′) q(s′,a′) − q(s,a)]", (Did.LEARN,)),
    )

    def advance(self, task: Task, state: Tabular, until: Until) -> None:
        _advance(task.mdp.model, task.record, state, until)
