"""A planner's state."""

from typing import NamedTuple

import numpy as np

from engine.algorithms.core.records import clock_type
from engine.arrays import Array, Floats

# Stages.
EVALUATING, IMPROVING = 0, 1

CLOCK = clock_type(
    k=np.int64,  # the books' iteration index
    j=np.int64,  # sweeps since the policy or the world changed
    changes=np.int64,  # of the policy, in this improvement
    delta=np.float64,
    last_delta=np.float64,
    least_gap=np.float64,
    passes_without_progress=np.int64,
)


class Plan(NamedTuple):
    clock: Array
    updates: Array  # one record
    values: Floats
    previous: Floats  # what synchronous backups read
    policy: Floats  # being evaluated; no rows in value iteration
    exact: Floats  # at γ = 1 only
    values_read: Floats  # by the last backup, one for each of its state's outcomes
    q: Floats  # one row, for the state being improved
