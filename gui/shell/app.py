"""Starts the program: the studio, its window, and the features that plug into the window."""

import gc
import sys
from collections.abc import Callable
from pathlib import Path

from pyqtgraph.util.garbage_collector import GarbageCollector
from PySide6.QtCore import QLibraryInfo, QObject, Qt, QTimer, QTranslator
from PySide6.QtGui import QPixmapCache
from PySide6.QtWidgets import QApplication

from engine.files.opened import Opened
from engine.language import current_language, set_language
from gui.features import recovery
from gui.features.compare import feature as compare
from gui.features.explain import feature as explain
from gui.features.figures import feature as figures
from gui.features.homework import feature as homework
from gui.features.lessons import feature as lessons
from gui.features.own_code import feature as own_code
from gui.shell.faults import Faults
from gui.shell.menus import fill_menus
from gui.shell.presentation import Presentation
from gui.state.preferences import Preferences
from gui.state.studio import Studio
from gui.widgets.theme import THEMES, apply_theme, icon
from gui.window.main_window import MainWindow

FEATURES: tuple[Callable[[MainWindow], None], ...] = tuple(
    each.install for each in (explain, compare, homework, own_code, figures, lessons, recovery)
)
_STAMP_CACHE_KILOBYTES = 64_000


class Application(QObject):
    def __init__(self, preferences: Preferences) -> None:
        super().__init__()
        self._translator = QTranslator(self)
        self._apply(preferences)
        self.studio = Studio(preferences)
        self.window = self._build()
        # After the first frame, which would otherwise share the GIL with importing numba.
        QTimer.singleShot(20, self, self.studio.runner.worker.start)

    def _apply(self, preferences: Preferences) -> None:
        set_language(preferences.language or current_language())
        # For Qt's own dialogs.
        self._translator.load(
            f"qtbase_{current_language()}", QLibraryInfo.path(QLibraryInfo.LibraryPath.TranslationsPath)
        )
        QApplication.installTranslator(self._translator)
        apply_theme(THEMES[preferences.theme])
        QPixmapCache.setCacheLimit(_STAMP_CACHE_KILOBYTES)

    def _build(self) -> MainWindow:
        window = MainWindow(self.studio)
        window.setWindowIcon(icon("grid-large"))
        fill_menus(window)
        Presentation(window)
        for install in FEATURES:
            install(window)
        window.side.show_panel()
        window.restyled.connect(self._rebuild, Qt.ConnectionType.QueuedConnection)
        window.closed.connect(self.studio.close)
        window.show()
        return window

    def _rebuild(self) -> None:
        old = self.window
        self._apply(self.studio.preferences)
        self.window = self._build()
        old.hide()
        old.deleteLater()
        self.studio.display.refresh()


def share_the_gil() -> None:
    """Whenever the window's thread gives up the GIL, it waits this long for the worker to hand it back."""
    sys.setswitchinterval(0.0005)


def open_window(first: Path | Opened | None = None, keep_language: bool = False) -> int:
    """With `keep_language`, the present language overrides the remembered one."""
    qt = QApplication(sys.argv[:1])
    qt.setApplicationName("Gridworld Studio")
    share_the_gil()
    # A collection on the worker's thread could destroy a widget there.
    collector = GarbageCollector()
    preferences = Preferences.load()
    preferences.language = None if keep_language else preferences.language
    application = Application(preferences)
    sys.excepthook = Faults(application.studio).report
    gc.freeze()
    application.window.fit_the_screen()
    application.studio.runner.worker.warming.compiles_ahead = True
    if isinstance(first, Path):
        QTimer.singleShot(0, lambda: application.window.files.open_path(first))
    elif first:
        application.window.files.replace_with(first)
    try:
        return qt.exec()
    finally:
        collector.timer.stop()
        application.studio.stop_threads()
