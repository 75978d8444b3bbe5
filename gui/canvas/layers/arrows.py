"""Greedy arrows, and the policy being evaluated or followed. An arrow's length is its probability."""

import math

import numpy as np
from pyqtgraph.functions import arrayToQPath
from PySide6.QtGui import QPainter

from engine.arrays import Array, Mask
from engine.language import tr
from engine.world.layers import policy_rows
from gui.canvas import marks
from gui.canvas.frame import INKS, SMALLEST_FOR_ARROWS, SMALLEST_FOR_NUMBERS, Frame, faded, groups, pen
from gui.canvas.layers.values import shows_numbers, shows_wedge_numbers

_LENGTHS = 20  # distinct lengths drawn
_POLICY_WIDTH = 0.075
_LONGEST_PATH = 20_000


def _lift(frame: Frame) -> float:
    return 0.11 if shows_numbers(frame) else 0.0


def _draw_chances(frame: Frame, chances: Array, where: Mask, colour: str | None, width: float) -> None:
    """Without a colour, in the ink that suits each cell."""
    lift = _lift(frame)
    longest, width = 0.31 if lift else 0.44, max(width * math.sqrt(frame.scene.scale), 1.2 / frame.size)
    lengths = np.ceil(chances * _LENGTHS - 0.05).astype(int)
    keys, is_drawn = lengths * 2 + (frame.on_dark & (colour is None))[..., None], where[..., None] & (lengths > 0)
    for index, action in enumerate(frame.world.rules.actions):
        angle = None if action == "stay" else marks.angle_of(action)
        for key, rows, columns in groups(keys[..., index], is_drawn[..., index]):
            share, ink = key // 2 / _LENGTHS, colour or INKS[key % 2]
            if share == 1 and angle is not None and frame.size < SMALLEST_FOR_NUMBERS:
                frame.stamp(rows, columns, marks.long_arrow, angle, ink, width)
            else:
                # Even an unlikely action needs room for its head.
                length, thinned = longest * (0.35 + 0.65 * math.sqrt(share)), min(width, 0.014 + width * share * 0.8)
                frame.stamp(rows, columns, marks.arrow, angle, length, ink, max(thinned, 1.2 / frame.size), lift)


def _legend_arrow(painter: QPainter, colour: str, width: float) -> None:
    painter.translate(-0.5, 0)
    painter.scale(2.4, 2.4)
    marks.arrow(painter, 0, 0.42, colour, width)


def draw_arrows(frame: Frame) -> None:
    snapshot, view, theme = frame.snapshot, frame.view, frame.theme
    if frame.size < SMALLEST_FOR_ARROWS or shows_wedge_numbers(frame):
        return
    if snapshot and snapshot.policy is not None and (view.policy or snapshot.draws_policy):
        _draw_chances(frame, frame.by_action(snapshot.policy), _acting(frame), theme.policy, _POLICY_WIDTH)
        frame.legend[tr("policy π")] = _legend_arrow, (theme.policy, 0.085)
    elif "policy" in frame.world.layers:
        codes = frame.crop(frame.world.layers["policy"])
        is_painted = ~np.isnan(codes)
        chances = np.zeros((*codes.shape, len(frame.world.rules.actions)))
        chances[is_painted] = policy_rows(codes[is_painted], frame.world.rules.actions)
        _draw_chances(frame, chances, is_painted, theme.policy, _POLICY_WIDTH)
        frame.legend[tr("painted policy")] = _legend_arrow, (theme.policy, 0.085)
    if not (snapshot and view.arrows):
        return
    frame.legend[tr("greedy")] = _legend_arrow, (theme.text, 0.04)
    if snapshot.steering is not None:
        _draw_steering(frame, frame.by_action(snapshot.steering))
    else:
        best = frame.by_action(snapshot.best)
        _draw_chances(frame, best / np.maximum(best.sum(axis=2, keepdims=True), 1), frame.has_details, None, 0.032)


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
    width, lift = frame.size * 0.14, _lift(frame)
    for path in frame.snapshot.paths:
        if len(path) < 2:
            continue
        rows, columns = np.divmod(path[:: -(-len(path) // _LONGEST_PATH)], frame.world.shape[1])
        xs, ys = frame.centres(rows - frame.area.top, columns - frame.area.left, (0, -lift))
        bounds = frame.placement.viewport.adjusted(-frame.size, -frame.size, frame.size, frame.size)
        is_seen = (xs >= bounds.left()) & (xs <= bounds.right()) & (ys >= bounds.top()) & (ys <= bounds.bottom())
        xs, ys, joins = xs[is_seen], ys[is_seen], np.append(is_seen[1:], False)[is_seen]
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
