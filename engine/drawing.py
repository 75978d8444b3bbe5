"""The engine's one way to a picture. The drawing is the window's own, so Qt loads when the first is asked for."""

from importlib import import_module
from typing import Any

from engine.errors import InputError


def drawing() -> Any:
    """The module `gui.shell.pictures`."""
    system = import_module("gui.system")
    if problem := system.drawing_problem():
        raise InputError(problem)
    system.load_qt()
    return import_module("gui.shell.pictures")


def window_problem() -> str | None:
    return import_module("gui.system").window_problem()  # type: ignore[no-any-return]
