"""Deep deterministic policy gradient (Zhao, Algorithm 10.4; Lillicrap and others, 2016).

The actor gives one steering vector u = μ(s) for each cell (see `steering`). The critic has the form

    Q(s, u) = Σ p(a|u) q(s, a)

It moves toward r + γ Q⁻(s′, μ⁻(s′)), and the actor climbs Q(s, μ(s)) through the critic's gradient in u.

Q has a peak toward every move that beats what is left over, and a vector that points at the second best cannot turn
round. So the gradient is taken a little way off μ(s), at random, by a distance that shrinks with ε.
"""

from collections.abc import Mapping

import numpy as np

from engine.algorithms.approximation.critic import train_critic
from engine.algorithms.approximation.learner import (
    ACTOR,
    CRITIC,
    NetworkArrays,
    actor_shape,
    critic_shape,
    outputs_by_action,
    outputs_of,
)
from engine.algorithms.approximation.network import Networks, Shape, ascend, copy_weights, forward
from engine.algorithms.approximation.replay import (
    RECALL_LINE,
    REPLAY_SETTINGS,
    ReplayLearner,
    copies_due,
    open_actor_record,
    open_critic_record,
    recall,
    replays,
    target_network,
)
from engine.algorithms.core.agent import Agent, LearnerState, current_state, exploration, last_record, store_in_memory
from engine.algorithms.core.algorithm import Line, Tables, Task
from engine.algorithms.core.chance import draw, uniform
from engine.algorithms.core.choosing import any_action
from engine.algorithms.core.driver import Work, after_each_move, in_turn
from engine.algorithms.core.records import Tick, count_tick
from engine.algorithms.core.settings import Setting, Settings, with_defaults
from engine.algorithms.policy.actor import ACTOR_ALPHA, expected, usual_size
from engine.algorithms.policy.steering import compass_for, critic_slope, fill_steering, steer
from engine.arrays import Ints, Record
from engine.language import later, tr
from engine.mdp.bellman import mean_under
from engine.mdp.model import MDP

_CRITIC_COPY, _ACTOR_COPY = 2, 3


def _steer_at(agent: Agent, networks: Networks, which: int, s: int) -> None:
    """Leaves each move's chance under μ(s) in `networks.chances`."""
    forward(networks, which, s)
    steer(agent.model, agent.settings, s, networks.outputs[which], networks.chances)


def act(agent: Agent, own: NetworkArrays) -> int:
    s = current_state(agent)
    _steer_at(agent, own.networks, ACTOR, s)
    agent.clock.explored = uniform(agent.clock) < exploration(agent)
    if agent.clock.explored:
        return any_action(agent.model, s, uniform(agent.clock))
    return draw(agent.clock, own.networks.chances, 0, agent.model.actions)


def improve_critic(agent: Agent, own: NetworkArrays, newest: Record) -> None:
    networks = own.networks
    move = recall(agent, own, newest)
    critic = target_network(agent, CRITIC, _CRITIC_COPY)
    _steer_at(agent, networks, target_network(agent, ACTOR, _ACTOR_COPY), move.s_next)
    forward(networks, critic, move.s_next)
    value_next = expected(networks.chances, networks.outputs[critic])
    train_critic(agent, networks, open_critic_record(agent, move, value_next))


def improve_actor(agent: Agent, own: NetworkArrays, _: Record) -> None:
    networks = own.networks
    s = last_record(agent).s
    _steer_at(agent, networks, ACTOR, s)
    forward(networks, CRITIC, s)
    q = networks.scores
    for a in range(len(q)):
        q[a] = networks.outputs[CRITIC, a]
    record = open_actor_record(agent, networks, expected(networks.chances, q))
    record.alpha = agent.settings.actor_alpha
    record.old = networks.chances[record.a]

    outputs = networks.outputs[ACTOR]
    for axis in range(2):
        outputs[axis] += agent.settings.smoothing * exploration(agent) * (2.0 * uniform(agent.clock) - 1.0)
    across, down = critic_slope(agent.model, agent.settings, s, outputs, q, networks.chances)
    size = usual_size(networks, across * across + down * down)
    networks.slope[0], networks.slope[1] = across / size, down / size
    ascend(networks, ACTOR, ACTOR, s, record.alpha)
    _steer_at(agent, networks, ACTOR, s)
    record.new = networks.chances[record.a]


def renew_copies(agent: Agent, own: NetworkArrays, _: Record) -> None:
    copy_weights(own.networks, CRITIC, _CRITIC_COPY)
    copy_weights(own.networks, ACTOR, _ACTOR_COPY)
    count_tick(agent.clock, Tick.SYNC)


class DDPG(ReplayLearner):
    name = "ddpg"
    title = later("Deterministic policy gradient (DDPG)")
    summary = later(
        "The actor gives each cell one steering vector, and turns it the way that the critic says is better."
    )
    settings = with_defaults(
        ACTOR_ALPHA,
        Setting(
            "smoothing",
            later("Smoothing"),
            later("Adds noise of up to ε times this to the actor's outputs in its update, so a vector can turn round."),
            default=2.0,
            low=0,
            high=100,
        ),
        *REPLAY_SETTINGS,
        epsilon_decay=200.0,
    )
    pseudocode = (
        Line(0, later("For each move:"), (Tick.NOTHING,)),
        Line(1, later("Steer by μ(s), or with chance ε move at random; store it"), (Tick.MOVE,)),
        RECALL_LINE,
        Line(2, "y ← r + γ Q⁻(s′, μ⁻(s′))", (Tick.REPLAY, Tick.LEARN)),
        Line(2, "w ← w + α [y − q(s,a)] ∇q(s,a)", (Tick.REPLAY, Tick.LEARN)),
        Line(2, "θ ← θ + α ∇μ(s) ∂Q(s,u)/∂u", (Tick.ACTOR,)),
        Line(1, later("Now and then, copy q to q⁻ and μ to μ⁻"), (Tick.SYNC,)),
    )
    loop = after_each_move(
        act, in_turn(improve_critic, improve_actor, replays), then=Work(renew_copies, copies_due), store=store_in_memory
    )

    def shapes(self, task: Task) -> list[Shape]:
        return [critic_shape(task, task.mdp.model.actions), actor_shape(2)] * 2

    def copies(self, task: Task) -> Mapping[int, int]:
        return {_CRITIC_COPY: CRITIC, _ACTOR_COPY: ACTOR}

    def constants(self, mdp: MDP, settings: Settings) -> Settings:
        return {**super().constants(mdp, settings), **compass_for(mdp)}

    def estimates(self, task: Task, state: LearnerState, states: Ints) -> Tables:
        q = outputs_by_action(task, state, CRITIC)
        outputs = outputs_of(task, state, ACTOR)
        steering = np.empty_like(outputs)
        policy = np.empty_like(q)
        fill_steering(task.mdp.model, task.record, outputs, steering, policy)
        return Tables(
            mean_under(policy, q), q[states], policy[states], preference=policy[states], steering=steering[states]
        )

    def caption(self, task: Task, state: LearnerState) -> str:
        return tr("Learned value of following the steering arrows")
