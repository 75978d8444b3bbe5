"""Deep Q-learning (Zhao, Algorithm 8.3; Mnih and others, 2015).

    w ← w + α [r + γ max q⁻(s′, ·) − q(s, a)] ∇q(s, a)

The moves come from a replay memory, and q⁻ is a target network: a copy of q that is renewed now and then.
"""

from collections.abc import Mapping

import numpy as np

from engine.algorithms.approximation import GROUP
from engine.algorithms.approximation.critic import train_critic
from engine.algorithms.approximation.learner import CRITIC, NetworkArrays, critic_shape, outputs_by_action, rule_out
from engine.algorithms.approximation.network import Networks, Shape, copy_weights, forward
from engine.algorithms.approximation.replay import (
    RECALL_LINE,
    REPLAY_SETTINGS,
    ReplayLearner,
    copies_due,
    open_critic_record,
    recall,
    replays,
    target_network,
)
from engine.algorithms.core.agent import NO_ACTION, Agent, LearnerState, current_state, exploration, store_in_memory
from engine.algorithms.core.algorithm import Line, Tables, Task
from engine.algorithms.core.choosing import driven_or_random, greedy
from engine.algorithms.core.driver import Work, after_each_move
from engine.algorithms.core.records import Tick, count_tick
from engine.algorithms.core.settings import Setting, Settings, with_defaults
from engine.arrays import Ints, Record
from engine.language import later
from engine.mdp.bellman import epsilon_greedy_policy
from engine.mdp.model import MDP

_COPY = 1


def _forward_q(agent: Agent, networks: Networks, which: int, s: int) -> None:
    forward(networks, which, s)
    rule_out(agent.model, s, networks.outputs[which], -np.inf)


def act(agent: Agent, own: NetworkArrays) -> int:
    s = current_state(agent)
    _forward_q(agent, own.networks, CRITIC, s)
    a = driven_or_random(agent, own.networks.outputs, CRITIC, s, exploration(agent))
    return greedy(agent.clock, own.networks.outputs, CRITIC) if a == NO_ACTION else a


def store(agent: Agent, own: NetworkArrays, move: Record) -> None:
    if not agent.settings.stored_episode or agent.clock.stored < agent.settings.stored_episode:
        store_in_memory(agent, own, move)


def updates_due(agent: Agent, own: NetworkArrays, move: Record) -> int:
    return 0 if agent.clock.stored < agent.settings.stored_episode else replays(agent, own, move)


def learn(agent: Agent, own: NetworkArrays, newest: Record) -> None:
    move = recall(agent, own, newest)
    judge = target_network(agent, CRITIC, _COPY)
    _forward_q(agent, own.networks, judge, move.s_next)
    best_next = max(own.networks.outputs[judge])
    train_critic(agent, own.networks, open_critic_record(agent, move, best_next))


def renew_copy(agent: Agent, own: NetworkArrays, _: Record) -> None:
    copy_weights(own.networks, CRITIC, _COPY)
    count_tick(agent.clock, Tick.SYNC)


class DQN(ReplayLearner):
    name = "dqn"
    title = later("Deep Q-learning (DQN)")
    summary = later("Q-learning with a network in place of the table, steadied by replay and a target network.")
    group = GROUP
    settings = (
        *with_defaults(*REPLAY_SETTINGS, alpha=0.1, replay=4, replay_size=100_000),
        Setting(
            "stored_episode",
            later("One stored episode"),
            later("As in the book: it stores this many random moves, and then learns from those alone."),
            default=0,
            low=0,
            high=10**6,
            zero_means=later("off"),
            restarts=True,
        ),
    )
    pseudocode = (
        Line(0, later("For each move:"), (Tick.NOTHING,)),
        Line(1, later("Take a ε-greedily; store s, a, r, s′"), (Tick.MOVE,)),
        RECALL_LINE,
        Line(2, "y ← r + γ max q⁻(s′,·)", (Tick.REPLAY, Tick.LEARN)),
        Line(2, "w ← w + α [y − q(s,a)] ∇q(s,a)", (Tick.REPLAY, Tick.LEARN)),
        Line(1, later("Now and then, copy q to q⁻"), (Tick.SYNC,)),
    )
    loop = after_each_move(act, Work(learn, updates_due), then=Work(renew_copy, copies_due), store=store)

    def constants(self, mdp: MDP, settings: Settings) -> Settings:
        length = int(settings["stored_episode"])
        stored: Settings = {
            "episode_length": length,
            "replay": max(int(settings["replay"]), 1),
            "epsilon": 1.0,
            "epsilon_decay": 0.0,
        }
        return {**super().constants(mdp, settings), **(stored if length else {})}

    def memory_size(self, task: Task) -> int:
        return int(task.settings["stored_episode"]) or super().memory_size(task)

    def shapes(self, task: Task) -> list[Shape]:
        return [critic_shape(task, task.mdp.model.actions)] * 2

    def copies(self, task: Task) -> Mapping[int, int]:
        return {_COPY: CRITIC}

    def estimates(self, task: Task, state: LearnerState, states: Ints) -> Tables:
        q = outputs_by_action(task, state, CRITIC)
        policy = epsilon_greedy_policy(task.mdp, q[states], self.epsilon(task, state), states)
        return Tables(q.max(axis=1), q[states], policy)
