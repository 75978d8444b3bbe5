"""The window beside its peers: an empty pyqtgraph window, one pyqtgraph item a cell, the command line, and 60 Hz.

It draws off screen unless QT_QPA_PLATFORM says otherwise.
"""

import gc
import os
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from unittest import mock

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")

import numpy as np
import pyqtgraph
from PySide6.QtCore import QEventLoop, QTimer
from PySide6.QtWidgets import QApplication

from engine.files.examples import example
from engine.files.opened import SavedRun
from engine.runs import warm_up
from engine.runs.pacing import FLAT_OUT
from engine.runs.run import Run
from engine.runs.snapshot import snapshot_of_run
from engine.view import View
from engine.world import edits
from engine.world.generators import GENERATORS
from engine.world.rules import Rewards, Rules
from engine.world.world import World
from gui.canvas.grid_view import GridView
from gui.canvas.scene import Scene
from gui.shell.app import Application, share_the_gil
from gui.state import preferences
from tests.benchmarks.table import Row, best_seconds
from tests.gui.user import User

FRAME = 1 / 60
ROOT = Path(__file__).parents[2]

EMPTY_WINDOW = """
import os, pyqtgraph
qt = pyqtgraph.mkQApp()
plot = pyqtgraph.PlotWidget()
plot.resize(1280, 720)
plot.show()
qt.processEvents()
os._exit(0)
"""
# Prints the seconds from the first frame to the first Step's values, and the longest stall in between.
OUR_WINDOW = """
import os, sys, time
import main
from PySide6.QtWidgets import QApplication

def watch(qt):
    import gui.shell.app
    qt.processEvents()
    if sys.argv[1] == "launch":
        os._exit(0)
    (window,) = [each for each in qt.topLevelWidgets() if isinstance(each, gui.shell.app.MainWindow)]
    window.transport.step.trigger()
    began = last = time.perf_counter()
    stall = 0
    while not (window.studio.session.snapshot and window.studio.session.snapshot.moment.counts["sweeps"]):
        time.sleep(0.002)
        qt.processEvents()
        stall, last = max(stall, time.perf_counter() - last), time.perf_counter()
    print(last - began, stall)
    return 0

if __name__ == "__main__":
    QApplication.exec = watch
    main.main([])
"""


class Waiting:
    """Stands in for pytest-qt, and sleeps in the event loop as the program does."""

    TimeoutError = TimeoutError

    def waitUntil(self, condition, timeout):
        while not condition():
            pause(0.001)


def pause(seconds):
    loop = QEventLoop()
    QTimer.singleShot(max(0, round(seconds * 1000)), loop.quit)
    loop.exec()


@contextmanager
def program():
    with (
        tempfile.TemporaryDirectory() as folder,
        mock.patch.object(preferences.platformdirs, "user_config_path", lambda *_: Path(folder)),
    ):
        user = User(Waiting(), Application(preferences.Preferences(language="en")))
        user.focus()
        yield user.rest()
        user.quit()


@contextmanager
def as_when_launched():
    warm_up.warm_up()
    QApplication.instance() or QApplication([])
    share_the_gil()
    gc.disable()
    yield
    gc.collect()
    gc.enable()


def generated(kind, side, gamma=0.99):
    return World(GENERATORS[kind](side, side, 11).cells, gamma, Rules(slip=0.15))


def start_rows():
    def launch(script, *arguments, **more):
        with tempfile.TemporaryDirectory() as folder:
            environment = {**os.environ, "XDG_CONFIG_HOME": folder, "PYTHONDONTWRITEBYTECODE": "", **more}
            command = [sys.executable, "-c", script, *arguments]
            return subprocess.run(command, cwd=ROOT, env=environment, check=True, capture_output=True).stdout

    ratio = best_seconds(lambda: launch(OUR_WINDOW, "launch")) / best_seconds(lambda: launch(EMPTY_WINDOW))
    yield Row("launch to a usable window", "an empty pyqtgraph window", ratio, 2, higher_is_better=False)
    with tempfile.TemporaryDirectory() as cache:
        seconds, stall = map(float, launch(OUR_WINDOW, "step", GRIDWORLD_STUDIO_CACHE=cache).split())
    yield Row("the first Step, with nothing compiled", "", seconds, 3, "s", False)
    yield Row("the window's longest stall meanwhile", "", stall * 1000, 100, "ms", False)


