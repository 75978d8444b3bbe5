"""The numbers in the cells, and Q as one wedge for each action."""

import numpy as np
from PySide6.QtGui import QPainter

from engine.arrays import Array
from engine.language import tr
from engine.world.rules import OFFSET, Action
from engine.world.world import Cell
from gui.canvas import marks
from gui.canvas.colours import Scale, is_dark, packed
from gui.canvas.frame import INKS, SMALLEST_FOR_ARROWS, SMALLEST_FOR_NUMBERS, Frame, groups
from gui.canvas.layers.actions import banded, draw_bands, label_bands, lists_all
from gui.widgets.pens import pen
from gui.widgets.theme import font_of

_SMALLEST_TYPE = 9
_LETTER_WIDTH = 0.53  # as a share of the type size
_SMALLEST_FOR_NAMES = 36
_WEDGE_COARSENESS = 4


def spelled(numbers: Array, decimals: int, room: int) -> list[str]:
    """With as many of the decimals as fit in `room` letters."""
    values = numbers.tolist()
    finite = numbers[np.isfinite(numbers)]
    whole = max(len(f"{finite.min(initial=0):z.0f}"), len(f"{finite.max(initial=0):.0f}"))
    if whole > max(room, 5):
        texts = [
            f"{value:.1e}".replace("e+0", "e").replace("e+", "e") if abs(value) >= 1e4 else f"{value:z.0f}"
            for value in values
        ]
    else:
        layout = f"z.{max(0, min(decimals, room - whole - 1))}f"
        texts = [format(value, layout) for value in values]
    return "\n".join(texts).replace("-", "−").replace("inf", "∞").replace("nan", "?").split("\n")


def _write(frame: Frame, xs: Array, ys: Array, numbers: Array, on_dark: Array, width: float, height: float) -> None:
    """`width` and `height` are the room for a number, in cells."""
    if not len(numbers):
        return
    width, height = width * frame.size, height * frame.size
    decimals = 0 if numbers.dtype.kind == "i" else frame.view.decimals
    texts = spelled(numbers, decimals, int(width / (_SMALLEST_TYPE * _LETTER_WIDTH)))
    size = min(max(height, _SMALLEST_TYPE + 1), width / (max(map(len, texts)) * _LETTER_WIDTH))
    if size >= _SMALLEST_TYPE - 1:
        frame.write(xs, ys, texts, font_of(size, bold=frame.scene.scale > 1), on_dark)


def shows_numbers(frame: Frame) -> bool:
    """Of the cells' values."""
    return bool(frame.snapshot) and frame.view.numbers and frame.view.heat != "q" and frame.size >= SMALLEST_FOR_NUMBERS


def shows_wedge_numbers(frame: Frame) -> bool:
    smallest = 96 if _has_diagonals(frame) else 60
    return bool(frame.snapshot) and frame.view.numbers and frame.view.heat == "q" and frame.size >= smallest


def _has_diagonals(frame: Frame) -> bool:
    return any(all(OFFSET[action]) for action in frame.world.rules.moves)


def draw_numbers(frame: Frame) -> None:
    if not (frame.snapshot and shows_numbers(frame)):
        return
    snapshot, view = frame.snapshot, frame.view
    table = snapshot.values if view.heat == "none" else snapshot.heat(view.heat)
    if table is not None:
        rows, columns = np.nonzero(frame.by_cell(snapshot.is_known) & frame.states)
        is_alone = not (view.arrows or view.policy or snapshot.draws_policy)
        xs, ys = frame.centres(rows, columns, (0, 0.0 if is_alone else 0.32))
        # An emblem takes the middle of a cell where the agent cannot act.
        ys += ~frame.crop(frame.world.can_act)[rows, columns] * is_alone * 0.33 * frame.size
        numbers = frame.by_cell(table)[rows, columns]
        on_dark = frame.on_dark[rows, columns]
        _write(frame, xs, ys, numbers, on_dark, 0.9 if frame.size > 36 else 0.8, 0.26 if is_alone else 0.21)


