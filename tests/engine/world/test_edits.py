"""Edits, patches, tool shapes, generators and the drawn path."""

from itertools import pairwise

import numpy as np
import pytest
import scipy.ndimage

from engine.errors import InputError
from engine.exact.solver import solve
from engine.files.opening import open_text
from engine.files.world_file import world_text
from engine.mdp.compiler import compile_world
from engine.mdp.path import likely_path
from engine.world import edits, generators, shapes
from engine.world.edits import Area
from engine.world.layers import policy_code, wind_code
from engine.world.patch import Patch
from engine.world.rules import MOVES, PRESETS, Teleport
from engine.world.world import Cell, World
from tests.engine.worlds import make, random_world


def random_edit(world, random):
    def cell():
        return tuple(map(int, random.integers(world.shape)))

    area, offset = Area.between(cell(), cell()), random.integers(-3, 4, 2).tolist()
    teleport = Teleport(cell(), cell(), 1.0)
    layer, value = [("reward", 2.0), ("wind", wind_code(1, 2)), ("policy", policy_code({"stay": 1}))][
        random.integers(3)
    ]
    choices = [
        lambda: edits.paint(world, "map", shapes.line(cell(), cell(), world.shape), random.integers(7)),
        lambda: edits.paint(world, layer, shapes.flood(world, layer, cell()), value),
        lambda: edits.paint(world, layer, area.slices, np.nan),
        lambda: edits.clear(world, area.slices),
        lambda: edits.add_teleport(world, teleport) if edits.teleport_fits(world, teleport) else world,
        lambda: edits.move(world, area, *offset),
        lambda: edits.paste(world, edits.copy(world, area), offset),
        lambda: edits.paste(world, random_world(random.integers(99)), offset),
        lambda: edits.resize(world, *random.integers(1, 7, 2).tolist()),
        lambda: edits.with_rules(world, actions=MOVES[random.integers(9) :], goal_ends=not world.rules.goal_ends),
        lambda: edits.with_preset(world, list(PRESETS.values())[random.integers(len(PRESETS))]),
        lambda: edits.affine_rewards(world, 1.5, -1.0),
    ]
    return choices[random.integers(len(choices))]()


@pytest.mark.parametrize("seed", range(40))
def test_every_edit_gives_a_world_that_saves_and_undoes(seed):
    random, worlds = np.random.default_rng(seed), [random_world(seed)]
    for _ in range(40):
        worlds.append(random_edit(worlds[-1], random))
        assert open_text(world_text(worlds[-1])).world == worlds[-1]
    patches, world = list(map(Patch, worlds, worlds[1:], strict=False)), worlds[-1]
    for patch, earlier in zip(patches[::-1], worlds[-2::-1], strict=True):
        assert (world := patch.reverted(world)) == earlier
    for patch, later in zip(patches, worlds[1:], strict=True):
        assert (world := patch.applied(world)) == later


def test_a_patch_costs_what_it_changes_and_keeps():
    large = World(generators.empty(1000, 1000))
    assert Patch(large, edits.paint(large, "reward", (5, 5), 0.0)).nbytes < 2000
    assert Patch(large, edits.resize(large, 999, 1000)).nbytes >= 1_999_000


def test_edits_remove_what_they_make_invalid():
    world = edits.add_teleport(make(["S.G"], goal_ends=False), Teleport((0, 2), (0, 0)))
    world = edits.paint(world, "policy", (0, 1), policy_code({"up": 1}))
    assert not edits.paint(world, "map", (0, 0), Cell.WALL).teleports
    assert not edits.with_rules(world, goal_ends=True).teleports
    assert not edits.resize(world, 1, 2).teleports and edits.resize(world, 2, 3).teleports == world.teleports
    assert not edits.with_rules(world, actions=("left", "right")).layers
    with pytest.raises(InputError):
        edits.add_teleport(make(["SG"]), Teleport((0, 1), (0, 0)))
    with pytest.raises(InputError, match="1000"):
        edits.resize(world, 1001, 1)


