"""The simplest actor-critic and advantage actor-critic (Zhao, Algorithms 10.1 and 10.2).

    θ ← θ + α q(s, a) ∇ ln π(a|s)        with q learned as in Sarsa
    θ ← θ + α δ ∇ ln π(a|s)              with δ = r + γ v(s′) − v(s), and v learned as in TD(0)

Both follow the same gradient on average. Subtracting v(s) makes the second far less noisy.
"""

from collections.abc import Mapping
from typing import ClassVar

from engine.algorithms.agent import LEARNING, MOVING, NO_ACTION, discount_after, has_work, last_move, move, position
from engine.algorithms.base import Line, Task
from engine.algorithms.networks.actor import SOFTMAX_SETTINGS, PolicyGradient, sample, train_actor
from engine.algorithms.networks.critic import CRITIC_SETTINGS, estimate, open_update, train_critic
from engine.algorithms.networks.learner import ACTOR, CRITIC, IMPROVING, SHARED_SETTINGS, State
from engine.algorithms.records import Did, Until
from engine.algorithms.settings import Value
from engine.arrays import Record
from engine.jit.kernels import kernel
from engine.language import later
from engine.mdp.model import Model


@kernel
def _advance(model: Model, settings: Record, learns_v: bool, state: State, until: Until) -> None:
    agent, networks, clock = state.agent, state.networks, state.agent.clock[0]
    while has_work(clock, until):
        if clock.stage == MOVING:
            cell = position(model, settings, clock)
            made = move(
                model, agent, sample(state, ACTOR, cell) if clock.next_action == NO_ACTION else clock.next_action
            )
            clock.next_action = NO_ACTION if learns_v or made.terminated else sample(state, ACTOR, made.next)
            clock.stage = IMPROVING
            continue
        made = last_move(agent)
        if clock.stage == IMPROVING and not learns_v:
            update = open_update(state, Did.ACTOR, made, 0.0, 1.0, estimate(networks, CRITIC, made.cell, made.action))
            update.next = -1
        else:
            ahead = 0.0 if made.terminated else estimate(networks, CRITIC, made.next, max(clock.next_action, 0))
            did = Did.ACTOR if clock.stage == IMPROVING else Did.LEARN
            update = open_update(state, did, made, made.reward, discount_after(model, made), ahead)
        if clock.stage == IMPROVING:
            update.baseline = estimate(networks, CRITIC, made.cell, 0) if learns_v else 0.0
            train_actor(model, settings, state, ACTOR, update)
            clock.stage = LEARNING
        else:
            train_critic(model, settings, state, update)
            clock.stage = MOVING


class _OneStep(PolicyGradient):
    settings = (*CRITIC_SETTINGS, *SOFTMAX_SETTINGS, *SHARED_SETTINGS)
    textbook: ClassVar[Mapping[str, Value]] = {"entropy": 0.0}

    def advance(self, task: Task, state: State, until: Until) -> None:
        _advance(task.mdp.model, task.record, self.updates_state_values, state, until)


class ActorCritic(_OneStep):
    name = "actor-critic"
    title = later("Actor-critic (QAC)")
    summary = later("A critic learns q as Sarsa does, and the actor favours each action by its q, with no baseline.")
    updates_state_values = False
    pseudocode = (
        Line(0, later("For each move:"), (Did.NOTHING,)),
        Line(1, later("Take a; see r, s′; draw a′ from π"), (Did.MOVE,)),
        Line(1, "θ ← θ + α q(s,a) ∇ ln π(a|s)", (Did.ACTOR,)),
        Line(1, "w ← w + α [r + γ q(s′,a′) − q(s,a)] ∇q(s,a)", (Did.LEARN,)),
    )


class A2C(_OneStep):
    name = "a2c"
    title = later("Advantage actor-critic (A2C)")
    summary = later("A critic learns v, and the actor favours the actions that turn out better than it expected.")
    pseudocode = (
        Line(0, later("For each move:"), (Did.NOTHING,)),
        Line(1, later("Take a by π; see r, s′"), (Did.MOVE,)),
        Line(1, "δ ← r + γ v(s′) − v(s)", (Did.ACTOR, Did.LEARN)),
        Line(1, "θ ← θ + α δ ∇ ln π(a|s)", (Did.ACTOR,)),
        Line(1, "w ← w + α δ ∇v(s)", (Did.LEARN,)),
    )
