"""`figure` and `show`: a picture or the window, from a script."""

import os
import subprocess
import sys
from pathlib import Path
from typing import Any

from engine.drawing import drawing, window_problem
from engine.errors import InputError
from engine.files.opening import open_file
from engine.files.world_file import as_bytes, world_text
from engine.recordings.recorder import catch_up
from engine.world.world import World


def figure(subject: Any, file: Path | str | None = None, **look: Any) -> Any:
    """A picture of a world, an answer, curves or a comparison. With `file`, it is saved as .png, .svg or .pdf."""
    if not (isinstance(subject, World) or hasattr(subject, "_picture")):
        raise TypeError(f"expected a World, an Answer, its curves or a comparison, not {type(subject).__name__}")
    picture = drawing().Picture.of_world(subject, **look) if isinstance(subject, World) else subject._picture(**look)
    if file is not None:
        picture.save(Path(file))
    return picture


def show(subject: World | Path | str) -> subprocess.Popen[bytes]:
    """Opens the window on a world or a file, as a program of its own, and does not wait for it."""
    if problem := window_problem():
        raise InputError(problem)
    if not isinstance(subject, World):
        catch_up(subject)
        open_file(subject)  # Its faults are the script's to hear of.
    places = filter(None, [str(Path(__file__).parents[1]), os.environ.get("PYTHONPATH")])
    window = subprocess.Popen(
        [
            sys.executable,
            "-P",
            "-m",
            "gridworld_studio.main",
            "-" if isinstance(subject, World) else Path(subject).resolve(),
        ],
        stdin=subprocess.PIPE,
        env=os.environ | {"PYTHONPATH": os.pathsep.join(places)},
        start_new_session=True,  # Ctrl-C in the script must not close it.
    )
    assert window.stdin
    with window.stdin:
        window.stdin.write(as_bytes(world_text(subject)) if isinstance(subject, World) else b"")
    return window
