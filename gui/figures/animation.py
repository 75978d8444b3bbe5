"""A run as an animated GIF."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

from engine.files.atomic import atomic_write
from gui.canvas.scene import Scene
from gui.figures.gif import GifWriter
from gui.figures.grid import cell_size, drawable, grid_figure, shows_actions
from gui.figures.output import Figure, image_of
from gui.figures.storyboard import USUAL_FRAMES, Replay

_LONGEST_GRID = 1000
# Milliseconds. A short run is shown slowly enough to read, and the start, an edit and the end are held.
_WHOLE = 9000
_QUICKEST = 120
_SLOWEST = 900
_HELD = 1000
_LAST = 2500
_SURVEY_SHARE = 0.25


@dataclass(frozen=True)
class Film:
    frames: int = USUAL_FRAMES  # at most
    cell: int | None = None  # in pixels
    side: int | None = None  # of the whole picture
    has_words: bool = True


def save_animation(replay: Replay, look: Scene, path: Path, film: Film, report: Callable[..., None]) -> int:
    """`look` gives the name, the view and the theme. Gives the number of frames.

    `report` is called often, at times with the share done, and may raise Cancelled.
    """
    cell = film.cell or cell_size(look, _LONGEST_GRID)
    view = drawable(look.view, cell)
    has_actions = shows_actions(cell)
    with atomic_write(path) as file:
        board = replay.storyboard(
            view, has_actions, film.frames, lambda share=None: report(share and share * _SURVEY_SHARE)
        )

        def scene_at(tick: int) -> Scene:
            snapshot = replay.snapshot(tick, view, has_actions, report)
            world = replace(snapshot.world, name=look.world.name)
            return Scene(world, snapshot, view, look.theme, board.levels)

        def figure_of(scene: Scene) -> Figure:
            return grid_figure(scene, cell, film.has_words)

        size = figure_of(scene_at(board.ticks[-1])).size.expandedTo(figure_of(scene_at(board.ticks[0])).size)
        usual = min(max(_WHOLE // len(board.ticks), _QUICKEST), _SLOWEST)
        writer = GifWriter(file)
        world = None
        for index, tick in enumerate(board.ticks):
            report(_SURVEY_SHARE + (1 - _SURVEY_SHARE) * index / len(board.ticks))
            scene = scene_at(tick)
            figure = replace(figure_of(scene), size=size)
            is_new_world = not (world and scene.world.acts_as(world))
            world = scene.world
            duration = _LAST if tick == board.ticks[-1] else _HELD if is_new_world else usual
            writer.add(image_of(figure, film.side or figure.side), duration)
        writer.finish()
    return len(board.ticks)
