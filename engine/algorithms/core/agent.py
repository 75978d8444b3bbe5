"""The agent inside a kernel: it begins episodes, samples the model, and keeps the records."""

from typing import Any, NamedTuple

import numpy as np

from engine.algorithms.core.chance import below, draw
from engine.algorithms.core.records import RECENT, Tick, clock_type, count_tick, new_update
from engine.arrays import Array, Floats, Ints, Record, record_type
from engine.mdp.model import Model

NOWHERE = NO_ACTION = -1

CLOCK = clock_type(
    random=np.uint64,
    s=np.int64,  # NOWHERE between episodes
    t=np.int64,  # moves made in this episode
    total=np.float64,  # their rewards
    earned=np.float64,  # all the rewards of the run
    actor=np.int64,  # which of several agents these fields describe
    next_action=np.int64,  # already chosen, by an on-policy method
    driven_action=np.int64,  # the user's, which overrides the next choice
    explored=np.int64,  # whether the last action chosen was not a greedy one
    schedule_start=np.int64,  # the step from which ε decays
    first_shown_step=np.int64,  # earlier moves and updates number the states otherwise
    first_shown_update=np.int64,
    stored=np.int64,  # experiences put into memory
    bin_shift=np.int64,  # an entry of `episode_log` covers 2**bin_shift episodes
)

EPISODE_BINS = 1024
# Sums over the bin, then its last episode and when that ended.
EPISODE_BIN = record_type(**dict.fromkeys(("total_sum", "length_sum", "total", "length", "ticks", "steps"), np.float64))


class LearnerState(NamedTuple):
    clock: Array
    moves: Array  # ring of MOVE
    updates: Array  # ring of UPDATE
    episode_log: Array  # of EPISODE_BIN
    visits: Ints  # by state and action
    counts: Ints  # updates of each entry since the world last changed
    favourites: Array  # by state: the greedy action when last asked, a guess that saves time and changes no choice
    given_policy: Floats  # no rows unless it is followed
    own: Any  # a named tuple of the method's arrays


class Agent(NamedTuple):
    """What a method's functions are given, beside its own arrays. The last seven are those of its state."""

    model: Model
    settings: Record
    clock: Record
    moves: Array
    updates: Array
    episode_log: Array
    visits: Ints
    counts: Ints
    favourites: Array
    given_policy: Floats


def unsigned(index: Any) -> Any:
    """So that an array need not ask whether to count from its end."""
    return np.uint32(index)


def begin_episode(clock: Record, s: int) -> None:
    clock.s = s
    clock.t = 0
    clock.total = 0.0
    clock.next_action = NO_ACTION


def current_state(agent: Agent) -> int:
    """It begins an episode if none is under way."""
    if agent.clock.s == NOWHERE:
        choices = agent.model.acting if agent.settings.starts_is_anywhere else agent.model.starts
        begin_episode(agent.clock, choices[below(agent.clock, len(choices))])
    return int(agent.clock.s)


def take(agent: Agent, a: int) -> Record:
    """Takes the action, samples the model, and gives the record of the move. It is one tick."""
    model, clock = agent.model, agent.clock
    if clock.driven_action != NO_ACTION:
        a = clock.driven_action
        clock.driven_action = NO_ACTION
        clock.explored = False
    s = unsigned(clock.s)
    pair = unsigned(s * model.actions + a)
    outcome = unsigned(draw(clock, model.probability, model.first[pair], model.first[pair + 1]))
    s_next = model.next[outcome]
    r = model.reward[outcome]
    terminated = not model.can_act[s_next]
    truncated = not terminated and clock.t + 1 >= agent.settings.episode_length

    move = agent.moves[clock.steps & (RECENT - 1)]
    move.s, move.a, move.r, move.s_next = s, a, r, s_next
    move.t = clock.t
    move.event = model.event[outcome]
    move.explored = clock.explored
    move.actor = clock.actor
    move.terminated, move.truncated = terminated, truncated

    agent.visits[s, unsigned(a)] += 1
    clock.s = s_next
    clock.total += r
    clock.earned += r
    clock.t += 1
    clock.steps += 1
    count_tick(clock, Tick.MOVE)
    if terminated or truncated:
        _log_episode(clock, agent.episode_log)
        clock.s = NOWHERE
    return move


def _log_episode(clock: Record, log: Array) -> None:
    if clock.episodes >> clock.bin_shift == len(log):
        for index in range(len(log) // 2):
            total, length = log[2 * index].total_sum, log[2 * index].length_sum
            log[index] = log[2 * index + 1]
            log[index].total_sum += total
            log[index].length_sum += length
        clock.bin_shift += 1
    entry = log[clock.episodes >> clock.bin_shift]
    if clock.episodes & ((1 << clock.bin_shift) - 1) == 0:
        entry.total_sum = entry.length_sum = 0.0
    entry.total_sum += clock.total
    entry.length_sum += clock.t
    entry.total, entry.length = clock.total, clock.t
    entry.ticks, entry.steps = clock.ticks, clock.steps
    clock.episodes += 1


def last_move(agent: Agent) -> Record:
    return agent.moves[(agent.clock.steps - 1) & (RECENT - 1)]


def last_record(agent: Agent) -> Record:
    return agent.updates[(agent.clock.updates - 1) & (RECENT - 1)]


def ends_episode(move: Record) -> bool:
    return bool(move.terminated or move.truncated)


def discount_after(agent: Agent, move: Record) -> float:
    """γ, or 0 if the move ended the episode. A time limit is not an ending."""
    return 0.0 if move.terminated else agent.model.gamma


def step_of(agent: Agent, move: Record) -> int:
    """The number in the run of a move of the present episode."""
    return int(agent.clock.steps - agent.clock.t + move.t)


def open_record(agent: Agent, kind: Tick, move: Record, reward: float, discount: float, bootstrap: float) -> Record:
    """Counts a tick, and records an update's target. The caller fills in `alpha`, `old` and `new`."""
    record = new_update(agent.clock, agent.updates, kind)
    record.s, record.a, record.s_next = move.s, move.a, move.s_next
    record.step = -1 if kind == Tick.REPLAY or kind == Tick.PLAN else agent.clock.steps - 1
    record.reward, record.discount, record.bootstrap = reward, discount, bootstrap
    record.target = reward + discount * bootstrap
    record.baseline = 0.0
    return record


def fading(agent: Agent, first: float, halves_after: float) -> float:
    """A setting that halves after so many steps for each state-action pair, or never for 0."""
    if halves_after == 0:
        return float(first)
    halving = halves_after * len(agent.model.acting) * agent.settings.actions_per_state
    return float(first * halving / (halving + (agent.clock.steps - agent.clock.schedule_start)))


def exploration(agent: Agent) -> float:
    """ε at this moment."""
    return fading(agent, agent.settings.epsilon, agent.settings.epsilon_decay)


def store_in_memory(agent: Agent, own: Any, move: Record) -> None:
    """`own.memory` keeps the newest moves."""
    if len(own.memory):
        own.memory[agent.clock.stored % len(own.memory)] = move
        agent.clock.stored += 1


def any_stored_move(agent: Agent, memory: Array) -> Record:
    return memory[below(agent.clock, min(agent.clock.stored, len(memory)))]


def discounted_rewards(agent: Agent, ring: Array, first: int, stop: int) -> tuple[float, float]:
    """r₁ + γ r₂ + … over those places of a ring of moves, and the discount of what follows them."""
    rewards = 0.0
    discount = 1.0
    for place in range(first, stop):
        rewards += discount * ring[place % len(ring)].r
        discount *= agent.model.gamma
    return rewards, discount
