"""Asynchronous advantage actor-critic (Mnih and others, 2016).

Each actor plays its own episodes with its own copy of the networks. After n moves it works out gradients with that
copy, adds them to the shared networks, and takes a fresh copy. Others have changed the shared ones in the meantime,
so its gradients are stale. The seed picks who moves next, where threads would race, so a run can be repeated.
"""

from collections.abc import Mapping

from engine.algorithms.agent import LEARNING, MOVING, NOWHERE, has_work, last_move, move, position
from engine.algorithms.base import Line, Task
from engine.algorithms.chance import below
from engine.algorithms.networks.actor import SOFTMAX_SETTINGS, PolicyGradient, sample, train_actor
from engine.algorithms.networks.critic import CRITIC_SETTINGS, critic_alpha, estimate, fit, open_update
from engine.algorithms.networks.learner import (
    ACTOR,
    CRITIC,
    IMPROVING,
    SHARED_SETTINGS,
    SYNCING,
    State,
    with_defaults,
)
from engine.algorithms.networks.network import Shape, copy_weights
from engine.algorithms.records import Did, Until, tick
from engine.algorithms.settings import Setting
from engine.arrays import Record
from engine.jit.kernels import helper, kernel
from engine.language import later
from engine.mdp.model import Model


@kernel
def _advance(model: Model, settings: Record, state: State, until: Until) -> None:
    """`memory` has n places for each actor. `cursor` counts the pending moves that have been learned from."""
    networks, clock = state.networks, state.agent.clock[0]
    while has_work(clock, until):
        if clock.stage == MOVING:
            _take_turn(model, settings, state)
        elif clock.stage == SYNCING:
            copy_weights(networks, CRITIC, _own(clock, CRITIC))
            copy_weights(networks, ACTOR, _own(clock, ACTOR))
            tick(clock, Did.SYNC)
            state.workers[clock.actor].pending, clock.stage = 0, MOVING
        else:
            update = _open_n_step_update(model, settings, state)
            if clock.stage == IMPROVING:
                update.baseline = estimate(networks, _own(clock, CRITIC), update.cell, 0)
                train_actor(model, settings, state, _own(clock, ACTOR), update)
                clock.stage = LEARNING
            else:
                update.alpha = critic_alpha(model, settings, state)
                update.old = estimate(networks, CRITIC, update.cell, 0)
                fit(networks, _own(clock, CRITIC), CRITIC, update, update.target, update.alpha)
                update.new = estimate(networks, CRITIC, update.cell, 0)
                clock.cursor += 1
                clock.stage = IMPROVING if clock.cursor < state.workers[clock.actor].pending else SYNCING


@helper
def _own(clock: Record, shared: int) -> int:
    """The present actor's copy of a shared network."""
    return int(2 * (clock.actor + 1) + shared)


@helper
def _take_turn(model: Model, settings: Record, state: State) -> None:
    clock = state.agent.clock[0]
    clock.actor = below(clock, len(state.workers))
    worker = state.workers[clock.actor]
    clock.cell, clock.time, clock.total = worker.cell, worker.time, worker.total
    if clock.cell != NOWHERE and not model.can_act[clock.cell]:  # It was painted over while this actor waited.
        clock.cell, worker.pending = NOWHERE, 0
    made = move(model, state.agent, sample(state, _own(clock, ACTOR), position(model, settings, clock)))
    state.memory[clock.actor * settings.n + worker.pending] = made
    worker.cell, worker.time, worker.total = clock.cell, clock.time, clock.total
    worker.pending += 1
    if worker.pending == settings.n or clock.cell == NOWHERE:
        clock.stage, clock.cursor = IMPROVING, 0


@helper
def _open_n_step_update(model: Model, settings: Record, state: State) -> Record:
    clock, newest = state.agent.clock[0], last_move(state.agent)
    first, pending = clock.actor * settings.n, state.workers[clock.actor].pending
    rewards, discount = 0.0, 1.0
    for place in range(first + clock.cursor, first + pending):
        rewards += discount * state.memory[place].reward
        discount *= model.gamma
    ahead = 0.0 if newest.terminated else estimate(state.networks, _own(clock, CRITIC), newest.next, 0)
    did, made = Did.ACTOR if clock.stage == IMPROVING else Did.LEARN, state.memory[first + clock.cursor]
    update = open_update(state, did, made, rewards, 0.0 if newest.terminated else discount, ahead)
    update.next, update.step = newest.next, clock.steps - 1 if clock.cursor == pending - 1 else -1
    return update


class A3C(PolicyGradient):
    name = "a3c"
    title = later("Asynchronous actor-critic (A3C)")
    summary = later("Several actors play at once, and each sends gradients from its own stale copy of the networks.")
    settings = with_defaults(
        (
            Setting(
                "actors", later("Actors"), later("How many agents play at once."), 4, 1, 8, common=True, restarts=True
            ),
            Setting(
                "n", later("Steps n"), later("How many moves an actor makes between copies."), 4, 1, 100, restarts=True
            ),
            *CRITIC_SETTINGS,
            *SOFTMAX_SETTINGS,
            *SHARED_SETTINGS,
        ),
        alpha=0.1,
    )
    pseudocode = (
        Line(0, later("For each move, of an actor picked at random:"), (Did.NOTHING,)),
        Line(1, later("Take a by its copy of π; see r, s′"), (Did.MOVE,)),
        Line(1, later("After n moves, for each, by its copies:")),
        Line(2, "G ← r₁ + γ r₂ + … + γᵏ v(s′)", (Did.ACTOR, Did.LEARN)),
        Line(2, "θ ← θ + α [G − v(s)] ∇ ln π(a|s)", (Did.ACTOR,)),
        Line(2, "w ← w + α [G − v(s)] ∇v(s)", (Did.LEARN,)),
        Line(1, later("Then copy the shared θ and w"), (Did.SYNC,)),
    )

    def shapes(self, task: Task) -> list[Shape]:
        return super().shapes(task) * (1 + int(task.settings["actors"]))

    def copies(self, task: Task) -> Mapping[int, int]:
        return {copy: copy % 2 for copy in range(2, 2 * (1 + int(task.settings["actors"])))}

    def memory_size(self, task: Task) -> int:
        return int(task.settings["actors"]) * int(task.settings["n"])

    def advance(self, task: Task, state: State, until: Until) -> None:
        _advance(task.mdp.model, task.record, state, until)
