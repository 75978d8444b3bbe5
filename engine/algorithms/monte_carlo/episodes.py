"""What Monte Carlo methods share: each plays a whole episode, and then goes backward through it.

They never bootstrap, so a return that the time limit cuts short is biased. By default a visit is used only if it
came early enough for the rest of its return not to matter. That depends on its time alone, not on how the episode
turned out, which would be another bias.
"""

import math
from typing import Any

import numpy as np

from engine.algorithms.core.agent import Agent, ends_episode, last_record, open_record, step_of
from engine.algorithms.core.algorithm import Line, Task, Wording
from engine.algorithms.core.driver import Hook, Work
from engine.algorithms.core.learner import BY_UPDATE, Learner
from engine.algorithms.core.learner_settings import AUTOMATIC_LENGTH, INITIAL_VALUE
from engine.algorithms.core.records import MOVE, Tick
from engine.algorithms.core.settings import Setting, Settings
from engine.algorithms.core.tabular import Rule, Sample, TabularLearner, applying, entry
from engine.algorithms.monte_carlo import GROUP
from engine.arrays import Array, Record
from engine.language import later
from engine.mdp.model import MDP, Model

_LONGEST_HORIZON = 500

VISITS = Setting(
    "visits",
    later("Visits used"),
    later("Use the return after an entry's first visit in an episode, or after each."),
    default="first",
    choices={"first": later("first visit"), "every": later("every visit")},
    common=True,
)
SKIP_NEAR_CUT = Setting(
    "skip_near_cut",
    later("Skip visits near the cut"),
    later("Leaves out visits so close to the time limit that their returns could be cut short."),
    default=True,
)
RANDOM_FIRST_ACTION = Setting(
    "random_first_action",
    later("Random first action"),
    later("Begins each episode with an action picked at random."),
    default=True,
)
VISIT_SETTINGS = (VISITS, AUTOMATIC_LENGTH, SKIP_NEAR_CUT, INITIAL_VALUE)
PLAIN_AVERAGE = frozendict(alpha=1.0, alpha_decay=1.0, skip_near_cut=False, episode_length=100)
BACKWARD_LINES = (
    Line(1, later("Backward through it, from G = 0:")),
    Line(2, "G ← r + γ G", (Tick.RETURN, Tick.SKIP)),
)


def store_in_episode(agent: Agent, own: Any, move: Record) -> None:
    own.episode[move.t] = move


def store_and_note_visit(agent: Agent, own: Any, move: Record) -> None:
    """`own.first_visits` holds, for each entry, the count of steps after its first visit in its latest episode."""
    store_in_episode(agent, own, move)
    column = min(move.a, own.first_visits.shape[1] - 1)
    if own.first_visits[move.s, column] <= agent.clock.steps - agent.clock.t:
        own.first_visits[move.s, column] = agent.clock.steps


def is_usable_visit(agent: Agent, own: Any, visit: Record) -> bool:
    column = min(visit.a, own.first_visits.shape[1] - 1)
    is_first = own.first_visits[visit.s, column] == step_of(agent, visit) + 1
    return bool(visit.t <= agent.settings.last_usable_time and (is_first or agent.settings.visits_is_every))


def backward_pass(rule: Rule, is_used: Hook[bool] = is_usable_visit) -> Work:
    """A tick for each move of an episode that is over. One that is not used only extends the return."""
    apply = applying(rule)

    def learn(agent: Agent, own: Any, last: Record) -> None:
        visit = own.episode[last.t - agent.clock.cursor]
        later_return = last_record(agent).target if agent.clock.cursor else 0.0
        if is_used(agent, own, visit):
            record = apply(
                agent, own, Tick.RETURN, visit, Sample(visit.r, visit.s_next, agent.model.gamma, later_return)
            )
        else:
            record = open_record(agent, Tick.SKIP, visit, visit.r, agent.model.gamma, later_return)
            record.alpha = 0.0
            record.old = record.new = entry(own[0], visit.s, visit.a)
        record.step = step_of(agent, visit)

    return Work(learn, times=moves_of_finished_episode)


def moves_of_finished_episode(agent: Agent, own: Any, move: Record) -> int:
    return int(move.t + 1) if ends_episode(move) else 0


def is_certain(model: Model) -> bool:
    """Whether every action has one outcome."""
    return len(model.next) == len(model.acting) * model.actions


def horizon(model: Model, neglected: float = 0.01, plays_greedily: bool = False) -> int:
    """After how many rewards the rest of a return has only the `neglected` weight."""
    if model.gamma < 1:
        return min(math.ceil(math.log(neglected, model.gamma)), _LONGEST_HORIZON) if model.gamma else 1
    # With nothing left to chance, an episode that outlasts the number of states is going round in a circle.
    return len(model.acting) if plays_greedily and is_certain(model) else _LONGEST_HORIZON


class MonteCarlo(TabularLearner):
    group = GROUP
    step_sizes = BY_UPDATE
    slow_motion = frozendict({"steps": "ticks"})
    wording = Wording(target=later("Return G"))
    why_not_driven = Learner.why_not_driven

    def horizon(self, model: Model) -> int:
        return horizon(model)

    def horizons_in_episode(self, model: Model) -> int:
        # To rank actions through noise, twice as many returns are worth more than the last bit of each.
        return 2 if is_certain(model) or model.gamma == 1 else 1

    def episode_length(self, mdp: MDP, settings: Settings) -> int:
        return int(settings["episode_length"]) or self.horizons_in_episode(mdp.model) * self.horizon(mdp.model)

    def constants(self, mdp: MDP, settings: Settings) -> Settings:
        length = self.episode_length(mdp, settings)
        needed = min(self.horizon(mdp.model), length * 3 // 4 + 1) if settings.get("skip_near_cut") else 0
        return {**super().constants(mdp, settings), "last_usable_time": length - needed}


def new_episode(task: Task) -> Array:
    return np.zeros(task.record.episode_length, MOVE)
