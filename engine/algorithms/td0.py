"""TD(0) prediction (Zhao, section 7.1).

v(s) ← v(s) + α [r + γ v(s′) − v(s)]
"""

from collections.abc import Mapping
from typing import ClassVar

from engine.algorithms.agent import LEARNING, MOVING, discount_after, follow, has_work, last_move, learn, move, position
from engine.algorithms.base import TEMPORAL_DIFFERENCE, Line, Task
from engine.algorithms.learner import ALPHA, ALPHA_DECAY, EPISODE_LENGTH, INITIAL_VALUE, STARTS, Tabular, TabularLearner
from engine.algorithms.records import Did, Until
from engine.algorithms.settings import Value
from engine.arrays import Record
from engine.jit.kernels import kernel
from engine.language import later
from engine.mdp.model import Model


@kernel
def _advance(model: Model, settings: Record, state: Tabular, until: Until) -> None:
    agent, v, clock = state.agent, state.q, state.agent.clock[0]
    while has_work(clock, until):
        if clock.stage == MOVING:
            move(model, agent, follow(clock, state.policy, position(model, settings, clock)))
            clock.stage = LEARNING
        else:
            made = last_move(agent)
            learn(settings, agent, Did.LEARN, v, made, made.reward, discount_after(model, made), v[made.next, 0])
            clock.stage = MOVING


class TD0(TabularLearner):
    name = "td0"
    title = later("TD(0)")
    group = TEMPORAL_DIFFERENCE
    summary = later("Estimates the painted policy's values after every move, from the reward and the next estimate.")
    settings = (ALPHA, ALPHA_DECAY, EPISODE_LENGTH, STARTS, INITIAL_VALUE)
    textbook: ClassVar[Mapping[str, Value]] = {"alpha": 0.1, "starts": "start", "episode_length": 1000}
    predicts = draws_policy = updates_state_values = can_be_driven = True
    pseudocode = (
        Line(0, later("For each move:"), (Did.NOTHING,)),
        Line(1, later("Take a by π; see r, s′"), (Did.MOVE,)),
        Line(1, "v(s) ← v(s) + α [r + γ v(s′) − v(s)]", (Did.LEARN,)),
    )

    def advance(self, task: Task, state: Tabular, until: Until) -> None:
        _advance(task.mdp.model, task.record, state, until)
