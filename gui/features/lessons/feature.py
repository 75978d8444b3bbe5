"""Plugs into the window: the Lessons menu, lesson files, and the gallery. The rest loads when it is first used."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, QTimer

from engine.files.reading import declares_format
from engine.language import tr
from engine.lessons.course import course
from engine.lessons.lesson import spoken
from engine.lessons.lesson_file import LESSON_FORMAT
from gui.features.lessons.classroom import Classroom
from gui.features.lessons.recovery import LessonAutosave, PaintingAutosave
from gui.widgets.actions import literal
from gui.window.main_window import MainWindow
lazy from gui.features.lessons.by_the_book import BookTable
lazy from gui.features.lessons.controller import LessonController
lazy from gui.features.lessons.gallery import choose_example


class Lessons(QObject):
    def __init__(self, window: MainWindow) -> None:
        super().__init__(window)
        self._window = window
        self._controller: LessonController | None = None
        self.classroom = window.studio.findChild(Classroom) or Classroom(window.studio)
        menu = window.menus["lessons"]
        add = partial(window.add_item, menu)
        for number, listed in enumerate(course(), 1):
            add(f"{number}. {literal(spoken(listed.title))}", partial(self._open, listed.path))
        menu.addSeparator()
        add(tr("By the book…"), self._choose_by_the_book)
        add(tr("Open a lesson…"), window.files.open)
        make = partial(window.add_item, menu.addMenu(tr("Make a lesson")))
        make(tr("Add this view as a page"), lambda: self.controller().editor.add_page(), "Ctrl+L")
        self._of_open_lesson = (
            make(tr("Edit the lesson"), partial(self.classroom.set_editing, True)),
            make(tr("Save the lesson"), lambda: self.controller().saving.save()),
            make(tr("Save the lesson as…"), lambda: self.controller().saving.save_as()),
            add(tr("Leave the lesson"), lambda: self.controller().leave(), "Ctrl+Shift+L"),
        )
        window.files.openers.append(self._open_if_lesson)
        self.classroom.changed.connect(self._refresh)
        self._refresh()

    def controller(self) -> LessonController:

        self._controller = self._controller or LessonController(self._window, self.classroom)
        return self._controller

    def _refresh(self) -> None:
        for each in self._of_open_lesson:
            each.setEnabled(self.classroom.is_open)
        if self.classroom.is_open or self.classroom.paintings.at_risk():
            self.controller()

    def _open(self, path: Path) -> None:
        self.controller().open(path)

    def _choose_by_the_book(self) -> None:
        table = BookTable(self._window)
        if table.ask():
            self.controller().open(table.chosen.listed.path, table.chosen.page - 1)

    def _open_if_lesson(self, path: Path) -> bool:
        if found := declares_format(path, LESSON_FORMAT):
            self._open(path)
        return found


def _show_gallery(window: MainWindow) -> None:

    choose_example(window)


def install(window: MainWindow) -> None:
    studio = window.studio
    classroom = Lessons(window).classroom
    if studio.findChild(LessonAutosave) is None:
        for autosave in (LessonAutosave(studio, classroom), PaintingAutosave(studio, classroom)):
            QTimer.singleShot(0, window, partial(autosave.offer_recovery, window))
    menu = window.menus["examples"]
    first = menu.actions()[0]
    menu.insertAction(first, window.add_item(menu, tr("Gallery…"), partial(_show_gallery, window), "Ctrl+G"))
    menu.insertSeparator(first)
