"""Right answers pass, wrong ones do not, and the usual mistakes are named."""

from dataclasses import replace

import numpy as np
import pytest

from engine.exact.solver import solve
from engine.files.examples import example
from engine.files.tables import table_csv, table_latex
from engine.mdp.compiler import compile_world
from engine.world.edits import paint, with_rules
from tests.engine.homework.answers import AIMA, AIMA_PRINTED, ZHAO, ZHAO_PRINTED, check, iterate, written
from tests.engine.worlds import make, random_world

V, Q = iterate(ZHAO)
LAKE = example("gym-frozenlake-4x4-slippery-g0.99").world
SUTTON = example("sb-fig4.1").world
WIDE = make(["S..X", ".#..", "H..G"], floor=-0.1)


def test_the_books_tables_are_right():
    assert check(ZHAO, str(ZHAO_PRINTED)).is_right
    assert check(AIMA, AIMA_PRINTED).is_right
    # Sutton & Barto, Fig. 4.1, which prints -1.75 as -1.7.
    assert check(SUTTON, "0 -1.7 -2 -2\n-1.7 -2 -2 -2\n-2 -2 -2 -1.7\n-2 -2 -1.7 0", painted=True, sweeps=2).is_right
    assert check(SUTTON, "0 -14 -20 -22\n-14 -18 -20 -20\n-20 -20 -18 -14\n-22 -20 -14 0", painted=True).is_right
    # Zhao, Table 4.2: q₀, for the 2×2 world.
    q = "-1 -1 0 -1 0\n-1 -1 1 0 -1\n0 1 -1 -1 0\n-1 -1 -1 0 1"
    assert check(example("zhao-fig4.2").world, q, sweeps=0).is_right


@pytest.mark.parametrize("world", [ZHAO, AIMA, LAKE, SUTTON], ids=["Zhao", "AIMA", "lake", "Sutton"])
@pytest.mark.parametrize("threshold", [1e-3, 1e-4])
@pytest.mark.parametrize("in_place", [False, True])
@pytest.mark.parametrize("painted", [False, True])
def test_an_ordinary_threshold_is_allowed_for(world, threshold, in_place, painted):
    for table in iterate(world, threshold, in_place=in_place, painted=painted):
        for form in ("{!r}", "{:.2f}", "{:.3g}"):
            assert check(world, written(table, form), painted=painted).is_right


def test_an_iteration_may_start_from_other_values():
    world = make([".#.G"])  # Nothing pays in the first cell, so its start fades only by γ.
    assert check(world, written(iterate(world, 1e-3, start=1.0)[0])).is_right
    assert not check(world, written(iterate(world, 1e-2, start=1.0)[0])).is_right
    assert not check(make(["S....G"], gamma=0.999), written([1, 1, 1, 1, 1, 0]), "v").is_right


@pytest.mark.parametrize("seed", range(30))
def test_exported_tables_are_right_in_any_world(seed):
    world = random_world(seed, gamma=1 if seed % 3 == 0 else None)
    exact = solve(compile_world(world))
    chosen = exact.policy[:, None] == np.arange(len(world.rules.actions))
    for kind, table in (("v", exact.values), ("q", exact.q), ("policy", exact.best), ("policy", chosen)):
        for text in (table_csv(world, table, kind), table_latex(world, table, kind)):
            assert check(world, text, kind).is_right


@pytest.mark.parametrize("seed", range(40))
def test_one_wrong_cell_is_found_in_any_world(seed):
    world = random_world(seed)
    values, q = iterate(world, 1e-4)
    assert check(world, written(values), "v").is_right and check(world, written(q), "q").is_right
    cell = world.position(np.random.default_rng(seed).choice(np.flatnonzero(world.is_state)))
    values[cell] += 0.08
    verdict = check(world, written(values), "v")
    assert np.argwhere(verdict.wrong).tolist() == [list(cell)] and verdict.world.position(verdict.worst) == cell
    assert verdict.largest_error == pytest.approx(0.08, abs=0.004)


def test_an_error_that_no_threshold_leaves_is_wrong_however_small():
    for world, error in ((ZHAO, 0.005), (LAKE, 0.005), (SUTTON, 0.005)):
        values = iterate(world)[0]
        values[0, 1] -= error
        assert np.argwhere(check(world, written(values)).wrong).tolist() == [[0, 1]]


def test_few_digits_do_not_excuse_a_wrong_table():
    assert not check(replace(LAKE, gamma=0.5), written(np.zeros((4, 4)), "{:.0f}")).is_right
    assert not check(make(["S.G"], goal=0.0005), "0.0,0.0,0.0").is_right
    assert not check(example("zhao-fig2.5").world, "9 10\n10 10", painted=True).is_right  # 8.5
    assert check(ZHAO, str(ZHAO_PRINTED).replace("5.6", "5.7")).wrong.sum() == 1
    assert check(ZHAO, written(V).replace("6.480000", "6")).wrong.sum() == 3
    assert check(ZHAO, written(V).replace("6.480000", "6.5")).is_right
    assert "too few digits" in check(LAKE, written(iterate(LAKE)[0], "{:.0f}"), "v").notes[0]


def test_a_tolerance_replaces_both_allowances():
    assert check(ZHAO, written(V + 0.3), tolerance=0.3).is_right
    assert not check(ZHAO, written(V + 0.3), tolerance=0.29).is_right
    assert not check(ZHAO, str(ZHAO_PRINTED), tolerance=0.01).is_right


def test_a_missing_value_is_wrong_unless_the_cell_ends_the_episode():
    verdict = check(make(["S..G"]), "0.81,,1,G")
    assert [(each.position, each.given, each.expected) for each in verdict.differences()] == [
        ((0, 1), "nothing", "0.9")
    ]


