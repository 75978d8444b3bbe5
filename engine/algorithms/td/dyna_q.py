"""Dyna-Q (Sutton & Barto, section 8.2): Q-learning that also learns from a model of what it has seen.

    q(s, a) ← q(s, a) + α [r + γ max q(s′, ·) − q(s, a)]        `update` in q_learning.py

The book's model is each pair's last outcome, which is right only where moves are certain. Here it is the last few.
"""

from typing import Any, ClassVar, NamedTuple

import numpy as np

from engine.algorithms.core.agent import Agent, LearnerState
from engine.algorithms.core.algorithm import Line, Task
from engine.algorithms.core.chance import below
from engine.algorithms.core.driver import Work, after_each_move
from engine.algorithms.core.learner import BY_UPDATE
from engine.algorithms.core.learner_settings import CONTROL_SETTINGS, TEXTBOOK_CONTROL
from engine.algorithms.core.records import MOVE, Tick
from engine.algorithms.core.settings import Setting
from engine.algorithms.core.tabular import TabularLearner, act_epsilon_greedily, new_q, one_move
from engine.algorithms.td import MODELS
from engine.algorithms.td.q_learning import apply_update
from engine.arrays import Array, Floats, Ints, Record
from engine.language import later

_MOST_REMEMBERED = 1_000_000
PLANNING_STEPS = Setting(
    "planning_steps",
    later("Planning steps"),
    later("Updates from the model after each move."),
    default=5,
    low=0,
    high=1000,
    common=True,
)


class Arrays(NamedTuple):
    q: Floats
    outcomes: Array  # by pair, its newest moves
    tries: Ints  # by pair, how many it has had; -1 for one that is from an older world
    tried_pairs: Ints  # the first `clock.stored` are those that have had any


def learn(agent: Agent, own: Any, move: Record) -> None:
    apply_update(agent, own, Tick.LEARN, move, one_move(agent, move))
    pair = move.s * agent.model.actions + move.a
    if own.tries[pair] == 0:
        own.tried_pairs[agent.clock.stored] = pair
        agent.clock.stored += 1
    tries = max(own.tries[pair], 0)
    own.outcomes[pair, tries % own.outcomes.shape[1]] = move
    own.tries[pair] = tries + 1


def recalled(agent: Agent, own: Any) -> Record:
    """Any remembered move of any pair that has one."""
    pair = own.tried_pairs[below(agent.clock, agent.clock.stored)]
    kept = min(abs(own.tries[pair]), own.outcomes.shape[1])
    return own.outcomes[pair, below(agent.clock, kept)]


def plan(agent: Agent, own: Arrays, _: Record) -> None:
    remembered = recalled(agent, own)
    apply_update(agent, own, Tick.PLAN, remembered, one_move(agent, remembered))


def planning_steps(agent: Agent, own: Any, _: Record) -> int:
    return int(agent.settings.planning_steps)


class DynaQ(TabularLearner):
    name = "dyna-q"
    title = later("Dyna-Q")
    group = MODELS
    summary = later("Q-learning that remembers what each action did, and practises on that model between real moves.")
    settings: ClassVar[tuple[Setting, ...]] = (
        PLANNING_STEPS,
        *CONTROL_SETTINGS,
        Setting(
            "model_depth",
            later("Outcomes kept"),
            later("How many of each pair's newest outcomes the model draws from. Large worlds keep fewer."),
            default=100,
            low=1,
            high=10_000,
        ),
    )
    textbook = TEXTBOOK_CONTROL | {"model_depth": 1}
    step_sizes = BY_UPDATE
    pseudocode: ClassVar[tuple[Line, ...]] = (
        Line(0, later("For each move:"), (Tick.NOTHING,)),
        Line(1, later("Take a ε-greedily; see r, s′"), (Tick.MOVE,)),
        Line(1, "q(s,a) ← q(s,a) + α [r + γ max q(s′,·) − q(s,a)]", (Tick.LEARN,)),
        Line(1, later("Remember r, s′ in the model of (s,a)"), (Tick.LEARN,)),
        Line(1, later("Plan: the same update for remembered pairs"), (Tick.PLAN,)),
    )
    loop = after_each_move(act_epsilon_greedily, Work(learn), then=Work(plan, times=planning_steps))

    def new_arrays(self, task: Task) -> Any:
        pairs = task.mdp.rows * task.mdp.model.actions
        depth = max(1, min(task.record.model_depth, _MOST_REMEMBERED // pairs))
        return Arrays(
            q=new_q(task),
            outcomes=np.zeros((pairs, depth), MOVE),
            tries=np.zeros(pairs, np.int64),
            tried_pairs=np.zeros(pairs, np.int64),
        )

    def forget_experience(self, state: LearnerState) -> None:
        super().forget_experience(state)
        state.own.tries[:] = 0

    def adapt(self, before: Task, task: Task, state: LearnerState) -> LearnerState:
        if task.mdp is not before.mdp:
            # Only each pair's newest outcome is kept, so that one new try corrects the model.
            outcomes, tries = state.own.outcomes, state.own.tries
            outcomes[:, 0] = outcomes[np.arange(len(tries)), (abs(tries) - 1) % outcomes.shape[1]]
            tries[tries > 0] = -1
        return super().adapt(before, task, state)
