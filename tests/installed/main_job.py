"""Paint, run, see and export, with an installed program. install.py runs this in a student's folder."""

import json
import subprocess
import sys
import time
from importlib.metadata import distribution
from pathlib import Path

import gymnasium
import numpy as np
from PySide6.QtCore import QEventLoop, Qt, QTimer
from PySide6.QtGui import QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QFileDialog, QLabel, QLineEdit, QMainWindow, QTextBrowser

import gridworld_studio as gs

INSTALLED = distribution("gridworld-studio")
# Zhao, Fig. 3.4(a): the first row.
PRINTED = [5.8, 5.6, 6.2, 6.5, 5.8]


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not (found := condition()):
        assert time.monotonic() < deadline
        pause = QEventLoop()
        QTimer.singleShot(20, pause.quit)
        pause.exec()
    return found


def accept_dialogs(path):
    if dialog := QApplication.activeModalWidget():
        if isinstance(dialog, QFileDialog):
            dialog.findChild(QLineEdit, "fileNameEdit").setText(str(path))
        QTimer.singleShot(0, dialog, dialog.accept)


def use_the_window():
    (window,) = [each for each in QApplication.topLevelWidgets() if isinstance(each, QMainWindow)]
    canvas = window.canvas

    def press(*keys):
        window.activateWindow()
        canvas.setFocus()
        wait_until(window.isActiveWindow)
        for each in keys:
            QTest.keySequence(canvas, QKeySequence(each))

    def colour_of_the_target():
        point = canvas.placement.centre((3, 2)).toPoint()
        return canvas.grab().toImage().pixelColor(point.x() + int(0.3 * canvas.placement.size), point.y())

    press()
    QTest.mouseClick(canvas, Qt.MouseButton.LeftButton, pos=canvas.placement.centre((2, 3)).toPoint())
    unsolved = colour_of_the_target()
    press(*"]" * 9, "Return")
    wait_until(lambda: "Converged" in [label.text() for label in window.findChildren(QLabel)])
    assert colour_of_the_target() != unsolved

    exported = Path("exported.json").resolve()
    answering = QTimer(interval=50, timeout=lambda: accept_dialogs(exported))
    answering.start()
    press("Ctrl+E")
    wait_until(exported.exists)
    answering.stop()
    assert len(json.loads(exported.read_bytes())["P"]) == 24
    assert gs.load(exported).letters()[2][3] == "#"

    press("F1")
    assert "Export" in wait_until(lambda: window.findChild(QTextBrowser)).toPlainText()
    return 0


def command(*arguments):
    script = Path(sys.executable).with_name("gridworld-studio")
    return subprocess.run([script, *arguments], check=True, stdout=subprocess.PIPE, text=True).stdout


def main():
    tops = {file.parts[0] for file in INSTALLED.files} - {".."}
    assert tops == {"gridworld_studio", f"gridworld_studio-{INSTALLED.version}.dist-info"}, tops

    QApplication.exec = staticmethod(use_the_window)
    (start,) = INSTALLED.entry_points
    assert start.load()([]) == 0

    assert command("--version").split() == ["gridworld-studio", INSTALLED.version]
    np.testing.assert_allclose(json.loads(command("solve", "zhao-fig3.4a", "--json"))["values"][0], PRINTED, atol=0.051)
    command("render", "exported.json", "-o", "figure.png", "--language", "zh")
    assert Path("figure.png").stat().st_size > 10_000
    subprocess.run([sys.executable, "-m", "gridworld_studio", "examples"], check=True, stdout=subprocess.DEVNULL)

    np.testing.assert_allclose(gs.solve(gs.example("zhao-fig3.4a")).values[0], PRINTED, atol=0.051)
    environment = gymnasium.make("gridworld_studio.gym:GridworldStudio-v0", world=gs.load("exported.json"))
    assert environment.observation_space.n == 24


if __name__ == "__main__":
    main()
