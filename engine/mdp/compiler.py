"""World -> outcome table. It lays the world out for `dynamics`, and keeps to the limits."""

from typing import Any

import numpy as np

from engine.arrays import Array, Floats, Ints, Mask, as_flags
from engine.errors import InputError
from engine.language import tr
from engine.mdp.compiled import CompiledWorld
from engine.mdp.dynamics import Own, Scene, fill
from engine.mdp.model import Model
from engine.mdp.space import StateSpace
from engine.world.rules import OFFSET, OFFSETS, Rules
from engine.world.world import World

# 21 bytes each.
MAX_OUTCOMES = 40_000_000
# These two count every cell with every holding, walls too, because tables do.
MAX_STATES = 2_000_000
MAX_PAIRS = 20_000_000


def compile_world(world: World) -> CompiledWorld:
    _check_size(world)
    space = StateSpace(world.shape, world.items.positions)
    is_state = np.concatenate([*(world.states_with(held).ravel() for held in range(space.layers)), [False]])
    if not is_state.any():
        raise InputError(tr("map: every cell is a wall or a cliff, so there is nothing to solve"))
    scene = _scene(world)
    actions = len(world.rules.actions)
    can_act = space.by_state(world.can_act, at_end=False) & is_state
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
        allowed=_allowed(world, space, can_act),
    )
    count = _most_outcomes(world, scene, len(blank.acting) * actions)
    if count > MAX_OUTCOMES:
        count = fill(scene, blank)  # With no room to write in, it only counts.
    if count > MAX_OUTCOMES:
        raise InputError(
            tr(
                "rules: this world has {count:,} outcomes and the limit is {limit:,}; "
                "use a smaller map, or fewer items, actions, slips, gusts or noisy rewards",
                count=count,
                limit=MAX_OUTCOMES,
            )
        )
    arrays = _outcome_arrays(count)
    model = blank._replace(**arrays)
    count = fill(scene, model)
    for array in arrays.values():
        array.resize(count, refcheck=False)
    return CompiledWorld(
        model=model,
        space=space,
        action_names=world.rules.actions,
        is_goal=space.by_state(world.is_goal, at_end=False) & is_state,
        goal_ends=world.rules.goal_ends,
        world=world,
        is_state=is_state,
    )


def _check_size(world: World) -> None:
    states = world.end
    actions = len(world.rules.actions)
    most = min(MAX_STATES, MAX_PAIRS // actions)
    if states <= most:
        return
    size = tr(
        "map: its cells and holdings make {states:,} states, and with {actions} actions the limit is {limit:,}",
        states=states,
        actions=actions,
        limit=most,
    )
    if world.cells.size > most:
        raise InputError(tr("{size}; use a smaller map, or fewer actions", size=size))
    extra = len(world.items) - ((most // world.cells.size).bit_length() - 1)
    raise InputError(tr("{size}; remove {extra} of the coins and keys, or use a smaller map", size=size, extra=extra))


def _allowed(world: World, space: StateSpace, can_act: Mask) -> Mask:
    actions = len(world.rules.actions)
    if world.has_action_sets:
        allowed = space.by_state(as_flags(world.action_sets, actions), at_end=True) | ~can_act[:, None]
        if not allowed.all():
            return allowed
    return np.empty((0, actions), bool)


def _most_outcomes(world: World, scene: Scene, pairs: int) -> int:
    """Room that is not written to costs nothing, and counting would take as long as writing."""
    slips = scene.move_count.max() if world.rules.slip or "slip" in world.layers else 1
    by_rules = max(slips, 1) * (3 if world.rules.gusty else 1) * (2 if "noise" in world.layers else 1)
    return pairs * int(max(by_rules, world.outcomes.counts.max(initial=0)) if world.outcomes else by_rules)


def _outcome_arrays(count: int) -> dict[str, Any]:
    types = {"probability": np.float64, "next": np.uint32, "reward": np.float64, "event": np.uint8}
    return {name: np.empty(count, kind) for name, kind in types.items()}


def _scene(world: World) -> Scene:
    teleport_to = np.full(world.cells.size, -1)
    teleport_reward = np.zeros(world.cells.size)
    for teleport in world.teleports:
        teleport_to[world.index(teleport.source)] = world.index(teleport.target)
        teleport_reward[world.index(teleport.source)] = teleport.reward
    rules, rewards = world.rules, world.rewards
    items = world.items
    move_count, moves, shares = _slip_tables(rules)
    return Scene(
        rows=world.shape[0],
        columns=world.shape[1],
        cells=world.cells.flatten(),
        ends=world.ends_episode.flatten(),
        reward=world.cell_rewards().ravel(),
        noise=world.layer_or("noise", 0.0).ravel(),
        slip=world.layer_or("slip", float(rules.slip)).ravel(),
        wind=world.layer_or("wind", 0.0).astype(np.uint8).ravel(),
        fences=world.fenced_sides.ravel() if "fence" in world.layers else np.empty(0, np.uint8),
        teleport_to=teleport_to,
        teleport_reward=teleport_reward,
        cliff_to=int(world.is_start.argmax()) if world.is_start.any() else -1,
        boundary_reward=np.nan if rewards.boundary is None else float(rewards.boundary),
        wall_reward=np.nan if rewards.wall is None else float(rewards.wall),
        pays_on_leaving=rules.reward_on == "leave",
        bump_adds=rules.bump_adds,
        gusty=rules.gusty,
        wrap=rules.wrap,
        move_count=move_count,
        moves=moves,
        shares=shares,
        own=_own(world),
        items=np.array([world.index(each) for each in items.positions], np.int64),
        keys=items.keys,
        ending_coins=items.ending,
        coin_reward=float(rewards.coin),
        key_reward=float(rewards.key),
    )


def _own(world: World) -> Own:
    def cells(positions: Array) -> Ints:
        return positions[:, 0].astype(np.int64) * world.shape[1] + positions[:, 1]

    if not world.outcomes:
        return Own(np.empty(0, np.int64), np.empty(0), np.empty(0, np.int64), np.empty(0))
    rows = world.outcomes.rows
    actions = len(world.rules.actions)
    pairs = cells(rows["source"]) * actions + rows["action"]
    return Own(
        first=pairs.searchsorted(np.arange(world.cells.size * actions + 1)).astype(np.int64),
        probability=rows["probability"].copy(),
        landing=np.where(rows["ends"], -1, cells(rows["target"])),
        reward=rows["reward"].copy(),
    )


def _slip_tables(rules: Rules) -> tuple[Ints, Ints, Floats]:
    count = np.zeros(len(rules.actions), np.int64)
    moves = np.zeros((len(rules.actions), len(OFFSETS), 2), np.int64)
    shares = np.zeros(moves.shape[:2])
    all_moves = [OFFSET[action] for action in rules.moves if action != "stay"]
    for index, action in enumerate(rules.actions):
        if action not in OFFSET:
            continue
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
