"""Pictures for scripts and notebooks, which reach this through `engine.drawing`. They need no display."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from PySide6.QtCore import QRectF, QSize
from PySide6.QtGui import QImage, QPainter
from PySide6.QtWidgets import QApplication

from engine.arrays import Array
from engine.comparisons.results import Results
from engine.errors import InputError
from engine.files.reading import convert
from engine.language import tr
from engine.runs.curves import Series
from engine.runs.snapshot import Moment, Snapshot, check_map
from engine.view import Curve, View
from engine.world.world import World
from gui.canvas.picture import draw_scene, margins
from gui.canvas.scene import Scene
from gui.figures.chart import chart_figure
from gui.figures.comparison import comparison_chart
from gui.figures.curves import curves_figure
from gui.figures.grid import grid_figure
from gui.figures.output import Figure, image_of, png_of, save_figure
from gui.figures.sheet import captioned
from gui.system import window_problem
from gui.widgets.theme import THEMES, Theme, load_fonts
from gui.words import rules_summary


@cache
def _start_qt() -> None:
    """On the screen if there is one, as matplotlib would share this application for its own windows."""
    if not QApplication.instance():
        QApplication(["pictures", *["-platform", "offscreen"] * bool(window_problem())])
    load_fonts()


def _theme(name: str) -> Theme:
    _start_qt()
    if name not in THEMES:
        raise InputError("theme: " + tr("choose from {choices}", choices=", ".join(THEMES)))
    return THEMES[name]


@dataclass(frozen=True)
class Picture:
    figure: Figure
    size: int | None  # of the longer side, in pixels

    @classmethod
    def of_world(
        cls, world: World, theme: str = "light", size: int | None = None, caption: bool = True, **view: Any
    ) -> Picture:
        scene = Scene(world, None, _view(view), _theme(theme))
        return cls(grid_figure(scene, has_words=caption), size)

    @classmethod
    def of_snapshot(
        cls,
        make: Callable[[View], Snapshot],
        is_of_policy: bool,
        theme: str = "light",
        size: int | None = None,
        caption: bool = True,
        **switches: Any,
    ) -> Picture:
        # Beside an evaluated policy, the greedy one would be taken for it.
        view = _view({"arrows": not is_of_policy, "path": not is_of_policy, **switches})
        snapshot = make(view)
        check_map(snapshot, view)
        if view.heat in ("error", "visits") and snapshot.heat(view.heat) is None:
            raise InputError(tr("heatmap: this answer has no {heat}", heat=view.heat))
        return cls(grid_figure(Scene(snapshot.world, snapshot, view, _theme(theme)), has_words=caption), size)

    @classmethod
    def of_curves(
        cls,
        curves: Sequence[Curve],
        world: World,
        series: Series,
        moment: Moment,
        theme: str = "light",
        size: int | None = None,
    ) -> Picture:
        return cls(curves_figure(curves, Scene(world, theme=_theme(theme)), series, moment), size)

    @classmethod
    def of_comparison(cls, results: Results, theme: str = "light", size: int | None = None) -> Picture:
        look = _theme(theme)
        comparison = results.comparison
        chart = chart_figure(comparison_chart(comparison, results.curves("confidence"), "curves", look), look, 720, 380)
        notes = [results.description("confidence"), comparison.other_differences, rules_summary(comparison.world)]
        return cls(captioned(chart, look, comparison.world.name, notes=notes), size)

    def save(self, path: Path) -> None:
        save_figure(self.figure, path, self.size)

    def __bytes__(self) -> bytes:
        """As a PNG. Jupyter shows it pixel for pixel, so it is not made sharper as a file is."""
        return png_of(self.figure, self.size or self.figure.side)

    def _repr_png_(self) -> bytes:
        return bytes(self)


def _view(given: dict[str, Any]) -> View:
    return convert(
        {"focus": False} | {"heat" if key == "heatmap" else key: value for key, value in given.items()}, View
    )


def pixels_of(world: World, cell: int) -> Array:
    """[y, x, (red, green, blue)] of the bare grid, with cells of that side."""
    scene = Scene(world, theme=_theme("light"), has_margins=False, has_key=False)
    left, top, right, bottom = margins(scene)
    height, width = (cell * side for side in world.shape)

    def draw(painter: QPainter, rect: QRectF) -> None:
        draw_scene(painter, scene, rect.adjusted(-left, -top, right, bottom))

    image = image_of(Figure(draw, QSize(width, height)), max(width, height)).convertToFormat(
        QImage.Format.Format_RGBA8888
    )
    return np.array(image.constBits()).reshape(height, width, 4)[..., :3].copy()
