"""Plugs into the window."""

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QDialog

from engine.language import tr
from gui.window.main_window import MainWindow
lazy from gui.features.homework.checks import AnswerChecks
lazy from gui.features.homework.dialog import CheckDialog

NAME = "homework"


def install(window: MainWindow) -> None:
    window.add_item(window.menus["tools"], tr("Check an answer…"), lambda: show_dialog(window), "Ctrl+K")
    # A window that is built again for a new language or theme takes over the open dialog.
    if window.studio.property(NAME):
        QTimer.singleShot(0, window, lambda: show_dialog(window))


def show_dialog(window: MainWindow) -> None:

    studio = window.studio
    dialog = window.findChild(QDialog, NAME)
    if dialog is None:
        checks = studio.findChild(AnswerChecks) or AnswerChecks(studio)
        dialog = CheckDialog(window, studio, checks, window.side, window.side.makers["equation"](studio))
        dialog.setObjectName(NAME)
        dialog.finished.connect(lambda: studio.setProperty(NAME, False))
    studio.setProperty(NAME, True)
    dialog.show()
    dialog.raise_()
    dialog.activateWindow()
