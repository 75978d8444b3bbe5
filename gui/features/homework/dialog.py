"""The dialog. It lies over the side panel, so that the grid stays in sight and can still be edited."""

from pathlib import Path

from PySide6.QtCore import QMimeData, QSignalBlocker, Signal
from PySide6.QtGui import QColor, QDragEnterEvent, QDropEvent, QShowEvent
from PySide6.QtWidgets import (
    QDialog,
    QFileDialog,
    QPlainTextEdit,
    QPushButton,
    QScrollArea,
    QStackedWidget,
    QTabWidget,
    QTreeWidgetItem,
    QVBoxLayout,
    QWidget,
)

from engine.errors import InputError
from engine.files.atomic import refuse_overwriting
from engine.homework.checker import answer_text
from engine.homework.verdict import save_marks, tally
from engine.language import later, tr
from gui.features.homework.checks import AnswerChecks
from gui.features.homework.question_form import QuestionForm
from gui.features.homework.verdict_view import VerdictView, plain_list
from gui.state.studio import Studio
from gui.widgets.forms import path_to_save
from gui.widgets.layouts import described, row, text_label
from gui.widgets.messages import ask, refusals_shown
from gui.widgets.settings_form import check_box
from gui.window.saving import suggested_path

# Longer texts make the editor slow, and are checked as files.
MOST_EDITED = 200_000
_RESULTS = {"right": later("correct"), "wrong": later("incorrect"), "unreadable": later("unreadable")}
_TITLE_BAR = 30
_PATTERNS = "*.csv *.xlsx *.npy *.npz *.tsv *.txt *.json *.md *.tex *.out *.log"


def _files_in(data: QMimeData) -> list[Path]:
    return [Path(url.toLocalFile()) for url in data.urls() if url.isLocalFile()]


class Editor(QPlainTextEdit):
    got_files = Signal(list)

    def __init__(self) -> None:
        super().__init__(tabChangesFocus=True, lineWrapMode=QPlainTextEdit.LineWrapMode.NoWrap, tabStopDistance=52)
        font = self.font()
        font.setWordSpacing(5)  # Spaces often divide the entries.
        self.setFont(font)
        described(self, tr("Your table"), tr("A grid like the map, or a list of the states in reading order."))
        self.setPlaceholderText(tr("Paste or type a table here: cells from a spreadsheet, CSV, or a printed array."))

    def insertFromMimeData(self, source: QMimeData) -> None:
        if paths := _files_in(source):
            self.got_files.emit(paths)
        elif len(source.text()) > MOST_EDITED:
            ask(self, tr("That is too long to paste. Save it as a file, and open that."))
        else:
            super().insertFromMimeData(source)


