"""Where each state lies on the grid."""

from dataclasses import dataclass

import numpy as np

from engine.arrays import Array, Floats, Ints, as_flags
from engine.language import tr


@dataclass(frozen=True)
class StateSpace:
    """state = layer × cells + cell, for cells in reading order. A layer is what the agent holds beside its position.

    Walls have numbers too, so that what was learned survives painting one. The last state is the end state.
    """

    shape: tuple[int, int]
    items: tuple[tuple[int, int], ...] = ()  # where each lies; a layer has a bit for each

    @property
    def layers(self) -> int:
        return 1 << len(self.items)

    @property
    def cells(self) -> int:
        return self.shape[0] * self.shape[1]

    @property
    def end(self) -> int:
        return self.layers * self.cells

    def state(self, position: tuple[int, int], layer: int = 0) -> int:
        return layer * self.cells + position[0] * self.shape[1] + position[1]

    def position(self, state: int) -> tuple[int, int] | None:
        """None for the end state."""
        return None if state == self.end else divmod(int(state) % self.cells, self.shape[1])

    def name(self, state: int) -> str:
        """For a message: its cell, as files give it."""
        cell = str(list(self.position(state) or ()))
        taken = [str(list(each)) for bit, each in enumerate(self.items) if state // self.cells >> bit & 1]
        return tr("{cell} with {items} taken", cell=cell, items=" ".join(taken)) if taken else cell

    def positions(self, states: Ints) -> Ints:
        """[row or column, state], with -1 for the end state."""
        return np.where(states == self.end, -1, np.divmod(states.astype(np.int64) % self.cells, self.shape[1]))

    def coordinates(self) -> Floats:
        """By state: its row, its column and whether each item is taken, scaled to lie between -1 and 1."""
        layers, cells = np.divmod(np.arange(self.end + 1), self.cells)
        places = zip(np.divmod(cells, self.shape[1]), self.shape, strict=True)
        taken = as_flags(layers, len(self.items)) * 2.0 - 1 if self.items else np.empty((len(cells), 0))
        return np.column_stack([*(2 * (place + 0.5) / size - 1 for place, size in places), taken])

    def nearest_in(self, other: StateSpace) -> Ints:
        """For each state, the other's state in the same cell that holds the same of the items that both have."""
        layers = np.zeros(self.layers, np.int64)
        for bit, item in enumerate(self.items):
            if item in other.items:
                layers |= (np.arange(self.layers) >> bit & 1) << other.items.index(item)
        return np.append(layers[:, None] * self.cells + np.arange(self.cells), other.end)

    def grid(self, table: Array, layer: int = 0) -> Array:
        """One layer of a table by state, in the map's shape."""
        return table[layer * self.cells : (layer + 1) * self.cells].reshape(*self.shape, *table.shape[1:])

    def by_state(self, grid: Array, at_end: object) -> Array:
        """A table by state that holds the grid in every layer."""
        table = np.empty((self.end + 1, *grid.shape[2:]), grid.dtype)
        table[:-1].reshape(self.layers, *grid.shape)[:] = grid
        table[-1] = at_end
        return table
