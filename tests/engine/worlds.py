"""Worlds for tests."""

import numpy as np

from engine.world import edits
from engine.world.layers import policy_code, wind_code
from engine.world.rules import ACTIONS, Rewards, Rules, Teleport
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

    actions = pick(
        ACTIONS[:4], (*ACTIONS[:4], "stay"), tuple(ACTIONS[i] for i in random.permutation(9)[: pick(1, 3, 9)])
    )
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
