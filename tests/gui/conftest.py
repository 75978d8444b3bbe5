import gc
import os
import threading

import pytest

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")

from PySide6.QtCore import QEvent
from PySide6.QtWidgets import QApplication

from engine.language import set_language
from engine.runs import warm_up
from gui.shell.app import Application
from gui.state import preferences
from tests.gui.user import User


@pytest.fixture(autouse=True)
def collecting_between_tests():
    """As in the program: a collection could otherwise destroy a widget on the worker's thread, or in its own event."""
    gc.disable()
    yield
    gc.collect(1)
    gc.enable()


@pytest.fixture
def user_folder(tmp_path, monkeypatch):
    """Where the program keeps its preferences and autosaves in this test."""
    monkeypatch.setattr(preferences.platformdirs, "user_config_path", lambda *_: tmp_path / "user")
    return tmp_path / "user"


@pytest.fixture
def launch(qtbot, user_folder, monkeypatch):
    """Opens the whole program, as often as a test asks. Afterwards, no thread may be left."""
    # Kernels compile in the worker here, as a child process for each test would be slow.
    monkeypatch.setattr(warm_up, "is_warm", lambda name: True)
    threads, users = set(threading.enumerate()), []

    def open_program(**preferred):
        chosen = preferences.Preferences(**preferred) if preferred else preferences.Preferences.load()
        users.append(User(qtbot, Application(chosen)))
        users[-1].focus()
        return users[-1].rest()

    yield open_program
    for each in users:
        each.quit()
    for widget in QApplication.topLevelWidgets():
        widget.hide()
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    # Off screen, the clipboard outlives Python, and would destroy what it holds too late.
    QApplication.clipboard().clear()
    set_language("en")
    assert set(threading.enumerate()) <= threads


@pytest.fixture
def user(launch):
    return launch()
