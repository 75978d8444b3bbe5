"""Autosave for a lesson that has unsaved pages."""

from engine.language import tr
from engine.lessons.lesson import Lesson, spoken
from engine.lessons.lesson_file import open_lesson, save_lesson
from gui.lessons.classroom import Classroom
from gui.safety.keeper import Keeper
from gui.studio import Studio
from gui.window import MainWindow


class LessonAutosave(Keeper[Lesson]):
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
