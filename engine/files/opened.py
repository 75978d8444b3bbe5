"""What opening a file gives."""

from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np
from msgspec import Meta, Struct, to_builtins

from engine.algorithms.own.playback import Playback
from engine.runs.run import StartingTable
from engine.world.world import World


class SavedChange(Struct, frozen=True, forbid_unknown_fields=True):
    """The world that a learner finds itself in after so many moves: an example's name, or a whole world file."""

    step: Annotated[int, Meta(ge=1, le=10**15)]
    world: str | dict[str, Any]


class SavedRun(Struct, frozen=True, forbid_unknown_fields=True):
    """The `run` section of a world file."""

    algorithm: str = "value-iteration"
    settings: dict[str, bool | int | float | str] = {}
    seed: Annotated[int, Meta(ge=0)] = 0
    table: StartingTable | None = None
    change: SavedChange | None = None

    def as_data(self) -> dict[str, Any]:
        data: dict[str, Any] = to_builtins(self, enc_hook=np.generic.item)
        return {key: value for key, value in data.items() if value is not None}


@dataclass(frozen=True)
class Opened:
    world: World
    run: SavedRun | None = None
    # False for an export or a text map, which Save must not overwrite with a world file.
    is_world_file: bool = True
    playback: Playback | None = None  # of a recording; `run` names it
