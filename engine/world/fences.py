"""Thin walls. One that either neighbour names stands between both."""

import numpy as np

from engine.arrays import Array, Floats, Mask
from engine.world.rules import OFFSETS

UP, RIGHT, DOWN, LEFT = 1, 2, 4, 8
ALL = np.uint8(UP | RIGHT | DOWN | LEFT)


def both_sides(sides: Array, wrap: bool) -> Array:
    """Each cell's bits, with those that its neighbours name."""
    result = sides.copy()
    for side, (down, right) in enumerate(OFFSETS[:4]):
        facing = sides >> side & 1
        if not wrap:
            (facing if down else facing.T)[0 if down + right < 0 else -1] = 0
        result |= np.roll(facing, (down, right), (0, 1)) << (side + 2) % 4
    return result


def named_sides(layer: Floats) -> Array:
    return np.fmax(layer, 0).astype(np.uint8)


def as_layer(sides: Array) -> Floats:
    return np.where(sides, sides, np.nan)


def along(corners: tuple[Array, Array], shape: tuple[int, int]) -> Array:
    """The sides that a path touches, which goes from corner to neighbouring corner. Corner (0, 0) is the top left."""
    sides = np.zeros((shape[0] + 1, shape[1] + 1), np.uint8)
    rows, columns = (np.minimum(each[:-1], each[1:]) for each in corners)
    is_level = corners[0][:-1] == corners[0][1:]
    sides[rows[is_level], columns[is_level]] |= UP
    sides[rows[~is_level], columns[~is_level]] |= LEFT
    return both_sides(sides, wrap=False)[:-1, :-1]


def around(cells: Mask) -> Array:
    """The sides on which those cells touch others."""
    padded = np.pad(cells, 1)
    return np.asarray((both_sides(~padded * ALL, wrap=False) * padded)[1:-1, 1:-1])
