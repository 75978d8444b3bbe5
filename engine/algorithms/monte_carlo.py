"""Monte Carlo prediction, exploring starts and ε-greedy control (Zhao, Algorithms 5.2 and 5.3).

Each plays a whole episode and then goes backward through it:

    G ← r + γ G        q(s, a) ← q(s, a) + α [G − q(s, a)]        α = 1/n gives the average of the returns

They never bootstrap, so a return that the time limit cuts short is biased. By default a visit is used only if it
came early enough for the rest of its return not to matter. That depends on its time alone, not on how the episode
turned out, which would be another bias.
"""

import math
from collections.abc import Mapping
from dataclasses import replace
from typing import Any, ClassVar

import numpy as np

from engine.algorithms.agent import (
    LEARNING,
    MOVING,
    choose,
    exploration,
    follow,
    has_work,
    learn,
    move,
    position,
)
from engine.algorithms.base import MONTE_CARLO, Line, Task, Unit
from engine.algorithms.learner import (
    ALPHA,
    ALPHA_DECAY,
    EPISODE_LENGTH,
    EPSILON,
    EPSILON_DECAY,
    INITIAL_VALUE,
    STARTS,
    Tabular,
    TabularLearner,
)
from engine.algorithms.records import Did, Until, new_update
from engine.algorithms.settings import Setting, Value, as_record
from engine.arrays import Floats, Record
from engine.jit.kernels import helper, kernel
from engine.language import later
from engine.mdp.model import Model

_LONGEST_HORIZON = 500
_FIRST_VISIT = 0  # index in the `visits` setting


@kernel
def _advance(model: Model, settings: Record, last_usable_time: int, state: Tabular, until: Until) -> None:
    """`memory` is the episode. `work` holds, for each entry, the step of its first visit in its latest episode."""
    agent, episode, first_visit, clock = state.agent, state.memory, state.work, state.agent.clock[0]
    while has_work(clock, until):
        if clock.stage == MOVING:
            made = move(model, agent, _next_action(model, settings, state, position(model, settings, clock)))
            episode[made.time] = made
            column = min(made.action, state.q.shape[1] - 1)
            if first_visit[made.cell, column] <= clock.steps - clock.time:
                first_visit[made.cell, column] = clock.steps
            if made.terminated or made.truncated:
                clock.stage, clock.cursor, clock.later_return = LEARNING, clock.time, 0.0
        else:
            clock.cursor -= 1
            made, step = episode[clock.cursor], clock.steps - clock.time + clock.cursor
            is_first = first_visit[made.cell, min(made.action, state.q.shape[1] - 1)] == step + 1
            if clock.cursor <= last_usable_time and (is_first or settings.visits != _FIRST_VISIT):
                update = learn(settings, agent, Did.RETURN, state.q, made, made.reward, model.gamma, clock.later_return)
            else:
                update = skip(model, state, made)
            update.step, clock.later_return = step, update.target
            clock.stage = LEARNING if clock.cursor else MOVING


@helper
def _next_action(model: Model, settings: Record, state: Tabular, cell: int) -> int:
    clock = state.agent.clock[0]
    if len(state.policy):
        return follow(clock, state.policy, cell)
    epsilon = 1.0 if clock.time == 0 and settings.random_first_action else exploration(model, settings, clock)
    return choose(state.agent, state.q, cell, epsilon)


@helper
def skip(model: Model, state: Tabular, made: Record) -> Record:
    """A tick of the backward pass that extends the return and changes no estimate."""
    clock = state.agent.clock[0]
    update = new_update(clock, state.agent.updates, Did.SKIP)
    update.cell, update.action, update.next = made.cell, made.action, made.next
    update.reward, update.discount, update.bootstrap = made.reward, model.gamma, clock.later_return
    update.target, update.alpha = made.reward + model.gamma * clock.later_return, 0.0
    update.old = update.new = state.q[made.cell, min(made.action, state.q.shape[1] - 1)]
    return update


AUTOMATIC_LENGTH = replace(EPISODE_LENGTH, default=0, low=0, zero_means=later("automatic"))
_VISITS = Setting(
    "visits",
    later("Visits used"),
    later("Use the return after an entry's first visit in an episode, or after each."),
    "first",
    choices={"first": later("first visit"), "every": later("every visit")},
    common=True,
)
_SKIP_NEAR_CUT = Setting(
    "skip_near_cut",
    later("Skip visits near the cut"),
    later("Leaves out visits so close to the time limit that their returns could be cut short."),
    True,
)
_RANDOM_FIRST_ACTION = Setting(
    "random_first_action",
    later("Random first action"),
    later("Begins each episode with an action picked at random."),
    True,
)
# The kernel reads all of these. A method that does not offer one gets the value here.
_KERNEL_SETTINGS = (
    ALPHA,
    ALPHA_DECAY,
    EPSILON.with_default(0.0),
    EPSILON_DECAY,
    STARTS,
    _VISITS,
    _RANDOM_FIRST_ACTION,
)
_AVERAGE: Mapping[str, Value] = {"alpha": 1.0, "alpha_decay": 1.0, "skip_near_cut": False, "episode_length": 100}
_SHARED_SETTINGS = (_VISITS, AUTOMATIC_LENGTH, _SKIP_NEAR_CUT, INITIAL_VALUE)
_BACKWARD = (
    Line(1, later("Backward through it, from G = 0:")),
    Line(2, "G ← r + γ G", (Did.RETURN, Did.SKIP)),
)
_CONTROL_UPDATE = (
    Line(2, "q(s,a) ← q(s,a) + α [G − q(s,a)]", (Did.RETURN,)),
    Line(2, later("Make π(s) greedy on q(s,·)"), (Did.RETURN,)),
)


