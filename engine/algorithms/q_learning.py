"""Q-learning (Zhao, Algorithms 7.2 and 7.3), with optional experience replay.

    q(s, a) ← q(s, a) + α [r + γ max q(s′, ·) − q(s, a)]

It converges to q* whatever policy gathers the experience, as long as that keeps trying every pair.
"""

from engine.algorithms.agent import (
    LEARNING,
    MOVING,
    REHEARSING,
    best_value,
    choose,
    discount_after,
    exploration,
    follow,
    has_work,
    last_move,
    learn,
    move,
    position,
)
from engine.algorithms.base import TEMPORAL_DIFFERENCE, Line, Task
from engine.algorithms.chance import below
from engine.algorithms.learner import CONTROL_SETTINGS, TEXTBOOK_CONTROL, Tabular, TabularLearner
from engine.algorithms.records import Did, Until
from engine.algorithms.settings import Setting
from engine.arrays import Record
from engine.jit.kernels import helper, kernel
from engine.language import later
from engine.mdp.model import Model

_PAINTED = 2  # index in the `behaviour` setting


@helper
def q_update(model: Model, settings: Record, state: Tabular, did: Did, made: Record) -> None:
    learn(
        settings,
        state.agent,
        did,
        state.q,
        made,
        made.reward,
        discount_after(model, made),
        best_value(state.q, made.next),
    )


@kernel
def _advance(model: Model, settings: Record, state: Tabular, until: Until) -> None:
    agent, memory, clock = state.agent, state.memory, state.agent.clock[0]
    while has_work(clock, until):
        made = last_move(agent)
        if clock.stage == MOVING:
            cell = position(model, settings, clock)
            if settings.behaviour == _PAINTED:
                action = follow(clock, state.policy, cell)
            else:
                epsilon = 1.0 if settings.behaviour else exploration(model, settings, clock)
                action = choose(agent, state.q, cell, epsilon)
            made = move(model, agent, action)
            clock.stage = LEARNING
            if clock.ticks >= until.ticks:
                break
        if clock.stage == LEARNING:
            q_update(model, settings, state, Did.LEARN, made)
            clock.stage, clock.cursor = MOVING, 0
            if len(memory):
                memory[clock.stored % len(memory)] = made
                clock.stored += 1
                clock.stage = REHEARSING
        else:
            q_update(model, settings, state, Did.REPLAY, memory[below(clock, min(clock.stored, len(memory)))])
            clock.cursor += 1
            clock.stage = REHEARSING if clock.cursor < settings.replay else MOVING


class QLearning(TabularLearner):
    name = "q-learning"
    title = later("Q-learning")
    group = TEMPORAL_DIFFERENCE
    summary = later("Learns q* from any behaviour: its target uses the best next action, not the one taken.")
    settings = (
        *CONTROL_SETTINGS,
        Setting(
            "behaviour",
            later("Behaviour"),
            later("The policy that gathers the experience."),
            "epsilon-greedy",
            choices={"epsilon-greedy": later("ε-greedy"), "uniform": later("uniform"), "painted": later("painted")},
        ),
        Setting(
            "replay", later("Replays a move"), later("Stored moves learned from again after each real one."), 0, 0, 1000
        ),
        Setting(
            "replay_size", later("Replay memory"), later("How many of the newest moves are stored."), 10_000, 1, 10**6
        ),
    )
    textbook = TEXTBOOK_CONTROL
    can_be_driven = True
    pseudocode = (
        Line(0, later("For each move:"), (Did.NOTHING,)),
        Line(1, later("Take a by the behaviour policy; see r, s′"), (Did.MOVE,)),
        Line(1, "q(s,a) ← q(s,a) + α [r + γ max q(s′,·) − q(s,a)]", (Did.LEARN,)),
        Line(1, later("With replay: the same for stored moves"), (Did.REPLAY,)),
    )

    def memory_size(self, task: Task) -> int:
        return int(task.settings["replay_size"]) if task.settings["replay"] else 0

    def follows_painted_policy(self, task: Task) -> bool:
        return task.settings["behaviour"] == "painted"

    def epsilon(self, task: Task, state: Tabular) -> float:
        return 1.0 if task.settings["behaviour"] == "uniform" else super().epsilon(task, state)

    def advance(self, task: Task, state: Tabular, until: Until) -> None:
        _advance(task.mdp.model, task.record, state, until)
