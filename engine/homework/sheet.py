"""A world's states as the cells of a plain map, which is all that reading a table needs to know."""

from dataclasses import replace

import numpy as np

from engine.arrays import Array
from engine.homework.answer import Submission
from engine.world.world import Cell, World


def sheet_of(world: World, held: int | None = None) -> World:
    """For one holding or, one under another, for all. What is no state is a wall."""
    if not world.has_items_or_doors:
        return world
    plain = np.where(world.cells >= Cell.DOOR.value, np.uint8(Cell.FLOOR), world.cells)
    holdings = range(world.items.holdings) if held is None else [held]
    cells = np.vstack([np.where(world.states_with(each), plain, np.uint8(Cell.WALL)) for each in holdings])
    return World(cells, world.gamma, world.rules, outcomes=world.outcomes)


def among_all(answer: Submission, held: int, others: Array) -> Submission:
    """One holding's table, set into a table of all of them."""
    rows = slice(held * len(answer.table), (held + 1) * len(answer.table))
    table = others.astype(np.float64)
    rounding = np.zeros(table.shape)
    table[rows] = answer.table
    rounding[rows] = answer.rounding
    return replace(answer, table=table, rounding=rounding)
