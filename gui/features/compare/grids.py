"""The grids side by side, with one camera and one pointer."""

import html
from functools import partial

from PySide6.QtCore import QRectF, QSizeF, Qt, Signal
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPalette, QResizeEvent
from PySide6.QtWidgets import QBoxLayout, QGridLayout, QSizePolicy, QVBoxLayout, QWidget
from superqt import QElidingLabel

from engine.comparisons.contenders import MAX_CONTENDERS
from engine.language import tr
from engine.runs.snapshot import SMALL_WORLD
from engine.world.rules import Position
from gui.canvas.camera import Camera
from gui.canvas.grid_view import GridView
from gui.canvas.picture import place
from gui.canvas.scene import Scene
from gui.features.compare.document import ComparisonDocument
from gui.features.compare.panes import BAR_WIDTH, Pane, columns_for, draw_bars, panes_of
from gui.widgets.controls import Choice
from gui.widgets.layouts import row, text_label
from gui.widgets.numbers import number
from gui.widgets.theme import font_of
from gui.words import place_name, rules_summary, state_name

_RULER, _WORDS_WIDTH = 15, 340


def one_line(faint: bool = False) -> QElidingLabel:
    """Plain text that gives way, and never widens the window."""
    label = QElidingLabel()
    label.setTextFormat(Qt.TextFormat.PlainText)
    label.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
    if faint:
        label.setForegroundRole(QPalette.ColorRole.PlaceholderText)
    return label


class PaneView(QWidget):
    def __init__(self, scene: Scene, camera: Camera) -> None:
        super().__init__()
        self.letter = text_label(wraps=False)
        self.title = one_line()
        self.caption = one_line(faint=True)
        self.choice = Choice(tr("Run in this grid"), {})
        self.choice.setMaximumWidth(_WORDS_WIDTH)
        self.choice.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        for label in (self.letter, self.title):
            label.setFont(font_of(13, bold=True))
        self.letter.setMinimumHeight(24)
        self.letter.setForegroundRole(QPalette.ColorRole.WindowText)
        self.caption.setFont(font_of(12))
        self.grid = GridView(scene, camera)
        self.grid.setMinimumSize(100, 60)
        self.setMinimumWidth(106)  # Or words laid out for a stacked pane would widen the window.
        self.place: int | None = None
        self._words_width = _WORDS_WIDTH
        layout = QVBoxLayout(self)
        layout.setSpacing(0)
        layout.setContentsMargins(6, 2, 0, 2)
        self._header = QVBoxLayout()
        names = row(self.letter, self.title, self.choice, spacing=6)
        for named in (self.title, self.choice):
            names.setStretchFactor(named, 1)
        names.addStretch()
        self._header.addLayout(names, 1)
        self._header.addWidget(self.caption, 1)
        layout.addLayout(self._header)
        layout.addWidget(self.grid, 1)
        self.grid.framed.connect(self._align_header)

    def set_low(self, is_low: bool) -> None:
        """With the caption beside the name, which leaves a grid the height for its numbers."""
        self._header.setDirection(QBoxLayout.Direction.LeftToRight if is_low else QBoxLayout.Direction.TopToBottom)
        self._header.setSpacing(8 if is_low else 0)
        self._words_width = _WORDS_WIDTH + 120 * is_low
        self._align_header()

    def _align_header(self) -> None:
        """Over the whole world as it is fitted, if that leaves the words enough room."""
        left = place(self.grid.scene, QRectF(self.grid.rect())).bounds.left() - _RULER
        self._header.setContentsMargins(max(0, min(round(left), self.width() - self._words_width)), 0, 4, 0)

    def show_pane(self, pane: Pane, can_choose: bool) -> None:
        self.place, palette = pane.grid, self.letter.palette()
        palette.setColor(QPalette.ColorRole.WindowText, QColor(pane.colour))
        self.letter.setPalette(palette)
        self.letter.setText(pane.letter)
        self.title.setVisible(not can_choose)
        self.choice.setVisible(can_choose)
        for label, text in ((self.title, pane.title), (self.caption, pane.caption)):
            if label.text() != text:
                label.setText(text)
                label.setToolTip(f"<qt>{html.escape(text)}</qt>")
        for named in (self.title, self.choice):
            named.setToolTip(f"<qt>{html.escape(pane.title)}<br>{html.escape(rules_summary(pane.scene.world))}</qt>")
        self.grid.setAccessibleName(f"{tr('Grid')} {pane.letter}")
        if pane.scene != self.grid.scene:
            self.grid.show_scene(pane.scene)
            self._align_header()


