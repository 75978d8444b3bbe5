"""The numbers and claims of lessons 16, 17, 19 and 20, in the manner of lesson_numbers.py."""

from dataclasses import replace

import numpy as np
from msgspec.structs import replace as changed

from engine.algorithms.linear.features import features_of
from engine.exact.shares import stationary
from engine.mdp.path import likely_path
from tests.engine.lessons.lesson_numbers import page
from tests.engine.lessons.lesson_scenes import Shown

SEEDS = range(10)


def _with(shown, **run):
    return Shown(replace(shown.scene, run=changed(shown.scene.run, **run)))


def _rms(shown, values):
    return np.sqrt(np.mean((values - shown.painted.values[:-1])[shown.mdp.model.acting] ** 2))


def _fixed_point(shown):
    return shown.run.target.tables(shown.mdp).values[:-1]


def _weights(shown):
    return features_of(shown.mdp, shown.run.task.settings).size


def _marks(shown):
    return shown.run.algorithm.marks(shown.run.state)


@page(16, 1)
def _(a, b):
    grid = b.values.reshape(5, 5)
    assert all(np.ptp(np.diff(grid, axis=axis)) < 1e-9 for axis in (0, 1)) and np.ptp(grid) > 0.5
    assert features_of(a.mdp, a.settings).names == ["1", "x", "y"] and a.scene.view.map == "feature-2"
    return len(a.values), _weights(a)


@page(16, 2)
def _(a, b):
    update = b.run.algorithm.last_update(b.run.task, b.run.state).record
    assert update.s == 4 and not a.values.any()
    return 0, a.settings["alpha"], update.target, b.v(5), b.v(21)


@page(16, 3)
def _(a, b):
    shares = stationary(a.mdp, a.mdp.given_policy())[:4]
    errors = abs(_fixed_point(b) - b.painted.values[:4])
    assert _weights(a) == 3 and (errors.argsort() == (-shares).argsort()).all()
    return shares[0], shares[3], _fixed_point(b)[0], b.painted.values[0], errors[3]


@page(16, 4)
def _(a, b):
    assert (a.settings["order"], b.settings["order"]) == (1, 3)
    assert np.allclose(b.at(4 * b.count).values, _fixed_point(b), atol=0.1)
    return 8.6, 8.8, *(_rms(a, _fixed_point(each)) for each in (a, b, a.using(order=2)))


@page(16, 5)
def _(a, b):
    exact = next(each for each in (a.using(order=n).at(0) for n in range(9)) if _rms(a, _fixed_point(each)) < 1e-9)
    assert _weights(exact) == len(a.values)
    first, second, third = ((each.settings["order"], _weights(each)) for each in (a, b, exact))
    return *first, a.count, _rms(a, a.values), *second, _rms(b, b.values), *third


def _size(shown):
    return abs(shown.values).max()


@page(17, 1)
def _(a, b):
    before, after = (each.gamma * each.v(6) for each in (a, b))
    assert after - b.v(5) > before - a.v(5) and _size(b.at(b.count + 10)) > _size(b)
    assert not a.at(1000).run.tables().state_visits[[1, 5]].any()
    return abs(a.painted.values).max(), a.v(6) / a.v(5), a.v(5), a.gamma, b.v(5), before, after


@page(17, 2)
def _(a, b):
    assert b.count == 10 * a.count and 0.5 < _rms(b, b.values) / _rms(a, a.values) < 2 and _rms(a, a.values) > 10_000
    assert _size(b.using(alpha=0.001).at(10 * b.count)) > 1000
    return a.at(0).v(6) / a.at(0).v(5), a.settings["alpha"], a.count, 10_000, b.settings["alpha"]


@page(17, 3)
def _(a, b):
    assert _size(a) > 3 * _size(a.at(0)) and _size(b) < 0.005
    assert b.settings == a.settings | {"episode_length": 2} and b.run.tables().state_visits[[1, 5]].all()
    return (0,)


@page(17, 4)
def _(a, b):
    assert a.v(6) == a.at(0).v(6) != 0 and np.allclose(a.values, a.at(10 * a.count).values, atol=0.005)
    assert a.settings == b.settings | {"features": "cell"} and _size(b) < 0.005
    return a.v(5), b.gamma, abs(b.painted.values).max()


@page(17, 5)
def _(a, b):
    assert a.settings == b.settings and a.settings["epsilon"] == 1 and not a.optimum.values.any()
    assert _rms(b, b.values) > 1000
    for seed in range(3):
        assert _size(_with(a, seed=seed)) < 0.005 and _size(_with(b, seed=seed)) > 1000
    table = b.using(features="cell")
    assert _size(table) < 0.005 and abs(b.run.count("episodes") - b.count / 2) <= 1
    inner, outer = b.mdp.allowed[[4, 5]].sum(axis=1)
    assert inner == 1
    return outer, 1000, outer


def _as_monte_carlo(shown):
    return _with(shown, algorithm="mc-prediction", settings={"alpha": 0.5, "alpha_decay": 0, "starts": "start"}).values


