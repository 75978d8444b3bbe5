"""World -> outcome table. The dynamics are written here and nowhere else; docs/worlds.md states them in words."""

from typing import Any, NamedTuple

import numpy as np

from engine.arrays import Array, Floats, Ints, Mask
from engine.errors import InputError
from engine.jit.kernels import kernel
from engine.language import tr
from engine.mdp.compiled import CompiledWorld
from engine.mdp.model import BUMP, CLIFF, GUST, SLIP, TELEPORT, Model
from engine.mdp.space import StateSpace
from engine.world.rules import OFFSET, OFFSETS, Rules
from engine.world.world import Cell, World

# 21 bytes each.
MAX_OUTCOMES = 40_000_000

_WALL = Cell.WALL.value
_CLIFF = Cell.CLIFF.value
_OFFSETS = np.array(OFFSETS)


class _Scene(NamedTuple):
    """A world as flat arrays, by cell."""

    rows: int
    columns: int
    cells: Array
    ends: Mask
    reward: Floats
    noise: Floats
    slip: Floats
    wind: Array  # the layer's code; 0 for none
    teleport_to: Ints  # -1 for none
    teleport_reward: Floats
    cliff_to: int  # -1: back where it was
    boundary_reward: float  # NaN for none
    wall_reward: float
    pays_on_leaving: bool
    bump_adds: bool
    gusty: bool
    # For each action, the moves that may happen (the intended one first) and each one's share of the slip.
    move_count: Ints
    moves: Ints
    shares: Floats


def compile_world(world: World) -> CompiledWorld:
    if not world.is_state.any():
        raise InputError(tr("map: every cell is a wall or a cliff, so there is nothing to solve"))
    scene = _scene(world)
    actions = len(world.rules.actions)
    space = StateSpace(world.shape)
    can_act = space.by_state(world.can_act, at_end=False)
    pairs = len(can_act) * actions
    blank = Model(
        gamma=float(world.gamma),
        actions=actions,
        first=np.zeros(pairs + 1, np.uint32),
        **_outcome_arrays(0),
        mean_reward=np.zeros(pairs),
        can_act=can_act,
        acting=np.flatnonzero(can_act),
        starts=np.flatnonzero(world.begins_episode),
        allowed=np.empty((0, actions), bool),
    )
    count = _fill(scene, blank)  # With no room to write in, it only counts.
    if count > MAX_OUTCOMES:
        raise InputError(
            tr(
                "rules: this world has {count:,} outcomes and the limit is {limit:,}; "
                "use a smaller map, or fewer actions, slips, gusts or noisy rewards",
                count=count,
                limit=MAX_OUTCOMES,
            )
        )
    model = blank._replace(**_outcome_arrays(count))
    _fill(scene, model)
    return CompiledWorld(
        model=model,
        space=space,
        action_names=world.rules.actions,
        is_goal=space.by_state(world.is_goal, at_end=False),
        goal_ends=world.rules.goal_ends,
        world=world,
    )


def _outcome_arrays(count: int) -> dict[str, Any]:
    types = {"probability": np.float64, "next": np.uint32, "reward": np.float64, "event": np.uint8}
    return {name: np.empty(count, kind) for name, kind in types.items()}


def _scene(world: World) -> _Scene:
    teleport_to = np.full(world.cells.size, -1)
    teleport_reward = np.zeros(world.cells.size)
    for teleport in world.teleports:
        teleport_to[world.index(teleport.source)] = world.index(teleport.target)
        teleport_reward[world.index(teleport.source)] = teleport.reward
    rules, rewards = world.rules, world.rewards
    return _Scene(
        world.shape[0],
        world.shape[1],
        world.cells.flatten(),
        world.ends_episode.flatten(),
        world.cell_rewards().ravel(),
        world.layer_or("noise", 0.0).ravel(),
        world.layer_or("slip", float(rules.slip)).ravel(),
        world.layer_or("wind", 0.0).astype(np.uint8).ravel(),
        teleport_to,
        teleport_reward,
        int(world.is_start.argmax()) if world.is_start.any() else -1,
        np.nan if rewards.boundary is None else float(rewards.boundary),
        np.nan if rewards.wall is None else float(rewards.wall),
        rules.reward_on == "leave",
        rules.bump_adds,
        rules.gusty,
        *_slip_tables(rules),
    )


