"""A lesson's file should cost little more than the worlds in it."""

import numpy as np

from engine.files.reading import parse_json
from engine.files.world_file import world_text
from engine.files.world_reading import world_from_data
from engine.lessons.lesson import Lesson, Page, Scene
from engine.lessons.lesson_file import lesson_from_text, lesson_text
from engine.world.world import World
from tests.benchmarks.table import Row, times_as_fast


def _opening(side, pages):
    world = World(np.zeros((side, side), np.uint8), layers={"reward": np.eye(side)})
    lesson, alone = lesson_text(Lesson({}, (Page(Scene(world)),) * pages)), world_text(world)
    ratio = times_as_fast(
        lambda: lesson_from_text(lesson), lambda: [world_from_data(parse_json(alone)) for _ in range(pages)], 3
    )
    return Row(f"Open a lesson of {pages} pages, {side}x{side}", "opening their worlds", ratio, 0.5)


def rows():
    return [_opening(5, 200), _opening(1000, 3)]
