"""Saving and copying a figure from a window. `make` runs on another thread, so it must not touch a widget."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QApplication, QWidget

from engine.files.atomic import refuse_overwriting
from engine.language import tr
from gui.background.jobs import Checkpoint, wait_with_progress
from gui.figures.output import FORMATS, Figure, check_suffix, image_of, save_figure
from gui.widgets import forms
from gui.widgets.messages import refusals_shown

Make = Callable[[Checkpoint], Figure]


def ask_and_save(parent: QWidget, suggested: Path, make: Make, source: Path | None = None) -> Path | None:
    """Asks for a name, shows progress, and reports a refusal. Gives the path if it was written."""
    if not (path := forms.path_to_save(parent, tr("Save the figure"), suggested, FORMATS)):
        return None
    with refusals_shown(parent):
        check_suffix(path, *FORMATS)
        refuse_overwriting(path, source)
        wait_with_progress(parent, tr("Drawing…"), lambda go_on: save_figure(_stoppable(make(go_on), go_on), path))
        return path
    return None


def copy_figure(parent: QWidget, make: Make) -> bool:
    with refusals_shown(parent):
        image = wait_with_progress(parent, tr("Drawing…"), lambda go_on: image_of(_stoppable(make(go_on), go_on)))
        QApplication.clipboard().setImage(image)
        return True
    return False


def _stoppable(figure: Figure, checkpoint: Checkpoint) -> Figure:
    """After Cancel, what was drawn is thrown away."""

    def draw(painter: QPainter, rect: QRectF) -> None:
        figure.draw(painter, rect)
        checkpoint()

    return replace(figure, draw=draw)
