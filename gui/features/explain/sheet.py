"""Lines of working, each with a label, a calculation and its result. Only the visible ones are drawn."""

from collections.abc import Sequence
from typing import NamedTuple

from PySide6.QtCore import (
    QEvent,
    QModelIndex,
    QPersistentModelIndex,
    QRect,
    QRectF,
    QSize,
    QStringListModel,
    Qt,
    Signal,
)
from PySide6.QtGui import QColor, QFont, QFontMetrics, QMouseEvent, QPainter
from PySide6.QtWidgets import QFrame, QListView, QSizePolicy, QStyle, QStyledItemDelegate, QStyleOptionViewItem

from engine.world.rules import Position

Index = QModelIndex | QPersistentModelIndex
_Align = Qt.AlignmentFlag
_WRAPPED = int(Qt.TextFlag.TextWordWrap) | int(_Align.AlignVCenter)


class Row(NamedTuple):
    label: str = ""
    text: str = ""
    result: str = ""  # if it begins with "=", the text is set against it
    cell: Position | None = None  # lit up while the row is pointed at
    indent: int = 0
    strong: bool = False  # a bold label and result
    marked: bool = False
    quiet: bool = False
    ruled: bool = False  # begins a group
    wraps: bool = False  # other rows keep to one line, and shrink to fit
    columns: tuple[str, ...] = ()  # in place of text and result, for a table

    def __str__(self) -> str:
        return " ".join(part for part in (self.label, self.text, self.result, *self.columns) if part)


def note(text: str, ruled: bool = False) -> Row:
    return Row(text=text, quiet=True, wraps=True, ruled=ruled)


def blend(back: QColor, front: QColor, share: float) -> QColor:
    mixed = (b + share * (f - b) for b, f in zip(_channels(back), _channels(front), strict=True))
    return QColor(*map(round, mixed))


def _channels(colour: QColor) -> tuple[int, int, int]:
    return colour.red(), colour.green(), colour.blue()


