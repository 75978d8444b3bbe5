"""How much work is due, at so many units a second."""

import math
import time

FLAT_OUT = math.inf
RATES = (1, 2, 5, 10, 30, 100, 1_000, 10_000, 100_000, FLAT_OUT)
# What could not be done within this many seconds is forgiven, so that a slow stretch is not followed by a rush.
_BACKLOG = 0.2


class Pacer:
    def __init__(self) -> None:
        self._owed = 1.0
        self.asked_at = time.perf_counter()

    def due(self, rate: float) -> float:
        """In units. Less than 1 is the share of the next one's wait that is over."""
        now = time.perf_counter()
        owed = math.inf if rate == FLAT_OUT else self._owed + (now - self.asked_at) * rate
        self._owed = min(owed, max(1.0, rate * _BACKLOG))
        self.asked_at = now
        return self._owed

    def note_done(self, units: int) -> None:
        self._owed = max(0.0, self._owed - units)
