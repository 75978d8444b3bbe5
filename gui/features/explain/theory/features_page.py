"""A linear method's maps, small and side by side. A click puts one on the grid."""

from collections.abc import Sequence
from functools import partial

import numpy as np
from PySide6.QtCore import QRect, QSize, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QAbstractButton, QGridLayout, QPushButton, QSizePolicy

from engine.algorithms.core.algorithm import Map
from engine.arrays import Floats
from engine.language import tr
from engine.runs.snapshot import Snapshot
from gui.canvas.colours import Scale, image_of_pixels, packed
from gui.panels.page import Page
from gui.state.studio import Studio
from gui.widgets.layouts import described, text_label
from gui.widgets.numbers import number
from gui.widgets.pens import pen
from gui.widgets.theme import Theme, font_of

_COLUMNS = 3
_PICTURE_LINES = 4  # its height, in lines of type
_CENTRED = Qt.AlignmentFlag.AlignHCenter | Qt.AlignmentFlag.AlignTop | Qt.TextFlag.TextWordWrap


def _levels(grids: Sequence[Floats]) -> tuple[float, float]:
    numbers = np.concatenate([grid[np.isfinite(grid)] for grid in grids])
    return (float(numbers.min()), float(numbers.max())) if numbers.size else (0.0, 0.0)


class Thumbnail(QAbstractButton):
    def __init__(self, theme: Theme) -> None:
        super().__init__(checkable=True)
        self._theme = theme
        self._pixels = np.zeros((1, 1), np.uint32)
        self.name = self.figure = ""
        self._title_lines = 1
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)

    def show_map(self, shown: Map, grid: Floats, levels: tuple[float, float]) -> None:
        self.name = shown.name
        low, high = (number(each, 3) for each in _levels([grid]))
        self.figure = (
            " … ".join(dict.fromkeys((low, high))) if shown.weight is None else f"w = {number(shown.weight, 3)}"
        )
        if self.text() != shown.title:
            self.setText(shown.title)
            described(self, shown.title)
            self._title_lines = 2 if shown.weight is None else 1
            self.updateGeometry()
        self._pixels = np.where(
            np.isnan(grid), packed(self._theme.wall), Scale.over(self._theme, levels).pixels(grid)
        ).astype(np.uint32)
        self.update()

    def sizeHint(self) -> QSize:
        return QSize(0, self.fontMetrics().lineSpacing() * (_PICTURE_LINES + self._title_lines + 1) + 10)

    def paintEvent(self, event: QPaintEvent) -> None:
        line = self.fontMetrics().lineSpacing()
        rows, columns = self._pixels.shape
        picture = QRect(0, 0, 0, 0)
        picture.setSize(
            QSize(columns, rows)
            .scaled(self.width() - 8, _PICTURE_LINES * line, Qt.AspectRatioMode.KeepAspectRatio)
            .expandedTo(QSize(6, 6))
        )
        picture.moveCenter(QRect(0, 4, self.width(), _PICTURE_LINES * line).center())
        below = self.rect().adjusted(0, _PICTURE_LINES * line + 8, 0, 0)
        with QPainter(self) as painter:
            painter.drawImage(picture, image_of_pixels(self._pixels))
            is_marked = self.isChecked() or self.hasFocus()
            painter.setPen(pen(self._theme.accent, 3) if is_marked else pen(self._theme.faint, 1))
            painter.drawRect(picture)
            painter.setPen(QColor(self._theme.faint))
            painter.drawText(below.adjusted(0, line, 0, 0), _CENTRED, self.text())
            room = min((self.width() - 4) / max(self.fontMetrics().horizontalAdvance(self.figure), 1), 1)
            painter.setFont(font_of(int(self.fontInfo().pixelSize() * room)))
            painter.setPen(QColor(self._theme.text))
            painter.drawText(below, Qt.AlignmentFlag.AlignHCenter, self.figure)


class FeaturesPage(Page):
    def __init__(self, studio: Studio) -> None:
        super().__init__(studio)
        self.thumbnails: list[Thumbnail] = []
        self.words = text_label(faint=True)
        self.start = described(QPushButton(tr("Run TD-Linear")), tr("Run TD-Linear"))
        self.start.clicked.connect(self._start)
        self._places: list[int] = []
        self._grid = QGridLayout()
        self._grid.setSpacing(2)
        for index in range(_COLUMNS):
            self._grid.setColumnStretch(index, 1)
        self.column.addLayout(self._grid)
        self.column.addWidget(self.words)
        self.column.addWidget(self.start)
        self.column.addStretch()

    def _start(self) -> None:
        self.studio.display.set_view(source="run")
        self.studio.runner.choose("td-linear")

    def _put_on_grid(self, thumbnail: Thumbnail) -> None:
        self.studio.display.set_view(map=thumbnail.name, heat="values")
        self.refresh()

    def refresh(self) -> None:
        snapshot = self.studio.session.snapshot
        if snapshot is None and not self.studio.runner.problem:
            return
        maps = snapshot.maps if snapshot else ()
        if not maps and self.studio.runner.is_behind:
            return
        self.start.setVisible(not maps)
        hint = tr(
            "Click a map to see it on the grid. The estimates are the sum of the features, each times its weight w."
        )
        self.words.setText(hint if maps else tr("A linear method's features, weights and fixed point appear here."))
        self._lay_out(maps)
        if snapshot and maps:
            self._show(snapshot)

    def _lay_out(self, maps: Sequence[Map]) -> None:
        """The features begin a row of their own."""
        others = sum(each.weight is None for each in maps)
        places = [index + (index >= others) * (-others % _COLUMNS) for index in range(len(maps))]
        if places == self._places:
            return
        self._places = places
        for thumbnail in self.thumbnails:
            self._grid.removeWidget(thumbnail)
            thumbnail.hide()
            thumbnail.deleteLater()
        self.thumbnails = [Thumbnail(self.studio.theme) for _ in maps]
        for thumbnail, place in zip(self.thumbnails, places, strict=True):
            thumbnail.clicked.connect(partial(self._put_on_grid, thumbnail))
            self._grid.addWidget(thumbnail, *divmod(place, _COLUMNS))

    def _show(self, snapshot: Snapshot) -> None:
        grids = [snapshot.grid(np.where(snapshot.mdp.is_state, each.values, np.nan)) for each in snapshot.maps]
        shared = _levels([grid for grid, each in zip(grids, snapshot.maps, strict=True) if each.is_like_values])
        for thumbnail, each, grid in zip(self.thumbnails, snapshot.maps, grids, strict=True):
            thumbnail.show_map(each, grid, shared if each.is_like_values else _levels([grid]))
            thumbnail.setChecked(each.name == (snapshot.map.name if snapshot.map else ""))
