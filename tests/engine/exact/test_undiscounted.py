"""γ = 1, against every deterministic policy's partial sums, added up by matrix powers."""

import itertools

import numpy as np
import pytest

from engine.exact.policy import goalward_policy
from engine.exact.solver import evaluate, solve
from engine.mdp.compiler import compile_world
from engine.world.rules import MOVES, PRESETS, Rewards, Rules, Teleport
from engine.world.world import World, cells_from_letters

INF, NAN = np.inf, np.nan


def mdp_of(rows, rules=None, paid=None, teleports=(), **rewards):
    layers = {} if paid is None else {"reward": np.array(paid, float)}
    return compile_world(World(cells_from_letters(rows), 1.0, rules or Rules(), Rewards(**rewards), layers, teleports))


def dense(mdp):
    actions = mdp.model.actions
    chances, paid = np.zeros((mdp.rows, actions, mdp.rows)), np.zeros((mdp.rows, actions))
    for cell, action in itertools.product(range(mdp.rows), range(actions)):
        for chance, landing, reward in mdp.outcomes(cell, action):
            chances[cell, action, landing] += chance
            paid[cell, action] += chance * reward
    return chances, paid


def totals(mdp, policies):
    """Each policy's limit of expected partial sums, by cell. Periods up to 6 all divide 60."""
    chances, paid = dense(mdp)
    step, reward = np.einsum("psa,sat->pst", policies, chances), np.einsum("psa,sa->ps", policies, paid)[..., None]
    power, total = step, reward
    for _ in range(16):
        power, total = power @ power, total + power @ total
    sums, limit = [], 0
    for _ in range(60):
        sums.append(total[..., 0])
        limit = limit + power / 60
        power, total = power @ step, total + power @ reward
    # Seen from a recurrent cell, the gain is its own loop's.
    gains = (limit @ reward)[..., 0]
    up, down = (((limit > 1e-9) & (sign * gains > 1e-9)[:, None, :]).any(axis=2) for sign in (1, -1))
    return np.select([up & down, up, down, np.ptp(sums, axis=0) > 1e-7], [NAN, INF, -INF, NAN], sums[0])


def best_totals(mdp, epsilon=0.0):
    actions, acting = mdp.model.actions, mdp.model.acting
    choices = np.zeros((actions ** len(acting), mdp.rows), int)
    choices[:, acting] = list(itertools.product(range(actions), repeat=len(acting)))
    each = totals(mdp, np.eye(actions)[choices] * (1 - epsilon) + epsilon / actions)
    best = np.where(np.isnan(each), -1e300, each).max(axis=0)
    return np.where(best == -1e300, NAN, best)


def tiny_mdp(seed):
    random = np.random.default_rng(seed)
    shape = [(1, 3), (1, 4), (1, 5), (2, 2), (2, 3)][random.integers(5)]
    cells = random.choice(7, shape, p=[0.68, 0.04, 0.08, 0.08, 0.02, 0.07, 0.03]).astype(np.uint8)
    cells[0, 0] = 0
    moves = random.choice([0, 1, 2, 3, 8], random.integers(2, 4), replace=False, p=[0.15, 0.3, 0.15, 0.3, 0.1])
    rules = Rules(
        tuple(MOVES[move] for move in moves),
        goal_ends=bool(random.integers(2)),
        reward_on=["enter", "leave"][random.integers(2)],
        slip_to=["sideways", "other", "any"][random.integers(3)],
    )
    layers = {
        "reward": random.choice([-2.0, -1.0, -1.0, 0.0, 0.0, 1.0, 1.0], shape),
        "slip": random.choice([0.0, 0.0, 0.5, 1.0], shape) * random.integers(2),
    }
    rewards = Rewards(boundary=[None, -1.0, -3.0][random.integers(3)])
    return compile_world(World(cells, 1.0, rules, rewards, layers))


def followed(mdp, policy):
    return totals(mdp, np.eye(mdp.model.actions)[policy][None])[0]


