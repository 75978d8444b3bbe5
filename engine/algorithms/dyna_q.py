"""Dyna-Q (Sutton & Barto, section 8.2): Q-learning that also learns from a model of what it has seen.

The book's model is each pair's last outcome, which is right only where moves are certain. Here it is the last few.
"""

from collections.abc import Mapping
from typing import ClassVar

import numpy as np

from engine.algorithms.agent import (
    LEARNING,
    MOVING,
    REHEARSING,
    choose,
    exploration,
    has_work,
    last_move,
    move,
    position,
)
from engine.algorithms.base import TEMPORAL_DIFFERENCE, Line, Task, Unit
from engine.algorithms.chance import below
from engine.algorithms.learner import CONTROL_SETTINGS, TEXTBOOK_CONTROL, Tabular, TabularLearner
from engine.algorithms.q_learning import q_update
from engine.algorithms.records import Did, Until
from engine.algorithms.settings import Setting, Value
from engine.arrays import Floats, Record
from engine.jit.kernels import kernel
from engine.language import later
from engine.mdp.model import Model

_MOST_REMEMBERED = 1_000_000
# Rows of `work`: how many outcomes each pair has had (-1: one, from an older world), and the pairs that have had any.
_SEEN, _TRIED = 0, 1


@kernel
def _advance(model: Model, settings: Record, state: Tabular, until: Until) -> None:
    agent, memory, clock = state.agent, state.memory, state.agent.clock[0]
    seen, tried = state.work[_SEEN], state.work[_TRIED]
    depth = len(memory) // len(seen)
    while has_work(clock, until):
        if clock.stage == MOVING:
            cell = position(model, settings, clock)
            move(model, agent, choose(agent, state.q, cell, exploration(model, settings, clock)))
            clock.stage, clock.cursor = LEARNING, 0
            continue
        if clock.stage == LEARNING:
            made = last_move(agent)
            q_update(model, settings, state, Did.LEARN, made)
            pair = made.cell * model.actions + made.action
            if not seen[pair]:
                tried[clock.stored] = pair
                clock.stored += 1
            seen[pair] = max(seen[pair], 0)
            memory[pair * depth + int(seen[pair]) % depth] = made
            seen[pair] += 1
        else:
            pair = int(tried[below(clock, clock.stored)])
            q_update(
                model, settings, state, Did.PLAN, memory[pair * depth + below(clock, min(int(abs(seen[pair])), depth))]
            )
            clock.cursor += 1
        clock.stage = REHEARSING if clock.cursor < settings.planning_steps else MOVING


class DynaQ(TabularLearner):
    name = "dyna-q"
    title = later("Dyna-Q")
    group = TEMPORAL_DIFFERENCE
    summary = later("Q-learning that remembers what each action did, and practises on that model between real moves.")
    settings = (
        Setting(
            "planning_steps",
            later("Planning steps"),
            later("Updates from the model after each move."),
            5,
            0,
            1000,
            common=True,
        ),
        *CONTROL_SETTINGS,
        Setting(
            "model_depth",
            later("Outcomes kept"),
            later("How many of each pair's newest outcomes the model draws from. Large worlds keep fewer."),
            100,
            1,
            10_000,
        ),
    )
    textbook: ClassVar[Mapping[str, Value]] = {**TEXTBOOK_CONTROL, "model_depth": 1}
    step_sizes: ClassVar[Mapping[Unit, str]] = {"ticks": later("update"), **TabularLearner.step_sizes}
    can_be_driven = True
    pseudocode = (
        Line(0, later("For each move:"), (Did.NOTHING,)),
        Line(1, later("Take a ε-greedily; see r, s′"), (Did.MOVE,)),
        Line(1, "q(s,a) ← q(s,a) + α [r + γ max q(s′,·) − q(s,a)]", (Did.LEARN,)),
        Line(1, later("Remember r, s′ in the model of (s,a)"), (Did.LEARN,)),
        Line(1, later("Plan: the same update for remembered pairs"), (Did.PLAN,)),
    )

    def memory_size(self, task: Task) -> int:
        pairs = task.mdp.rows * task.mdp.model.actions
        return pairs * max(1, min(int(task.settings["model_depth"]), _MOST_REMEMBERED // pairs))

    def new_work(self, task: Task) -> Floats:
        return np.zeros((2, task.mdp.rows * task.mdp.model.actions))

    def with_new_memory(self, task: Task, state: Tabular) -> Tabular:
        return super().with_new_memory(task, state)._replace(work=self.new_work(task))

    def adapt(self, before: Task, task: Task, state: Tabular) -> Tabular:
        if task.mdp is not before.mdp:
            # Only each pair's newest outcome is kept, so that one new try corrects the model.
            seen = state.work[_SEEN]
            by_pair = state.memory.reshape(len(seen), -1)
            by_pair[:, 0] = by_pair[np.arange(len(seen)), (abs(seen).astype(int) - 1) % by_pair.shape[1]]
            seen[:] = -np.sign(abs(seen))
        return super().adapt(before, task, state)

    def advance(self, task: Task, state: Tabular, until: Until) -> None:
        _advance(task.mdp.model, task.record, state, until)
