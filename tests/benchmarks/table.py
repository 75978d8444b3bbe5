"""One line of the benchmark's table."""

import time
from dataclasses import dataclass

HEADING = "| work | beside | measured | target | |\n| --- | --- | --- | --- | --- |"


@dataclass
class Row:
    work: str
    beside: str
    measured: float
    target: float
    unit: str = "x"
    higher_is_better: bool = True

    @property
    def met(self):
        return self.measured >= self.target if self.higher_is_better else self.measured <= self.target

    def __str__(self):
        target = f"{'≥' if self.higher_is_better else '≤'} {self.target:g} {self.unit}"
        verdict = "met" if self.met else "SHORT"
        return f"| {self.work} | {self.beside} | {self.measured:.3g} {self.unit} | {target} | {verdict} |"


def best_seconds(work, repeats=5):
    times = []
    for _ in range(repeats):
        started = time.perf_counter()
        work()
        times.append(time.perf_counter() - started)
    return min(times)


def times_as_fast(ours, theirs, repeats=7):
    """By each one's best time. They take turns, so that a busy moment does not favour one."""
    times = [(best_seconds(ours, 1), best_seconds(theirs, 1)) for _ in range(repeats)]
    return min(pair[1] for pair in times) / min(pair[0] for pair in times)
