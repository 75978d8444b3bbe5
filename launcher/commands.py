"""The launcher's own commands. Any other arguments go to `main.py`."""

import os
import subprocess
import sys
from pathlib import Path

from engine.cli.parser import split_off_language
from engine.errors import InputError
from engine.language import set_language, tr
from gui.system import system_language
from launcher import ROOT, SetupError, say
from launcher.environment import Environment, child_variables, requirements
from launcher.system_packages import provide_qt_libraries
from main import BAD_INPUT, COMMANDS, INTERRUPTED
from main import main as run_here

ENVIRONMENT = Environment(ROOT / ".venv-launcher")
# The tests need no display, and expect English whatever the system speaks.
TEST_VARIABLES = {"QT_QPA_PLATFORM": "offscreen", "LC_ALL": "C.UTF-8"}
LINTERS = [
    ["-m", "ruff", "check", "."],
    ["-m", "ruff", "format", "--check", "."],
    ["-m", "mypy"],
    # Its script holds the environment's path, which is wrong once the folder has been moved.
    ["-c", "from importlinter.cli import lint_imports_command; lint_imports_command()"],
]


def main(arguments: list[str]) -> int:
    set_language(system_language())
    try:
        return _dispatch(arguments)
    except InputError as error:
        say(str(error))
        return BAD_INPUT
    except SetupError as error:
        say(str(error))
        return 1
    except KeyboardInterrupt:
        say(tr("Stopped. The next start finishes the set-up."))
        return INTERRUPTED


def _dispatch(arguments: list[str]) -> int:
    match arguments:
        case ["test", *rest]:
            provide_qt_libraries(window=False)
            ENVIRONMENT.provide(requirements("test"))
            # Each worker begins far from the others, so that they do not all compile the same kernel at once.
            return _hand_over(["-m", "pytest", "-n", "auto", "--dist", "worksteal", *rest], ROOT, **TEST_VARIABLES)
        case ["lint"]:
            ENVIRONMENT.provide(requirements("test", "lint"))
            statuses = [_call(linter, ROOT) for linter in LINTERS]
            return int(any(statuses))
        case ["wheels", *rest]:
            ENVIRONMENT.provide(["packaging"])
            return _hand_over(["-m", "launcher.wheels", *rest], ROOT)
        case ["bundle", *rest]:
            provide_qt_libraries(window=True)
            ENVIRONMENT.provide(requirements("bundle"))
            return _hand_over(["-m", "launcher.bundle", *rest], ROOT)
    return _start_program(arguments)


def _start_program(arguments: list[str]) -> int:
    language, rest = split_off_language(arguments)
    set_language(language or system_language())
    match rest:
        case ["-h" | "--help"]:
            print(tr("The launcher adds the commands test, lint, wheels and bundle: see docs/install.md."), flush=True)
        case ["--version"]:  # It needs nothing installed.
            return run_here(rest)
        case ["render", *_]:
            provide_qt_libraries(window=False)
        case _ if not rest or rest[0] not in COMMANDS:
            provide_qt_libraries(window=True)
    ENVIRONMENT.provide(requirements())
    return _hand_over([str(ROOT / "main.py"), *arguments], Path.cwd())


def _hand_over(arguments: list[str], folder: Path, **variables: str) -> int:
    if sys.platform == "win32":
        # There `exec` returns to the prompt at once, and splits arguments at spaces.
        return _call(arguments, folder, **variables)
    os.chdir(folder)
    os.execve(ENVIRONMENT.python, [str(ENVIRONMENT.python), *arguments], child_variables() | variables)


def _call(arguments: list[str], folder: Path, **variables: str) -> int:
    return subprocess.call([ENVIRONMENT.python, *arguments], cwd=folder, env=child_variables() | variables)
