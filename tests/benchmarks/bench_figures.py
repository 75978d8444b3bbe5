"""Figures: what the largest world and a long run cost, beside the work that they show."""

import tempfile
from pathlib import Path

import numpy as np
from PySide6.QtWidgets import QApplication

from engine.files.examples import example
from engine.mdp.compiler import compile_world
from engine.runs.history import RecordedRun
from engine.runs.snapshot import Exact
from engine.view import View
from engine.world.world import Cell, World
from gui.canvas.scene import Scene
from gui.figures.animation import Film, save_animation
from gui.figures.grid import grid_figure
from gui.figures.output import save_figure
from gui.figures.storyboard import Replay
from gui.widgets.theme import load_fonts
from tests.benchmarks.table import Row, best_seconds


def _figure_seconds(side, path):
    cells = np.zeros((side, side), np.uint8)
    cells[-1, -1] = Cell.GOAL
    world = World(cells, gamma=0.99)
    figure = grid_figure(Scene(world, Exact(compile_world(world), View()).snapshot(View())))
    return best_seconds(lambda: save_figure(figure, path), 2)


def _animation_seconds(steps, path):
    run = RecordedRun(example("sb-ex6.6-cliff").world, "q-learning")
    run.advance("steps", steps)
    return best_seconds(lambda: save_animation(Replay(run), Scene(run.world), path, Film(), lambda *_: None), 2)


def rows():
    QApplication.instance() or QApplication(["benchmark", "-platform", "offscreen"])
    load_fonts()
    with tempfile.TemporaryDirectory() as name:
        png, svg, gif = (Path(name) / f"figure.{suffix}" for suffix in ("png", "svg", "gif"))
        largest = _figure_seconds(1000, png) / _figure_seconds(50, png)
        vector = _figure_seconds(100, svg) / _figure_seconds(100, png)
        longer = _animation_seconds(5_000_000, gif) / _animation_seconds(50_000, gif)
    return [
        Row("Time for a PNG of 1000×1000 cells", "one of 50×50", largest, 2, higher_is_better=False),
        Row(
            "Time for an SVG of 100×100 cells, the largest made of shapes", "its PNG", vector, 8, higher_is_better=False
        ),
        Row("Time for a GIF of 5,000,000 moves", "one of 50,000", longer, 3, higher_is_better=False),
    ]
