"""The comparison as a figure: the grids as they stand, above the curves."""

from PySide6.QtCore import QPointF, QRectF, QSize, QSizeF
from PySide6.QtGui import QPainter

from engine.language import tr
from gui.canvas.picture import draw_scene
from gui.features.compare.chart import chart_notes, chart_of
from gui.features.compare.document import ComparisonDocument
from gui.features.compare.panes import BAR_WIDTH, HEADER_HEIGHT, Pane, columns_for, draw_bars, moment_text, panes_of
from gui.figures.chart import chart_figure
from gui.figures.lettering import Type
from gui.figures.output import Figure
from gui.figures.sheet import captioned
from gui.words import rules_summary

_WIDTH, _TALLEST_GRIDS, _LOWEST_GRIDS, _CHART_HEIGHT = 1200, 560, 200, 340
_RULERS = 24


def figure_of(document: ComparisonDocument) -> Figure:
    """It holds only what is frozen, so another thread can draw it."""
    panes = panes_of(document)
    theme = document.studio.theme
    chart = chart_of(document)
    rows, columns = document.comparison.world.shape
    room = QSizeF(_WIDTH - BAR_WIDTH, _TALLEST_GRIDS)
    across = columns_for(len(panes), (rows, columns), room)
    down = -(-len(panes) // across)
    width = room.width() / across
    height = min(room.height() / down, (width - _RULERS) * rows / columns + HEADER_HEIGHT + _RULERS)
    grids_height = max(round(height * down), _LOWEST_GRIDS)
    curves = chart_figure(chart, theme, _WIDTH, _CHART_HEIGHT)

    def draw(painter: QPainter, rect: QRectF) -> None:
        for index, pane in enumerate(panes):
            corner = rect.topLeft() + QPointF(index % across * width, index // across * height)
            _draw_pane(painter, pane, QRectF(corner, QSizeF(width - 8, height)))
        draw_bars(painter, panes, QRectF(rect.right() - BAR_WIDTH, rect.top(), BAR_WIDTH, grids_height))
        curves.draw(painter, QRectF(rect.topLeft() + QPointF(0, grids_height + 8), curves.size))

    moment = tr("Grids: seed {seed}, {moment}.", seed=document.playback.seed, moment=moment_text(document))
    rules = {pane.letter: rules_summary(pane.scene.world) for pane in panes if pane.grid is not None}
    distinct = set(rules.values())
    notes = [*distinct] if len(distinct) == 1 else [f"{letter}: {summary}" for letter, summary in rules.items()]
    body = Figure(draw, QSize(_WIDTH, grids_height + 8 + curves.size.height()))
    return captioned(
        body,
        theme,
        document.title,
        [moment],
        [chart_notes(document, chart), document.comparison.other_differences, *notes],
    )


def _draw_pane(painter: QPainter, pane: Pane, rect: QRectF) -> None:
    theme = pane.scene.theme
    letter, title, caption = Type(13, pane.colour, bold=True), Type(13, theme.text, bold=True), Type(12, theme.faint)
    indent = letter.width(pane.letter) + 6
    letter.write(painter, rect.left(), rect.top() + 14, pane.letter)
    title.write(painter, rect.left() + indent, rect.top() + 14, title.shortened(pane.title, rect.width() - indent))
    caption.write(painter, rect.left(), rect.top() + 33, caption.shortened(pane.caption, rect.width()))
    draw_scene(painter, pane.scene, rect.adjusted(0, HEADER_HEIGHT, 0, 0))
