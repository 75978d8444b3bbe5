"""A table from a book's sections and figures to the pages of the course."""

from PySide6.QtWidgets import QHeaderView, QLineEdit, QTreeWidget, QTreeWidgetItem, QWidget

from engine.language import tr
from engine.lessons.books import Reference, books
from engine.lessons.lesson import spoken
from gui.widgets.controls import Choice
from gui.widgets.forms import FormDialog
from gui.widgets.layouts import described, row


class BookTable(FormDialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent, tr("Lessons by the book"), tr("Open"))
        self.book = Choice(tr("Source"), {book: tr(book) for book in books()})
        self.search = described(QLineEdit(placeholderText=tr("Search"), clearButtonEnabled=True), tr("Search"))
        self.table = QTreeWidget()
        self.table.setRootIsDecorated(False)
        self.table.setAccessibleName(self.windowTitle())
        self.table.setHeaderLabels([tr("In the book"), tr("Lesson"), tr("Page")])
        self.table.header().setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        self._shown: list[Reference] = []
        self.rows.addRow(row(self.book, self.search))
        self.rows.addRow(self.table)
        self.resize(860, 560)
        self.book.picked.connect(self._fill)
        self.search.textChanged.connect(self._fill)
        self.table.itemDoubleClicked.connect(self.accept)
        self._fill()
        self.search.setFocus()

    @property
    def chosen(self) -> Reference:
        return self._shown[self.table.currentIndex().row()]

    def _fill(self) -> None:
        words = self.search.text().casefold().split()
        self.table.clear()
        self._shown = []
        for each in books()[self.book.value]:
            lesson = f"{each.lesson}. {spoken(each.listed.title)}"
            page = f"{each.page}. {spoken(each.listed.pages[each.page - 1])}"
            if all(word in f"{each.name} {lesson} {page}".casefold() for word in words):
                self._shown.append(each)
                QTreeWidgetItem(self.table, [each.name, lesson, page])
        self.table.setCurrentIndex(self.table.model().index(0, 0))
        self.ok.setEnabled(bool(self._shown))
