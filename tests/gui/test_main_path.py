"""Paint a world, watch it being solved, export it."""

import json

import numpy as np
from PySide6.QtGui import QColor

from engine.exact.solver import solve
from engine.files.opening import open_file
from engine.mdp.compiler import compile_world
from engine.world.world import Cell
from tests.gui.user import choosing_file, pixels, pressing

# Zhao, Mathematical Foundations of Reinforcement Learning, Fig. 3.4(a).
FIGURE = [
    [5.8, 5.6, 6.2, 6.5, 5.8],
    [6.5, 7.2, 8.0, 7.2, 6.5],
    [7.2, 8.0, 10.0, 8.0, 7.2],
    [8.0, 10.0, 10.0, 10.0, 8.0],
    [7.2, 9.0, 10.0, 9.0, 8.1],
]


def optimum(world):
    mdp = compile_world(world)
    return mdp.space.grid(solve(mdp).values)


def run_flat_out(user):
    user.keys(*"]" * 9, "Return").rest()


def test_paint_run_undo_and_export(user, tmp_path):
    opening = user.studio.session.world
    user.drag((2, 3), (2, 4))
    assert (user.studio.session.world.cells[2, 3:] == Cell.WALL).all()
    run_flat_out(user)
    assert user.window.status.verdict.text() == "Converged"
    np.testing.assert_allclose(user.values, optimum(user.studio.session.world), atol=2e-6)
    assert user.values[1, 4] < FIGURE[1][4] - 0.5

    user.keys("Ctrl+Z").rest()
    assert user.studio.session.world == opening
    np.testing.assert_allclose(user.values, FIGURE, atol=0.051)
    assert "edited at" in user.window.transport.counter.text()

    with user.answering(pressing("Export…"), choosing_file(tmp_path / "for students")):
        user.keys("Ctrl+E")
    exported = tmp_path / "for students.json"
    assert len(json.loads(exported.read_bytes())["P"]) == 25
    assert open_file(exported).world == opening


def test_heatmap_arrows_and_curve_reach_the_pixels(user):
    canvas, plot = user.window.canvas, user.window.curves.plots[1].plot

    def near(image, colour):
        return int((abs(image - QColor(colour).getRgb()[:3]).sum(axis=2) < 40).sum())

    def at(cell, right, down):
        point = canvas.placement.centre(cell)
        size = canvas.placement.size
        return pixels(canvas)[round(point.y() + down * size), round(point.x() + right * size)]

    theme = user.studio.theme
    assert near(pixels(plot), theme.lines[1]) == 0
    assert at((4, 2), 0, -0.3).sum() > 700
    run_flat_out(user)
    assert tuple(at((4, 2), 0.35, 0)) == QColor(theme.positive[-1]).getRgb()[:3]
    assert tuple(at((0, 1), 0.35, -0.35)) == QColor(theme.positive[0]).getRgb()[:3]
    # The best action at the bottom of the middle column is up, and not down.
    assert at((4, 2), 0, -0.33).sum() > 700 > at((4, 2), 0, 0.1).sum()
    user.wait_until(lambda: near(pixels(plot), theme.lines[1]) > 200)
