"""The world file: World -> plain data -> text. `world_reading` goes the other way, and docs/worlds.md describes it."""

import json
import math
from collections.abc import Callable
from itertools import pairwise
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from engine.arrays import Floats
from engine.files.atomic import atomic_write
from engine.files.layout import WORLD_FORMAT, WORLD_VERSION
from engine.files.opened import SavedRun
from engine.files.reading import check_containers, check_size
from engine.world.layers import LAYERS, Layer, actions_in, fence_text, policy_chances, wind_text
from engine.world.rules import Action, Rewards, Rules
from engine.world.world import World

# Left out of a file while they have their defaults.
_RARE = {"rules": (Rules(), ("wrap", "coins_end")), "rewards": (Rewards(), ("coin", "key"))}


def save_world(path: Path | str, world: World, run: SavedRun | None = None) -> None:
    text = world_text(world, run)
    check_containers(text)
    content = as_bytes(text)
    check_size(len(content))
    with atomic_write(path) as file:
        file.write(content)


def as_bytes(json_text: str) -> bytes:
    # Half of a surrogate pair, which a name can hold, becomes its JSON escape.
    return json_text.encode(errors="backslashreplace")


def world_text(world: World, run: SavedRun | None = None) -> str:
    return readable_json(world_to_data(world, run)) + "\n"


def readable_json(value: Any, indent: str = "", key: str = "") -> str:
    """JSON with one key, one grid row, one teleport or one pair's outcomes on a line."""
    inner = indent + "  "
    if isinstance(value, dict) and key in ("teleports", "outcomes"):
        return msgspec.json.format(msgspec.json.encode(value), indent=0).decode()  # Ten times as fast as `json`.
    if isinstance(value, dict) and value:
        lines = [f"{inner}{readable_json(name)}: {readable_json(item, inner, name)}" for name, item in value.items()]
        return "{\n" + ",\n".join(lines) + f"\n{indent}}}"
    if isinstance(value, list | tuple) and value and (key == "map" or isinstance(value[0], list | tuple | dict)):
        is_grid = isinstance(value[0], list | tuple)
        lines = [inner + (_line(item) if is_grid else readable_json(item, inner, key)) for item in value]
        return "[\n" + ",\n".join(lines) + f"\n{indent}]"
    return _line(value)


def _line(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False)


def world_to_data(world: World, run: SavedRun | None = None) -> dict[str, Any]:
    data: dict[str, Any] = {
        "format": WORLD_FORMAT,
        "version": WORLD_VERSION,
        "name": world.name,
        "notes": world.notes,
        "gamma": _plain(world.gamma),
        "map": world.letters(),
        "rules": _plain(world.rules),
        "rewards": _plain(world.rewards),
        "layers": {name: _layer_to_data(name, world) for name in LAYERS if name in world.layers},
        "teleports": _plain(world.teleports),
        "outcomes": _outcomes_to_data(world),
        "run": None if run is None else run.as_data(),
    }
    for section, (defaults, keys) in _RARE.items():
        for key in keys:
            if data[section][key] == getattr(defaults, key):
                del data[section][key]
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


def _plain_numbers(numbers: Floats) -> list[float]:
    plain = numbers.astype(object)
    is_whole = numbers % 1 == 0
    plain[is_whole] = numbers[is_whole].astype(np.int64)
    return list(plain.tolist())


def _policy_cell(code: float) -> Action | dict[Action, float]:
    chances = policy_chances(code)
    return next(iter(chances)) if len(chances) == 1 else chances


def _layer_to_data(name: Layer, world: World) -> Any:
    spellers: dict[Layer, Callable[[float], object]] = {
        "wind": wind_text,
        "policy": _policy_cell,
        "fence": fence_text,
        "actions": lambda code: [action for action in world.rules.actions if action in actions_in(code)],
    }
    spell = spellers.get(name, _plain)
    distinct, which = np.unique(world.layers[name], return_inverse=True)
    spelled = np.fromiter((None if math.isnan(value) else spell(value) for value in distinct.tolist()), object)
    return spelled[which].reshape(world.shape).tolist()


def _outcomes_to_data(world: World) -> list[dict[str, Any]]:
    if not (outcomes := world.outcomes):
        return []
    rows = outcomes.rows
    cells = np.where(rows["ends"], -1, rows["target"] @ np.array([world.shape[1], 1]))
    distinct, which = np.unique(cells, return_inverse=True)
    targets = np.fromiter((None if cell < 0 else world.position(cell) for cell in distinct.tolist()), object)[which]
    chances, rewards = _plain_numbers(rows["probability"]), _plain_numbers(rows["reward"])
    branches = list(zip(chances, targets.tolist(), rewards, strict=True))
    pairs = outcomes.pairs
    spans = pairwise([*outcomes.firsts.tolist(), len(outcomes)])
    return [
        {"from": source, "action": world.rules.actions[action], "to": branches[first:stop]}
        for source, action, (first, stop) in zip(pairs["source"].tolist(), pairs["action"].tolist(), spans, strict=True)
    ]
