"""Worlds, their MDPs and the algorithms that solve them. No Qt: usable from a script.

The names in `__all__` are the public ones; docs/python.md shows them. They load on first use, so that importing one
small module of the engine does not import the rest.
"""

lazy from engine.api import (
    Answer,
    build,
    change,
    check,
    compile,
    evaluate,
    example,
    export,
    load,
    replay,
    run,
    save,
    solve,
)
lazy from engine.comparisons.scripted import compare
lazy from engine.errors import InputError
lazy from engine.files.foreign import from_arrays, from_gym
lazy from engine.mdp.compiled import CompiledWorld as MDP
lazy from engine.recordings.starting import record, record_sweeps
lazy from engine.showing import figure, show
lazy from engine.world.world import World

__all__ = [
    "MDP",
    "Answer",
    "InputError",
    "World",
    "build",
    "change",
    "check",
    "compare",
    "compile",
    "evaluate",
    "example",
    "export",
    "figure",
    "from_arrays",
    "from_gym",
    "load",
    "record",
    "record_sweeps",
    "replay",
    "run",
    "save",
    "show",
    "solve",
]
