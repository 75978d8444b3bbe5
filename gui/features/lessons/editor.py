"""Making a lesson, in the bar's place above the grid. The rest of the window sets up each page's view."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import QEvent, QSignalBlocker, QSize, Signal
from PySide6.QtGui import QKeyEvent, QKeySequence
from PySide6.QtWidgets import QFrame, QLineEdit, QPlainTextEdit, QWidget

from engine.algorithms.catalogue import find
from engine.algorithms.core.records import Unit
from engine.comparisons.file import ready_made_names
from engine.errors import InputError
from engine.language import LANGUAGES, current_language, tr
from engine.lessons.lesson import MAX_PAGES, MAX_STEPS, MAX_TEXT, Page, Place, Steps, Text
from gui.features.lessons.capture import capture, first_curve
from gui.features.lessons.classroom import Classroom
from gui.features.lessons.controls import page_names, tool
from gui.widgets.controls import Choice, NumberField
from gui.widgets.layouts import column, described, row, text_label
from gui.widgets.messages import ask, refusals_shown
from gui.widgets.settings_form import check_box
from gui.window.main_window import MainWindow


def _narrow(choice: Choice, letters: int) -> Choice:
    choice.setSizeAdjustPolicy(Choice.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
    choice.setMinimumContentsLength(letters)
    return choice


class LessonEditor(QWidget):
    saved = Signal()
    left = Signal()

    def __init__(self, window: MainWindow, classroom: Classroom) -> None:
        super().__init__()
        self._window, self._classroom = window, classroom
        self.language = Choice(tr("Language of the text"), LANGUAGES, tr("Write the text in one language, or both."))
        self.language.show_value(current_language())
        self.language.picked.connect(self._refresh)
        self.pages = _narrow(Choice(tr("Page"), {}), 6)
        self.pages.picked.connect(self._go)
        self.lesson_title, self.page_title = QLineEdit(maxLength=MAX_TEXT), QLineEdit(maxLength=MAX_TEXT)
        self.lesson_title.textEdited.connect(self._write_lesson_title)
        self.page_title.textEdited.connect(partial(self._write, "title"))
        self.boxes = {name: QPlainTextEdit(tabChangesFocus=True) for name in ("text", "question", "answer")}
        for name, box in self.boxes.items():
            box.setFixedHeight(4 * box.fontMetrics().lineSpacing() + 12)
            box.textChanged.connect(partial(self._write_box, name))
        names = tr("Lesson title"), tr("Page title"), tr("What to look at"), tr("Question"), tr("Answer")
        fields: list[QLineEdit | QPlainTextEdit] = [self.lesson_title, self.page_title, *self.boxes.values()]
        for field, name in zip(fields, names, strict=True):
            described(field, name).setPlaceholderText(name)
        self.side = Choice(tr("The page's view"), {False: tr("Question's view"), True: tr("Answer's view")})
        described(
            self.side, tr("The page's view"), tr("A page can show one view before its answer, and another after.")
        )
        self.side.picked.connect(self._show_side)
        self.steps = NumberField(tr("Steps"), 0, MAX_STEPS, True, tip=tr("Steps of the run that follow the answer."))
        self.steps.setFixedWidth(40)
        self.steps.entered.connect(self._set_steps)
        self._unit = text_label(wraps=False)
        comparisons = {"": tr("No comparison"), **ready_made_names()}
        self.comparison = _narrow(Choice(tr("A comparison to offer"), comparisons), 12)
        self.comparison.picked.connect(self._set_comparison)
        self.curves = check_box(tr("Curves"), tr("Show the run's curves under the grid."))
        self.curves.clicked.connect(self._set_curves)
        self._make_buttons()
        self._lay_out()
        classroom.changed.connect(self._refresh)
        window.studio.display.view_changed.connect(self._show_curves)
        self._refresh()
        self._show_curves()

    def _make_buttons(self) -> None:
        self.add = tool(tr("New page"), "plus", self.add_page, tr("Add this view as a page") + " (Ctrl+L)")
        tip = tr("Replaces the page's world, run and overlays with those on screen.")
        self.for_question = tool(tr("Use for the question"), "camera-outline", partial(self._use_view, False), tip)
        self.for_answer = tool(tr("Use for the answer"), "camera", partial(self._use_view, True), tip)
        self.earlier = tool(tr("Move the page earlier"), "arrow-left", partial(self._move, -1), has_text=False)
        self.later = tool(tr("Move the page later"), "arrow-right", partial(self._move, 1), has_text=False)
        self.delete = tool(tr("Delete the page"), "delete-outline", self._delete, has_text=False)
        self.play = tool(tr("Try it"), "play-outline", self._try)
        self.save = tool(tr("Save the lesson"), "content-save-outline", self.saved.emit)
        self.leave = tool(tr("Leave the lesson"), "close", self.left.emit, has_text=False)

    def _lay_out(self) -> None:
        layout = column(self, 3)
        layout.setContentsMargins(6, 4, 4, 0)
        about_page = self.pages, self.page_title, self.earlier, self.later, self.delete, self.add
        layout.addLayout(row(self.lesson_title, *about_page, self.language, self.play, self.save, self.leave))
        layout.addLayout(row(*self.boxes.values()))
        views = self.side, self.for_question, self.for_answer, self.curves
        layout.addLayout(row(*views, None, self._unit, self.steps, self.comparison))
        layout.addWidget(QFrame(frameShape=QFrame.Shape.HLine, frameShadow=QFrame.Shadow.Sunken))

    def minimumSizeHint(self) -> QSize:
        return QSize(0, super().minimumSizeHint().height())

    def event(self, event: QEvent) -> bool:
        # While the text has the keyboard, Save means the lesson, and not the world.
        if isinstance(event, QKeyEvent) and event.matches(QKeySequence.StandardKey.Save):
            event.accept()
            if event.type() == QEvent.Type.KeyPress:
                self.saved.emit()
            return True
        return super().event(event)

    def _show_curves(self) -> None:
        view = self._window.studio.display.view
        self.curves.setEnabled(view.source == "run")
        self.curves.setChecked(view.curve is not None)

    def _set_curves(self, is_on: bool) -> None:
        self._window.studio.display.set_view(curve=first_curve(self._window) if is_on else None)

    def _refresh(self) -> None:
        classroom = self._classroom
        language = self.language.value
        if not classroom.is_open:
            return
        lesson = classroom.lesson
        page = classroom.page
        index = classroom.place.page
        self.pages.set_options(page_names(lesson))
        self.pages.view().setMinimumWidth(self.pages.view().sizeHintForColumn(0) + 20)
        self.pages.show_value(index)
        # Setting a text that is being typed would move the cursor.
        for field, words in ((self.lesson_title, lesson.title), (self.page_title, page.title)):
            if field.text() != words.get(language, ""):
                field.setText(words.get(language, ""))
                field.setCursorPosition(0)
        for name, box in self.boxes.items():
            if box.toPlainText() != (written := getattr(page, name).get(language, "")):
                with QSignalBlocker(box):
                    box.setPlainText(written)
        self.side.show_value(classroom.place.revealed)
        self.steps.show_value(page.steps.count)
        unit = find(page.last_scene.run.algorithm).step_sizes[self._step_unit(page)]
        self._unit.setText(tr("Then step by {unit}:", unit=tr(unit)))
        self.comparison.show_value(page.comparison)
        self.earlier.setEnabled(index > 0)
        self.later.setEnabled(index + 1 < len(lesson.pages))
        self.delete.setEnabled(len(lesson.pages) > 1)

    def _written(self, text: Text, words: str) -> Text:
        return {language: each for language, each in {**text, self.language.value: words}.items() if each}

    def _write_lesson_title(self, words: str) -> None:
        lesson = self._classroom.lesson
        self._classroom.rewrite(replace(lesson, title=self._written(lesson.title, words)))

    def _write(self, name: str, words: str) -> None:
        page = self._classroom.page
        self._classroom.rewrite_page(replace(page, **{name: self._written(getattr(page, name), words)}))  # type: ignore[arg-type]

    def _write_box(self, name: str) -> None:
        words = self.boxes[name].toPlainText()
        if len(words) > MAX_TEXT:
            self._window.studio.said.emit(tr("Too long to save: a text holds {limit} characters.", limit=MAX_TEXT))
        self._write(name, words)

    def _go(self, page: int) -> None:
        self._classroom.go(Place(page)) if self.may_move_on() else self._refresh()

    def _show_side(self, revealed: bool) -> None:
        place = Place(self._classroom.place.page, revealed)
        self._classroom.go(place) if self.may_move_on() else self._refresh()

    def _try(self) -> None:
        if self.may_move_on():
            self._classroom.set_editing(False)

    def may_move_on(self) -> bool:
        """An author who has painted on a page may think that the page has changed with it."""
        classroom = self._classroom
        if not (classroom.is_editing and classroom.is_on_screen and classroom.has_strayed):
            return True
        question = tr("The world or the settings on screen are not the page's. Put them in the page?")
        answer = ask(self, question, tr("Put them in"), tr("Leave the page as it was"))
        if answer == 0:
            self._use_view(classroom.place.revealed)
        elif answer == 1:
            classroom.restore()
        return not classroom.has_strayed

    def _step_unit(self, page: Page) -> Unit:
        """The page's own if it has steps, else the transport's; but always one that its algorithm counts."""
        units = find(page.last_scene.run.algorithm).step_sizes
        unit = page.steps.unit if page.steps.count else self._window.studio.runner.unit
        return unit if unit in units else next(iter(units))

    def _set_steps(self, count: int) -> None:
        page = self._classroom.page
        self._classroom.rewrite_page(replace(page, steps=Steps(self._step_unit(page), count) if count else Steps()))

    def _set_comparison(self, key: str) -> None:
        self._classroom.rewrite_page(replace(self._classroom.page, comparison=key))

    def add_page(self) -> None:
        classroom = self._classroom
        pages = classroom.lesson.pages
        index = classroom.place.page + classroom.is_open
        with refusals_shown(self._window):
            if len(pages) == MAX_PAGES:
                raise InputError(tr("A lesson holds at most {limit} pages.", limit=MAX_PAGES))
            scene, is_exact = capture(self._window)
            classroom.rewrite(
                replace(classroom.lesson, pages=(*pages[:index], Page(scene), *pages[index:])), Place(index)
            )
            self._settle(is_exact, tr("Added page {page}", page=index + 1))

    def _use_view(self, revealed: bool) -> None:
        classroom = self._classroom
        with refusals_shown(self._window):
            scene, is_exact = capture(self._window)
            page = replace(classroom.page, reveal=scene) if revealed else replace(classroom.page, scene=scene)
            if page.steps.count:
                page = replace(page, steps=Steps(self._step_unit(page), page.steps.count))
            classroom.rewrite_page(page, Place(classroom.place.page, revealed))
            self._settle(is_exact, tr("The page now has this view"))

    def _settle(self, is_exact: bool, remark: str) -> None:
        """The author must see what was kept."""
        self._classroom.adopt_screen() if is_exact else self._classroom.restore()
        self._window.studio.said.emit(remark)

    def _move(self, direction: int) -> None:
        classroom = self._classroom
        pages = list(classroom.lesson.pages)
        index = classroom.place.page
        pages.insert(index + direction, pages.pop(index))
        classroom.rewrite(
            replace(classroom.lesson, pages=tuple(pages)), classroom.place._replace(page=index + direction)
        )

    def _delete(self) -> None:
        classroom = self._classroom
        pages = classroom.lesson.pages
        index = classroom.place.page
        if ask(self, tr("Delete page {page}? This cannot be undone.", page=index + 1), tr("Delete the page")) == 0:
            place = Place(min(index, len(pages) - 2))
            classroom.rewrite(replace(classroom.lesson, pages=pages[:index] + pages[index + 1 :]), place)
            classroom.go(place)