def frame_row():
    # With a cost for each step, every number changes in every frame.
    run = Run(replace(generated("Empty", 20), rewards=Rewards(floor=-1.0)), "value-iteration")
    snapshots = []
    for _ in range(6):
        run.advance("sweeps")
        snapshots.append(snapshot_of_run(run, View()))
    ours, theirs = GridView(Scene(run.world)), pyqtgraph.PlotWidget()
    image, cells = pyqtgraph.ImageItem(axisOrder="row-major"), np.argwhere(run.world.is_state).tolist()
    items = [(pyqtgraph.TextItem(), pyqtgraph.ArrowItem(headLen=8)) for _ in cells]
    theirs.addItem(image)
    for (row, column), pair in zip(cells, items, strict=True):
        for item in pair:
            item.setPos(column + 0.5, row + 0.5)
            theirs.addItem(item)

    def draw_ours():
        for snapshot in snapshots:
            ours.show_scene(Scene(run.world, snapshot))
            ours.repaint()

    def draw_theirs():
        for snapshot in snapshots:
            values, best = run.mdp.space.grid(snapshot.values), snapshot.best.argmax(axis=2)
            image.setImage(values, levels=(-7, 1))
            for (row, column), (text, arrow) in zip(cells, items, strict=True):
                text.setText(f"{values[row, column]:.2f}")
                arrow.setRotation(90.0 * best[row, column])
            theirs.viewport().repaint()

    for widget in (ours, theirs):
        widget.resize(860, 800)
        widget.show()
    pause(0.1)
    ratio = best_seconds(draw_theirs) / best_seconds(draw_ours)
    for widget in (ours, theirs):
        widget.close()
    return Row("a 20x20 frame with numbers and arrows", "one pyqtgraph item a cell", ratio, 10)


def flat_out_rows(user):
    lake = example("gym-frozenlake-8x8-slippery-g0.99").world
    for name, world, unit, count in (
        ("q-learning", lake, "steps", 300_000_000),
        ("value-iteration", generated("Rooms", 255, 0.9999), "sweeps", 30_000),
    ):
        alone = best_seconds(lambda: Run(world, name).advance(unit, count), 2)  # noqa: B023

        def in_window(world=world, name=name, unit=unit, count=count):
            user.open(world, SavedRun(name))
            started = time.perf_counter()
            user.studio.runner.step(count, unit)
            while not user.studio.runner.is_resting:
                pause(0.02)
            return time.perf_counter() - started

        yield Row(
            f"{name} flat out in the window", "the same run with no window", alone / min(in_window(), in_window()), 0.8
        )


def frame_times(act, count=120):
    """How long the window's thread is busy in each frame: with the act, and with all the events that follow it."""
    times = []
    for index in range(count):
        started = time.perf_counter()
        act(index)
        QApplication.processEvents()
        times.append(time.perf_counter() - started)
        time.sleep(max(0.0, FRAME - times[-1]))
    return times


def smoothness(user, side):
    user.open(generated("Rooms", side), SavedRun("value-iteration"))
    runner, canvas = user.studio.runner, user.window.canvas
    runner.step(20)
    user.rest().mouse("press", (1, 1))
    painting = frame_times(lambda index: user.mouse("move", (index * 7 % side, index * 3 % side)))
    user.mouse("release", (1, 1)).rest()
    zooming = frame_times(lambda index: canvas.zoom(1.08 if index < 60 else 1 / 1.08))
    canvas.camera.fit()
    user.open(
        replace(user.studio.session.world, gamma=0.9999), SavedRun("q-learning" if side < 100 else "value-iteration")
    )
    runner.set_pace(runner.unit, 100 if side < 100 else FLAT_OUT)
    runner.play()
    running = frame_times(lambda _: None)
    runner.pause()
    return {"painting": painting, "zooming": zooming, "running": running}


def smoothness_rows(user):
    for side in (30, 300, 1000):
        for name, times in smoothness(user, side).items():
            yield Row(
                f"{name}, {side}x{side}: frames on time", "60 Hz", 100 * np.mean(np.array(times) <= FRAME), 95, "%"
            )


def edit_rows(user):
    user.open(generated("Rooms", 1000)).focus()
    studio = user.studio
    acts = {
        "fill": lambda: user.keys("7", "F").drag(tuple(np.argwhere(studio.session.world.cells == 0)[0].tolist())),
        "undo": lambda: user.keys("Ctrl+Z"),
        "resize": lambda: studio.session.edit(
            "", edits.resize(studio.session.world, studio.session.world.shape[0] - 1, 999)
        ),
    }
    quickest = dict.fromkeys(acts, np.inf)
    for _ in range(2):
        for name, act in acts.items():
            before = studio.session.world
            quickest[name] = min(quickest[name], *frame_times(lambda _, act=act: act(), 1))
            assert studio.session.world is not before, name
            user.rest()
    user.keys("1", "B")
    for name, seconds in quickest.items():
        yield Row(f"{name}, 1000x1000: the window is held for", "", 1000 * seconds, 100, "ms", False)


def stroke_row(user):
    user.open(generated("Random obstacles", 50, 0.95))
    user.studio.display.set_view(source="optimum")
    user.rest()
    times = []
    for cell in np.argwhere(user.studio.session.world.cells == 0)[::40].tolist():
        started = time.perf_counter()
        user.drag(tuple(cell))
        while not user.studio.runner.is_current:
            QApplication.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)
        QApplication.processEvents()
        times.append(time.perf_counter() - started)
        pause(0.02)
    user.studio.display.set_view(source="run")
    return Row(
        "stroke to arrows, live optimum, 50x50 (median)", "a 60 Hz frame", 1000 * np.median(times), 16.7, "ms", False
    )


def rows():
    warm_up.warm_up()
    yield from start_rows()
    with as_when_launched(), program() as user:
        yield frame_row()
        yield stroke_row(user)
        yield from flat_out_rows(user)
        yield from smoothness_rows(user)
        yield from edit_rows(user)
