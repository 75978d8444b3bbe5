"""Which cells a tool covers."""

import numpy as np
import scipy

from engine.arrays import Array, Mask
from engine.world import fences
from engine.world.edits import Target, grid_of
from engine.world.rules import Position
from engine.world.world import World


def line(start: Position, end: Position, shape: tuple[int, int]) -> tuple[Array, Array]:
    """The rows and columns of the cells between two, both included, that lie on the map.

    Consecutive cells share an edge, so no move can cross a wall drawn along them.
    """
    down, right = end[0] - start[0], end[1] - start[1]
    crossings = np.concatenate([(np.arange(abs(count)) + 0.5) / max(abs(count), 1) for count in (down, right)])
    is_vertical = np.argsort(crossings, kind="stable") < abs(down)
    rows = start[0] + np.sign(down) * np.append(0, np.cumsum(is_vertical))
    columns = start[1] + np.sign(right) * np.append(0, np.cumsum(~is_vertical))
    on_map = (rows >= 0) & (rows < shape[0]) & (columns >= 0) & (columns < shape[1])
    return rows[on_map], columns[on_map]


def flood(world: World, target: Target, start: Position) -> Mask:
    """The connected cells that match `start` on the map and in the layer being painted, up to any fence."""
    grid = grid_of(world, target)
    alike = (world.cells == world.cells[start]) & (np.isnan(grid) if np.isnan(grid[start]) else grid == grid[start])
    if "fence" in world.layers:
        # With a place between each two cells, where a fence can stand.
        spread = alike.repeat(2, 0).repeat(2, 1)
        sides = world.fenced_sides
        spread[::2, 1::2] &= sides & fences.RIGHT == 0
        spread[1::2, ::2] &= sides & fences.DOWN == 0
        spread[1::2, 1::2] = False
        regions = scipy.ndimage.label(spread)[0][::2, ::2]
    else:
        regions, _ = scipy.ndimage.label(alike)
    region: Mask = regions == regions[start]
    return region
