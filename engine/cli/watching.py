"""Progress on the terminal, and the time that work takes."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from tqdm import tqdm

_QUIET_SECONDS = 1.0


@contextmanager
def progress(label: str, total: float | None = None) -> Iterator[Callable[..., None]]:
    """Gives a function to call now and then, with how much is done if that is known.

    It shows only on a terminal, only for long work, and leaves nothing behind.
    """
    layout = "{desc} {percentage:3.0f}% |{bar}| {elapsed} + {remaining}" if total else "{desc} {elapsed}"
    with tqdm(
        desc=label, total=total, bar_format=layout, delay=_QUIET_SECONDS, miniters=0, leave=False, disable=None
    ) as bar:

        def report(done: float = 0) -> None:
            bar.update(done - bar.n)

        yield report


@dataclass
class Stopwatch:
    seconds: float = 0.0


@contextmanager
def stopwatch() -> Iterator[Stopwatch]:
    """Leaves out the time in which numba compiles or loads kernels."""
    import scipy.sparse.csgraph  # noqa: F401  The exact solver would load it on the clock.
    from numba.core.event import install_timer

    watch, started = Stopwatch(), time.perf_counter()

    def leave_out(seconds: float) -> None:
        watch.seconds -= seconds

    with install_timer("numba:compiler_lock", leave_out):
        yield watch
    watch.seconds += time.perf_counter() - started
