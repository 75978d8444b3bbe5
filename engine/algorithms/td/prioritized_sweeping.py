"""Prioritized sweeping (Sutton & Barto, section 8.4): it plans backward from wherever a value has changed most.

The model counts each pair's outcomes, and an update averages over them. Where moves are certain, that is the book's.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from engine.algorithms.core.agent import Agent, LearnerState, open_record
from engine.algorithms.core.algorithm import Line, Marks, Task, Wording
from engine.algorithms.core.driver import Work, after_each_move
from engine.algorithms.core.learner import BY_UPDATE
from engine.algorithms.core.learner_settings import ALPHA, CONTROL_SETTINGS, TEXTBOOK_CONTROL
from engine.algorithms.core.records import MOVE, Tick
from engine.algorithms.core.settings import Setting
from engine.algorithms.core.tabular import TabularLearner, act_epsilon_greedily, new_q
from engine.algorithms.td import MODELS
from engine.algorithms.td.dyna_q import PLANNING_STEPS
from engine.algorithms.td.queue import Queue, new_queue, offer, take_first
from engine.arrays import Array, Floats, Ints, Record, record_type
from engine.language import later

_MOST_SHOWN = 200
_MOST_LINKS = 1 << 23
# Links are numbered from 1, and 0 ends a list. A pair's `tries` are negative if they were made in an older world.
_PAIR = record_type(tries=np.int64, rewards=np.float64, first_link=np.int64)
_LINK = record_type(pair=np.int32, s_next=np.int32, next_of_pair=np.int32, next_into_state=np.int32, count=np.float64)


class Arrays(NamedTuple):
    q: Floats
    best: Floats  # max q of each state that a link leads to; 0 where the episode ends
    pairs: Array  # of _PAIR
    links: Array  # of _LINK: each outcome that has been seen. `clock.stored` of them are in use.
    first_link_into: Ints  # by state
    queue: Queue
    planned: Array  # one MOVE, to work in


def expected_future(own: Arrays, pair: int) -> float:
    """Σ p(s′|s, a) max q(s′, ·), by the model."""
    total = 0.0
    place = own.pairs[pair].first_link
    while place:
        link = own.links[place]
        total += link.count * own.best[link.s_next]
        place = link.next_of_pair
    return float(total / abs(own.pairs[pair].tries))


def _note_best(agent: Agent, own: Arrays, s: int) -> None:
    own.best[s] = max(own.q[s]) if agent.model.can_act[s] else 0.0


def mean_reward(own: Arrays, pair: int) -> float:
    return float(own.pairs[pair].rewards / abs(own.pairs[pair].tries))


def enqueue(agent: Agent, own: Arrays, pair: int) -> None:
    s, a = divmod(pair, agent.model.actions)
    priority = abs(mean_reward(own, pair) + agent.model.gamma * expected_future(own, pair) - own.q[s, a])
    if priority > agent.settings.theta:
        offer(own.queue, pair, priority)


def plan(agent: Agent, own: Arrays, _: Record) -> None:
    pair = take_first(own.queue)
    move = own.planned[0]
    move.s, move.a = divmod(pair, agent.model.actions)
    move.s_next = _likeliest_next(own, pair)
    future = expected_future(own, pair)
    record = open_record(agent, Tick.PLAN, move, mean_reward(own, pair), agent.model.gamma, future)
    record.alpha, record.old = agent.settings.alpha, own.q[move.s, move.a]
    own.q[move.s, move.a] += record.alpha * (record.target - record.old)
    record.new = own.q[move.s, move.a]
    _note_best(agent, own, move.s)
    place = own.first_link_into[move.s]
    while place:
        if own.links[place].count:
            enqueue(agent, own, int(own.links[place].pair))
        place = own.links[place].next_into_state


def _likeliest_next(own: Arrays, pair: int) -> int:
    best = place = int(own.pairs[pair].first_link)
    while place:
        best = place if own.links[place].count > own.links[best].count else best
        place = int(own.links[place].next_of_pair)
    return int(own.links[best].s_next)


def remember(agent: Agent, own: Arrays, move: Record) -> None:
    pair = move.s * agent.model.actions + move.a
    known = own.pairs[pair]
    _note_best(agent, own, move.s_next)
    found = 0
    place = known.first_link
    while place:
        own.links[place].count *= known.tries > 0
        found = place if own.links[place].s_next == move.s_next else found
        place = own.links[place].next_of_pair
    if not found and agent.clock.stored + 1 < len(own.links):
        found = agent.clock.stored = agent.clock.stored + 1
        link = own.links[found]
        link.pair, link.s_next, link.count = pair, move.s_next, 0.0
        link.next_of_pair, link.next_into_state = known.first_link, own.first_link_into[move.s_next]
        known.first_link = own.first_link_into[move.s_next] = found
    if found:
        known.rewards = known.rewards * (known.tries > 0) + move.r
        known.tries = max(known.tries, 0) + 1
        own.links[found].count += 1
        enqueue(agent, own, pair)


def updates_due(agent: Agent, own: Arrays, _: Record) -> int:
    return int(agent.settings.planning_steps) if own.queue.size[0] else 0


class PrioritizedSweeping(TabularLearner):
    name = "prioritized-sweeping"
    title = later("Prioritized sweeping")
    group = MODELS
    summary = later(
        "Plans with a learned model, first where the change would be largest, and then backward from there."
    )
    settings = (
        replace(PLANNING_STEPS, low=1),
        Setting(
            "theta",
            later("Least priority θ"),
            later("A pair joins the queue if an update would change it by more than this."),
            default=1e-6,
            low=0,
            high=1000,
        ),
        replace(ALPHA, default=1.0, decay="", common=False),
        *CONTROL_SETTINGS[2:],
    )
    textbook = TEXTBOOK_CONTROL | {"alpha": 0.5, "theta": 1e-4}
    step_sizes = BY_UPDATE
    default_limit = 50_000  # Its model makes the most of each move.
    wording = Wording(note=later("The target averages over the outcomes that it has seen. s′ is the likeliest."))
    pseudocode = (
        Line(0, later("For each move:"), (Tick.NOTHING,)),
        Line(1, later("Take a ε-greedily; see r, s′"), (Tick.MOVE,)),
        Line(1, later("Remember it, and queue (s,a) by its error"), (Tick.MOVE,)),
        Line(1, later("For the first few pairs of the queue:")),
        Line(2, "q(s,a) ← q(s,a) + α [r + γ max q(s′,·) − q(s,a)]", (Tick.PLAN,)),
        Line(2, later("Queue each pair that leads to s"), (Tick.PLAN,)),
    )
    loop = after_each_move(act_epsilon_greedily, Work(plan, times=updates_due), store=remember)

    def new_arrays(self, task: Task) -> Arrays:
        q = new_q(task)
        # With room for the outcomes of a few edits. In steps, so that most edits keep its size, and so the model.
        links = min(1 << max(8 * q.size, 2 * len(task.mdp.model.next)).bit_length(), _MOST_LINKS)
        into = np.zeros(len(q), np.int64)
        pairs, best = np.zeros(q.size, _PAIR), np.zeros(len(q))
        return Arrays(q, best, pairs, np.zeros(links, _LINK), into, new_queue(q.size), np.zeros(1, MOVE))

    def backups(self, task: Task, state: LearnerState) -> int:
        """A move's priority costs a backup too, so the count goes on when the queue is empty."""
        return super().backups(task, state) + int(state.clock[0].steps)

    def forget_experience(self, state: LearnerState) -> None:
        super().forget_experience(state)
        for array in (state.own.pairs, state.own.first_link_into, *state.own.queue):
            array[:] = 0

    def adapt(self, before: Task, task: Task, state: LearnerState) -> LearnerState:
        state = super().adapt(before, task, state)
        state.own.best[:] = np.where(task.mdp.model.can_act, state.own.q.max(axis=1), 0.0)
        if task.mdp is not before.mdp:
            # The model stands until one new try replaces it.
            state.own.pairs["tries"] = -abs(state.own.pairs["tries"])
            if 2 * state.clock[0].stored > len(state.own.links):
                self.forget_experience(state)
        return state

    def marks(self, state: LearnerState) -> Marks:
        heap, size, _, priority = state.own.queue
        waiting = heap[: min(size[0], 20 * _MOST_SHOWN)]
        states = waiting[np.argsort(-priority[waiting], kind="stable")] // state.own.q.shape[1]
        return Marks(queue=tuple(dict.fromkeys(states.tolist()))[:_MOST_SHOWN])
