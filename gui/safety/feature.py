"""Plugs autosave into the window."""

from PySide6.QtCore import QTimer

from gui.safety.autosave import Autosave
from gui.window import MainWindow


def install(window: MainWindow) -> None:
    if window.studio.findChild(Autosave) is None:
        autosave = Autosave(window.studio)
        QTimer.singleShot(0, window, lambda: autosave.offer_recovery(window))
