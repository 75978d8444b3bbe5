"""`python -m tests.benchmarks.learning` prints the table of near-optimal seeds in docs/algorithms.md."""

import numpy as np

from engine.algorithms.base import NETWORKS, PLANNING
from engine.algorithms.catalogue import CATALOGUE
from engine.exact.judging import NEAR_OPTIMAL, shortfall
from engine.files.examples import example
from engine.mdp.compiler import compile_world
from engine.runs.outcome import Result
from engine.runs.run import Run

CONTROL = [name for name, each in CATALOGUE.items() if each.group not in (PLANNING, NETWORKS) and not each.predicts]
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


def near_optimal_seeds(mdp, name, settings=None):
    """Of ten."""
    return sum(is_near_optimal(learned(mdp, name, settings, seed)) for seed in range(10))


def learned(world, name, settings=None, seed=0):
    run = Run(world, name, settings, seed)
    run.advance_until(run.usual_end())
    return run


def is_near_optimal(run):
    return shortfall(run.mdp, np.eye(run.mdp.model.actions)[Result.of_run(run).policy]) <= NEAR_OPTIMAL


def main():
    print("| world |", " | ".join(CATALOGUE[name].title for name in CONTROL), "|")
    print("| --- " * (len(CONTROL) + 1) + "|")
    for key in EXAMPLES:
        mdp = compile_world(example(key).world)
        counts = (
            f"{near_optimal_seeds(mdp, name)} ({near_optimal_seeds(mdp, name, CATALOGUE[name].textbook)})"
            for name in CONTROL
        )
        print(f"| `{key}` |", " | ".join(counts), "|", flush=True)


if __name__ == "__main__":
    main()
