"""A long list in groups, which typing narrows."""

from collections.abc import Mapping

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QKeyEvent, QStandardItemModel
from PySide6.QtWidgets import QBoxLayout, QLineEdit, QListView

from engine.language import tr
from gui.widgets.controls import Choice
from gui.widgets.layouts import described
from gui.widgets.theme import font_of

_ROWS = 24


class SearchChoice(Choice):
    def __init__(self, name: str) -> None:
        super().__init__(name, {})
        self._group_of: list[int] = []  # for each row, its heading's
        self._rows = QListView()
        self.setView(self._rows)
        self.setMaxVisibleItems(_ROWS)
        self.setStyleSheet("QComboBox {combobox-popup: 0}")  # With a scroll bar, and below the box.
        self.search = described(QLineEdit(placeholderText=tr("Type to search")), tr("Type to search"))
        self.search.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.search.setFont(font_of(13))
        self.search.textChanged.connect(self._narrow)
        popup = self._rows.parentWidget()
        layout = popup and popup.layout()
        assert isinstance(layout, QBoxLayout)
        layout.insertWidget(0, self.search)
        self._rows.installEventFilter(self)

    def set_groups(self, groups: Mapping[str, Mapping[str, str]]) -> None:
        """Each heading with its options."""
        options: dict[object, str] = {}
        self._group_of = []
        for heading, members in groups.items():
            self._group_of += [len(options)] * (len(members) + 1)
            options[heading,] = heading
            options.update((key, f"  {text}") for key, text in members.items())
        self.set_options(options)
        model = self.model()
        assert isinstance(model, QStandardItemModel)
        for row in set(self._group_of):
            model.item(row).setEnabled(False)
            model.item(row).setFont(font_of(12, bold=True))

    def showPopup(self) -> None:
        self.search.clear()
        super().showPopup()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if watched is self._rows and isinstance(event, QKeyEvent) and event.type() == QEvent.Type.KeyPress:
            if event.key() == Qt.Key.Key_Backspace:
                self.search.backspace()
                return True
            if event.text() and event.text().isprintable():
                self.search.insert(event.text())
                return True
        return super().eventFilter(watched, event)

    def _narrow(self, typed: str) -> None:
        """Every word must be in an option's text, its key or its heading."""
        words = typed.lower().split()
        texts = (
            f"{self.itemText(row)} {self._keys[row]} {self.itemText(group)}".lower()
            for row, group in enumerate(self._group_of)
        )
        found = [
            row for row, text in enumerate(texts) if row != self._group_of[row] and all(word in text for word in words)
        ]
        shown = {*found, *(self._group_of[row] for row in found)}
        for row in range(self.count()):
            self._rows.setRowHidden(row, row not in shown)
        if words:
            named = [row for row in found if self._keys[row].startswith(words[0])] or found or [-1]
            self._rows.setCurrentIndex(self.model().index(named[0], 0))
