"""The examples as thumbnails, with their sources."""

from collections.abc import Mapping
from functools import partial

from PySide6.QtCore import QRectF, QSize, Qt
from PySide6.QtGui import QIcon, QPainter, QPixmap
from PySide6.QtWidgets import QLineEdit, QListWidget, QListWidgetItem

from engine.files.examples import example, examples
from engine.language import later, tr
from engine.mdp.compiler import compile_world
from engine.runs.snapshot import Exact, Snapshot
from engine.runs.warm_up import EXACT
from engine.view import Source, View
from engine.world.world import World
from gui.background.jobs import Checkpoint, Job
from gui.background.warming import Warming
from gui.canvas.picture import draw_scene
from gui.canvas.scene import Scene
from gui.widgets.controls import Choice
from gui.widgets.forms import FormDialog
from gui.widgets.layouts import described, row, text_label
from gui.window.main_window import MainWindow
from gui.words import rules_summary

_THUMBNAIL, _TILE = QSize(170, 120), QSize(196, 182)
_IN_FULL = {
    "Zhao": later("Shiyu Zhao, Mathematical Foundations of Reinforcement Learning"),
    "Sutton & Barto": "Sutton & Barto, Reinforcement Learning: An Introduction",
    "Russell & Norvig": "Russell & Norvig, Artificial Intelligence: A Modern Approach",
    "CS188": "UC Berkeley CS188, Introduction to Artificial Intelligence",
    "Gymnasium": "Farama Foundation, Gymnasium",
}


def _view_of(world: World) -> View:
    is_painted = "policy" in world.layers
    source: Source = "painted-policy" if is_painted else "optimum"
    return View(source=source, numbers=False, arrows=not is_painted, path=not is_painted, rewards=False)


def _solve(worlds: Mapping[str, World], warming: Warming, checkpoint: Checkpoint) -> dict[str, Snapshot]:
    if not warming.is_ready(EXACT):
        warming.wait_for(EXACT, checkpoint)
    views = {key: _view_of(world) for key, world in worlds.items()}
    return {key: Exact(compile_world(worlds[key]), view, checkpoint).snapshot(view) for key, view in views.items()}


class Gallery(FormDialog):
    """The terrain shows at once, and the values follow."""

    def __init__(self, window: MainWindow) -> None:
        super().__init__(window, tr("Gallery of examples"), tr("Open"))
        self._theme = window.studio.theme
        self._examples = examples()
        self._worlds = {each.key: example(each.key).world for each in self._examples}
        sources = {each.source: tr(each.source) for each in self._examples}
        self.source = Choice(tr("Source"), {"": tr("All sources"), **sources})
        self.search = described(QLineEdit(placeholderText=tr("Search"), clearButtonEnabled=True), tr("Search"))
        self.tiles = QListWidget()
        self.tiles.setViewMode(QListWidget.ViewMode.IconMode)
        self.tiles.setWordWrap(True)
        self.tiles.setAccessibleName(tr("Gallery of examples"))
        self.tiles.setMovement(QListWidget.Movement.Static)
        self.tiles.setResizeMode(QListWidget.ResizeMode.Adjust)
        self.tiles.setIconSize(_THUMBNAIL)
        self.tiles.setGridSize(_TILE)
        for world in self._worlds.values():
            item = QListWidgetItem(world.name, self.tiles)
            item.setSizeHint(_TILE - QSize(6, 4))
        self.details = text_label()
        self.details.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.details.setFixedHeight(4 * self.details.fontMetrics().lineSpacing())
        self.rows.addRow(row(self.source, self.search))
        self.rows.addRow(self.tiles)
        self.rows.addRow(self.details)
        self.resize(5 * _TILE.width() + 50, 620)
        self.source.picked.connect(self._filter)
        self.search.textChanged.connect(self._filter)
        self.tiles.currentRowChanged.connect(self._describe)
        self.tiles.itemDoubleClicked.connect(self.accept)
        self.tiles.setCurrentRow(0)
        self.tiles.setFocus()
        self._draw({})
        self.job = Job(self)
        self.job.done.connect(self._draw)
        self.finished.connect(self.job.cancel)
        self.job.start(partial(_solve, self._worlds, window.studio.runner.worker.warming))

    @property
    def key(self) -> str:
        return self._examples[self.tiles.currentRow()].key

    def _draw(self, snapshots: Mapping[str, Snapshot]) -> None:
        for index, (key, world) in enumerate(self._worlds.items()):
            scene = Scene(world, snapshots.get(key), _view_of(world), self._theme, has_margins=False, has_key=False)
            picture = QPixmap(_THUMBNAIL * self.devicePixelRatio())
            picture.setDevicePixelRatio(self.devicePixelRatio())
            with QPainter(picture) as painter:
                draw_scene(painter, scene, QRectF(0, 0, _THUMBNAIL.width(), _THUMBNAIL.height()))
            thumbnail = QIcon(picture)
            thumbnail.addPixmap(picture, QIcon.Mode.Selected)  # A tint would change what the colours say.
            self.tiles.item(index).setIcon(thumbnail)

    def _filter(self) -> None:
        words = self.search.text().casefold().split()
        matching = []
        for index, each in enumerate(self._examples):
            world = self._worlds[each.key]
            about = f"{each.key} {each.title} {world.name} {world.notes}".casefold()
            matches = self.source.value in ("", each.source) and all(word in about for word in words)
            self.tiles.setRowHidden(index, not matches)
            matching += [index] * matches
        if self.tiles.currentRow() not in matching:
            self.tiles.setCurrentRow(matching[0] if matching else -1)

    def _describe(self, index: int) -> None:
        self.ok.setEnabled(index >= 0)
        if index < 0:
            self.details.setText(tr("No example matches."))
        else:
            world = self._worlds[self.key]
            source = _IN_FULL.get(self._examples[index].source)
            heading = f"{world.name} — {tr(source)}" if source else world.name
            self.details.setText("\n".join([heading, rules_summary(world), world.notes]))


def choose_example(window: MainWindow) -> None:
    gallery = Gallery(window)
    if gallery.ask():
        window.files.open_example(gallery.key)