class Sheet(QListView):
    pointed = Signal(object)  # a Position, or None

    def __init__(self, name: str) -> None:
        super().__init__()
        self.rows: list[Row] = []
        self.heights: list[int] = []
        self._pointed: Position | None = None
        self._pointed_row = -1
        self._texts = QStringListModel(self)  # for screen readers
        self.setModel(self._texts)
        self.setItemDelegate(_RowPainter(self))
        self.setAccessibleName(name)
        self.setMouseTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)  # A click must leave the arrow keys to the run.
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setEditTriggers(QListView.EditTrigger.NoEditTriggers)
        self.setVerticalScrollMode(QListView.ScrollMode.ScrollPerPixel)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)

    def show_rows(self, rows: Sequence[Row]) -> None:
        """Keeps the scroll position and the current row."""
        old = self.rows
        self.rows = list(rows)
        if old == self.rows:
            return
        # While the numbers run, a row that has needed two lines keeps them, or all below it would jitter.
        alike = [(row.wraps, row.ruled) for row in old] == [(row.wraps, row.ruled) for row in rows]
        self._measure(self.heights if alike else [])
        if len(rows) > len(old):
            self._texts.insertRows(len(old), len(rows) - len(old))
        elif len(rows) < len(old):
            self._texts.removeRows(len(rows), len(old) - len(rows))
        for index, row in enumerate(rows):
            if index >= len(old) or row != old[index]:
                self._texts.setData(self._texts.index(index), str(row))
        self.viewport().update()
        self._point_at(self._pointed_row)

    def _measure(self, at_least: Sequence[int] = ()) -> None:
        line = self.fontMetrics().height()
        heights = [
            (self._wrapped_height(row) if row.wraps else line) + line // (2 if row.ruled else 4) for row in self.rows
        ]
        heights = list(map(max, heights, at_least, strict=False)) or heights
        if heights != self.heights:
            self.heights = heights
            self.scheduleDelayedItemsLayout()

    def _wrapped_height(self, row: Row) -> int:
        left, right = self.text_span(row, QFontMetrics(self.font_of(row)))
        return self.fontMetrics().boundingRect(QRect(0, 0, right - left, 0), _WRAPPED, row.text).height()

    def font_of(self, row: Row) -> QFont:
        font = self.font()
        font.setBold(row.strong)
        return font

    def text_span(self, row: Row, metrics: QFontMetrics) -> tuple[int, int]:
        """Where a row's text lies, between its label and its result."""
        gap = self.gap()
        left = (
            gap + row.indent * 2 * gap + (max(metrics.horizontalAdvance(row.label) + gap, 5 * gap) if row.label else 0)
        )
        right = self.viewport().width() - gap - (metrics.horizontalAdvance(row.result) + gap if row.result else 0)
        return left, max(right, left + gap)

    def gap(self) -> int:
        return self.fontMetrics().height() // 3 + 1

    def _point_at(self, row: int) -> None:
        self._pointed_row = row
        cell = self.rows[row].cell if 0 <= row < len(self.rows) else None
        if cell != self._pointed:
            self._pointed = cell
            self.pointed.emit(cell)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        super().mouseMoveEvent(event)
        self._point_at(self.indexAt(event.position().toPoint()).row())

    def currentChanged(self, current: Index, previous: Index) -> None:
        super().currentChanged(current, previous)
        if self.hasFocus():
            self._point_at(current.row())

    def event(self, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.Leave, QEvent.Type.FocusOut, QEvent.Type.Hide):
            self._point_at(-1)
        elif event.type() == QEvent.Type.FontChange:
            self._measure()
        return super().event(event)

    def viewportEvent(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize:
            self._measure()
        return super().viewportEvent(event)


class _RowPainter(QStyledItemDelegate):
    def __init__(self, sheet: Sheet) -> None:
        super().__init__(sheet)
        self._sheet = sheet

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        heights = self._sheet.heights
        return QSize(0, heights[index.row()] if index.row() < len(heights) else 0)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        sheet = self._sheet
        box = option.rect
        row = sheet.rows[index.row()]
        palette = sheet.palette()
        gap = sheet.gap()
        back = palette.base().color()
        ink = palette.text().color()
        accent = palette.highlight().color()
        painter.save()
        if row.marked:
            painter.fillRect(box, blend(back, accent, 0.22))
            painter.fillRect(box.left(), box.top(), gap // 2, box.height(), accent)
        if row.ruled:
            painter.fillRect(box.left(), box.top(), box.width(), 1, blend(back, ink, 0.18))
        hovered = row.cell is not None and option.state & QStyle.StateFlag.State_MouseOver
        if hovered or option.state & QStyle.StateFlag.State_HasFocus:
            painter.setPen(accent)
            painter.drawRect(box.adjusted(0, 0, -1, -1))

        painter.setFont(sheet.font_of(row))
        painter.setPen(blend(back, ink, 0.72) if row.quiet else ink)
        metrics = painter.fontMetrics()
        inner = box.adjusted(gap + row.indent * 2 * gap, 0, -gap, 0)
        painter.drawText(inner, _Align.AlignVCenter, row.label)
        painter.drawText(inner, _Align.AlignVCenter | _Align.AlignRight, row.result)
        for place, text in enumerate(reversed(row.columns)):
            column = inner.adjusted(0, 0, -place * box.width() // 4, 0)
            painter.drawText(column, _Align.AlignVCenter | _Align.AlignRight, text)
        left, right = sheet.text_span(row, metrics)
        painter.setFont(sheet.font())
        shrink = 1.0 if row.wraps else min(1.0, (right - left) / (sheet.fontMetrics().horizontalAdvance(row.text) + 1))
        painter.translate(left, box.top())
        painter.scale(shrink, shrink)
        room = QRectF(0, 0, (right - left) / shrink, box.height() / shrink)
        side = _Align.AlignRight if row.result.startswith("=") else _Align.AlignLeft
        painter.drawText(room, int(side) | (_WRAPPED if row.wraps else int(_Align.AlignVCenter)), row.text)
        painter.restore()
