"""Edits that come from keys and menus: the clipboard, the selection, resizing."""

import re
from functools import partial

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
from gui.background.jobs import wait_with_progress
from gui.canvas.gestures import Moving
from gui.state.paint_tools import PaintTools
from gui.state.studio import Studio
from gui.widgets.messages import refusals_shown
from gui.window.files import Files
from gui.window.legend_dialog import with_legend
from gui.window.world_dialogs import NotesDialog, ResizeDialog
from gui.words import place_name

# A copied piece, with its layers, as a world file. Other programs get its map as text.
PIECE_TYPE = "application/x-gridworld-studio-world"


class Editing(QObject):
    def __init__(self, studio: Studio, paint: PaintTools, files: Files, window: QWidget) -> None:
        super().__init__(window)
        self._studio, self._paint, self._files, self._window = studio, paint, files, window

    def copy(self) -> None:
        studio = self._studio
        world = studio.session.world
        area = studio.display.selection or edits.whole(world)
        piece = edits.copy(world, area)
        if edits.leads_out(world, area).any():
            studio.said.emit(tr("Own outcomes that lead out of the selection were not copied."))
        data = QMimeData()
        data.setData(PIECE_TYPE, wait_with_progress(self._window, tr("Copy"), lambda _: as_bytes(world_text(piece))))
        data.setText("\n".join(piece.letters()) + "\n")
        QApplication.clipboard().setMimeData(data)

    def cut(self) -> None:
        if self._studio.display.selection:
            self.copy()
            self.delete()

    def delete(self) -> None:
        if area := self._studio.display.selection:
            self._studio.session.edit(tr("Erase"), edits.clear(self._studio.session.world, area.slices))

    def paste(self) -> None:
        """At the selection. Text with nothing selected is a whole new map, or the rewards of this one."""
        studio = self._studio
        data = QApplication.clipboard().mimeData()
        with refusals_shown(self._window):
            if data is None or not data.text().strip():
                raise InputError(tr("The clipboard holds no text."))
            if data.hasFormat(PIECE_TYPE):
                copied = data.data(PIECE_TYPE).toStdString()
                piece = wait_with_progress(self._window, tr("Paste"), lambda _: open_text(copied)).world
                self._paste_piece(studio.session.world, piece)
            elif is_json(data.text()):
                opened = open_text(data.text())
                self._files.replace_with(Opened(opened.world, opened.run))
            elif _looks_numeric(data.text()):
                self._paste_rewards(data.text())
            else:
                self._paste_map(data.text())

    def _paste_map(self, text: str) -> None:
        studio = self._studio
        found = with_legend(self._window, studio.theme, partial(read_map, text))
        world = found.ruled(studio.session.world)
        if studio.display.selection:
            self._paste_piece(world, found.piece)
        else:
            studio.session.edit(tr("Paste"), edits.with_new_map(world, found.piece))

    def _corner(self) -> tuple[int, int]:
        area = self._studio.display.selection
        return (area.top, area.left) if area else (0, 0)

    def _paste_piece(self, world: World, piece: World) -> None:
        studio = self._studio
        corner = self._corner()
        covered = edits.whole(piece).shifted(*corner)
        studio.session.edit(tr("Paste"), edits.paste(world, piece, corner))
        studio.display.select(covered.within(edits.whole(studio.session.world)))
        self._paint.take_tool("select")
        if studio.display.selection != covered:
            studio.said.emit(tr("What did not fit on the map was left out."))

    def _paste_rewards(self, text: str) -> None:
        studio = self._studio
        rewards = number_grid(text)
        area = Area(0, 0, *rewards.shape).shifted(*self._corner())
        if area.within(edits.whole(studio.session.world)) != area:
            message = tr("The pasted rewards are {rows} x {columns}, and do not fit on the map from {place}.")
            raise InputError(
                message.format(rows=area.shape[0], columns=area.shape[1], place=place_name(self._corner()))
            )
        studio.session.edit(tr("Paste"), edits.paint(studio.session.world, "reward", area.slices, rewards))

    def select_all(self) -> None:
        self._studio.display.select(edits.whole(self._studio.session.world))
        self._paint.take_tool("select")

    def move_cursor(self, down: int, right: int, extends: bool) -> None:
        studio = self._studio
        area = studio.display.selection
        cell = studio.display.view.cell
        rows, columns = studio.session.world.shape
        if not (area and cell):
            studio.display.select(Area(0, 0, 1, 1))
            return
        moved = min(max(cell[0] + down, 0), rows - 1), min(max(cell[1] + right, 0), columns - 1)
        studio.display.select(Area.between(_far_corner(area, cell) if extends else moved, moved), moved)

    def move_selection(self, down: int, right: int) -> None:
        if area := self._studio.display.selection:
            gesture = Moving(self._studio.session.world, (0, 0), area)
            self._studio.session.edit(tr("Move"), gesture.to((down, right)))
            self._studio.display.select(gesture.selection)

    def paint_selection(self) -> None:
        """A teleport goes from the corner where the selection began to the cell in focus."""
        studio, paint = self._studio, self._paint
        if not ((area := studio.display.selection) and (cell := studio.display.view.cell)):
            return
        with refusals_shown(self._window):
            if paint.tool == "eraser":
                studio.session.edit(tr("Erase"), paint.erased(studio.session.world, area.slices))
            elif paint.brush == "teleport":
                teleport = Teleport(_far_corner(area, cell), cell, paint.values["teleport"])
                studio.session.edit(tr("Add a teleport"), edits.add_teleport(studio.session.world, teleport))
            else:
                studio.session.edit(tr("Paint"), paint.painted(studio.session.world, area.slices))

    def resize(self) -> None:
        if (dialog := ResizeDialog(self._window, self._studio.session.world)).ask():
            with refusals_shown(self._window):
                self._studio.session.edit(tr("Resize"), dialog.world())

    def edit_notes(self) -> None:
        if (dialog := NotesDialog(self._window, self._studio.session.world)).ask():
            self._studio.session.edit(tr("Name and notes"), dialog.world())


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
