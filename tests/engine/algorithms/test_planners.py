"""The planners against the exact solver, and the traps at γ = 1."""

from dataclasses import replace

import numpy as np
import pytest

import engine
from engine.algorithms.core.records import Finish
from engine.algorithms.planning.batches import SECTION
from engine.errors import Cancelled
from engine.exact.solver import evaluate, solve
from engine.files.examples import example
from engine.mdp.bellman import action_values
from engine.mdp.compiler import compile_world
from engine.mdp.path import likely_path
from engine.runs.outcome import Result
from engine.runs.run import Run
from engine.world import edits, generators
from engine.world.layers import policy_code
from engine.world.rules import OFFSETS, Rules
from engine.world.world import Cell, World
from tests.engine.worlds import make, random_world

OPTIMISERS = [
    ("value-iteration", {}),
    ("value-iteration", {"in_place": True, "initial_value": 3, "initial_spread": 5}),
    ("policy-iteration", {}),
    ("policy-iteration", {"evaluation": "solve", "first_policy": "random"}),
    ("truncated-policy-iteration", {"m": 2, "first_policy": "painted", "in_place": True}),
]
LAKE = edits.changed(example("gym-frozenlake-4x4-plain-g0.99").world, gamma=1.0)


def finished(world, name, settings=None):
    run = world if isinstance(world, Run) else Run(world, name, settings)
    run.advance_until(run.usual_end()._replace(ticks=50_000_000))
    assert run.finish != Finish.NOT_YET
    return Result.of_run(run)


def earned(result):
    return evaluate(result.mdp, np.eye(result.mdp.model.actions)[result.policy]).values


def test_probabilities_sum_to_one():
    for seed in range(200):
        model = compile_world(random_world(seed)).model
        sums = np.diff(np.append(0, model.probability.cumsum())[model.first])
        np.testing.assert_allclose(sums, np.repeat(model.can_act, model.actions), atol=1e-12)
        assert (model.probability > 0).all()


@pytest.mark.parametrize(("name", "settings"), [*OPTIMISERS, ("policy-evaluation", {})])
def test_planners_agree_with_the_exact_solver(name, settings):
    for seed in range(80):
        mdp = compile_world(random_world(seed))
        exact = evaluate(mdp, mdp.given_policy()) if name == "policy-evaluation" else solve(mdp)
        result = finished(mdp, name, settings)
        assert result.status == "converged", seed
        assert abs(result.values - exact.values).max() <= 1e-6 + exact.error_bound, seed


@pytest.mark.parametrize(("name", "settings"), OPTIMISERS)
def test_at_gamma_1_a_planner_is_right_or_says_that_it_is_not(name, settings):
    statuses = set()
    for seed in range(60):
        mdp = compile_world(random_world(seed, gamma=1))
        result, exact = finished(mdp, name, settings), solve(mdp)
        statuses.add(result.status)
        if result.status == "converged":
            np.testing.assert_allclose(result.values, exact.values, atol=2e-6)
            np.testing.assert_allclose(earned(result), exact.values, atol=2e-6)
        else:
            assert result.message, seed
            assert (result.status == "unbounded") == (exact.status == "unbounded"), seed
    assert {"converged", "unbounded"} <= statuses


def test_one_evaluation_sweep_is_value_iteration():
    for seed in range(20):
        mdp = compile_world(random_world(seed))
        runs = Run(mdp, "value-iteration"), Run(mdp, "truncated-policy-iteration", {"m": 1, "first_policy": "greedy"})
        for run in runs:
            run.advance("sweeps", 6)
        np.testing.assert_allclose(runs[0].tables().values, runs[1].tables().values, atol=1e-6)


def test_policy_iteration_on_a_wrong_fixed_point_says_so():
    world = edits.paint(make(["S.H"], gamma=1), "policy", np.s_[:, :], policy_code({"right": 1.0}))
    result = finished(world, "policy-iteration")
    assert (result.status, result.values[0]) == ("limit", -1) and "exact value is 0" in result.message


@pytest.mark.parametrize("name", ["value-iteration", "policy-iteration", "truncated-policy-iteration"])
def test_at_gamma_1_an_edit_does_not_keep_the_old_values(name):
    run = Run(LAKE, name)
    assert finished(run, name).values[0] == pytest.approx(1)
    run.change(edits.with_rewards(LAKE, goal=0.5), run.task.settings, 0)
    result = finished(run, name)
    assert (result.status, result.values[0]) == ("converged", pytest.approx(0.5))


@pytest.mark.parametrize("evaluation", ["iteration", "solve"])
def test_a_first_policy_that_never_ends(evaluation):
    world = edits.paint(make(["S..G"], gamma=1, floor=-1, goal=-1), "policy", np.s_[:, :], policy_code({"left": 1.0}))
    result = finished(world, "policy-iteration", {"evaluation": evaluation})
    assert (result.status, result.values[:3].tolist()) == ("converged", pytest.approx([-3, -2, -1]))


def test_where_every_safe_action_ties_the_policy_and_the_path_reach_the_goal():
    result = finished(LAKE, "value-iteration")
    path = likely_path(result.mdp, result.policy, result.values, 0)
    assert earned(result)[0] == pytest.approx(1) and (len(path), path[-1]) == (7, 15)