class _Bars(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.panes: list[Pane] = []
        self.setFixedWidth(BAR_WIDTH)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            draw_bars(painter, self.panes, QRectF(self.rect()))


class Grids(QWidget):
    pointed = Signal(str)  # with what the cell under the pointer holds

    def __init__(self, document: ComparisonDocument) -> None:
        super().__init__()
        self._document = document
        self.camera = Camera()
        self._panes = panes_of(document)
        self._pointer: Position | None = None
        self._arranged = 0, 0
        scene = self._panes[0].scene
        self.views = [PaneView(scene, self.camera) for _ in range(MAX_CONTENDERS)]
        self._bars = _Bars()
        self._cells = QGridLayout()
        layout = row(spacing=0)
        self._cells.setSpacing(0)
        self.setLayout(layout)
        layout.addLayout(self._cells, 1)
        layout.addWidget(self._bars)
        for view in self.views:
            view.setParent(self)
            view.grid.hovered.connect(self._point_at)
            view.choice.picked.connect(partial(self._choose, view))
        self.views[0].grid.framed.connect(self._on_framed)
        self.setBackgroundRole(QPalette.ColorRole.Base)
        self.setAutoFillBackground(True)
        document.opened.connect(self.camera.fit)
        document.changed.connect(self._list_runs)
        document.playback.changed.connect(self._refresh)
        self._list_runs()

    def zoom(self, factor: float) -> None:
        self.views[0].grid.zoom(factor)

    def _list_runs(self) -> None:
        for view in self.views:
            view.choice.set_options(dict(enumerate(each.label for each in self._document.comparison.entrants)))
        self._refresh()
        self._on_framed()

    def _choose(self, view: PaneView, entrant: int) -> None:
        """A run that has a grid already changes places."""
        assert view.place is not None
        shown = self._document.comparison.shown
        swap = {shown[view.place]: entrant, entrant: shown[view.place]}
        self._document.adjust(grids=tuple(swap.get(each, each) for each in shown))

    def _refresh(self) -> None:
        comparison = self._document.comparison
        self._panes = panes_of(self._document)
        for view, pane in zip(self.views, self._panes, strict=False):
            view.show_pane(pane, pane.grid is not None and len(comparison.entrants) > len(comparison.shown))
            if pane.grid is not None:
                view.choice.show_value(comparison.shown[pane.grid])
        self._bars.panes = self._panes
        self._bars.update()
        self._arrange()
        if self._pointer:
            self._point_at(self._pointer)

    def _arrange(self) -> None:
        count = len(self._panes)
        room = QSizeF(self.width() - BAR_WIDTH, self.height())
        columns = columns_for(count, self._document.comparison.world.shape, room)
        if (count, columns) != self._arranged:
            self._arranged = count, columns
            for index, view in enumerate(self.views):
                self._cells.removeWidget(view)
                view.setVisible(index < count)
                view.set_low(columns < count)
                if index < count:
                    self._cells.addWidget(view, *divmod(index, columns))
                self._cells.setColumnStretch(index, index < columns)
                self._cells.setRowStretch(index, index * columns < count)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._arrange()

    def _on_framed(self) -> None:
        is_large = self._document.comparison.world.cells.size > SMALL_WORLD
        self._document.playback.set_look(visible=self.views[0].grid.detailed_area if is_large else None)

    def _point_at(self, cell: Position | None) -> None:
        world = self._document.comparison.world
        self._pointer = cell = cell if cell and world.contains(cell) else None
        for view in self.views:
            view.grid.light_up(*filter(None, [cell]))
        parts = [place_name(cell)] if cell else []
        held = world.items.holding(self._document.playback.look.view.taken or ())
        if cell and world.states_with(held)[cell]:
            index = world.index(cell, held)
            parts[0] = f"{state_name(world, index)} ({parts[0]})"
            for pane in self._panes:
                if snapshot := pane.scene.snapshot:
                    value = f"v = {number(snapshot.values[index], 6)}" if snapshot.is_known[index] else tr("unvisited")
                    parts.append(f"{pane.letter}: {value}")
        self.pointed.emit("     ".join(parts))
