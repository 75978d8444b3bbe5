"""The numbers and claims of lessons 15, 18, 21 and 22, in the manner of lesson_numbers.py."""

from dataclasses import replace

import numpy as np
from msgspec.structs import replace as changed

from engine.algorithms.core.records import Finish, Until
from engine.exact.shares import stationary
from engine.exact.solver import evaluate
from engine.mdp.bellman import epsilon_greedy_policy
from tests.engine.lessons.lesson_numbers import page
from tests.engine.lessons.lesson_scenes import Shown


def _history(shown, count, read=lambda tables: tables.values[0]):
    """What `read` gives at the run's beginning, and after each of that many units."""
    run = shown.at(0).run
    found = [read(run.tables())]
    for _ in range(count):
        run.advance(shown.scene.at.unit)
        found.append(read(run.tables()))
    return np.array(found)


def _seeded(shown, seed):
    return Shown(replace(shown.scene, run=changed(shown.scene.run, seed=seed)))


def _finished(shown):
    run = shown.at(0).run
    run.advance_until(Until())
    return run


def _payments(shown):
    return [reward for _, _, reward in shown.outcomes(1, "stay")]


@page(15, 1)
def _(a, b):
    samples = np.diff(_history(b, 8) * np.arange(9))
    assert set(samples.round(9)) == set(_payments(a)) and (a.count, b.count) == (2, 3)
    old, new = a.v(1), samples[2]
    return *_payments(a), a.gamma, a.painted.values[0], old, new, old, new, old, b.count, b.v(1)


@page(15, 2)
def _(a, b):
    late = _history(b, b.count)[-200:]
    assert abs(a.v(1) - a.painted.values[0]) < 0.1 and np.ptp(late) > 5 and b.settings["alpha_decay"] == 0
    return a.count, 0.1, b.settings["alpha"]


@page(15, 3)
def _(a, b):
    mean = a.painted.values[0]
    assert a.settings["alpha_decay"] == b.settings["alpha_decay"] == 1 and b.v(1) < b.at(10 * b.count).v(1) < mean
    return a.settings["alpha"], b.settings["alpha"], mean, b.count, b.v(1)


@page(15, 4)
def _(a, b):
    mean, walk = a.painted.values[0], _history(b, b.count)
    moves = np.diff(walk)
    assert (moves[:15] < 0).all() and 0.3 < (moves[100:] < 0).mean() < 0.7 and np.abs(walk[100:] - mean).max() < 3
    (noise,) = {abs(sample - mean) for sample in _payments(a)}
    return 2, walk[0], a.settings["alpha"], noise, walk[0] - mean


@page(15, 5)
def _(a, b):
    assert b.settings["alpha_decay"] == 1 < a.settings["alpha_decay"]
    return a.gamma, a.painted.values[0], a.count, a.v(1), b.settings["alpha"], b.v(1)


@page(18, 1)
def _(a, b):
    right, left = b.at(b.count + 9).chances(1)
    assert b.run.tables().visits[0].tolist() == [0, 1] and right > left
    return a.reward(1, "left"), a.reward(1, "right"), a.chances(1)[1], b.chances(1)[1]


@page(18, 2)
def _(a, b):
    shares = stationary(a.mdp, a.mdp.given_policy())[:4]
    moves = np.zeros((4, 4))
    for state in range(1, 5):
        for action in a.world.rules.actions:
            moves[state - 1, a.outcomes(state, action)[0][0] - 1] += a.pi(state, action)
    assert np.allclose(np.linalg.matrix_power(moves, 100), shares)  # from every first state
    assert np.allclose(b.run.tables().state_visits[:4] / b.count, shares, atol=0.01)
    return a.pi(1, "down"), *shares, b.count


def _metrics(shown, policy):
    """The average value and the average reward."""
    shares = stationary(shown.mdp, policy)[:4]
    rewards = [[shown.reward(state, action) for action in shown.world.rules.actions] for state in range(1, 5)]
    return shares @ evaluate(shown.mdp, policy).values[:4], shares @ (policy[:4] * rewards).sum(axis=1)


@page(18, 3)
def _(a, b):
    for policy in np.random.default_rng(0).dirichlet(np.ones(5), (5, 5)):
        value, reward = _metrics(b, policy)
        assert np.isclose(reward, (1 - b.gamma) * value)
    before, after = (_metrics(each, each.mdp.given_policy()) for each in (a, b))
    assert np.isclose(before[1], after[1])
    return before[0], a.gamma, before[1], b.gamma, after[0]


@page(18, 4)
def _(a, b):
    assert a.chances(1)[1] > 0.9 and a.scene.run.seed == b.scene.run.seed
    plain, with_baseline = ([_seeded(each, seed).chances(1)[0] for seed in range(10)] for each in (a, b))
    assert min(with_baseline) > 0.9 and np.median(plain) > 0.5
    # For right's preference, the slope of ln π after going right and after going left.
    slopes, rewards = np.array([1, 0]) - 0.5, np.array([a.reward(1, "right"), a.reward(1, "left")])
    samples, centred = rewards * slopes, (rewards - rewards.mean()) * slopes
    assert samples.mean() == centred.mean()
    return *rewards[::-1], a.count, 0.9, *samples, *centred, 0.9


