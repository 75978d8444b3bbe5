"""The page being read, above the grid: what to look at, the question, and the answer once it is revealed."""

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QColor, QPalette, QResizeEvent
from PySide6.QtWidgets import QFrame, QHBoxLayout, QScrollArea, QSizePolicy, QStackedLayout, QVBoxLayout, QWidget

from engine.language import tr
from engine.lessons.lesson import Place, spoken
from gui.features.lessons.classroom import Classroom
from gui.features.lessons.controls import page_names, tool
from gui.state.studio import Studio
from gui.widgets.controls import Choice
from gui.widgets.layouts import column, row, text_label
from gui.widgets.theme import font_of

_TYPE = 14
_LINES_ON_A_PROJECTOR = 36
# A longer text scrolls, so that the grid stays the largest thing.
_MOST_OF_THE_WINDOW = 0.3


class _Words(QScrollArea):
    """As tall as its text, within a limit."""

    def __init__(self, content: QWidget) -> None:
        super().__init__(widgetResizable=True)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self._content = content
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setAccessibleName(tr("The page's text"))
        self.setWidget(content)

    def fit(self) -> None:
        limit = int(self.window().height() * _MOST_OF_THE_WINDOW)
        self.setFixedHeight(min(max(self._content.heightForWidth(self.width()), 0), limit))

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self.fit()


class LessonBar(QWidget):
    turned = Signal(int)
    compared = Signal(str)  # with the key of a ready-made comparison
    left = Signal()

    def __init__(self, studio: Studio, classroom: Classroom) -> None:
        super().__init__()
        self._studio, self._classroom = studio, classroom
        self.title = text_label(wraps=False, faint=True)
        self.title.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.pages = Choice(tr("Page"), {})
        self.pages.setSizeAdjustPolicy(Choice.SizeAdjustPolicy.AdjustToContents)
        self.pages.picked.connect(self._go)
        self.restore = tool(tr("Restore the page"), "restore", classroom.restore, tr("Takes back your changes."))
        self.compare = tool(tr("Compare"), "chart-multiple", self._compare, tr("Opens a ready-made comparison."))
        self.edit = tool(tr("Edit the lesson"), "pencil", lambda: classroom.set_editing(True), has_text=False)
        self.back = tool(tr("Back") + " (PgUp)", "chevron-left", lambda: self.turned.emit(-1), has_text=False)
        self.onward = tool(tr("Next page"), "chevron-right", lambda: self.turned.emit(1), "PgDown")
        self.onward.setAutoRaise(False)
        self.leave = tool(tr("Leave the lesson"), "close", self.left.emit, has_text=False)
        self.text, self.question, self.answer = text_label(), text_label(), text_label()
        self.hint, self.warning = text_label(faint=True), text_label(wraps=False)
        for label, colour in ((self.answer, studio.theme.accent), (self.warning, studio.theme.warning)):
            palette = label.palette()
            palette.setColor(QPalette.ColorRole.WindowText, QColor(colour))
            label.setPalette(palette)
        self.warning.setText(tr("Changed: the numbers may differ"))
        self._lay_out()
        for signal in (classroom.changed, studio.display.presenting_changed):
            signal.connect(self._refresh)
        for signal in (studio.session.world_changed, studio.runner.chosen):
            signal.connect(self._show_straying)
        self._refresh()

    def _lay_out(self) -> None:
        asking = QVBoxLayout()
        asking.setSpacing(3)
        asking.addWidget(self.text)
        asking.addWidget(self.question)
        asking.addStretch()
        # The hidden answer keeps its room, so that revealing it does not move the grid.
        self._reply = QWidget()
        self._replies = QStackedLayout()
        self._reply.setLayout(self._replies)
        for label in (self.hint, self.answer):
            label.setAlignment(Qt.AlignmentFlag.AlignTop)
            self._replies.addWidget(label)
        content = QWidget()
        columns = QHBoxLayout(content)
        columns.setSpacing(20)
        columns.setContentsMargins(2, 0, 2, 0)
        columns.addLayout(asking, 3)
        columns.addWidget(self._reply, 2)
        self.words = _Words(content)
        buttons = self.restore, self.compare, self.edit, self.back, self.onward, self.leave
        head = row(self.pages, self.title, self.warning, *buttons, spacing=6)
        head.setStretchFactor(self.title, 1)
        layout = column(self, 3)
        layout.setContentsMargins(6, 4, 4, 0)
        layout.addLayout(head)
        layout.addWidget(self.words)
        layout.addWidget(QFrame(frameShape=QFrame.Shape.HLine, frameShadow=QFrame.Shadow.Sunken))

    def minimumSizeHint(self) -> QSize:
        """A long title must not widen the window."""
        return QSize(0, super().minimumSizeHint().height())

    def _go(self, page: int) -> None:
        self._classroom.go(Place(page))

    def _compare(self) -> None:
        self.compared.emit(self._classroom.page.comparison)

    def _refresh(self) -> None:
        classroom = self._classroom
        is_presenting = self._studio.display.is_presenting
        if not classroom.is_open:
            return
        page, place = classroom.page, classroom.place
        size = self.screen().size().height() / _LINES_ON_A_PROJECTOR if is_presenting else _TYPE
        for widget in (self.text, self.answer, self.hint, self.title, self.warning, self.question, self.pages):
            widget.setFont(font_of(size, bold=widget in (self.question, self.pages)))
        self.pages.set_options(page_names(classroom.lesson))
        self.pages.show_value(place.page)
        for label, words in ((self.text, page.text), (self.question, page.question), (self.answer, page.answer)):
            label.setText(spoken(words))
        self.hint.setText(tr("Make your prediction. PageDown then shows the answer."))
        self._reply.setVisible(page.has_answer)
        self._replies.setCurrentWidget(self.answer if place.revealed else self.hint)
        self.compare.setVisible(bool(page.comparison) and (place.revealed or not page.has_answer))
        for button in (self.edit, self.back, self.leave):
            button.setHidden(is_presenting)
        self.back.setEnabled(bool(classroom.lesson.before(place) or classroom.neighbour(-1)))
        self.onward.setEnabled(bool(classroom.lesson.after(place) or classroom.neighbour(1)))
        self.onward.setText(self._next_step())
        self.onward.setAccessibleName(self.onward.text())
        self._show_straying()
        self.words.fit()

    def _next_step(self) -> str:
        classroom = self._classroom
        place = classroom.place
        following = classroom.lesson.after(classroom.place)
        if following is None:
            return tr("Next lesson") if classroom.neighbour(1) else tr("The end")
        if following.page != place.page:
            return tr("Next page")
        if following.steps:
            return tr("Step {step} of {count}", step=following.steps, count=classroom.page.steps.count)
        return tr("Show the answer")

    def _show_straying(self) -> None:
        has_strayed = self._classroom.is_open and self._classroom.has_strayed
        self.title.setText("" if has_strayed else spoken(self._classroom.lesson.title))
        self.warning.setVisible(has_strayed)
        self.restore.setVisible(has_strayed)
