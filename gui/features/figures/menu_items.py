"""What the figures' menu items do."""

from concurrent.futures import Future, wait
from dataclasses import replace

from engine.errors import InputError
from engine.files.atomic import refuse_overwriting
from engine.language import tr
from engine.mdp.compiler import compile_world
from engine.runs.snapshot import Exact, snapshot_of_run
from engine.world.edits import whole
from gui.background.jobs import Checkpoint, wait_with_progress
from gui.canvas.canvas import scene_of
from gui.figures.animation import Film, save_animation
from gui.figures.curves import curves_figure
from gui.figures.grid import cell_size, grid_figure, shows_actions
from gui.figures.offer import Make, ask_and_save, copy_figure
from gui.figures.output import Figure, check_suffix
from gui.figures.storyboard import Replay
from gui.state.studio import Studio
from gui.widgets import forms
from gui.widgets.messages import refusals_shown
from gui.window.main_window import MainWindow
from gui.window.saving import suggested_path


def save_grid(window: MainWindow) -> None:
    _save(window, _grid(window.studio), ".png")


def copy_grid(window: MainWindow) -> None:
    _copy(window, _grid(window.studio))


def save_curves(window: MainWindow) -> None:
    with refusals_shown(window):
        _save(window, _curves(window), "-curves.png")


def copy_curves(window: MainWindow) -> None:
    with refusals_shown(window):
        _copy(window, _curves(window))


def save_run(window: MainWindow) -> None:
    studio = window.studio
    with refusals_shown(window):
        _check_has_run(studio)
        look = scene_of(studio)
        suggested = suggested_path(studio, f"-{studio.runner.algorithm.name}.gif")
        if not (path := forms.path_to_save(window, tr("Save the animation"), suggested, {".gif": "GIF"})):
            return
        check_suffix(path, ".gif")
        refuse_overwriting(path, studio.session.document.source)
        # This pauses the run, and the progress dialog keeps it so.
        replay = studio.runner.with_run(Replay)
        wait_with_progress(
            window, tr("Drawing…"), lambda report: save_animation(_awaited(replay, report), look, path, Film(), report)
        )
        studio.said.emit(tr("Saved {path}", path=path))


def _save(window: MainWindow, make: Make, ending: str) -> None:
    studio = window.studio
    if path := ask_and_save(window, suggested_path(studio, ending), make, studio.session.document.source):
        studio.said.emit(tr("Saved {path}", path=path))


def _copy(window: MainWindow, make: Make) -> None:
    if copy_figure(window, make):
        window.studio.said.emit(tr("The picture is on the clipboard."))


def _grid(studio: Studio) -> Make:
    """Of this moment, even if the run plays on while a name is chosen."""
    scene = scene_of(studio)
    runner = studio.runner
    shown, view = scene.snapshot, scene.view
    if runner.is_current and runner.report.error:
        return lambda _: grid_figure(replace(scene, snapshot=None))
    # In a large world the window knows the actions of the visible cells only.
    is_complete = shown and (shown.area == whole(scene.world) or not shows_actions(cell_size(scene)))
    if shown is not runner.snapshot or (runner.is_current and is_complete):
        return lambda _: grid_figure(scene)
    of_run = runner.with_run(lambda run: snapshot_of_run(run, view)) if view.source == "run" else None

    def make(checkpoint: Checkpoint) -> Figure:
        if of_run:
            return grid_figure(replace(scene, snapshot=_awaited(of_run, checkpoint)))
        return grid_figure(replace(scene, snapshot=Exact(compile_world(scene.world), view, checkpoint).snapshot(view)))

    return make


def _curves(window: MainWindow) -> Make:
    studio = window.studio
    _check_has_run(studio)
    scene = scene_of(studio)
    timeline = studio.runner.timeline
    snapshot = studio.runner.snapshot
    moment = snapshot and snapshot.moment
    assert timeline and moment
    curves = [plot.choice.value for plot in window.curves.plots if not plot.isHidden()]
    return lambda _: curves_figure(curves, scene, timeline.series, moment, timeline.edits)


def _check_has_run(studio: Studio) -> None:
    timeline = studio.runner.timeline
    if studio.display.view.source != "run":
        raise InputError(tr("The grid shows exact values, which have no run. Run a method first."))
    if not (timeline and timeline.furthest["ticks"]):
        raise InputError(tr("There is nothing to draw yet. Run the method first."))


def _awaited[T](future: Future[T], checkpoint: Checkpoint) -> T:
    while not wait([future], 0.05).done:
        checkpoint()
    return future.result()
