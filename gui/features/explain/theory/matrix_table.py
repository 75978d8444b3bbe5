"""Vectors and a matrix side by side, with their numbers. The vectors stay in sight while the matrix scrolls."""

from typing import Any

import numpy as np
from PySide6.QtCore import QAbstractTableModel, QEvent, QModelIndex, Qt, Signal
from PySide6.QtWidgets import QHBoxLayout, QHeaderView, QTableView, QWidget

from engine.arrays import Floats
from engine.language import tr
from gui.features.explain.notation import number
from gui.features.explain.sheet import Index, blend

_Role = Qt.ItemDataRole
_TOP = QModelIndex()


class _Numbers(QAbstractTableModel):
    def __init__(self, table: QTableView) -> None:
        super().__init__(table)
        self._table = table
        self.entries: Floats = np.empty((0, 0))
        self.names: dict[Qt.Orientation, list[str]] = {}
        self.lit: int | None = None

    def fill(self, entries: Floats, rows: list[str], columns: list[str]) -> None:
        self.beginResetModel()
        self.entries = entries
        self.names = {Qt.Orientation.Vertical: rows, Qt.Orientation.Horizontal: columns}
        self.endResetModel()

    def rowCount(self, parent: Index = _TOP) -> int:
        return int(self.entries.shape[0])

    def columnCount(self, parent: Index = _TOP) -> int:
        return int(self.entries.shape[1])

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _Role.DisplayRole) -> Any:
        return self.names[orientation][section] if role == _Role.DisplayRole else None

    def data(self, index: Index, role: int = _Role.DisplayRole) -> Any:
        if role == _Role.DisplayRole:
            return number(self.entries[index.row(), index.column()])
        if role == _Role.TextAlignmentRole:
            return Qt.AlignmentFlag.AlignCenter
        if role == _Role.ForegroundRole and not self.entries[index.row(), index.column()]:
            return blend(self._table.palette().base().color(), self._table.palette().text().color(), 0.4)
        if role == _Role.BackgroundRole and index.row() == self.lit:
            return blend(self._table.palette().base().color(), self._table.palette().highlight().color(), 0.25)
        return None


class MatrixTable(QWidget):
    pointed = Signal(object)  # a row, or None
    chosen = Signal(int)

    def __init__(self) -> None:
        super().__init__()
        self.vectors, self.matrix = QTableView(), QTableView()
        self._models = {table: _Numbers(table) for table in (self.vectors, self.matrix)}
        layout = QHBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(2)
        for table, model in self._models.items():
            table.setModel(model)
            table.setShowGrid(False)
            table.setFocusPolicy(Qt.FocusPolicy.TabFocus)
            table.setTabKeyNavigation(False)
            table.setMouseTracking(True)
            table.setSelectionMode(QTableView.SelectionMode.NoSelection)
            table.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
            # Both keep the bar, so that their rows stay level.
            table.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
            for header in (table.horizontalHeader(), table.verticalHeader()):
                header.setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
                header.setMinimumSectionSize(1)
            table.entered.connect(lambda index: self.pointed.emit(index.row()))
            table.clicked.connect(self._choose)
            table.selectionModel().currentRowChanged.connect(self._choose)
            layout.addWidget(table)
        self.vectors.setAccessibleName(tr("Values and rewards"))
        self.matrix.setAccessibleName(tr("Matrix"))
        self.vectors.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.matrix.verticalHeader().hide()
        self.vectors.verticalScrollBar().valueChanged.connect(self.matrix.verticalScrollBar().setValue)
        self.matrix.verticalScrollBar().valueChanged.connect(self.vectors.verticalScrollBar().setValue)

    def show_numbers(self, names: list[str], values: Floats, rewards: Floats, matrix: Floats) -> None:
        self._models[self.vectors].fill(np.column_stack([values, rewards]), names, ["v", "r"])
        self._models[self.matrix].fill(matrix, names, names)
        self._fit()

    def light(self, row: int | None, reveal: bool) -> None:
        for table, model in self._models.items():
            model.lit = row
            table.viewport().update()
        if reveal and row is not None and self.isVisibleTo(self.window()):
            model = self._models[self.matrix]
            largest = model.index(row, int(model.entries[row].argmax()))
            self.matrix.scrollTo(largest, QTableView.ScrollHint.PositionAtCenter)

    def _choose(self, index: QModelIndex) -> None:
        if index.isValid():
            self.chosen.emit(index.row())

    def _fit(self) -> None:
        metrics = self.fontMetrics()
        for table, model in self._models.items():
            texts = [max(map(number, np.unique(model.entries).tolist()), key=len, default=""), "s₁₀₀"]
            table.horizontalHeader().setDefaultSectionSize(max(map(metrics.horizontalAdvance, texts)) + 9)
            table.verticalHeader().setDefaultSectionSize(metrics.height() + 3)
        names = self.vectors.verticalHeader().sizeHint().width()
        self.vectors.setFixedWidth(names + self.vectors.horizontalHeader().length() + 2 * self.vectors.frameWidth())

    def event(self, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.Leave, QEvent.Type.Hide):
            self.pointed.emit(None)
        elif event.type() == QEvent.Type.FontChange:
            self._fit()
        return super().event(event)
