"""Adds the figures to the Export menu."""

from functools import partial

from engine.language import tr
from gui.window.main_window import MainWindow
lazy from gui.features.figures import menu_items


def install(window: MainWindow) -> None:
    menu = window.menus["export"]
    add = partial(window.add_item, menu)
    menu.addSeparator()
    add(tr("The grid as a figure…"), lambda: menu_items.save_grid(window), "Ctrl+P")
    add(tr("The curves as a figure…"), lambda: menu_items.save_curves(window))
    add(tr("The run as an animated GIF…"), lambda: menu_items.save_run(window))
    menu.addSeparator()
    add(tr("Copy the grid as a picture"), lambda: menu_items.copy_grid(window), "Ctrl+Shift+C")
    add(tr("Copy the curves as a picture"), lambda: menu_items.copy_curves(window))
