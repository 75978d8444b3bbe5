"""`python -m tests.benchmarks.learning` prints the tables of near-optimal seeds in docs/algorithms.md."""

import numpy as np

from engine.algorithms.catalogue import CATALOGUE
from engine.algorithms.core.tabular import TabularLearner
from engine.algorithms.linear.learner import LinearLearner
from engine.exact.judging import NEAR_OPTIMAL, shortfall
from engine.files.examples import example
from engine.mdp.compiler import compile_world
from engine.runs.outcome import Result
from engine.runs.run import Run
from engine.world import generators
from engine.world.rules import Rewards, Rules
from engine.world.world import Cell, World

CONTROL = [
    name for name, each in CATALOGUE.items() if isinstance(each, TabularLearner | LinearLearner) and not each.predicts
]
EXAMPLES = (
    "zhao-fig3.4a",
    "zhao-fig3.4d",
    "aima3-fig17.3",
    "cs188-book",
    "gym-frozenlake-4x4-slippery-g0.99",
    "gym-frozenlake-8x8-slippery-g0.99",
    "sb-fig3.2",
    "sb-ex6.5-windy",
    "sb-exercise6.10-stochastic-wind",
    "sb-ex6.6-cliff",
    "sb-fig8.2-dyna-maze",
    "reinforcejs-dp",
)
# Never try a default on these, or the table of their results stops being a fair test.
UNSEEN = {
    "not slippery": (range(1000, 1020, 2), (0.9, 0.95, 0.99)),
    "slippery": (range(1001, 1020, 2), (0.9, 0.95, 0.99)),
    "slippery, γ = 0.99": (range(1021, 1040, 2), (0.99,)),
}


def small_world(seed, gammas):
    """4 to 7 cells a side, with holes or forbidden cells. Odd seeds are slippery, and two in every four endless."""
    random = np.random.default_rng(seed)
    generate = random.choice([generators.empty, generators.obstacles, generators.rooms, generators.maze])
    cells = generate(*random.integers(4, 8, 2).tolist(), seed)
    if generate is generators.empty:
        cells[0, 0], cells[-1, -1] = Cell.START, Cell.GOAL
    floor = np.flatnonzero(cells == Cell.FLOOR)
    hazards = random.choice(floor, 1 + random.integers(len(floor) // 7 + 1), replace=False)
    cells.flat[hazards] = random.choice([Cell.HOLE, Cell.FORBIDDEN])
    rules = Rules(slip=float(random.choice([0.1, 0.2, 1 / 3])) * (seed % 2), goal_ends=seed % 4 < 2)
    return World(cells, float(random.choice(gammas)), rules, Rewards(floor=float(random.choice([0, -0.04]))))


def near_optimal_seeds(mdp, name, settings=None):
    """Of ten."""
    return sum(is_near_optimal(learned(mdp, name, settings, seed)) for seed in range(10))


def learned(world, name, settings=None, seed=0):
    run = Run(world, name, settings, seed)
    run.advance_until(run.usual_end())
    return run


def is_near_optimal(run):
    return shortfall(run.mdp, np.eye(run.mdp.model.actions)[Result.of_run(run).policy]) <= NEAR_OPTIMAL


def print_heading(first):
    print(f"| {first} |", " | ".join(CATALOGUE[name].title for name in CONTROL), "|")
    print("| --- " * (len(CONTROL) + 1) + "|")


def print_examples():
    print_heading("world")
    for key in EXAMPLES:
        mdp = compile_world(example(key).world)
        counts = (
            f"{near_optimal_seeds(mdp, name)} ({near_optimal_seeds(mdp, name, CATALOGUE[name].textbook)})"
            for name in CONTROL
        )
        print(f"| `{key}` |", " | ".join(counts), "|", flush=True)


def print_unseen():
    print_heading("ten worlds")
    for kind, (seeds, gammas) in UNSEEN.items():
        mdps = [compile_world(small_world(seed, gammas)) for seed in seeds]
        counts = (np.array([near_optimal_seeds(mdp, name) for mdp in mdps]) for name in CONTROL)
        print(f"| {kind} |", " | ".join(f"{(each >= 9).sum()} ({each.sum()}%)" for each in counts), "|", flush=True)


if __name__ == "__main__":
    print_examples()
    print()
    print_unseen()
