"""Edits as pure functions: each takes a World and returns a valid new one."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np
from msgspec import structs

from engine.arrays import Array, Mask
from engine.errors import InputError
from engine.language import tr
from engine.limits import MAX_REWARD
from engine.world import fences
from engine.world.actions import with_action
from engine.world.layers import LAYERS, Layer
from engine.world.mending import mended, teleport_fits
from engine.world.outcomes import Outcomes
from engine.world.rules import MAX_ACTIONS, Position, Preset, Rules, Teleport
from engine.world.world import MAX_SIDE, Cell, World

Target = Layer | Literal["map"]
# Anything that indexes a grid: a mask, two slices, or arrays of rows and of columns.
Where = Array | tuple[slice, slice] | tuple[Array, Array] | Position


def changed(world: World, **fields: Any) -> World:
    """Like `dataclasses.replace`, but drops what the change makes invalid."""
    if "rules" in fields:
        fields.setdefault("outcomes", world.outcomes.renumbered(world.rules.actions, fields["rules"].actions))
    return mended(replace(world, **fields), world)


def paint(world: World, target: Target, where: Where, value: float | Array) -> World:
    """Sets cells of the map to a Cell, or of a layer to a value (NaN unpaints)."""
    return mended(_painted(world, target, where, value), world)


def _painted(world: World, target: Target, where: Where, value: float | Array) -> World:
    grid = grid_of(world, target).copy()
    grid[where] = value
    return replace(world, cells=grid) if target == "map" else replace(world, layers={**world.layers, target: grid})


def mask_of(world: World, where: Where) -> Mask:
    mask = np.zeros(world.shape, bool)
    mask[where] = True
    return mask


def fence(world: World, sides: Array, stands: bool = True) -> World:
    """Builds or removes the thin walls on those sides, which are a grid of bits."""
    return mended(_fenced(world, sides, stands), world)


def _fenced(world: World, sides: Array, stands: bool) -> World:
    old = fences.named_sides(world.layer("fence"))
    sides = fences.both_sides(sides, world.rules.wrap)
    return replace(world, layers={**world.layers, "fence": fences.as_layer(old | sides if stands else old & ~sides)})


def grid_of(world: World, target: Target) -> Array:
    return world.cells if target == "map" else world.layer(target)


def targets_of(*worlds: World) -> tuple[Target, ...]:
    """The map, and the layers that are painted in any of the worlds."""
    return ("map", *(name for name in LAYERS if any(name in world.layers for world in worlds)))


def blank_value(target: Target) -> float:
    return Cell.FLOOR if target == "map" else np.nan


def clear(world: World, where: Where) -> World:
    """Bare floor: no paint, fence or own outcomes, and no teleport that starts or ends there."""
    cleared = mask_of(world, where)
    teleports = tuple(t for t in world.teleports if not cleared[t.target])
    return mended(_blank(replace(world, teleports=teleports), where), world)


def _blank(world: World, where: Where) -> World:
    cleared = mask_of(world, where)
    if "fence" in world.layers:
        world = _fenced(world, cleared * fences.ALL, stands=False)
    for target in targets_of(world):
        world = _painted(world, target, where, blank_value(target))
    return replace(
        world,
        teleports=tuple(t for t in world.teleports if not cleared[t.source]),
        outcomes=world.outcomes.without(world.outcomes.at_sources(cleared)),
    )


def remove_teleports(world: World, sources: Where) -> World:
    removed = mask_of(world, sources)
    return changed(world, teleports=tuple(t for t in world.teleports if not removed[t.source]))


def add_teleport(world: World, teleport: Teleport) -> World:
    if not teleport_fits(world, teleport):
        raise InputError(tr("A teleport joins two states. It cannot start where the episode ends, or lead to a door."))
    return changed(world, teleports=(*remove_teleports(world, teleport.source).teleports, teleport))


def with_rules(world: World, **rules: object) -> World:
    return changed(world, rules=structs.replace(world.rules, **rules))


def with_rewards(world: World, **rewards: float | None) -> World:
    return changed(world, rewards=structs.replace(world.rewards, **rewards))


def with_preset(world: World, preset: Preset) -> World:
    gamma, rules, rewards = structs.astuple(preset_for(world, preset))
    return changed(world, gamma=gamma, rules=rules, rewards=rewards)


def preset_for(world: World, preset: Preset) -> Preset:
    """It keeps what the books' rules do not speak of."""
    own = world.rules
    actions = (*preset.rules.actions, *own.named_actions)[:MAX_ACTIONS] if own.moves else own.actions
    return Preset(
        preset.gamma,
        structs.replace(preset.rules, actions=actions, wrap=own.wrap, coins_end=own.coins_end),
        structs.replace(preset.rewards, coin=world.rewards.coin, key=world.rewards.key),
    )


def check_shape(rows: int, columns: int) -> None:
    if not (1 <= rows <= MAX_SIDE and 1 <= columns <= MAX_SIDE):
        message = tr("map: {rows} x {columns} is outside 1 x 1 to {most} x {most}")
        raise InputError(message.format(rows=rows, columns=columns, most=MAX_SIDE))