def test_values_that_do_not_settle():
    world = make([".#.G"], gamma=1, floor=-1)
    assert check(world, "-inf # 1 0").is_right
    verdict = check(world, "-1000 # 1 0")
    assert verdict.wrong.tolist() == [[True, False, False, False]] and "-∞" in verdict.notes[0]


def test_any_tied_action_is_right():
    world = make(["..", ".G"])
    for first in ("→", "↓", "→↓", "down/right", "RD"):
        assert check(world, f"{first} ↓\n→ G").is_right
    verdict = check(world, "→← ↓\n→ G")
    assert verdict.differences() == [(0, (0, 0), None, "→←", "→↓")]
    assert verdict.largest_error == pytest.approx(0.09)
    assert check(world, "→← ↓\n→ G", tolerance=0.1).is_right


def test_ties_that_never_arrive_are_not_optimal():
    world = make(["S.G"], gamma=1)
    assert check(world, "→ → G").is_right
    verdict = check(world, "↑ → G")
    assert verdict.wrong.tolist() == [[True, False, False]] and "loop" in verdict.mistakes[0]


def test_the_greedy_policy_of_q():
    assert check(ZHAO, written(Q)).greedy == "optimal"
    shifted = check(ZHAO, written(Q + 1))
    assert not shifted.is_right and shifted.greedy == "optimal"
    assert check(ZHAO, written(Q, "{:.0f}")).greedy == "tied"
    assert check(ZHAO, written(-Q)).greedy == "not optimal"


MISTAKES = [
    (ZHAO, V.T, {}, "transposed"),
    (WIDE, iterate(WIDE)[0].T, {}, "transposed"),
    (WIDE, iterate(WIDE)[0].T.ravel(), {}, "transposed"),
    (WIDE, iterate(WIDE)[0].T[WIDE.is_state.T], {}, "transposed"),
    (ZHAO, Q.T, {}, "transposed"),
    (AIMA, iterate(AIMA)[0][::-1], {}, "upside down"),
    (ZHAO, iterate(replace(ZHAO, gamma=0.95))[0], {}, "γ = 0.95."),
    (ZHAO, iterate(replace(ZHAO, gamma=0.73))[0], {}, "γ = 0.73."),
    (LAKE, iterate(replace(LAKE, gamma=0.85), 1e-3)[1], {}, "γ = 0.85."),
    (ZHAO, iterate(replace(ZHAO, gamma=0.7), sweeps=3)[0], {"sweeps": 3}, "γ = 0.7."),
    (ZHAO, Q[:, [2, 1, 0, 3, 4]], {}, "right as down, right, up, left, stay"),
    (LAKE, iterate(with_rules(LAKE, actions=("up", "right", "down", "left")))[1], {}, "as up, right, down, left."),
    (ZHAO, Q[:, [1, 2, 3, 0, 4]].argmax(axis=1), {"kind": "policy"}, "as right, down, left, up, stay"),
    (ZHAO, iterate(ZHAO, sweeps=3, in_place=True)[0], {"sweeps": 3}, "in-place sweeps"),
    (ZHAO, iterate(ZHAO, sweeps=4)[0], {"sweeps": 3}, "sweep 4 of value iteration instead"),
    (ZHAO, iterate(ZHAO, sweeps=20)[0], {}, "stopped early: it matches sweep 20 of value iteration."),
    (ZHAO, iterate(ZHAO, 0.01)[0], {}, "stopped early"),
    (ZHAO, iterate(ZHAO, sweeps=20)[1], {}, "stopped early"),
    (LAKE, iterate(LAKE, sweeps=30, in_place=True)[0], {}, "sweep 30 of value iteration, in place"),
    (SUTTON, iterate(SUTTON, sweeps=10, painted=True)[0], {"painted": True}, "sweep 10 of policy evaluation"),
    (ZHAO, iterate(with_rules(ZHAO, reward_on="leave"))[0], {}, "reward paid on leaving"),
    (AIMA, iterate(with_rules(AIMA, reward_on="enter"))[0], {}, "reward paid on entering"),
    (ZHAO, iterate(with_rules(ZHAO, goal_ends=True))[0], {}, "a goal that ends the episode"),
    (WIDE, iterate(with_rules(WIDE, goal_ends=False), 1e-4)[0], {}, "a goal that does not end"),
    (LAKE, iterate(with_rules(LAKE, slip=0.0))[0], {}, "never slip"),
    (paint(ZHAO, "slip", (0, 0), 0.5), iterate(ZHAO)[0], {}, "never slip"),
    (WIDE, iterate(WIDE)[0] + WIDE.is_goal, {}, "Only cells that end the episode"),
    (SUTTON, iterate(SUTTON, painted=True)[0], {}, "uniformly random"),
    (SUTTON, iterate(SUTTON)[0], {"painted": True}, "the optimum instead"),
]


@pytest.mark.parametrize(("world", "table", "question", "named"), MISTAKES, ids=[each[3] for each in MISTAKES])
def test_a_usual_mistake_is_named(world, table, question, named):
    verdict = check(world, written(table, "{:.4f}"), **question)
    assert not verdict.is_right
    assert len(verdict.mistakes) == 1 and named in verdict.mistakes[0]


@pytest.mark.parametrize("seed", range(10))
def test_no_mistake_is_named_for_a_slip_of_the_pen(seed):
    random = np.random.default_rng(seed)
    values, chosen = V.copy(), Q.argmax(axis=1)
    values.flat[random.integers(25)] += 0.5
    cell = random.integers(25)
    chosen[cell] = Q[cell].argmin()
    for verdict in (check(ZHAO, written(values, "{:.1f}")), check(ZHAO, str(chosen), "policy")):
        assert verdict.wrong.sum() == 1 and not verdict.mistakes
