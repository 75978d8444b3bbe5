"""The layers painted over the map.

Every layer is a grid of floats, with NaN where it is unpainted, so one set of tools edits them all.
Wind, policy, fence and actions cells hold codes, which this module makes and reads.
"""

import threading
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Literal, get_args

import numpy as np

from engine.arrays import Array, Floats
from engine.world.rules import MOVES, Action

Layer = Literal["reward", "noise", "slip", "wind", "policy", "fence", "actions"]
LAYERS: tuple[Layer, ...] = get_args(Layer)

SIDES = "^>v<"  # in the order of MOVES
MAX_WIND = 9


def wind_code(direction: int, strength: int) -> float:
    return float(direction * 10 + strength)


def wind_parts(code: float) -> tuple[int, int]:
    """The direction, as an index into MOVES, and the strength."""
    return divmod(int(code), 10)


def wind_text(code: float) -> str:
    direction, strength = wind_parts(code)
    return SIDES[direction] * strength


def fence_code(sides: str) -> float:
    """A bit for each side, in the order of SIDES."""
    return float(sum(1 << SIDES.index(side) for side in set(sides)))


def fence_text(code: float) -> str:
    return "".join(side for index, side in enumerate(SIDES) if int(code) >> index & 1)


# Distributions are interned, so that equal ones have equal codes in every world of this process. Codes are never saved.
type _Distribution = tuple[tuple[Action, float], ...]
_distributions: list[_Distribution] = []
_codes: dict[_Distribution, int] = {}
_interning = threading.Lock()


def policy_code(chances: Mapping[Action, float]) -> float:
    order = sorted(chances, key=lambda action: ((*MOVES, action).index(action), action))
    distribution = tuple((action, float(chances[action])) for action in order if chances[action])
    with _interning:
        if distribution not in _codes:
            _codes[distribution] = len(_distributions)
            _distributions.append(distribution)
    return float(_codes[distribution])


def policy_chances(code: float) -> dict[Action, float]:
    return dict(_distributions[int(code)])


def actions_code(actions: Iterable[Action]) -> float:
    return policy_code(dict.fromkeys(actions, 1.0))


def actions_in(code: float) -> tuple[Action, ...]:
    """Those of an actions cell, or those that a policy cell takes."""
    return tuple(policy_chances(code))


def decoded(codes: Floats, meaning: Callable[[int], object], unpainted: Array) -> Array:
    """Each code's meaning, in the shape and type of `unpainted`. It is asked once for each distinct code."""
    places = np.fmax(codes + 1, 0).astype(np.intp)
    used = np.flatnonzero(np.bincount(places.ravel(), minlength=1))
    table = np.broadcast_to(unpainted, (int(used.max(initial=0)) + 1, *unpainted.shape)).copy()
    for place in used[used > 0].tolist():
        table[place] = meaning(place - 1)
    return table.take(places, axis=0)


def policy_rows(codes: Floats, actions: Sequence[Action]) -> Floats:
    """For each code, the chance of each of `actions`. All are 0 where nothing is painted."""
    return decoded(codes, lambda code: [policy_chances(code).get(a, 0.0) for a in actions], np.zeros(len(actions)))


def bits_of(chosen: Iterable[Action], actions: Sequence[Action]) -> int:
    """A set of actions as a bit for each of `actions`."""
    return sum(1 << actions.index(action) for action in chosen if action in actions)


def action_bits(codes: Floats, actions: Sequence[Action], unpainted: int) -> Array:
    return decoded(codes, lambda code: bits_of(actions_in(code), actions), np.array(unpainted, np.uint64))