def check_against_enumeration(seed):
    mdp = tiny_mdp(seed)
    solution, truth = solve(mdp), best_totals(mdp)
    np.testing.assert_allclose(solution.values, truth, atol=1e-8, err_msg=f"seed {seed}")
    assert solution.status == ("converged" if np.isfinite(truth).all() else "unbounded")
    assert bool(solution.message) == (solution.status != "converged")
    acting, defined = mdp.model.acting, ~np.isnan(truth)
    assert solution.best[acting, solution.policy[acting]].all()
    np.testing.assert_allclose(solution.q[acting, solution.policy[acting]], truth[acting], atol=1e-8)
    np.testing.assert_allclose(followed(mdp, solution.policy)[defined], truth[defined], atol=1e-8)

    uniform = np.full((mdp.rows, mdp.model.actions), 1 / mdp.model.actions)
    np.testing.assert_allclose(evaluate(mdp, uniform).values, totals(mdp, uniform[None])[0], atol=1e-8)
    if seed % 4 == 0:
        np.testing.assert_allclose(solve(mdp, 0.5).values, best_totals(mdp, 0.5), atol=1e-8)


@pytest.mark.parametrize("batch", range(4))
def test_tiny_worlds_agree_with_enumeration(batch):
    for seed in range(batch * 80, batch * 80 + 80):
        check_against_enumeration(seed)


def test_a_walled_off_cell_is_marked_and_the_rest_solved():
    solution = solve(mdp_of([".#..G"], floor=-1.0, goal=-1.0))
    assert solution.values.tolist() == [-INF, 0, -2, -1, 0, 0]
    assert solution.status == "unbounded"
    assert "-∞ at cell [0, 0]:" in solution.message


def test_a_free_loop_beats_a_hole():
    solution = solve(mdp_of(["S.H"]))
    assert solution.values.tolist() == [0, 0, 0, 0]
    assert solution.status == "converged"


def test_a_paying_loop_is_worth_infinity_and_the_policy_goes_there():
    mdp = mdp_of(["...G"], PRESETS["Zhao"].rules, boundary=-1.0)
    solution = solve(mdp)
    assert solution.values[:4].tolist() == [INF] * 4
    assert solution.policy.tolist() == [1, 1, 1, 4, -1]
    assert "+∞ at cell [0, 0] and 3 more" in solution.message


def test_a_cycle_of_plus_and_minus_one_is_undefined():
    solution = solve(mdp_of([".."], Rules(("right", "left")), [[1, -1]], boundary=-1.0))
    assert np.isnan(solution.values[:2]).all()
    assert "oscillates" in solution.message


def test_both_infinities_are_undefined():
    solution = solve(
        mdp_of(
            ["...."],
            Rules(("up",), slip=1.0),
            [[1, 0, 0, -1]],
            (Teleport((0, 0), (0, 0), 1.0), Teleport((0, 3), (0, 3), -1.0)),
        )
    )
    np.testing.assert_equal(solution.values[:4], [INF, NAN, NAN, -INF])
    assert "both" in solution.message


def test_a_random_walk_that_breaks_even_has_finite_values():
    mdp = mdp_of(["G....", ".....", "....X"], Rules(goal_ends=False))
    uniform = np.full((mdp.rows, 4), 0.25)
    solution = evaluate(mdp, uniform)
    assert solution.status == "converged"
    np.testing.assert_allclose(solution.values, totals(mdp, uniform[None])[0], atol=1e-8)


@pytest.mark.parametrize("slip", [0.0, 2 / 3])
def test_frozen_lake_ties_still_reach_the_goal(slip):
    mdp = mdp_of(["S...", ".H.H", "...H", "H..G"], Rules(slip=slip), hole=0.0)
    solution = solve(mdp)
    assert solution.values[0] == pytest.approx(14 / 17 if slip else 1, abs=1e-12)
    for policy in (solution.policy, goalward_policy(mdp, solution.q)):
        np.testing.assert_allclose(followed(mdp, policy), solution.values, atol=1e-9)


@pytest.mark.parametrize("floor", [0.0, -0.04])
def test_a_paying_loop_is_found_among_slips_and_hazards(floor):
    cells = np.random.default_rng(50).choice(np.uint8([0, 4, 5]), (50, 50), p=[0.88, 0.1, 0.02])
    cells[25, 16] = 3
    solution = solve(compile_world(World(cells, 1.0, Rules(slip=0.2, goal_ends=False), Rewards(floor=floor))))
    assert solution.status == "unbounded"
    assert solution.mdp.space.grid(solution.values)[25, 16] == INF


def test_episodes_too_long_to_add_up_are_not_called_converged():
    mdp = mdp_of(["." * 30 + "G"], Rules(("left", "right")), floor=-1.0)
    solution = evaluate(mdp, np.tile([0.9, 0.1], (mdp.rows, 1)))
    assert solution.status == "limit"
    assert "may be wrong" in solution.message
