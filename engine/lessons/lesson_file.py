"""The lesson file: Lesson <-> JSON. docs/lessons.md describes it."""

from pathlib import Path
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct, field

from engine.algorithms.catalogue import find
from engine.algorithms.core.records import Unit
from engine.algorithms.core.settings import did_you_mean, resolve
from engine.errors import InputError
from engine.files.atomic import atomic_write
from engine.files.diagnosis import fail, shown, within
from engine.files.examples import example
from engine.files.opened import SavedRun
from engine.files.reading import check_size, convert, file_bytes, read_json, reading
from engine.files.world_change import change_of
from engine.files.world_file import as_bytes, readable_json, world_to_data
from engine.files.world_reading import world_from_data
from engine.language import LANGUAGES, tr
from engine.lessons.lesson import MAX_PAGES, MAX_TEXT, Lesson, Moment, Page, Scene, Steps, Text
from engine.view import View
from engine.world.world import World

LESSON_FORMAT = "gridworld-studio/lesson"
LESSON_VERSION = 1
MAX_LESSON_BYTES = 32_000_000
TEXT_FIELDS = ("title", "text", "question", "answer")

# A bare string is English.
_Words = str | dict[str, str]


class _Scene(Struct, forbid_unknown_fields=True):
    """In a `reveal`, what is left out stays as it was."""

    world: str | dict[str, Any] | None = None
    changes: dict[str, Any] = {}
    run: SavedRun | None = None
    at: Moment | None = None
    view: dict[str, Any] = {}


class _Page(Struct, forbid_unknown_fields=True):
    scene: _Scene
    title: _Words = ""
    text: _Words = ""
    question: _Words = ""
    answer: _Words = ""
    reveal: _Scene | None = None
    steps: Steps = field(default_factory=Steps)
    comparison: str = ""


class _Lesson(Struct, forbid_unknown_fields=True):
    format: str
    version: int
    pages: Annotated[list[_Page], Meta(min_length=1, max_length=MAX_PAGES)]
    title: _Words = ""


def open_lesson(path: Path | str) -> Lesson:
    with reading(path):
        return lesson_from_text(file_bytes(path, MAX_LESSON_BYTES))


def save_lesson(path: Path | str, lesson: Lesson) -> None:
    content = as_bytes(lesson_text(lesson))
    check_size(len(content), MAX_LESSON_BYTES)
    lesson_from_text(content)  # A file that would not open again must not replace one that does.
    with atomic_write(path) as file:
        file.write(content)


def lesson_from_text(content: bytes | str) -> Lesson:
    file = read_json(content, _Lesson, LESSON_FORMAT, LESSON_VERSION)
    pages = tuple(_page(page, f"pages[{index}]") for index, page in enumerate(file.pages))
    return Lesson(_text(file.title, "title"), pages)


def _text(words: _Words, place: str) -> Text:
    text = {"en": words} if isinstance(words, str) else words
    for language, written in text.items():
        if language not in LANGUAGES:
            hint = did_you_mean(language, list(LANGUAGES))
            fail(place, tr("unknown language {language}; {hint}", language=shown(language), hint=hint))
        if len(written) > MAX_TEXT:
            fail(place, tr("has {count} characters, and the limit is {limit}", count=len(written), limit=MAX_TEXT))
    return {language: written for language, written in text.items() if written}


def _page(page: _Page, place: str) -> Page:
    scene = _scene(page.scene, None, within(place, "scene"))
    reveal = _scene(page.reveal, scene, within(place, "reveal")) if page.reveal else None
    if page.steps.count:
        _check_unit(page.steps.unit, (reveal or scene).run, within(place, "steps"))
    texts = {name: _text(getattr(page, name), within(place, name)) for name in TEXT_FIELDS}
    return Page(scene, reveal=reveal, steps=page.steps, comparison=page.comparison, **texts)


def _scene(given: _Scene, before: Scene | None, place: str) -> Scene:
    world = _world(given, before, place)
    before = before or Scene(world)
    run, at = given.run or before.run, given.at or before.at
    try:
        resolve(find(run.algorithm).settings, run.settings)
        change_of(run.change)
    except InputError as error:
        fail(within(place, "run"), str(error))
    if at.count:
        _check_unit(at.unit, run, within(place, "at"))
    view = convert(_merged(msgspec.to_builtins(before.view), given.view), View, within(place, "view"))
    if view.cell is not None and not world.contains(view.cell):
        fail(within(place, "view.cell"), tr("is outside the map; rows and columns count from 0"))
    if not 0 <= view.epsilon <= 1:
        fail(within(place, "view"), tr("epsilon: {epsilon} is not between 0 and 1", epsilon=view.epsilon))
    return Scene(world, run, at, view)


def _world(given: _Scene, before: Scene | None, place: str) -> World:
    if isinstance(given.world, str):
        try:
            world = example(given.world).world
        except InputError as error:
            fail(within(place, "world"), str(error))
    elif given.world is not None:
        world = world_from_data(given.world, within(place, "world")).world
    elif before:
        world = before.world
    else:
        fail(place, tr("the key {key} is missing", key=shown("world")))
    if not given.changes:
        return world
    # An example's title and notes would describe another world.
    unnamed = world_to_data(world) | {"name": "", "notes": ""}
    return world_from_data(_merged(unnamed, given.changes), within(place, "changes")).world


def _merged(data: dict[str, Any], changes: dict[str, Any]) -> dict[str, Any]:
    merged = dict(data)
    for name, value in changes.items():
        key = name.lower()
        both_objects = isinstance(value, dict) and isinstance(data.get(key), dict)
        merged[key] = _merged(data[key], value) if both_objects else value
    return merged


def _check_unit(unit: Unit, run: SavedRun, place: str) -> None:
    """A run told to reach a count that it does not keep would never stop."""
    units = find(run.algorithm).step_sizes
    if unit != "ticks" and unit not in units:
        fail(place, tr("{unit}: {name} counts {usual}", unit=unit, name=run.algorithm, usual=", ".join(units)))


def lesson_text(lesson: Lesson) -> str:
    """Worlds are written out in full, so that the file stands alone."""
    data = {"format": LESSON_FORMAT, "version": LESSON_VERSION, "title": dict(lesson.title)}
    return readable_json(data | {"pages": [_page_data(page) for page in lesson.pages]}) + "\n"


def _page_data(page: Page) -> dict[str, Any]:
    data: dict[str, Any] = {name: dict(getattr(page, name)) for name in TEXT_FIELDS}
    data["scene"] = scene = _scene_data(page.scene)
    data["steps"] = msgspec.to_builtins(page.steps) if page.steps.count else None
    data["comparison"] = page.comparison
    data = {key: value for key, value in data.items() if value}
    reveal = _scene_data(page.reveal) if page.reveal else scene
    for key in ("taken", "side_by_side"):
        if scene["view"][key] == reveal["view"][key] == getattr(View(), key):
            del scene["view"][key]
            reveal["view"].pop(key, None)
    if page.reveal:
        data["reveal"] = {key: value for key, value in reveal.items() if value != scene[key]}
    return data


def _scene_data(scene: Scene) -> dict[str, Any]:
    parts = {"run": scene.run.as_data(), "at": scene.at, "view": scene.view}
    return {"world": world_to_data(scene.world), **msgspec.to_builtins(parts)}
