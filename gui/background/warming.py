"""Keeps compiling out of this process, so that the window stays live on a fresh install."""

import time
from collections.abc import Callable
from multiprocessing.process import BaseProcess

from engine.runs import warm_up


class Warming:
    def __init__(self) -> None:
        self.compiles_ahead = False
        self._children: list[BaseProcess] = []
        self._ready: set[str] = set()

    def compile_ahead(self) -> None:
        """Once, in the background. It is called after the first picture, so as not to slow that."""
        if self.compiles_ahead:
            self.compiles_ahead = False
            if cold := tuple(name for name in warm_up.EVERYTHING if not warm_up.is_warm(name)):
                self._children.append(warm_up.warm_up_elsewhere(cold))

    @property
    def is_busy(self) -> bool:
        return any(child.is_alive() for child in self._children)

    def is_ready(self, name: str) -> bool:
        if name not in self._ready and warm_up.is_warm(name):
            self._ready.add(name)
        return name in self._ready

    def wait_for(self, name: str, checkpoint: Callable[[], None]) -> None:
        child = warm_up.warm_up_elsewhere((name,))
        self._children.append(child)
        warm_up.load_numba()
        while child.is_alive() and not self.is_ready(name):
            checkpoint()
            time.sleep(0.02)
        # If the child failed, the kernel compiles here, and its error is reported as any other.
        self._ready.add(name)

    def close(self) -> None:
        for child in self._children:
            child.terminate()
            child.join()
