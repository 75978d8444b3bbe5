"""Installs system packages where that is allowed: as root, or with the user's consent."""

import importlib.util
import shutil
import subprocess
import sys

from engine.language import tr
from gui import system
from launcher import SetupError, say


def provide_qt_libraries(*, window: bool) -> None:
    if missing := system.missing_libraries(window=window):
        _install(system.install_commands(missing))
        if missing := system.missing_libraries(window=window):
            raise SetupError(system.missing_message(missing))


def provide_venv() -> None:
    """Debian and Ubuntu leave `ensurepip` out of their Python."""
    if importlib.util.find_spec("ensurepip"):
        return
    commands = system.apt_commands([f"python3.{sys.version_info.minor}-venv"])
    if not (shutil.which("apt-get") and _install(commands)):
        advice = tr("This Python cannot make environments. On Debian or Ubuntu, run:")
        raise SetupError(f"{advice}\n{system.as_typed(commands)}")


def _install(commands: list[list[str]]) -> bool:
    if not commands or not (system.is_root() or (sys.stdin.isatty() and shutil.which("sudo"))):
        return False
    say(f"{tr('Some system packages are missing. This installs them:')}\n{system.as_typed(commands)}")
    if not system.is_root():
        say(tr("Run it now? [y/N]"))
        if sys.stdin.readline().strip().lower() not in ("y", "yes", "是"):
            return False
    # One dead source fails `apt-get update`, yet the install may still work: only the last command counts.
    statuses = [subprocess.call(system.as_root(command), stdout=sys.stderr) for command in commands]
    return statuses[-1] == 0
