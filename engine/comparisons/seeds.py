"""Every entrant on every seed, on all cores. Threads are enough, as kernels run without the GIL."""

import os
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from weakref import WeakValueDictionary

import numpy as np

from engine.comparisons.axes import position
from engine.comparisons.comparison import Comparison
from engine.comparisons.contenders import Entrant
from engine.comparisons.results import Results
from engine.comparisons.scores import Scorer
from engine.errors import Cancelled, InputError
from engine.mdp.compiled import CompiledWorld
from engine.mdp.compiler import compile_world
from engine.runs.run import Change, Run, world_of
from engine.world.world import World

_REPORT_SECONDS = 0.05
# A run and its scoring take some 80 bytes for each state-action pair, so a huge world gets fewer threads.
_PAIRS_AT_ONCE = 6_000_000

# Given the share of the work that is done, and the seeds finished so far. It may raise to stop the work.
Report = Callable[[float, Results], None]


# By the id of its world, which it keeps alive.
_in_use: WeakValueDictionary[int, CompiledWorld] = WeakValueDictionary()
_compiling = threading.Lock()


def share(mdp: CompiledWorld) -> None:
    """Spares a comparison in this world a second copy of it, and a second exact solution."""
    with _compiling:
        _in_use.setdefault(id(mdp.world), mdp)


def compiled(entrants: Sequence[Entrant]) -> list[tuple[CompiledWorld, Change | None]]:
    """The runs in one world share its MDP, and with it the exact answers that they are measured against."""

    def shared(world: World) -> CompiledWorld:
        known = next((mdp for mdp in _in_use.values() if mdp.world.acts_as(world)), None)
        return known or _in_use.setdefault(id(world), compile_world(world))

    with _compiling:
        return [
            (shared(each.world), each.change and each.change._replace(world=shared(world_of(each.change.world))))
            for each in entrants
        ]


def run_seeds(comparison: Comparison, report: Report | None = None, threads: int | None = None) -> Results:
    """The numbers do not depend on `threads`. None of them outlives the call."""
    work = _Work(comparison)
    pairs = max(each.world.end * len(each.world.rules.actions) for each in comparison.entrants)
    threads = threads or max(1, min(os.cpu_count() or 1, _PAIRS_AT_ONCE // pairs))
    with ThreadPoolExecutor(threads, "seeds") as pool:
        try:
            workers = [pool.submit(work.take_runs) for _ in range(threads)]
            while wait(workers, _REPORT_SECONDS).not_done:
                if report:
                    report(work.share_done(), work.results())
        finally:
            work.stopped.set()
    for worker in workers:
        worker.result()
    return work.results()


class _Work:
    def __init__(self, comparison: Comparison) -> None:
        self.stopped = threading.Event()
        self._comparison = comparison
        self._mdps = compiled(comparison.entrants)
        points = comparison.points()
        measured = comparison.measure, comparison.axis, points
        self._scorers = {mdp: Scorer(mdp, *measured, self._checkpoint) for mdp, _ in self._mdps}
        self._scores = np.empty((len(comparison.entrants), comparison.seeds, len(points)))
        self._done = np.zeros((comparison.seeds, len(comparison.entrants)), bool)
        # Seed by seed, so that whatever is finished can be compared.
        self._waiting = iter(list(np.ndindex(self._done.shape)))
        self._under_way: dict[int, Run] = {}

    def take_runs(self) -> None:
        try:
            for seed, entrant in self._waiting:
                self._checkpoint()
                self._run(seed, entrant)
        except Cancelled:
            pass
        except BaseException:
            self.stopped.set()
            raise

    def _run(self, seed: int, index: int) -> None:
        comparison = self._comparison
        entrant = self._comparison.entrants[index]
        mdp, change = self._mdps[index]
        try:
            run = Run(
                mdp,
                entrant.algorithm,
                entrant.settings,
                comparison.seed_list[seed],
                self._checkpoint,
                change=change,
            )
        except InputError as error:
            raise InputError(f"{entrant.label}: {error}") from error
        self._under_way[id(run)] = run
        self._scores[index, seed] = self._scorers[mdp].scores(run)
        del self._under_way[id(run)]
        self._done[seed, index] = True

    def _checkpoint(self, *_: object) -> None:
        if self.stopped.is_set():
            raise Cancelled

    def share_done(self) -> float:
        done = int(self._done.sum())
        begun = sum(position(run, self._comparison.axis) for run in self._under_way.copy().values())
        return min(1.0, (done + begun / self._comparison.length) / self._done.size)

    def results(self) -> Results:
        seeds = np.cumprod(self._done.all(axis=1)).sum()
        return Results(self._comparison, self._scores[:, :seeds])
