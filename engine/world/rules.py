"""Actions, rules and rewards: the part of a world that is not painted."""

from collections.abc import Iterable
from typing import Annotated, Literal

from msgspec import Meta, Struct

from engine.limits import MAX_REWARD

# One of MOVES, or a named action, which does what the world's own outcomes say.
Action = str
MOVES: tuple[Action, ...] = ("up", "right", "down", "left", "up-right", "down-right", "down-left", "up-left", "stay")
MAX_ACTIONS = 64
MAX_NAME = 40
# (rows, columns) that each action moves by, in the order of MOVES.
OFFSETS = ((-1, 0), (0, 1), (1, 0), (0, -1), (-1, 1), (1, 1), (1, -1), (-1, -1), (0, 0))
OFFSET = dict(zip(MOVES, OFFSETS, strict=True))
ARROW = dict(zip(MOVES, "↑→↓←↗↘↙↖○", strict=True))

Probability = Annotated[float, Meta(ge=0, le=1)]
Reward = Annotated[float, Meta(ge=-MAX_REWARD, le=MAX_REWARD)]
Position = tuple[int, int]


def symbol(action: Action) -> str:
    """A move's arrow, or a named action's name."""
    return ARROW.get(action, action)


def symbols(actions: Iterable[Action]) -> str:
    actions = list(actions)
    return ("" if all(action in ARROW for action in actions) else "/").join(map(symbol, actions))


class Rules(Struct, frozen=True, forbid_unknown_fields=True):
    actions: Annotated[tuple[Action, ...], Meta(min_length=1, max_length=MAX_ACTIONS)] = MOVES[:4]
    goal_ends: bool = True
    reward_on: Literal["enter", "leave"] = "enter"
    slip: Probability = 0.0
    slip_to: Literal["sideways", "other", "any"] = "sideways"
    gusty: bool = False
    bump_adds: bool = False
    wrap: bool = False
    coins_end: bool = False

    @property
    def moves(self) -> tuple[Action, ...]:
        return tuple(action for action in self.actions if action in OFFSET)

    @property
    def named_actions(self) -> tuple[Action, ...]:
        return tuple(action for action in self.actions if action not in OFFSET)


class Rewards(Struct, frozen=True, forbid_unknown_fields=True):
    floor: Reward = 0.0
    goal: Reward = 1.0
    forbidden: Reward = -1.0
    hole: Reward = -1.0
    cliff: Reward = -100.0
    # Paid for bumps. With None a bump is an ordinary step onto the same cell.
    boundary: Reward | None = None
    wall: Reward | None = None
    # Paid once, on top of the step's reward.
    coin: Reward = 1.0
    key: Reward = 0.0


class Teleport(Struct, frozen=True, forbid_unknown_fields=True, rename={"source": "from", "target": "to"}):
    source: Position
    target: Position
    reward: Reward = 0.0


class Preset(Struct, frozen=True):
    gamma: float
    rules: Rules
    rewards: Rewards


PRESETS = {
    "Zhao": Preset(0.9, Rules(("up", "right", "down", "left", "stay"), goal_ends=False), Rewards(boundary=-1.0)),
    "Sutton & Barto": Preset(1.0, Rules(("up", "down", "right", "left")), Rewards(floor=-1.0, goal=-1.0)),
    "Russell & Norvig": Preset(
        1.0, Rules(("up", "down", "right", "left"), reward_on="leave", slip=0.2), Rewards(floor=-0.04)
    ),
    "CS188": Preset(0.9, Rules(("up", "left", "down", "right"), reward_on="leave", slip=0.2), Rewards()),
    "FrozenLake": Preset(0.99, Rules(("left", "down", "right", "up"), slip=2 / 3), Rewards(hole=0.0)),
}
