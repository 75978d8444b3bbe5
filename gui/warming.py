"""Keeps compiling out of this process, so that the window stays live on a fresh install."""

import time
from collections.abc import Callable
from multiprocessing.process import BaseProcess

from engine.runs import warm_up


class Warming:
    def __init__(self) -> None:
        self._children: list[BaseProcess] = []
        self._ready: set[str] = set()

    def begin(self) -> None:
        """Compiles, in the background, all that the opening algorithm does not need."""
        if cold := [name for name in warm_up.EVERYTHING[1:] if not warm_up.is_warm(name)]:
            self._children.append(warm_up.warm_up_elsewhere(cold))

    def is_ready(self, name: str) -> bool:
        if name not in self._ready and warm_up.is_warm(name):
            self._ready.add(name)
        return name in self._ready

    def wait_for(self, name: str, checkpoint: Callable[[], None]) -> None:
        child = warm_up.warm_up_elsewhere([name])
        self._children.append(child)
        while child.is_alive() and not self.is_ready(name):
            checkpoint()
            time.sleep(0.02)
        # If the child failed, the kernel compiles here, and its error is reported as any other.
        self._ready.add(name)

    def close(self) -> None:
        for child in self._children:
            child.terminate()
            child.join()
