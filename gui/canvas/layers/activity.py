"""What the algorithm is doing: the cell being updated, the agent and its trail."""

from itertools import takewhile

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QRadialGradient

from engine.algorithms.core.records import Tick
from engine.arrays import Array, Record
from engine.language import later, tr
from engine.mdp.model import BUMP, CLIFF, GUST, SLIP, TELEPORT
from engine.runs.snapshot import Moment
from engine.world.rules import OFFSET
from gui.canvas import marks
from gui.canvas.frame import Frame
from gui.canvas.layers.edges import short_way
from gui.widgets.pens import faded, pen
from gui.widgets.theme import font_of

_TRAIL = 16
_GLOW, _QUEUED = "#ffb000", "#5b3cc4"
_ELSEWHERE = 0.3  # the opacity of what happens with another holding
_SMALLEST_AGENT = 30  # as the side of its cell
_REHEARSALS = {
    Tick.RETURN: later("backward pass"),
    Tick.SKIP: later("backward pass"),
    Tick.REPLAY: later("replayed"),
    Tick.PLAN: later("planned"),
}
_UPDATES = (Tick.BACKUP, Tick.IMPROVE, Tick.LEARN, Tick.ACTOR, *_REHEARSALS)


def _explored(painter: QPainter) -> None:
    painter.setPen(pen("#ffffff", 0.08))
    painter.setBrush(QColor("#e69f00"))
    painter.drawPolygon(marks.polygon((0, -0.5), (0.5, 0), (0, 0.5), (-0.5, 0)))


def _slipped(painter: QPainter) -> None:
    _disc(painter, marks.ICE)
    painter.drawPolyline(marks.polygon((-0.3, 0.1), (-0.1, -0.15), (0.1, 0.15), (0.3, -0.1)))


def _blown(painter: QPainter) -> None:
    _disc(painter, marks.WIND)
    for left in (-0.22, 0.04):
        painter.drawPolyline(marks.polygon((left, -0.2), (left + 0.2, 0), (left, 0.2)))


def _bumped(painter: QPainter) -> None:
    painter.setPen(pen("#ffffff", 0.06))
    painter.setBrush(QColor(marks.LOSS))
    turns = np.arange(16) * np.pi / 8
    radii = np.tile([0.6, 0.3], 8)
    painter.drawPolygon(marks.polygon(*zip(radii * np.cos(turns), radii * np.sin(turns), strict=True)))


def _disc(painter: QPainter, colour: str) -> None:
    painter.setBrush(QColor(colour))
    painter.setPen(pen("#ffffff", 0.1))
    painter.drawEllipse(marks.CELL)


_EVENTS = {SLIP: (later("slipped"), _slipped), GUST: (later("gust"), _blown), BUMP: (later("bumped"), _bumped)}


def _glow(painter: QPainter, strength: float) -> None:
    light = QRadialGradient(QPointF(), 0.5)
    light.setColorAt(0, faded(_GLOW, 0.25 + 0.7 * strength))
    light.setColorAt(0.55 + 0.25 * strength, faded(_GLOW, 0.15 + 0.6 * strength))
    light.setColorAt(1, faded(_GLOW, 0))
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(light)
    painter.drawEllipse(marks.CELL)


def draw_traces(frame: Frame) -> None:
    """Under the arrows and the numbers. A stronger trace is larger and brighter."""
    moment = frame.snapshot and frame.snapshot.moment
    if not (moment and frame.view.focus):
        return
    for state, trace in moment.marks.traces.items():
        if (strength := round(min(trace, 1.0) ** 0.5, 2)) >= 0.1 and _is_shown(frame, state):
            frame.mark_at(_centre(frame, state), max(frame.size, 6) * (0.45 + 0.55 * strength), _glow, strength)
            frame.legend[tr("trace")] = _glow, (1.0,)


def _queued(painter: QPainter) -> None:
    _disc(painter, _QUEUED)


def _draw_queue(frame: Frame, queue: tuple[int, ...]) -> None:
    """In the top right corner, with the first few numbered."""
    size = max(frame.size * 0.3, 5)
    for place, state in enumerate(queue, 1):
        if _is_shown(frame, state):
            spot = _centre(frame, state) + QPointF(0.33, -0.33) * frame.size
            is_numbered = place < 10 and size >= 10
            frame.mark_at(spot, size if is_numbered else size * 0.6, _queued)
            if is_numbered:
                frame.text(
                    QRectF(spot, spot),
                    Qt.AlignmentFlag.AlignCenter,
                    str(place),
                    font_of(size * 0.75, bold=True),
                    "#ffffff",
                )
            frame.legend[tr("queued")] = _queued, ()


def draw_activity(frame: Frame) -> None:
    driven = frame.scene.driven
    moment = frame.snapshot and frame.snapshot.moment
    if moment and frame.view.focus and (not driven or driven.is_learned):
        _draw_updates(frame, moment)
        _draw_queue(frame, moment.marks.queue)
    if driven:
        _draw_walk(frame, driven.moves, driven.agent, frame.theme.focus)
    elif moment and frame.view.focus and len(moment.moves):
        actors = np.unique(moment.moves["actor"]).tolist()
        for actor in actors:
            colour = frame.theme.lines[actor % len(frame.theme.lines)] if len(actors) > 1 else frame.theme.focus
            _draw_walk(frame, moment.moves[moment.moves["actor"] == actor], None, colour)


