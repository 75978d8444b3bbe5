"""Installs the wheel, and then the last commit by its git URL, away from the checkout. Each must do the main job."""

import os
import subprocess
import sys
import tempfile
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


def check_installs(scratch):
    venv.create(scratch / "environment", with_pip=True)
    python = scratch / "environment" / ("Scripts" if sys.platform == "win32" else "bin") / "python"
    pip = [python, "-m", "pip", "--quiet", "--disable-pip-version-check"]
    subprocess.run([*pip, "wheel", "--no-deps", "--wheel-dir", scratch, ROOT], check=True)
    (wheel,) = scratch.glob("*.whl")
    for number, source in enumerate([wheel.as_uri(), f"git+{ROOT.as_uri()}"]):
        subprocess.run([*pip, "install", "--no-compile", f"gridworld-studio[gymnasium] @ {source}"], check=True)
        homework = scratch / f"作业 {number}"
        homework.mkdir()
        for name in ("engine", "gui", "resources", "docs", "main", "launcher"):
            (homework / f"{name}.py").write_text(f"raise SystemExit('imported the {name}.py of a student')")
        job = (ROOT / "tests" / "installed" / "main_job.py").copy_into(homework)
        private = {name: str(homework / "own") for name in ("GRIDWORLD_STUDIO_CACHE", "XDG_CONFIG_HOME")}
        variables = os.environ | private | {"QT_QPA_PLATFORM": "offscreen", "LC_ALL": "C.UTF-8"}
        subprocess.run([python, job], cwd=homework, env=variables, check=True, timeout=240)
        subprocess.run([*pip, "uninstall", "--yes", "gridworld-studio"], check=True)
        print(f"The main job works from {source}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        check_installs(Path(folder))
