"""Solvers and learners need no world: only states, any number of actions, A(s) and outcomes."""

import numpy as np
import pytest

from engine.algorithms.catalogue import CATALOGUE
from engine.algorithms.core.records import Until
from engine.algorithms.core.settings import resolve
from engine.errors import InputError
from engine.exact.solver import evaluate, solve
from engine.mdp.model import MDP, Model
from engine.mdp.space import StateSpace

MOVES = ("up", "right", "down", "left")


def random_mdp(seed, states, names, gamma):
    """Every step may end the episode. Gives P, R and A(s) too."""
    random, actions = np.random.default_rng(seed), len(names)
    allowed = random.random((states + 1, actions)) < 0.5
    allowed[np.arange(states), random.integers(actions, size=states)] = allowed[-1] = True
    P = random.dirichlet(np.ones(states + 1), (states, actions))
    R = random.normal(size=(states, actions))
    stands_for = np.arange(states)[:, None], np.where(allowed, np.arange(actions), allowed.argmax(axis=1)[:, None])[:-1]
    model = Model(
        gamma=float(gamma),
        actions=actions,
        first=(np.arange((states + 1) * actions + 1).clip(max=R.size) * (states + 1)).astype(np.uint32),
        probability=P[stands_for].ravel(),
        next=np.tile(np.arange(states + 1, dtype=np.uint32), R.size),
        reward=R[stands_for].repeat(states + 1),
        event=np.zeros(P.size, np.uint8),
        mean_reward=np.append(R[stands_for], np.zeros(actions)),
        can_act=np.arange(states + 1) < states,
        acting=np.arange(states),
        starts=np.array([0]),
        allowed=allowed,
    )
    return MDP(model, StateSpace((1, states)), names, np.zeros(states + 1, bool), True), P[..., :-1], R, allowed[:-1]


def plain_q(P, R, allowed, gamma, epsilon=0.0):
    v = np.zeros(len(R))
    for _ in range(10_000):
        q = np.where(allowed, R + gamma * P @ v, -np.inf)
        v = (1 - epsilon) * q.max(axis=1) + epsilon * q.mean(axis=1, where=allowed)
    return q


@pytest.mark.parametrize("gamma", [0.9, 1])
@pytest.mark.parametrize("epsilon", [0, 0.3, 1])
def test_the_solver_keeps_within_the_allowed_actions(gamma, epsilon):
    for seed in range(5):
        mdp, *arrays = random_mdp(seed, 6, tuple(map(str, range(70))), gamma)
        solution, q = solve(mdp, epsilon), plain_q(*arrays, gamma, epsilon)
        np.testing.assert_allclose(solution.q[:-1], q, atol=1e-6)
        assert (solution.policy[:-1] == q.argmax(axis=1)).all() and solution.best.sum() == 6
    np.testing.assert_allclose(evaluate(mdp, mdp.given_policy()).q[:-1], plain_q(*arrays, gamma, 1), atol=1e-6)
    with pytest.raises(InputError, match="does not allow"):
        evaluate(mdp, np.full((7, 70), 1 / 70))


@pytest.mark.parametrize("name", CATALOGUE)
def test_every_method_learns_within_the_allowed_actions(name):
    algorithm = CATALOGUE[name]
    mdp, P, R, allowed = random_mdp(1, 3, MOVES if name == "ddpg" else tuple(map(str, range(20))), 0.5)
    task = algorithm.task(mdp, resolve(algorithm.settings, {}), seed=0)
    state = algorithm.start(task)
    algorithm.advance(task, state, Until(steps=algorithm.default_limit or 0, ticks=3_000_000))
    tables = algorithm.tables(task, state, np.arange(3))
    assert (np.isfinite(tables.q) == allowed).all()
    for by_action in (tables.policy, tables.visits):
        assert by_action is None or not by_action[~allowed].any()
    if algorithm.aim.kind == "painted":
        uniform = plain_q(P, R, allowed, 0.5, epsilon=1).mean(axis=1, where=allowed)
        np.testing.assert_allclose(tables.values[:3], uniform, atol=0.05)
    else:
        q = plain_q(P, R, allowed, 0.5)
        np.testing.assert_allclose(q[np.arange(3), tables.greedy_by.argmax(axis=1)], q.max(axis=1), atol=0.1)
