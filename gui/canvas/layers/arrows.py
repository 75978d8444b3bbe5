"""Greedy arrows, and the policy being evaluated or followed. An arrow's length is its probability."""

import math

import numpy as np
from pyqtgraph.functions import arrayToQPath
from PySide6.QtGui import QPainter

from engine.arrays import Array, Mask
from engine.language import tr
from engine.world.layers import policy_rows
from engine.world.rules import Action
from gui.canvas import marks
from gui.canvas.frame import INKS, SMALLEST_FOR_ARROWS, SMALLEST_FOR_NUMBERS, Frame, groups
from gui.canvas.layers.values import shows_numbers, shows_wedge_numbers
from gui.widgets.pens import faded, pen

Chances = tuple[tuple[Action, float], ...]

_LENGTHS = 20  # distinct lengths drawn
_POLICY_WIDTH = 0.075
_LONGEST_PATH = 20_000


def _lift(frame: Frame) -> float:
    return 0.11 if shows_numbers(frame) else 0.0


def _arrows(
    painter: QPainter, chances: Chances, colour: str, width: float, finest: float, lift: float, is_small: bool
) -> None:
    """One cell's. `finest` is the width of the thinnest line that the screen shows."""
    for action, chance in chances:
        painter.save()
        if chance == 1 and action != "stay" and is_small:
            marks.long_arrow(painter, marks.angle_of(action), colour, max(width, finest))
        else:
            # Even an unlikely action needs room for its head.
            length = (0.31 if lift else 0.44) * (0.12 + 0.88 * chance**0.4)
            thinned = max(min(width, 0.014 + width * chance * 0.8), finest)
            marks.arrow(painter, None if action == "stay" else marks.angle_of(action), length, colour, thinned, lift)
        painter.restore()


def _stamp_arrows(frame: Frame, rows: Array, columns: Array, chances: Chances, colour: str, width: float) -> None:
    style = width * math.sqrt(frame.scene.scale), 1.2 / frame.size, _lift(frame), frame.size < SMALLEST_FOR_NUMBERS
    frame.stamp(rows, columns, _arrows, chances, colour, *style)


def _draw_policy(frame: Frame, chances: Array, where: Mask) -> None:
    lengths = np.ceil(chances * _LENGTHS - 0.05).astype(int)
    for index, action in enumerate(frame.world.rules.actions):
        for length, rows, columns in groups(lengths[..., index], where & (lengths[..., index] > 0)):
            _stamp_arrows(frame, rows, columns, ((action, length / _LENGTHS),), frame.theme.policy, _POLICY_WIDTH)


def _draw_greedy(frame: Frame, best: Mask) -> None:
    """Cells are grouped by their set of best actions, and by their ink."""
    actions = frame.world.rules.actions
    keys = best @ (2 << np.arange(len(actions))) + frame.on_dark
    for key, rows, columns in groups(keys, frame.has_details & (keys > 1)):
        tied = [action for index, action in enumerate(actions) if key & 2 << index]
        _stamp_arrows(frame, rows, columns, tuple((action, 1 / len(tied)) for action in tied), INKS[key % 2], 0.032)


def _legend_arrow(painter: QPainter, colour: str, width: float) -> None:
    painter.translate(-0.5, 0)
    painter.scale(2.4, 2.4)
    marks.arrow(painter, 0, 0.42, colour, width)


def draw_arrows(frame: Frame) -> None:
    snapshot, view, theme = frame.snapshot, frame.view, frame.theme
    if frame.size < SMALLEST_FOR_ARROWS or shows_wedge_numbers(frame):
        return
    if snapshot and snapshot.policy is not None and (view.policy or snapshot.draws_policy):
        _draw_policy(frame, frame.by_action(snapshot.policy), _acting(frame))
        frame.legend[tr("policy π")] = _legend_arrow, (theme.policy, 0.085)
    elif "policy" in frame.world.layers:
        codes = frame.crop(frame.world.layers["policy"])
        is_painted = ~np.isnan(codes)
        chances = np.zeros((*codes.shape, len(frame.world.rules.actions)))
        chances[is_painted] = policy_rows(codes[is_painted], frame.world.rules.actions)
        _draw_policy(frame, chances, is_painted)
        frame.legend[tr("painted policy")] = _legend_arrow, (theme.policy, 0.085)
    if not (snapshot and view.arrows):
        return
    frame.legend[tr("greedy") if snapshot.steering is None else tr("steering")] = _legend_arrow, (theme.text, 0.04)
    if snapshot.steering is not None:
        _draw_steering(frame, frame.by_action(snapshot.steering))
    else:
        _draw_greedy(frame, frame.by_action(snapshot.best))


def _acting(frame: Frame) -> Mask:
    assert frame.snapshot
    return frame.crop(frame.world.can_act) if frame.snapshot.draws_policy else frame.has_details


def _draw_steering(frame: Frame, vectors: Array) -> None:
    right, down = vectors[..., 0], vectors[..., 1]
    turns = np.round(np.degrees(np.arctan2(down, right)) / 10).astype(int) % 36
    keys = (turns * 11 + np.round(np.hypot(right, down) * 10).astype(int)) * 2 + frame.on_dark
    for key, rows, columns in groups(keys, frame.has_details):
        turn, length = divmod(key // 2, 11)
        frame.stamp(rows, columns, marks.arrow, turn * 10.0, 0.04 + 0.034 * length, INKS[key % 2], 0.04, _lift(frame))


def draw_paths(frame: Frame) -> None:
    if not (frame.snapshot and frame.view.path) or shows_wedge_numbers(frame):
        return
    width = frame.size * 0.14
    lift = _lift(frame)
    for path in frame.snapshot.paths:
        if len(path) < 2:
            continue
        rows, columns = np.divmod(path[:: -(-len(path) // _LONGEST_PATH)], frame.world.shape[1])
        xs, ys = frame.centres(rows - frame.area.top, columns - frame.area.left, (0, -lift))
        bounds = frame.placement.viewport.adjusted(-frame.size, -frame.size, frame.size, frame.size)
        is_seen = (xs >= bounds.left()) & (xs <= bounds.right()) & (ys >= bounds.top()) & (ys <= bounds.bottom())
        xs = xs[is_seen]
        ys = ys[is_seen]
        joins = np.append(is_seen[1:], False)[is_seen]
        # Qt is many times faster with a line of one pixel.
        is_hurried = len(xs) > 600 and frame.scene.scale == 1 and not frame.is_vector
        stroke = (
            pen(frame.theme.path, 1)
            if is_hurried
            else pen(faded(frame.theme.path, 0.55 if lift else 0.8), max(width, 2.5))
        )
        frame.painter.strokePath(arrayToQPath(xs, ys, joins), stroke)
        frame.legend[tr("greedy path")] = marks.dash, (frame.theme.path,)


def draw_mistakes(frame: Frame) -> None:
    if frame.snapshot and frame.snapshot.mistakes is not None and frame.view.mistakes:
        if frame.size >= 2:
            wrong = frame.by_cell(frame.snapshot.mistakes & frame.snapshot.is_known)
            frame.stamp_over(wrong, marks.cross, frame.theme.focus)
        frame.legend[tr("not optimal")] = marks.cross, (frame.theme.focus,)
