"""Q-learning (Zhao, Algorithms 7.2 and 7.3), with optional experience replay.

It converges to q* whatever policy gathers the experience, as long as that keeps trying every pair.
"""

from typing import NamedTuple

import numpy as np

from engine.algorithms.core.agent import Agent, any_stored_move, current_state, exploration, store_in_memory
from engine.algorithms.core.algorithm import Line, Task
from engine.algorithms.core.choosing import by_given_policy, epsilon_greedy
from engine.algorithms.core.driver import Work, after_each_move
from engine.algorithms.core.learner_settings import CONTROL_SETTINGS, TEXTBOOK_CONTROL
from engine.algorithms.core.records import MOVE, Tick
from engine.algorithms.core.settings import Setting, Settings
from engine.algorithms.core.tabular import TabularLearner, applying, from_the_move, new_q, one_move
from engine.algorithms.td import GROUP
from engine.arrays import Array, Floats, Record
from engine.language import later
from engine.mdp.model import MDP


def update(q: Floats, s: int, a: int, r: float, s_next: int, alpha: float, gamma: float) -> tuple[float, float]:
    best_next = max(q[s_next])
    target = r + gamma * best_next
    q[s, a] += alpha * (target - q[s, a])
    return best_next, target


class Arrays(NamedTuple):
    q: Floats
    memory: Array  # the newest moves; empty without replay


apply_update = applying(update)


def act(agent: Agent, own: Arrays) -> int:
    s = current_state(agent)
    if agent.settings.behaviour_is_painted:
        return by_given_policy(agent, s)
    return epsilon_greedy(agent, own.q, s, exploration(agent))


def replay(agent: Agent, own: Arrays, _: Record) -> None:
    stored = any_stored_move(agent, own.memory)
    apply_update(agent, own, Tick.REPLAY, stored, one_move(agent, stored))


def replays(agent: Agent, own: Arrays, _: Record) -> int:
    return int(agent.settings.replay)


class QLearning(TabularLearner):
    name = "q-learning"
    title = later("Q-learning")
    group = GROUP
    summary = later("Learns q* from any behaviour: its target uses the best next action, not the one taken.")
    settings = (
        *CONTROL_SETTINGS,
        Setting(
            "behaviour",
            later("Behaviour"),
            later("The policy that gathers the experience."),
            default="epsilon-greedy",
            choices={"epsilon-greedy": later("ε-greedy"), "uniform": later("uniform"), "painted": later("painted")},
        ),
        Setting(
            "replay",
            later("Replays a move"),
            later("Stored moves learned from again after each real one."),
            default=0,
            low=0,
            high=1000,
        ),
        Setting(
            "replay_size",
            later("Replay memory"),
            later("How many of the newest moves are stored."),
            default=10_000,
            low=1,
            high=10**6,
        ),
    )
    textbook = TEXTBOOK_CONTROL
    pseudocode = (
        Line(0, later("For each move:"), (Tick.NOTHING,)),
        Line(1, later("Take a by the behaviour policy; see r, s′"), (Tick.MOVE,)),
        Line(1, "q(s,a) ← q(s,a) + α [r + γ max q(s′,·) − q(s,a)]", (Tick.LEARN,)),
        Line(1, later("With replay: the same for stored moves"), (Tick.REPLAY,), needs="replay"),
    )
    loop = after_each_move(act, Work(from_the_move(update)), then=Work(replay, times=replays), store=store_in_memory)

    def new_arrays(self, task: Task) -> Arrays:
        return Arrays(new_q(task), np.zeros(task.record.replay_size if task.record.replay else 0, MOVE))

    def constants(self, mdp: MDP, settings: Settings) -> Settings:
        uniform = {"epsilon": 1.0, "epsilon_decay": 0.0} if settings["behaviour"] == "uniform" else {}
        return {**super().constants(mdp, settings), **uniform}

    def given_policy(self, task: Task) -> Floats:
        return task.mdp.given_policy() if task.record.behaviour_is_painted else super().given_policy(task)
