"""Random numbers for kernels. The generator is one field of the run's clock, so a checkpoint includes it."""

import numpy as np

from engine.arrays import Floats, Record
from engine.jit.kernels import helper


def generator_state(seed: int) -> np.uint64:
    return np.uint64(np.random.SeedSequence(seed).generate_state(1, np.uint64)[0])


@helper
def uniform(clock: Record) -> float:
    """In [0, 1), by SplitMix64 (Steele, Lea and Flood, 2014)."""
    clock.random += np.uint64(0x9E3779B97F4A7C15)
    bits = clock.random
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return float(np.int64((bits ^ (bits >> np.uint64(31))) >> np.uint64(11))) * 2.0**-53


@helper
def below(clock: Record, count: int) -> int:
    return int(uniform(clock) * count)


@helper
def draw(clock: Record, chances: Floats, first: int, stop: int) -> int:
    """An index from `first` up to `stop`, with the chances found there."""
    roll = uniform(clock)
    index, total = np.int64(first), chances[first]
    # Counting, where a search would stop early, leaves the processor no branch to mispredict.
    if stop - first == 3:  # a move and its two slips
        return int(index + (total <= roll) + (total + chances[first + 1] <= roll))
    for each in range(first + 1, stop):
        index += total <= roll
        total += chances[each]
    return int(index)
