"""The open lesson and the reader's place in it. It belongs to the studio, so it outlives the window."""

from dataclasses import replace
from itertools import pairwise
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from engine.algorithms.catalogue import find
from engine.algorithms.settings import resolve
from engine.files.opened import Opened
from engine.lessons.course import course
from engine.lessons.lesson import Lesson, Page, Place, Scene
from engine.world.world import World
from gui.document import file_stamp
from gui.studio import Studio


class Classroom(QObject):
    """With no pages, no lesson is open."""

    changed = Signal()

    def __init__(self, studio: Studio) -> None:
        super().__init__(studio)
        self._studio = studio
        self.lesson = self._saved = Lesson()
        self.path: Path | None = None
        self._stamp = file_stamp(None)
        self._own_ticks = 0  # how far the user's own run had come
        self.place = Place()
        self.is_editing = False
        self._borrowed: Scene | None = None
        # What the reader has painted on each scene, by the scene's identity, until the lesson is closed.
        self._painted: dict[int, tuple[Scene, World]] = {}
        studio.gave_back.connect(self._on_gave_back)

    @property
    def is_open(self) -> bool:
        return bool(self.lesson.pages)

    @property
    def is_modified(self) -> bool:
        return self.is_open and self.lesson != self._saved

    @property
    def page(self) -> Page:
        return self.lesson.pages[self.place.page]

    @property
    def scene(self) -> Scene:
        return self.lesson.scene_at(self.place)

    @property
    def own_path(self) -> Path | None:
        """Where Save writes. A shipped lesson is never overwritten."""
        return None if any(self.path == listed.path for listed in course()) else self.path

    @property
    def changed_on_disk(self) -> bool:
        return file_stamp(self.path) not in (None, self._stamp)

    @property
    def next_in_course(self) -> Path | None:
        return dict(pairwise(listed.path for listed in course())).get(self.path) if self.path else None

    @property
    def is_on_screen(self) -> bool:
        """False while an author works in a world of their own."""
        return self.is_open and self._borrowed is self.scene

    @property
    def has_strayed(self) -> bool:
        """The world or the settings are no longer those that the page's text is about."""
        wanted, run = self.scene.run, self._studio.runner.saved_run
        settings = resolve(find(wanted.algorithm).settings, wanted.settings)
        is_same_run = (run.algorithm, run.settings, run.seed) == (wanted.algorithm, settings, wanted.seed)
        return not (is_same_run and self._studio.world.acts_as(self.scene.world))

    def open(self, lesson: Lesson, path: Path | None) -> None:
        self._start(lesson, path)
        self.go(Place())

    def close(self) -> None:
        self._start(Lesson(), None)
        ticks, self._own_ticks = self._own_ticks, 0
        self._studio.give_back()
        if ticks:
            self._studio.runner.step(ticks, "ticks")
        self.changed.emit()

    def _start(self, lesson: Lesson, path: Path | None) -> None:
        self.lesson = self._saved = lesson
        self._stamp = file_stamp(path)
        self.path, self.place, self.is_editing, self._borrowed, self._painted = path, Place(), False, None, {}

    def mark_saved(self, path: Path) -> None:
        self.path, self._saved, self._stamp = path, self.lesson, file_stamp(path)
        self.changed.emit()

    def set_editing(self, is_editing: bool) -> None:
        self.is_editing = is_editing
        self.go(Place(self.place.page))

    def rewrite(self, lesson: Lesson, place: Place | None = None) -> None:
        """Leaves the grid as it is."""
        self.lesson, self.place, self.is_editing = lesson, place or self.place, True
        self.changed.emit()

    def rewrite_page(self, page: Page, place: Place | None = None) -> None:
        pages = list(self.lesson.pages)
        pages[self.place.page] = page
        self.rewrite(replace(self.lesson, pages=tuple(pages)), place)

    def turn(self, direction: int) -> bool:
        """One press of a clicker. False at either end of the lesson."""
        place = self.lesson.after(self.place) if direction > 0 else self.lesson.before(self.place)
        if place is None:
            return False
        if (place.page, place.revealed) != (self.place.page, self.place.revealed):
            self.go(place)
            return True
        self.place, runner = place, self._studio.runner
        self._studio.set_view(source="run")
        runner.step() if direction > 0 else runner.step_back()
        self.changed.emit()
        return True

    def go(self, place: Place) -> None:
        if self._borrowed and not self._studio.world.acts_as(self._borrowed.world):
            self._painted[id(self._borrowed)] = self._borrowed, self._studio.world
        self.place = place
        self._show(self._painted.pop(id(self.scene), (self.scene, self.scene.world))[1])

    def restore(self) -> None:
        """Shows the page as its author left it."""
        self.place = self.place._replace(steps=0)
        self._show(self.scene.world)

    def adopt_screen(self) -> None:
        """What is on screen has just become the page's scene."""
        self._borrowed = None if self._studio.document is self._studio.own_document else self.scene

    def _show(self, world: World) -> None:
        scene, steps, runner = self.scene, self.page.steps, self._studio.runner
        if self._studio.document is self._studio.own_document:
            moment = runner.snapshot and runner.snapshot.moment
            self._own_ticks = moment.counts["ticks"] if moment else 0
        self._borrowed = scene
        self._studio.borrow(Opened(world, scene.run), scene.view)
        if steps.count and steps.unit in runner.algorithm.step_sizes:
            runner.set_pace(steps.unit, runner.rate)
        if scene.at.count and scene.view.source == "run":
            runner.step(scene.at.count, scene.at.unit)
        self.changed.emit()

    def _on_gave_back(self) -> None:
        """Another world is being opened. That ends a reading, but an author may want it for the next page."""
        self._borrowed, self._own_ticks = None, 0
        if self.is_editing or self.is_modified:
            self.rewrite(self.lesson)
        else:
            self.close()
