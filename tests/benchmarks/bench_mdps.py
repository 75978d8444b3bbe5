"""Worlds that are more than cells: items, thin walls, and large tables of outcomes."""

import tempfile
from functools import partial
from pathlib import Path

import numpy as np

import gridworld_studio as gs
from engine.files.opened import SavedRun
from engine.runs.pacing import FLAT_OUT
from engine.world import generators
from engine.world.rules import Rewards, Rules
from engine.world.world import Cell, World
from tests.benchmarks.bench_window import FRAME, as_when_launched, frame_times, program
from tests.benchmarks.table import Row, best_seconds


def with_items(gamma, seed=7):
    """30x30, with a key and seven coins: 230,400 rows."""
    cells = generators.obstacles(30, 30, seed)
    places = np.random.default_rng(seed).choice(np.flatnonzero(cells == Cell.FLOOR), 8, replace=False)
    cells.flat[places] = [Cell.KEY] + [Cell.COIN] * 7
    return World(cells, gamma, Rules(slip=0.2), Rewards(floor=-0.04))


def dense_arrays(states=400, actions=11):
    """As many outcomes as Jack's car rental."""
    random = np.random.default_rng(0)
    return random.dirichlet(np.ones(states), (states, actions)), random.normal(size=(states, actions))


def engine_rows():
    for gamma in (0.9, 0.99, 1.0):
        seconds = best_seconds(partial(gs.solve, with_items(gamma)), 2)
        yield Row(f"compile and solve: 30x30, eight items, slippery, γ {gamma}", "", seconds, 1.5, "s", False)
    P, R = dense_arrays()
    world = gs.from_arrays(P, R, 0.9)
    with tempfile.TemporaryDirectory() as folder:
        works = {
            "from_arrays": partial(gs.from_arrays, P, R, 0.9),
            "solve": partial(gs.solve, world),
            "save": partial(gs.save, world, Path(folder, "world.json")),
            "open": partial(gs.load, Path(folder, "world.json")),
        }
        for name, work in works.items():
            yield Row(f"{name}: 1,760,000 own outcomes", "", best_seconds(work, 2), 10, "s", False)


def window_rows(user):
    worlds = {
        "30x30, eight items": with_items(0.99),
        "thin maze 100x100": generators.fenced_maze(100, 100),
        "the gambler": gs.example("sb-ex4.3-gambler"),
        "1,760,000 own outcomes": gs.from_arrays(*dense_arrays(), 0.99),
    }
    runner = user.studio.runner
    for name, world in worlds.items():
        user.open(world, SavedRun("q-learning"))
        runner.set_pace(runner.unit, FLAT_OUT if world.items else 1000)
        runner.play()
        times = {"running": frame_times(lambda _: None)}
        runner.pause()
        user.rest().keys("O", "7").rest().mouse("press", (1, 1))
        times["painting"] = frame_times(lambda index: user.mouse("move", (index * 7 % 10, index * 3 % 9)))
        user.mouse("release", (1, 1)).rest().keys("Shift+V").rest()
        times["zooming on Q"] = frame_times(lambda index: user.window.canvas.zoom(1.03 if index < 60 else 1 / 1.03))
        user.keys("V", "O")
        for doing, each in times.items():
            yield Row(f"{doing}, {name}: frames on time", "60 Hz", 100 * np.mean(np.array(each) <= FRAME), 95, "%")


def rows():
    yield from engine_rows()
    with as_when_launched(), program() as user:
        yield from window_rows(user)
