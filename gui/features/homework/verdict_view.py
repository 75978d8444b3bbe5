"""One answer's verdict in words, over the list of its wrong cells."""

from PySide6.QtGui import QColor, QFont, QTextCharFormat
from PySide6.QtWidgets import QHeaderView, QTextEdit, QTreeWidget, QTreeWidgetItem, QVBoxLayout, QWidget

from engine.homework.verdict import Verdict
from engine.language import tr
from engine.world.rules import Position, symbol
from engine.world.world import World
from gui.state.studio import Studio
from gui.widgets.layouts import described
from gui.words import holding_text, place_name

MOST_LISTED = 200


def plain_list(name: str, tip: str, *columns: str) -> QTreeWidget:
    """Its first column takes the room that the others leave."""
    tree: QTreeWidget = described(QTreeWidget(), name, tip)
    tree.setRootIsDecorated(False)
    tree.setHeaderLabels(columns)
    tree.header().setStretchLastSection(False)
    tree.header().setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
    tree.header().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
    return tree


class VerdictView(QWidget):
    def __init__(self, studio: Studio) -> None:
        super().__init__()
        self._studio = studio
        self._positions: list[Position] = []
        self.words: QTextEdit = described(QTextEdit(readOnly=True, tabChangesFocus=True), tr("Verdict"))
        self.words.setMinimumHeight(60)
        columns = tr("Wrong cell"), tr("Given"), tr("Expected")
        self.cells = plain_list(
            tr("Wrong cells"), tr("The largest errors first. Choose one to see it on the grid."), *columns
        )
        self.cells.setMinimumHeight(60)
        self.cells.currentItemChanged.connect(self._point_at)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(self.words, 3)
        layout.addWidget(self.cells, 2)

    def say(self, headline: str, colour: str, *sentences: str, bold: bool = True) -> None:
        self.cells.clear()
        self.cells.hide()
        self.words.clear()
        cursor = self.words.textCursor()
        strong = QTextCharFormat()
        plain = QTextCharFormat()
        strong.setForeground(QColor(colour))
        strong.setFontWeight(QFont.Weight.Bold if bold else QFont.Weight.Normal)
        spaced = cursor.blockFormat()
        spaced.setTopMargin(4)
        cursor.insertText(headline, strong)
        for sentence in filter(None, sentences):
            cursor.insertBlock(spaced, plain)
            cursor.insertText(sentence)
        self.words.verticalScrollBar().setValue(0)

    def show_verdict(self, verdict: Verdict) -> None:
        theme = self._studio.theme
        error = verdict.error_sentence(_place(verdict.world, verdict.worst))
        self.say(
            verdict.headline,
            theme.good if verdict.is_right else theme.warning,
            *verdict.mistakes,
            error,
            *verdict.notes,
        )
        differences = verdict.differences(MOST_LISTED)
        self._positions = [difference.position for difference in differences]
        for state, _, action, given, expected in differences:
            where = f"{_place(verdict.world, state)} {symbol(action or '')}".strip()
            self.cells.addTopLevelItem(QTreeWidgetItem([where, given.replace("-", "−"), expected.replace("-", "−")]))
        self.cells.setVisible(bool(differences))

    def _point_at(self, item: QTreeWidgetItem | None) -> None:
        if item is not None and (index := self.cells.indexOfTopLevelItem(item)) >= 0:
            self._studio.display.light_up(self._positions[index])


def _place(world: World, state: int) -> str:
    place = place_name(world.position(state))
    return f"{place} ({holding_text(world, world.held_in(state))})" if world.items else place
