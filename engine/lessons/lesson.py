"""A lesson is a list of pages. A page shows a scene, asks for a prediction, and then reveals the answer."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Annotated, NamedTuple

from msgspec import Meta, Struct, structs

from engine.algorithms.catalogue import find
from engine.algorithms.core.records import Unit
from engine.algorithms.core.settings import resolve
from engine.files.opened import SavedRun
from engine.files.world_change import change_of
from engine.language import current_language
from engine.runs.run import Run, until_count
from engine.view import View
from engine.world.world import World

MAX_PAGES = 200
MAX_STEPS = 100
MAX_TEXT = 2000

# Plain text, by language.
Text = Mapping[str, str]


def spoken(text: Text) -> str:
    """The text in the user's language, or else in the one that it was written in."""
    return text.get(current_language()) or next(filter(None, text.values()), "")


class Moment(Struct, frozen=True, forbid_unknown_fields=True):
    """How far a run has advanced."""

    unit: Unit = "ticks"
    count: Annotated[int, Meta(ge=0, le=10**15)] = 0


class Steps(Struct, frozen=True, forbid_unknown_fields=True):
    """Single steps of the run that follow the answer, one a key press."""

    unit: Unit = "ticks"
    count: Annotated[int, Meta(ge=0, le=MAX_STEPS)] = 0


@dataclass(frozen=True)
class Scene:
    """All that the window shows."""

    world: World
    run: SavedRun = field(default_factory=SavedRun)
    at: Moment = field(default_factory=Moment)
    view: View = field(default_factory=View)

    def is_set_up_as(self, world: World, run: SavedRun) -> bool:
        """`run` spells out every setting."""
        settings = resolve(find(self.run.algorithm).settings, self.run.settings)
        return run == structs.replace(self.run, settings=settings) and world.acts_as(self.world)

    def played(self) -> Run:
        saved = self.run
        run = Run(
            self.world, saved.algorithm, saved.settings, saved.seed, table=saved.table, change=change_of(saved.change)
        )
        if self.at.count:
            run.advance_until(until_count(self.at.unit, self.at.count))
        return run


@dataclass(frozen=True)
class Page:
    scene: Scene
    title: Text = field(default_factory=dict)
    text: Text = field(default_factory=dict)
    question: Text = field(default_factory=dict)
    answer: Text = field(default_factory=dict)
    reveal: Scene | None = None  # shown with the answer, in place of `scene`
    steps: Steps = field(default_factory=Steps)
    comparison: str = ""  # the key of a ready-made one

    @property
    def has_answer(self) -> bool:
        return self.reveal is not None or bool(spoken(self.answer))

    @property
    def last_scene(self) -> Scene:
        return self.reveal or self.scene


class Place(NamedTuple):
    """Where a reader is in a lesson."""

    page: int = 0
    revealed: bool = False
    steps: int = 0


@dataclass(frozen=True)
class Lesson:
    title: Text = field(default_factory=dict)
    pages: tuple[Page, ...] = ()

    def after(self, place: Place) -> Place | None:
        """Reveals, then steps, then turns the page. None at the end."""
        page = self.pages[place.page]
        if page.has_answer and not place.revealed:
            return place._replace(revealed=True)
        if place.steps < page.steps.count:
            return place._replace(steps=place.steps + 1)
        return Place(place.page + 1) if place.page + 1 < len(self.pages) else None

    def before(self, place: Place) -> Place | None:
        """Takes back a step or the answer, or turns back to the previous page's answer. None at the start."""
        if place.steps:
            return place._replace(steps=place.steps - 1)
        if place.revealed:
            return Place(place.page)
        return Place(place.page - 1, self.pages[place.page - 1].has_answer) if place.page else None

    def scene_at(self, place: Place) -> Scene:
        page = self.pages[place.page]
        return page.last_scene if place.revealed else page.scene
