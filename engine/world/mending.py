"""What an edit makes invalid is dropped, so that every world in the editor can be saved and opened again."""

from dataclasses import replace

import numpy as np
from msgspec import structs

from engine.arrays import Array, Floats, Mask
from engine.world.layers import Layer, action_bits, actions_code, actions_in, decoded
from engine.world.outcomes import ROW, Outcomes
from engine.world.rules import Rules, Teleport
from engine.world.world import World


def mended(world: World, before: World) -> World:
    """`before` is valid, so what they share need not be looked at. Too many items raise InputError."""
    teleports = tuple(teleport for teleport in world.teleports if teleport_fits(world, teleport))
    if world.outcomes or world.rules.named_actions:
        world = _with_fitting_outcomes(world)
    layers = dict(world.layers)
    actions = set(world.rules.actions)
    for name in layers.keys() & {"policy", "actions"}:
        if world.rules.actions != before.rules.actions or layers[name] is not before.layers.get(name):
            layers[name] = _only_of(actions, name, layers[name])
    world = replace(world, layers=layers, teleports=teleports)
    if world.has_action_sets:
        world = _with_allowed_policy(_with_an_action_everywhere(world))
    painted = {
        name: grid for name, grid in world.layers.items() if grid is before.layers.get(name) or not np.isnan(grid).all()
    }
    world = world if len(painted) == len(world.layers) else replace(world, layers=painted)
    _ = world.items  # On the world that is returned, which then keeps them.
    return world


def can_land(world: World) -> Mask:
    """Where a teleport or an outcome may lead."""
    return world.is_state & ~world.is_door


def teleport_fits(world: World, teleport: Teleport) -> bool:
    ends = (teleport.source, teleport.target)
    are_states = all(world.contains(end) and world.is_state[end] for end in ends)
    return are_states and not (world.ends_episode[teleport.source] or world.is_door[teleport.target])


def _holds_at(grid: Mask, positions: Array) -> Mask:
    """False off the map."""
    inside = positions.clip(0, np.array(grid.shape, positions.dtype) - 1)
    (row, column), (true_row, true_column) = inside.T, positions.T
    return np.asarray(grid[row, column] & (row == true_row) & (column == true_column))


def _fitting_outcomes(world: World) -> Outcomes:
    outcomes = world.outcomes
    lands = can_land(world)
    if _holds_at(world.can_act, outcomes.pairs["source"]).all() and _holds_at(lands, outcomes.targets).all():
        return outcomes
    rows = outcomes.rows
    return outcomes.without(
        ~(_holds_at(world.can_act, rows["source"]) & (_holds_at(lands, rows["target"]) | rows["ends"]))
    )


def idle_actions(world: World) -> list[str]:
    """The named ones that have no outcomes."""
    used = {world.rules.actions[index] for index in np.unique(world.outcomes.pairs["action"])}
    return [action for action in world.rules.named_actions if action not in used]


def _with_fitting_outcomes(world: World) -> World:
    world = replace(world, outcomes=_fitting_outcomes(world))
    idle = idle_actions(world)
    actions = tuple(action for action in world.rules.actions if action not in idle) or Rules().actions
    outcomes = world.outcomes.renumbered(world.rules.actions, actions)
    return replace(world, rules=structs.replace(world.rules, actions=actions), outcomes=outcomes)


def _only_of(actions: set[str], layer: Layer, codes: Floats) -> Floats:
    def kept(code: int) -> float:
        if actions.issuperset(actions_in(code)):
            return code
        return actions_code(actions.intersection(actions_in(code))) if layer == "actions" else np.nan

    return decoded(codes, kept, np.array(np.nan))


def without_actions(world: World) -> Mask:
    return np.asarray(world.must_act & (world.action_sets == 0))


def _with_an_action_everywhere(world: World) -> World:
    """A cell with none loses its narrowing. In a world with no moves, it gets an action that leads nowhere else."""
    if (stuck := without_actions(world)).any() and "actions" in world.layers:
        world = _unpainted(world, "actions", stuck)
    if not (stuck := without_actions(world)).any():
        return world
    rows = np.zeros(np.count_nonzero(stuck), ROW)
    rows["source"] = rows["target"] = np.argwhere(stuck)
    rows["probability"] = 1
    rows["ends"] = (world.ends_episode | world.is_door)[stuck]
    rows["target"][rows["ends"]] = 0
    return replace(world, outcomes=Outcomes.of(world.outcomes.rows, rows))


def disallowed_policy(world: World) -> Mask:
    """The cells whose painted policy takes an action outside A(s)."""
    taken = action_bits(world.layer("policy"), world.rules.actions, 0)
    return np.asarray(world.must_act & (taken & ~world.action_sets != 0))


def _with_allowed_policy(world: World) -> World:
    if "policy" in world.layers and (wrong := disallowed_policy(world)).any():
        return _unpainted(world, "policy", wrong)
    return world


def _unpainted(world: World, layer: Layer, cells: Mask) -> World:
    return replace(world, layers={**world.layers, layer: np.where(cells, np.nan, world.layers[layer])})
