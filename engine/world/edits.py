"""Edits as pure functions: each takes a World and returns a valid new one."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from msgspec import structs

from engine.arrays import Array, Floats
from engine.errors import InputError
from engine.language import tr
from engine.limits import MAX_REWARD
from engine.world.layers import LAYERS, Layer, policy_chances
from engine.world.rules import Position, Preset, Teleport
from engine.world.world import MAX_SIDE, Cell, World

Target = Layer | Literal["map"]
# Anything that indexes a grid: a mask, two slices, or arrays of rows and of columns.
Where = Array | tuple[slice, slice] | tuple[Array, Array] | Position


def changed(world: World, **fields: object) -> World:
    """Like `dataclasses.replace`, but drops the teleports and painted actions that the change makes invalid."""
    new = replace(world, **fields)  # type: ignore[arg-type]
    layers = dict(new.layers)
    if "policy" in layers and ("rules" in fields or layers["policy"] is not world.layers.get("policy")):
        layers["policy"] = _without_missing_actions(layers["policy"], new)
    painted = {name: grid for name, grid in layers.items() if grid is world.layers.get(name) or _is_painted(grid)}
    teleports = tuple(teleport for teleport in new.teleports if teleport_fits(new, teleport))
    return replace(new, layers=painted, teleports=teleports)


def _is_painted(grid: Floats) -> bool:
    return not np.isnan(grid).all()


def _without_missing_actions(codes: Floats, world: World) -> Floats:
    used = np.flatnonzero(np.bincount(codes[~np.isnan(codes)].astype(int))).tolist()
    invalid = [code for code in used if not set(policy_chances(code)) <= set(world.rules.actions)]
    return np.where(np.isin(codes, invalid), np.nan, codes) if invalid else codes


def teleport_fits(world: World, teleport: Teleport) -> bool:
    ends = (teleport.source, teleport.target)
    return all(world.contains(end) and world.is_state[end] for end in ends) and not world.ends_episode[teleport.source]


def paint(world: World, target: Target, where: Where, value: float | Array) -> World:
    """Sets cells of the map to a Cell, or of a layer to a value (NaN unpaints)."""
    grid = grid_of(world, target).copy()
    grid[where] = value
    return changed(world, cells=grid) if target == "map" else changed(world, layers={**world.layers, target: grid})


def grid_of(world: World, target: Target) -> Array:
    return world.cells if target == "map" else world.layer(target)


def targets_of(*worlds: World) -> tuple[Target, ...]:
    """The map, and the layers that are painted in any of the worlds."""
    return ("map", *(name for name in LAYERS if any(name in world.layers for world in worlds)))


def blank_value(target: Target) -> float:
    return Cell.FLOOR if target == "map" else np.nan


def clear(world: World, where: Where) -> World:
    """Bare floor: no paint, and no teleport that starts or ends there."""
    for target in targets_of(world):
        world = paint(world, target, where, blank_value(target))
    cleared = np.zeros(world.shape, bool)
    cleared[where] = True
    return changed(world, teleports=tuple(t for t in world.teleports if not (cleared[t.source] or cleared[t.target])))


def remove_teleports(world: World, sources: Where) -> World:
    removed = np.zeros(world.shape, bool)
    removed[sources] = True
    return changed(world, teleports=tuple(t for t in world.teleports if not removed[t.source]))


def add_teleport(world: World, teleport: Teleport) -> World:
    if not teleport_fits(world, teleport):
        raise InputError(tr("A teleport joins two states, and cannot start where the episode ends."))
    return changed(world, teleports=(*remove_teleports(world, teleport.source).teleports, teleport))


def with_rules(world: World, **rules: object) -> World:
    return changed(world, rules=structs.replace(world.rules, **rules))


def with_rewards(world: World, **rewards: float | None) -> World:
    return changed(world, rewards=structs.replace(world.rewards, **rewards))


def with_preset(world: World, preset: Preset) -> World:
    return changed(world, gamma=preset.gamma, rules=preset.rules, rewards=preset.rewards)


def check_shape(rows: int, columns: int) -> None:
    if not (1 <= rows <= MAX_SIDE and 1 <= columns <= MAX_SIDE):
        message = tr("map: {rows} x {columns} is outside 1 x 1 to {most} x {most}")
        raise InputError(message.format(rows=rows, columns=columns, most=MAX_SIDE))


def with_new_map(world: World, cells: Array) -> World:
    """A new world under the same rules."""
    return World(cells, world.gamma, world.rules, world.rewards)


def resize(world: World, rows: int, columns: int) -> World:
    """Keeps what is at the top left."""
    check_shape(rows, columns)
    empty = replace(world, cells=np.zeros((rows, columns), np.uint8), layers={}, teleports=())
    return paste(empty, copy(world, Area(0, 0, *world.shape)), (0, 0))


@dataclass(frozen=True)
class Area:
    """A rectangle of cells; `bottom` and `right` are just outside it."""

    top: int
    left: int
    bottom: int
    right: int

    @classmethod
    def between(cls, one: Position, other: Position) -> Area:
        (top, bottom), (left, right) = sorted((one[0], other[0])), sorted((one[1], other[1]))
        return cls(top, left, bottom + 1, right + 1)

    @property
    def slices(self) -> tuple[slice, slice]:
        return slice(self.top, self.bottom), slice(self.left, self.right)

    @property
    def shape(self) -> tuple[int, int]:
        return self.bottom - self.top, self.right - self.left

    @property
    def size(self) -> int:
        return self.shape[0] * self.shape[1]

    def contains(self, position: Position) -> bool:
        return self.top <= position[0] < self.bottom and self.left <= position[1] < self.right

    def shifted(self, down: int, right: int) -> Area:
        return Area(self.top + down, self.left + right, self.bottom + down, self.right + right)

    def within(self, other: Area) -> Area:
        top, left = max(self.top, other.top), max(self.left, other.left)
        return Area(top, left, max(top, min(self.bottom, other.bottom)), max(left, min(self.right, other.right)))


def whole(world: World) -> Area:
    return Area(0, 0, *world.shape)


def _moved_teleports(teleports: tuple[Teleport, ...], area: Area, down: int, right: int) -> tuple[Teleport, ...]:
    """Each end that lies in the area moves with it."""

    def moved(end: Position) -> Position:
        return (end[0] + down, end[1] + right) if area.contains(end) else end

    return tuple(Teleport(moved(t.source), moved(t.target), t.reward) for t in teleports)


def copy(world: World, area: Area) -> World:
    """The area as a world of its own, with the teleports that lie wholly inside it."""
    inside = tuple(t for t in world.teleports if area.contains(t.source) and area.contains(t.target))
    return changed(
        world,
        cells=world.cells[area.slices].copy(),
        layers={name: grid[area.slices].copy() for name, grid in world.layers.items()},
        teleports=_moved_teleports(inside, area, -area.top, -area.left),
    )


def paste(world: World, piece: World, corner: Position) -> World:
    """Replaces the cells under the piece. What falls off the map is left out."""
    onto = whole(piece).shifted(*corner).within(whole(world))
    if not onto.size:
        return world
    source = onto.shifted(-corner[0], -corner[1]).slices
    world = remove_teleports(world, onto.slices)
    for target in targets_of(world, piece):
        world = paint(world, target, onto.slices, grid_of(piece, target)[source])
    return changed(world, teleports=world.teleports + _moved_teleports(piece.teleports, whole(piece), *corner))


def move(world: World, area: Area, down: int, right: int) -> World:
    """Moves an area, leaving floor. Teleports follow their ends."""
    covered = area.shifted(down, right)
    kept = tuple(t for t in world.teleports if area.contains(t.source) or not covered.contains(t.source))
    moved = paste(clear(world, area.slices), copy(world, area), (covered.top, covered.left))
    return changed(moved, teleports=_moved_teleports(kept, area, down, right))


def affine_rewards(world: World, a: float, b: float) -> World:
    """Makes each step's total reward r into ar + b."""
    if a <= 0:
        raise InputError(tr("a: must be greater than 0"))
    # A bump that adds to its cell's reward already has that cell's b.
    offsets = {"boundary": 0.0, "wall": 0.0} if world.rules.bump_adds else {}
    rewards = {
        name: None if value is None else a * value + offsets.get(name, b)
        for name, value in structs.asdict(world.rewards).items()
    }
    shifts: Mapping[Layer, float] = {"reward": b, "noise": 0.0}
    layers = {name: a * world.layers[name] + shift for name, shift in shifts.items() if name in world.layers}
    teleports = tuple(structs.replace(t, reward=a * t.reward + b) for t in world.teleports)
    numbers = [*rewards.values(), *(t.reward for t in teleports), *(np.nanmax(abs(g)) for g in layers.values())]
    if any(abs(number or 0) > MAX_REWARD for number in numbers):
        raise InputError(tr("a, b: a reward would pass the limit of {limit:g}", limit=MAX_REWARD))
    return changed(with_rewards(world, **rewards), layers={**world.layers, **layers}, teleports=teleports)
