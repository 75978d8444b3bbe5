"""Plugs into the window."""

from functools import partial
from pathlib import Path

from engine.algorithms.own.picking import is_rule_file, pick_rule
from engine.language import tr
from gui.background.jobs import wait_with_progress
from gui.features.own_code.callout import Callout
from gui.features.own_code.page import CheckPage
from gui.features.own_code.watch import Watch
from gui.widgets import forms
from gui.window.main_window import MainWindow
from gui.window.saving import suggested_path


def install(window: MainWindow) -> None:
    watch = window.studio.findChild(Watch) or Watch(window.studio)
    Callout(window.studio, watch, window.canvas)
    window.side.makers["check"] = partial(CheckPage, watch=watch)
    window.files.openers.append(partial(_open_rule, window))
    menu = window.menus["tools"]
    window.add_item(
        menu, tr("Open a recording of your own loop…"), partial(_choose, window, tr("Recordings") + " (*.npz)")
    )
    window.add_item(menu, tr("Run your own update rule…"), partial(_choose, window, "Python (*.py)"), "Ctrl+U")


def _choose(window: MainWindow, kinds: str) -> None:
    if path := forms.path_to_open(window, tr("Open"), suggested_path(window.studio, "").parent, kinds):
        window.files.open_path(path)


def _open_rule(window: MainWindow, path: Path) -> bool:
    """A file that is picked again is read again, and keeps the settings that it still has."""
    if not is_rule_file(path):
        return False
    studio = window.studio
    rule = wait_with_progress(window, tr("Opening…"), lambda _: pick_rule(path))
    before = studio.runner.algorithm
    settings, _ = studio.session.run_settings()
    kept = {
        each.name: settings[each.name] for each in rule.settings if before.name == rule.name and each in before.settings
    }
    studio.display.set_view(source="run")
    studio.runner.choose(rule.name, kept)
    return True
