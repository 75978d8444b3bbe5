"""Plugs the explaining pages and the theory pages into the side column."""

from functools import partial

from PySide6.QtWidgets import QWidget

from engine.view import Panel
from gui.state.studio import Studio
from gui.window.main_window import MainWindow
lazy from gui.features.explain.equation_page import EquationPage
lazy from gui.features.explain.theory.affine_page import AffinePage
lazy from gui.features.explain.theory.contraction_page import ContractionPage
lazy from gui.features.explain.theory.features_page import FeaturesPage
lazy from gui.features.explain.theory.matrix_page import MatrixPage
lazy from gui.features.explain.theory.sweep_page import SweepPage
lazy from gui.features.explain.update_page import UpdatePage

_PANELS: tuple[Panel, ...] = ("equation", "update", "matrix", "contraction", "affine", "sweep", "features")


def _page(panel: Panel, studio: Studio) -> QWidget:

    pages = EquationPage, UpdatePage, MatrixPage, ContractionPage, AffinePage, SweepPage, FeaturesPage
    return pages[_PANELS.index(panel)](studio)


def install(window: MainWindow) -> None:
    window.side.makers.update({panel: partial(_page, panel) for panel in _PANELS})
