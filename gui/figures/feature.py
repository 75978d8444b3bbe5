"""Adds the figures to the Export menu."""

from functools import partial

from engine.language import tr
from gui.window import MainWindow
lazy from gui.figures import menu_items


def install(window: MainWindow) -> None:
    menus = window.menus
    menus.by_name["export"].addSeparator()
    menus.add("export", tr("The grid as a figure…"), partial(_do, "save_grid", window), "Ctrl+P")
    menus.add("export", tr("The curves as a figure…"), partial(_do, "save_curves", window))
    menus.add("export", tr("The run as an animated GIF…"), partial(_do, "save_run", window))
    menus.by_name["export"].addSeparator()
    menus.add("export", tr("Copy the grid as a picture"), partial(_do, "copy_grid", window), "Ctrl+Shift+C")
    menus.add("export", tr("Copy the curves as a picture"), partial(_do, "copy_curves", window))


def _do(name: str, window: MainWindow) -> None:

    getattr(menu_items, name)(window)
