"""What every learner does inside its kernel: start episodes, choose actions, move, and nudge a table."""

from typing import Any, NamedTuple

import numpy as np

from engine.algorithms.chance import below, draw, uniform
from engine.algorithms.records import RECENT, Did, Finish, Until, new_update, tick
from engine.arrays import Array, Floats, Ints, Record
from engine.jit.kernels import helper
from engine.mdp.bellman import MOST_ACTIONS, TIE, tie_floor
from engine.mdp.model import Model

# Stages. Any but MOVING is work that still belongs to the last move.
MOVING, LEARNING, REHEARSING = 0, 1, 2
NOWHERE = NO_ACTION = -1

CLOCK_FIELDS = (
    ("random", np.uint64),
    ("cell", np.int64),  # NOWHERE between episodes
    ("time", np.int64),  # moves made in this episode
    ("total", np.float64),  # their rewards
    ("episode_length", np.int64),
    ("actor", np.int64),  # which of several agents these fields describe
    ("next_action", np.int64),  # already chosen, by an on-policy method
    ("driven_action", np.int64),  # the user's, which overrides the next choice
    ("explored", np.int64),  # whether the last action chosen was not a greedy one
    ("schedule_start", np.int64),  # the step from which ε decays
    ("cursor", np.int64),  # progress through the work that follows a move
    ("stored", np.int64),  # experiences put into memory
    ("bin_shift", np.int64),  # an entry of `episode_log` covers 2**bin_shift episodes
)

EPISODE_BINS = 1024
EPISODE_BIN = np.dtype(
    [(name, np.float64) for name in ("total_sum", "length_sum", "total", "length", "ticks", "steps")]
)


class Agent(NamedTuple):
    clock: Array
    moves: Array  # ring of MOVE
    updates: Array  # ring of UPDATE
    episode_log: Array  # of EPISODE_BIN: sums over the bin, then its last episode and when that ended
    visits: Ints  # by cell and action
    counts: Ints  # updates of each entry since the world last changed
    favourites: Array  # by cell: the greedy action when last asked, a guess that saves time and changes no choice


@helper
def index(number: Any) -> Any:
    """Unsigned, so that an array need not ask whether to count from its end."""
    return np.uint32(number)


@helper
def has_work(clock: Record, until: Until) -> bool:
    may_move = clock.steps < until.steps and clock.episodes < until.episodes
    may_move &= not (until.finished and clock.finish != Finish.NOT_YET.value)
    return bool(clock.ticks < until.ticks and (may_move or clock.stage != MOVING))


@helper
def begin_episode(clock: Record, cell: int) -> None:
    clock.cell, clock.time, clock.total, clock.next_action = cell, 0, 0.0, NO_ACTION


@helper
def position(model: Model, settings: Record, clock: Record) -> int:
    """The agent's cell, after beginning an episode if none is under way."""
    if clock.cell == NOWHERE:
        cells = model.acting if settings.starts else model.starts
        begin_episode(clock, cells[below(clock, len(cells))])
    return int(clock.cell)


@helper
def move(model: Model, agent: Agent, action: int) -> Record:
    """Takes the action, samples the model, and gives the record of the move. It is one tick."""
    clock = agent.clock[0]
    if clock.driven_action != NO_ACTION:
        action, clock.driven_action, clock.explored = clock.driven_action, NO_ACTION, False
    cell = index(clock.cell)
    pair = index(cell * model.actions + action)
    outcome = index(draw(clock, model.probability, model.first[pair], model.first[pair + 1]))
    landing, reward = model.next[outcome], model.reward[outcome]
    terminated = not model.can_act[landing]
    truncated = not terminated and clock.time + 1 >= clock.episode_length

    made = agent.moves[clock.steps & (RECENT - 1)]
    made.cell, made.action, made.next, made.reward = cell, action, landing, reward
    made.time, made.event, made.explored, made.actor = clock.time, model.event[outcome], clock.explored, clock.actor
    made.terminated, made.truncated = terminated, truncated
    agent.visits[cell, index(action)] += 1
    clock.cell = landing
    clock.total += reward
    clock.time += 1
    clock.steps += 1
    tick(clock, Did.MOVE)
    if terminated or truncated:
        _log_episode(clock, agent.episode_log)
        clock.cell = NOWHERE
    return made


@helper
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
    entry.length_sum += clock.time
    entry.total, entry.length, entry.ticks, entry.steps = clock.total, clock.time, clock.ticks, clock.steps
    clock.episodes += 1


