"""Text -> a map, with the rules that the text states."""

from collections.abc import Sequence
from typing import NamedTuple

from engine.arrays import Array
from engine.errors import InputError
from engine.files.maps.coded_rows import coded_rows
from engine.files.maps.letters import Line, cells_of
from engine.files.maps.remarks import Stated, stated_in
from engine.files.maps.typed_rows import quoted_rows, typed_rows
from engine.files.typed import tidied_grid
from engine.language import tr
from engine.world.world import LETTERS, World


class TextMap(NamedTuple):
    cells: Array
    stated: Stated

    @property
    def world(self) -> World:
        """With the default rules, where the text states none."""
        return self.stated.applied_to(World(self.cells))


def read_map(text: str) -> TextMap:
    text = tidied_grid(text)
    rows, remarks = coded_rows(text) or typed_rows(text)
    if not rows:
        raise InputError(tr("there is no map here: expected rows of {letters}", letters=" ".join(LETTERS)))
    return TextMap(cells_of(rows), stated_in(remarks))


def world_of_rows(rows: Sequence[str]) -> World:
    return World(cells_of(quoted_rows([Line(*each) for each in enumerate(rows, 1)])))
