"""What kernels write down as they work. The window shows these records and never computes an update again.

A *tick* is the smallest piece of work: one backup, one move of the agent, one update of a table.
"""

from enum import IntEnum
from typing import Any, NamedTuple

import numpy as np

from engine.arrays import Array, Record
from engine.jit.kernels import helper

# How many of the newest moves and updates are kept. A power of two.
RECENT = 128
NEVER = 2**62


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


class Did(IntEnum):
    """What a tick did."""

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


def new_clock(*more_fields: tuple[str, type[Any]]) -> Array:
    """The run's scalars, as an array of one record."""
    counts = ("ticks", "steps", "episodes", "sweeps", "phases", "updates")
    return np.zeros(1, [*((name, np.int64) for name in (*counts, "stage", "did", "finish")), *more_fields])


# In every record, target = reward + discount * bootstrap.
# A table's entry obeys new = old + alpha * (target - old). A network takes a gradient step of about that length.
# In a Did.ACTOR record, old and new are π(action|cell), the target says how good the action was, and π is pushed
# toward the action by the advantage, target - baseline.
UPDATE = np.dtype(
    [
        ("did", np.int32),
        ("cell", np.int32),  # whose estimate or policy changed
        ("action", np.int32),
        # The cell of the bootstrap. It is -1 where an actor asks its critic about the action itself: then the reward
        # is 0, the discount 1, and the bootstrap q(cell, action), less τ ln π(action|cell) in SAC.
        ("next", np.int32),
        ("step", np.int64),  # the move that this update is for, from 0; -1 if replayed, planned, or an older one in A3C
        ("reward", np.float64),  # in an n-step update, the discounted sum of the n rewards
        ("discount", np.float64),  # γ, or γⁿ; 0 where the episode ended
        ("bootstrap", np.float64),  # the estimate of what follows; in Monte Carlo and REINFORCE, the later return
        ("target", np.float64),
        ("baseline", np.float64),  # Did.ACTOR only: v(cell) as the method sees it, or 0 if it uses no baseline
        ("alpha", np.float64),  # the step size used
        ("old", np.float64),  # the estimate before
        ("new", np.float64),  # and after
    ],
    align=True,
)

MOVE = np.dtype(
    [
        ("cell", np.int32),
        ("action", np.int32),
        ("next", np.int32),
        ("time", np.int32),  # t within the episode, from 0
        ("reward", np.float64),
        ("event", np.uint8),  # bits of engine.mdp.model
        ("explored", np.bool_),
        ("terminated", np.bool_),
        ("truncated", np.bool_),
        ("actor", np.int32),
    ],
    align=True,
)


@helper
def tick(clock: Record, did: Did) -> None:
    clock.ticks += 1
    clock.did = did.value


@helper
def new_update(clock: Record, updates: Array, did: Did) -> Record:
    """Counts a tick, and gives the record to fill in for it."""
    update = updates[clock.updates & (RECENT - 1)]
    update.did = did.value
    clock.updates += 1
    tick(clock, did)
    return update


def newest(ring: Array, written: int, count: int = RECENT) -> Array:
    """A copy of the last records of a ring, oldest first."""
    return ring.take(np.arange(max(0, written - count), written) & (RECENT - 1))
