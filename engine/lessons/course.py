"""The shipped lessons, in resources/lessons. Their file names give their order."""

import json
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import resources
from engine.lessons.lesson import Text


@dataclass(frozen=True)
class Listed:
    title: Text
    path: Path


@cache
def course() -> tuple[Listed, ...]:
    paths = sorted((resources.FOLDER / "lessons").glob("*.json"))
    return tuple(Listed(json.loads(path.read_bytes())["title"], path) for path in paths)
