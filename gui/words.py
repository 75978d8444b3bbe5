"""How the window spells cells and rules."""

import re

from engine.language import later, tr
from engine.runs.snapshot import Moment
from engine.world.rules import ARROW, Action, Position, symbols
from engine.world.world import Cell, World
from gui.widgets.numbers import number

CELL_NAMES = {
    Cell.FLOOR: later("Floor"),
    Cell.START: later("Start"),
    Cell.WALL: later("Wall"),
    Cell.GOAL: later("Goal"),
    Cell.FORBIDDEN: later("Forbidden"),
    Cell.HOLE: later("Hole"),
    Cell.CLIFF: later("Cliff"),
    Cell.COIN: later("Coin"),
    Cell.KEY: later("Key"),
    Cell.DOOR: later("Door"),
}
LAYER_NAMES = {
    "reward": later("Reward"),
    "noise": later("Noise"),
    "slip": later("Slippery"),
    "wind": later("Wind"),
    "policy": later("Policy"),
    "fence": later("Thin wall"),
    "actions": later("Actions"),
    "teleport": later("Teleport"),
}
ACTION_NAMES: dict[Action, str] = {
    "up": later("up"),
    "right": later("right"),
    "down": later("down"),
    "left": later("left"),
    "up-right": later("up-right"),
    "down-right": later("down-right"),
    "down-left": later("down-left"),
    "up-left": later("up-left"),
    "stay": later("stay"),
}
SLIP_NAMES = {"sideways": later("sideways"), "other": later("to another move"), "any": later("to any move")}


def action_label(action: Action) -> str:
    return f"{ARROW[action]} {tr(ACTION_NAMES[action])}" if action in ARROW else action


def state_name(world: World, state: int) -> str:
    """As in the books: s1 to sn in reading order, for one holding after another."""
    return tr("end") if state == world.end else f"s{world.book_number(state)}"


def item_name(world: World, cell: Position) -> str:
    return f"{tr(CELL_NAMES[Cell(world.cells[cell])])} ({cell[0] + 1}, {cell[1] + 1})"


def holding_text(world: World, held: int) -> str:
    names = [item_name(world, cell) for cell in world.items.taken(held)]
    return tr("taken: {items}", items=", ".join(names)) if names else tr("nothing taken")


def place_name(cell: Position) -> str:
    return tr("row {row}, column {column}", row=cell[0] + 1, column=cell[1] + 1)


def with_places(message: str) -> str:
    """The engine's messages give cells as files do, from 0. The grid is labelled from 1."""
    return re.sub(r"\[(\d+), (\d+)\]", lambda found: f"({place_name((int(found[1]), int(found[2])))})", message)


def counts_text(moment: Moment) -> str:
    counts = moment.counts
    if moment.algorithm.axis == "steps":
        return tr("step {steps:,} · episode {episodes:,}", steps=counts["steps"], episodes=counts["episodes"])
    if "iterations" in moment.more_counts:
        return tr("sweep {sweeps:,} · iteration {iterations:,}", sweeps=counts["sweeps"], **moment.more_counts)
    return tr("sweep {sweeps:,}", sweeps=counts["sweeps"])


def rules_summary(world: World) -> str:
    """What makes one map give different numbers in different books."""
    rules, rewards = world.rules, world.rewards
    parts = [f"γ = {number(world.gamma, 6)}", symbols(rules.moves)]
    named = rules.named_actions
    parts.append(symbols(named) if len(symbols(named)) <= 30 else tr("{count} named actions", count=len(named)))
    if world.is_all_outcomes and rules.moves:
        return _joined([*parts, tr("own outcomes")])
    parts.append(tr("goal ends") if rules.goal_ends else tr("goal goes on"))
    parts.append(tr("paid on entering") if rules.reward_on == "enter" else tr("paid on leaving"))
    if rules.slip:
        parts.append(tr("slip {slip} {way}", slip=number(rules.slip, 3), way=tr(SLIP_NAMES[rules.slip_to])))
    paid = {tr("step"): rewards.floor or None, tr("edge"): rewards.boundary, tr("wall"): rewards.wall}
    parts += [f"{name} {number(reward, signed=True)}" for name, reward in paid.items() if reward is not None]
    parts += [tr("bumps add")] * rules.bump_adds + [tr("gusty")] * rules.gusty + [tr("joined edges")] * rules.wrap
    parts += [tr("the last coin ends")] * bool(world.items.ending)
    return _joined(parts)


def _joined(parts: list[str]) -> str:
    return " · ".join(part.replace(" ", "\N{NO-BREAK SPACE}") for part in parts if part)
