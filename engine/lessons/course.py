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
    pages: tuple[Text, ...]  # their titles
    path: Path


@cache
def course() -> tuple[Listed, ...]:
    lessons = {path: json.loads(path.read_bytes()) for path in sorted((RESOURCES / "lessons").glob("*.json"))}
    return tuple(
        Listed(lesson["title"], tuple(page["title"] for page in lesson["pages"]), path)
        for path, lesson in lessons.items()
    )