@helper
def last_move(agent: Agent) -> Record:
    return agent.moves[(agent.clock[0].steps - 1) & (RECENT - 1)]


@helper
def discount_after(model: Model, made: Record) -> float:
    """γ, or 0 if the move ended the episode. A time limit is not an ending."""
    return 0.0 if made.terminated else model.gamma


@helper
def exploration(model: Model, settings: Record, clock: Record) -> float:
    """ε at this moment. `Learner.epsilon` is its twin for Python."""
    if settings.epsilon_decay == 0:
        return float(settings.epsilon)
    halving = settings.epsilon_decay * len(model.acting) * model.actions
    return float(settings.epsilon * halving / (halving + (clock.steps - clock.schedule_start)))


@helper
def best_value(q: Floats, row: int) -> float:
    best = -np.inf
    for action in range(MOST_ACTIONS):
        if action == q.shape[1]:
            break
        best = max(best, q[index(row), action])
    return float(best)


@helper
def greedy(clock: Record, q: Floats, row: int) -> int:
    """A best action. Ties are broken at random."""
    floor = tie_floor(q, row)
    ties = chosen = 0
    for action in range(q.shape[1]):
        is_best = q[row, action] >= floor
        ties += is_best
        chosen = action if is_best else chosen
    if ties > 1:
        skip = below(clock, ties)
        for action in range(q.shape[1]):
            skip -= q[row, action] >= floor
            if skip < 0:
                return action
    return chosen


@helper
def epsilon_greedy(clock: Record, q: Floats, row: int, epsilon: float) -> int:
    action = _driven_or_random(clock, q, row, epsilon)
    return greedy(clock, q, row) if action == NO_ACTION else action


@helper
def choose(agent: Agent, q: Floats, cell: int, epsilon: float) -> int:
    """`epsilon_greedy`, for a table with a row for each cell.

    The favourite is nearly always still the best. The processor can go on with it while that is being checked.
    """
    clock, row = agent.clock[0], index(cell)
    action = _driven_or_random(clock, q, cell, epsilon)
    if action != NO_ACTION:
        return action
    favourite = agent.favourites[row]
    first, second, size = -np.inf, -np.inf, 0.0
    for each in range(MOST_ACTIONS):
        if each == q.shape[1]:
            break
        value = q[row, each]
        first, second, size = max(first, value), max(second, min(first, value)), size + abs(value)
    if second >= q[row, favourite] - TIE * size:
        favourite = agent.favourites[row] = greedy(clock, q, cell)
    return int(favourite)


@helper
def _driven_or_random(clock: Record, q: Floats, row: int, epsilon: float) -> int:
    """NO_ACTION where the choice is to be greedy."""
    if clock.driven_action != NO_ACTION:
        return int(clock.driven_action)
    roll = uniform(clock)
    if roll >= epsilon:
        clock.explored = False
        return NO_ACTION
    action = min(int(roll / epsilon * q.shape[1]), int(q.shape[1]) - 1)
    clock.explored = q[row, action] < tie_floor(q, row)
    return action


@helper
def follow(clock: Record, policy: Floats, row: int) -> int:
    """An action drawn from a row of probabilities."""
    return draw(clock, policy[row], 0, policy.shape[1])


@helper
def step_size(settings: Record, count: int) -> float:
    """α for an entry that has had `count` updates."""
    if settings.alpha_decay == 0:
        return float(settings.alpha)
    return float(settings.alpha * settings.alpha_decay / (settings.alpha_decay + count))


@helper
def learn(
    settings: Record,
    agent: Agent,
    did: Did,
    table: Floats,
    made: Record,
    reward: float,
    discount: float,
    bootstrap: float,
) -> Record:
    """Moves the entry that `made` started from toward reward + discount * bootstrap. It is one tick.

    A table of one column holds state values.
    """
    clock = agent.clock[0]
    cell, column = index(made.cell), index(min(made.action, table.shape[1] - 1))
    alpha = step_size(settings, agent.counts[cell, column])
    agent.counts[cell, column] += 1
    old, target = table[cell, column], reward + discount * bootstrap
    new = table[cell, column] = old + alpha * (target - old)

    update = new_update(clock, agent.updates, did)
    update.cell, update.action, update.next = cell, made.action, made.next
    update.step = -1 if did == Did.REPLAY or did == Did.PLAN else clock.steps - 1
    update.reward, update.discount, update.bootstrap = reward, discount, bootstrap
    update.target, update.alpha, update.old, update.new = target, alpha, old, new
    return update
