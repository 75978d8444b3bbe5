"""The private environment: made once, completed when more is needed, and never trusted half installed."""

import hashlib
import os
import shutil
import subprocess
import sys
import sysconfig
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from engine.language import tr
from launcher import CONSTRAINTS, ROOT, SYSTEM, WHEELS, SetupError, say
from launcher.system_packages import provide_venv


def requirements(*extras: str) -> list[str]:
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    return [*project["dependencies"], *(each for extra in extras for each in project["optional-dependencies"][extra])]


def child_variables() -> dict[str, str]:
    """The user's variables, pip's among them, less those that would let other packages in."""
    return {name: value for name, value in os.environ.items() if name not in ("PYTHONPATH", "PYTHONHOME")}


class Environment:
    def __init__(self, folder: Path, wheels: Path = WHEELS / SYSTEM, constraints: Path = CONSTRAINTS) -> None:
        self.folder = folder
        self.python = folder / ("Scripts/python.exe" if sys.platform == "win32" else "bin/python")
        self._wheels = wheels
        self._constraints = constraints
        self._record = folder / "installed.txt"
        self._unfinished = folder / "unfinished"

    def provide(self, needed: list[str]) -> None:
        """Does nothing, and needs no network, if all is there."""
        if self._installed().issuperset(needed):
            return
        try:
            with _only_installer(self.folder.with_name(f"{self.folder.name}.lock")):
                self._complete(needed)
        except OSError as error:
            problem = tr(
                "Cannot set up {folder}: {cause}. Copy the program to a folder that you can write to.",
                folder=self.folder,
                cause=error.strerror,
            )
            raise SetupError(problem) from error

    def _complete(self, needed: list[str]) -> None:
        if self._installed().issuperset(needed):
            return
        if not (self._record.exists() and self._has_this_python()):
            self._create()
        installed = self._installed()
        # A package that pip was stopped in the middle of can look installed.
        repair = ["--ignore-installed"] if self._unfinished.exists() else []
        self._unfinished.touch()
        self._install([*repair, "--constraint", self._constraints.as_uri(), *needed])
        self._record.write_text("\n".join([self._edition(), *sorted(installed.union(needed))]))
        self._unfinished.unlink()

    def _has_this_python(self) -> bool:
        """Not if another version made the environment, or another system, or if its Python has been removed."""
        question = "import sys, sysconfig; print(sys.version_info[:2], sysconfig.get_platform())"
        try:
            answer = subprocess.run([self.python, "-I", "-c", question], capture_output=True, text=True).stdout
        except OSError:
            return False
        return answer.strip() == f"{sys.version_info[:2]} {sysconfig.get_platform()}"

    def _edition(self) -> str:
        """New constraints bring the environment up to date."""
        return hashlib.sha256(self._constraints.read_text().encode()).hexdigest()

    def _installed(self) -> set[str]:
        lines = self._record.read_text().splitlines() if self._record.exists() else []
        return set(lines[1:]) if lines[:1] == [self._edition()] and self._has_this_python() else set()

    def _create(self) -> None:
        provide_venv()
        say(tr("Making a private environment in {folder}", folder=self.folder))
        if self.folder.exists():
            shutil.rmtree(self.folder)
        if not _succeeds([sys.executable, "-m", "venv", str(self.folder)]):
            raise SetupError(tr("The environment could not be made; the cause is above."))

    def _install(self, arguments: list[str]) -> None:
        pip = [str(self.python), "-m", "pip", "install", "--disable-pip-version-check", "--no-user"]
        pip += ["--only-binary=:all:", "--no-warn-script-location", *arguments]
        if self._wheels.is_dir():
            say(tr("Installing packages from {folder}", folder=self._wheels))
            if _succeeds([*pip, "--no-index", "--find-links", self._wheels.as_uri()]):
                return
            say(tr("That folder lacks a package for this machine or this version of the program."))
        say(tr("Downloading and installing packages. This is done once, and takes a few minutes."))
        if not _succeeds(pip):
            advice = tr(
                "The packages could not be installed; the cause is above. Check the network and start again. "
                "Where PyPI is slow or blocked, choose a mirror first, for example:"
            )
            raise SetupError(f'{advice}\n    "{self.python}" -m pip config --user set global.index-url MIRROR_URL')


def _succeeds(command: list[str]) -> bool:
    return subprocess.call(command, stdout=sys.stderr, env=child_variables()) == 0


@contextmanager
def _only_installer(path: Path) -> Iterator[None]:
    """A second double click must not install over the first. The system frees the lock if its holder dies."""
    with path.open("w") as file:
        try:
            if sys.platform == "win32":
                import msvcrt

                msvcrt.locking(file.fileno(), msvcrt.LK_NBLCK, 1)
            else:
                import fcntl

                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except (BlockingIOError, PermissionError) as error:
            raise SetupError(tr("Another launcher is installing. Wait until it has finished.")) from error
        yield
