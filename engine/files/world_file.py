"""The world file: World <-> plain data <-> text. docs/worlds.md describes it."""

import json
import math
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from engine.arrays import Array, Floats
from engine.errors import InputError
from engine.files.atomic import atomic_write
from engine.files.diagnosis import fail, shown, within
from engine.files.layout import WIND_PATTERN, WORLD_FORMAT, WORLD_VERSION, PolicyCell, WorldFile
from engine.files.maps.letters import checked_cells
from engine.files.opened import Opened, SavedRun
from engine.files.reading import check_format, check_size, convert
from engine.language import tr
from engine.world.layers import LAYERS, WIND_LETTERS, Layer, policy_chances, policy_code, wind_code, wind_text
from engine.world.rules import Action
from engine.world.world import World

# Lets 0.33333 three times through, but not 0.33.
_SUM_TOLERANCE = 1e-4


def save_world(path: Path | str, world: World, run: SavedRun | None = None) -> None:
    content = as_bytes(world_text(world, run))
    check_size(len(content))
    with atomic_write(path) as file:
        file.write(content)


def as_bytes(json_text: str) -> bytes:
    # Half of a surrogate pair, which a name can hold, becomes its JSON escape.
    return json_text.encode(errors="backslashreplace")


def world_text(world: World, run: SavedRun | None = None) -> str:
    return readable_json(world_to_data(world, run)) + "\n"


def readable_json(value: Any, indent: str = "", key: str = "") -> str:
    """JSON with one key, one grid row or one teleport on a line."""
    inner = indent + "  "
    if isinstance(value, dict) and value and key != "teleports":
        lines = [f"{inner}{readable_json(name)}: {readable_json(item, inner, name)}" for name, item in value.items()]
        return "{\n" + ",\n".join(lines) + f"\n{indent}}}"
    if isinstance(value, list) and value and (key == "map" or isinstance(value[0], list | dict)):
        is_grid = isinstance(value[0], list)
        lines = [inner + (_line(item) if is_grid else readable_json(item, inner, key)) for item in value]
        return "[\n" + ",\n".join(lines) + f"\n{indent}]"
    return _line(value)


def _line(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False)


def world_to_data(world: World, run: SavedRun | None = None) -> dict[str, Any]:
    data = {
        "format": WORLD_FORMAT,
        "version": WORLD_VERSION,
        "name": world.name,
        "notes": world.notes,
        "gamma": _plain(world.gamma),
        "map": world.letters(),
        "rules": _plain(world.rules),
        "rewards": _plain(world.rewards),
        "layers": {name: _layer_to_data(name, world.layers[name]) for name in LAYERS if name in world.layers},
        "teleports": _plain(world.teleports),
        "run": None if run is None else msgspec.to_builtins(run, enc_hook=np.generic.item),
    }
    return {key: value for key, value in data.items() if value not in ("", {}, [], None)}


def _plain(value: Any) -> Any:
    """As JSON's types, with whole numbers written without a point."""
    if isinstance(value, float):
        return int(value) if value.is_integer() else float(value)
    if isinstance(value, msgspec.Struct):
        return dict(zip(value.__struct_encode_fields__, map(_plain, msgspec.structs.astuple(value)), strict=True))
    if isinstance(value, tuple | list):
        return [_plain(item) for item in value]
    return _plain(value.item()) if isinstance(value, np.generic) else value


def _policy_cell(code: float) -> Action | dict[Action, float]:
    chances = policy_chances(code)
    return next(iter(chances)) if len(chances) == 1 else chances


def _layer_to_data(name: Layer, grid: Floats) -> Any:
    spellers: dict[Layer, Callable[[float], object]] = {"wind": wind_text, "policy": _policy_cell}
    spell = spellers.get(name, _plain)
    distinct, which = np.unique(grid, return_inverse=True)
    spelled = np.array([None if math.isnan(value) else spell(value) for value in distinct.tolist()], object)
    return spelled[which].reshape(grid.shape).tolist()


def world_from_data(data: Any, place: str = "") -> Opened:
    """`place` says where the world lies inside another file, for error messages."""
    check_format(data, {WORLD_FORMAT: WORLD_VERSION}, place)
    return world_from_file(convert(data, WorldFile, place), place)


def world_from_file(file: WorldFile, place: str = "") -> Opened:
    """Checks what types alone cannot say."""
    try:
        cells = checked_cells(file.map, lambda row: f"map[{row}]", lambda row, column: f"map[{row}][{column}]")
        for action in file.rules.actions:
            if file.rules.actions.count(action) > 1:
                fail("rules.actions", tr("{action} is listed twice", action=shown(action)))
        grids = {name: _layer(name, file, cells) for name in LAYERS if getattr(file.layers, name) is not None}
        layers = {name: grid for name, grid in grids.items() if not np.isnan(grid).all()}
        world = World(cells, file.gamma, file.rules, file.rewards, layers, file.teleports, file.name, file.notes)
        _check_teleports(world)
    except InputError as error:
        raise InputError(within(place, str(error))) from None
    return Opened(world, file.run)


def _layer(name: Layer, file: WorldFile, cells: Array) -> Floats:
    rows = getattr(file.layers, name)
    height, width = cells.shape
    if len(rows) != height:
        fail(f"layers.{name}", tr("has {count} rows, but the map has {rows}", count=len(rows), rows=height))
    for index, row in enumerate(rows):
        if len(row) != width:
            cause = tr("has {count} cells, but the map's rows have {columns}", count=len(row), columns=width)
            fail(f"layers.{name}[{index}]", cause)
    if name == "wind":
        return _coded(name, rows, _wind_code)
    if name == "policy":
        return _coded(name, rows, lambda cell: _policy_code(cell, file.rules.actions))
    return np.array(rows, np.float64)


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
    return wind_code(WIND_LETTERS.index(text[0].lower()), len(text))


def _policy_code(cell: PolicyCell, actions: tuple[Action, ...]) -> float:
    chances = cell if isinstance(cell, dict) else {cell: 1.0}
    for action in chances:
        if action not in actions:
            raise InputError(tr("{action} is not one of this world's rules.actions", action=shown(action)))
    total = math.fsum(chances.values())
    if abs(total - 1) > _SUM_TOLERANCE:
        raise InputError(tr("the probabilities sum to {total:g}, not 1", total=total))
    # Rounding error alone is left as it is, so that saving and opening changes nothing.
    if abs(total - 1) > 1e-12:
        chances = {action: chance / total for action, chance in chances.items()}
    return policy_code(chances)


def _check_teleports(world: World) -> None:
    sources = set()
    for index, teleport in enumerate(world.teleports):
        for key, end in (("from", teleport.source), ("to", teleport.target)):
            if not world.contains(end):
                cause = tr("is outside the map; rows and columns count from 0")
            elif not world.is_state[end]:
                cause = tr("is a wall or a cliff, where a teleport cannot start or land")
            elif key == "from" and world.ends_episode[end]:
                cause = tr("ends the episode, so a teleport cannot start there")
            elif key == "from" and end in sources:
                cause = tr("already has a teleport")
            else:
                continue
            fail(f"teleports[{index}].{key}", f"[{shown(end[0])}, {shown(end[1])}] {cause}")
        sources.add(teleport.source)
