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


def test_an_example_by_its_name():
    assert environment("sb-ex6.6-cliff").observation_space.n == 38
    assert environment("zhao-fig4.2").observation_space.n == 4
    with pytest.raises(engine.InputError, match=r"did you mean sb-ex6\.6-cliff"):
        environment("sb-ex6.6-clif")


def test_a_chosen_start():
    env = environment(make(["S#.", "..G"]))
    assert [env.reset(options={"start": start})[0] for start in ((1, 1), 1, np.int64(2), None)] == [3, 1, 2, 0]
    env.reset(options={"start": [1, 1]})
    assert env.step(1)[:3] == (4, 1.0, True)
    for options in (
        {"start": (0, 1)},
        {"start": (1, 2)},
        {"start": 5},
        {"start": (-1, 0)},
        {"start": 0.5},
        {"begin": 0},
    ):
        with pytest.raises(engine.InputError, match="options"):
            env.reset(options=options)


@pytest.mark.usefixtures("qapp")
@pytest.mark.parametrize(
    "painted",
    [
        *({"layers": {name: [[None, value, None]]}} for name, value in (("reward", 5), ("noise", 1), ("slip", 0.5))),
        *(
            {"layers": {name: [[None, value, None]]}}
            for name, value in (("wind", "^"), ("fence", ">"), ("policy", "up"))
        ),
        {"layers": {"actions": [[None, ["up"], None]]}},
        {"teleports": [{"from": [0, 1], "to": [0, 0], "reward": 0}]},
        {"outcomes": [{"from": [0, 1], "action": "up", "to": [[1, None, 2]]}]},
    ],
)
def test_the_picture_shows_what_is_painted(painted):
    def middle_cell(**keys):
        env = environment(engine.build(["S.G"], **keys), render_mode="rgb_array")
        env.reset()
        return env.render()[:, 48:96]

    assert (middle_cell(**painted) != middle_cell()).any(axis=2).sum() > 20


def vector(count, world, **options):
    return gymnasium.make_vec("gridworld_studio.gym:GridworldStudio-v0", count, world=world, **options)


def test_the_vector_environment_steps_as_gymnasiums_own_wrapper_does():
    world = make(["S..", ".#H", "..G"])
    native, wrapped = (vector(8, world, max_episode_steps=6, vectorization_mode=mode) for mode in (None, "sync"))
    assert type(native).__name__ == "GridworldVectorEnv" and native.action_space == wrapped.action_space
    np.testing.assert_equal(native.reset(seed=0), wrapped.reset(seed=0))
    for actions in np.random.default_rng(0).integers(4, size=(200, 8)):
        np.testing.assert_equal(native.step(actions), wrapped.step(actions))
    with pytest.raises(engine.InputError, match="8 whole numbers from 0 to 3"):
        native.step(np.full(8, -1))


def test_vector_steps_follow_p():
    count = 4000
    single, envs = environment(FIXTURES / "world-v1.json").unwrapped, vector(count, FIXTURES / "world-v1.json")
    for state in (state for state, row in single.P.items() if row[0] != [(1.0, state, 0.0, True)]):
        envs.reset(seed=state, options={"start": state})
        seen = Counter(zip(*(each.tolist() for each in envs.step(np.ones(count, int))[:3]), strict=True))
        expected = {tuple(rest): chance for chance, *rest in single.P[state][1]}
        assert set(seen) <= set(expected)
        assert all(abs(seen[key] / count - p) <= 4 * np.sqrt(p * (1 - p) / count) + 1e-9 for key, p in expected.items())
