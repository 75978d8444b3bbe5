"""Plugs into the window."""

from gui.window import MainWindow


def install(window: MainWindow) -> None:
    pass
