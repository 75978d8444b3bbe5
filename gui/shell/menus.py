"""The menu bar."""

from collections.abc import Mapping
from functools import partial
from itertools import groupby
from pathlib import Path

from PySide6.QtGui import QActionGroup, QKeySequence
from PySide6.QtWidgets import QMenu

from engine.files.examples import examples
from engine.language import LANGUAGES, current_language, tr
from engine.world.rules import OFFSET
from gui.shell import exports, help
from gui.widgets.actions import Key, action, literal
from gui.widgets.theme import icon
from gui.window.main_window import MainWindow
from gui.words import ACTION_NAMES


def fill_menus(window: MainWindow) -> None:
    _fill_file(window, window.menus["file"])
    _fill_edit(window, window.menus["edit"])
    _fill_view(window, window.menus["view"])
    bar = window.transport
    window.menus["run"].addActions([bar.play, bar.step, bar.back, bar.finish])
    window.add_item(window.menus["run"], tr("Run to…"), bar.ask_how_far, "Ctrl+End")
    window.menus["run"].addActions([bar.reset, bar.faster, bar.slower])
    window.menus["run"].addAction(window.overlays.live)
    window.menus["run"].addSeparator()
    window.add_item(window.menus["run"], tr("Start from a table of V or Q…"), window.files.start_from_table)
    forget = window.add_item(window.menus["run"], tr("Start without the table"), partial(window.files.start_from, None))
    window.menus["run"].aboutToShow.connect(lambda: forget.setVisible(window.studio.runner.table is not None))
    window.add_item(window.menus["run"], tr("Change the world at a step…"), window.files.plan_change)
    keep = window.add_item(
        window.menus["run"], tr("Do not change the world"), partial(window.studio.runner.plan_change, None)
    )
    window.menus["run"].aboutToShow.connect(lambda: keep.setVisible(window.studio.runner.change is not None))
    for source, members in groupby(examples(), lambda each: each.source):
        menu = window.menus["examples"].addMenu(literal(tr(source)))
        for each in members:
            menu.addAction(literal(tr(each.title)), partial(window.files.open_example, each.key))
    window.add_item(window.menus["help"], tr("Manual"), partial(help.show_manual, window), "F1")
    window.add_item(window.menus["help"], tr("Keys"), partial(help.show_keys, window), "Ctrl+/")


def _fill_file(window: MainWindow, menu: QMenu) -> None:
    studio, files = window.studio, window.files
    window.add_item(menu, tr("New…"), files.new, Key.New)
    window.add_item(menu, tr("Open…"), files.open, Key.Open)
    recent = menu.addMenu(tr("Open recent"))
    menu.aboutToShow.connect(partial(_fill_recent, window, recent))
    menu.addSeparator()
    window.add_item(menu, tr("Save"), lambda: files.saving().save(), Key.Save)
    window.add_item(menu, tr("Save as…"), lambda: files.saving().save_as(), "Ctrl+Shift+S")
    menu.addSeparator()
    window.add_item(menu, tr("Export the MDP…"), partial(exports.export_the_mdp, studio, window), "Ctrl+E")
    more = window.menus["export"] = menu.addMenu(tr("Export"))
    window.add_item(more, tr("The table of V…"), partial(exports.export_table, studio, window, "v"))
    window.add_item(more, tr("The table of Q…"), partial(exports.export_table, studio, window, "q"))
    window.add_item(more, tr("The greedy policy…"), partial(exports.export_table, studio, window, "policy"))
    window.add_item(more, tr("The run's moves…"), partial(exports.export_moves, studio, window))
    menu.addSeparator()
    window.add_item(menu, tr("Quit"), window.close, "Ctrl+Q")


def _fill_recent(window: MainWindow, recent: QMenu) -> None:
    recent.clear()
    for name in window.studio.preferences.recent:
        recent.addAction(literal(name), partial(window.files.open_path, Path(name)))
    recent.setEnabled(not recent.isEmpty())


