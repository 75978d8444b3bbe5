"""Worlds for tests."""

import numpy as np

from engine.files.world_file import world_to_data
from engine.files.world_reading import world_from_data
from engine.world import edits
from engine.world.layers import policy_code, wind_code
from engine.world.rules import MOVES, Rewards, Rules, Teleport
from engine.world.world import World, cells_from_letters


def make(rows, gamma=0.9, **rules_and_rewards):
    """make(["S.G"], gamma=1, slip=0.2, floor=-1)"""
    rules = {key: rules_and_rewards.pop(key) for key in Rules.__struct_fields__ if key in rules_and_rewards}
    return World(cells_from_letters(rows), float(gamma), Rules(**rules), Rewards(**rules_and_rewards))


def random_world(seed, largest=5, gamma=None):
    """Uses every rule, cell and layer now and then. At least one cell begins an episode."""
    random = np.random.default_rng(seed)
    shape = tuple(random.integers(1, largest + 1, 2))
    cells = random.choice(7, shape, p=[0.55, 0.05, 0.1, 0.1, 0.1, 0.05, 0.05]).astype(np.uint8)
    cells.flat[random.integers(cells.size)] = random.integers(2)

    def pick(*options):
        return options[random.integers(len(options))]

    actions = pick(MOVES[:4], (*MOVES[:4], "stay"), tuple(MOVES[i] for i in random.permutation(9)[: pick(1, 3, 9)]))
    rules = Rules(
        actions,
        pick(True, True, False),
        pick("enter", "enter", "leave"),
        pick(0.0, 0.0, 0.2, 0.5, 1.0),
        pick("sideways", "other", "any"),
        pick(True, False),
        pick(True, False),
    )
    rewards = Rewards(
        pick(0.0, -0.04, -1.0), pick(1.0, 10.0), -1.0, pick(0.0, -1.0), -10.0, pick(None, -1.0), pick(None, -2.0)
    )
    world = World(cells, pick(0.0, 0.5, 0.9, 0.9, 0.97) if gamma is None else float(gamma), rules, rewards)
    paints = {
        "reward": pick(-2.0, 0.5),
        "noise": 1.5,
        "slip": 0.3,
        "wind": wind_code(pick(0, 1, 2, 3), pick(1, 2)),
        "policy": policy_code(pick({actions[0]: 1.0}, dict.fromkeys(actions[:2], 1 / len(actions[:2])))),
    }
    for layer, value in paints.items():
        if random.random() < 0.35:
            world = edits.paint(world, layer, random.random(shape) < 0.3, value)
    teleport = Teleport(*(world.position(random.integers(cells.size)) for _ in range(2)), pick(0.0, 2.0))
    return (
        edits.add_teleport(world, teleport) if random.random() < 0.3 and edits.teleport_fits(world, teleport) else world
    )


def rich_data(seed, largest=4, gamma=None):
    """A world file's keys: `random_world`, with fences, joined edges, items, A(s) and own outcomes now and then."""
    random = np.random.default_rng([seed, 1])
    data = world_to_data(random_world(seed, largest, gamma))
    grid = np.array([list(row) for row in data["map"]])
    rules, layers = data["rules"], data.setdefault("layers", {})
    cells = list(np.ndindex(grid.shape))

    def now_and_then(chance=0.5):
        return bool(random.random() < chance)

    def some(options, chance):
        return [each for each in options if now_and_then(chance)]

    def layer(value_at):
        return [[value_at((row, column)) for column in range(grid.shape[1])] for row in range(grid.shape[0])]

    teleported = [tuple(each["to"]) for each in data.get("teleports", [])]
    for cell in some([cell for cell in cells if grid[cell] == "."][1:], 0.5)[: 4 * now_and_then(0.7)]:
        grid[cell] = random.choice(list("$$K" if cell in teleported else "$$KDD"))
    data["map"] = ["".join(row) for row in grid]
    rules |= {"wrap": now_and_then(0.4), "coins_end": now_and_then(0.4)}
    data["rewards"] |= {"coin": float(random.choice([1, 3, -0.5])), "key": float(random.choice([0, 0.25]))}
    if now_and_then():
        layers["fence"] = layer(lambda _: "".join(some("^>v<", 0.15)) or None)

    never_acts = "#C" + ("H" + "G" * rules["goal_ends"]) * (rules["reward_on"] == "enter")
    acting = [cell for cell in cells if grid[cell] not in never_acts]
    targets = [None, *(list(cell) for cell in cells if grid[cell] not in "#CD")]
    moves, data["outcomes"] = rules["actions"], []
    for cell in acting if now_and_then(0.7) else ():
        for action in some([*moves, "exit", "Jump, far"], 0.2):
            chances = random.dirichlet(np.ones(random.integers(1, 4))).tolist()
            to = [[p, targets[random.integers(len(targets))], float(random.integers(-2, 2))] for p in chances]
            data["outcomes"].append({"from": list(cell), "action": action, "to": to})
    named = sorted({entry["action"] for entry in data["outcomes"]} - set(moves))
    rules["actions"] = [*named[:1], *moves, *named[1:]]
    if now_and_then():
        layers.pop("policy", None)
        always = moves[random.integers(len(moves))]
        layers["actions"] = layer(
            lambda _: [*{always: 0, **dict.fromkeys(some(rules["actions"], 0.4))}] if now_and_then() else None
        )
    return data


def rich_world(seed, largest=4, gamma=None):
    return world_from_data(rich_data(seed, largest, gamma)).world
