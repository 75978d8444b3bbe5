"""The shortfall of a policy, against sums worked by hand."""

import numpy as np
import pytest

from engine.exact.judging import shortfall
from engine.exact.solver import solve
from engine.mdp.compiler import compile_world
from tests.engine.worlds import make, random_world

RIGHT, LEFT = 1, 3


def always(mdp, action):
    return np.eye(mdp.model.actions)[np.full(mdp.rows, action)]


def test_without_costs_it_is_the_share_of_the_optimum_that_is_lost():
    mdp = compile_world(make(["SG"], 0.9))
    # v = 1/4 + 3/4 γ v
    assert shortfall(mdp, mdp.given_policy()) == pytest.approx(1 - 0.25 / (1 - 0.75 * 0.9))
    assert shortfall(mdp, always(mdp, LEFT)) == pytest.approx(1)


def test_rewards_that_cancel_still_give_a_scale():
    mdp = compile_world(make(["S.G"], 0.5, floor=-1.0, goal=2.0))
    # v* = -1 + 2/2 = 0, B = 1 + 2/2 = 2, and walking into the edge is worth -2.
    assert shortfall(mdp, always(mdp, LEFT)) == pytest.approx(1)
    assert shortfall(mdp, always(mdp, RIGHT)) == 0


def test_it_averages_over_the_starts():
    mdp = compile_world(make(["SG.S"], 0.5))
    assert shortfall(mdp, always(mdp, RIGHT)) == pytest.approx(0.5 / 1.5)


@pytest.mark.parametrize("world", [make(["S.G"], 1, floor=-1.0), make(["S.H"], 0.9)])
def test_a_loss_beyond_any_scale_is_infinite(world):
    mdp = compile_world(world)
    good, bad = (RIGHT, LEFT) if world.gamma == 1 else (LEFT, RIGHT)
    assert (shortfall(mdp, always(mdp, good)), shortfall(mdp, always(mdp, bad))) == (0, np.inf)


@pytest.mark.parametrize("gamma", [None, 1])
def test_the_optimal_policy_falls_short_by_nothing(gamma):
    for seed in range(100):
        mdp = compile_world(random_world(seed, gamma=gamma))
        assert shortfall(mdp, np.eye(mdp.model.actions)[solve(mdp).policy]) <= 1e-8, seed
        assert shortfall(mdp, mdp.given_policy()) >= 0, seed
