"""What the linear methods share: their weights, the applying of their rules, and the maps that they offer.

A rule names its arguments as a tabular one does. `w` has a row of weights for each action, or one for v.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from engine.algorithms.approximation import GROUP
from engine.algorithms.core.agent import NO_ACTION, Agent, LearnerState, current_state, exploration, fading, open_record
from engine.algorithms.core.algorithm import Map, Tables, Task, Wording
from engine.algorithms.core.choosing import driven_or_random, greedy
from engine.algorithms.core.driver import Hook
from engine.algorithms.core.learner import Learner
from engine.algorithms.core.learner_settings import ALPHA, ALPHA_DECAY
from engine.algorithms.core.records import Finish, Tick
from engine.algorithms.core.settings import Setting, Settings
from engine.algorithms.core.tabular import Rule, Step, one_move
from engine.algorithms.linear.features import Features, by_state, estimate, features_of
from engine.arrays import Floats, Ints, Record
from engine.jit.kernels import ArgumentsFor
from engine.language import later, tr
from engine.mdp.bellman import action_values, epsilon_greedy_policy
from engine.mdp.model import MDP, is_allowed

# An estimate of this many times the largest reward has diverged.
_DIVERGED = 1e12
_MAP_NUMBERS = 200_000

STEP_SETTINGS = (
    replace(
        ALPHA,
        default=0.0,
        zero_means=later("automatic"),
        help=later("w moves by α × error × φ(s). Automatic: at first, an estimate moves up to half way to its target."),
    ),
    replace(
        ALPHA_DECAY,
        help=later("α is divided by 1 + n/this, where n is the number of steps for each state-action pair."),
    ),
)
INITIAL_SPREAD = Setting(
    "initial_spread",
    later("Initial spread"),
    later("The standard deviation of the first weights, which are normal around 0."),
    default=0.0,
    low=0,
    high=1000,
    restarts=True,
)


class Arrays(NamedTuple):
    w: Floats
    phi: Features
    q_row: Floats  # to work in


def q_at(agent: Agent, w: Floats, phi: Features, q_row: Floats, s: int) -> None:
    """Puts q̂(s, ·) in `q_row`, with -∞ outside A(s)."""
    for a in range(len(w)):
        q_row[0, a] = estimate(w[a], phi, s) if is_allowed(agent.model, s, a) else -np.inf


def choose(agent: Agent, own: Arrays, s: int) -> int:
    q_at(agent, own.w, own.phi, own.q_row, s)
    a = driven_or_random(agent, own.q_row, 0, s, exploration(agent))
    return greedy(agent.clock, own.q_row, 0) if a == NO_ACTION else a


def act_epsilon_greedily(agent: Agent, own: Arrays) -> int:
    s = current_state(agent)
    a = int(agent.clock.next_action)
    agent.clock.next_action = NO_ACTION
    return choose(agent, own, s) if a == NO_ACTION else a


def from_the_move(rule: Rule) -> Hook[None]:
    arguments = ArgumentsFor(rule)
    needs_next_action = "a_next" in arguments.names

    def learn(agent: Agent, own: Arrays, move: Record) -> None:
        if needs_next_action and not move.terminated:
            agent.clock.next_action = choose(agent, own, move.s_next)
        row = own.w[min(move.a, len(own.w) - 1)]
        old = estimate(row, own.phi, move.s)
        alpha = fading(agent, agent.settings.alpha, agent.settings.alpha_decay)
        if abs(old) > agent.settings.largest_estimate:
            agent.clock.finish = Finish.UNBOUNDED.value
            alpha = 0.0
        r, s_next, gamma, _ = one_move(agent, move)
        a_next = max(agent.clock.next_action, 0)
        step = Step(move.s, move.a, r, s_next, a_next, gamma, alpha, exploration(agent), 0.0, agent)
        bootstrap, _ = rule(*arguments(own, step, agent.settings))
        record = open_record(agent, Tick.LEARN, move, r, gamma, bootstrap)
        record.alpha, record.old, record.new = alpha, old, estimate(row, own.phi, move.s)

    return learn


class LinearLearner(Learner):
    group = GROUP
    why_not_driven = ""
    wording = Wording(
        note=later("w moves by α × error × φ(s), so this value moves ‖φ(s)‖² times as far, and others move too."),
        is_interpolation=False,
    )

    def constants(self, mdp: MDP, settings: Settings) -> Settings:
        phi = features_of(mdp, settings).phi
        return {
            **super().constants(mdp, settings),
            "alpha": float(settings["alpha"] or 0.5 / (phi.sizes**2).sum(axis=1).max()),
            "largest_estimate": _DIVERGED * max(float(abs(mdp.model.reward).max(initial=0.0)), 1.0),
        }

    def new_arrays(self, task: Task) -> Arrays:
        phi, count, _ = features_of(task.mdp, task.settings)
        actions = task.mdp.model.actions
        shape = 1 if self.predicts else actions, count
        weights = np.random.default_rng(task.seed).normal(size=shape) * task.record.initial_spread + 0.0
        # A checkpoint's copy of the features can be written to, and a kernel is compiled for one kind of array.
        return Arrays(weights, Features(phi.which.copy(), phi.sizes.copy()), np.zeros((1, actions)))

    def carried_over(self, before: Task, task: Task, state: LearnerState) -> LearnerState:
        carried, cells = super().carried_over(before, task, state), task.mdp.space.cells
        w, phi, _ = state.own
        # Where holdings have their own weights, each takes those of the nearest.
        layers = task.mdp.space.nearest_in(before.mdp.space)[: len(carried.own.phi.which) : cells] // cells
        carried.own.w[:] = w.reshape(len(w), len(phi.which) // cells, -1)[:, layers].reshape(len(w), -1)
        return carried

    def generalises(self, task: Task) -> bool:
        return not task.record.features_is_cell

    def estimates(self, task: Task, state: LearnerState, states: Ints) -> Tables:
        mdp = task.mdp
        table = by_state(mdp, state.own.phi, state.own.w)
        if self.predicts:
            values = table[:, 0].copy()
            return Tables(values, action_values(mdp.model, values, states), state.given_policy[states])
        q = np.where(mdp.allowed, table, -np.inf)
        return Tables(
            q.max(axis=1), q[states], epsilon_greedy_policy(mdp, q[states], self.epsilon(task, state), states)
        )

    def finish_message(self, task: Task, state: LearnerState) -> str:
        return tr("The weights diverge. α is too large, or the states that are updated lead to others that are not.")

    def maps(self, task: Task, state: LearnerState, answer: Callable[[Any], Floats | None]) -> Iterator[Map]:
        mdp = task.mdp
        w, phi, _ = state.own
        _, size, names = features_of(mdp, task.settings)
        moved = np.zeros((1, size))
        action = 0
        if update := self.last_update(task, state):
            record = update.record
            cell = record.s % len(phi.which)
            moved[0, phi.which[cell]] = record.alpha * (record.target - record.old) * phi.sizes[cell]
            action = min(record.a, len(w) - 1)
        title = tr("Moved by the last update")
        if not self.predicts:
            title = tr("Last move of q(s, {action})", action=tr(mdp.action_names[action]))
        yield Map("change", title, by_state(mdp, phi, moved)[:, 0])
        count = min(len(names), max(_MAP_NUMBERS // mdp.rows, 1))
        for index, values in enumerate(by_state(mdp, phi, np.eye(count, size)).T):
            yield Map(f"feature-{index + 1}", names[index], values, weight=float(w[action, index]))
