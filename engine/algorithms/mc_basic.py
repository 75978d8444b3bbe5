"""MC Basic (Zhao, Algorithm 5.1): policy iteration, with q estimated from episodes that start at every (s, a).

    q(s, a) ← the average return of episodes that start with (s, a) and then follow π
    π(s) ← argmax q(s, ·)

It keeps returns that the episode length cuts short, so a state farther than that from the goal stays at 0.
"""

from collections.abc import Mapping
from dataclasses import replace
from typing import ClassVar, NamedTuple

import numpy as np

from engine.algorithms.agent import (
    LEARNING,
    MOVING,
    NOWHERE,
    REHEARSING,
    begin_episode,
    greedy,
    has_work,
    learn,
    move,
)
from engine.algorithms.base import Line, Task, Unit, subscript
from engine.algorithms.chance import uniform
from engine.algorithms.learner import INITIAL_VALUE, Tabular
from engine.algorithms.monte_carlo import AUTOMATIC_LENGTH, Episodic, is_certain, skip
from engine.algorithms.records import Did, Finish, Until, tick
from engine.algorithms.settings import Setting, Value
from engine.arrays import Floats, Ints, Record
from engine.jit.kernels import helper, kernel
from engine.language import later, tr
from engine.mdp.bellman import tie_floor
from engine.mdp.model import Model

# The n-th return gets α = 2/(n + 1), so those of early policies fade.
_FAVOUR_NEWER = 2.0


class _Averaging(NamedTuple):
    alpha: float
    alpha_decay: float


@kernel
def _advance(model: Model, certain: bool, episodes_per_pair: int, state: Tabular, until: Until) -> None:
    """`work` holds π's action for each cell. `stored` counts the pairs done."""
    agent, episode, clock = state.agent, state.memory, state.agent.clock[0]
    carries_over = not episodes_per_pair and not certain
    averaging = _Averaging(1.0, _FAVOUR_NEWER if carries_over else 1.0)
    while has_work(clock, until) and clock.phases < until.phases:
        if clock.stage == MOVING:
            if clock.cell == NOWHERE:
                begin_episode(clock, model.acting[clock.stored // model.actions])
                if carries_over:
                    _share_luck(clock, clock.stored % model.actions)
            action = int(state.work[clock.cell, 0]) if clock.time else clock.stored % model.actions
            made = move(model, agent, action)
            episode[made.time] = made
            if made.terminated or made.truncated:
                clock.stage, clock.cursor, clock.later_return = LEARNING, clock.time, 0.0
        elif clock.stage == LEARNING:
            clock.cursor -= 1
            made = episode[clock.cursor]
            if clock.cursor:
                update = skip(model, state, made)
            else:
                update = learn(
                    averaging, agent, Did.RETURN, state.q, made, made.reward, model.gamma, clock.later_return
                )
                clock.repeats = (clock.repeats + 1) % max(episodes_per_pair, 1)
                clock.stored += clock.repeats == 0
                clock.stage = MOVING if clock.stored < len(model.acting) * model.actions else REHEARSING
            update.step, clock.later_return = clock.steps - clock.time + clock.cursor, update.target
        else:
            _improve(model, state, certain, carries_over)


@helper
def _share_luck(clock: Record, action: int) -> None:
    """A state's actions all meet the same random numbers, so luck largely cancels when they are compared."""
    if action == 0:
        clock.shared_luck = np.uint64(uniform(clock) * 2.0**63)
    clock.random = clock.shared_luck


@helper
def _improve(model: Model, state: Tabular, certain: bool, carries_over: bool) -> None:
    clock, policy = state.agent.clock[0], state.work
    clock.changes = 0
    for cell in model.acting:
        if state.q[cell, int(policy[cell, 0])] < tie_floor(state.q, cell):
            policy[cell, 0] = greedy(clock, state.q, cell)
            clock.changes += 1
        for action in range(model.actions):
            state.agent.counts[cell, action] *= carries_over
    tick(clock, Did.IMPROVE)
    clock.stage, clock.stored = MOVING, 0
    clock.sweeps += 1
    clock.phases += 1
    clock.finish = Finish.CONVERGED.value if certain and not clock.changes else Finish.NOT_YET.value


class MCBasic(Episodic):
    name = "mc-basic"
    title = later("MC Basic")
    summary = later(
        "Policy iteration without a model: q is the average return of episodes from every state and action."
    )
    settings = (
        replace(AUTOMATIC_LENGTH, common=True),
        Setting(
            "episodes_per_pair",
            later("Episodes a pair"),
            later("Episodes averaged afresh for each q. Automatic: one a round, and noisy averages carry over."),
            0,
            0,
            10**6,
            zero_means=later("automatic"),
            common=True,
        ),
        INITIAL_VALUE,
    )
    textbook: ClassVar[Mapping[str, Value]] = {"episode_length": 100, "episodes_per_pair": 1}
    step_sizes: ClassVar[Mapping[Unit, str]] = {"phases": later("round"), **Episodic.step_sizes}
    more_clock_fields = (
        *Episodic.more_clock_fields,
        ("changes", np.int64),
        ("repeats", np.int64),
        ("shared_luck", np.uint64),
    )
    draws_policy = plays_greedily = True
    pseudocode = (
        Line(0, later("Until π no longer changes:"), (Did.NOTHING,)),
        Line(1, later("For every (s,a):")),
        Line(2, later("Play episodes: (s,a), then π"), (Did.MOVE,)),
        Line(2, later("Sum each backward: G ← r + γ G"), (Did.SKIP,)),
        Line(2, later("q(s,a) ← the average G"), (Did.RETURN,)),
        Line(1, later("Improve: π(s) ← argmax q(s,·)"), (Did.IMPROVE,)),
    )

    def episode_length(self, task: Task) -> int:
        return int(task.settings["episode_length"]) or self.horizon(task)

    def new_work(self, task: Task) -> Floats:
        """The painted policy's likeliest actions, and random ones elsewhere."""
        painted = task.mdp.world.painted_policy()
        jitter = np.random.default_rng(task.seed).random(painted.shape) * 1e-9
        actions: Floats = (painted + jitter).argmax(axis=1)[:, None].astype(float)
        return actions

    def adapt(self, before: Task, task: Task, state: Tabular) -> Tabular:
        state = self.with_new_memory(task, super().adapt(before, task, state))
        clock = state.agent.clock[0]
        state.agent.counts[:] = 0
        clock["finish"], clock["repeats"] = Finish.NOT_YET, 0
        return state

    def advance(self, task: Task, state: Tabular, until: Until) -> None:
        _advance(task.mdp.model, is_certain(task.mdp.model), int(task.settings["episodes_per_pair"]), state, until)

    def behaviour(self, task: Task, state: Tabular, cells: Ints, q: Floats) -> Floats:
        policy: Floats = np.eye(q.shape[1])[state.work[cells, 0].astype(int)]
        return policy

    def caption(self, task: Task, state: Tabular) -> str:
        return tr(
            "π{k}, and max q from episodes of {length} moves",
            k=subscript(state.agent.clock[0]["sweeps"]),
            length=len(state.memory),
        )

    def finish_message(self, task: Task, state: Tabular) -> str:
        return tr("The policy no longer changes. The values are returns over {length} moves.", length=len(state.memory))
