"""The stationary distribution and the TD fixed point, against dense arithmetic on the export."""

import json
from itertools import product

import numpy as np
import pytest

import engine
from engine.algorithms.linear.features import feature_matrix
from engine.exact.shares import in_episodes, stationary
from engine.files.transitions import Transitions
from engine.mdp.compiler import compile_world
from engine.runs.run import Run
from engine.runs.snapshot import snapshot_of_run
from engine.view import View
from main import main
from tests.engine.worlds import make, random_world


def chain(mdp):
    """For the export's states under the painted policy: P without its endings, r, the start, and where it acts."""
    table, policy = Transitions(mdp), mdp.given_policy()[mdp.states]
    P, r = np.zeros((table.count, table.count)), np.zeros(table.count)
    for s, by_action in enumerate(table.as_lists(np.arange(table.count))):
        for a, outcomes in enumerate(by_action):
            for p, s_next, reward, terminated in outcomes:
                P[s, s_next] += policy[s, a] * p * (not terminated)
                r[s] += policy[s, a] * p * reward
    return P, r, table.start(), ~table.is_terminal


def long_run(mdp):
    P, _, start, _ = chain(mdp)
    lazy = (np.eye(len(P)) + P + np.outer((1 - P.sum(axis=1)).round(12), start)) / 2
    for _ in range(40):
        lazy = lazy @ lazy
        lazy /= lazy.sum(axis=1, keepdims=True)
    return start @ lazy


def features(mdp, kind, order):
    height, width = mdp.world.shape
    i, j = mdp.space.positions(mdp.states)
    x, y = j / max(width - 1, 1), i / max(height - 1, 1)
    pairs = list(product(range(order + 1), repeat=2))
    if kind == "cell":
        return np.eye(height * width)[i * width + j]
    if kind == "fourier":
        return np.transpose([np.cos(np.pi * (a * x + b * y)) for a, b in pairs])
    x, y = (2 * x - 1) * (width > 1), (2 * y - 1) * (height > 1)
    return np.transpose([x**a * y**b for a, b in pairs if a + b <= order])


def fixed_values(mdp, phi, d):
    P, r, _, acts = chain(mdp)
    A = phi.T @ np.diag(d) @ (np.eye(len(P)) - mdp.model.gamma * P) @ phi
    return acts * (phi @ np.linalg.pinv(A, 1e-12) @ phi.T @ (d * r))


WORLDS = [
    make(["S.."], actions=("right",), wrap=True),
    engine.build([".S.."], layers={"policy": [["left", {"left": 0.25, "right": 0.75}, "right", "left"]]}),
    *(random_world(seed) for seed in range(25)),
]


@pytest.mark.parametrize("world", WORLDS)
def test_the_stationary_distribution_is_the_long_run(world):
    mdp = compile_world(world)
    np.testing.assert_allclose(stationary(mdp, mdp.given_policy())[mdp.states], long_run(mdp), atol=1e-7)


@pytest.mark.parametrize("length", [1, 7, 30_001])
def test_the_shares_of_episodes_add_up_their_steps(length):
    for world in WORLDS[:4]:
        mdp = compile_world(world)
        P, _, now, _ = chain(mdp)
        total = np.zeros(len(P))
        for _ in range(length):
            total, now = total + now, now @ P
        found = in_episodes(mdp, mdp.given_policy(), mdp.model.starts, length)
        np.testing.assert_allclose(found[mdp.states], total / total.sum(), atol=1e-4 if length > 100 else 1e-12)


@pytest.mark.parametrize(
    ("kind", "order"), [("polynomial", 1), ("polynomial", 3), ("fourier", 2), ("fourier", 5), ("cell", 0)]
)
@pytest.mark.parametrize("key", ["zhao-fig3.4a", "aima3-fig17.3", "sb-ex6.2-random-walk", "zhao-fig2.7a1"])
def test_evaluate_gives_the_fixed_point(capsys, key, kind, order):
    assert main(["evaluate", key, "--json", "--set", f"features={kind}", "--set", f"order={order}"]) == 0
    printed, mdp = json.loads(capsys.readouterr().out), compile_world(engine.example(key))
    shares = long_run(mdp)
    expected = fixed_values(mdp, features(mdp, kind, order), np.where(shares > 1e-14, shares, 0))
    for name, table in (("values", expected), ("stationary", shares)):
        found = np.array(printed[name], float)[mdp.world.is_state]
        np.testing.assert_allclose(found, table[: len(found)], atol=1e-6)


def test_where_values_are_infinite_there_is_no_fixed_point(capsys, tmp_path):
    engine.save(make(["S.."], gamma=1, floor=-1), tmp_path / "endless.json")
    main(["evaluate", str(tmp_path / "endless.json"), "--json", "--set", "order=1"])
    printed = json.loads(capsys.readouterr().out)
    assert (printed["status"], printed["values"][0][0]) == ("unbounded", "undefined")


@pytest.mark.parametrize(
    "settings", [{}, {"features": "fourier"}, {"starts": "start", "episode_length": 4, "order": 1}]
)
def test_td_linear_approaches_the_fixed_point_of_the_states_that_it_visits(settings):
    mdp = compile_world(make(["S..X", ".#..", "X..G"], goal_ends=False, boundary=-1, slip=0.1))
    run = Run(mdp, "td-linear", settings)
    run.advance_until(run.usual_end())
    visits = run.tables().state_visits[mdp.states]
    by_visits = fixed_values(
        mdp, features(mdp, run.task.settings["features"], run.task.settings["order"]), visits / visits.sum()
    )
    target = run.target.tables(mdp).values
    assert abs(target[mdp.states] - by_visits).max() < 0.03
    assert (
        abs(run.tables().values - target).max()
        < 0.1
        < abs(engine.evaluate(mdp).values.ravel() - target[:-1])[mdp.states].max()
    )


def test_tiles_are_shared_with_neighbours_and_can_express_any_values():
    phi = feature_matrix(compile_world(make(["...."] * 3)), {"features": "tiles", "order": 2}).toarray()[:-1]
    assert (phi @ phi[5]).reshape(3, 4).tolist() == [[1, 2, 1, 0], [2, 5, 2, 0], [1, 2, 1, 0]]
    assert np.linalg.matrix_rank(phi) == 12


@pytest.mark.parametrize("name", ["td-linear", "q-learning-linear"])
def test_the_map_of_the_last_update_is_how_every_value_moved(name):
    run = Run(make(["S..", ".XG"], floor=-1), name, {"features": "fourier", "order": 1})
    run.advance("steps", 20)
    before = run.tables()
    run.advance("steps")
    after, action = run.tables(), run.algorithm.trail(run.state)[0][-1].a
    moved = after.values - before.values if name == "td-linear" else (after.q - before.q)[:, action]
    assert moved.any() and snapshot_of_run(run, View(map="change")).values == pytest.approx(moved)


def test_too_many_features_are_refused_at_once():
    large = make(["." * 300] * 300)
    with pytest.raises(engine.InputError, match="90,000 weights"):
        Run(large, "td-linear", {"features": "cell"})
    with pytest.raises(engine.InputError, match="choose a lower order"):
        Run(large, "sarsa-linear", {"features": "fourier", "order": 9})


def test_weights_that_diverge_stop_the_run():
    answer = engine.run(engine.example("zhao-fig3.4a"), "td-linear", alpha=1.0, features="fourier", order=3)
    assert answer.status == "unbounded" and "diverge" in answer.message and np.isfinite(answer.values).all()