def _draw_updates(frame: Frame, moment: Moment) -> None:
    colour = frame.theme.focus
    size = max(frame.size, 8)
    # The updates since the last one that came straight from a move, or since this backward pass began.
    newest_first = moment.updates[::-1] if moment.last_tick != Tick.MOVE else ()
    batch = list(takewhile(lambda update: update["kind"] in _REHEARSALS, newest_first))
    if batch and batch[0]["kind"] in (Tick.RETURN, Tick.SKIP) and len(moment.moves):
        began = moment.counts["steps"] - 1 - moment.moves[-1]["t"]
        batch = [update for update in batch if update["step"] >= began]
    for cell, did in {
        int(update["s"]): Tick(update["kind"]) for update in batch if _is_shown(frame, update["s"])
    }.items():
        frame.mark_at(_centre(frame, cell), size, marks.corners, frame.theme.rehearsal)
        frame.legend[tr(_REHEARSALS[did])] = marks.corners, (frame.theme.rehearsal,)
    # A finished sweep has updated every cell, so none stands out.
    if moment.last_update and moment.last_tick in _UPDATES and (len(moment.moves) or moment.is_mid_sweep):
        if _is_shown(frame, updated := moment.last_update.record["s"]):
            frame.mark_at(_centre(frame, updated), size * 1.1, marks.outline, colour)
        frame.legend[tr("just updated")] = marks.outline, (colour,)


def _is_shown(frame: Frame, state: int) -> bool:
    """Whether it has the holding that the grid shows."""
    return not frame.snapshot or frame.world.held_in(state) == frame.snapshot.held


def _centre(frame: Frame, cell: int) -> QPointF:
    return frame.placement.centre(frame.world.position(cell))


def _way(frame: Frame, state: int, following: int) -> QLineF:
    """Only as far as a joined edge, if it crosses one."""
    step = np.subtract(frame.world.position(following), frame.world.position(state))
    shorter = short_way(frame, step)
    down, right = (step if (shorter == step).all() else shorter / 2) * frame.size
    return QLineF(_centre(frame, state), _centre(frame, state) + QPointF(right, down))


def _draw_walk(frame: Frame, moves: Array, standing: int | None, colour: str) -> None:
    size = max(frame.size, _SMALLEST_AGENT)
    end = (frame.snapshot.world if frame.snapshot else frame.world).end
    trail = moves[-min(_TRAIL, int(moves[-1]["t"]) + 1) :] if len(moves) else moves
    for age, move in reversed(list(enumerate(trail[::-1]))):
        opacity = 1 - age / _TRAIL
        opacity *= 1 if _is_shown(frame, move["s"]) else _ELSEWHERE
        way = _way(frame, move["s"], move["s" if move["s_next"] == end else "s_next"])
        style = Qt.PenStyle.DotLine if move["event"] & (CLIFF | TELEPORT) else Qt.PenStyle.SolidLine
        frame.painter.setPen(pen(faded(colour, 0.7 * opacity), max(2, frame.size * 0.06), style))
        frame.painter.drawLine(way)
        frame.painter.setOpacity(opacity)
        _draw_events(frame, move, way, size * 0.24)
        frame.painter.setOpacity(1)
    if standing is None and len(moves):
        standing = int(moves[-1]["s" if moves[-1]["s_next"] == end else "s_next"])
    if standing is not None:
        frame.painter.setOpacity(1 if _is_shown(frame, standing) else _ELSEWHERE)
        frame.mark_at(_centre(frame, standing), size, marks.agent, colour)
        frame.painter.setOpacity(1)
    # The whole key from the first move on, so that it does not flicker.
    world = frame.world
    can_happen = {SLIP: world.rules.slip or "slip" in world.layers, GUST: world.rules.gusty, BUMP: world.rules.moves}
    frame.legend |= {tr(label): (mark, ()) for event, (label, mark) in _EVENTS.items() if can_happen[event]}
    if not frame.scene.driven:
        frame.legend[tr("explored")] = _explored, ()


def _draw_events(frame: Frame, move: Record, way: QLineF, size: float) -> None:
    """The choice is marked where the agent meant to go, and what chance did, half way along where it went."""
    action = frame.world.rules.actions[move["a"]]
    down, right = OFFSET.get(action, (0, 0))
    meant = QPointF(right, down) * frame.size if down or right else QPointF(0.7, 0.3) * frame.size
    if move["explored"]:
        frame.mark_at(way.p1() + meant * 0.25 + QPointF(meant.y(), -meant.x()) * 0.15, size * 0.9, _explored)
    spot = way.p1() + meant * 0.38 if move["event"] & (BUMP | CLIFF) or way.isNull() else way.center()
    spot += QPointF(0.33 * frame.size * (down > 0 and way.isNull()), 0)  # Beside the cell's number.
    for index, mark in enumerate(mark for event, (_, mark) in _EVENTS.items() if move["event"] & event):
        frame.mark_at(spot + QPointF(index * size * 0.8, 0), size, mark)
