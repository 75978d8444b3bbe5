"""Many seeds: the cliff comparison, and what all cores gain over a plain loop."""

from dataclasses import replace

from engine.comparisons.file import ready_made
from engine.comparisons.seeds import compiled, run_seeds
from engine.runs.run import Run
from tests.benchmarks.table import Row, best_seconds


def _in_a_plain_loop(comparison):
    for entrant, mdp in zip(comparison.entrants, compiled(comparison.entrants), strict=True):
        for seed in comparison.seed_list:
            Run(mdp, entrant.algorithm.name, entrant.settings, seed).advance(comparison.axis, comparison.length)


def rows():
    cliff = replace(ready_made("sarsa-and-q-learning"), seeds=100, length=500)
    longer = replace(cliff, seeds=20, length=20_000)
    seconds = best_seconds(lambda: run_seeds(cliff))
    gain = best_seconds(lambda: _in_a_plain_loop(longer)) / best_seconds(lambda: run_seeds(longer))
    return [
        Row("Sarsa and Q-learning on the cliff, 100 seeds of 500 episodes", "the clock", seconds, 1.0, "s", False),
        Row("The same with 20 seeds of 20,000 episodes, on all cores", "a plain loop on one core", gain, 1.0),
    ]
