"""Every number that a shipped lesson quotes, worked out by the engine, in the order in which its page gives them.

Each function takes the page's scene before and after the reveal, and also asserts what the page says in words.
"""

from dataclasses import replace

import numpy as np
from msgspec.structs import replace as changed

from engine.exact.solver import evaluate
from engine.mdp.bellman import epsilon_greedy_policy
from tests.engine.lessons.lesson_scenes import Shown

PAGES = {}


def page(lesson, number):
    return lambda numbers: PAGES.setdefault((lesson, number), numbers)


@page(1, 1)
def _(a, b):
    assert [action for action in a.world.rules.actions if a.outcomes(1, action)[0][0] == 1] == ["up", "left", "stay"]
    assert a.reward(1, "up") == a.reward(1, "left") == a.reward(1, "right")
    return a.reward(3, "right"), a.reward(1, "right"), a.reward(1, "up"), a.reward(1, "stay")


@page(1, 2)
def _(a, b):
    up, bump, ahead = a.outcomes(3, "right")
    assert (up[0], bump[0], ahead[0]) == (1, 3, 4)
    return a.world.rules.slip, *ahead[1:], *up[1:], *bump[1:], a.reward(3, "right")


@page(1, 3)
def _(a, b):
    steady = Shown(replace(a.scene, world=replace(a.world, layers={})))
    low, high = a.outcomes(3, "right")
    assert low[1] == high[1]
    return steady.reward(3, "right"), steady.v(3), low[2], high[2], b.v(3), b.reward(3, "right")


@page(1, 4)
def _(a, b):
    assert a.pi(1, "right") == a.pi(1, "down") and a.pi(2, "down") == a.pi(3, "right") == 1
    return a.pi(1, "right"), b.v(4)


@page(2, 1)
def _(a, b):
    return a.reward(1, "down"), a.reward(3, "right"), a.gamma, b.v(1), b.v(3)


@page(2, 2)
def _(a, b):
    return a.reward(1, "right"), a.v(2), a.reward(1, "right"), a.gamma, a.v(2), b.v(1), b.q(1, "down")


@page(2, 3)
def _(a, b):
    assert list(a.route()) == [12, 13, 18] or list(a.route()) == [12, 17, 18]
    return a.gamma, a.moves(), b.gamma, b.moves(), b.v(12)


@page(2, 4)
def _(a, b):
    assert (b.values == np.inf).all()
    return b.gamma, b.gamma, b.gamma


@page(3, 1)
def _(a, b):
    return a.reward(3, "right"), a.gamma, b.v(3), b.v(4), b.v(1)


@page(3, 2)
def _(a, b):
    assert b.best(4) == {"stay"}
    return a.reward(4, "stay"), b.v(4), b.q(4, "left")


@page(3, 3)
def _(a, b):
    assert b.best(2) == {"left"}
    rightward = np.eye(5)[[1] * 6 + [4, 4]]
    return a.reward(1, "stay"), a.reward(7, "stay"), a.gamma, b.v(2), evaluate(b.mdp, rightward).values[1]


@page(3, 4)
def _(a, b):
    return a.moves(), a.v(12), b.q(12, "right"), b.moves(), b.v(12)


@page(4, 1)
def _(a, b):
    return a.q(1, "right"), a.q(1, "down"), b.v(1)


@page(4, 2)
def _(a, b):
    assert a.pi(1, "up") == 0
    return b.reward(1, "up"), b.gamma, b.v(1), b.q(1, "up")


@page(4, 3)
def _(a, b):
    wrong = a.reward(1, "right") + a.v(2), a.reward(1, "down") + a.v(3)
    right = b.q(1, "right"), b.q(1, "down")
    return a.v(1), *wrong, np.mean(wrong), *right, np.mean(right)


@page(4, 4)
def _(a, b):
    assert a.best(1) == {"down"} and b.pi(1, "down") == 1
    return b.v(1), b.q(1, "up")


@page(5, 1)
def _(a, b):
    assert a.pi(25, "left") == a.pi(20, "down") == 1
    return a.gamma, a.reward(25, "left"), a.v(24), b.v(25), b.v(20), len(b.values)


@page(5, 2)
def _(a, b):
    row = np.zeros(4)
    for action in b.world.rules.actions:
        for state, chance, _ in b.outcomes(1, action):
            row[state - 1] += b.pi(1, action) * chance
    return *row, sum(b.pi(1, action) * b.reward(1, action) for action in b.world.rules.actions), *b.values


@page(5, 3)
def _(a, b):
    return b.v(1), b.at(2).v(1), b.painted.values[0]


