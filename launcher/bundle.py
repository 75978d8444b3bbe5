"""`launch.py bundle`: builds a folder that runs without Python or a network, on the system that it is built on."""

import argparse
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from engine.language import set_language, tr
from gui.system import system_language
from launcher import ROOT, SYSTEM, say

NAME = "gridworld-studio"
DATA_FOLDERS = ["docs", "resources"]
# The libraries would drag these in, if the tests or the linters have installed them.
UNUSED = ["gymnasium", "hypothesis", "mypy", "pandas", "pytest", "sympy", "tkinter"]


def own_modules() -> list[str]:
    """Many are imported by name on first use, where PyInstaller cannot see it."""
    files = (file for package in ("engine", "gui") for file in (ROOT / package).rglob("*.py"))
    return sorted(".".join(file.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__") for file in files)


def build(scratch: Path) -> Path:
    for name in DATA_FOLDERS:
        shutil.copytree(ROOT / name, scratch / "data" / name, ignore=shutil.ignore_patterns("__pycache__"))
    subprocess.run(
        [
            *(sys.executable, "-m", "PyInstaller"),
            str(ROOT / "main.py"),
            f"--name={NAME}",
            f"--specpath={scratch}",
            f"--workpath={scratch / 'work'}",
            f"--distpath={scratch / 'built'}",
            f"--add-data={scratch / 'data'}:.",
            "--noupx",
            "--copy-metadata=numba",
            *(f"--collect-data={package}" for package in ("chardet", "latex2mathml", "ziafont", "ziamath")),
            *(f"--hidden-import={module}" for module in ("ziafont.fonts", "ziamath.fonts", *own_modules())),
            *(f"--exclude-module={module}" for module in UNUSED),
            *(["--hide-console=hide-early"] if SYSTEM == "windows" else []),
        ],
        check=True,
    )
    return scratch / "built" / NAME


def shortcuts(folder: str, names: list[str]) -> list[str]:
    """PyInstaller's links to libraries that their own packages find anyway. As copies they would add 150 MB."""
    return [name for name in names if (path := Path(folder, name)).is_symlink() and path.readlink().name == name]


def main() -> int:
    set_language(system_language())
    description = tr("Build a folder that runs without Python or a network.")
    argparse.ArgumentParser("launch.py bundle", description=description).parse_args()
    folder = ROOT / "dist" / NAME
    with tempfile.TemporaryDirectory() as scratch:
        try:
            built = build(Path(scratch))
        except subprocess.CalledProcessError:
            say(tr("The bundle could not be built; the cause is above."))
            return 1
        if folder.exists():
            shutil.rmtree(folder)
        if SYSTEM == "macos":
            shutil.copytree(built, folder, symlinks=True)  # Its frameworks cannot do without links.
        else:
            shutil.copytree(built, folder, ignore=shortcuts)  # A USB stick's file system has none.
    shutil.copy(ROOT / "LICENSE", folder)
    say(tr("Built {folder}. Copy the whole folder, and start {name} in it.", folder=folder, name=NAME))
    return 0


if __name__ == "__main__":
    sys.exit(main())
