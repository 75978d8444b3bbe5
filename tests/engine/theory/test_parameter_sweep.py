"""Where the optimal policy changes as one parameter moves."""

from itertools import pairwise

import numpy as np
import pytest

from engine.errors import InputError
from engine.exact.solver import solve
from engine.mdp.compiler import compile_world
from engine.theory.parameter_sweep import sweep_parameter, with_parameter
from engine.world import edits
from tests.engine.worlds import make, random_world

RUSSELL_NORVIG = make(["...G", ".#.H", "S..."], 1, reward_on="leave", slip=0.2, floor=-0.04)
THRESHOLDS = [-1.6497, -1.5643, -0.7311, -0.4526, -0.0850, -0.0448, -0.0274, -0.0221]


@pytest.mark.parametrize("high", [-1e-4, 0.0])
def test_russell_and_norvigs_thresholds(high):
    sweep = sweep_parameter(RUSSELL_NORVIG, "floor", -2, high)
    assert sweep.changes.round(4).tolist() == THRESHOLDS
    assert sweep.complete
    assert (sweep.xs[0], sweep.xs[-1]) == (-2, high)
    assert np.interp(-0.04, sweep.xs, sweep.start_values) == pytest.approx(0.705, abs=5e-4)


def test_a_paying_floor_is_a_change_and_worth_infinity():
    sweep = sweep_parameter(RUSSELL_NORVIG, "floor", -0.01, 0.013)
    np.testing.assert_allclose(sweep.changes, [0], atol=1e-6)
    assert np.array_equal(sweep.start_values == np.inf, sweep.xs > 0)


def test_patience_turns_to_the_larger_goal():
    world = edits.paint(make(["GS.G"]), "reward", np.array([[False, False, False, True]]), 4.0)
    sweep = sweep_parameter(world, "gamma", 0, 0.99)
    np.testing.assert_allclose(sweep.changes, [0.25], atol=1e-6)
    np.testing.assert_allclose(sweep.start_values, np.maximum(1, 4 * sweep.xs), atol=1e-9)


@pytest.mark.parametrize(("name", "low", "high"), [("gamma", 0.05, 0.95), ("slip", 0, 1), ("floor", -2, 1)])
def test_one_policy_is_optimal_throughout_each_range_and_none_across_a_change(name, low, high):
    for seed in range(8):
        world = random_world(seed, 4, 0.9)
        sweep = sweep_parameter(world, name, low, high)
        edges, shared = [low, *sweep.changes, high], []
        for begin, end in pairwise(edges):
            inside = np.linspace(begin + 1e-6, end - 1e-6, 9)
            solutions = [solve(compile_world(with_parameter(world, name, x))) for x in inside]
            shared.append(np.all([each.best[each.mdp.model.acting] for each in solutions], axis=0))
            assert shared[-1].any(axis=1).all(), seed
            assert len(shared) == 1 or not (shared[-1] & shared[-2]).any(axis=1).all(), seed


def test_a_sweep_that_runs_out_of_work_says_so(monkeypatch):
    monkeypatch.setattr("engine.theory.parameter_sweep._WORK", 100_000)
    sweep = sweep_parameter(RUSSELL_NORVIG, "floor", -2, 0)
    assert not sweep.complete
    assert set(sweep.changes.round(4).tolist()) < set(THRESHOLDS)


@pytest.mark.parametrize(
    ("name", "low", "high"),
    [("wind", 0, 1), ("gamma", 0, 1.5), ("slip", 0.5, 0.5), ("floor", 1, -1), ("goal", np.nan, 1), ("hole", 0, np.inf)],
)
def test_a_bad_range_is_refused_by_name(name, low, high):
    with pytest.raises(InputError, match=name):
        sweep_parameter(RUSSELL_NORVIG, name, low, high)
