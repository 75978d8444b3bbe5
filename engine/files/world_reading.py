"""Plain data -> World, with the checks that types alone cannot make."""

import math
import re
from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any

import numpy as np
from msgspec import structs

from engine.algorithms.core.settings import did_you_mean
from engine.arrays import Array, Floats, Mask
from engine.errors import InputError
from engine.files.diagnosis import fail, shown, within
from engine.files.layout import FENCE_PATTERN, WIND_PATTERN, WORLD_FORMAT, WORLD_VERSION, PolicyCell, WorldFile
from engine.files.maps.letters import checked_cells
from engine.files.opened import Opened
from engine.files.reading import check_format, convert
from engine.language import tr
from engine.world import mending
from engine.world.actions import checked_actions, proper_name
from engine.world.layers import LAYERS, SIDES, Layer, actions_code, fence_code, policy_code, wind_code
from engine.world.outcomes import ROUNDING, ROW, SUM_TOLERANCE, Outcomes, check_size
from engine.world.rules import MOVES, Action, Position
from engine.world.world import World


def world_from_data(data: Any, place: str = "") -> Opened:
    """`place` says where the world lies inside another file, for error messages."""
    check_format(data, {WORLD_FORMAT: WORLD_VERSION}, place)
    return world_from_file(convert(data, WorldFile, place), place)


def world_from_file(file: WorldFile, place: str = "") -> Opened:
    try:
        cells = checked_cells(file.map, lambda row: f"map[{row}]", lambda row, column: f"map[{row}][{column}]")
        rules = structs.replace(file.rules, actions=checked_actions(file.rules.actions))
        world = World(cells, file.gamma, rules, file.rewards, {}, file.teleports, file.name, file.notes)
        _check_teleports(world)
        world = replace(world, outcomes=_outcomes(file, world))
        check_named_actions(world)
        grids = {name: _layer(name, rows, world) for name in LAYERS if (rows := getattr(file.layers, name))}
        world = replace(world, layers={name: grid for name, grid in grids.items() if not np.isnan(grid).all()})
        _check_action_sets(world)
    except InputError as error:
        raise InputError(within(place, str(error))) from None
    return Opened(world, file.run)


def _layer(name: Layer, rows: list[list[Any]], world: World) -> Floats:
    height, width = world.shape
    if len(rows) != height:
        fail(f"layers.{name}", tr("has {count} rows, but the map has {rows}", count=len(rows), rows=height))
    for index, row in enumerate(rows):
        if len(row) != width:
            cause = tr("has {count} cells, but the map's rows have {columns}", count=len(row), columns=width)
            fail(f"layers.{name}[{index}]", cause)
    actions = world.rules.actions
    coders: dict[Layer, Callable[[Any], float]] = {
        "wind": _wind_code,
        "policy": lambda cell: _policy_code(cell, actions),
        "fence": _fence_code,
        "actions": lambda names: actions_code(_known(name, actions) for name in names),
    }
    return _coded(name, rows, coders[name]) if name in coders else np.array(rows, np.float64)


def _coded(name: Layer, rows: list[list[Any]], code_of: Callable[[Any], float]) -> Floats:
    known: dict[object, float] = {None: math.nan}
    codes = []
    for row, cells in enumerate(rows):
        for column, cell in enumerate(cells):
            key = tuple(cell.items()) if isinstance(cell, dict) else cell
            if key not in known:
                try:
                    known[key] = code_of(cell)
                except InputError as error:
                    fail(f"layers.{name}[{row}][{column}]", str(error))
            codes.append(known[key])
    return np.array(codes).reshape(len(rows), -1)


def _wind_code(text: str) -> float:
    if not re.fullmatch(WIND_PATTERN, text.lower()):
        raise InputError(tr("{value} is no wind; write one of ^ > v < from 1 to 9 times, or null", value=shown(text)))
    return wind_code(SIDES.index(text[0].lower()), len(text))


def _fence_code(text: str) -> float:
    if not re.fullmatch(FENCE_PATTERN, text.lower()):
        raise InputError(tr("{value} is no fence; write its sides as any of ^ > v <, or null", value=shown(text)))
    return fence_code(text.lower()) or math.nan


def _known(name: str, actions: tuple[Action, ...]) -> Action:
    if (action := name if name in actions else proper_name(name, actions)) not in actions:
        raise InputError(tr("{action} is not one of this world's rules.actions", action=shown(name)))
    return action


def _policy_code(cell: PolicyCell, actions: tuple[Action, ...]) -> float:
    given = cell if isinstance(cell, dict) else {cell: 1.0}
    chances = {_known(name, actions): chance for name, chance in given.items()}
    if len(chances) < len(given):
        raise InputError(tr("an action is listed twice"))
    total = _divisor(chances.values())
    return policy_code({action: chance / total for action, chance in chances.items()})


