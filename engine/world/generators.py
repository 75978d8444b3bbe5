"""Seeded maps. Each has a start at the top left, and a goal that can be reached from it."""

from collections.abc import Callable

import numpy as np
import scipy

from engine.arrays import Array
from engine.language import later
from engine.world.edits import check_shape
from engine.world.fences import DOWN, RIGHT, as_layer
from engine.world.world import Cell, World

ROOM_SIDE = 5


def empty(rows: int, columns: int, seed: int = 0) -> Array:
    check_shape(rows, columns)
    return np.zeros((rows, columns), np.uint8)


def maze(rows: int, columns: int, seed: int = 0) -> Array:
    """Corridors along a random spanning tree of the cells whose row and column are even."""
    cells = empty(rows, columns) + np.uint8(Cell.WALL)
    cells[::2, ::2] = Cell.FLOOR
    if max(rows, columns) == 2:  # One corridor cell would leave no room for the goal.
        cells[0] = cells[:, -1] = Cell.FLOOR
    index = np.arange(cells.size, dtype=np.int32).reshape(rows, columns)[::2, ::2]
    one, other = _spanning_tree(index, seed)
    cells.flat[(one + other) // 2] = Cell.FLOOR
    return _with_start_and_goal(cells)


def _spanning_tree(index: Array, seed: int) -> tuple[Array, Array]:
    """Random links between neighbours in a grid of numbers, each with the lesser number first."""
    one = np.concatenate([index[:, :-1].ravel(), index[:-1].ravel()])
    other = np.concatenate([index[:, 1:].ravel(), index[1:].ravel()])
    weights = 1 + np.random.default_rng(seed).random(len(one))
    graph = scipy.sparse.csr_array((weights, (one, other)), shape=(index.max() + 1,) * 2)
    one, other = scipy.sparse.csgraph.minimum_spanning_tree(graph).nonzero()
    return np.minimum(one, other), np.maximum(one, other)


def fenced_maze(rows: int, columns: int, seed: int = 0) -> World:
    """A perfect maze of thin walls: every cell is floor, and one way alone joins any two."""
    cells = _with_start_and_goal(empty(rows, columns))
    sides = np.zeros(cells.shape, np.uint8)
    sides[:, :-1] |= RIGHT
    sides[:-1] |= DOWN
    one, other = _spanning_tree(np.arange(cells.size, dtype=np.int32).reshape(rows, columns), seed)
    sides.flat[one[other - one == columns]] ^= DOWN
    sides.flat[one[other - one != columns]] ^= RIGHT
    return World(cells, layers={"fence": as_layer(sides)} if sides.any() else {})


def rooms(rows: int, columns: int, seed: int = 0) -> Array:
    """A lattice of rooms, with one door in each wall between two."""
    cells = empty(rows, columns)
    random = np.random.default_rng(seed)
    walls = [_dividers(rows), _dividers(columns)]
    cells[walls[0]] = cells[:, walls[1]] = Cell.WALL
    for grid, along, across in ((cells, *walls), (cells.T, *walls[::-1])):
        doors = random.integers(
            np.append(0, across + 1), np.append(across, grid.shape[1]), (len(along), len(across) + 1)
        )
        grid[along[:, None], doors] = Cell.FLOOR
    return _with_start_and_goal(cells)


def _dividers(length: int) -> Array:
    count = max(round((length + 1) / (ROOM_SIDE + 1)), 2 if length >= 5 else 1)
    return np.arange(1, count) * (length + 1) // count - 1


def obstacles(rows: int, columns: int, seed: int = 0, density: float = 0.2) -> Array:
    """Scattered walls, with one random staircase from corner to corner kept clear."""
    cells = empty(rows, columns)
    random = np.random.default_rng(seed)
    cells[random.random(cells.shape) < density] = Cell.WALL
    goes_down = random.permutation(rows + columns - 2) < rows - 1
    cells[np.append(0, np.cumsum(goes_down)), np.append(0, np.cumsum(~goes_down))] = Cell.FLOOR
    regions, _ = scipy.ndimage.label(cells == Cell.FLOOR.value)
    cells[regions != regions[0, 0]] = Cell.WALL  # A sealed pocket would be worth -∞ at γ = 1.
    return _with_start_and_goal(cells)


def _with_start_and_goal(cells: Array) -> Array:
    last = np.flatnonzero(cells == Cell.FLOOR.value)[-1]
    cells.flat[last] = Cell.GOAL
    cells[0, 0] = Cell.START
    return cells


def _of_cells(generate: Callable[[int, int, int], Array]) -> Callable[[int, int, int], World]:
    return lambda rows, columns, seed: World(generate(rows, columns, seed))


GENERATORS: dict[str, Callable[[int, int, int], World]] = {
    later("Empty"): _of_cells(empty),
    later("Maze"): _of_cells(maze),
    later("Maze of thin walls"): fenced_maze,
    later("Rooms"): _of_cells(rooms),
    later("Random obstacles"): _of_cells(obstacles),
}
