"""How often each network method's greedy policy is near-optimal after its default 200,000 steps.

python -m tests.benchmarks.network_quality [NAME]... [--set KEY=VALUE]... [--first-world N] [--example KEY]...

A method passes a world on 8 seeds of 10. It should pass Zhao's 5x5 world, and 7 of 10 generated ones.
"""

import argparse
import statistics
import time

import numpy as np
import scipy

from engine.algorithms.approximation.learner import NetworkLearner
from engine.algorithms.catalogue import CATALOGUE
from engine.exact.judging import NEAR_OPTIMAL, shortfall
from engine.files.examples import example
from engine.mdp.compiler import compile_world
from engine.runs.outcome import Result
from engine.runs.run import Run
from engine.world.generators import maze, obstacles, rooms
from engine.world.rules import Rewards, Rules
from engine.world.world import Cell, World

NAMES = [name for name, algorithm in CATALOGUE.items() if isinstance(algorithm, NetworkLearner)]
ZHAO = "zhao-fig3.4a"
# The defaults were tuned on worlds below 100.
FIRST_FRESH_WORLD = 1000
SEEDS, PASS = 10, 8


def slippery_world(seed):
    """A generated map, 4 to 6 cells a side, with up to three holes or forbidden cells that leave a way to the goal."""
    random = np.random.default_rng(seed)
    generate = (maze, rooms, obstacles)[random.integers(3)]
    cells = generate(*random.integers(4, 7, 2), seed)
    for place in random.choice(np.flatnonzero(cells == Cell.FLOOR), random.integers(4), replace=False):
        cells.flat[place] = random.choice([Cell.HOLE, Cell.FORBIDDEN])
        regions, _ = scipy.ndimage.label(np.isin(cells, [Cell.START, Cell.FLOOR, Cell.GOAL]))
        if regions[cells == Cell.START] != regions[cells == Cell.GOAL]:
            cells.flat[place] = Cell.FLOOR
    gamma, slip, floor = (float(random.choice(each)) for each in ([0.9, 0.95], [0.1, 0.2, 0.3], [0, -0.04]))
    return World(cells, gamma, Rules(slip=slip), Rewards(floor=floor))


def trial(mdp, name, seed, settings=None):
    """The greedy policy's shortfall, and the processor's seconds."""
    run = Run(mdp, name, settings, seed)
    started = time.process_time()
    run.advance_until(run.usual_end())
    seconds = time.process_time() - started
    return shortfall(mdp, np.eye(mdp.model.actions)[Result.of_run(run).policy]), seconds


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("names", nargs="*", default=NAMES)
    parser.add_argument("--set", action="append", default=[])
    parser.add_argument("--first-world", type=int, default=FIRST_FRESH_WORLD)
    parser.add_argument("--example", action="append", help="judge on these examples instead")
    given = parser.parse_args()
    settings = dict(each.split("=") for each in given.set)
    worlds = {key: example(key).world for key in given.example or [ZHAO]}
    if not given.example:
        worlds |= {str(seed): slippery_world(seed) for seed in range(given.first_world, given.first_world + 10)}
    mdps = [compile_world(world) for world in worlds.values()]
    print("| method |", " | ".join(worlds), "| worlds passed | seconds a run |")
    for name in given.names:
        trials = [[trial(mdp, name, seed, settings) for seed in range(SEEDS)] for mdp in mdps]
        good = [sum(gap <= NEAR_OPTIMAL for gap, _ in row) for row in trials]
        seconds = statistics.median(seconds for row in trials for _, seconds in row)
        passed = sum(count >= PASS for count in good)
        print(f"| {name} |", " | ".join(map(str, good)), f"| {passed} of {len(good)} | {seconds:.2f} |", flush=True)


if __name__ == "__main__":
    main()
