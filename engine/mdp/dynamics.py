"""What one step does. The dynamics are written here and nowhere else; docs/worlds.md states them in words."""

from typing import NamedTuple

import numpy as np

from engine.arrays import Array, Floats, Ints, Mask
from engine.jit.kernels import kernel
from engine.mdp.model import BUMP, CLIFF, GUST, ITEM, SLIP, TELEPORT, Model, is_allowed
from engine.world.fences import DOWN, LEFT, RIGHT, UP
from engine.world.rules import OFFSETS
from engine.world.world import Cell

_WALL = Cell.WALL.value
_CLIFF = Cell.CLIFF.value
_DOOR = Cell.DOOR.value
_COIN = Cell.COIN.value
_OFFSETS = np.array(OFFSETS)
_END = -1  # as a landing


class Own(NamedTuple):
    """The outcomes that pairs have of their own. `first` is by cell and action, and empty if there are none."""

    first: Ints
    probability: Floats
    landing: Ints
    reward: Floats


class Scene(NamedTuple):
    """A world as flat arrays, by cell."""

    rows: int
    columns: int
    cells: Array
    ends: Mask
    reward: Floats
    noise: Floats
    slip: Floats
    wind: Array  # the layer's code; 0 for none
    fences: Array  # a bit for each fenced side; empty for none
    teleport_to: Ints  # -1 for none
    teleport_reward: Floats
    cliff_to: int  # -1: back where it was
    boundary_reward: float  # NaN for none
    wall_reward: float
    pays_on_leaving: bool
    bump_adds: bool
    gusty: bool
    wrap: bool
    # For each action, the moves that may happen (the intended one first) and each one's share of the slip.
    move_count: Ints
    moves: Ints
    shares: Floats
    own: Own
    items: Ints  # their cells
    keys: int  # this and the next as holdings
    ending_coins: int
    coin_reward: float
    key_reward: float


@kernel
def fill(scene: Scene, model: Model) -> int:
    """Writes the outcomes that `model` has room for, and returns how many there are."""
    count = 0
    pair = 0
    s = 0
    for held in range(1 << len(scene.items)):
        for row in range(scene.rows):
            for column in range(scene.columns):
                for action in range(model.actions):
                    if model.can_act[s]:
                        count = _fill_pair(scene, model, pair, count, held, row, column, _acting_as(model, s, action))
                    pair += 1
                    model.first[pair] = count
                s += 1
    model.first[pair:] = count
    return count


def _acting_as(model: Model, s: int, action: int) -> int:
    if not is_allowed(model, s, action):
        action = 0
        while not model.allowed[s, action]:
            action += 1
    return action


def _fill_pair(scene: Scene, model: Model, pair: int, count: int, held: int, row: int, column: int, action: int) -> int:
    cell = row * scene.columns + column
    own = own_count = 0
    if len(scene.own.first):
        own = scene.own.first[cell * model.actions + action]
        own_count = scene.own.first[cell * model.actions + action + 1] - own
    wind_direction, wind = divmod(int(scene.wind[cell]), 10)
    gusts = 3 if scene.gusty and wind > 0 else 1
    jumps = scene.ends[cell] or scene.teleport_to[cell] >= 0
    mean = 0.0
    for way in range(own_count if own_count else 1 if jumps else scene.move_count[action] * gusts):
        chance = 1.0
        noise = 0.0
        event = 0
        if own_count:
            chance = scene.own.probability[own + way]
            landing = scene.own.landing[own + way]
            reward = scene.own.reward[own + way]
        elif scene.ends[cell]:
            landing = _END
            reward = scene.reward[cell]
            noise = scene.noise[cell]
        elif jumps:
            landing = scene.teleport_to[cell]
            event = TELEPORT
            reward = scene.teleport_reward[cell]
        else:
            move, gust = (way // 3, way % 3 - 1) if gusts == 3 else (way, 0)
            slip = scene.slip[cell]
            share = scene.shares[action, move]
            chance = (slip * share if move else 1 - slip * (1 - share)) / gusts
            down = scene.moves[action, move, 0] + _OFFSETS[wind_direction, 0] * (wind + gust)
            right = scene.moves[action, move, 1] + _OFFSETS[wind_direction, 1] * (wind + gust)
            landing, reward, noise, event = _travel(scene, held, row, column, down, right)
            event |= (SLIP if move else 0) | (GUST if gust else 0)

        holds = held
        if landing != _END and scene.cells[landing] >= _COIN and not held & _item_at(scene, landing):
            holds |= _item_at(scene, landing)
            reward += scene.coin_reward if scene.cells[landing] == _COIN else scene.key_reward
            event |= ITEM
            if scene.ending_coins and holds & scene.ending_coins == scene.ending_coins:
                landing = _END

        mean += chance * reward
        halves = 0 if chance == 0 else 2 if noise > 0 else 1
        for half in range(halves):
            if count < len(model.next):
                model.probability[count] = chance / halves
                model.next[count] = len(model.can_act) - 1 if landing == _END else holds * len(scene.cells) + landing
                model.reward[count] = reward + (noise if half else -noise)
                model.event[count] = event
            count += 1
    model.mean_reward[pair] = mean
    return count


def _item_at(scene: Scene, cell: int) -> int:
    index = 0
    while scene.items[index] != cell:
        index += 1
    return 1 << index


def _travel(scene: Scene, held: int, row: int, column: int, down: int, right: int) -> tuple[int, float, float, int]:
    """Where a push of (down, right) ends, the reward, its noise, and what happened."""
    origin = here = row * scene.columns + column
    rows_left = down if scene.wrap else min(max(down, -row), scene.rows - 1 - row)
    columns_left = right if scene.wrap else min(max(right, -column), scene.columns - 1 - column)
    bump_reward = scene.wall_reward if rows_left or columns_left else scene.boundary_reward
    has_travelled = False
    while rows_left or columns_left:
        step_down, step_right = min(max(rows_left, -1), 1), min(max(columns_left, -1), 1)
        next_row, next_column = _around(row + step_down, scene.rows), _around(column + step_right, scene.columns)
        ahead = next_row * scene.columns + next_column
        if scene.cells[ahead] == _WALL or (scene.cells[ahead] == _DOOR and not held & scene.keys):
            break
        if len(scene.fences):
            vertical = DOWN if step_down > 0 else UP if step_down else 0
            level = RIGHT if step_right > 0 else LEFT if step_right else 0
            # The two ways round a corner. For a straight step they are the same.
            first = scene.fences[here] & vertical or scene.fences[next_row * scene.columns + column] & level
            second = scene.fences[here] & level or scene.fences[row * scene.columns + next_column] & vertical
            if first and second:
                break
        here, row, column = ahead, next_row, next_column
        has_travelled = True
        rows_left -= step_down
        columns_left -= step_right

    if scene.cells[here] == _CLIFF:
        return scene.cliff_to if scene.cliff_to >= 0 else origin, scene.reward[here], scene.noise[here], CLIFF
    payer = origin if scene.pays_on_leaving else here
    reward = scene.reward[payer]
    noise = scene.noise[payer]
    if has_travelled or not (down or right):
        return here, reward, noise, 0
    if np.isnan(bump_reward):
        return here, reward, noise, BUMP
    if scene.bump_adds:
        return here, reward + bump_reward, noise, BUMP
    return here, bump_reward, 0.0, BUMP


def _around(place: int, count: int) -> int:
    return count - 1 if place < 0 else 0 if place == count else place
