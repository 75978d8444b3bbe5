"""Turns what the window shows into a lesson's scene."""

from engine.algorithms.catalogue import CATALOGUE
from engine.errors import Cancelled, InputError
from engine.files.opened import SavedRun
from engine.language import tr
from engine.lessons.lesson import Moment, Scene
from engine.runs.history import RecordedRun
from engine.view import Curve
from gui.background.jobs import wait_with_progress
from gui.widgets.messages import ask
from gui.window.main_window import MainWindow


def _standing(run: RecordedRun) -> tuple[int, bool]:
    """Its ticks, and whether anything was changed on the way there."""
    ticks = run.count("ticks")
    return ticks, run.earliest["ticks"] > 0 or any(
        event.counts["ticks"] <= ticks and not event.is_planned for event in run.events
    )


def first_curve(window: MainWindow) -> Curve:
    curve: Curve = window.curves.plots[0].choice.value
    return curve


def capture(window: MainWindow) -> tuple[Scene, bool]:
    """The scene, and whether showing it gives exactly what is on screen. Raises Cancelled if the user declines."""
    studio = window.studio
    if studio.runner.algorithm.name not in CATALOGUE:
        raise InputError(tr("A lesson cannot hold your own code or a recording. Choose one of the algorithms."))
    settings, seed = studio.session.run_settings()
    run = SavedRun(studio.runner.algorithm.name, dict(settings), seed, studio.runner.table, studio.runner.change)
    view = studio.display.view
    if view.source != "run":
        return Scene(studio.session.world, run, Moment(), view), True
    standing = studio.runner.with_run(_standing)
    ticks, was_changed = wait_with_progress(window, tr("Catching up…"), lambda _: standing.result())
    question = tr(
        "This run was edited or driven on the way. The page will run it from the start, "
        "with the present world and settings, so its numbers may differ."
    )
    if was_changed and ask(window, question, tr("Use it anyway")) is None:
        raise Cancelled
    # A lesson shows the curves only on pages that name one.
    if ticks and view.curve is None and window.curves.isVisible():
        studio.display.set_view(curve=first_curve(window))
    return Scene(studio.session.starting_world, run, Moment("ticks", ticks), studio.display.view), not was_changed
