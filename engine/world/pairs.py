"""Edits of one state-action pair: whether it is allowed, and its own outcomes."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from msgspec import structs

from engine.errors import InputError
from engine.language import tr
from engine.world import edits
from engine.world.actions import with_action
from engine.world.edits import Area
from engine.world.layers import actions_code, actions_in, decoded
from engine.world.mending import can_land, without_actions
from engine.world.outcomes import Branch, Outcomes, rows_of
from engine.world.rules import OFFSET, Action, Position
from engine.world.world import World


def with_branches(world: World, cell: Position, action: Action, branches: Sequence[Branch]) -> World:
    """With none, the pair goes back to the rules."""
    lands = can_land(world)
    if branches and not world.can_act[cell]:
        raise InputError(tr("The agent takes no action in this cell."))
    if not all(each.target is None or (world.contains(each.target) and lands[each.target]) for each in branches):
        raise InputError(tr("An outcome cannot lead to a wall, a cliff or a door."))
    index = world.rules.actions.index(action)
    rows = np.delete(world.outcomes.rows, world.outcomes.span(cell, index))
    return edits.changed(world, outcomes=Outcomes.of(rows, rows_of(cell, index, branches)))


def with_new_action(world: World, cell: Position, name: str) -> World:
    """It is allowed in that cell."""
    actions = with_action(world.rules.actions, name)
    return switched(replace(world, rules=structs.replace(world.rules, actions=actions)), cell, actions[-1], True)


def switched(world: World, cell: Position, action: Action, is_on: bool, area: Area | None = None) -> World:
    """Puts the action into A(s) or takes it out, in the cell and in the rest of the area."""
    actions = world.rules.actions
    if is_on and action not in OFFSET and not world.outcomes.branches(cell, actions.index(action)):
        goes_on = not (world.ends_episode[cell] or world.is_door[cell])
        world = with_branches(world, cell, action, [Branch(1.0, cell if goes_on else None, 0.0)])

    def code_with(names: Sequence[Action]) -> float:
        kept = {*names, action} if is_on else set(names) - {action}
        return np.nan if kept == set(actions) else actions_code(kept)

    slices = (area or Area.between(cell, cell)).slices
    layer = world.layer("actions").copy()
    layer[slices] = decoded(layer[slices], lambda code: code_with(actions_in(code)), np.array(code_with(actions)))
    layers = {**world.layers, "actions": layer}
    if without_actions(replace(world, layers=layers))[cell]:
        raise InputError(tr("A state needs at least one action."))
    return edits.changed(world, layers=layers)
