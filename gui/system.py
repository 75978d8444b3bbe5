"""What Qt needs of the system, checked before Qt is imported: without it Qt aborts with a misleading message.

The launcher uses this before anything is installed, so it must need only the standard library.
"""

import ctypes
import locale
import os
import shlex
import shutil
import sys
from importlib import import_module
from pathlib import Path

from engine.language import tr

# Each library with its package on Debian and on Arch. Fedora and openSUSE find a package by the library's name.
DRAWING_LIBRARIES = {
    "libglib-2.0.so.0": ("libglib2.0-0", "glib2"),
    "libgthread-2.0.so.0": ("libglib2.0-0", "glib2"),
    "libGL.so.1": ("libgl1", "libglvnd"),
    "libEGL.so.1": ("libegl1", "libglvnd"),
    "libfontconfig.so.1": ("libfontconfig1", "fontconfig"),
    "libdbus-1.so.3": ("libdbus-1-3", "dbus"),
    "libxkbcommon.so.0": ("libxkbcommon0", "libxkbcommon"),
}
X11_LIBRARIES = {
    "libX11-xcb.so.1": ("libx11-xcb1", "libx11"),
    "libxcb.so.1": ("libxcb1", "libxcb"),
    "libxcb-cursor.so.0": ("libxcb-cursor0", "xcb-util-cursor"),
    "libxcb-icccm.so.4": ("libxcb-icccm4", "xcb-util-wm"),
    "libxcb-image.so.0": ("libxcb-image0", "xcb-util-image"),
    "libxcb-keysyms.so.1": ("libxcb-keysyms1", "xcb-util-keysyms"),
    "libxcb-randr.so.0": ("libxcb-randr0", "libxcb"),
    "libxcb-render-util.so.0": ("libxcb-render-util0", "xcb-util-renderutil"),
    "libxcb-shape.so.0": ("libxcb-shape0", "libxcb"),
    "libxcb-sync.so.1": ("libxcb-sync1", "libxcb"),
    "libxcb-xfixes.so.0": ("libxcb-xfixes0", "libxcb"),
    "libxcb-xkb.so.1": ("libxcb-xkb1", "libxcb"),
    "libxkbcommon-x11.so.0": ("libxkbcommon-x11-0", "libxkbcommon-x11"),
}
EXAMPLE = "zhao-fig3.4a"


def system_language() -> str:
    """For messages in the terminal, before Qt can be asked. Windows names the language in words."""
    names = (os.environ.get(variable) for variable in ("LC_ALL", "LC_MESSAGES", "LANG"))
    name = next(filter(None, names), None) or locale.setlocale(locale.LC_CTYPE)
    return "zh_CN" if name.startswith(("zh", "Chinese")) else "en"


def window_problem() -> str | None:
    """Why no window can open here, and what to do instead."""
    if sys.platform != "linux":
        return None
    if missing := missing_libraries(window=True):
        return missing_message(missing)
    return _no_display() if _uses_x11() and not _x11_answers() else None


def drawing_problem() -> str | None:
    """Why Qt cannot draw here, even into a file."""
    missing = missing_libraries(window=False)
    return missing_message(missing) if missing else None


def load_qt() -> None:
    """Each part by itself: one that fails inside another's import, or inside pyqtgraph's, loses its cause."""
    for part in ("QtCore", "QtGui", "QtWidgets"):
        import_module(f"PySide6.{part}")


def loading_problem(error: ImportError) -> str:
    """Why a library will not load, and what to do."""
    cause = tr("A library that the program needs will not load: {cause}", cause=" ".join(str(error).split()))
    if "DLL load failed" in str(error):
        advice = tr(
            "Another program's DLL is probably in the way, as Anaconda's icuuc.dll is for Qt. Install Python from "
            "https://www.python.org/downloads/, delete .venv-launcher, and start launch.bat outside the Anaconda "
            "Prompt."
        )
    else:
        advice = tr("Install the program again. In its own folder, delete .venv-launcher and start it again.")
    return f"{cause}\n{advice}"


def missing_libraries(*, window: bool) -> list[str]:
    """With no display a window lacks none: installing them would not help."""
    on_x11 = window and _uses_x11()
    if sys.platform != "linux" or (on_x11 and not os.environ.get("DISPLAY")):
        return []
    return [name for name in DRAWING_LIBRARIES | (X11_LIBRARIES if on_x11 else {}) if not _loads(name)]


def install_commands(libraries: list[str]) -> list[list[str]]:
    """What root must run to get the libraries; empty where the package manager is unknown."""
    packages = [(DRAWING_LIBRARIES | X11_LIBRARIES)[name] for name in libraries]
    provided = [f"{name}()(64bit)" for name in libraries]
    choices = [
        apt_commands(sorted({debian for debian, _ in packages})),
        [["dnf", "install", "-y", *provided]],
        [["zypper", "install", "-y", *provided]],
        [["pacman", "-S", "--needed", "--noconfirm", *sorted({arch for _, arch in packages})]],
    ]
    return next((commands for commands in choices if shutil.which(commands[0][0])), [])


def apt_commands(packages: list[str]) -> list[list[str]]:
    return [["apt-get", "update"], ["apt-get", "install", "-y", "--no-install-recommends", *packages]]


def is_root() -> bool:
    return sys.platform != "win32" and os.geteuid() == 0


def as_root(command: list[str]) -> list[str]:
    return command if is_root() else ["sudo", *command]


def as_typed(commands: list[list[str]]) -> str:
    return "\n".join(f"    {shlex.join(as_root(command))}" for command in commands)


def missing_message(libraries: list[str]) -> str:
    cause = tr("Qt needs system libraries that are missing: {names}.", names=", ".join(libraries))
    if commands := install_commands(libraries):
        return f"{cause}\n{tr('To install them, run:')}\n{as_typed(commands)}"
    return f"{cause}\n{tr('Install them with the package manager of your system.')}"


def _uses_x11() -> bool:
    if chosen := os.environ.get("QT_QPA_PLATFORM"):
        return chosen.startswith("xcb") or (chosen.startswith("wayland") and not _has_wayland())
    return not _has_wayland()


def _has_wayland() -> bool:
    socket = os.environ.get("WAYLAND_DISPLAY")
    return bool(socket and Path(os.environ.get("XDG_RUNTIME_DIR", ""), socket).exists())


def _loads(library: str) -> bool:
    try:
        ctypes.CDLL(library)
    except OSError:
        return False
    return True


def _x11_answers() -> bool:
    """DISPLAY can outlive its server, as in a resumed tmux session."""
    if not os.environ.get("DISPLAY"):
        return False
    xcb = ctypes.CDLL("libxcb.so.1")
    xcb.xcb_connect.restype = ctypes.c_void_p
    connection = ctypes.c_void_p(xcb.xcb_connect(None, None))
    failed = xcb.xcb_connection_has_error(connection)
    xcb.xcb_disconnect(connection)
    return not failed


def _no_display() -> str:
    started = Path(sys.argv[0])
    if started.suffix == ".py":
        program = ["python3", os.path.relpath(started.with_name("launch.py"))]
    else:
        program = [started.name if shutil.which(started.name) else sys.argv[0]]
    advice = tr("There is no display, so the window cannot open. To solve an example in the terminal, run:")
    return f"{advice}\n    {shlex.join([*program, 'solve', EXAMPLE])}"