def _fill_edit(window: MainWindow, menu: QMenu) -> None:
    editing = window.editing
    group = window.studio.session.undo_group
    undo = group.createUndoAction(window, tr("Undo"))
    redo = group.createRedoAction(window, tr("Redo"))
    for each, keys in ((undo, ["Ctrl+Z"]), (redo, ["Ctrl+Shift+Z", "Ctrl+Y"])):
        each.setShortcuts([QKeySequence(key) for key in keys])
        window.addAction(each)
        menu.addAction(each)
    menu.addSeparator()
    window.add_item(menu, tr("Cut"), editing.cut, Key.Cut)
    window.add_item(menu, tr("Copy"), editing.copy, Key.Copy)
    window.add_item(menu, tr("Paste cells, a text map or rewards"), editing.paste, Key.Paste)
    window.add_item(menu, tr("Erase the selection"), editing.delete, "Del", "Backspace")
    window.add_item(menu, tr("Paint the selection"), editing.paint_selection, "Ctrl+Return")
    window.add_item(menu, tr("Select all"), editing.select_all, Key.SelectAll)
    for name in ("up", "right", "down", "left"):
        way = tr(ACTION_NAMES[name])
        offset = OFFSET[name]
        for held, text, slot in (
            ("Ctrl", tr("Select the next cell: {way}", way=way), partial(editing.move_cursor, *offset, False)),
            ("Ctrl+Shift", tr("Extend the selection: {way}", way=way), partial(editing.move_cursor, *offset, True)),
            ("Alt", tr("Move the selection: {way}", way=way), partial(editing.move_selection, *offset)),
        ):
            action(window, text, slot, f"{held}+{name.title()}")
    menu.addSeparator()
    menu.addMenu(tr("Tool")).addActions(list(window.toolbox.tools.values()))
    menu.addMenu(tr("Paint with")).addActions(list(window.toolbox.brushes.values()))
    menu.addSeparator()
    window.add_item(menu, tr("Resize the world…"), editing.resize, "Ctrl+R")
    window.add_item(menu, tr("Name and notes…"), editing.edit_notes)


def _fill_view(window: MainWindow, menu: QMenu) -> None:
    preferences = window.studio.preferences
    menu.addMenu(tr("Heatmap")).addActions(list(window.overlays.heats.values()))
    window.overlays.add_switches(menu.addMenu(tr("Overlays")))
    menu.addMenu(tr("Panel")).addActions(list(window.side.tabs.values()))
    menu.addSeparator()
    window.add_item(menu, tr("Zoom in"), partial(window.canvas.zoom, 1.4), "Ctrl++", "Ctrl+=")
    window.add_item(menu, tr("Zoom out"), partial(window.canvas.zoom, 1 / 1.4), "Ctrl+-")
    window.add_item(menu, tr("Fit the world"), window.canvas.camera.fit, "Ctrl+0")
    menu.addSeparator()
    window.add_item(
        menu, tr("Presentation"), lambda: window.studio.display.present(not window.studio.display.is_presenting), "F5"
    )
    window.add_item(menu, tr("Reset the layout"), window.reset_layout)
    menu.addSeparator()
    themes = {"light": tr("Light"), "dark": tr("Dark")}
    _add_options(window, menu.addMenu(tr("Theme")), "theme", themes, preferences.theme)
    # In both languages, for whoever cannot read the present one.
    _add_options(window, menu.addMenu(icon("translate"), "Language / 语言"), "language", LANGUAGES, current_language())


def _add_options(window: MainWindow, menu: QMenu, preference: str, options: Mapping[str, str], chosen: str) -> None:
    group = QActionGroup(menu)
    for key, text in options.items():
        option = window.add_item(menu, text, partial(window.restyle, preference, key))
        option.setCheckable(True)
        option.setChecked(key == chosen)
        group.addAction(option)
