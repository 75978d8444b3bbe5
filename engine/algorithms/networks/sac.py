"""Soft actor-critic for discrete actions (Haarnoja and others, 2018; Christodoulou, 2019).

    v(s) = Σ π(a|s) [q(s, a) − τ ln π(a|s)]        where q is the smaller of two critics

Both critics move toward r + γ v⁻(s′), and the actor climbs v(s). They converge to the soft optimum at temperature τ.
"""

import math
from collections.abc import Mapping

import numpy as np

from engine.algorithms.agent import LEARNING, MOVING, exploration, has_work, position
from engine.algorithms.base import Line, Tables, Target, Task
from engine.algorithms.chance import below, uniform
from engine.algorithms.learner import visit_tables
from engine.algorithms.networks.actor import ACTOR_ALPHA, expected, policy_at, sample, softmax, step_policy, usual_size
from engine.algorithms.networks.critic import critic_alpha, estimate, fit
from engine.algorithms.networks.learner import (
    ACTOR,
    CRITIC,
    IMPROVING,
    State,
    actor_shape,
    critic_shape,
    shown,
)
from engine.algorithms.networks.network import Shape, copy_weights, forward
from engine.algorithms.networks.replay import (
    RECALL_LINE,
    REPLAY_SETTINGS,
    ReplayLearner,
    finish_replay,
    frozen,
    move_and_store,
    open_actor_update,
    open_critic_update,
    recall,
)
from engine.algorithms.networks.soft_optimum import SoftTarget, entropy
from engine.algorithms.records import Did, Until, tick
from engine.algorithms.settings import Setting
from engine.arrays import Ints, Record
from engine.jit.kernels import helper, kernel
from engine.language import later, tr
from engine.mdp.model import Model

_TWIN, _COPY, _TWIN_COPY = 2, 3, 4


@kernel
def _advance(model: Model, settings: Record, state: State, until: Until) -> None:
    networks, clock = state.networks, state.agent.clock[0]
    while has_work(clock, until):
        if clock.stage == MOVING:
            cell = position(model, settings, clock)
            clock.explored = uniform(clock) < exploration(model, settings, clock)
            move_and_store(model, state, below(clock, model.actions) if clock.explored else sample(state, ACTOR, cell))
        elif clock.stage == LEARNING:
            _train_critics(model, settings, state, recall(settings, state))
            clock.stage = IMPROVING
        elif clock.stage == IMPROVING:
            _train_actor(settings, state, state.memory[clock.recalled])
            finish_replay(settings, clock)
        else:
            copy_weights(networks, CRITIC, _COPY)
            copy_weights(networks, _TWIN, _TWIN_COPY)
            tick(clock, Did.SYNC)
            clock.stage = MOVING


@helper
def _soft_value(settings: Record, state: State, critic: int, twin: int, cell: int) -> float:
    """Leaves π in `state.chances`, and q − τ ln π in `state.scores`."""
    forward(state.networks, critic, cell)
    forward(state.networks, twin, cell)
    policy_at(state, ACTOR, cell)
    outputs = state.networks.outputs
    for action in range(len(state.scores)):
        smaller = min(outputs[critic, action], outputs[twin, action])
        state.scores[action] = smaller - settings.temperature * outputs[ACTOR, action]
    return expected(state.chances, state.scores)


@helper
def _train_critics(model: Model, settings: Record, state: State, made: Record) -> None:
    critic, twin = frozen(settings, CRITIC, _COPY), frozen(settings, _TWIN, _TWIN_COPY)
    update = open_critic_update(model, settings, state, made, _soft_value(settings, state, critic, twin, made.next))
    update.alpha = critic_alpha(model, settings, state)
    update.old = update.new = math.inf
    for which in (CRITIC, _TWIN):
        update.old = min(update.old, fit(state.networks, which, which, made, update.target, update.alpha))
        update.new = min(update.new, estimate(state.networks, which, made.cell, made.action))


@helper
def _train_actor(settings: Record, state: State, made: Record) -> None:
    value, slope, square = _soft_value(settings, state, CRITIC, _TWIN, made.cell), state.networks.slope, 0.0
    for action in range(len(state.scores)):
        slope[action] = state.chances[action] * (state.scores[action] - value)
        square += slope[action] * (state.scores[action] - value)
    size = usual_size(state, square) + settings.temperature
    for action in range(len(state.scores)):
        slope[action] /= size
    step_policy(settings, state, ACTOR, open_actor_update(settings, state, made, value))


class SAC(ReplayLearner):
    name = "sac"
    title = later("Soft actor-critic (SAC)")
    summary = later("Pays the actor for its entropy too, and trusts the lower of two critics.")
    settings = (
        Setting(
            "temperature",
            later("Temperature τ"),
            later("What a unit of entropy is worth, as a reward. The higher it is, the more random the policy."),
            0.003,
            0,
            1000,
            common=True,
        ),
        ACTOR_ALPHA,
        *REPLAY_SETTINGS,
    )
    draws_policy = True
    pseudocode = (
        Line(0, later("For each move:"), (Did.NOTHING,)),
        Line(1, later("Take a by π, or with chance ε at random; store it"), (Did.MOVE,)),
        RECALL_LINE,
        Line(2, "y ← r + γ Σ π(a′|s′) [min q⁻(s′,a′) − τ ln π(a′|s′)]", (Did.REPLAY, Did.LEARN)),
        Line(2, later("Move both critics' q(s,a) toward y"), (Did.REPLAY, Did.LEARN)),
        Line(2, "θ ← θ + α ∇ Σ π(a|s) [min q(s,a) − τ ln π(a|s)]", (Did.ACTOR,)),
        Line(1, later("Now and then, copy q to q⁻"), (Did.SYNC,)),
    )

    def shapes(self, task: Task) -> list[Shape]:
        critic = critic_shape(task, task.mdp.model.actions)
        return [critic, actor_shape(critic.outputs), critic, critic, critic]

    def copies(self, task: Task) -> Mapping[int, int]:
        return {_COPY: CRITIC, _TWIN_COPY: _TWIN}

    def advance(self, task: Task, state: State, until: Until) -> None:
        _advance(task.mdp.model, task.record, state, until)

    def tables(self, task: Task, state: State, cells: Ints) -> Tables:
        q, preference = np.minimum(shown(task, state, CRITIC), shown(task, state, _TWIN)), shown(task, state, ACTOR)
        policy = softmax(preference)
        bonus = float(task.settings["temperature"]) * entropy(policy) * task.mdp.model.can_act
        values = (policy * q).sum(axis=1) + bonus
        return Tables(values, q[cells], policy[cells], preference[cells], **visit_tables(state.agent, cells))

    def caption(self, task: Task, state: State) -> str:
        return tr("Soft values at τ = {temperature:.3g}, entropy included", temperature=task.settings["temperature"])

    def target(self, task: Task, state: State) -> Target:
        temperature = float(task.settings["temperature"])
        return SoftTarget(temperature=temperature) if temperature else Target()
