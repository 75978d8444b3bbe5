"""Autosave for a lesson that has unsaved pages, and for what a reader has changed on lessons' pages."""

import os
from pathlib import Path

import msgspec

from engine.errors import InputError
from engine.files.atomic import atomic_write
from engine.files.opening import open_text
from engine.files.reading import read_json_file, reading
from engine.files.world_file import as_bytes, world_text
from engine.language import tr
from engine.lessons.lesson import Lesson, Place, spoken
from engine.lessons.lesson_file import lesson_from_text, lesson_text, open_lesson, save_lesson
from gui.features.lessons.classroom import Classroom
from gui.features.lessons.paintings import Painting
from gui.state.studio import Studio
from gui.window.autosave import Autosave
from gui.window.main_window import MainWindow


class LessonAutosave(Autosave[Lesson]):
    def __init__(self, studio: Studio, classroom: Classroom) -> None:
        super().__init__(studio, "lessons", open_lesson, save_lesson)
        self._classroom = classroom
        classroom.changed.connect(self.schedule)

    def unsaved(self) -> Lesson | None:
        return self._classroom.lesson if self._classroom.is_modified else None

    def question(self, work: Lesson) -> str:
        name = spoken(work.title)[:60] or tr("Untitled")
        return tr("The program was not closed properly. Recover the unsaved lesson {name}?", name=name)

    def recover(self, work: Lesson, window: MainWindow) -> bool:
        self._classroom.rewrite(work)
        self._classroom.restore()
        return True


class _Page(msgspec.Struct):
    lesson: int  # in `_Draft.lessons`
    path: bytes | None
    page: int
    revealed: bool
    world: bytes  # a world file, with its run


class _Draft(msgspec.Struct):
    lessons: list[bytes]  # lesson files
    pages: list[_Page]


def _write_paintings(path: Path, paintings: list[Painting]) -> None:
    lessons = {id(each.lesson): each.lesson for each in paintings}
    pages = [
        _Page(
            lesson=list(lessons).index(id(each.lesson)),
            path=os.fsencode(each.path.absolute()) if each.path else None,
            page=each.place.page,
            revealed=each.place.revealed,
            world=as_bytes(world_text(each.world, each.run)),
        )
        for each in paintings
    ]
    with atomic_write(path) as file:
        file.write(msgspec.json.encode(_Draft([as_bytes(lesson_text(each)) for each in lessons.values()], pages)))


def _read_paintings(path: Path) -> list[Painting]:
    draft = read_json_file(path, _Draft)
    paintings = []
    with reading(path):
        lessons = [lesson_from_text(text) for text in draft.lessons]
        for each in draft.pages:
            opened = open_text(each.world)
            if opened.run and 0 <= each.lesson < len(lessons) and 0 <= each.page < len(lessons[each.lesson].pages):
                source = Path(os.fsdecode(each.path)) if each.path else None
                place = Place(each.page, each.revealed)
                paintings.append(Painting(lessons[each.lesson], source, place, opened.world, opened.run, False))
        if not paintings:
            raise InputError(tr("the file is empty"))
    return paintings


class PaintingAutosave(Autosave[list[Painting]]):
    def __init__(self, studio: Studio, classroom: Classroom) -> None:
        super().__init__(studio, "pages", _read_paintings, _write_paintings)
        self._classroom = classroom
        classroom.paintings.changed.connect(self.schedule)

    def unsaved(self) -> list[Painting] | None:
        return self._classroom.paintings.at_risk() or None

    def question(self, work: list[Painting]) -> str:
        name = spoken(work[-1].lesson.title)[:60] or tr("Untitled")
        return tr("The program was not closed properly. Recover your changes to the pages of {name}?", name=name)

    def recover(self, work: list[Painting], window: MainWindow) -> bool:
        classroom = self._classroom
        for painting in work:
            classroom.paintings.keep(painting)
        if not classroom.is_modified:  # A recovered lesson stays open.
            classroom.open(work[-1].lesson, work[-1].path, work[-1].place)
        return True
