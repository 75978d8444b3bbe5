"""`launch.py wheels`: fills `wheels/SYSTEM`, from which the launcher installs without a network."""

import argparse
import shutil
import subprocess
import sys
import tempfile
import zipfile
from importlib.metadata import PathDistribution
from pathlib import Path

from packaging.requirements import Requirement

from engine.language import set_language, tr
from gui.system import system_language
from launcher import CONSTRAINTS, SYSTEM, WHEELS, say
from launcher.environment import requirements

# pip adds the older macOS versions by itself, but not the older glibc ones.
PLATFORMS = {
    ("windows", "x86_64"): ["win_amd64"],
    ("macos", "arm64"): ["macosx_14_0_arm64"],
    ("linux", "x86_64"): [*(f"manylinux_2_{minor}_x86_64" for minor in range(34, 16, -1)), "manylinux2014_x86_64"],
    ("linux", "arm64"): [*(f"manylinux_2_{minor}_aarch64" for minor in range(39, 16, -1)), "manylinux2014_aarch64"],
}
MARKERS = {
    "windows": {"sys_platform": "win32", "platform_system": "Windows", "os_name": "nt"},
    "macos": {"sys_platform": "darwin", "platform_system": "Darwin", "os_name": "posix"},
    "linux": {"sys_platform": "linux", "platform_system": "Linux", "os_name": "posix"},
}
MACHINE_NAMES = {("windows", "x86_64"): "AMD64", ("linux", "arm64"): "aarch64"}


def conditional_requirements(folder: Path, system: str, machine: str) -> set[str]:
    """What the wheels need only on some systems, the target among them. pip judges that by the system it runs on."""
    target = MARKERS[system] | {"platform_machine": MACHINE_NAMES.get((system, machine), machine), "extra": ""}
    found = set()
    for wheel in folder.glob("*.whl"):
        with zipfile.ZipFile(wheel) as archive:
            metadata = next(each for each in zipfile.Path(archive).iterdir() if each.name.endswith(".dist-info"))
            for requirement in map(Requirement, PathDistribution(metadata).requires or []):
                if requirement.marker and requirement.marker.evaluate(target):
                    requirement.marker = None
                    found.add(str(requirement))
    return found


def download(needed: set[str], folder: Path, system: str, machine: str) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    pip = [sys.executable, "-m", "pip", "download", "--disable-pip-version-check", "--only-binary=:all:"]
    pip += ["--constraint", CONSTRAINTS.as_uri(), *(f"--platform={tag}" for tag in PLATFORMS[system, machine])]
    with tempfile.TemporaryDirectory() as scratch:
        while True:
            subprocess.run([*pip, "--dest", scratch, *sorted(needed)], check=True)
            more = conditional_requirements(Path(scratch), system, machine) - needed
            if not more:
                break
            needed = needed | more
        for wheel in Path(scratch).iterdir():
            shutil.move(wheel, folder / wheel.name)


def main() -> int:
    set_language(system_language())
    parser = argparse.ArgumentParser("launch.py wheels", description=tr("Download the packages for offline installs."))
    parser.add_argument("system", nargs="?", choices=list(MARKERS), default=SYSTEM)
    parser.add_argument("--machine", choices=["x86_64", "arm64"], help=tr("default: arm64 for macOS, otherwise x86_64"))
    parser.add_argument("--tests", action="store_true", help=tr("also what the tests need"))
    options = parser.parse_args()
    machine = options.machine or ("arm64" if options.system == "macos" else "x86_64")
    if (options.system, machine) not in PLATFORMS:
        parser.error(tr("The libraries are built for Windows on x86_64, macOS on arm64, and Linux on either."))

    needed = set(requirements("test") if options.tests else requirements())
    folder = WHEELS / options.system
    try:
        download(needed, folder, options.system, machine)
    except subprocess.CalledProcessError:
        say(tr("The download failed; the cause is above."))
        return 1
    say(tr("The packages are in {folder}.", folder=folder))
    return 0


if __name__ == "__main__":
    sys.exit(main())
