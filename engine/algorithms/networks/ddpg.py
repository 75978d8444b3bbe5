"""Deep deterministic policy gradient (Zhao, Algorithm 10.4; Lillicrap and others, 2016).

The actor gives one steering vector u = μ(s) for each cell (see `steering`). The critic has the form

    Q(s, u) = Σ p(a|u) q(s, a)

It moves toward r + γ Q⁻(s′, μ⁻(s′)), and the actor climbs Q(s, μ(s)) through the critic's gradient in u.

Q has a peak toward every move that beats what is left over, and a vector that points at the second best cannot turn
round. So the gradient is taken a little way off μ(s), at random, by a distance that shrinks with ε.
"""

from collections.abc import Mapping

import numpy as np

from engine.algorithms.agent import LEARNING, MOVING, exploration, has_work, position
from engine.algorithms.base import Line, Tables, Task
from engine.algorithms.chance import below, draw, uniform
from engine.algorithms.learner import visit_tables
from engine.algorithms.networks.actor import ACTOR_ALPHA, expected, usual_size
from engine.algorithms.networks.critic import train_critic
from engine.algorithms.networks.learner import (
    ACTOR,
    CRITIC,
    IMPROVING,
    State,
    actor_shape,
    critic_shape,
    shown,
    with_defaults,
)
from engine.algorithms.networks.network import Shape, ascend, copy_weights, forward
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
from engine.algorithms.networks.steering import Compass, compass_for, critic_slope, fill_steering, steer
from engine.algorithms.records import Did, Until, tick
from engine.algorithms.settings import Setting
from engine.arrays import Ints, Record
from engine.jit.kernels import helper, kernel
from engine.language import later, tr
from engine.mdp.model import Model

_CRITIC_COPY, _ACTOR_COPY = 2, 3


@kernel
def _advance(model: Model, settings: Record, compass: Compass, state: State, until: Until) -> None:
    networks, clock = state.networks, state.agent.clock[0]
    while has_work(clock, until):
        if clock.stage == MOVING:
            _steer_at(compass, state, ACTOR, position(model, settings, clock))
            clock.explored = uniform(clock) < exploration(model, settings, clock)
            action = below(clock, model.actions) if clock.explored else draw(clock, state.chances, 0, model.actions)
            move_and_store(model, state, action)
        elif clock.stage == LEARNING:
            made, critic = recall(settings, state), frozen(settings, CRITIC, _CRITIC_COPY)
            _steer_at(compass, state, frozen(settings, ACTOR, _ACTOR_COPY), made.next)
            forward(networks, critic, made.next)
            ahead = expected(state.chances, networks.outputs[critic])
            train_critic(model, settings, state, open_critic_update(model, settings, state, made, ahead))
            clock.stage = IMPROVING
        elif clock.stage == IMPROVING:
            _train_actor(model, settings, compass, state, state.memory[clock.recalled])
            finish_replay(settings, clock)
        else:
            copy_weights(networks, CRITIC, _CRITIC_COPY)
            copy_weights(networks, ACTOR, _ACTOR_COPY)
            tick(clock, Did.SYNC)
            clock.stage = MOVING


@helper
def _steer_at(compass: Compass, state: State, which: int, cell: int) -> tuple[float, float]:
    """Gives μ(cell), and leaves each move's chance in `state.chances`."""
    forward(state.networks, which, cell)
    return steer(compass, state.networks.outputs[which], state.chances)


@helper
def _train_actor(model: Model, settings: Record, compass: Compass, state: State, made: Record) -> None:
    networks, clock, q = state.networks, state.agent.clock[0], state.scores
    outputs, slope = networks.outputs[ACTOR], networks.slope
    _steer_at(compass, state, ACTOR, made.cell)
    forward(networks, CRITIC, made.cell)
    for action in range(len(q)):
        q[action] = networks.outputs[CRITIC, action]
    update = open_actor_update(settings, state, made, expected(state.chances, q))
    update.alpha, update.old = settings.actor_alpha, state.chances[made.action]

    for axis in range(2):
        outputs[axis] += settings.smoothing * exploration(model, settings, clock) * (2.0 * uniform(clock) - 1.0)
    across, down = critic_slope(compass, outputs, q, state.chances)
    size = usual_size(state, across**2 + down**2)
    slope[0], slope[1] = across / size, down / size
    ascend(networks, ACTOR, ACTOR, made.cell, update.alpha)
    _steer_at(compass, state, ACTOR, made.cell)
    update.new = state.chances[made.action]


class DDPG(ReplayLearner):
    name = "ddpg"
    title = later("Deterministic policy gradient (DDPG)")
    summary = later(
        "The actor gives each cell one steering vector, and turns it the way that the critic says is better."
    )
    settings = with_defaults(
        (
            ACTOR_ALPHA,
            Setting(
                "smoothing",
                later("Smoothing"),
                later(
                    "Adds noise of up to ε times this to the actor's outputs in its update, so a vector can turn round."
                ),
                2.0,
                0,
                100,
            ),
            *REPLAY_SETTINGS,
        ),
        epsilon_decay=200.0,
    )
    pseudocode = (
        Line(0, later("For each move:"), (Did.NOTHING,)),
        Line(1, later("Steer by μ(s), or with chance ε move at random; store it"), (Did.MOVE,)),
        RECALL_LINE,
        Line(2, "y ← r + γ Q⁻(s′, μ⁻(s′))", (Did.REPLAY, Did.LEARN)),
        Line(2, "w ← w + α [y − q(s,a)] ∇q(s,a)", (Did.REPLAY, Did.LEARN)),
        Line(2, "θ ← θ + α ∇μ(s) ∂Q(s,u)/∂u", (Did.ACTOR,)),
        Line(1, later("Now and then, copy q to q⁻ and μ to μ⁻"), (Did.SYNC,)),
    )

    def shapes(self, task: Task) -> list[Shape]:
        return [critic_shape(task, task.mdp.model.actions), actor_shape(2)] * 2

    def copies(self, task: Task) -> Mapping[int, int]:
        return {_CRITIC_COPY: CRITIC, _ACTOR_COPY: ACTOR}

    def start(self, task: Task) -> State:
        compass_for(task.mdp.world.rules.actions)
        return super().start(task)

    def advance(self, task: Task, state: State, until: Until) -> None:
        _advance(task.mdp.model, task.record, compass_for(task.mdp.world.rules.actions), state, until)

    def tables(self, task: Task, state: State, cells: Ints) -> Tables:
        q, outputs = shown(task, state, CRITIC), shown(task, state, ACTOR)
        steering, policy = np.empty_like(outputs), np.empty_like(q)
        fill_steering(compass_for(task.mdp.world.rules.actions), outputs, steering, policy)
        values, visits = (policy * q).sum(axis=1), visit_tables(state.agent, cells)
        return Tables(values, q[cells], policy[cells], policy[cells], steering[cells], **visits)

    def caption(self, task: Task, state: State) -> str:
        return tr("Learned value of following the steering arrows")
