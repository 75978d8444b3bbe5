"""The shipped worlds. Each is an ordinary world file in resources/examples, and its name's first word is its source."""

import json
import os
import re
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from engine.algorithms.core.settings import did_you_mean
from engine.errors import InputError
from engine.files.diagnosis import shown
from engine.files.opened import Opened
from engine.files.opening import open_file
from engine.language import later, tr
from engine.world.world import World
from resources import RESOURCES

# By the first word of the file's name, in the order of the menu.
_SOURCES = {
    "zhao": later("Zhao"),
    "sb": later("Sutton & Barto"),
    "aima3": later("Russell & Norvig"),
    "cs188": later("CS188"),
    "gym": later("Gymnasium"),
    "": later("Others"),
}


@dataclass(frozen=True)
class Example:
    key: str
    # These two are English; show them through `tr`.
    source: str
    title: str
    path: Path


@cache
def _listed() -> tuple[Example, ...]:
    found = [
        Example(path.stem, _SOURCES.get(path.stem.split("-")[0], _SOURCES[""]), _title(path), path)
        for path in (RESOURCES / "examples").glob("*.json")
    ]
    return tuple(sorted(found, key=_place_in_menu))


def _title(path: Path) -> str:
    return str(json.loads(path.read_bytes())["name"])


def _place_in_menu(item: Example) -> tuple[int, list[int], str]:
    """By source, then as in the book: by chapter and number, and those without a number last."""
    numbers = [int(number) for number in re.findall(r"\d+", item.key.partition("-")[2])]
    title = re.sub(r"\d+", lambda number: number[0].zfill(4), item.title)
    return list(_SOURCES.values()).index(item.source), numbers[:2] or [100], title


def examples() -> list[Example]:
    return list(_listed())


def example(key: str) -> Opened:
    """With its name and notes in the user's language."""
    paths = {item.key: item.path for item in _listed()}
    if key not in paths:
        raise InputError(tr("unknown example {key}; {hint}", key=shown(key), hint=did_you_mean(key, list(paths))))
    opened = open_file(paths[key])
    return replace(opened, world=replace(opened.world, name=tr(opened.world.name), notes=tr(opened.world.notes)))


def named_world(name: Path | str) -> World:
    """A file's, or else an example's."""
    is_path = isinstance(name, Path) or os.path.lexists(name) or re.search(r"[/\\]|\.[a-z]{3,4}$", name, re.IGNORECASE)
    return (open_file(name) if is_path else example(str(name))).world