def is_certain(model: Model) -> bool:
    """Whether every action has one outcome."""
    return len(model.next) == len(model.acting) * model.actions


class Episodic(TabularLearner):
    """A method that keeps the whole episode, and goes backward through it."""

    group = MONTE_CARLO
    bootstraps = False
    neglected: ClassVar[float] = 0.01  # the weight of the rewards past the horizon
    plays_greedily: ClassVar[bool] = False
    step_sizes: ClassVar[Mapping[Unit, str]] = {"ticks": later("update"), **TabularLearner.step_sizes}
    more_clock_fields: ClassVar[tuple[tuple[str, type[Any]], ...]] = (("later_return", np.float64),)

    def horizon(self, task: Task) -> int:
        """After how many rewards the rest of a return no longer matters."""
        model = task.mdp.model
        if model.gamma < 1:
            return min(math.ceil(math.log(self.neglected, model.gamma)), _LONGEST_HORIZON) if model.gamma else 1
        # With nothing left to chance, an episode that outlasts the number of states is going round in a circle.
        return len(model.acting) if self.plays_greedily and is_certain(model) else _LONGEST_HORIZON

    def memory_size(self, task: Task) -> int:
        return self.episode_length(task)


class _MonteCarlo(Episodic):
    def episode_length(self, task: Task) -> int:
        # To rank actions through noise, twice as many returns are worth more than the last bit of each.
        horizons = 2 if self.predicts or is_certain(task.mdp.model) or task.mdp.model.gamma == 1 else 1
        return int(task.settings["episode_length"]) or horizons * self.horizon(task)

    def new_work(self, task: Task) -> Floats:
        return np.zeros((task.mdp.rows, 1 if self.predicts else task.mdp.model.actions))

    def advance(self, task: Task, state: Tabular, until: Until) -> None:
        length = self.episode_length(task)
        needed = min(self.horizon(task), length * 3 // 4 + 1)
        record = as_record(
            _KERNEL_SETTINGS, {each.name: task.settings.get(each.name, each.default) for each in _KERNEL_SETTINGS}
        )
        _advance(task.mdp.model, record, length - needed if task.settings["skip_near_cut"] else length, state, until)


class MCPrediction(_MonteCarlo):
    name = "mc-prediction"
    title = later("MC prediction")
    summary = later("Estimates the painted policy's values by averaging the returns of whole episodes.")
    settings = (ALPHA.with_default(1.0), ALPHA_DECAY.with_default(1.0), STARTS, *_SHARED_SETTINGS)
    textbook: ClassVar[Mapping[str, Value]] = {**_AVERAGE, "starts": "start"}
    predicts = draws_policy = updates_state_values = True
    neglected = 0.001
    pseudocode = (
        Line(0, later("For each episode:"), (Did.NOTHING,)),
        Line(1, later("Play it by π"), (Did.MOVE,)),
        *_BACKWARD,
        Line(2, "v(s) ← v(s) + α [G − v(s)]", (Did.RETURN,)),
    )


class MCExploringStarts(_MonteCarlo):
    name = "mc-exploring-starts"
    title = later("MC exploring starts")
    summary = later("Starts each episode from a random state and action, then acts greedily, and averages the returns.")
    settings = (ALPHA.with_default(1.0), ALPHA_DECAY.with_default(4.0), *_SHARED_SETTINGS)
    textbook = _AVERAGE
    plays_greedily = True
    pseudocode = (
        Line(0, later("For each episode:"), (Did.NOTHING,)),
        Line(1, later("Pick any (s,a), then play by π"), (Did.MOVE,)),
        *_BACKWARD,
        *_CONTROL_UPDATE,
    )


class MCEpsilonGreedy(_MonteCarlo):
    name = "mc-epsilon-greedy"
    title = later("MC ε-greedy")
    summary = later(
        "Explores with ε-greedy actions, and averages the returns. "
        "The tuned settings also use exploring starts; the textbook's begin at the start."
    )
    settings = (
        ALPHA.with_default(1.0),
        ALPHA_DECAY.with_default(4.0),
        EPSILON,
        EPSILON_DECAY.with_default(50.0),
        replace(STARTS, common=True),
        replace(_RANDOM_FIRST_ACTION, common=True),
        *_SHARED_SETTINGS,
    )
    textbook: ClassVar[Mapping[str, Value]] = {
        **_AVERAGE,
        "epsilon": 0.1,
        "visits": "every",
        "starts": "start",
        "random_first_action": False,
    }
    on_policy = True
    pseudocode = (
        Line(0, later("For each episode:"), (Did.NOTHING,)),
        Line(1, later("Play it ε-greedily"), (Did.MOVE,)),
        *_BACKWARD,
        *_CONTROL_UPDATE,
    )
