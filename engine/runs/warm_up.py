"""Fills the kernel cache from a child process. Compiling holds the GIL for seconds, and the window would stutter."""

import hashlib
import multiprocessing
import sys
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from importlib.metadata import version
from multiprocessing.process import BaseProcess
from pathlib import Path

import numpy as np

from engine.algorithms.catalogue import CATALOGUE, OPENING_ALGORITHM
from engine.algorithms.own.picking import pick_by_token
from engine.errors import InputError
from engine.jit import store
from engine.mdp.compiler import compile_world
from engine.runs.run import Run
from engine.runs.snapshot import Exact, snapshot_of_run
from engine.version import VERSION
from engine.view import View
from engine.world.edits import changed
from engine.world.rules import Rewards, Rules
from engine.world.world import World, cells_from_letters
lazy from engine.jit import numba_glue

# Beside the algorithms' names: the exact solver and the path.
EXACT = "exact"
EVERYTHING = (OPENING_ALGORITHM, EXACT, *(name for name in CATALOGUE if name != OPENING_ALGORITHM))


@cache
def _edition() -> str:
    """Changes with the program. A mark that is out of date would cost a stutter, never a wrong number."""
    sources = b"".join(file.read_bytes() for file in sorted(Path(__file__).parents[1].rglob("*.py")))
    return hashlib.sha256(f"{__name__} {VERSION} {sys.version} {version('numba')}".encode() + sources).hexdigest()[:16]


def _mark(name: str) -> str:
    return f"warm-{hashlib.sha256(name.encode(errors='replace')).hexdigest()[:16]}-{_edition()}"


def is_warm(name: str) -> bool:
    return store.load(_mark(name)) is not None


def warm_up(names: Sequence[str] = EVERYTHING) -> None:
    """Compiles in this process, by using each part once."""
    for name in names:
        if not is_warm(name):
            _use(name)
            store.save(_mark(name), b"")


def _warm_up_for_parent(names: Sequence[str], spare_folder: Path) -> None:
    store.share_spare_folder(spare_folder)
    with suppress(InputError):  # A fault in the user's rule, which the parent will meet and report.
        warm_up(names)


def _use(name: str) -> None:
    world = World(cells_from_letters(["S.X", ".#.", "H.G"]), rules=Rules(slip=0.2), rewards=Rewards(floor=-0.04))
    if name != EXACT:
        run = Run(world, name if name in CATALOGUE else pick_by_token(name).name)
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

    numba_glue.load_numba()


def begin_early() -> None:
    """For the opening algorithm, while Qt is still loading."""
    if not is_warm(OPENING_ALGORITHM):
        warm_up_elsewhere((OPENING_ALGORITHM,))


@cache
def warm_up_elsewhere(names: tuple[str, ...]) -> BaseProcess:
    """Asking again gives the same child."""
    context = multiprocessing.get_context("spawn")
    child = context.Process(target=_warm_up_for_parent, args=(names, store.spare_folder()), daemon=True)
    child.start()
    return child
