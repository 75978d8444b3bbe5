"""Greedy arrows, and the policy being evaluated or followed. An arrow's length is its probability."""

import math
from itertools import compress

import numpy as np
from pyqtgraph.functions import arrayToQPath
from PySide6.QtGui import QPainter

from engine.arrays import Array, Mask, as_bits
from engine.language import tr
from engine.world.layers import policy_rows
from engine.world.rules import OFFSET, Action
from gui.canvas import marks
from gui.canvas.frame import INKS, SMALLEST_FOR_ARROWS, SMALLEST_FOR_NUMBERS, Frame, groups
from gui.canvas.layers.actions import stamp_names
from gui.canvas.layers.edges import short_way
from gui.canvas.layers.values import shows_numbers, shows_wedge_numbers
from gui.widgets.pens import faded, pen

Chances = tuple[tuple[Action, float], ...]

_LENGTHS = 20  # distinct lengths drawn
_POLICY_WIDTH = 0.075
_LONGEST_PATH = 20_000
_MOST_CROSSINGS = 200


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
    """Of the named actions, it writes those that are likeliest."""
    actions = frame.world.rules.actions
    lengths = np.ceil(chances * _LENGTHS - 0.05).astype(int)
    for action in frame.world.rules.moves:
        index = actions.index(action)
        for length, rows, columns in groups(lengths[..., index], where & (lengths[..., index] > 0)):
            _stamp_arrows(frame, rows, columns, ((action, length / _LENGTHS),), frame.theme.policy, _POLICY_WIDTH)
    if frame.world.rules.named_actions:
        likeliest = (chances > 0) & (chances >= chances.max(axis=2, keepdims=True) - 1e-9)
        for _, rows, columns in groups(as_bits(likeliest), where):
            named = [each for each in compress(actions, likeliest[rows[0], columns[0]]) if each not in OFFSET]
            stamp_names(frame, rows, columns, named, frame.theme.policy, 0.12 - _lift(frame) * 0.2)


def _draw_greedy(frame: Frame, best: Mask) -> None:
    """Cells are grouped by their ink, and by their set of best actions."""
    keys = as_bits(best)
    for is_light, ink in enumerate(INKS):
        for _, rows, columns in groups(keys, frame.has_details & (keys > 0) & (frame.on_dark == is_light)):
            tied = list(compress(frame.world.rules.actions, best[rows[0], columns[0]]))
            moves = tuple((action, 1 / len(tied)) for action in tied if action in OFFSET)
            if moves:
                _stamp_arrows(frame, rows, columns, moves, ink, 0.032)
            named = [action for action in tied if action not in OFFSET]
            stamp_names(frame, rows, columns, named, ink, 0.1 if moves else -0.12)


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
        _draw_policy(frame, policy_rows(codes, frame.world.rules.actions), ~np.isnan(codes))
        frame.legend[tr("painted policy")] = _legend_arrow, (theme.policy, 0.085)
    if not (snapshot and view.arrows):
        return
    if frame.world.rules.moves:
        frame.legend[tr("greedy") if snapshot.steering is None else tr("steering")] = _legend_arrow, (theme.text, 0.04)
    if snapshot.steering is not None:
        _draw_steering(frame, frame.by_action(snapshot.steering))
    else:
        _draw_greedy(frame, frame.by_action(snapshot.best))


def _acting(frame: Frame) -> Mask:
    assert frame.snapshot
    return frame.acts if frame.snapshot.draws_policy else frame.has_details


def _draw_steering(frame: Frame, vectors: Array) -> None:
    right, down = vectors[..., 0], vectors[..., 1]
    turns = np.round(np.degrees(np.arctan2(down, right)) / 10).astype(int) % 36
    keys = (turns * 11 + np.round(np.hypot(right, down) * 10).astype(int)) * 2 + frame.on_dark
    for key, rows, columns in groups(keys, frame.has_details):
        turn, length = divmod(key // 2, 11)
        frame.stamp(rows, columns, marks.arrow, turn * 10.0, 0.04 + 0.034 * length, INKS[key % 2], 0.04, _lift(frame))


def draw_paths(frame: Frame) -> None:
    """What is walked with another holding is faint."""
    if not (frame.snapshot and frame.view.path) or shows_wedge_numbers(frame):
        return
    for path in frame.snapshot.paths:
        if len(path) < 2:
            continue
        path = path[:: -(-len(path) // _LONGEST_PATH)]
        points = frame.snapshot.mdp.space.positions(path).T.astype(float)
        is_now = path // frame.world.cells.size == frame.snapshot.held
        is_joined = np.ones(len(path), bool)
        # A step across a joined edge goes half way out on one side, and comes in on the other.
        steps = short_way(frame, np.diff(points, axis=0))
        for index in np.flatnonzero((steps != np.diff(points, axis=0)).any(axis=1))[::-1][:_MOST_CROSSINGS]:
            halves = [points[index] + steps[index] / 2, points[index + 1] - steps[index] / 2]
            points = np.insert(points, index + 1, halves, axis=0)
            is_now = np.insert(is_now, index + 1, [is_now[index]] * 2)
            is_joined = np.insert(is_joined, index + 1, [False, True])
        if not is_now.all():
            _stroke_path(frame, points, is_joined & ~is_now, 0.3)
        _stroke_path(frame, points, is_joined & is_now, 1.0)
        frame.legend[tr("greedy path")] = marks.dash, (frame.theme.path,)


def _stroke_path(frame: Frame, points: Array, is_joined: Mask, opacity: float) -> None:
    """`is_joined` says whether a line leads from each point to the next."""
    lift = _lift(frame)
    xs, ys = frame.centres(points[:, 0] - frame.area.top, points[:, 1] - frame.area.left, (0, -lift))
    bounds = frame.placement.viewport.adjusted(-frame.size, -frame.size, frame.size, frame.size)
    is_seen = (xs >= bounds.left()) & (xs <= bounds.right()) & (ys >= bounds.top()) & (ys <= bounds.bottom())
    joins = (np.append(is_seen[1:], False) & is_joined)[is_seen]
    # Qt is many times faster with a line of one pixel.
    if len(joins) > 600 and frame.scene.scale == 1 and not frame.is_vector:
        stroke = pen(faded(frame.theme.path, opacity), 1)
    else:
        stroke = pen(faded(frame.theme.path, opacity * (0.55 if lift else 0.8)), max(frame.size * 0.14, 2.5))
    frame.painter.strokePath(arrayToQPath(xs[is_seen], ys[is_seen], joins), stroke)


def draw_mistakes(frame: Frame) -> None:
    if frame.snapshot and frame.snapshot.mistakes is not None and frame.view.mistakes:
        if frame.size >= 2:
            wrong = frame.by_cell(frame.snapshot.mistakes & frame.snapshot.is_known)
            frame.stamp_over(wrong, marks.cross, frame.theme.focus)
        frame.legend[tr("not optimal")] = marks.cross, (frame.theme.focus,)
