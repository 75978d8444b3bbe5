"""Saving the open lesson."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from engine.errors import Cancelled
from engine.language import tr
from engine.lessons.course import course
from engine.lessons.lesson import spoken
from engine.lessons.lesson_file import save_lesson
from gui.features.lessons.classroom import Classroom
from gui.features.lessons.editor import LessonEditor
from gui.state.file_on_disk import FileOnDisk
from gui.widgets import forms
from gui.window.main_window import MainWindow
from gui.window.saving import Saving, suggested_path


class LessonSaving(Saving):
    def __init__(self, window: MainWindow, classroom: Classroom, editor: LessonEditor) -> None:
        super().__init__(window.studio, window)
        self._classroom = classroom
        self._editor = editor

    def question(self) -> str:
        name = spoken(self._classroom.lesson.title)[:60] or tr("Untitled")
        return tr("Save the lesson {name}?", name=name) if self._classroom.is_modified else ""

    def file(self) -> FileOnDisk:
        """A shipped lesson is never overwritten."""
        file = self._classroom.file
        return FileOnDisk() if any(file.path == listed.path for listed in course()) else file

    def ask_for_path(self) -> Path | None:
        suggested = self.file().path or suggested_path(self._studio, "-lesson.json")
        return forms.path_to_save(self._window, tr("Save the lesson"), suggested, {".json": tr("Lesson")})

    def writer(self, path: Path) -> Callable[[], None]:
        if not self._editor.may_move_on():
            raise Cancelled
        return partial(save_lesson, path, self._classroom.lesson)

    def mark_saved(self, path: Path) -> None:
        self._classroom.mark_saved(path)