def draw_state_names(frame: Frame) -> None:
    if not frame.view.state_names or frame.size < _SMALLEST_FOR_NAMES:
        return
    world, area = frame.world, frame.area
    states = world.states_with(frame.held)[area.top : area.bottom]
    numbers = states.cumsum().reshape(states.shape)[:, area.left : area.right]
    rows, columns = np.nonzero(frame.states)
    names = [f"s{each}" for each in (numbers[rows, columns] + world.state_number((area.top, 0), frame.held)).tolist()]
    has_wedges = shows_wedge_numbers(frame)
    size = max(frame.size * (0.11 if has_wedges else 0.15), _SMALLEST_TYPE)
    size = min(size, frame.size * 0.8 / max(map(len, names), default=1))
    xs, ys = frame.centres(rows, columns, (-0.45, 0.38 if has_wedges else -0.35))
    # Beside the emblem, where there is one.
    xs += (frame.crop(world.cells)[rows, columns] != Cell.FLOOR.value) * (not has_wedges) * 0.23 * frame.size
    xs += np.array([len(name) for name in names]) * size * _LETTER_WIDTH / 2 + 1
    frame.write(xs, ys, names, font_of(size), frame.on_dark[rows, columns])


def draw_wedges(frame: Frame) -> None:
    snapshot = frame.snapshot
    actions = frame.world.rules.actions
    if not (snapshot and frame.view.heat == "q" and frame.size >= SMALLEST_FOR_ARROWS):
        return
    q = frame.by_action(snapshot.q)
    has_diagonals = _has_diagonals(frame)
    pixels = (frame.scale or Scale(frame.theme, -1, 1)).pixels(q, _WEDGE_COARSENESS)
    is_tried = frame.has_details[..., None] & frame.allowed
    if snapshot.has_q is not None:
        is_tried &= frame.by_action(snapshot.has_q)
        frame.legend[tr("unvisited")] = marks.swatch, (frame.theme.unvisited, frame.theme.faint)
    pixels[~is_tried] = packed(frame.theme.unvisited)
    has_bands = banded(frame)
    has_wedge = (frame.has_details & ~has_bands)[..., None] & frame.allowed
    # The disc of `stay` lies on top.
    for index in sorted(range(len(actions)), key=lambda each: actions[each] == "stay"):
        for pixel, rows, columns in groups(pixels[..., index], has_wedge[..., index]):
            frame.stamp(rows, columns, marks.wedge, actions[index], has_diagonals, pixel, frame.theme.floor)
    if has_bands.any():
        draw_bands(frame, has_bands, pixels)
    frame.on_dark = np.where(frame.has_details, is_dark(pixels).mean(axis=2) > 0.5, frame.on_dark)
    if not shows_wedge_numbers(frame):
        return
    best = frame.by_action(snapshot.best) & is_tried & frame.view.arrows
    _label_wedges(frame, q, is_tried & has_wedge, is_dark(pixels), best & has_wedge)
    if (has_number := is_tried & has_bands[..., None] & (best | lists_all(frame)[..., None])).any():
        texts = np.full(q.shape, "", object)
        texts[has_number] = spelled(q[has_number], frame.view.decimals, 7)
        label_bands(frame, has_bands, texts, pixels, best)


def _label_wedges(frame: Frame, q: Array, is_tried: Array, on_dark: Array, best: Array) -> None:
    actions = frame.world.rules.actions
    has_diagonals = _has_diagonals(frame)
    offsets = np.array([OFFSET.get(action, (0, 0)) for action in actions]) * 0.325
    rows, columns, which = np.nonzero(is_tried)
    xs, ys = frame.centres(rows + offsets[which, 0] * 1.06, columns + offsets[which, 1])
    width = 0.27 if has_diagonals else 0.32 if "stay" in actions else 0.36
    _write(frame, xs, ys, q[is_tried], on_dark[is_tried], width, 0.14)
    for index, action in enumerate(actions):
        for is_light, rows, columns in groups(on_dark[..., index], best[..., index]):
            frame.stamp(rows, columns, _underline, action, INKS[is_light])
            frame.legend[tr("greedy")] = marks.dash, (frame.theme.text,)


def _underline(painter: QPainter, action: Action, colour: str) -> None:
    down, right = OFFSET[action]
    painter.translate(right * 0.325, down * 0.345 + 0.085)
    painter.setPen(pen(colour, 0.022))
    painter.drawPolyline(marks.polygon((-0.1, 0), (0.1, 0)))
