"""The difference between two worlds. Undo and a run's history keep these, so an edit costs only what it changed."""

from dataclasses import dataclass, fields, replace
from typing import Any

import numpy as np

from engine.arrays import Array
from engine.world.edits import Target, grid_of, targets_of
from engine.world.outcomes import Outcomes
from engine.world.world import World

_GRIDS = ("cells", "layers")


@dataclass(frozen=True)
class _Side:
    fields: dict[str, Any]
    values: dict[Target, Array]
    outcomes: Array  # the rows between those that both worlds begin and end with


def _packed(indices: Array, size: int) -> Array:
    """As a bit for each cell, where that is smaller."""
    if len(indices) * 32 < size:
        return indices.astype(np.int32)
    mask = np.zeros(size, bool)
    mask[indices] = True
    return np.packbits(mask)


def _unpacked(where: Array) -> Array:
    return np.flatnonzero(np.unpackbits(where)) if where.dtype == np.uint8 else where


def _shortened(values: Array) -> Array:
    """A fill is one value, however many cells it covers."""
    return values[:1].copy() if (values == values[0]).all() or np.isnan(values).all() else values


def _shared_ends(one: Array, other: Array) -> tuple[int, int]:
    """How many rows they share at the start, and then at the end."""

    def shared(first: Array, second: Array) -> int:
        count = min(len(first), len(second))
        return int(np.append(first[:count] != second[:count], True).argmax())

    head = len(one) if one is other else shared(one, other)
    return head, shared(one[head:][::-1], other[head:][::-1])


class Patch:
    def __init__(self, before: World, after: World) -> None:
        same_shape = before.shape == after.shape
        names = [each.name for each in fields(World)]
        differing = [
            name
            for name in names
            if name != "outcomes"
            and (not same_shape if name in _GRIDS else getattr(before, name) != getattr(after, name))
        ]
        places: dict[Target, Array] = {}
        for target in targets_of(before, after) if same_shape else ():
            old, new = grid_of(before, target), grid_of(after, target)
            if old is not new and len(where := np.flatnonzero((old != new) & ((old == old) | (new == new)))):
                places[target] = where
        self._where = {target: _packed(where, before.cells.size) for target, where in places.items()}
        self._shared_rows = head, tail = _shared_ends(before.outcomes.rows, after.outcomes.rows)
        self._before, self._after = (
            _Side(
                {name: getattr(world, name) for name in differing},
                {target: _shortened(grid_of(world, target).flat[where]) for target, where in places.items()},
                world.outcomes.rows[head : len(world.outcomes) - tail].copy(),
            )
            for world in (before, after)
        )

    @property
    def nbytes(self) -> int:
        arrays = [*self._where.values(), *self._before.values.values(), *self._after.values.values()]
        # A resize keeps both worlds whole.
        for side in (self._before, self._after):
            arrays.append(side.outcomes)
            arrays += [side.fields["cells"], *side.fields["layers"].values()] if "cells" in side.fields else []
        return 1000 + sum(int(array.nbytes) for array in arrays)

    def applied(self, world: World) -> World:
        return self._onto(world, self._after)

    def reverted(self, world: World) -> World:
        return self._onto(world, self._before)

    def _onto(self, world: World, side: _Side) -> World:
        changes, layers = dict(side.fields), dict(world.layers)
        for target, where in self._where.items():
            grid = grid_of(world, target).copy()
            grid.flat[_unpacked(where)] = side.values[target]
            if target == "map":
                changes["cells"] = grid
            elif np.isnan(grid).all():
                del layers[target]
            else:
                layers[target] = grid
        if len(self._before.outcomes) or len(self._after.outcomes):
            head, tail = self._shared_rows
            rows = world.outcomes.rows
            changes["outcomes"] = Outcomes(np.concatenate([rows[:head], side.outcomes, rows[len(rows) - tail :]]))
        return replace(world, **{"layers": layers, **changes})
