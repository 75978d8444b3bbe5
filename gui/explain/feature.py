"""Plugs the explaining pages and the theory pages into the side column."""

from functools import partial

from PySide6.QtWidgets import QWidget

from engine.view import Panel
from gui.studio import Studio
from gui.window import MainWindow

_PANELS: tuple[Panel, ...] = ("equation", "update", "matrix", "contraction", "affine", "sweep")


def _page(panel: Panel, studio: Studio) -> QWidget:
    # Imported here, so that the window opens without them.
    from gui.explain.equation_page import EquationPage
    from gui.explain.update_page import UpdatePage
    from gui.theory.affine_page import AffinePage
    from gui.theory.contraction_page import ContractionPage
    from gui.theory.matrix_page import MatrixPage
    from gui.theory.sweep_page import SweepPage

    pages = EquationPage, UpdatePage, MatrixPage, ContractionPage, AffinePage, SweepPage
    return pages[_PANELS.index(panel)](studio)


def install(window: MainWindow) -> None:
    window.side.makers.update({panel: partial(_page, panel) for panel in _PANELS})
