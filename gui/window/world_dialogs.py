"""A new world, a new size, and a world's name and notes."""

from dataclasses import replace

from PySide6.QtWidgets import QLineEdit, QPlainTextEdit, QWidget

from engine.language import tr
from engine.world import edits
from engine.world.generators import GENERATORS
from engine.world.world import MAX_SIDE, World
from gui.panels.method import MAX_SEED
from gui.widgets.controls import Choice
from gui.widgets.forms import FormDialog
from gui.widgets.layouts import text_label


class SizeDialog(FormDialog):
    def __init__(self, parent: QWidget, world: World, title: str, accept: str) -> None:
        super().__init__(parent, title, accept)
        self._world = world
        self.row_count = self.add_number(tr("Rows"), 1, MAX_SIDE, world.shape[0])
        self.column_count = self.add_number(tr("Columns"), 1, MAX_SIDE, world.shape[1])
        self.row_count.setFocus()
        self.row_count.selectAll()

    @property
    def shape(self) -> tuple[int, int]:
        return int(self.row_count.value or 1), int(self.column_count.value or 1)


class ResizeDialog(SizeDialog):
    def __init__(self, parent: QWidget, world: World) -> None:
        super().__init__(parent, world, tr("Resize the world"), tr("Resize"))
        self.rows.addRow(text_label(tr("What is at the top left stays."), faint=True))

    def world(self) -> World:
        return edits.resize(self._world, *self.shape)


class NewDialog(SizeDialog):
    def __init__(self, parent: QWidget, world: World) -> None:
        super().__init__(parent, world, tr("New world"), tr("Create"))
        self.generator = Choice(tr("Map"), {name: tr(name) for name in GENERATORS})
        self.rows.addRow(tr("Map"), self.generator)
        self.seed = self.add_number(tr("Seed"), 0, MAX_SEED, 0)
        self.rows.addRow(text_label(tr("It keeps the present rules and rewards."), faint=True))

    def world(self) -> World:
        return edits.with_new_map(self._world, GENERATORS[self.generator.value](*self.shape, int(self.seed.value or 0)))


class NotesDialog(FormDialog):
    def __init__(self, parent: QWidget, world: World) -> None:
        super().__init__(parent, tr("Name and notes"), tr("Apply"))
        self._world = world
        self.name = QLineEdit(world.name)
        self.notes = QPlainTextEdit(world.notes, tabChangesFocus=True)
        self.rows.addRow(tr("Name"), self.name)
        self.rows.addRow(tr("Notes"), self.notes)
        self.name.setFocus()
        self.resize(480, 300)

    def world(self) -> World:
        return replace(self._world, name=self.name.text(), notes=self.notes.toPlainText())
