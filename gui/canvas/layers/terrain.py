"""Starts, goals, forbidden cells, holes and cliffs, and what is painted over them."""

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QPainter, QPainterPath

from engine.arrays import Floats, Mask
from engine.language import tr
from engine.world.world import Cell
from gui.canvas import marks
from gui.canvas.frame import SMALLEST_FOR_MARKS, SMALLEST_FOR_NUMBERS, Frame, groups
from gui.widgets.numbers import number
from gui.widgets.pens import faded, pen
from gui.widgets.theme import font_of

_SMALLEST_FOR_REWARDS = 40
_BEACONS, _BEACON_SIZE = 12, 14
_TELEPORTS_DRAWN = 300


def draw_terrain(frame: Frame) -> None:
    if frame.size < SMALLEST_FOR_MARKS:
        return
    cells = frame.crop(frame.world.cells)
    layers = frame.world.layers
    if "slip" in layers:
        slip = np.ceil(frame.crop(layers["slip"]) * 4) / 4
        for chance, rows, columns in groups(slip, ~np.isnan(slip)):
            frame.stamp(rows, columns, marks.ice, chance)
            frame.legend[tr("slip")] = marks.ice, (1.0,)
    if "wind" in layers:
        wind = frame.crop(layers["wind"])
        for code, rows, columns in groups(wind, ~np.isnan(wind)):
            frame.stamp(rows, columns, marks.wind, code)
            frame.legend[tr("wind")] = marks.wind, (2.0,)
    is_busy = frame.crop(frame.world.can_act) & (frame.snapshot is not None and frame.size >= SMALLEST_FOR_NUMBERS)
    is_item = cells >= Cell.DOOR.value
    is_marked = (cells != Cell.FLOOR.value) & (cells != Cell.WALL.value)
    for key, rows, columns in groups(cells * 2 + np.where(is_item, frame.states, is_busy), is_marked):
        kind = Cell(key // 2)
        frame.stamp(rows, columns, marks.item if kind >= Cell.DOOR else marks.terrain, kind, bool(key % 2))


def draw_beacons(frame: Frame) -> None:
    """A lone start, goal or item must be found even when it is smaller than a pixel."""
    world = frame.world
    if frame.size >= SMALLEST_FOR_MARKS:
        return
    few = (mask for mask in (world.is_start, world.is_goal) if np.count_nonzero(mask) <= _BEACONS)
    cells = [world.position(index) for mask in few for index in np.flatnonzero(mask).tolist()]
    for cell in (*cells, *world.items.taken(~frame.held)):
        if frame.placement.viewport.contains(centre := frame.placement.centre(cell)):
            frame.mark_at(centre, _BEACON_SIZE * frame.scene.scale, marks.emblem, Cell(world.cells[cell]))


def draw_rewards(frame: Frame) -> None:
    """In tags at the top right, so that a reward is never taken for a value."""
    world = frame.world
    if not frame.view.rewards or frame.size < SMALLEST_FOR_MARKS:
        return
    cells, painted, spread = (frame.crop(grid) for grid in (world.cells, world.layer("reward"), world.layer("noise")))
    rewards = np.where(np.isnan(painted), world.kind_rewards()[cells], painted)
    for kind, extra in ((Cell.COIN, world.rewards.coin), (Cell.KEY, world.rewards.key)) if world.items else ():
        rewards[(cells == kind.value) & ~frame.states] += extra
    can_pay = cells != Cell.WALL.value
    if world.outcomes and frame.size >= _SMALLEST_FOR_REWARDS:
        can_pay &= _with_own_rewards(frame, rewards)
    if frame.size < _SMALLEST_FOR_REWARDS or _is_crowded(frame):
        for is_gain, rows, columns in groups(rewards >= 0, ~np.isnan(painted) & can_pay):
            frame.stamp(rows, columns, marks.coin, is_gain)
        frame.stamp_over((spread > 0) & can_pay, marks.noise)
        return
    is_special = (rewards != world.rewards.floor) | ~np.isnan(painted) | (spread > 0)
    for key, rows, columns in groups(rewards + 1j * np.nan_to_num(spread), is_special & can_pay):
        text = number(key.real, 3, signed=True) + (f"±{number(key.imag, 3)}" if key.imag else "")
        frame.stamp(rows, columns, _tag, text, key.real >= 0)
        frame.legend[tr("reward")] = _lone_tag, ()


def _with_own_rewards(frame: Frame, rewards: Floats) -> Mask:
    """Own outcomes replace a cell's reward. This gives the cells that still have one, and puts in an exit's."""
    world = frame.world
    by_rules = frame.crop(world.action_sets & ~world.own_actions) != 0
    if world.rules.reward_on == "enter":
        return np.full(by_rules.shape, (world.can_act & (world.action_sets & ~world.own_actions != 0)).any())
    for row, column in np.argwhere(~by_rules & frame.crop(world.ends_episode)).tolist():
        cell = row + frame.area.top, column + frame.area.left
        indices = map(world.rules.actions.index, world.actions_at(cell))
        paid = {branch.reward for index in indices for branch in world.outcomes.branches(cell, index)}
        if len(paid) == 1:
            by_rules[row, column] = True
            rewards[row, column] = paid.pop()
    return np.asarray(by_rules | ~frame.crop(world.can_act))


def _is_crowded(frame: Frame) -> bool:
    return frame.view.heat == "q" and frame.snapshot is not None and frame.size < 110


def _tag(painter: QPainter, text: str, is_gain: bool) -> None:
    font = font_of(100, bold=True)
    width = QFontMetricsF(font).horizontalAdvance(text) + 50
    size = min(0.0017, 0.62 / width)
    painter.translate(0.46, -0.46)
    painter.scale(size, size)
    tag = QRectF(-width, 0, width, 125)
    painter.setPen(pen("#ffffff", 8))
    painter.setBrush(QColor(marks.GAIN if is_gain else marks.LOSS))
    painter.drawRoundedRect(tag, 55, 55)
    painter.setFont(font)
    painter.drawText(tag, Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextDontClip, text)


def _lone_tag(painter: QPainter) -> None:
    painter.scale(4, 4)
    painter.translate(-0.32, 0.355)
    _tag(painter, "+1", True)


def draw_teleports(frame: Frame) -> None:
    painter, place = frame.painter, frame.placement
    shown = [
        each for each in frame.world.teleports if frame.area.contains(each.source) or frame.area.contains(each.target)
    ]
    for teleport in shown[:_TELEPORTS_DRAWN]:
        source, target = place.centre(teleport.source), place.centre(teleport.target)
        frame.mark_at(source, frame.size, marks.portal)
        frame.legend[tr("teleport")] = marks.portal, ()
        if frame.view.rewards and frame.size >= _SMALLEST_FOR_REWARDS and teleport.reward:
            frame.mark_at(source, frame.size, _tag, number(teleport.reward, 3, signed=True), teleport.reward > 0)
        if source == target:
            continue
        way = QLineF(source, target).unitVector()
        side = QPointF(way.dy(), -way.dx()) * frame.size
        arc = QPainterPath(source + side * 0.3)
        bend = (source + target) / 2 + side * 0.65
        arc.quadTo(bend, target + side * 0.33)
        painter.strokePath(arc, pen(faded(marks.PORTAL, 0.8), max(1.5, frame.size * 0.035), Qt.PenStyle.DashLine))
        turn = -QLineF(bend, arc.currentPosition()).angle()
        frame.mark_at(arc.currentPosition(), max(frame.size, 30), marks.arrow, turn, 0.18, marks.PORTAL, 0.05)
