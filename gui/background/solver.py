"""Exact answers for the run's curves and overlays, without holding the run up."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

from engine.algorithms.core.targets import ExactTables, Target, exact_tables, known_tables
from engine.errors import Cancelled
from engine.mdp.compiled import CompiledWorld
from engine.runs.snapshot import SMALL_WORLD

# A decaying ε asks for a new target faster than a large world can be solved.
_TARGETS_AT_ONCE = 2


class BackgroundSolver:
    """A small world is solved at once. A large one is solved on a thread, which calls `announce` when it is done."""

    def __init__(self, checkpoint: Callable[[], None], announce: Callable[[], None]) -> None:
        self._checkpoint, self._announce = checkpoint, announce
        self._solver = ThreadPoolExecutor(1, "exact")
        self._asked: set[Target] = set()
        self._asked_of: CompiledWorld | None = None

    def __call__(self, mdp: CompiledWorld, target: Target) -> ExactTables | None:
        if mdp.world.end <= SMALL_WORLD or known_tables(mdp, target):
            return exact_tables(mdp, target, self._checkpoint)
        if mdp is not self._asked_of:
            self._asked_of = mdp
            self._asked = set()
        if target not in self._asked and len(self._asked) < _TARGETS_AT_ONCE:
            self._asked.add(target)
            self._solver.submit(self._solve, mdp, target, self._asked)
        return None

    def _solve(self, mdp: CompiledWorld, target: Target, asked: set[Target]) -> None:
        def stop_if_unwanted() -> None:
            if mdp is not self._asked_of:
                raise Cancelled

        with suppress(Cancelled):
            stop_if_unwanted()
            exact_tables(mdp, target, stop_if_unwanted)
            asked.discard(target)
            self._announce()

    def close(self) -> None:
        self._asked_of = None
        self._solver.shutdown(cancel_futures=True)
