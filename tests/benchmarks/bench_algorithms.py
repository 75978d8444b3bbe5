"""A sweep beside QuantEcon, Q-learning beside mdplib, and the cost of rewinding."""

import tempfile
from contextlib import redirect_stdout
from functools import partial
from pathlib import Path

import numpy as np

from engine.files.examples import example
from engine.mdp.compiler import compile_world
from engine.runs.history import RecordedRun
from engine.runs.run import Run
from engine.world import generators
from tests.benchmarks.bench_exact import field, plain_arrays, world
from tests.benchmarks.table import Row, best_seconds, times_as_fast

STEPS = 1_000_000
SWEEPS = 10


def sweep_ratio(mdp):
    from quantecon.markov import DiscreteDP

    states, paid, chances = plain_arrays(mdp)
    problem = DiscreteDP(paid, chances, mdp.model.gamma, *np.divmod(np.arange(len(paid)), mdp.model.actions))
    run, values = Run(mdp, "value-iteration"), [np.zeros(len(states)), np.zeros(len(states))]

    def theirs():
        for _ in range(SWEEPS):
            problem.bellman_operator(values[0], Tv=values[1])
            values.reverse()

    ratio = times_as_fast(partial(run.advance, "sweeps", SWEEPS), theirs, 15)
    np.testing.assert_allclose(run.tables().values[states], values[0], atol=1e-9)
    return ratio


def mdplib_problem(mdp):
    """It knows no episodes, so an ending leads back to the start."""
    from mdp import MDP

    chances, rewards = np.zeros((2, mdp.rows - 1, mdp.model.actions, mdp.rows - 1))
    chances[~mdp.model.can_act[:-1], :, mdp.model.starts[0]] = 1
    for cell in mdp.model.acting:
        for action in range(mdp.model.actions):
            for chance, to, reward in mdp.outcomes(cell, action):
                chances[cell, action, to] += chance
                rewards[cell, action, to] = reward
    with tempfile.TemporaryDirectory() as folder, redirect_stdout(None):
        spaces = (list(range(count)) for count in chances.shape[:2])
        return MDP(*spaces, chances.item, rewards.item, transition_file=str(Path(folder, "transitions.csv")))


def q_learning_ratio(mdp, settings):
    problem = mdplib_problem(mdp)
    return times_as_fast(
        lambda: Run(mdp, "q-learning", settings).advance("steps", STEPS),
        lambda: problem.QLearning(mdp.model.gamma, 0.1, 0.1, s0=0, max_iter=STEPS, verbose=False),
        15,
    )


def worst_seek_seconds(run, unit):
    moments = np.random.default_rng(0).integers(run.count(unit), size=20)

    def seconds(moment):
        run.seek(unit, 0)
        return best_seconds(partial(run.seek, unit, moment), 1)

    return max(min(seconds(moment), seconds(moment)) for moment in moments)


def tick(mdp, name, settings):
    Run(mdp, name, settings).advance("ticks", 3 * STEPS)


def rows():
    for generate in (field, generators.obstacles, generators.maze):
        ratio = sweep_ratio(compile_world(world(generate, 255, 0.99, 0.2, True, -0.04)))
        yield Row(f"value-iteration sweep: {generate.__name__} 255x255, slippery", "QuantEcon, sparse", ratio, 3)

    lake = compile_world(example("gym-frozenlake-8x8-slippery-g0.99").world)
    for name, settings in (("defaults", {}), ("α = ε = 0.1", {"alpha": 0.1, "epsilon": 0.1})):
        yield Row(f"Q-learning steps a second: FrozenLake 8x8, {name}", "mdplib", q_learning_ratio(lake, settings), 2)

    for name, beside, settings in (
        ("n-step-td", "td0", {}),
        ("dyna-q-plus", "dyna-q", {}),
        ("off-policy-mc", "mc-exploring-starts", {}),
        ("prioritized-sweeping", "dyna-q", {}),
        ("sarsa-lambda", "sarsa", {"lambda": 0}),
    ):
        ratio = times_as_fast(partial(tick, lake, name, settings), partial(tick, lake, beside, {}), 3)
        yield Row(f"ticks a second: {name} {settings or ''}", beside, ratio, 0.5)
    small, large = (compile_world(world(field, side, 0.95, 0.2, True, -0.04)) for side in (10, 100))
    ratio = times_as_fast(*(partial(tick, each, "sarsa-lambda", {"lambda": 0.9}) for each in (large, small)), 3)
    yield Row("ticks a second: sarsa-lambda at λ = 0.9, 100x100", "the same at 10x10", ratio, 0.5)

    for name in ("q-learning", "n-step-sarsa", "mc-epsilon-greedy"):
        run = RecordedRun(world(generators.obstacles, 30, 0.95, 0.2, True, -0.04), name)
        run.advance("steps", 10 * STEPS)
        seconds = worst_seek_seconds(run, "steps")
        yield Row(f"slowest seek: {name}, 30x30, ten million steps", "", 1000 * seconds, 100, "ms", False)

    run = RecordedRun(world(generators.obstacles, 300, 0.95, 0.2, True, -0.04), "q-learning")
    most = 0
    for _ in range(60):
        run.advance("steps", STEPS)
        most = max(most, run.nbytes)
    yield Row("history at its largest: Q-learning, 300x300, sixty million steps", "", most / 1e6, 256, "MB", False)
