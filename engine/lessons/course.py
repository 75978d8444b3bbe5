"""The shipped lessons, in resources/lessons. Their file names give their order."""

import json
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from engine.lessons.lesson import Text
from resources import RESOURCES


@dataclass(frozen=True)
class Listed:
    title: Text
    path: Path


@cache
def course() -> tuple[Listed, ...]:
    paths = sorted((RESOURCES / "lessons").glob("*.json"))
    return tuple(Listed(json.loads(path.read_bytes())["title"], path) for path in paths)