class CheckDialog(QDialog):
    def __init__(self, parent: QWidget, studio: Studio, checks: AnswerChecks, over: QWidget, equation: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle(tr("Check an answer"))
        self.setAcceptDrops(True)
        self._studio, self.checks = studio, checks
        self.editor = Editor()
        self.editor.setPlainText(checks.text)
        columns = tr("File"), tr("Result"), tr("Wrong cells")
        self.files = plain_list(tr("Answer files"), tr("Choose a file to see its verdict."), *columns)
        self.form = QuestionForm(checks)
        self.verdict = VerdictView(studio)
        self.on_grid = check_box(
            tr("Show the answer on the grid"), tr("In place of the run's values, while this is open.")
        )
        self.tally = text_label()
        self.tabs = QTabWidget(documentMode=True)
        self.tabs.addTab(self.verdict, tr("Verdict"))
        area = QScrollArea(widgetResizable=True)
        area.setFrameShape(QScrollArea.Shape.NoFrame)
        area.setWidget(equation)
        self.tabs.addTab(area, tr("Equation"))
        self._lay_out()
        self.editor.textChanged.connect(self._on_typed)
        self.editor.got_files.connect(self.take_files)
        self.files.currentItemChanged.connect(self._on_chosen)
        self.tabs.currentChanged.connect(self._point)
        self.on_grid.clicked.connect(checks.show_answer)
        checks.changed.connect(self._refresh)
        checks.job.progressed.connect(self._show_progress)
        self._place(parent, over)

    def _lay_out(self) -> None:
        def button(text: str, tip: str) -> QPushButton:
            item: QPushButton = described(QPushButton(text, autoDefault=False), text, tip)
            return item

        opener = button(tr("Open files…"), tr("One answer, or a whole class's at once."))
        clearer = button(tr("Clear"), tr("Start again with an empty table."))
        self.saver = button(tr("Save as CSV…"), tr("One row for each file, with its result."))
        closer = button(tr("Close"), tr("Close, and take the marks off the grid."))
        opener.clicked.connect(self._open)
        clearer.clicked.connect(self._clear)
        self.saver.clicked.connect(self._save)
        closer.clicked.connect(self.reject)
        self._answers = QStackedWidget()
        self._answers.addWidget(self.editor)
        self._answers.addWidget(self.files)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(8, 8, 8, 8)
        layout.addLayout(row(opener, clearer, None, self.saver))
        layout.addWidget(self._answers, 3)
        layout.addWidget(self.tally)
        layout.addWidget(self.form)
        layout.addWidget(self.tabs, 6)
        layout.addLayout(row(self.on_grid, None, closer))
        self.editor.setFocus()

    def _point(self) -> None:
        """The equation is of the cell that is clicked, so a click must not paint."""
        self._studio.paint.take_tool("select")

    def _place(self, window: QWidget, over: QWidget) -> None:
        frame = window.geometry()
        width = max(over.width() if over.isVisible() else 0, 350, self.minimumSizeHint().width())
        top = frame.top() + _TITLE_BAR
        self.setGeometry(frame.right() + 1 - width, top, width, min(frame.bottom() - top - _TITLE_BAR, 800))

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        if not event.spontaneous():
            self.checks.set_open(True)

    def done(self, result: int) -> None:
        self.checks.set_open(False)
        super().done(result)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(bool(_files_in(event.mimeData())))

    def dropEvent(self, event: QDropEvent) -> None:
        self.take_files(_files_in(event.mimeData()))

    def take_files(self, paths: list[Path]) -> None:
        """A single short answer goes into the editor, where it can be corrected."""
        try:
            text = answer_text(paths[0], self._studio.session.world) if len(paths) == 1 else ""
        except InputError:
            text = ""  # The list of files gives the cause.
        if 0 < len(text) <= MOST_EDITED:
            self._replace_text(text)
        else:
            self.checks.set_files(sorted(paths))

    def _replace_text(self, text: str) -> None:
        """As one step that Undo takes back."""
        self.editor.selectAll()
        self.editor.insertPlainText(text)
        self.editor.moveCursor(self.editor.textCursor().MoveOperation.Start)
        self._on_typed()
        self.editor.setFocus()

    def _on_typed(self) -> None:
        self.checks.set_text(self.editor.toPlainText())

    def _clear(self) -> None:
        self._replace_text("")

    def _open(self) -> None:
        folder = self.checks.paths[0].parent if self.checks.paths else suggested_path(self._studio, ".csv").parent
        kinds = f"{tr('Tables')} ({_PATTERNS});;{tr('All files')} (*)"
        if names := QFileDialog.getOpenFileNames(self, tr("Open answers"), str(folder), kinds)[0]:
            self.take_files([Path(name) for name in names])

    def _save(self) -> None:
        marked, paths = self.checks.marked, self.checks.paths
        if path := path_to_save(self, tr("Save the results"), paths[0].with_name("results.csv"), {".csv": "CSV"}):
            with refusals_shown(self):
                for source in (self._studio.session.document.source, *paths):
                    refuse_overwriting(path, source)
                save_marks(marked, path)
                self._studio.said.emit(tr("Wrote {path}.", path=path))

    def _refresh(self) -> None:
        checks = self.checks
        self._answers.setCurrentWidget(self.files if checks.paths else self.editor)
        self.on_grid.setChecked(checks.shows_answer)
        self.saver.setVisible(bool(checks.paths))
        self.saver.setEnabled(bool(checks.marked))
        self.tally.setVisible(bool(checks.paths))
        self.tally.setText(tally(checks.marked) if checks.marked else "")
        with QSignalBlocker(self.files):
            self._list_files()
        self._show_verdict()

    def _list_files(self) -> None:
        checks = self.checks
        theme = self._studio.theme
        self.files.clear()
        items = [QTreeWidgetItem([path.name]) for path in checks.paths]
        for item, file in zip(items, checks.marked, strict=False):
            item.setText(1, tr(_RESULTS[file.result]))
            item.setForeground(1, QColor(theme.good if file.result == "right" else theme.warning))
            item.setText(2, f"{file.verdict.wrong.sum():,}" if file.verdict else "")
        self.files.addTopLevelItems(items)
        if items:
            self.files.setCurrentItem(items[checks.chosen])

    def _on_chosen(self, item: QTreeWidgetItem | None) -> None:
        if item is not None:
            self.checks.choose(self.files.indexOfTopLevelItem(item))
            self._show_verdict()

    def _show_verdict(self) -> None:
        checks = self.checks
        theme = self._studio.theme
        current = self.checks.current
        if current and current.verdict:
            self.verdict.show_verdict(current.verdict)
        elif problem := current.problem if current else checks.problem:
            self.verdict.say(tr("This cannot be checked."), theme.warning, problem)
        else:
            waiting = tr("The verdict appears here, and wrong cells get a red frame on the grid.")
            self.verdict.say(f"{tr('Checking')}…" if checks.is_busy else waiting, theme.faint, bold=False)

    def _show_progress(self, share: float) -> None:
        self.tally.setText(f"{tr('Checking')}… {share:.0%}")
