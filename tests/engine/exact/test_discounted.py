"""γ < 1, against policy iteration with dense or sparse linear solves, written here from the definitions."""

import numpy as np
import pytest
import scipy

from engine.errors import InputError
from engine.exact.solver import ACCURACY, evaluate, solve
from engine.mdp.compiler import compile_world
from engine.world import generators
from engine.world.rules import PRESETS, Rewards, Rules
from engine.world.world import Cell, World
from tests.engine.worlds import make, random_world


def matrices(mdp):
    """p(s'|s,a) with a row for each pair, and the mean rewards by pair."""
    model, shape = mdp.model, (mdp.rows * mdp.model.actions, mdp.rows)
    pairs = np.repeat(np.arange(shape[0]), np.diff(model.first))
    chances = scipy.sparse.csr_array((model.probability, (pairs, model.next)), shape)
    return chances, np.bincount(pairs, model.probability * model.reward, shape[0])


def earned(mdp, policy):
    chances, paid = matrices(mdp)
    pairs = np.arange(policy.size)
    choose = scipy.sparse.csr_array((policy.ravel(), (pairs // policy.shape[1], pairs)))
    matrix = scipy.sparse.eye_array(mdp.rows) - mdp.model.gamma * choose @ chances
    if mdp.rows < 200:
        return np.linalg.solve(matrix.toarray(), choose @ paid)
    return scipy.sparse.linalg.spsolve(matrix.tocsc(), choose @ paid)


def lookahead(mdp, values):
    chances, paid = matrices(mdp)
    return (paid + mdp.model.gamma * chances @ values).reshape(mdp.rows, -1)


def soft(mdp, choices, epsilon=0.0):
    return np.eye(mdp.model.actions)[choices] * (1 - epsilon) + epsilon / mdp.model.actions


def optimum(mdp, epsilon=0.0, first=0):
    choices, cells = np.zeros(mdp.rows, int) + first, np.arange(mdp.rows)
    for _ in range(100):
        values = earned(mdp, soft(mdp, choices, epsilon))
        q = lookahead(mdp, values)
        better = q.max(axis=1) > q[cells, choices] + 10 * rounding(values)
        if not better.any():
            return values
        choices = np.where(better, q.argmax(axis=1), choices)
    raise AssertionError("the reference did not settle")


def rounding(values):
    return 1e-14 * (1 + np.abs(values).max())


def assert_proven(solution, truth):
    assert (solution.status, solution.message) == ("converged", "")
    assert solution.error_bound <= ACCURACY
    # The reference rounds too.
    slack = rounding(truth) / (1 - solution.mdp.model.gamma)
    assert np.abs(solution.values - truth).max() <= solution.error_bound + slack


@pytest.mark.parametrize("gamma", [None, 0.999])
def test_random_worlds_have_the_optimal_values_and_a_policy_that_earns_them(gamma):
    for seed in range(120):
        mdp = compile_world(random_world(seed, 7, gamma))
        solution, truth = solve(mdp), optimum(mdp)
        assert_proven(solution, truth)
        np.testing.assert_allclose(solution.q, lookahead(mdp, truth), atol=1e-8, rtol=0)
        np.testing.assert_allclose(earned(mdp, soft(mdp, solution.policy)), truth, atol=1e-7, rtol=0)
        assert np.array_equal(solution.policy >= 0, mdp.model.can_act)


def test_random_policies_are_evaluated():
    for seed in range(120):
        mdp = compile_world(random_world(seed, 7))
        policy = np.random.default_rng(seed).dirichlet(np.full(mdp.model.actions, 0.3), mdp.rows)
        for each in (policy, mdp.given_policy()):
            solution, truth = evaluate(mdp, each), earned(mdp, each)
            assert_proven(solution, truth)
            np.testing.assert_allclose(solution.q, lookahead(mdp, truth), atol=1e-8, rtol=0)


@pytest.mark.parametrize("epsilon", [0.1, 0.5, 1.0])
def test_the_best_epsilon_greedy_policy(epsilon):
    for seed in range(50):
        mdp = compile_world(random_world(seed, 6))
        solution, truth = solve(mdp, epsilon), optimum(mdp, epsilon)
        assert_proven(solution, truth)
        np.testing.assert_allclose(earned(mdp, soft(mdp, solution.policy, epsilon)), truth, atol=1e-7, rtol=0)


def test_without_a_future_the_value_is_the_best_reward():
    for seed in range(40):
        mdp = compile_world(random_world(seed, gamma=0))
        best = matrices(mdp)[1].reshape(mdp.rows, -1).max(axis=1)
        np.testing.assert_allclose(solve(mdp).values, best, atol=1e-14, rtol=0)


def large_world(seed, side):
    random = np.random.default_rng(seed)
    cells = (generators.empty, generators.maze, generators.rooms, generators.obstacles)[seed % 4](side, side, seed)
    cells[-1, -1] = Cell.GOAL
    hazards = (random.random(cells.shape) < random.choice([0, 0.05])) & (cells == Cell.FLOOR)
    cells[hazards] = random.choice([Cell.FORBIDDEN, Cell.HOLE, Cell.GOAL], hazards.sum(), p=[0.8, 0.18, 0.02])
    actions = PRESETS[random.choice(["Zhao", "CS188"])].rules.actions
    rules = Rules(actions, bool(random.integers(2)), slip=float(random.choice([0, 0.2, 2 / 3])))
    rewards = Rewards(floor=float(random.choice([0, -0.04, -1])), boundary=[None, -1.0][random.integers(2)])
    return World(cells, float(random.choice([0.9, 0.99, 0.999])), rules, rewards)


@pytest.mark.parametrize("seed", range(12))
def test_the_bound_holds_where_iteration_stops_early(seed):
    mdp = compile_world(large_world(seed, 79 if seed % 4 == 1 else 61))
    solution = solve(mdp)
    truth = optimum(mdp, first=solution.policy)
    assert_proven(solution, truth)
    np.testing.assert_allclose(earned(mdp, soft(mdp, solution.policy)), truth, atol=ACCURACY, rtol=0)
    uniform = mdp.given_policy()
    assert_proven(evaluate(mdp, uniform), earned(mdp, uniform))


def arrives(mdp, policy):
    """Whether the policy's intended moves lead from the start to a goal."""
    model, cell = mdp.model, mdp.model.starts[0]
    for _ in range(mdp.rows):
        if mdp.world.is_goal.flat[cell]:
            return True
        cell = model.next[model.first[cell * model.actions + policy[cell]]]
    return False


@pytest.mark.parametrize("floor", [0.0, -1.0])
@pytest.mark.parametrize("slip", [0.0, 0.1])
@pytest.mark.parametrize("gamma", [0.01, 0.5, 0.9])
def test_the_policy_points_to_the_goal_where_values_cannot(gamma, slip, floor):
    for generate, shape in ((generators.maze, (151, 151)), (generators.obstacles, (1, 1000))):
        mdp = compile_world(World(generate(*shape, 0), gamma, Rules(slip=slip), Rewards(floor=floor)))
        assert arrives(mdp, solve(mdp).policy)


@pytest.mark.parametrize("side", [5, 20, 50])
@pytest.mark.parametrize("gamma", [0.9, 0.999])
def test_mirrored_actions_tie(side, gamma):
    mdp = compile_world(make(["." * side] * (side - 1) + ["." * (side - 1) + "G"], gamma, slip=0.2, floor=-0.04))
    best = mdp.space.grid(solve(mdp).best)
    assert np.array_equal(best[..., 1], best[..., 2].T)


def test_values_that_floating_point_cannot_prove_say_so():
    solution = solve(compile_world(make(["S..", "..G"], 0.999999, goal_ends=False, goal=1e9, slip=0.2)))
    assert solution.status == "limit"
    assert "only to within" in solution.message
    assert np.abs(solution.values - optimum(solution.mdp)).max() <= solution.error_bound


def test_a_world_with_nothing_to_do_is_worth_nothing():
    solution = solve(compile_world(make(["GH"])))
    assert (solution.values.tolist(), solution.policy.tolist()) == ([0, 0, 0], [-1, -1, -1])


@pytest.mark.parametrize("gamma", [0.99, 1.0])
def test_a_checkpoint_cancels(gamma):
    mdp = compile_world(World(generators.rooms(40, 40), gamma, Rules(slip=0.2), Rewards(floor=-1.0)))
    calls = []
    solve(mdp, checkpoint=lambda: calls.append(0))
    for last in (1, len(calls) // 2, len(calls)):
        with pytest.raises(IndexError, match="pop"):
            solve(mdp, checkpoint=calls[: last - 1].pop)


@pytest.mark.parametrize("row", [[0.5, 0, 0, 0], [1.5, -0.5, 0, 0], [np.nan, 1, 0, 0], [np.inf, 0, 0, 0]])
def test_a_bad_policy_is_refused_with_its_cell(row):
    mdp = compile_world(make(["S.G"]))
    policy = mdp.given_policy()
    policy[1] = row
    with pytest.raises(InputError, match=r"cell \[0, 1\]"):
        evaluate(mdp, policy)


def test_bad_arguments_are_refused():
    mdp = compile_world(make(["S.G"]))
    with pytest.raises(InputError, match="shape"):
        evaluate(mdp, np.ones((3, 1)))
    for epsilon in (-0.1, 1.1, np.nan):
        with pytest.raises(InputError, match="epsilon"):
            solve(mdp, epsilon)
