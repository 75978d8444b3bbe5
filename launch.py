#!/usr/bin/env python3
"""Starts Gridworld Studio, and on first use installs what it needs into a private environment.

python3 launch.py [ARGUMENTS]     the window, or a command such as `solve FILE`
python3 launch.py test | lint | wheels | bundle

An old Python 3 can run this file. It looks for the one that the program needs, and the real work is in `launcher`.
"""

import glob
import locale
import os
import subprocess
import sys
import sysconfig
from pathlib import Path

# Where installers put a Python that is not on the PATH: python.org, Homebrew, pyenv, uv and conda.
USUAL_PLACES = [
    "~/AppData/Local/Programs/Python/Python315*/python.exe",
    "~/AppData/Local/Python/pythoncore-3.15*/python.exe",
    "~/AppData/Roaming/uv/python/cpython-3.15*/python.exe",
    "~/*conda*/envs/*/python.exe",
    "/Library/Frameworks/Python.framework/Versions/3.15/bin/python3.15",
    "/opt/homebrew/bin/python3.15",
    "~/.pyenv/versions/3.15*/bin/python3.15",
    "~/.local/share/uv/python/cpython-3.15*/bin/python3.15",
    "~/*conda*/envs/*/bin/python3.15",
]
ASK_IF_SUITED = "--is-suited"


def is_suited() -> bool:
    """The libraries' builds are for 3.15 alone, with 64 bits and the GIL."""
    return sys.version_info[:2] == (3, 15) and sys.maxsize > 2**32 and not sysconfig.get_config_var("Py_GIL_DISABLED")


def installed_pythons() -> "list[list[str]]":
    """The commands that may start one."""
    names = ["python.exe"] if os.name == "nt" else ["python3.15", "python3"]
    on_path = [Path(folder, name) for name in names for folder in os.get_exec_path() if folder]
    elsewhere = [found for place in USUAL_PLACES for found in glob.glob(str(Path(place).expanduser()))]  # noqa: PTH207
    return [*([["py", "-3.15"]] if os.name == "nt" else []), *([str(each)] for each in [*on_path, *elsewhere])]


def answers_yes(python: "list[str]") -> bool:
    try:
        silent = subprocess.DEVNULL
        return subprocess.call([*python, __file__, ASK_IF_SUITED], stdin=silent, stdout=silent, stderr=silent) == 0
    except OSError:
        return False


def how_to_get_python() -> str:
    spoken = [os.environ.get(name) for name in ("LC_ALL", "LC_MESSAGES", "LANG")] + [locale.setlocale(locale.LC_CTYPE)]
    language = "zh_CN" if next(filter(None, spoken)).startswith(("zh", "Chinese")) else "en"
    return (Path(__file__).parent / "launcher" / f"get_python.{language}.txt").read_text("utf-8").strip()


def main(arguments: "list[str]") -> int:
    if arguments == [ASK_IF_SUITED]:
        return int(not is_suited())
    if is_suited():
        from launcher import commands

        return commands.main(arguments)
    python = next(filter(answers_yes, installed_pythons()), None)
    if python is None:
        print(how_to_get_python(), file=sys.stderr)
        return 1
    if os.name == "nt":  # There `exec` returns to the prompt at once, and splits arguments at spaces.
        return subprocess.call([*python, __file__, *arguments])
    os.execv(python[0], [*python, __file__, *arguments])


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
