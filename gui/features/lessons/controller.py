"""A window's side of the open lesson: its bar or its editor, and the clicker."""

from pathlib import Path

from PySide6.QtCore import QObject, QSize

from engine.language import tr
from engine.lessons.lesson import Place, spoken
from engine.lessons.lesson_file import open_lesson
from gui.background.jobs import wait_with_progress
from gui.features.lessons.bar import LessonBar
from gui.features.lessons.capture import first_curve
from gui.features.lessons.classroom import Classroom
from gui.features.lessons.editor import LessonEditor
from gui.features.lessons.saving import LessonSaving
from gui.widgets.messages import ask, refusals_shown
from gui.window.main_window import MainWindow

_NO_LIMIT = 2**24 - 1  # Qt's QWIDGETSIZE_MAX


class LessonController(QObject):
    def __init__(self, window: MainWindow, classroom: Classroom) -> None:
        super().__init__(window)
        studio = window.studio
        self._window, self._studio = window, studio
        self.classroom = classroom
        self.bar = LessonBar(studio, self.classroom)
        self.editor = LessonEditor(window, self.classroom)
        for part in (self.bar, self.editor):
            window.above_grid.insertWidget(0, part)
            part.left.connect(self.leave)
        self.bar.turned.connect(self._turn)
        self.bar.compared.connect(window.comparison_asked)
        self.saving = LessonSaving(window, classroom, self.editor)
        self.editor.saved.connect(self.saving.save)
        window.transport.clicker = self._turn
        window.close_guards += [self.saving.may_discard, self._may_lose_paintings]
        for signal in (
            self.classroom.changed,
            studio.display.view_changed,
            studio.display.presenting_changed,
            studio.runner.reported,
        ):
            signal.connect(self._arrange)
        self._arrange()

    @property
    def _is_reading(self) -> bool:
        return self.classroom.is_open and (self._studio.display.is_presenting or not self.classroom.is_editing)

    def _arrange(self) -> None:
        studio, classroom = self._studio, self.classroom
        self.bar.setVisible(self._is_reading)
        self.editor.setVisible(classroom.is_open and not self._is_reading)
        # The text takes the curves' room, unless the page names a curve or the reader sets the run going.
        if self._is_reading and studio.runner.playing and studio.display.view.curve is None:
            studio.display.set_view(curve=first_curve(self._window))
        has_curve = studio.display.view.source == "run" and studio.display.view.curve is not None
        # A curve that a page does not name would distract, and may give its answer away.
        self._hide_curves(classroom.is_open and not has_curve)

    def _hide_curves(self, hide: bool) -> None:
        window = self._window
        limit = QSize(_NO_LIMIT, _NO_LIMIT)
        if hide and self._studio.display.is_presenting:
            limit.setWidth(0)
        elif hide:
            limit.setHeight(window.transport.sizeHint().height() + 3)
        if limit != window.below_grid.maximumSize():
            window.curves.setHidden(hide)
            # The splitter keeps its sizes, and goes back to them when the limit is lifted.
            window.below_grid.setMaximumSize(limit)
            window.stage.setStretchFactor(1, int(hide))  # It heeds the limit only of a part that stretches.
            window.stage.refresh()

    def _turn(self, direction: int) -> bool:
        if not self._is_reading:
            return False
        if not self.classroom.turn(direction) and (neighbour := self.classroom.neighbour(direction)):
            self.open(neighbour, at_the_end=direction < 0)
        return True

    def open(self, path: Path, page: int = 0, at_the_end: bool = False) -> None:
        with refusals_shown(self._window):
            lesson = wait_with_progress(self._window, tr("Opening…"), lambda _: open_lesson(path))
            if self.saving.may_discard():
                last = Place(len(lesson.pages) - 1, lesson.pages[-1].has_answer)
                self.classroom.open(lesson, path, last if at_the_end else Place(page))
                # A click on a cell should show it, not paint a wall there.
                self._window.paint.take_tool("select")
                self._window.canvas.setFocus()

    def leave(self) -> None:
        if self.saving.may_discard():
            self.classroom.close()
            self._window.canvas.setFocus()

    def _may_lose_paintings(self) -> bool:
        if not (paintings := self.classroom.paintings.at_risk()):
            return True
        newest = paintings[-1]
        question = tr("What you changed on page {page} of the lesson {name} is not saved.")
        name = spoken(newest.lesson.title)[:60] or tr("Untitled")
        question = question.format(page=newest.place.page + 1, name=name)
        answer = ask(self._window, question, tr("Show that page"), tr("Don't save"))
        if answer == 0:
            self.classroom.open(newest.lesson, newest.path, newest.place)
            self._studio.said.emit(tr("File > Save keeps this world in a file of its own."))
        return answer == 1