def _divisor(chances: Iterable[float]) -> float:
    """What scales them to a sum of 1."""
    total = math.fsum(chances)
    if abs(total - 1) > SUM_TOLERANCE:
        raise InputError(tr("the probabilities sum to {total:g}, not 1", total=total))
    return total if abs(total - 1) > ROUNDING else 1.0


def _cell(position: Position) -> str:
    return f"[{shown(position[0])}, {shown(position[1])}]"


def _check_teleports(world: World) -> None:
    sources = set()
    for index, teleport in enumerate(world.teleports):
        for key, end in (("from", teleport.source), ("to", teleport.target)):
            if not world.contains(end):
                cause = tr("is outside the map; rows and columns count from 0")
            elif not world.is_state[end]:
                cause = tr("is a wall or a cliff, where a teleport cannot start or land")
            elif key == "to" and world.is_door[end]:
                cause = tr("is a door, where a teleport cannot land")
            elif key == "from" and world.ends_episode[end]:
                cause = tr("ends the episode, so a teleport cannot start there")
            elif key == "from" and end in sources:
                cause = tr("already has a teleport")
            else:
                continue
            fail(f"teleports[{index}].{key}", f"{_cell(end)} {cause}")
        sources.add(teleport.source)


def _outcomes(file: WorldFile, world: World) -> Outcomes:
    check_size(sum(len(entry.branches) for entry in file.outcomes), len(file.outcomes))
    if not file.outcomes:
        return Outcomes()
    actions = world.rules.actions
    sources, targets = (
        set(map(tuple, np.argwhere(mask).tolist())) for mask in (world.can_act, mending.can_land(world))
    )
    given: dict[tuple[Position, int], int] = {}
    pairs = []
    branches = []
    for index, entry in enumerate(file.outcomes):
        key = "action"
        try:
            pair = entry.source, actions.index(_known(entry.action, actions))
            if given.setdefault(pair, index) != index:
                raise InputError(tr("outcomes[{index}] already gives this cell and action", index=given[pair]))
            key = "from"
            if entry.source not in sources:
                raise _misplaced(world, entry.source, tr("ends the episode on entering, so no action is taken there"))
            for place, (_, target, _) in enumerate(entry.branches):
                if target and target not in targets:
                    key = f"to[{place}]"
                    raise _misplaced(world, target, tr("is a door, where an outcome cannot lead"))
            key = "to"
            pairs.append((*pair, _divisor(branch[0] for branch in entry.branches), len(entry.branches)))
        except InputError as error:
            fail(f"outcomes[{index}].{key}", str(error))
        branches += entry.branches
    return Outcomes.of(_rows(pairs, branches))


def _rows(pairs: list[Any], branches: list[Any]) -> Array:
    sources, actions, totals, counts = zip(*pairs, strict=True)
    rows = np.zeros(len(branches), ROW)
    rows["source"] = np.repeat(sources, counts, axis=0)
    rows["action"] = np.repeat(actions, counts)
    rows["probability"] = [chance for chance, _, _ in branches] / np.repeat(totals, counts)
    rows["target"] = [target or (0, 0) for _, target, _ in branches]
    rows["ends"] = [target is None for _, target, _ in branches]
    rows["reward"] = [reward for _, _, reward in branches]
    return rows


def _misplaced(world: World, position: Position, otherwise: str) -> InputError:
    if not world.contains(position):
        otherwise = tr("is outside the map; rows and columns count from 0")
    elif not world.is_state[position]:
        otherwise = tr("is a wall or a cliff, where an outcome cannot start or lead")
    return InputError(f"{_cell(position)} {otherwise}")


def check_named_actions(world: World) -> None:
    for action in mending.idle_actions(world):
        cause = tr("{action} is no move, and has no entry in outcomes; {hint}")
        fail(
            f"rules.actions[{world.rules.actions.index(action)}]",
            cause.format(action=shown(action), hint=did_you_mean(action, MOVES)),
        )


def _check_action_sets(world: World) -> None:
    if not world.has_action_sets:
        return
    if cell := _first(mending.without_actions(world)):
        place = "map" if np.isnan(world.layer("actions")[cell]) else "layers.actions"
        cause = tr("the agent must act in this cell, and has no action; allow a move, or give it an entry in outcomes")
        fail(f"{place}[{cell[0]}][{cell[1]}]", cause)
    if cell := _first(mending.disallowed_policy(world)):
        cause = tr("takes an action that this cell does not allow; it has {actions}")
        fail(f"layers.policy[{cell[0]}][{cell[1]}]", cause.format(actions=", ".join(world.actions_at(cell))))


def _first(cells: Mask) -> Position | None:
    return divmod(int(cells.argmax()), cells.shape[1]) if cells.any() else None
