"""Asynchronous advantage actor-critic (Mnih and others, 2016).

Each actor plays its own episodes with its own copy of the networks. After n moves it works out gradients with that
copy, adds them to the shared networks, and takes a fresh copy. Others have changed the shared ones in the meantime,
so its gradients are stale. The seed picks who moves next, where threads would race, so a run can be repeated.
"""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from engine.algorithms.approximation.critic import CRITIC_SETTINGS, critic_alpha, estimate, fit
from engine.algorithms.approximation.learner import ACTOR, CRITIC, NETWORK_SETTINGS
from engine.algorithms.approximation.network import Networks, Shape, copy_weights
from engine.algorithms.core.agent import (
    NOWHERE,
    Agent,
    LearnerState,
    current_state,
    discounted_rewards,
    ends_episode,
    open_record,
)
from engine.algorithms.core.algorithm import Line, Task
from engine.algorithms.core.chance import below
from engine.algorithms.core.driver import Work, after_each_move, in_turn
from engine.algorithms.core.records import MOVE, Tick, count_tick
from engine.algorithms.core.settings import Setting, with_defaults
from engine.algorithms.policy.actor import SOFTMAX_SETTINGS, PolicyGradient, sample, train_actor
from engine.arrays import Array, Record, record_type
from engine.language import later

# The fields of the clock that each actor has its own copy of, and how many moves it has not learned from.
_ACTOR = record_type(s=np.int64, t=np.int64, total=np.float64, pending=np.int64)


class Arrays(NamedTuple):
    networks: Networks
    pending_moves: Array  # n for each actor
    actors: Array  # of _ACTOR


def act(agent: Agent, own: Arrays) -> int:
    clock = agent.clock
    clock.actor = below(clock, len(own.actors))
    actor = own.actors[clock.actor]
    clock.s, clock.t, clock.total = actor.s, actor.t, actor.total
    if clock.s != NOWHERE and not agent.model.can_act[clock.s]:  # It was painted over while this actor waited.
        clock.s = NOWHERE
        actor.pending = 0
    return sample(agent, own.networks, _copy_of(agent, ACTOR), current_state(agent))


def store(agent: Agent, own: Arrays, move: Record) -> None:
    clock = agent.clock
    actor = own.actors[clock.actor]
    own.pending_moves[clock.actor, actor.pending] = move
    actor.s, actor.t, actor.total = clock.s, clock.t, clock.total
    actor.pending += 1


def moves_due(agent: Agent, own: Arrays, move: Record) -> int:
    pending = int(own.actors[agent.clock.actor].pending)
    return pending if pending == agent.settings.n or ends_episode(move) else 0


def improve_actor(agent: Agent, own: Arrays, move: Record) -> None:
    record = _n_step_target(agent, own, Tick.ACTOR, move)
    record.baseline = estimate(own.networks, _copy_of(agent, CRITIC), record.s, 0)
    train_actor(agent, own.networks, _copy_of(agent, ACTOR), record)


def improve_critic(agent: Agent, own: Arrays, move: Record) -> None:
    record = _n_step_target(agent, own, Tick.LEARN, move)
    record.alpha = critic_alpha(agent)
    record.old = estimate(own.networks, CRITIC, record.s, 0)
    fit(own.networks, _copy_of(agent, CRITIC), CRITIC, record)
    record.new = estimate(own.networks, CRITIC, record.s, 0)


def renewals_due(agent: Agent, own: Arrays, move: Record) -> int:
    return int(moves_due(agent, own, move) > 0)


def renew_copies(agent: Agent, own: Arrays, _: Record) -> None:
    copy_weights(own.networks, CRITIC, _copy_of(agent, CRITIC))
    copy_weights(own.networks, ACTOR, _copy_of(agent, ACTOR))
    own.actors[agent.clock.actor].pending = 0
    count_tick(agent.clock, Tick.SYNC)


def _copy_of(agent: Agent, shared: int) -> int:
    """The present actor's copy of a shared network."""
    return int(2 * (agent.clock.actor + 1) + shared)


def _n_step_target(agent: Agent, own: Arrays, kind: Tick, newest: Record) -> Record:
    moves = own.pending_moves[agent.clock.actor]
    pending = own.actors[agent.clock.actor].pending
    place = agent.clock.cursor // 2
    rewards, discount = discounted_rewards(agent, moves, place, pending)
    v_next = 0.0 if newest.terminated else estimate(own.networks, _copy_of(agent, CRITIC), newest.s_next, 0)
    record = open_record(agent, kind, moves[place], rewards, 0.0 if newest.terminated else discount, v_next)
    record.s_next = newest.s_next
    if place < pending - 1:
        record.step = -1
    return record


class A3C(PolicyGradient):
    name = "a3c"
    title = later("Asynchronous actor-critic (A3C)")
    summary = later("Several actors play at once, and each sends gradients from its own stale copy of the networks.")
    settings = with_defaults(
        Setting(
            "actors",
            later("Actors"),
            later("How many agents play at once."),
            default=4,
            low=1,
            high=8,
            common=True,
            restarts=True,
        ),
        Setting(
            "n",
            later("Steps n"),
            later("How many moves an actor makes between copies."),
            default=4,
            low=1,
            high=100,
            restarts=True,
        ),
        *CRITIC_SETTINGS,
        *SOFTMAX_SETTINGS,
        *NETWORK_SETTINGS,
        alpha=0.1,
    )
    pseudocode = (
        Line(0, later("For each move, of an actor picked at random:"), (Tick.NOTHING,)),
        Line(1, later("Take a by its copy of π; see r, s′"), (Tick.MOVE,)),
        Line(1, later("After n moves, for each, by its copies:")),
        Line(2, "G ← r₁ + γ r₂ + … + γᵏ v(s′)", (Tick.ACTOR, Tick.LEARN)),
        Line(2, "θ ← θ + α [G − v(s)] ∇ ln π(a|s)", (Tick.ACTOR,)),
        Line(2, "w ← w + α [G − v(s)] ∇v(s)", (Tick.LEARN,)),
        Line(1, later("Then copy the shared θ and w"), (Tick.SYNC,)),
    )
    loop = after_each_move(
        act, in_turn(improve_actor, improve_critic, moves_due), then=Work(renew_copies, renewals_due), store=store
    )

    def shapes(self, task: Task) -> list[Shape]:
        return super().shapes(task) * (1 + int(task.settings["actors"]))

    def copies(self, task: Task) -> Mapping[int, int]:
        return {copy: copy % 2 for copy in range(2, 2 * (1 + int(task.settings["actors"])))}

    def new_arrays(self, task: Task) -> Arrays:
        actors = np.zeros(task.record.actors, _ACTOR)
        actors["s"] = NOWHERE
        return Arrays(super().new_arrays(task).networks, np.zeros((len(actors), task.record.n), MOVE), actors)

    def forget_experience(self, state: LearnerState) -> None:
        super().forget_experience(state)
        state.own.actors["pending"] = 0
