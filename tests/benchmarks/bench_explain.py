"""What the explaining panels cost a frame, and what the theory costs beside solving the world."""

import os

import numpy as np

from engine.exact.solver import evaluate
from engine.files.examples import example
from engine.mdp.compiler import compile_world
from engine.runs.run import Run
from engine.runs.snapshot import snapshot_of_run
from engine.theory.matrix import matrix_form
from engine.view import View
from tests.benchmarks.table import Row, best_seconds
from tests.engine.worlds import make

FRAME = 1 / 30


def frame_seconds(world, cell):
    from gui.features.explain.equation_page import equation_rows
    from gui.features.explain.sheet import Sheet

    run, snapshots, sheet = Run(world, "value-iteration", {"initial_spread": 5}), [], Sheet("")
    for _ in range(20):
        run.advance("sweeps")
        snapshots.append(snapshot_of_run(run, View(cell=cell)))
    sheet.resize(340, 600)
    sheet.show()

    def frame():
        snapshot = snapshots.pop()
        sheet.show_rows(equation_rows(snapshot, snapshot.equation, None))
        sheet.grab()

    seconds = best_seconds(frame, len(snapshots))
    sheet.close()
    return seconds


def rows():
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    from PySide6.QtWidgets import QApplication

    from tests.gui.features.test_explain import stormy_world

    _application = QApplication.instance() or QApplication([])
    for name, world, target in (
        ("Zhao's 5x5", example("zhao-fig3.4a").world, 0.1),
        ("9 stormy actions", stormy_world(), 0.33),
    ):
        share = frame_seconds(world, (world.shape[0] // 2,) * 2) / FRAME
        yield Row(f"Redraw the equation, {name}", "a frame at 30 Hz", share, target, higher_is_better=False)

    mdp = compile_world(make(["." * 299 + "G"] * 300, slip=0.2))
    policy = np.full((mdp.rows, 4), 0.25)
    ratio = best_seconds(lambda: matrix_form(mdp, policy), 3) / best_seconds(lambda: evaluate(mdp, policy), 3)
    yield Row("Matrix form, 300x300", "evaluating the policy", ratio, 2, higher_is_better=False)
