"""Edits that come from keys and menus: the clipboard, the selection, resizing."""

import re

from PySide6.QtCore import QMimeData, QObject
from PySide6.QtWidgets import QApplication, QWidget

from engine.errors import InputError
from engine.files.maps.text_map import read_map
from engine.files.maps.titles import words_in
from engine.files.number_grid import number_grid
from engine.files.opened import Opened
from engine.files.opening import is_json, open_text
from engine.files.world_file import as_bytes, world_text
from engine.language import tr
from engine.world import edits
from engine.world.edits import Area
from engine.world.rules import Teleport
from engine.world.world import World
from gui.canvas.kit import Kit
from gui.canvas.tools import Moving
from gui.dialogs.world_dialogs import NotesDialog, ResizeDialog
from gui.files import Files, refusals_shown
from gui.jobs import wait_with_progress
from gui.studio import Studio
from gui.words import place_name

# A copied piece, with its layers, as a world file. Other programs get its map as text.
PIECE_TYPE = "application/x-gridworld-studio-world"


class Editing(QObject):
    def __init__(self, studio: Studio, kit: Kit, files: Files, window: QWidget) -> None:
        super().__init__(window)
        self._studio, self._kit, self._files, self._window = studio, kit, files, window

    def copy(self) -> None:
        studio = self._studio
        piece = edits.copy(studio.world, studio.selection or edits.whole(studio.world))
        data = QMimeData()
        data.setData(PIECE_TYPE, wait_with_progress(self._window, tr("Copy"), lambda _: as_bytes(world_text(piece))))
        data.setText("\n".join(piece.letters()) + "\n")
        QApplication.clipboard().setMimeData(data)

    def cut(self) -> None:
        if self._studio.selection:
            self.copy()
            self.delete()

    def delete(self) -> None:
        if area := self._studio.selection:
            self._studio.edit(tr("Erase"), edits.clear(self._studio.world, area.slices))

    def paste(self) -> None:
        """At the selection. Text with nothing selected is a whole new map, or the rewards of this one."""
        studio, data = self._studio, QApplication.clipboard().mimeData()
        with refusals_shown(self._window):
            if data is None or not data.text().strip():
                raise InputError(tr("The clipboard holds no text."))
            if data.hasFormat(PIECE_TYPE):
                copied = data.data(PIECE_TYPE).toStdString()
                piece = wait_with_progress(self._window, tr("Paste"), lambda _: open_text(copied)).world
                self._paste_piece(studio.world, piece)
            elif is_json(data.text()):
                opened = open_text(data.text())
                self._files.replace_with(Opened(opened.world, opened.run))
            elif _looks_numeric(data.text()):
                self._paste_rewards(data.text())
            else:
                self._paste_map(data.text())

    def _paste_map(self, text: str) -> None:
        studio, found = self._studio, read_map(text)
        world = found.stated.applied_to(studio.world)
        if studio.selection:
            self._paste_piece(world, World(found.cells))
        else:
            studio.edit(tr("Paste"), edits.with_new_map(world, found.cells))

    def _corner(self) -> tuple[int, int]:
        area = self._studio.selection
        return (area.top, area.left) if area else (0, 0)

    def _paste_piece(self, world: World, piece: World) -> None:
        studio, corner = self._studio, self._corner()
        covered = edits.whole(piece).shifted(*corner)
        studio.edit(tr("Paste"), edits.paste(world, piece, corner))
        studio.select(covered.within(edits.whole(studio.world)))
        self._kit.take_tool("select")
        if studio.selection != covered:
            studio.said.emit(tr("What did not fit on the map was left out."))

    def _paste_rewards(self, text: str) -> None:
        studio, rewards = self._studio, number_grid(text)
        area = Area(0, 0, *rewards.shape).shifted(*self._corner())
        if area.within(edits.whole(studio.world)) != area:
            message = tr("The pasted rewards are {rows} x {columns}, and do not fit on the map from {place}.")
            raise InputError(
                message.format(rows=area.shape[0], columns=area.shape[1], place=place_name(self._corner()))
            )
        studio.edit(tr("Paste"), edits.paint(studio.world, "reward", area.slices, rewards))

    def select_all(self) -> None:
        self._studio.select(edits.whole(self._studio.world))
        self._kit.take_tool("select")

    def move_cursor(self, down: int, right: int, extends: bool) -> None:
        studio = self._studio
        area, cell, (rows, columns) = studio.selection, studio.view.cell, studio.world.shape
        if not (area and cell):
            studio.select(Area(0, 0, 1, 1))
            return
        moved = min(max(cell[0] + down, 0), rows - 1), min(max(cell[1] + right, 0), columns - 1)
        studio.select(Area.between(_far_corner(area, cell) if extends else moved, moved), moved)

    def move_selection(self, down: int, right: int) -> None:
        if area := self._studio.selection:
            gesture = Moving(self._studio.world, (0, 0), area)
            self._studio.edit(tr("Move"), gesture.to((down, right)))
            self._studio.select(gesture.selection)

    def paint_selection(self) -> None:
        """A teleport goes from the corner where the selection began to the cell in focus."""
        studio, kit = self._studio, self._kit
        if not ((area := studio.selection) and (cell := studio.view.cell)):
            return
        with refusals_shown(self._window):
            if kit.tool == "eraser":
                studio.edit(tr("Erase"), kit.erased(studio.world, area.slices))
            elif kit.brush == "teleport":
                teleport = Teleport(_far_corner(area, cell), cell, kit.values["teleport"])
                studio.edit(tr("Add a teleport"), edits.add_teleport(studio.world, teleport))
            else:
                studio.edit(tr("Paint"), kit.painted(studio.world, area.slices))

    def resize(self) -> None:
        if (dialog := ResizeDialog(self._window, self._studio.world)).ask():
            self._studio.edit(tr("Resize"), dialog.world())

    def edit_notes(self) -> None:
        if (dialog := NotesDialog(self._window, self._studio.world)).ask():
            self._studio.edit(tr("Name and notes"), dialog.world())


def _far_corner(area: Area, cell: tuple[int, int]) -> tuple[int, int]:
    return area.bottom - 1 if cell[0] == area.top else area.top, area.right - 1 if cell[1] == area.left else area.left


def _looks_numeric(text: str) -> bool:
    """A grid of rewards has a line of numbers. A map has none, unless it counts the columns above its rows."""
    try:
        read_map(text)
    except InputError:
        return any(
            re.search(r"\d", line) and not words_in(line) for line in text.lower().replace("none", "").splitlines()
        )
    return False
