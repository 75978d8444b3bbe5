"""The Gymnasium environment."""

from collections import Counter

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

import engine
from tests.engine.files.test_exports import exported
from tests.engine.files.test_reading import FIXTURES
from tests.engine.worlds import make, random_world


def environment(world=None, **options):
    return gymnasium.make("gridworld_studio.gym:GridworldStudio-v0", world=world, **options)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("world", [None, FIXTURES / "world-v1.json", *map(random_world, range(6))])
def test_it_passes_gymnasiums_checks(world):
    check_env(environment(world).unwrapped)


def test_p_is_the_exports(tmp_path):
    for seed in range(20):
        env, mdp = environment(random_world(seed)).unwrapped, exported(random_world(seed), tmp_path / "mdp.json")
        assert [[list(map(list, outcomes)) for outcomes in row.values()] for row in env.P.values()] == mdp["P"]
        assert env.initial_state_distrib.tolist() == mdp["start"]


def test_steps_follow_p():
    env, draws = environment(FIXTURES / "world-v1.json").unwrapped, 1000
    env.reset(seed=0)
    for state in env.P:
        seen = Counter()
        for _ in range(draws):
            env.s = state
            seen[env.step(1)[:3]] += 1 / draws
        expected = {tuple(rest): chance for chance, *rest in env.P[state][1]}
        assert set(seen) <= set(expected)
        assert all(abs(seen[key] - p) <= 4 * np.sqrt(p * (1 - p) / draws) + 1e-9 for key, p in expected.items())


def test_the_seed_decides_the_episode():
    def episode(seed):
        env = environment(make(["...."] * 4, slip=0.5))
        return [env.reset(seed=seed)[0], *(env.step(turn % 4)[0] for turn in range(30))]

    assert episode(1) == episode(1) != episode(2)


def test_both_renderings_show_the_agent_move():
    text, picture = (environment(make(["S.G", "#.."]), render_mode=mode) for mode in ("ansi", "rgb_array"))
    text.reset(), picture.reset()
    before = picture.render()
    assert text.render() == "@.G\n#..\n" and before.shape == (96, 144, 3)
    text.step(1), picture.step(1)
    assert text.render() == "S@G\n#..\n"
    assert picture.render()[24, 72].tolist() == before[24, 24].tolist() != before[24, 72].tolist()


def test_refusals():
    with pytest.raises(engine.InputError, match="none can begin"):
        environment(make(["G"]))
    with pytest.raises(engine.InputError, match="from 0 to 4"):
        environment().unwrapped.step(5)
