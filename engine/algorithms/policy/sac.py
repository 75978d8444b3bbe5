"""Soft actor-critic for discrete actions (Haarnoja and others, 2018; Christodoulou, 2019).

    v(s) = Σ π(a|s) [q(s, a) − τ ln π(a|s)]        where q is the smaller of two critics

Both critics move toward r + γ v⁻(s′), and the actor climbs v(s). They converge to the soft optimum at temperature τ.
"""

import math
from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from engine.algorithms.approximation.critic import critic_alpha, estimate, fit
from engine.algorithms.approximation.learner import (
    ACTOR,
    CRITIC,
    NetworkArrays,
    NetworkLearner,
    actor_shape,
    critic_shape,
    outputs_by_action,
)
from engine.algorithms.approximation.network import Networks, Shape, copy_weights, forward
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
from engine.algorithms.core.chance import uniform
from engine.algorithms.core.choosing import any_action
from engine.algorithms.core.driver import Work, after_each_move, in_turn
from engine.algorithms.core.records import Tick, count_tick
from engine.algorithms.core.settings import Setting
from engine.algorithms.core.targets import Target
from engine.algorithms.policy.actor import ACTOR_ALPHA, expected, policy_at, sample, softmax, step_policy, usual_size
from engine.algorithms.policy.soft_optimum import SoftTarget, entropy
from engine.arrays import Ints, Record
from engine.language import later, tr
from engine.mdp.bellman import mean_under

_TWIN, _COPY, _TWIN_COPY = 2, 3, 4


def act(agent: Agent, own: NetworkArrays) -> int:
    s = current_state(agent)
    agent.clock.explored = uniform(agent.clock) < exploration(agent)
    if agent.clock.explored:
        return any_action(agent.model, s, uniform(agent.clock))
    return sample(agent, own.networks, ACTOR, s)


def _soft_value(agent: Agent, networks: Networks, critic: int, twin: int, s: int) -> float:
    """Leaves π in `networks.chances`, and q − τ ln π in `networks.scores`."""
    forward(networks, critic, s)
    forward(networks, twin, s)
    policy_at(agent, networks, ACTOR, s)
    for a in range(len(networks.scores)):
        smaller = min(networks.outputs[critic, a], networks.outputs[twin, a])
        networks.scores[a] = smaller - agent.settings.temperature * networks.outputs[ACTOR, a]
    return expected(networks.chances, networks.scores)


def improve_critics(agent: Agent, own: NetworkArrays, newest: Record) -> None:
    move = recall(agent, own, newest)
    critic, twin = target_network(agent, CRITIC, _COPY), target_network(agent, _TWIN, _TWIN_COPY)
    record = open_critic_record(agent, move, _soft_value(agent, own.networks, critic, twin, move.s_next))
    record.alpha = critic_alpha(agent)
    record.old = record.new = math.inf
    for which in (CRITIC, _TWIN):
        record.old = min(record.old, fit(own.networks, which, which, record))
        record.new = min(record.new, estimate(own.networks, which, move.s, move.a))


def improve_actor(agent: Agent, own: NetworkArrays, _: Record) -> None:
    networks = own.networks
    value = _soft_value(agent, networks, CRITIC, _TWIN, last_record(agent).s)
    square = 0.0
    for a in range(len(networks.scores)):
        networks.slope[a] = networks.chances[a] * (networks.scores[a] - value)
        square += networks.slope[a] * (networks.scores[a] - value)
    size = usual_size(networks, square) + agent.settings.temperature
    for a in range(len(networks.scores)):
        networks.slope[a] /= size
    step_policy(agent, networks, ACTOR, open_actor_record(agent, networks, value))


def renew_copies(agent: Agent, own: NetworkArrays, _: Record) -> None:
    copy_weights(own.networks, CRITIC, _COPY)
    copy_weights(own.networks, _TWIN, _TWIN_COPY)
    count_tick(agent.clock, Tick.SYNC)


class SAC(ReplayLearner):
    name = "sac"
    title = later("Soft actor-critic (SAC)")
    summary = later("Pays the actor for its entropy too, and trusts the lower of two critics.")
    settings = (
        Setting(
            "temperature",
            later("Temperature τ"),
            later("What a unit of entropy is worth, as a reward. The higher it is, the more random the policy."),
            default=0.003,
            low=0,
            high=1000,
            common=True,
        ),
        ACTOR_ALPHA,
        *REPLAY_SETTINGS,
    )
    overlays = ("visits", "policy")
    wording = replace(NetworkLearner.wording, actor_target="min(q₁, q₂) − τ ln π")
    pseudocode = (
        Line(0, later("For each move:"), (Tick.NOTHING,)),
        Line(1, later("Take a by π, or with chance ε at random; store it"), (Tick.MOVE,)),
        RECALL_LINE,
        Line(2, "y ← r + γ Σ π(a′|s′) [min q⁻(s′,a′) − τ ln π(a′|s′)]", (Tick.REPLAY, Tick.LEARN)),
        Line(2, later("Move both critics' q(s,a) toward y"), (Tick.REPLAY, Tick.LEARN)),
        Line(2, "θ ← θ + α ∇ Σ π(a|s) [min q(s,a) − τ ln π(a|s)]", (Tick.ACTOR,)),
        Line(1, later("Now and then, copy q to q⁻"), (Tick.SYNC,)),
    )
    loop = after_each_move(
        act,
        in_turn(improve_critics, improve_actor, replays),
        then=Work(renew_copies, copies_due),
        store=store_in_memory,
    )

    def shapes(self, task: Task) -> list[Shape]:
        critic = critic_shape(task, task.mdp.model.actions)
        return [critic, actor_shape(critic.outputs), critic, critic, critic]

    def copies(self, task: Task) -> Mapping[int, int]:
        return {_COPY: CRITIC, _TWIN_COPY: _TWIN}

    def estimates(self, task: Task, state: LearnerState, states: Ints) -> Tables:
        q = np.minimum(outputs_by_action(task, state, CRITIC), outputs_by_action(task, state, _TWIN))
        preference = outputs_by_action(task, state, ACTOR)
        policy = softmax(preference)
        bonus = task.record.temperature * entropy(policy) * task.mdp.model.can_act
        return Tables(mean_under(policy, q) + bonus, q[states], policy[states], preference[states])

    def caption(self, task: Task, state: LearnerState) -> str:
        return tr("Soft values at τ = {temperature:.3g}, entropy included", temperature=task.settings["temperature"])

    def target(self, task: Task, state: LearnerState) -> Target:
        temperature = float(task.settings["temperature"])
        return SoftTarget(temperature=temperature) if temperature else Target()
