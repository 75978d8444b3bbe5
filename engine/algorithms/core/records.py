"""What kernels write down as they work. The window shows these records and never computes an update again.

A *tick* is the smallest piece of work: one backup, one move of the agent, one update of a table.
"""

from enum import IntEnum
from typing import Any, Literal, NamedTuple

import numpy as np

from engine.arrays import Array, Record, record_type

# How many of the newest moves and updates are kept. A power of two.
RECENT = 128
NEVER = 2**62

Unit = Literal["ticks", "steps", "episodes", "sweeps", "phases"]


class Until(NamedTuple):
    """Where a kernel stops: at the first of these counts that it reaches.

    Work that belongs to the last step, episode or sweep is finished first, unless `ticks` or `phases` says stop.
    """

    ticks: int = NEVER
    steps: int = NEVER
    episodes: int = NEVER
    sweeps: int = NEVER
    phases: int = NEVER
    finished: bool = True  # also stop when the algorithm has finished


class Tick(IntEnum):
    """The kinds of tick."""

    NOTHING = 0
    BACKUP = 1
    POLICY_UPDATE = 2  # value iteration's: q and the greedy policy catch up with v
    SOLVE = 3
    IMPROVE = 4
    MOVE = 5
    LEARN = 6  # an update from the agent's latest moves
    REPLAY = 7
    PLAN = 8
    RETURN = 9  # an update in Monte Carlo's backward pass
    SKIP = 10  # a visit that the backward pass leaves out
    ACTOR = 11  # an update of a policy's parameters
    SYNC = 12  # parameters copied to a target network or an actor; it writes no record


class Finish(IntEnum):
    NOT_YET = 0
    CONVERGED = 1
    STALLED = 2
    UNBOUNDED = 3
    VALUES_SETTLED = 4  # A planner's kernel stops on this, for its arrows to be judged.
    AT_THRESHOLD = 5


def clock_type(**own_fields: type[Any]) -> np.dtype[Any]:
    """A run's scalars. `cursor` counts the ticks done in the present `stage`, and `last_tick` is a Tick."""
    shared = ("ticks", "steps", "episodes", "sweeps", "phases", "updates", "stage", "cursor", "last_tick", "finish")
    return record_type(**dict.fromkeys(shared, np.int64), **own_fields)


MOVE = record_type(
    s=np.int32,
    a=np.int32,
    s_next=np.int32,
    t=np.int32,  # within the episode, from 0
    r=np.float64,
    event=np.uint8,  # bits of engine.mdp.model
    explored=np.bool_,
    terminated=np.bool_,
    truncated=np.bool_,
    actor=np.int32,
)

# In every record, target = reward + discount * bootstrap.
# A table's entry obeys new = old + alpha * (target - old). A network takes a gradient step of about that length.
# In a Tick.ACTOR record, old and new are π(a|s), the target says how good the action was, and π is pushed toward the
# action by the advantage, target - baseline.
UPDATE = record_type(
    kind=np.int32,  # a Tick
    s=np.int32,  # whose estimate or policy changed
    a=np.int32,
    # The state of the bootstrap. It is -1 where an actor asks its critic about the action itself: then the reward is
    # 0, the discount 1, and the bootstrap q(s, a), less τ ln π(a|s) in SAC.
    s_next=np.int32,
    step=np.int64,  # the move that this update is for, from 0; -1 if replayed, planned, or an older one in A3C
    reward=np.float64,  # in an n-step update, the discounted sum of the n rewards
    discount=np.float64,  # γ, or γⁿ; 0 where the episode ended
    bootstrap=np.float64,  # the estimate of what follows; in Monte Carlo and REINFORCE, the later return
    target=np.float64,
    baseline=np.float64,  # Tick.ACTOR only: v(s) as the method sees it, or 0 if it uses no baseline
    ratio=np.float64,  # off-policy methods only: the importance ratio that weights the update
    alpha=np.float64,  # the step size used
    old=np.float64,  # the estimate before
    new=np.float64,  # and after
)


def count_tick(clock: Record, kind: Tick) -> None:
    clock.ticks += 1
    clock.last_tick = kind.value


def new_update(clock: Record, updates: Array, kind: Tick) -> Record:
    """Counts a tick, and gives the record to fill in for it."""
    record = updates[clock.updates & (RECENT - 1)]
    record.kind = kind.value
    clock.updates += 1
    count_tick(clock, kind)
    return record


def newest(ring: Array, written: int, count: int = RECENT) -> Array:
    """A copy of the last records of a ring, oldest first."""
    return ring.take(np.arange(max(0, written - count), written) & (RECENT - 1))