@page(5, 4)
def _(a, b):
    assert (b.values[1:-1] == -np.inf).all() and b.pi(4, "up") == 1
    return a.gamma, a.reward(2, "up"), a.v(2), b.gamma


@page(6, 1)
def _(a, b):
    assert b.best(1) == {"down"}
    return a.q(1, "right"), a.q(1, "down"), a.q(1, "stay"), b.v(1)


@page(6, 2)
def _(a, b):
    assert np.allclose(a.values[1:], b.v(2)) and np.allclose(b.values[1:], b.v(2))
    return a.v(1), b.v(1), b.v(2)


@page(6, 3)
def _(a, b):
    assert b.best(1) == {"right", "down"}
    return (b.v(1),)


@page(6, 4)
def _(a, b):
    assert "right" in a.best(12) and b.best(12) == {"left"}
    return a.reward(12, "right"), a.v(12), b.reward(12, "right"), b.q(12, "right"), b.v(12)


@page(7, 1)
def _(a, b):
    assert a.error() > 30 and b.error() < 0.01
    return a.settings["initial_spread"], b.count, 0.01, b.v(18)


@page(7, 2)
def _(a, b):
    assert b.first_count(lambda shown: shown.error() < 0.1) == b.count
    assert np.allclose([b.at(count).error() for count in range(45)], 10 * b.gamma ** np.arange(45))
    return a.error(), a.gamma, 0.1, b.count, np.abs(b.values - b.at(b.count - 1).values).max(), b.error()


@page(7, 3)
def _(a, b):
    before, after = np.abs(a.values - a.at(0).values), np.abs(b.values - a.values)
    assert before.max() == before.sum() and list(np.flatnonzero(after) + 1) == [8, 12, 13, 14, 18]
    return a.reward(13, "up"), before.sum(), after[7], after.max(), after.sum()


@page(7, 4)
def _(a, b):
    assert b.at(1000).v(1) == b.v(1)
    return a.gamma, a.rewards.goal, a.v(1), b.v(1), b.optimum.values[0]


def _affine(a, b):
    """The a and b that turn every reward of one scene into the other's."""
    scale, shift = np.polyfit(a.mdp.model.reward, b.mdp.model.reward, 1)
    assert np.allclose(scale * a.mdp.model.reward + shift, b.mdp.model.reward)
    return scale, shift


@page(8, 1)
def _(a, b):
    scale, shift = _affine(a, b)
    gain = b.values - scale * a.values
    assert (a.result.best == b.result.best).all() and np.allclose(gain, gain[0])
    return a.gamma, a.v(18), scale, shift, b.rewards.forbidden, b.v(18), gain[0]


@page(8, 2)
def _(a, b):
    assert np.isclose(a.optimum.values[1] - a.v(2), b.optimum.values[1] - b.v(2))
    return _affine(a, b)[1], a.v(2), a.optimum.values[1], b.v(2), b.optimum.values[1], b.optimum.values[1] - b.v(2)


@page(8, 3)
def _(a, b):
    assert (a.best(2), b.best(2)) == ({"right"}, {"left"})
    return a.reward(2, "left"), a.reward(9, "right"), a.v(2), _affine(a, b)[1], b.q(2, "right"), b.v(2)


@page(8, 4)
def _(a, b):
    assert "right" not in b.best(3)
    return a.v(1), _affine(a, b)[1], b.q(3, "right"), b.v(3), 1


@page(8, 5)
def _(a, b):
    assert np.allclose(b.values, b.v(1)) and b.reward(1, "up") == b.reward(2, "down")
    return _affine(a, b)[0], b.reward(1, "up"), b.v(1)


@page(9, 1)
def _(a, b):
    assert b.at(2).acts_optimally()
    return *b.values, *b.at(2).values


@page(9, 2)
def _(a, b):
    return -a.rewards.forbidden, a.count, b.first_count(lambda shown: shown.v(21) > 0), b.count


@page(9, 3)
def _(a, b):
    assert (b.best(1), b.best(2)) == ({"right"}, {"stay"}) and np.isclose(b.q(1, "right"), b.q(2, "stay"))
    assert np.allclose(b.at(3).values, b.optimum.values[:2])
    return *a.values, b.q(1, "right"), b.at(3).v(1)


@page(9, 4)
def _(a, b):
    rounds = {m: a.using(m=m).first_count(lambda shown: shown.error() < 0.01, stride=2) for m in (1, 5, 100)}
    assert (a.count, b.count) == (2 * rounds[1], 2 * rounds[5])
    sweeps = [a.using(m=m).at(2 * rounds[m]).run.count("sweeps") for m in (5, 100)]
    return a.settings["m"], rounds[1], 0.01, b.settings["m"], 100, rounds[5], rounds[100], *sweeps


