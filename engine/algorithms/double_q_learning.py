"""Double Q-learning (Sutton & Barto, section 6.7).

    q₁(s, a) ← q₁(s, a) + α [r + γ q₂(s′, argmax q₁(s′, ·)) − q₁(s, a)]     or the same with 1 and 2 exchanged

One table picks the next action and the other values it, so a lucky estimate does not confirm itself.
"""

import numpy as np

from engine.algorithms.agent import (
    LEARNING,
    MOVING,
    choose,
    discount_after,
    exploration,
    greedy,
    has_work,
    last_move,
    learn,
    move,
    position,
)
from engine.algorithms.base import TEMPORAL_DIFFERENCE, Line, Task
from engine.algorithms.chance import below
from engine.algorithms.learner import CONTROL_SETTINGS, TEXTBOOK_CONTROL, Tabular, TabularLearner
from engine.algorithms.records import Did, Until
from engine.algorithms.settings import with_defaults
from engine.arrays import Floats, Record
from engine.jit.kernels import kernel
from engine.language import later, tr
from engine.mdp.model import Model


@kernel
def _advance(model: Model, settings: Record, state: Tabular, until: Until) -> None:
    """`work` is q₁ above q₂, and `q` their mean."""
    agent, mean, clock = state.agent, state.q, state.agent.clock[0]
    first, second = state.work[: len(mean)], state.work[len(mean) :]
    while has_work(clock, until):
        if clock.stage == MOVING:
            cell = position(model, settings, clock)
            move(model, agent, choose(agent, mean, cell, exploration(model, settings, clock)))
            clock.stage = LEARNING
        else:
            made = last_move(agent)
            picker, judge = (first, second) if below(clock, 2) else (second, first)
            bootstrap = judge[made.next, greedy(clock, picker, made.next)]
            learn(settings, agent, Did.LEARN, picker, made, made.reward, discount_after(model, made), bootstrap)
            mean[made.cell, made.action] = (first[made.cell, made.action] + second[made.cell, made.action]) / 2
            clock.stage = MOVING


class DoubleQLearning(TabularLearner):
    name = "double-q-learning"
    title = later("Double Q-learning")
    group = TEMPORAL_DIFFERENCE
    summary = later("Keeps two tables, one to pick the next action and one to value it, so noise does not inflate q.")
    # Each table gets half of the updates, so both schedules are slower.
    settings = with_defaults(CONTROL_SETTINGS, {"alpha_decay": 150.0, "epsilon_decay": 2000.0})
    textbook = TEXTBOOK_CONTROL
    can_be_driven = True
    shows_mean_of_two = True
    pseudocode = (
        Line(0, later("For each move:"), (Did.NOTHING,)),
        Line(1, later("Take a ε-greedily on q₁ + q₂; see r, s′"), (Did.MOVE,)),
        Line(1, later("Toss a coin for which table is q₁"), (Did.LEARN,)),
        Line(1, "a′ ← argmax q₁(s′,·)", (Did.LEARN,)),
        Line(1, "q₁(s,a) ← q₁(s,a) + α [r + γ q₂(s′,a′) − q₁(s,a)]", (Did.LEARN,)),
    )

    def new_work(self, task: Task) -> Floats:
        return np.full((2 * task.mdp.rows, task.mdp.model.actions), float(task.settings["initial_value"]))

    def adapt(self, before: Task, task: Task, state: Tabular) -> Tabular:
        old_mean = state.q.copy()
        state = super().adapt(before, task, state)
        state.work[np.tile(state.q != old_mean, (2, 1))] = task.settings["initial_value"]
        return state

    def advance(self, task: Task, state: Tabular, until: Until) -> None:
        _advance(task.mdp.model, task.record, state, until)

    def caption(self, task: Task, state: Tabular) -> str:
        return tr("The mean of q₁ and q₂, at ε = {epsilon:.3g}", epsilon=self.epsilon(task, state))
