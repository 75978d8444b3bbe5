"""A change of world at a given step, as files hold it."""

from engine.files.examples import example
from engine.files.opened import SavedChange
from engine.files.world_file import world_to_data
from engine.files.world_reading import world_from_data
from engine.runs.run import Change
from engine.world.world import World


def saved_change(step: int, world: World) -> SavedChange:
    return SavedChange(step, world_to_data(world))


def later_world(saved: SavedChange) -> World:
    return (
        example(saved.world) if isinstance(saved.world, str) else world_from_data(saved.world, "change.world")
    ).world


def change_of(saved: SavedChange | None) -> Change | None:
    return Change(saved.step, later_world(saved)) if saved else None
