"""Progress on the terminal, and the time that work takes."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from tqdm import tqdm
lazy from numba.core.event import install_timer

from engine.mdp.compiled import CompiledWorld
from engine.mdp.compiler import compile_world
from engine.world.edits import with_new_map
from engine.world.world import World, cells_from_letters

_QUIET_SECONDS = 1.0


@contextmanager
def progress(label: str, total: float | None = None) -> Iterator[Callable[..., None]]:
    """Gives a function to call now and then, with how much is done if that is known.

    It shows only on a terminal, only for long work, and leaves nothing behind.
    """
    layout = "{desc} {percentage:3.0f}% |{bar}| {elapsed} + {remaining}" if total else "{desc} {elapsed}"
    tqdm.monitor_interval = 0  # Its monitor is a thread that outlives the bar.
    with tqdm(
        desc=label, total=total, bar_format=layout, delay=_QUIET_SECONDS, miniters=0, leave=False, disable=None
    ) as bar:

        def report(done: float = 0) -> None:
            bar.update(done - bar.n)

        yield report


def timed[T](
    work: Callable[[CompiledWorld], T], mdp: CompiledWorld, rehearsal: Callable[[CompiledWorld], object] | None = None
) -> tuple[T, float]:
    """The work's result, and its seconds without those of loading or compiling kernels.

    A rehearsal in a tiny world loads most kernels. numba reports the time that it spends on any others.
    """
    import scipy.sparse.csgraph  # noqa: F401  The exact solver would load it on the clock.

    (rehearsal or work)(compile_world(with_new_map(mdp.world, World(cells_from_letters(["S.", "HG"])))))
    loading: list[float] = []
    started = time.perf_counter()
    with install_timer("numba:compiler_lock", loading.append):
        result = work(mdp)
    return result, time.perf_counter() - started - sum(loading)