@pytest.mark.parametrize("seed", range(12))
def test_a_large_worlds_sweeps_are_the_plain_ones_to_the_last_bit(seed, monkeypatch):
    small = random_world(seed, gamma=0.9)
    times = 1 + int((2.5 * SECTION / small.can_act.sum()) ** 0.5)
    layers = {name: np.tile(grid, (times, times)) for name, grid in small.layers.items()}
    mdp = compile_world(edits.changed(small, cells=np.tile(small.cells, (times, times)), layers=layers))
    run, plain = (Run(mdp, "value-iteration", {"initial_spread": 1}) for _ in range(2))
    first = run.tables().values
    run.advance("sweeps")
    assert np.array_equal(run.tables().values, action_values(mdp.model, first).max(axis=1))

    for ticks in (SECTION + 1, SECTION, 5, 3 * SECTION, len(mdp.model.acting) - 1):
        run._slice_ticks = 10**6
        run.advance("ticks", ticks)
        with monkeypatch.context() as patch:
            patch.setattr("engine.algorithms.planning.value_iteration.LEAST_STATES", 10**9)
            plain.advance("ticks", run.count("ticks") - plain.count("ticks"))
        assert all(np.array_equal(ours, theirs) for ours, theirs in zip(run.state, plain.state, strict=True))
        assert run.algorithm.last_update(run.task, run.state).equation.value == pytest.approx(
            run.algorithm.last_update(run.task, run.state).record["new"]
        )


def steps_to_goal(world):
    """By a plain search, which no rounding can touch."""
    steps, edge = {}, {tuple(cell) for cell in np.argwhere(world.is_goal).tolist()}
    for distance in range(world.cells.size):
        steps |= dict.fromkeys(edge, distance)
        near = {(row + down, column + right) for row, column in edge for down, right in OFFSETS[:4]}
        edge = {cell for cell in near - steps.keys() if world.contains(cell) and world.is_state[cell]}
    return steps


@pytest.mark.parametrize("goal_ends", [True, False])
@pytest.mark.parametrize("in_place", [False, True])
@pytest.mark.parametrize("name", ["value-iteration", "policy-iteration", "truncated-policy-iteration"])
def test_converged_means_that_far_arrows_point_the_way(name, in_place, goal_ends):
    world = World(generators.maze(21, 21, 3), 0.5, Rules(goal_ends=goal_ends))
    result, steps = finished(world, name, {"in_place": in_place}), steps_to_goal(world)
    assert result.status == "converged" and max(steps.values()) > 40
    for (row, column), distance in steps.items():
        nearer = [steps.get((row + down, column + right)) == distance - 1 for down, right in OFFSETS[:4]]
        assert distance == 0 or result.best[world.index((row, column))].tolist() == nearer


@pytest.mark.parametrize("side", [40, 150])
def test_arrows_are_right_where_values_are_tiny(side):
    cells = np.random.default_rng(0).choice(np.uint8([Cell.FLOOR, Cell.HOLE]), (side, side), p=[0.95, 0.05])
    cells[-1, -1] = Cell.GOAL
    mdp = compile_world(World(cells, 0.8, Rules(slip=0.2)))
    values = np.zeros(mdp.rows)
    while not np.array_equal(values, values := action_values(mdp.model, values).max(axis=1)):
        pass
    q = action_values(mdp.model, values)
    is_worse = q < q.max(axis=1, keepdims=True) - 1e-8 * abs(q).max(axis=1, keepdims=True)
    for best in (solve(mdp).best, finished(mdp, "value-iteration").best):
        assert not (best & is_worse).any()


def test_a_run_that_is_cancelled_while_its_arrows_are_judged_goes_on():
    def cancel():
        raise Cancelled

    world = make(["S..", "..G"], gamma=0.5, goal_ends=False)
    run = Run(world, "value-iteration", checkpoint=cancel)
    run._slice_ticks = 10**6
    with pytest.raises(Cancelled):
        run.work_toward(run.usual_end())
    assert Result.of_run(run).status == "limit"
    run.task = replace(run.task, checkpoint=None)
    assert finished(run, "value-iteration").values.tolist() == finished(world, "value-iteration").values.tolist()


def test_a_threshold_stops_at_the_first_small_change_and_bounds_the_error():
    """In Zhao's Fig. 4.2, sweep k changes the values by 0.9^(k - 1)."""
    answer = engine.run(engine.example("zhao-fig4.2"), "value-iteration", threshold=0.01)
    assert (answer.status, answer.counts["sweeps"]) == ("limit", 45) and 0.9**44 < 0.01 < 0.9**43
    assert f"at most {10 - answer.values[1, 1]:.3g}" in answer.message


def test_policy_iteration_counts_its_iterations():
    """From "left", the way to the goal is found one cell an iteration, and one more finds nothing to change."""
    world = engine.build(["....G"], layers={"policy": [["left"] * 4 + [None]]})
    assert engine.run(world, "policy-iteration").counts["iterations"] == 5
