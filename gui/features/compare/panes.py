"""What each grid of a comparison shows, and how the grids share their room. The window and the figure both use it."""

from collections.abc import Sequence
from typing import NamedTuple

from msgspec import structs
from PySide6.QtCore import QRectF, QSizeF
from PySide6.QtGui import QPainter

from engine.comparisons.axes import AXES
from engine.language import tr
from engine.view import Heat
from gui.canvas.camera import Placement
from gui.canvas.frame import Frame
from gui.canvas.layers.key import draw_colour_bar
from gui.canvas.scene import Scene
from gui.features.compare.document import ComparisonDocument
from gui.figures.comparison import plotted
from gui.figures.lettering import Type

BAR_WIDTH, HEADER_HEIGHT = 72, 44
LETTERS = "ABCD"


class Pane(NamedTuple):
    grid: int | None  # its place among the comparison's grids; None for a difference
    letter: str
    colour: str  # of its curve
    title: str
    caption: str
    scene: Scene


def panes_of(document: ComparisonDocument) -> list[Pane]:
    """The runs on one colour scale. A difference comes last, on its own, after just the two that it is of."""
    comparison = document.comparison
    picture = document.playback.picture
    theme = document.studio.theme
    look = picture.look if picture else document.playback.look
    grids = look.pair or range(len(comparison.shown))
    view = look.view
    ranges = [found for grid in grids if picture and (found := picture.snapshots[grid].levels(view.heat))]
    levels = (min(low for low, _ in ranges), max(high for _, high in ranges)) if ranges else None
    panes = []
    for grid in grids:
        index = comparison.shown[grid]
        snapshot = picture.snapshots[grid] if picture else None
        entrant = comparison.entrants[index]
        colour = theme.lines[plotted(comparison).index(index)] if document.plotting == "curves" else theme.text
        caption = snapshot.caption if snapshot else ""
        if snapshot and snapshot.moment and snapshot.status:
            caption = tr("Finished. {caption}", caption=caption)
        scene = Scene(
            snapshot.world if snapshot and entrant.change else entrant.world,
            snapshot,
            view,
            theme,
            levels,
            has_key=False,
        )
        panes.append(Pane(grid, LETTERS[grid], colour, entrant.label, caption, scene))
    if picture and (between := picture.difference):
        heat: Heat = "q" if view.heat == "q" else "values"
        view = structs.replace(view, heat=heat, arrows=False, mistakes=True, focus=False, path=False)
        reach = max(map(abs, between.levels(heat) or (0, 0))) or 1.0
        scene = Scene(between.world, between, view, theme, (-reach, reach), has_key=False)
        letters = f"{panes[0].letter} − {panes[1].letter}"
        caption = tr("Marked: their greedy actions differ")
        panes.append(Pane(None, letters, theme.text, tr("Difference"), caption, scene))
    return panes


def moment_text(document: ComparisonDocument) -> str:
    unit = tr(AXES[document.comparison.axis])
    return tr("{x:,} of {length:,} {unit}", x=document.playback.x, length=document.comparison.length, unit=unit)


def columns_for(count: int, shape: tuple[int, int], room: QSizeF) -> int:
    """The number of columns that gives the largest cells; of equals, the greatest."""

    def cell(columns: int) -> float:
        width, height = room.width() / columns - 20, room.height() / -(-count // columns) - HEADER_HEIGHT - 24
        return min(width / shape[1], height / shape[0])

    return max((count, -(-count // 2), 1), key=cell)


def draw_bars(painter: QPainter, panes: Sequence[Pane], rect: QRectF) -> None:
    """The runs' one colour bar, and below it the difference's."""
    scales = [panes[0], *(each for each in panes if each.grid is None)]
    height = rect.height() / len(scales)
    for index, pane in enumerate(scales):
        top = rect.top() + index * height
        # A bar by itself is the one beside a grid of no width.
        edge = QRectF(rect.left() - 6, top + 22 + 18 * index, 1, height - 26 - 18 * index)
        if pane.scene.snapshot and edge.height() > 12:
            frame = Frame(painter, pane.scene, Placement(edge, (1, 1), edge.height(), edge.left(), edge.top()))
            draw_colour_bar(frame)
            if pane.grid is None:
                Type(12, pane.colour, bold=True).write(painter, rect.left() + 7, top + 16, pane.letter)