def _slip_tables(rules: Rules) -> tuple[Ints, Ints, Floats]:
    count = np.zeros(len(rules.actions), np.int64)
    moves = np.zeros((len(rules.actions), len(OFFSETS), 2), np.int64)
    shares = np.zeros(moves.shape[:2])
    all_moves = [OFFSET[action] for action in rules.actions if action != "stay"]
    for index, action in enumerate(rules.actions):
        down, right = intended = OFFSET[action]
        others = [move for move in all_moves if move != intended]
        results = {"sideways": [(right, -down), (-right, down)], "other": others, "any": all_moves}[rules.slip_to]
        if action == "stay" or not results:
            results = [intended]
        possible = list(dict.fromkeys([intended, *results]))
        count[index] = len(possible)
        moves[index, : len(possible)] = possible
        shares[index, : len(possible)] = [results.count(move) / len(results) for move in possible]
    return count, moves, shares


@kernel
def _fill(scene: _Scene, model: Model) -> int:
    """Writes the outcomes that `model` has room for, and returns how many there are."""
    count = 0
    for cell in range(scene.rows * scene.columns):
        row, column = divmod(cell, scene.columns)
        wind_direction, wind = divmod(int(scene.wind[cell]), 10)
        gusts = 3 if scene.gusty and wind > 0 else 1
        jumps = scene.ends[cell] or scene.teleport_to[cell] >= 0
        for action in range(model.actions):
            pair = cell * model.actions + action
            mean = 0.0
            ways = 0 if not model.can_act[cell] else 1 if jumps else scene.move_count[action] * gusts
            for way in range(ways):
                if scene.ends[cell]:
                    chance = 1.0
                    landing = scene.rows * scene.columns
                    event = 0
                    reward = scene.reward[cell]
                    noise = scene.noise[cell]
                elif jumps:
                    chance = 1.0
                    landing = scene.teleport_to[cell]
                    event = TELEPORT
                    reward = scene.teleport_reward[cell]
                    noise = 0.0
                else:
                    move, gust = (way // 3, way % 3 - 1) if gusts == 3 else (way, 0)
                    slip = scene.slip[cell]
                    share = scene.shares[action, move]
                    chance = (slip * share if move else 1 - slip * (1 - share)) / gusts
                    down = scene.moves[action, move, 0] + _OFFSETS[wind_direction, 0] * (wind + gust)
                    right = scene.moves[action, move, 1] + _OFFSETS[wind_direction, 1] * (wind + gust)
                    landing, reward, noise, event = _travel(scene, row, column, down, right)
                    event |= (SLIP if move else 0) | (GUST if gust else 0)
                mean += chance * reward
                halves = 0 if chance == 0 else 2 if noise > 0 else 1
                for half in range(halves):
                    if count < len(model.next):
                        model.probability[count] = chance / halves
                        model.next[count] = landing
                        model.reward[count] = reward + (noise if half else -noise)
                        model.event[count] = event
                    count += 1
            model.mean_reward[pair] = mean
            model.first[pair + 1] = count
    for pair in range(scene.rows * scene.columns * model.actions, len(model.mean_reward)):
        model.first[pair + 1] = count
    return count


def _travel(scene: _Scene, row: int, column: int, down: int, right: int) -> tuple[int, float, float, int]:
    """Where a push of (down, right) ends, the reward, its noise, and what happened."""
    origin = here = row * scene.columns + column
    rows_left = min(max(down, -row), scene.rows - 1 - row)
    columns_left = min(max(right, -column), scene.columns - 1 - column)
    bump_reward = scene.wall_reward if rows_left or columns_left else scene.boundary_reward
    while rows_left or columns_left:
        step_down, step_right = min(max(rows_left, -1), 1), min(max(columns_left, -1), 1)
        ahead = here + step_down * scene.columns + step_right
        if scene.cells[ahead] == _WALL:
            break
        here = ahead
        rows_left -= step_down
        columns_left -= step_right

    if scene.cells[here] == _CLIFF:
        return scene.cliff_to if scene.cliff_to >= 0 else origin, scene.reward[here], scene.noise[here], CLIFF
    payer = origin if scene.pays_on_leaving else here
    reward = scene.reward[payer]
    noise = scene.noise[payer]
    if here != origin or not (down or right):
        return here, reward, noise, 0
    if np.isnan(bump_reward):
        return here, reward, noise, BUMP
    if scene.bump_adds:
        return here, reward + bump_reward, noise, BUMP
    return here, bump_reward, 0.0, BUMP
