"""Deep Q-learning (Zhao, Algorithm 8.3; Mnih and others, 2015).

    w ← w + α [r + γ max q⁻(s′, ·) − q(s, a)] ∇q(s, a)

The moves come from a replay memory, and q⁻ is a target network: a copy of q that is renewed now and then.
"""

from collections.abc import Mapping

from engine.algorithms.agent import LEARNING, MOVING, best_value, epsilon_greedy, exploration, has_work, position
from engine.algorithms.base import Line, Tables, Task
from engine.algorithms.learner import visit_tables
from engine.algorithms.networks.critic import train_critic
from engine.algorithms.networks.learner import CRITIC, State, critic_shape, shown, with_defaults
from engine.algorithms.networks.network import Shape, copy_weights, forward
from engine.algorithms.networks.replay import (
    RECALL_LINE,
    REPLAY_SETTINGS,
    ReplayLearner,
    finish_replay,
    frozen,
    move_and_store,
    open_critic_update,
    recall,
)
from engine.algorithms.records import Did, Until, tick
from engine.arrays import Ints, Record
from engine.jit.kernels import kernel
from engine.language import later
from engine.mdp.bellman import epsilon_greedy_policy
from engine.mdp.model import Model

_COPY = 1


@kernel
def _advance(model: Model, settings: Record, state: State, until: Until) -> None:
    networks, clock = state.networks, state.agent.clock[0]
    while has_work(clock, until):
        if clock.stage == MOVING:
            forward(networks, CRITIC, position(model, settings, clock))
            epsilon = exploration(model, settings, clock)
            move_and_store(model, state, epsilon_greedy(clock, networks.outputs, CRITIC, epsilon))
        elif clock.stage == LEARNING:
            made, judge = recall(settings, state), frozen(settings, CRITIC, _COPY)
            forward(networks, judge, made.next)
            update = open_critic_update(model, settings, state, made, best_value(networks.outputs, judge))
            train_critic(model, settings, state, update)
            finish_replay(settings, clock)
        else:
            copy_weights(networks, CRITIC, _COPY)
            tick(clock, Did.SYNC)
            clock.stage = MOVING


class DQN(ReplayLearner):
    name = "dqn"
    title = later("Deep Q-learning (DQN)")
    summary = later("Q-learning with a network in place of the table, steadied by replay and a target network.")
    settings = with_defaults(REPLAY_SETTINGS, alpha=0.1, replay=4, replay_size=100_000)
    pseudocode = (
        Line(0, later("For each move:"), (Did.NOTHING,)),
        Line(1, later("Take a ε-greedily; store s, a, r, s′"), (Did.MOVE,)),
        RECALL_LINE,
        Line(2, "y ← r + γ max q⁻(s′,·)", (Did.REPLAY, Did.LEARN)),
        Line(2, "w ← w + α [y − q(s,a)] ∇q(s,a)", (Did.REPLAY, Did.LEARN)),
        Line(1, later("Now and then, copy q to q⁻"), (Did.SYNC,)),
    )

    def shapes(self, task: Task) -> list[Shape]:
        return [critic_shape(task, task.mdp.model.actions)] * 2

    def copies(self, task: Task) -> Mapping[int, int]:
        return {_COPY: CRITIC}

    def advance(self, task: Task, state: State, until: Until) -> None:
        _advance(task.mdp.model, task.record, state, until)

    def tables(self, task: Task, state: State, cells: Ints) -> Tables:
        q = shown(task, state, CRITIC)
        policy = epsilon_greedy_policy(q[cells], self.epsilon(task, state))
        return Tables(q.max(axis=1), q[cells], policy, **visit_tables(state.agent, cells))
