"""What `launch.py` does. `wheels` and `bundle` run inside the private environment; the rest needs only Python."""

import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
CONSTRAINTS = ROOT / "launcher" / "constraints.txt"
WHEELS = ROOT / "wheels"
SYSTEM = {"win32": "windows", "darwin": "macos"}.get(sys.platform, "linux")


class SetupError(Exception):
    """Setting up cannot go on. The message says why, and what to do."""


def say(text: str) -> None:
    """Progress goes to standard error, so that a command's `--json` stays clean."""
    print(text, file=sys.stderr, flush=True)
