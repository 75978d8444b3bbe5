"""The exact solver beside the best method of QuantEcon, and at the largest size."""

import multiprocessing
import signal
import time
import tracemalloc
from collections.abc import Iterator

import numpy as np
import scipy.sparse

from engine.exact.solver import ACCURACY, solve
from engine.mdp.compiler import compile_world
from engine.world import generators
from engine.world.rules import Rewards, Rules
from engine.world.world import Cell, World
from tests.benchmarks.table import Row, best_seconds


def field(rows, columns, seed):
    cells = generators.empty(rows, columns)
    cells[-1, -1] = Cell.GOAL
    return cells


def hazards(rows, columns, seed):
    cells = np.random.default_rng(seed).choice(
        np.uint8([Cell.FLOOR, Cell.FORBIDDEN, Cell.HOLE]), (rows, columns), p=[0.88, 0.1, 0.02]
    )
    cells[rows // 2, columns // 3] = Cell.GOAL
    return cells


def world(generate, side, gamma, slip, ends, floor=0.0):
    return World(generate(side, side, side), gamma, Rules(slip=slip, goal_ends=ends), Rewards(floor=floor))


# map, side, γ, slip, whether the goal ends the episode, the floor's reward
WORLDS = [
    (generators.maze, 100, 0.999, 0.2, True, -0.04),
    (generators.maze, 200, 0.99, 0.0, False, 0.0),
    (generators.maze, 300, 0.9, 0.2, False, 0.0),
    (field, 100, 0.999, 0.2, False, 0.0),
    (field, 200, 0.99, 0.2, True, -0.04),
    (field, 300, 0.9, 0.0, True, 0.0),
    (generators.rooms, 100, 0.99, 2 / 3, True, 0.0),
    (generators.rooms, 150, 0.999, 0.0, False, -0.04),
    (generators.obstacles, 100, 0.9, 0.2, True, -1.0),
    (generators.obstacles, 200, 0.99, 0.1, False, 0.0),
    (hazards, 100, 0.99, 0.2, False, -0.04),
    (hazards, 150, 0.95, 0.0, True, 0.0),
    # The hardest kind found: every episode soon ends in a hole, so the peers need only a few iterations.
    (hazards, 170, 0.999, 0.1, False, -1.0),
]
LIVE = [
    (generators.obstacles, 50, 0.95, 0.2, True, -0.04),
    (generators.obstacles, 50, 1.0, 0.2, True, -0.04),
    (hazards, 50, 1.0, 0.2, True, -0.04),
    # The hardest kind found: steps are free, so ever longer detours keep gaining a little.
    (hazards, 50, 1.0, 0.2, True, 0.0),
]


def plain_arrays(mdp):
    """The states (walls left out), rewards by pair, and transitions by pair, as the peers take them."""
    model, states = mdp.model, np.flatnonzero(mdp.world.is_state)
    pairs = (states[:, None] * model.actions + np.arange(model.actions)).ravel()
    chances = scipy.sparse.csr_array((model.probability, model.next, model.first), (len(model.first) - 1, mdp.rows))
    absorbing = np.flatnonzero(~model.can_act[pairs // model.actions])
    chances = chances[pairs][:, states]
    chances = chances + scipy.sparse.csr_array(
        (np.ones(len(absorbing)), (absorbing, absorbing // model.actions)), chances.shape
    )
    chances.sum_duplicates()
    return states, model.mean_reward[pairs], chances


def quantecon_methods(mdp, paid, chances):
    from quantecon.markov import DiscreteDP

    problem = DiscreteDP(paid, chances, mdp.model.gamma, *np.divmod(np.arange(len(paid)), mdp.model.actions))
    problem.solve("mpi", max_iter=1)  # compiles its kernels

    def timed(method, **options):
        started = time.process_time()
        values = problem.solve(method, epsilon=2 * ACCURACY, max_iter=10**7, **options).v
        return time.process_time() - started, values

    return [lambda: timed("mpi", k=5), lambda: timed("mpi"), lambda: timed("vi"), lambda: timed("pi")]


def within(seconds, method):
    """The method's (CPU seconds, values), or None if it needs more time: it is then not the best."""

    def run():
        signal.setitimer(signal.ITIMER_PROF, seconds)  # whose signal ends the child
        result = method()
        signal.setitimer(signal.ITIMER_PROF, 0)
        sender.send(result)

    receiver, sender = multiprocessing.Pipe(duplex=False)
    child = multiprocessing.get_context("fork").Process(target=run)
    child.start()
    sender.close()
    try:
        return receiver.recv()
    except EOFError:
        return None
    finally:
        child.join()


def cpu_seconds(work, repeats=3):
    times = []
    for _ in range(repeats):
        started = time.process_time()
        work()
        times.append(time.process_time() - started)
    return min(times)


def speedup(mdp):
    """Over the fastest peer method. If none finishes in the time allowed, the ratio is a lower bound."""
    solution = solve(mdp)
    assert solution.status == "converged"
    ours = cpu_seconds(lambda: solve(mdp))
    states, paid, chances = plain_arrays(mdp)
    fastest = min(100 * ours, max(1.5, 15 * ours))
    for method in quantecon_methods(mdp, paid, chances):
        if result := within(fastest, method):
            # Loose, since a peer that stops a little early still counts.
            np.testing.assert_allclose(result[1], solution.values[states], atol=1e-3)
            fastest = min(fastest, result[0])
    return fastest / ours


def describe(generate, side, gamma, slip, ends, floor):
    kind = "ending" if ends else "endless"
    return f"{generate.__name__} {side}x{side}, γ {gamma}, slip {slip:.2g}, {kind}, floor {floor:g}"


def at_the_largest_size(generate, gamma, slip):
    small, large = (compile_world(world(generate, side, gamma, slip, True)) for side in (316, 1000))
    growth = cpu_seconds(lambda: solve(large)) / large.rows / (cpu_seconds(lambda: solve(small)) / small.rows)
    times = [time.process_time()]
    solve(large, checkpoint=lambda: times.append(time.process_time()))
    times.append(time.process_time())
    name = f"{generate.__name__} 1000x1000, γ {gamma}, slip {slip:g}"
    yield Row(f"exact solution, time a cell: {name}", "316x316", growth, 2, "x", False)
    yield Row(f"longest wait to cancel it: {name}", "", 1000 * np.diff(times).max(), 200, "ms", False)


def rows() -> Iterator[Row]:
    ratios, peers = [], "best of QuantEcon"
    for settings in WORLDS:
        ratios.append(speedup(compile_world(world(*settings))))
        yield Row(f"exact solution: {describe(*settings)}", peers, ratios[-1], 3)
    yield Row("exact solution: geometric mean", peers, float(np.exp(np.log(ratios).mean())), 10)

    yield from at_the_largest_size(generators.maze, 0.99, 0.0)
    yield from at_the_largest_size(generators.obstacles, 0.99, 0.2)
    tracemalloc.start()
    _ = solve(compile_world(world(field, 1000, 0.99, 0.2, True))).policy
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    yield Row("compile, solve and policy at 1000x1000, slippery: peak of arrays", "", peak / 1e9, 1.5, "GB", False)

    for settings in LIVE:
        painted = world(*settings)
        seconds = best_seconds(lambda painted=painted: solve(compile_world(painted)).policy)
        yield Row(f"compile, solve and policy: {describe(*settings)}", "", 1000 * seconds, 10, "ms", False)
