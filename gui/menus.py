"""The menu bar."""

from collections.abc import Callable, Mapping
from functools import partial
from itertools import groupby
from pathlib import Path

from PySide6.QtGui import QAction, QActionGroup, QKeySequence
from PySide6.QtWidgets import QMenu

from engine.files.examples import examples
from engine.language import LANGUAGES, current_language, later, tr
from engine.world.rules import OFFSET
from gui import exports, help
from gui.actions import action
from gui.theme import icon
from gui.words import ACTION_NAMES
lazy from gui.window import MainWindow

Key = QKeySequence.StandardKey
_TITLES = {
    "file": later("&File"),
    "edit": later("&Edit"),
    "view": later("&View"),
    "run": later("&Run"),
    "examples": later("E&xamples"),
    "lessons": later("&Lessons"),
    "tools": later("&Tools"),
    "help": later("&Help"),
}


def literal(text: str) -> str:
    """For a menu, which takes & for a shortcut's mark."""
    return text.replace("&", "&&")


class Menus:
    """`by_name` has the menus of the bar, and "export"."""

    def __init__(self, window: MainWindow) -> None:
        self._window, self._studio = window, window.studio
        self.by_name = {name: window.menuBar().addMenu(tr(title)) for name, title in _TITLES.items()}
        self._fill_file(self.by_name["file"])
        self._fill_edit(self.by_name["edit"])
        self._fill_view(self.by_name["view"])
        transport = window.transport
        self.by_name["run"].addActions(
            [transport.play, transport.step, transport.back, transport.finish, transport.reset]
        )
        self.by_name["run"].addActions([transport.faster, transport.slower, window.overlays.live])
        for source, members in groupby(examples(), lambda each: each.source):
            menu = self.by_name["examples"].addMenu(literal(tr(source)))
            for each in members:
                menu.addAction(literal(tr(each.title)), partial(window.files.open_example, each.key))
        self.add("help", tr("Manual"), partial(help.show_manual, window), "F1")
        self.add("help", tr("Keys"), partial(help.show_keys, window), "Ctrl+/")

    def add(self, menu: str | QMenu, text: str, slot: Callable[[], object], *keys: str | Key) -> QAction:
        made = action(self._window, text, slot, *keys)
        (self.by_name[menu] if isinstance(menu, str) else menu).addAction(made)
        return made

    def _fill_file(self, menu: QMenu) -> None:
        window, studio, files = self._window, self._studio, self._window.files
        self.add(menu, tr("New…"), files.new, Key.New)
        self.add(menu, tr("Open…"), files.open, Key.Open)
        self._recent = menu.addMenu(tr("Open recent"))
        menu.aboutToShow.connect(self._fill_recent)
        menu.addSeparator()
        self.add(menu, tr("Save"), files.save, Key.Save)
        self.add(menu, tr("Save as…"), files.save_as, "Ctrl+Shift+S")
        menu.addSeparator()
        self.add(menu, tr("Export the MDP…"), partial(exports.export_the_mdp, studio, window), "Ctrl+E")
        more = self.by_name["export"] = menu.addMenu(tr("Export"))
        self.add(more, tr("The table of V…"), partial(exports.export_table, studio, window, "v"))
        self.add(more, tr("The table of Q…"), partial(exports.export_table, studio, window, "q"))
        self.add(more, tr("The greedy policy…"), partial(exports.export_table, studio, window, "policy"))
        self.add(more, tr("The run's moves…"), partial(exports.export_moves, studio, window))
        menu.addSeparator()
        self.add(menu, tr("Quit"), window.close, "Ctrl+Q")

    def _fill_recent(self) -> None:
        self._recent.clear()
        for name in self._studio.preferences.recent:
            self._recent.addAction(literal(name), partial(self._window.files.open_path, Path(name)))
        self._recent.setEnabled(not self._recent.isEmpty())

    def _fill_edit(self, menu: QMenu) -> None:
        window, editing, group = self._window, self._window.editing, self._studio.undo_group
        self.undo, self.redo = group.createUndoAction(window, tr("Undo")), group.createRedoAction(window, tr("Redo"))
        for each, keys in ((self.undo, ["Ctrl+Z"]), (self.redo, ["Ctrl+Shift+Z", "Ctrl+Y"])):
            each.setShortcuts([QKeySequence(key) for key in keys])
            window.addAction(each)
            menu.addAction(each)
        menu.addSeparator()
        self.add(menu, tr("Cut"), editing.cut, Key.Cut)
        self.add(menu, tr("Copy"), editing.copy, Key.Copy)
        self.add(menu, tr("Paste cells, a text map or rewards"), editing.paste, Key.Paste)
        self.add(menu, tr("Erase the selection"), editing.delete, "Del", "Backspace")
        self.add(menu, tr("Paint the selection"), editing.paint_selection, "Ctrl+Return")
        self.add(menu, tr("Select all"), editing.select_all, Key.SelectAll)
        for name in ("up", "right", "down", "left"):
            key, way, offset = name.title(), tr(ACTION_NAMES[name]), OFFSET[name]
            action(
                window,
                tr("Select the next cell: {way}", way=way),
                partial(editing.move_cursor, *offset, False),
                f"Ctrl+{key}",
            )
            action(
                window,
                tr("Extend the selection: {way}", way=way),
                partial(editing.move_cursor, *offset, True),
                f"Ctrl+Shift+{key}",
            )
            action(
                window, tr("Move the selection: {way}", way=way), partial(editing.move_selection, *offset), f"Alt+{key}"
            )
        menu.addSeparator()
        menu.addMenu(tr("Tool")).addActions(list(window.toolbox.tools.values()))
        menu.addMenu(tr("Paint with")).addActions(list(window.toolbox.brushes.values()))
        menu.addSeparator()
        self.add(menu, tr("Resize the world…"), editing.resize, "Ctrl+R")
        self.add(menu, tr("Name and notes…"), editing.edit_notes)

    def _fill_view(self, menu: QMenu) -> None:
        window, preferences = self._window, self._studio.preferences
        menu.addMenu(tr("Heatmap")).addActions(list(window.overlays.heats.values()))
        window.overlays.add_switches(menu.addMenu(tr("Overlays")))
        menu.addMenu(tr("Panel")).addActions(list(window.side.tabs.values()))
        menu.addSeparator()
        self.add(menu, tr("Zoom in"), partial(window.canvas.zoom, 1.4), "Ctrl++", "Ctrl+=")
        self.add(menu, tr("Zoom out"), partial(window.canvas.zoom, 1 / 1.4), "Ctrl+-")
        self.add(menu, tr("Fit the world"), window.canvas.camera.fit, "Ctrl+0")
        menu.addSeparator()
        self.add(menu, tr("Presentation"), lambda: self._studio.present(not self._studio.is_presenting), "F5")
        self.add(menu, tr("Reset the layout"), window.reset_layout)
        menu.addSeparator()
        themes = {"light": tr("Light"), "dark": tr("Dark")}
        self._add_options(menu.addMenu(tr("Theme")), "theme", themes, preferences.theme)
        # In both languages, for whoever cannot read the present one.
        self._add_options(menu.addMenu(icon("translate"), "Language / 语言"), "language", LANGUAGES, current_language())

    def _add_options(self, menu: QMenu, preference: str, options: Mapping[str, str], chosen: str) -> None:
        group = QActionGroup(menu)
        for key, text in options.items():
            option = self.add(menu, text, partial(self._window.restyle, preference, key))
            option.setCheckable(True)
            option.setChecked(key == chosen)
            group.addAction(option)
