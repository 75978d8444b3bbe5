"""The comparison file, and the ready-made comparisons, which are such files in resources/comparisons."""

import json
from dataclasses import replace
from pathlib import Path
from typing import Any

import msgspec

from engine.algorithms.core.algorithm import Axis
from engine.algorithms.core.settings import did_you_mean
from engine.comparisons.comparison import Comparison, Scale
from engine.comparisons.contenders import Contender, Sweep
from engine.comparisons.scores import Measure
from engine.errors import InputError
from engine.files.atomic import atomic_write
from engine.files.diagnosis import shown
from engine.files.examples import example
from engine.files.opened import SavedChange
from engine.files.reading import check_size, read_json_file, reading
from engine.files.world_file import as_bytes, readable_json, world_to_data
from engine.files.world_reading import world_from_data
from engine.language import tr
from resources import RESOURCES

FORMAT = "gridworld-studio/comparison"
VERSION = 1

_FOLDER = RESOURCES / "comparisons"
# In the books' order: Zhao's, then Sutton & Barto's.
READY_MADE = (
    "value-and-policy-iteration",
    "mc-basic-episode-length",
    "epsilon",
    "exploring-behaviour",
    "polynomial-features",
    "fourier-features",
    "linear-control",
    "dqn-one-episode",
    "importance-sampling",
    "mc-and-td",
    "sarsa-and-q-learning",
    "q-and-double-q",
    "n-step-td",
    "dyna-q-planning-steps",
    "blocking-maze",
    "shortcut-maze",
    "prioritized-sweeping",
    "td-lambda",
)


class _File(msgspec.Struct, forbid_unknown_fields=True, omit_defaults=True, kw_only=True):
    format: str
    version: int
    name: str = ""
    notes: str = ""
    contenders: tuple[Contender, ...]
    sweep: Sweep | None = None
    axis: Axis
    length: int
    measure: Measure
    seeds: int
    first_seed: int = 0
    scale: Scale = "whole"
    grids: tuple[int, ...] = ()
    change: SavedChange | None = None
    world: str | dict[str, Any]  # the key of an example, or a world file's content


_SAME_KEYS = [key for key in _File.__struct_fields__ if key not in ("format", "version", "world")]


def open_comparison(path: Path | str) -> Comparison:
    file = read_json_file(path, _File, FORMAT, VERSION)
    with reading(path):
        opened = example(file.world) if isinstance(file.world, str) else world_from_data(file.world, "world")
        return Comparison(opened.world, **{key: getattr(file, key) for key in _SAME_KEYS})


def save_comparison(path: Path | str, comparison: Comparison) -> None:
    """Spells out every setting, so that the file gives the same numbers if a default changes."""
    fields = {key: getattr(comparison, key) for key in _SAME_KEYS}
    fields["contenders"] = comparison.spelled_out()
    data = msgspec.to_builtins(_File(format=FORMAT, version=VERSION, world=world_to_data(comparison.world), **fields))
    content = as_bytes(readable_json(data) + "\n")
    check_size(len(content))
    with atomic_write(path) as file:
        file.write(content)


def ready_made_names() -> dict[str, str]:
    return {key: tr(json.loads((_FOLDER / f"{key}.json").read_bytes())["name"]) for key in READY_MADE}


def ready_made(key: str) -> Comparison:
    """With its name and notes in the user's language."""
    if key not in READY_MADE:
        raise InputError(tr("unknown comparison {key}; {hint}", key=shown(key), hint=did_you_mean(key, READY_MADE)))
    comparison = open_comparison(_FOLDER / f"{key}.json")
    return replace(comparison, name=tr(comparison.name), notes=tr(comparison.notes))