@page(19, 1)
def _(a, b):
    moves = b.run.count("steps")
    assert a.gamma == 1 and a.positive() == 1 and b.at(2).positive() == moves
    assert np.allclose(b.using(n=moves).values, _as_monte_carlo(b))
    return a.rewards.goal, a.settings["alpha"], b.settings["n"], b.positive(), moves


@page(19, 2)
def _(a, b):
    none, whole = (b.using(**{"lambda": each}) for each in (0, 1))
    assert not a.values.any() and len(_marks(a).traces) == a.count and none.positive() == 1
    assert np.allclose(whole.values, _as_monte_carlo(b.at(b.count + 1)))
    return a.gamma * a.settings["lambda"], a.rewards.goal, a.settings["alpha"], b.v(6), b.v(5), b.v(4), 0, 1


@page(19, 3)
def _(a, b):
    seeds = range(20)

    def error(decay, alpha=a.settings["alpha"]):
        shown = a.using(**{"lambda": decay, "alpha": alpha})
        return np.mean([_rms(a, _with(shown, seed=seed).values) for seed in seeds])

    decay = b.settings["lambda"]
    between = error(decay)
    # Nor does either end win with an α that suits it better.
    assert a.settings["lambda"] == 0 and between < min(error(0, 0.8), error(1, 0.2))
    setting = len(a.mdp.model.acting), a.count, a.settings["alpha"]
    return *setting, error(0), len(seeds), 1, error(1), decay, between


@page(19, 4)
def _(a, b):
    visited = b.run.tables().state_visits[:-1] > 0
    assert not a.values.any() and ((b.values > 0) == visited).all() and b.using(**{"lambda": 0}).positive() == 1
    assert b.positive() > 6 and b.at(b.count + 15).run.count("episodes") >= 2  # The goal is 6 moves away.
    return a.settings["lambda"], a.count, b.positive()


@page(19, 5)
def _(a, b):
    chosen, state = b.run.clock.next_action, b.run.algorithm.last_update(b.run.task, b.run.state).record.s_next
    assert not b.result.best[state, chosen] and a.run.count("episodes") == b.run.count("episodes")
    assert not _marks(b).traces and _marks(b.at(b.count + 2)).traces
    return (len(_marks(a).traces),)


@page(20, 1)
def _(a, b):
    assert a.positive() == 1 and [each.run.count("episodes") for each in (a.at(a.count - 1), a, b)] == [0, 1, 1]
    assert b.at(b.count + 8).positive() > b.positive()
    assert np.count_nonzero(b.result.q > 0) < 0.1 * (b.count - a.count) * a.settings["planning_steps"]
    return a.settings["planning_steps"], b.count - a.count, b.positive()


@page(20, 2)
def _(a, b):
    (first,) = _marks(a).queue
    assert b.v(first + 1) == 1 == b.positive() and not a.values.any()
    for state in _marks(b).queue:
        assert any(b.outcomes(state + 1, action)[0][0] == first + 1 for action in b.world.rules.actions)
    updates = a.settings["planning_steps"]
    planned = a.at(a.count + updates)
    assert planned.run.count("steps") == a.run.count("steps")
    return updates, planned.positive()


def _goals(shown, first, last):
    return shown.at(last).run.count("episodes") - shown.at(first).run.count("episodes")


def _after_the_change(shown):
    return [_goals(_with(shown, seed=seed), shown.scene.run.change.step, shown.count) for seed in SEEDS]


def _route(shown):
    """In the world as it has become."""
    mdp = shown.run.mdp
    return likely_path(mdp, shown.result.policy, shown.result.values, mdp.model.starts[0]).tolist()


LEFT_GAP, RIGHT_GAP, GOAL = 27, 35, 8


@page(20, 3)
def _(a, b):
    change = a.scene.run.change.step
    assert RIGHT_GAP in _route(a) and LEFT_GAP in _route(b)
    run = b.at(change + 10).run
    run.advance("episodes")
    stuck = sum(goals <= 1 for goals in _after_the_change(b))  # One episode may be past the gap as it closes.
    return change, run.count("steps") - change, stuck, len(SEEDS), b.count


@page(20, 4)
def _(a, b):
    plain, curious, seed = _after_the_change(a), _after_the_change(b), a.scene.run.seed
    assert min(curious) > 50 and plain[seed] == 0
    return b.settings["kappa"], curious[seed], len(SEEDS)


@page(20, 5)
def _(a, b):
    change = a.scene.run.change.step
    assert LEFT_GAP in _route(a) and RIGHT_GAP in _route(b) and _route(a)[-1] == _route(b)[-1] == GOAL
    assert _goals(b, b.count - 1000, b.count) > 1.3 * _goals(b, change - 1000, change)
    assert max(_after_the_change(a)) < (a.count - change) / 16 < min(_after_the_change(b))
    return change, a.count, len(_route(a)) - 1, a.settings["epsilon"], len(_route(b)) - 1
