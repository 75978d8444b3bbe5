"""Edits of fences, items, A(s) and own outcomes."""

import numpy as np
import pytest
import scipy

import gridworld_studio as gs
from engine.files.opening import open_text
from engine.files.world_file import world_text
from engine.world import edits, fences, generators, pairs, shapes
from engine.world.edits import Area
from engine.world.layers import actions_code, policy_code
from engine.world.outcomes import Branch, with_probability
from engine.world.patch import Patch
from engine.world.rules import PRESETS
from engine.world.world import Cell
from tests.engine.worlds import random_world, rich_world


def random_edit(world, random):
    def pick(options):
        return list(options)[random.integers(len(options))]

    def cell():
        return tuple(random.integers(world.shape).tolist())

    area, action, other = Area.between(cell(), cell()), pick(world.rules.actions), rich_world(random.integers(99))
    return pick(
        [
            lambda: edits.paint(world, "map", area.slices, pick(Cell)),
            lambda: edits.paint(world, "actions", area.slices, actions_code([action, "stay"])),
            lambda: edits.paint(world, "policy", area.slices, policy_code({action: 1})),
            lambda: edits.fence(world, fences.around(edits.mask_of(world, area.slices)), pick([True, False])),
            lambda: edits.clear(world, area.slices),
            lambda: edits.resize(world, *random.integers(1, 6, 2)),
            lambda: edits.copy(world, area),
            lambda: edits.paste(world, other, cell()),
            lambda: edits.move(world, area, -area.top, -area.left),
            lambda: edits.with_preset(world, pick(PRESETS.values())),
            lambda: edits.with_rules(world, actions=world.rules.named_actions or ("up",)),
            lambda: edits.with_rules(world, coins_end=pick([True, False]), goal_ends=pick([True, False])),
            lambda: edits.with_new_map(world, other),
            lambda: pairs.switched(world, cell(), action, pick([True, False]), area),
            lambda: pairs.with_branches(world, cell(), action, pick([[], [Branch(1.0, cell(), 2.0)]])),
            lambda: pairs.with_new_action(world, cell(), pick(["EXIT", "wait"])),
        ]
    )()


@pytest.mark.parametrize("seed", range(30))
def test_every_edit_can_be_saved_opened_and_undone(seed):
    random, world, count = np.random.default_rng(seed), rich_world(seed), 0
    while count < 25:
        try:
            edited = random_edit(world, random)
        except gs.InputError:
            continue
        assert open_text(world_text(edited)).world == edited
        patch = Patch(world, edited)
        assert patch.applied(world) == edited and patch.reverted(edited) == world
        world, count = edited, count + 1


def test_a_world_without_the_new_keys_is_saved_without_them():
    for seed in range(20):
        text = world_text(random_world(seed))
        assert not any(f'"{key}"' in text for key in ("wrap", "coins_end", "coin", "key", "outcomes", "fence"))


def test_a_moved_or_pasted_piece_keeps_its_values():
    piece = gs.build("[['S', 'K', 'D', 5]]", layers={"fence": [["^v<", "^v", "^v", "^v>"]]}, rules={"slip": 0.2})
    piece = pairs.with_branches(piece, (0, 0), "up", [Branch(0.5, (0, 1), 1.0), Branch(0.5, None, 0.0)])
    expected = gs.solve(piece).start_value
    pasted = edits.paste(gs.build(["." * 6] * 3, rules={"slip": 0.2, "reward_on": "leave"}), piece, (1, 1))
    moved = edits.move(pasted, Area(1, 1, 2, 5), 1, 1)
    for world in (pasted, moved, edits.resize(moved, 7, 9), edits.copy(moved, Area(2, 2, 3, 6))):
        assert gs.solve(world).start_value == pytest.approx(expected)
    assert not moved.fenced_sides[0].any() and edits.clear(moved, (slice(2, 3), slice(2, 6))).layers == {}


@pytest.mark.parametrize("shape", [(1, 1), (1, 6), (6, 1), (7, 9)])
def test_a_thin_maze_is_a_tree(shape):
    mdp = gs.compile(gs.change(generators.fenced_maze(*shape, seed=3), rules={"goal_ends": False}))
    links = np.zeros((mdp.space.end,) * 2, bool)
    for state, action in np.ndindex(mdp.space.end, 4):
        links[state, mdp.outcomes(state, action)[0].next] = True
    assert scipy.sparse.csgraph.connected_components(links)[0] == 1 and np.triu(links, 1).sum() == len(links) - 1


def test_a_fill_stops_at_a_fence():
    world = gs.build(["...", "..."], layers={"fence": [[">", None, None], [None, "<", None]]})
    assert shapes.flood(world, "map", (0, 0)).tolist() == [[True, False, False]] * 2


@pytest.mark.parametrize(
    ("index", "typed", "expected"),
    [
        (0, 0.4, [0.4, 0.3, 0.3]),
        (1, 0.15, [0.8, 0.15, 0.05]),
        (2, 0.05, [0.8, 0.1, 0.05, 0.05]),
        (2, 0.55, [0.4, 0.05, 0.55]),
        (1, 0, [0.8, 0.2]),
        (0, 1, [1]),
    ],
)
def test_a_typed_probability_leaves_the_rest_to_the_rows_below(index, typed, expected):
    branches = [Branch(chance, None, 0.0) for chance in (0.8, 0.1, 0.1)]
    assert [each.probability for each in with_probability(branches, index, typed, (0, 0))] == pytest.approx(expected)
