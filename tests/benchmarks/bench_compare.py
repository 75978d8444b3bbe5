"""Many seeds: the cliff comparison, by itself and in the window, and what all cores gain over a plain loop."""

import gc
import time
from dataclasses import replace

from PySide6.QtWidgets import QApplication

from engine.comparisons.file import ready_made
from engine.comparisons.seeds import compiled, run_seeds
from engine.runs.run import Run
from gui.features.compare.feature import comparing
from gui.shell.app import share_the_gil
from tests.benchmarks.bench_window import pause, program
from tests.benchmarks.table import Row, best_seconds


def _in_a_plain_loop(comparison):
    for entrant, mdp in zip(comparison.entrants, compiled(comparison.entrants), strict=True):
        for seed in comparison.seed_list:
            Run(mdp, entrant.algorithm.name, entrant.settings, seed).advance(comparison.axis, comparison.length)


def _in_the_window(comparison):
    """The seconds until its curves are drawn, with the grids playing, and the longest stall meanwhile."""
    with program() as user:
        owner, timings = comparing(user.studio), []
        for _ in range(5):
            began = last = time.perf_counter()
            owner.open(comparison)
            document, stall = owner.window.document, 0
            document.playback.toggle()
            while document.sampling.is_running:
                pause(0.001)
                stall, last = max(stall, time.perf_counter() - last), time.perf_counter()
            owner.window.repaint()
            timings.append((time.perf_counter() - began, stall))
        owner.close()
    return min(timings)


def rows():
    _qt = QApplication.instance() or QApplication([])
    share_the_gil()
    cliff = replace(ready_made("sarsa-and-q-learning"), seeds=100, length=500)
    longer = replace(cliff, seeds=20, length=20_000)
    seconds = best_seconds(lambda: run_seeds(cliff))
    gain = best_seconds(lambda: _in_a_plain_loop(longer)) / best_seconds(lambda: run_seeds(longer))
    gc.disable()  # A collection on another thread could destroy a widget there.
    live_seconds, stall = _in_the_window(cliff)
    gc.enable()
    return [
        Row("Sarsa and Q-learning on the cliff, 100 seeds of 500 episodes", "the clock", seconds, 1.0, "s", False),
        Row("The same in the window, with the grids playing", "the clock", live_seconds, 1.0, "s", False),
        Row("The window's longest stall meanwhile", "", stall * 1000, 100, "ms", False),
        Row("The same with 20 seeds of 20,000 episodes, on all cores", "a plain loop on one core", gain, 1.0),
    ]
