"""How long a network method's usual run takes, in a small world and in the largest that it accepts."""

from engine.runs.run import Run
from tests.benchmarks.network_quality import NAMES
from tests.benchmarks.table import Row, best_seconds
from tests.engine.worlds import make


def seconds(name, side):
    run = Run(make(["." * side] * (side - 1) + ["." * (side - 1) + "G"], slip=0.2, floor=-0.04), name)
    return best_seconds(lambda: run.advance("steps", run.algorithm.default_limit), 2)


def rows():
    for side in 5, 50:
        taken, slowest = max((seconds(name, side), name) for name in NAMES)
        work = f"200,000 steps of the slowest network method ({slowest}), {side}x{side}"
        yield Row(work, "a few seconds", taken, 3, "s", higher_is_better=False)
