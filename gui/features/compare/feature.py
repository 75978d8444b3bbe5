"""Plugs into the window. The comparison's own parts are imported when they are first asked for."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QTimer

from engine.comparisons.comparison import Comparison, starting_from
from engine.comparisons.file import FORMAT, open_comparison, ready_made, save_comparison
from engine.files.reading import declares_format
from engine.language import tr
from gui.background.jobs import wait_with_progress
from gui.features.compare.files import list_ready_made
from gui.state.studio import Studio
from gui.widgets.messages import refusals_shown
from gui.window.autosave import Autosave
from gui.window.main_window import MainWindow
lazy from gui.features.compare.document import ComparisonDocument
lazy from gui.features.compare.window import CompareWindow


class ComparisonOwner(Autosave[Comparison]):
    """Owns the comparison window, which has no parent so that it can go behind the main one, and autosaves it."""

    def __init__(self, studio: Studio) -> None:
        super().__init__(studio, "comparisons", open_comparison, save_comparison)
        self.window: CompareWindow | None = None

    def unsaved(self) -> Comparison | None:
        return self.window.document.comparison if self.window and self.window.document.is_modified else None

    def question(self, work: Comparison) -> str:
        name = (work.name or work.world.name)[:60] or tr("Untitled")
        return tr("The program was not closed properly. Recover the unsaved comparison {name}?", name=name)

    def recover(self, work: Comparison, window: MainWindow) -> bool:
        self.open(work)
        assert self.window
        self.window.document.mark_recovered()
        return True

    def open(self, comparison: Comparison, path: Path | None = None, key: str = "") -> None:

        if (window := self.window) is None:
            window = self._build(ComparisonDocument(self._studio, comparison))
            window.document.changed.connect(self.schedule)
        window.files.replace_with(comparison, path, key)
        self.show()

    def compare_present(self, parent: MainWindow) -> None:
        """Asked twice about one run, it goes back to the comparison that it made, as it was left."""
        studio = self._studio
        with refusals_shown(parent):
            comparison = starting_from(
                studio.session.starting_world,
                studio.runner.algorithm.name,
                *studio.session.run_settings(),
                studio.runner.change,
            )
            if self.window and self.window.document.as_opened == comparison:
                self.show()
            else:
                self.open(comparison)

    def open_path(self, parent: MainWindow, path: Path) -> bool:
        if is_ours := declares_format(path, FORMAT):
            self.open(wait_with_progress(parent, tr("Opening…"), lambda _: open_comparison(path)), path)
        return is_ours

    def show(self) -> None:
        if window := self.window:
            window.showNormal() if window.isMinimized() else window.show()
            window.raise_()
            window.activateWindow()

    def may_close(self) -> bool:
        return self.window is None or self.window.files.may_discard()

    def close(self) -> None:
        if self.window:
            self.window.close()

    def restyle(self) -> None:
        if old := self.window:
            old.document.translate()
            window = self._build(old.document)
            window.restoreGeometry(old.saveGeometry())
            window.setVisible(old.isVisible())
            old.hide()
            old.deleteLater()

    def _build(self, document: ComparisonDocument) -> CompareWindow:

        self.window = CompareWindow(document)
        self.destroyed.connect(self.window.deleteLater)
        return self.window


def comparing(studio: Studio) -> ComparisonOwner:
    return studio.findChild(ComparisonOwner) or ComparisonOwner(studio)


def show_ready_made(window: MainWindow, key: str) -> None:
    """`key` is one of `engine.comparisons.file.READY_MADE`; any other is refused."""
    with refusals_shown(window):
        comparing(window.studio).open(ready_made(key), key=key)


def install(window: MainWindow) -> None:
    is_first = window.studio.findChild(ComparisonOwner) is None
    owner = comparing(window.studio)
    tools = window.menus["tools"]
    if is_first:
        QTimer.singleShot(0, window, lambda: owner.offer_recovery(window))
    owner.restyle()
    window.add_item(
        tools, tr("Compare in this world"), partial(owner.compare_present, window), "Ctrl+M", "Ctrl+Shift+M"
    )
    list_ready_made(tools.addMenu(tr("Ready-made comparisons")), partial(show_ready_made, window))
    last = window.add_item(tools, tr("Back to the comparison"), owner.show)
    tools.aboutToShow.connect(lambda: last.setEnabled(owner.window is not None))
    window.files.openers.append(partial(owner.open_path, window))
    window.close_guards.append(owner.may_close)
    window.comparison_asked.connect(partial(show_ready_made, window))
    window.closed.connect(owner.close)
