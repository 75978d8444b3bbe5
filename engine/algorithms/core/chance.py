"""Random numbers for kernels. The generator is one field of the run's clock, so a checkpoint includes it."""

import numpy as np

from engine.arrays import Floats, Record


def generator_state(seed: int) -> np.uint64:
    return np.uint64(np.random.SeedSequence(seed).generate_state(1, np.uint64)[0])


def uniform(clock: Record) -> float:
    """In [0, 1), by SplitMix64 (Steele, Lea and Flood, 2014)."""
    # The operators would warn in Python, as the arithmetic wraps round.
    bits = clock.random = np.add(clock.random, np.uint64(0x9E3779B97F4A7C15))
    bits = np.multiply(bits ^ (bits >> np.uint64(30)), np.uint64(0xBF58476D1CE4E5B9))
    bits = np.multiply(bits ^ (bits >> np.uint64(27)), np.uint64(0x94D049BB133111EB))
    return float(np.int64((bits ^ (bits >> np.uint64(31))) >> np.uint64(11))) * 2.0**-53


def below(clock: Record, count: int) -> int:
    return int(uniform(clock) * count)


def draw(clock: Record, chances: Floats, first: int, stop: int) -> int:
    """An index from `first` up to `stop`, with the chances found there."""
    roll = uniform(clock)
    index = np.int64(first)
    total = chances[first]
    # Counting, where a search would stop early, leaves the processor no branch to mispredict.
    if stop - first == 3:  # a move and its two slips
        return int(index + (total <= roll) + (total + chances[first + 1] <= roll))
    for each in range(first + 1, stop):
        index += total <= roll
        total += chances[each]
    return int(index)
