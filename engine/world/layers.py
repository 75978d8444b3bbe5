"""The layers painted over the map.

Every layer is a grid of floats, with NaN where it is unpainted, so one set of tools edits them all.
Wind and policy cells hold codes, which this module makes and reads.
"""

import threading
from collections.abc import Mapping, Sequence
from typing import Literal, get_args

import numpy as np

from engine.arrays import Floats
from engine.world.rules import ACTIONS, Action

Layer = Literal["reward", "noise", "slip", "wind", "policy"]
LAYERS: tuple[Layer, ...] = get_args(Layer)

WIND_LETTERS = "^>v<"  # in the order of ACTIONS
MAX_WIND = 9


def wind_code(direction: int, strength: int) -> float:
    return float(direction * 10 + strength)


def wind_parts(code: float) -> tuple[int, int]:
    """The direction, as an index into ACTIONS, and the strength."""
    return divmod(int(code), 10)


def wind_text(code: float) -> str:
    direction, strength = wind_parts(code)
    return WIND_LETTERS[direction] * strength


# Distributions over ACTIONS are interned, so that equal ones have equal codes in every world of this process.
# Codes are never saved.
_distributions: list[tuple[float, ...]] = []
_codes: dict[tuple[float, ...], int] = {}
_interning = threading.Lock()


def policy_code(chances: Mapping[Action, float]) -> float:
    distribution = tuple(float(chances.get(action, 0.0)) for action in ACTIONS)
    with _interning:
        if distribution not in _codes:
            _codes[distribution] = len(_distributions)
            _distributions.append(distribution)
    return float(_codes[distribution])


def policy_chances(code: float) -> dict[Action, float]:
    return {action: chance for action, chance in zip(ACTIONS, _distributions[int(code)], strict=True) if chance}


def policy_rows(codes: Floats, actions: Sequence[Action]) -> Floats:
    """For each of the (painted) codes, the chance of each of `actions`."""
    table: Floats = np.array(_distributions).reshape(-1, len(ACTIONS))[:, [ACTIONS.index(a) for a in actions]]
    return table.take(codes.astype(int), axis=0)