def with_new_map(world: World, piece: World) -> World:
    """A new world under the same rules."""
    rules = structs.replace(world.rules, actions=world.rules.moves or Rules().actions)
    return paste(World(np.zeros(piece.shape, np.uint8), world.gamma, rules, world.rewards), piece, (0, 0))


def resize(world: World, rows: int, columns: int) -> World:
    """Keeps what is at the top left."""
    check_shape(rows, columns)
    kept = whole(world).within(Area(0, 0, rows, columns)).slices

    def resized(target: Target) -> Array:
        grid = np.full((rows, columns), blank_value(target), grid_of(world, target).dtype)
        grid[kept] = grid_of(world, target)[kept]
        return grid

    return changed(world, cells=resized("map"), layers={name: resized(name) for name in world.layers})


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
    """The area as a world of its own, with the teleports and the pairs' own outcomes that lie wholly inside it."""
    inside = mask_of(world, area.slices)
    outcomes = world.outcomes.without(~world.outcomes.at_sources(inside) | leads_out(world, area))
    teleports = tuple(t for t in world.teleports if inside[t.source] and inside[t.target])
    return changed(
        _cropped(world, area),
        teleports=_moved_teleports(teleports, area, -area.top, -area.left),
        outcomes=Outcomes(outcomes.moved(inside, -area.top, -area.left)),
    )


def leads_out(world: World, area: Area) -> Mask:
    """For each own outcome, whether it leaves the area."""
    inside = mask_of(world, area.slices)
    return np.asarray(world.outcomes.at_sources(inside) & world.outcomes.at_targets(~inside))


def _cropped(world: World, area: Area) -> World:
    layers = dict(world.layers)
    if "fence" in layers:
        layers["fence"] = fences.as_layer(world.fenced_sides)
    layers = {name: grid[area.slices].copy() for name, grid in layers.items()}
    painted = {name: grid for name, grid in layers.items() if not np.isnan(grid).all()}
    return replace(world, cells=world.cells[area.slices].copy(), layers=painted)


def _overlaid(world: World, piece: World, corner: Position) -> World:
    """The piece's grids alone."""
    onto = whole(piece).shifted(*corner).within(whole(world))
    source = onto.shifted(-corner[0], -corner[1]).slices
    world = _blank(world, onto.slices)
    for target in targets_of(piece):
        world = _painted(world, target, onto.slices, grid_of(piece, target)[source])
    return world


def paste(world: World, piece: World, corner: Position) -> World:
    """Replaces the cells under the piece, which brings its named actions. What falls off the map is left out."""
    if not whole(piece).shifted(*corner).within(whole(world)).size:
        return world
    actions = world.rules.actions
    for action in piece.rules.named_actions:
        if action not in actions:
            actions = with_action(actions, action)
    pasted = _overlaid(world, piece, corner)
    brought = piece.outcomes.renumbered(piece.rules.actions, actions).moved(np.ones(piece.shape, bool), *corner)
    pasted = replace(
        pasted,
        rules=structs.replace(world.rules, actions=actions),
        teleports=pasted.teleports + _moved_teleports(piece.teleports, whole(piece), *corner),
        outcomes=Outcomes.of(pasted.outcomes.rows, brought),
    )
    return mended(pasted, world)


def move(world: World, area: Area, down: int, right: int) -> World:
    """Moves an area, leaving floor. Teleports and outcomes follow their ends."""
    carried = mask_of(world, area.slices)
    onto = area.shifted(down, right)
    buried = mask_of(world, onto.within(whole(world)).slices) & ~carried
    moved = replace(
        _overlaid(_blank(world, area.slices), _cropped(world, area), (onto.top, onto.left)),
        teleports=_moved_teleports(tuple(t for t in world.teleports if not buried[t.source]), area, down, right),
        outcomes=Outcomes.of(world.outcomes.without(world.outcomes.at_sources(buried)).moved(carried, down, right)),
    )
    return mended(moved, world)


def affine_rewards(world: World, a: float, b: float) -> World:
    """Makes each step's total reward r into ar + b."""
    if a <= 0:
        raise InputError(tr("a: must be greater than 0"))
    # What adds to a cell's reward already has that cell's b.
    offsets = dict.fromkeys(("coin", "key", *(("boundary", "wall") if world.rules.bump_adds else ())), 0.0)
    rewards = {
        name: None if value is None else a * value + offsets.get(name, b)
        for name, value in structs.asdict(world.rewards).items()
    }
    shifts: Mapping[Layer, float] = {"reward": b, "noise": 0.0}
    layers = {name: a * world.layers[name] + shift for name, shift in shifts.items() if name in world.layers}
    teleports = tuple(structs.replace(t, reward=a * t.reward + b) for t in world.teleports)
    rows = world.outcomes.rows.copy()
    rows["reward"] = a * rows["reward"] + b
    numbers: list[Any] = [
        abs(rows["reward"]).max(initial=0),
        *rewards.values(),
        *(t.reward for t in teleports),
        *(np.nanmax(abs(g)) for g in layers.values()),
    ]
    if any(abs(number or 0) > MAX_REWARD for number in numbers):
        raise InputError(tr("a, b: a reward would pass the limit of {limit:g}", limit=MAX_REWARD))
    return changed(
        with_rewards(world, **rewards), layers={**world.layers, **layers}, teleports=teleports, outcomes=Outcomes(rows)
    )
