"""Fills the kernel cache from a child process. Compiling holds the GIL for seconds, and the window would stutter."""

import multiprocessing
from collections.abc import Sequence
from functools import cache
from multiprocessing.process import BaseProcess
from pathlib import Path

import numpy as np

from engine.algorithms.catalogue import CATALOGUE, OPENING_ALGORITHM
from engine.kernels import module_folder
from engine.mdp.compiler import compile_world
from engine.runs.run import Run
from engine.runs.snapshot import Exact, snapshot_of_run
from engine.view import View
from engine.world.edits import changed
from engine.world.rules import Rewards, Rules
from engine.world.world import World, cells_from_letters

# Beside the algorithms' names: the exact solver and the path.
EXACT = "exact"
EVERYTHING = (OPENING_ALGORITHM, EXACT, *(name for name in CATALOGUE if name != OPENING_ALGORITHM))


def _mark(name: str) -> Path:
    return module_folder(__name__) / name


def is_warm(name: str) -> bool:
    return _mark(name).exists()


def warm_up(names: Sequence[str] = EVERYTHING) -> None:
    """Compiles in this process, by using each part once."""
    for name in names:
        if not is_warm(name):
            _use(name)
            _mark(name).parent.mkdir(parents=True, exist_ok=True)
            _mark(name).touch()


def _use(name: str) -> None:
    world = World(cells_from_letters(["S.X", ".#.", "H.G"]), rules=Rules(slip=0.2), rewards=Rewards(floor=-0.04))
    if name != EXACT:
        run = Run(world, name)
        run.advance(run.algorithm.axis, 2)
        snapshot_of_run(run, View(cell=(0, 0)), thorough=False)
        return
    # Value iteration has a second kernel, for large worlds.
    Run(World(np.zeros((64, 64), np.uint8)), OPENING_ALGORITHM).advance("sweeps")
    for gamma in (0.9, 0.999, 1.0):
        for view in (View(source="optimum"), View(source="optimum", epsilon=0.1), View(source="painted-policy")):
            Exact(compile_world(changed(world, gamma=gamma)), view).snapshot(view)


def load_numba() -> None:
    """What the first kernel would otherwise wait for. It can be done here while a child compiles."""
    from numba.core.registry import cpu_target

    cpu_target.target_context.refresh()


def begin_early() -> None:
    """For the opening algorithm, while Qt is still loading."""
    if not is_warm(OPENING_ALGORITHM):
        warm_up_elsewhere((OPENING_ALGORITHM,))


@cache
def warm_up_elsewhere(names: tuple[str, ...]) -> BaseProcess:
    """Asking again gives the same child."""
    child = multiprocessing.get_context("spawn").Process(target=warm_up, args=(names,), daemon=True)
    child.start()
    return child
