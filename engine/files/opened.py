"""What opening a file gives."""

from dataclasses import dataclass
from typing import Annotated

from msgspec import Meta, Struct

from engine.world.world import World


class SavedRun(Struct, frozen=True, forbid_unknown_fields=True):
    """The `run` section of a world file."""

    algorithm: str = "value-iteration"
    settings: dict[str, bool | int | float | str] = {}
    seed: Annotated[int, Meta(ge=0)] = 0


@dataclass(frozen=True)
class Opened:
    world: World
    run: SavedRun | None = None
    # False for an export or a text map, which Save must not overwrite with a world file.
    is_world_file: bool = True
