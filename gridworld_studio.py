"""The public name, in a checkout. Installed, the engine itself has this name: see launcher/build_hook.py."""

from pathlib import Path

from engine import *  # noqa: F403
from engine import __all__ as __all__

# As a package, it finds the modules that the installed one holds: `gridworld_studio.gym`, `gridworld_studio.main`.
__path__ = [str(Path(__file__).with_name("engine")), str(Path(__file__).parent)]