@page(18, 5)
def _(a, b):
    rewards, behaviour = np.array([a.reward(1, "right"), a.reward(1, "left")]), a.settings["epsilon"] / 2
    assert (b.run.tables().visits - a.run.tables().visits)[0, 1] == 0 and b.chances(1)[0] > a.chances(1)[0]
    assert abs(b.v(1) - b.chances(1) @ rewards) < 0.05
    return *rewards[::-1], behaviour * rewards.sum(), a.chances(1)[0], *a.chances(1) / behaviour, b.v(1)


@page(21, 1)
def _(a, b):
    # States are numbered holding by holding, walls included.
    cells = a.world.is_goal.size
    below_start, goal = 7, cells + 12
    assert (a.best(below_start), a.best(cells + below_start)) == ({"down"}, {"up"})
    assert a.route()[-1] == goal and goal not in b.route()
    assert (b.result.q[below_start - 1] == b.result.q[cells + below_start - 1]).all()
    return (len(a.route()) - 1,)


@page(21, 2)
def _(a, b):
    chances = epsilon_greedy_policy(b.mdp, b.result.q, b.scene.view.epsilon)
    assert b.q(1, "recharge") == -np.inf and np.count_nonzero(chances[:2], axis=1).tolist() == [2, 3]
    return a.scene.view.epsilon, chances[0].max(), chances[1].max()


@page(21, 3)
def _(a, b):
    (_, _, rescue), (_, chance, found) = a.outcomes(2, "search")
    (average,) = {reward for _, _, reward in b.outcomes(2, "search")}
    assert np.isclose(average, a.reward(2, "search")) and np.allclose(a.result.q, b.result.q)
    return found, chance, rescue, average, b.q(2, "search"), a.reward(2, "wait"), a.reward(2, "recharge")


@page(21, 4)
def _(a, b):
    returns = [(b.at(count).values - b.at(count - 1).values).sum() for count in range(b.count, b.count + 3)]
    assert b.run.count("steps") == 3 and np.isclose(returns[-1], a.painted.values[a.mdp.model.starts[0]])
    return a.rewards.coin, a.rewards.hole, a.gamma, *returns


@page(21, 5)
def _(a, b):
    plain = Shown(replace(a.scene, world=replace(a.world, outcomes=())))
    potential = np.arange(-4, 1)
    for state in range(1, 5):
        for action in plain.world.rules.actions:
            ((after, _, reward),) = plain.outcomes(state, action)
            assert a.reward(state, action) == reward + (after > state)
            assert np.isclose(b.reward(state, action), reward + b.gamma * potential[after - 1] - potential[state - 1])
    assert (a.best(3), a.best(4)) == ({"right"}, {"left"}) and (b.result.best == plain.result.best).all()
    assert np.allclose(b.result.q[:4], plain.result.q[:4] - potential[:4, None])
    return plain.reward(4, "right"), a.reward(1, "right"), b.v(1), plain.v(1)


@page(22, 1)
def _(a, b):
    right, down = a.q(1, "right"), a.q(1, "down")
    average = a.pi(1, "right") * right + a.pi(1, "down") * down
    assert np.isclose(a.gamma * down, a.optimum.q[2, 0])
    return a.gamma, a.reward(3, "up"), right, down, a.gamma, average, b.q(3, "up"), a.gamma * down


@page(22, 2)
def _(a, b):
    distances = np.arange(4, 0, -1)
    moves = np.array([[a.outcomes(state, "right")[0][0] == after for after in range(1, 5)] for state in range(1, 5)])
    assert a.at(0).error(a.painted) == a.error(a.painted) and b.at(b.count + 2).error(a.painted) == 0
    return a.gamma, a.reward(4, "right"), a.error(a.painted), (a.gamma * moves @ distances / distances).max()


@page(22, 3)
def _(a, b):
    run, threshold = _finished(a), a.settings["threshold"]
    bound = threshold * a.gamma / (1 - a.gamma)
    assert (run.finish, run.count("sweeps")) == (Finish.AT_THRESHOLD, b.count)
    assert b.error() < bound and b.acts_optimally()
    return threshold, a.gamma, threshold, b.count, b.error(), bound


@page(22, 4)
def _(a, b):
    by_values, by_policies = _finished(a), _finished(b)
    assert by_values.finish == by_policies.finish == Finish.CONVERGED
    assert (by_values.count("sweeps"), by_policies.count("phases")) == (a.count, b.count)
    gains = np.diff([b.at(count).values for count in range(1, b.count, 2)], axis=0)
    assert (gains > -1e-5).all() and (gains.max(axis=1) > 0.01).all() and by_policies.count("sweeps") > a.count
    few, many = (run.algorithm.iterations(run.state) for run in (by_policies, by_values))
    return many, len(a.world.rules.actions), len(a.values), few, by_policies.count("sweeps")


@page(22, 5)
def _(a, b):
    policies = _history(b, b.count + 4, lambda tables: tables.policy[:4].argmax(axis=1))
    names = np.array(a.world.rules.actions)[policies]
    assert a.settings["m"] == 1 and (policies[0] == policies[a.count]).all()
    assert not np.allclose(a.values, evaluate(a.mdp, a.run.tables().policy).values[:4])
    assert names[[a.count, b.count, -1], :2].tolist() == [["stay", "left"], ["stay", "right"], ["right", "right"]]
    return ()
