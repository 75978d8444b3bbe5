"""What arrows and wedges cannot show: named actions, narrowed A(s), and outcomes of a cell's own."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import compress

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QPainter

from engine.arrays import Array, Mask, as_bits
from engine.language import tr
from engine.world.rules import OFFSET, Action, symbol
from engine.world.world import Cell
from gui.canvas import marks
from gui.canvas.colours import image_of_pixels, is_dark
from gui.canvas.frame import INKS, SMALLEST_FOR_NUMBERS, Frame, Mark, groups
from gui.widgets.theme import font_of

_SMALLEST_TYPE = 10
_LETTER_WIDTH = 0.58  # as a share of the type size
_SMALLEST_FOR_LABELS = 16
_LOWEST_WRITTEN_BAND = 12
_BADGE = 0.22
_EMBLEM = 0.3  # how far one reaches from its corner


@lru_cache(8)
def _shared_words(actions: tuple[Action, ...]) -> str:
    """The `stake ` of `stake 1` to `stake 50`."""
    named = [action for action in actions if action not in OFFSET]
    beginnings = {name[: name.rfind(" ") + 1] for name in named}
    return beginnings.pop() if len(beginnings) == 1 and len(named) > 2 else ""


def stamp_names(frame: Frame, rows: Array, columns: Array, actions: Sequence[Action], colour: str, y: float) -> None:
    """As many as fit."""
    if not actions or frame.size < _SMALLEST_FOR_LABELS:
        return
    shared = _shared_words(frame.world.rules.actions)
    room = max(2, int(0.8 * frame.size / (_SMALLEST_TYPE * _LETTER_WIDTH)))
    names = [symbol(action).removeprefix(shared) for action in actions[:room]]
    fitting = (",".join(names[:count]) + "…" * (count < len(actions)) for count in range(len(names), 0, -1))
    cut = names[0] if len(names[0]) <= room + 2 else names[0][:room] + "…"
    text = next((each for each in fitting if len(each) <= room), cut)
    height = max(0.22, _SMALLEST_TYPE * frame.scene.scale / frame.size)
    ground = frame.theme.base if frame.view.heat == "q" else None
    frame.stamp(rows, columns, marks.label, text, frame.theme.text if ground else colour, height, y, ground)
    if shared:
        frame.legend[f"{shared}n"] = marks.label, ("n", frame.theme.text, 1.0, 0.0)


def banded(frame: Frame) -> Mask:
    """The cells whose Q is drawn as a list, because they have a named action."""
    is_named = np.array([action not in OFFSET for action in frame.world.rules.actions])
    return frame.has_details & frame.allowed[..., is_named].any(axis=2)


def draw_bands(frame: Frame, cells: Mask, pixels: Array) -> None:
    """One for each action of A(s), from the top. `pixels` are by action."""
    counts = frame.allowed.sum(axis=2)
    pixels = np.take_along_axis(pixels, np.argsort(~frame.allowed, axis=2, kind="stable"), axis=2)
    frame.painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
    if frame.is_vector:
        for row, column in np.argwhere(cells).tolist():
            for place in range(counts[row, column]):
                band = _band(frame, row, column, place, counts[row, column])
                frame.painter.fillRect(band, QColor.fromRgba(int(pixels[row, column, place])))
    else:
        lines = round(frame.size * frame.density)
        places = ((np.arange(lines) + 0.5) / lines * counts[..., None]).astype(np.intp)
        strips = np.take_along_axis(pixels, places, axis=2) * cells[..., None]
        by_line = np.ascontiguousarray(strips.swapaxes(1, 2).reshape(-1, cells.shape[1]), np.uint32)
        image = image_of_pixels(by_line)
        frame.painter.drawImage(frame.placement.rect(frame.area), image)
    frame.painter.setRenderHint(QPainter.RenderHint.Antialiasing)


def _band(frame: Frame, row: int, column: int, place: int, count: int) -> QRectF:
    cell = frame.placement.cell_rect((row + frame.area.top, column + frame.area.left))
    return QRectF(cell.left(), cell.top() + cell.height() * place / count, cell.width(), cell.height() / count)


def lists_all(frame: Frame) -> Mask:
    """The cells that have room to write on every band."""
    return np.asarray(frame.allowed.sum(axis=2) * _LOWEST_WRITTEN_BAND <= frame.size)


def label_bands(frame: Frame, cells: Mask, texts: Array, pixels: Array, best: Mask) -> None:
    """Each action's name and q, or only the best one's where they are many. `texts` spell q, by action."""
    actions = frame.world.rules.actions
    shared = _shared_words(frame.world.rules.actions)
    has_emblem = frame.crop(frame.world.cells) != Cell.FLOOR.value
    is_roomy = lists_all(frame)
    for row, column in np.argwhere(cells & is_roomy).tolist():
        allowed = np.flatnonzero(frame.allowed[row, column]).tolist()
        size = min(frame.size / len(allowed) * 0.8, max(frame.size * 0.13, _SMALLEST_TYPE))
        for place, action in enumerate(allowed):
            band = _band(frame, row, column, place, len(allowed)).adjusted(size / 2, 0, -size / 2, 0)
            if has_emblem[row, column] and (place + 0.2) / len(allowed) < _EMBLEM and len(allowed) > 1:
                band.setLeft(band.left() + _EMBLEM * frame.size - size / 2)
            font = font_of(size, bold=bool(best[row, column, action]))
            font.setUnderline(font.bold())
            metrics = QFontMetricsF(font)
            value = texts[row, column, action]
            room = band.width() - metrics.horizontalAdvance(f"{value} ")
            name = metrics.elidedText(symbol(actions[action]).removeprefix(shared), Qt.TextElideMode.ElideRight, room)
            ink = INKS[bool(is_dark(pixels[row, column, action]))]
            for text, side in ((name, Qt.AlignmentFlag.AlignLeft), (value, Qt.AlignmentFlag.AlignRight)):
                frame.text(band, side | Qt.AlignmentFlag.AlignVCenter, text, font, ink)
    for row, column in np.argwhere(cells & ~is_roomy & best.any(axis=2)):
        where = row[None], column[None]
        stamp_names(frame, *where, list(compress(actions, best[row, column])), frame.theme.text, -0.15)
        value = texts[row, column, best[row, column].argmax()]
        frame.stamp(*where, marks.label, value, frame.theme.text, 0.17, 0.17, frame.theme.base)


def draw_badges(frame: Frame) -> None:
    """At the sides, clear of the arrows and the number; in a view of Q, at the bottom corners."""
    world = frame.world
    if (
        not (world.rules.moves and (world.outcomes or "actions" in world.layers))
        or frame.size < SMALLEST_FOR_NUMBERS / 2
    ):
        return
    shows_q = frame.view.heat == "q" and frame.snapshot is not None
    x, y, size = (0.41, 0.41, 0.14) if shows_q else (0.36, 0.1, _BADGE)
    is_move = np.array([action in OFFSET for action in world.rules.actions])
    moves = frame.allowed[..., is_move]
    # An ending cell is plainly no place to move on from.
    goes_on = frame.acts & ~frame.crop(world.ends_episode)
    for _, rows, columns in groups(as_bits(moves), goes_on & ~moves.all(axis=2)):
        flags = moves[rows[0], columns[0]]
        allowed, ruled_out = (tuple(compress(world.rules.moves, each)) for each in (flags, ~flags))
        frame.stamp(rows, columns, _placed, marks.allowed_moves, -x, y, size, allowed, ruled_out)
        frame.legend[tr("allowed moves")] = marks.allowed_moves, (("up", "right"), ("down", "left"))
    if not world.is_all_outcomes and (has_own := frame.acts & (frame.crop(world.own_actions) != 0)).any():
        frame.stamp_over(has_own, _placed, marks.fork, x, y, size)
        frame.legend[tr("own outcomes")] = marks.fork, ()


def _placed(painter: QPainter, mark: Mark, x: float, y: float, size: float, *variant: object) -> None:
    painter.translate(x, y)
    painter.scale(size, size)
    mark(painter, *variant)
