"""Worlds, their MDPs and the algorithms that solve them. No Qt: usable from a script.

The names in `__all__` are the public ones; docs/python.md shows them. They load on first use, so that importing one
small module of the engine does not import the rest.
"""

from importlib import import_module
from typing import TYPE_CHECKING

__all__ = [
    "MDP",
    "Answer",
    "InputError",
    "World",
    "build",
    "change",
    "compile",
    "evaluate",
    "example",
    "export",
    "load",
    "run",
    "save",
    "solve",
]

if TYPE_CHECKING:
    from engine.api import Answer, build, change, compile, evaluate, example, export, load, run, save, solve
    from engine.errors import InputError
    from engine.mdp.model import MDP
    from engine.world.world import World
else:

    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module("engine.api"), name)

    def __dir__() -> list[str]:
        return __all__
