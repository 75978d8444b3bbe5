"""Text -> a map, with the rules that the text states."""

from collections.abc import Sequence
from typing import NamedTuple

from engine.errors import InputError
from engine.files.maps.coded_rows import coded_map
from engine.files.maps.fenced_rows import fenced_map
from engine.files.maps.legends import Legend, NeedsLegend, in_our_letters, symbols_in
from engine.files.maps.letters import SIGNS, Line, cells_of
from engine.files.maps.remarks import Stated, stated_in
from engine.files.maps.typed_rows import quoted_rows, typed_rows
from engine.files.typed import tidied_grid
from engine.language import tr
from engine.world import edits
from engine.world.world import LETTERS, World

# Characters in which other symbols are looked for, so that a refusal stays quick.
_LOOKED_AT = 300_000


class TextMap(NamedTuple):
    piece: World  # what is drawn
    stated: Stated

    @property
    def world(self) -> World:
        """With the default rules, where the text states none."""
        return self.stated.applied_to(self.piece)

    def ruled(self, world: World) -> World:
        """The world, under the rules that the text states or needs."""
        world = self.stated.applied_to(world)
        return edits.with_rules(world, reward_on="leave") if self.piece.outcomes else world


def read_map(text: str, legend: Legend | None = None) -> TextMap:
    tidy = tidied_grid(text)
    try:
        piece, remarks = _drawn(in_our_letters(tidy, legend) if legend else tidy, legend or {})
    except InputError as error:
        symbols = symbols_in(tidy[:_LOOKED_AT])
        if strange := [symbol for symbol in symbols if symbol not in tuple(SIGNS) and symbol not in (legend or {})]:
            hint = tr("{error}. For other symbols, give a legend: --legend {symbol}=#", error=error, symbol=strange[0])
            raise NeedsLegend(hint, text, symbols) from error
        raise
    return TextMap(piece, stated_in(remarks, legend or {}))


def _drawn(text: str, legend: Legend) -> tuple[World, list[Line]]:
    if found := coded_map(text) or (None if "+" in legend else fenced_map(text)):
        return found
    rows, remarks = typed_rows(text)
    if not rows:
        raise InputError(tr("there is no map here: expected rows of {letters}", letters=" ".join(LETTERS)))
    return World(cells_of(rows)), remarks


def world_of_rows(rows: Sequence[str]) -> World:
    return World(cells_of(quoted_rows([Line(*each) for each in enumerate(rows, 1)])))
