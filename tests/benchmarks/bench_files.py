"""Opening, compiling, saving and exporting 1000x1000 beside 316x316: the time a cell, and the peak memory.

Each size runs in a process of its own, so that the peak is its own. `python -m tests.benchmarks.bench_files` prints
the seconds too.
"""

import multiprocessing
import resource
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np

import engine
from engine.world import edits, generators
from engine.world.layers import policy_code, wind_code
from engine.world.rules import Rules
from engine.world.world import World
from tests.benchmarks.table import Row

SMALL, LARGE = 316, 1000


def painted_world(side):
    """Slippery, with obstacles, a reward on every cell, and some wind and policy."""
    random = np.random.default_rng(side)
    world = World(generators.obstacles(side, side, density=0.1), 0.99, Rules(slip=0.2))
    world = edits.paint(world, "reward", np.s_[:, :], -random.random(world.shape).round(3))
    world = edits.paint(world, "wind", random.random(world.shape) < 0.2, wind_code(0, 1))
    return edits.paint(world, "policy", random.random(world.shape) < 0.2, policy_code({"right": 0.5, "down": 0.5}))


def measure(side, repeats):
    """The least processor time of each kind of work, and the process's peak in GB."""
    world, seconds = painted_world(side), {}

    def timed(name, work, *arguments):
        for _ in range(repeats):
            started = time.process_time()
            work(*arguments)
            seconds[name] = min(seconds.get(name, np.inf), time.process_time() - started)

    engine.compile(painted_world(5))  # Loads the kernel.
    with tempfile.TemporaryDirectory() as folder:
        timed("save", engine.save, world, Path(folder, "world.json"))
        timed("open", engine.load, Path(folder, "world.json"))
        timed("compile", engine.compile, world)
        mdp = engine.compile(world)
        for suffix in (".json", ".npz", ".csv"):
            timed(f"export {suffix}", engine.export, mdp, Path(folder, "mdp" + suffix))
        del mdp
        for suffix in (".json", ".npz"):
            timed(f"open the {suffix} export", engine.load, Path(folder, "mdp" + suffix))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return seconds, peak / (1e9 if sys.platform == "darwin" else 1e9 / 1024)


def measured():
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), max_tasks_per_child=1) as pool:
        return list(pool.map(measure, (SMALL, LARGE), (3, 2)))


def compared(small, large):
    (small_seconds, _), (large_seconds, peak) = small, large
    for name, seconds in large_seconds.items():
        ratio = (seconds / LARGE**2) / (small_seconds[name] / SMALL**2)
        yield Row(f"1000x1000: {name}, time a cell", "316x316", ratio, 2, higher_is_better=False)
    yield Row("1000x1000: peak memory of all of these", "", peak, 1.5, "GB", higher_is_better=False)


def rows():
    return list(compared(*measured()))


if __name__ == "__main__":
    results = measured()
    for side, (times, _) in zip((SMALL, LARGE), results, strict=True):
        print(side, ", ".join(f"{name} {seconds:.2f} s" for name, seconds in times.items()))
    print(*compared(*results), sep="\n")
