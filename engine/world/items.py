"""Coins and keys. A *holding* is the set of those taken, as a bit for each item in reading order."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from engine.errors import InputError
from engine.language import tr
from engine.world.rules import Position

MAX_ITEMS = 12
_VARIED = 3


def check_item_count(count: int) -> None:
    if count > MAX_ITEMS:
        message = tr("map: there are {count:,} coins and keys, and the limit is {limit}; remove {extra:,}")
        raise InputError(message.format(count=count, limit=MAX_ITEMS, extra=count - MAX_ITEMS))


@dataclass(frozen=True)
class Items:
    positions: tuple[Position, ...]
    keys: int  # as a holding
    ending: int  # the coins, if taking them all ends the episode; otherwise 0

    def __len__(self) -> int:
        return len(self.positions)

    @property
    def holdings(self) -> int:
        return 1 << len(self)

    def holding(self, taken: Iterable[Position]) -> int:
        """Cells that hold no item are passed over."""
        taken = set(taken)
        return sum(1 << index for index, position in enumerate(self.positions) if position in taken)

    def taken(self, held: int) -> tuple[Position, ...]:
        return tuple(position for index, position in enumerate(self.positions) if held >> index & 1)

    def ends_episode(self, held: int) -> bool:
        return bool(self.ending) and held & self.ending == self.ending

    def around(self, held: int) -> list[int]:
        """The holdings that differ from it only in the first few items, where keys come before coins."""
        bits = sorted((1 << index for index in range(len(self))), key=lambda bit: not bit & self.keys)
        varied = sum(bits[:_VARIED])
        others = (each for each in range(self.holdings) if each & ~varied == held & ~varied)
        return [each for each in others if not self.ends_episode(each)]

    def checked_holding(self, taken: Iterable[Position], place: str) -> int:
        """Of cells that a user has named. `place` is where they did."""
        cells = [np.ravel(cell).tolist() for cell in taken]
        for cell in cells:
            if tuple(cell) not in self.positions:
                raise InputError(tr("{place}: {cell} holds no coin or key", place=place, cell=cell))
        if self.ends_episode(held := self.holding(map(tuple, cells))):
            raise InputError(tr("{place}: the last coin ends the episode, so no state holds them all", place=place))
        return held