@page(10, 1)
def _(a, b):
    assert a.run.tables().state_visits[2] == 0
    return a.v(1), b.count, b.v(1), b.painted.values[0]


@page(10, 2)
def _(a, b):
    length = b.settings["episode_length"]
    assert b.using(episode_length=length - 1).v(21) == 0
    return a.settings["episode_length"], length, b.v(21), b.optimum.values[20]


@page(10, 3)
def _(a, b):
    assert a.best(1) <= {"up", "left"} and abs(b.v(1) - b.optimum.values[0]) < 0.01
    return a.count, a.v(1), b.count, b.v(1)


@page(10, 4)
def _(a, b):
    chances = epsilon_greedy_policy(b.run.mdp, b.result.q, b.scene.view.epsilon)[17]
    return a.v(18), b.scene.view.epsilon, chances.max(), chances.min(), b.v(18)


@page(10, 5)
def _(a, b):
    assert a.acts_optimally() and "stay" not in b.best(18) and b.v(18) == b.values.min()
    return a.scene.view.epsilon, b.scene.view.epsilon, b.v(18)


@page(11, 1)
def _(a, b):
    return a.reward(6, "right"), a.reward(2, "left"), *b.values[1:6]


@page(11, 2)
def _(a, b):
    assert b.v(2) == a.v(2) and np.allclose(b.values[2:6], b.v(3))
    return a.v(4), a.settings["alpha"], b.v(3), b.reward(6, "right")


@page(11, 3)
def _(a, b):
    assert (b.values[1:5] == a.values[1:5]).all()
    return b.v(6), a.v(4)


@page(11, 4)
def _(a, b):
    assert (a.run.tables().visits == b.run.tables().visits).all()
    errors = np.array([[each.at(count).values - a.painted.values[:-1] for count in range(101)] for each in (a, b)])
    jumps = np.abs(np.diff(np.linalg.norm(errors, axis=2))).mean(axis=1)
    assert jumps[1] < jumps[0] / 2
    return a.count, a.reward(2, "left"), a.reward(6, "right"), b.error(b.painted), a.error(a.painted)


@page(11, 5)
def _(a, b):
    return a.at(0).v(4), a.reward(6, "right"), a.count, a.v(4), b.v(4)


@page(12, 1)
def _(a, b):
    assert b.moves() == -b.optimum.values[36]
    return -a.rewards.floor, -a.rewards.cliff, a.settings["epsilon"], b.moves()


@page(12, 2)
def _(a, b):
    assert not set(b.route()) & set(range(26, 36))
    return (b.moves(),)


@page(12, 3)
def _(a, b):
    earned = [evaluate(each.mdp, each.run.tables().policy).values[36] for each in (b, a)]
    return a.v(37), a.settings["epsilon"], *earned


@page(12, 4)
def _(a, b):
    assert b.acts_optimally() and b.error() < 1e-3
    return a.settings["epsilon"], a.count, a.v(18), b.v(18)


@page(13, 1)
def _(a, b):
    return b.count, b.positive(), b.run.count("steps")


@page(13, 2)
def _(a, b):
    return a.settings["replay"], b.count, b.positive(), b.run.count("steps")


@page(13, 3)
def _(a, b):
    return a.settings["replay"], b.count, b.positive(), b.run.count("steps")


@page(13, 4)
def _(a, b):
    shortest = Shown(replace(b.scene, view=changed(b.scene.view, source="optimum")))
    return a.settings["planning_steps"], shortest.moves(), b.count, b.positive(), b.moves()


# Rounding differs between machines and a network amplifies it, so these pages quote bounds.
@page(14, 1)
def _(a, b):
    moved = (b.result.q != b.at(0).result.q).any(axis=1)
    assert np.count_nonzero(a.run.tables().state_visits) <= 7
    return a.count, moved.sum()


@page(14, 2)
def _(a, b):
    assert a.error() < 0.5 and b.error() > 5 and b.v(18) < b.values.max()
    return a.settings["hidden"], a.count, a.v(18), b.settings["hidden"], 5


@page(14, 3)
def _(a, b):
    assert np.ptp(a.chances(1)) == 0 and b.chances(1)[2] > 0.9
    return a.chances(1)[0], b.count, 0.9


@page(14, 4)
def _(a, b):
    assert a.chances(1)[2] < 0.8 and b.chances(1)[2] > 0.95 and (a.result.q[:4] > 0).all()
    return a.count, 0.8, 0.95


@page(14, 5)
def _(a, b):
    assert np.allclose([*a.chances(1)[1:3], b.chances(4)[4]], 0.5, atol=0.05) and b.v(4) > 16
    return a.settings["temperature"], a.v(4), b.settings["temperature"], 16