def test_moving_takes_paint_and_teleports_along():
    world = edits.add_teleport(edits.paint(make(["SX..", "...G"]), "reward", (0, 1), 0.0), Teleport((0, 0), (1, 0)))
    moved = edits.move(world, Area(0, 0, 1, 2), 0, 1)
    assert moved.letters() == [".SX.", "...G"] and moved.teleports == (Teleport((0, 1), (1, 0)),)
    assert np.argwhere(moved.layers["reward"] == 0).tolist() == [[0, 2]]
    assert edits.move(moved, Area(0, 1, 1, 3), 0, -1) == world == edits.move(world, edits.whole(world), 0, 0)
    assert edits.paste(world, make(["##", "#H"]), (-1, -1)).letters() == ["HX..", "...G"]


def test_affine_rewards_change_each_step_once():
    for seed in range(150):
        world = random_world(seed)
        before, after = compile_world(world).model, compile_world(edits.affine_rewards(world, 2.5, -3.0)).model
        np.testing.assert_allclose(after.reward, 2.5 * before.reward - 3, atol=1e-12, err_msg=str(seed))


def test_a_line_has_no_gaps_and_stays_straight():
    for start, end in np.random.default_rng(0).integers(20, size=(200, 2, 2)):
        cells = np.transpose(shapes.line(start, end, (20, 20)))
        assert (cells[0] == start).all() and (cells[-1] == end).all()
        assert (abs(np.diff(cells, axis=0)).sum(axis=1) == 1).all()
        down, right = end - start
        assert abs((cells - start) @ [right, -down]).max() <= (abs(down) + abs(right)) / 2
    assert shapes.line((0, -5), (0, 9), (1, 3))[1].tolist() == [0, 1, 2]


def test_fill_stops_at_other_cells_other_paint_and_corners():
    world = edits.paint(make([".#.", "#..", "..."]), "reward", (2, 2), 0.0)
    assert [shapes.flood(world, *at).sum() for at in (("map", (0, 0)), ("map", (1, 1)), ("reward", (1, 1)))] == [
        1,
        6,
        5,
    ]


@pytest.mark.parametrize("generate", [generators.maze, generators.rooms, generators.obstacles])
def test_generated_maps_are_connected_and_seeded(generate):
    for rows, columns in np.ndindex(14, 14):
        cells = generate(rows + 1, columns + 1, rows * columns)
        assert cells.shape == (rows + 1, columns + 1) and cells[0, 0] == Cell.START
        assert (cells == Cell.GOAL).sum() == (cells.size > 1), cells.shape
        assert scipy.ndimage.label(cells != Cell.WALL)[1] == 1
    assert np.array_equal(generate(21, 21, 1), generate(21, 21, 1))
    assert not np.array_equal(generate(21, 21, 1), generate(21, 21, 2))


def path_of(world):
    solution = solve(compile_world(world))
    return likely_path(solution.mdp, solution.policy, solution.values, solution.mdp.model.starts[0]).tolist()


def test_the_path_ends_at_a_goal_an_ending_or_a_loop():
    assert path_of(make(["S#G", "..."])) == [0, 3, 4, 5, 2]
    assert path_of(make(["S.G."], goal_ends=False)) == path_of(make(["S.G"], reward_on="leave")) == [0, 1, 2]
    assert path_of(make(["S.H"], floor=-1, reward_on="leave")) == [0, 1, 2]
    assert path_of(make(["S#G"])) == [0]


def test_the_path_follows_slips_where_the_policy_counts_on_them():
    path = path_of(make(["S...", ".H.H", "...H", "H..G"], gamma=0.99, slip=2 / 3, hole=0))
    assert path[-1] == 15 and len(set(path)) == len(path)


def test_every_step_of_a_path_can_happen():
    for seed in range(150):
        solution = solve(compile_world(random_world(seed)))
        path = path_of(solution.mdp.world)
        for cell, following in pairwise(path):
            assert following in [outcome.next for outcome in solution.mdp.outcomes(cell, solution.policy[cell])]
