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


def best_seconds(work, repeats=5, clock=time.perf_counter):
    times = []
    for _ in range(repeats):
        started = clock()
        work()
        times.append(clock() - started)
    return min(times)


def times_as_fast(ours, theirs, repeats=7):
    """By each one's best processor time. They take turns, so that a busy moment does not favour one."""
    times = [[best_seconds(work, 1, time.process_time) for work in (ours, theirs)] for _ in range(repeats)]
    return min(pair[1] for pair in times) / min(pair[0] for pair in times)
