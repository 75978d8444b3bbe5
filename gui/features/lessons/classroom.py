"""The open lesson and the reader's place in it. It belongs to the studio, so it outlives the window."""

from dataclasses import replace
from itertools import pairwise
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from engine.files.opened import Opened
from engine.language import tr
from engine.lessons.course import course
from engine.lessons.lesson import Lesson, Page, Place, Scene
from gui.features.lessons.paintings import Painting, Paintings
from gui.state.file_on_disk import FileOnDisk
from gui.state.studio import Studio


class Classroom(QObject):
    """With no pages, no lesson is open."""

    changed = Signal()

    def __init__(self, studio: Studio) -> None:
        super().__init__(studio)
        self._studio = studio
        self.lesson = self._saved = Lesson()
        self.file = FileOnDisk()
        self.place = Place()
        self.is_editing = False
        self._borrowed: Scene | None = None
        self.paintings = Paintings(self)
        studio.session.world_changed.connect(self._keep_painting)
        studio.session.unsaved_changed.connect(self._keep_painting)
        studio.session.gave_back.connect(self._on_gave_back)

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
    def path(self) -> Path | None:
        return self.file.path

    def neighbour(self, direction: int) -> Path | None:
        """The course's next lesson, or the one before."""
        return dict(pairwise(listed.path for listed in course()[::direction])).get(self.path) if self.path else None

    @property
    def is_on_screen(self) -> bool:
        """False while an author works in a world of their own."""
        return self.is_open and self._borrowed is self.scene

    @property
    def has_strayed(self) -> bool:
        """The world or the settings are no longer those that the page's text is about."""
        return not self.scene.is_set_up_as(self._studio.session.starting_world, self._studio.runner.saved_run)

    def open(self, lesson: Lesson, path: Path | None, place: Place) -> None:
        self._start(self.paintings.painted_copy(lesson), path)
        self.go(place)

    def close(self) -> None:
        self._start(Lesson(), None)
        self._studio.session.give_back()
        self.changed.emit()

    def _start(self, lesson: Lesson, path: Path | None) -> None:
        self._leave_scene()
        self.lesson = self._saved = lesson
        self.file = FileOnDisk.at(path)
        self.place = Place()
        self.is_editing = False

    def mark_saved(self, path: Path) -> None:
        self.file = FileOnDisk.at(path)
        self._saved = self.lesson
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
        self._studio.display.set_view(source="run")
        runner.step() if direction > 0 else runner.step_back()
        self.changed.emit()
        return True

    def go(self, place: Place) -> None:
        self.place = place
        self._show()

    def restore(self) -> None:
        """Shows the page as its author left it."""
        self.place = self.place._replace(steps=0)
        for scene in (self._borrowed, self.scene):
            self.paintings.drop(scene)
        self._show()

    def adopt_screen(self) -> None:
        """What is on screen has just become the page's scene."""
        self.paintings.drop(self._borrowed)
        self._borrowed = None if self._studio.session.document is self._studio.session.own_document else self.scene

    def _keep_painting(self) -> None:
        if self.is_on_screen and (document := self._studio.session.document) is not self._studio.session.own_document:
            path = None if self.is_modified else self.path
            place = self.place._replace(steps=0)
            self.paintings.keep(
                Painting(self.lesson, path, place, document.world, document.run, not document.is_modified)
            )

    def _leave_scene(self) -> None:
        if painting := self.paintings.on(self._borrowed):
            remark = tr("Page {page} keeps your changes until you quit.", page=painting.place.page + 1)
            self._studio.said.emit(remark)
        self._borrowed = None

    def _show(self) -> None:
        scene = self.scene
        steps = self.page.steps
        runner = self._studio.runner
        self._leave_scene()
        painting = self.paintings.on(scene)
        self._studio.session.borrow(Opened((painting or scene).world, (painting or scene).run), scene.view)
        if painting and painting.is_at_risk:
            self._studio.session.document.undo_stack.resetClean()
        self._borrowed = scene
        if steps.count and steps.unit in runner.algorithm.step_sizes:
            runner.set_pace(steps.unit, runner.rate)
        if scene.at.count and scene.view.source == "run" and scene.at.unit in ("ticks", *runner.algorithm.step_sizes):
            runner.step(scene.at.count, scene.at.unit)
        self.changed.emit()

    def _on_gave_back(self) -> None:
        """Another world is being opened. That ends a reading, but an author may want it for the next page."""
        self._borrowed = None
        if self.is_editing or self.is_modified:
            self.rewrite(self.lesson)
        else:
            self.close()
