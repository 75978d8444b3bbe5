"""Other people's MDPs and maps."""

import gymnasium
import numpy as np
import pytest

import gridworld_studio as gs
from engine.files.maps.legends import NeedsLegend
from engine.files.maps.text_map import read_map
from tests.engine.cli.commands import call, data


def plain_values(P, gamma, sweeps=700):
    v = [0.0] * len(P)
    for _ in range(sweeps):
        v = [max(sum(p * (r + gamma * v[t] * (not end)) for p, t, r, end in a) for a in P[s].values()) for s in P]
    return v


@pytest.mark.parametrize(
    ("name", "options", "shape"),
    [
        ("FrozenLake-v1", {}, (4, 4)),
        ("FrozenLake-v1", {"desc": ["SFFH", "HFFG"], "reward_schedule": (-1, -5, -0.1)}, (2, 4)),
        ("CliffWalking-v1", {}, (4, 12)),
        ("CliffWalking-v1", {"is_slippery": True}, (4, 12)),
        ("Taxi-v4", {"is_rainy": True}, (20, 25)),
    ],
)
def test_gymnasiums_tables_keep_their_values_and_their_numbering(name, options, shape, tmp_path):
    env = gymnasium.make(name, **options)
    world = gs.from_gym(env)
    answer, expected = gs.solve(world), plain_values(env.unwrapped.P, 0.9, 190)
    assert world.shape == shape and answer.values.ravel() == pytest.approx(expected, abs=2e-6)
    assert answer.start_value == pytest.approx(env.unwrapped.initial_state_distrib @ expected, abs=2e-6)
    gs.save(world, tmp_path / "world.json")
    assert gs.load(tmp_path / "world.json") == world


def test_the_lake_looks_like_the_lake():
    world = gs.from_gym(gymnasium.make("FrozenLake-v1"))
    assert (world.letters(), world.rules.actions) == (["S...", ".H.H", "...H", "H..G"], ("left", "down", "right", "up"))
    with pytest.raises(gs.InputError, match="no table P"):
        gs.from_gym(gymnasium.make("CartPole-v1"))


@pytest.mark.parametrize("seed", range(20))
def test_random_arrays_keep_their_values(seed, tmp_path):
    random = np.random.default_rng(seed)
    states, actions = random.integers(1, 24), random.integers(1, 5)
    P = random.dirichlet(np.full(states, 0.2), (states, actions))
    R = random.normal(size=(states, actions, states)[: 2 + seed % 2])
    R[:, 1:][random.random((states, actions - 1)) < random.choice([0, 0.4, 1])] = -np.inf
    with np.errstate(invalid="ignore"):
        paid = R if R.ndim == 2 else np.where(np.isinf(R[..., 0]), -np.inf, (P * R).sum(axis=2))
    v = np.zeros(states)
    for _ in range(100):
        v = (q := paid + 0.8 * P @ v).max(axis=1)
    np.savez(tmp_path / "mdp.npz", P=P, R=R, beta=0.8)
    named = gs.from_arrays(P, R, 0.8, actions=["up", "go", "left", "stay"][:actions])
    gs.save(named, tmp_path / "world.json")
    for world in (gs.load(tmp_path / "mdp.npz"), gs.load(tmp_path / "world.json")):
        np.testing.assert_allclose(gs.solve(world).q.reshape(-1, actions)[:states], q, atol=2e-6)


def test_quantecons_own_example():
    """Puterman, section 3.1, as in the documentation of DiscreteDP."""
    world = gs.from_arrays([[(0.5, 0.5), (0, 1)], [(0, 1), (0.5, 0.5)]], [[5, 10], [-1, -np.inf]], 0.95)
    assert gs.solve(world).values[0] == pytest.approx([-8.57142857, -20], abs=1e-6)


@pytest.mark.parametrize(
    ("P", "R", "message"),
    [
        (np.ones((3, 2, 2)) / 2, np.zeros((2, 3)), r"P.transpose\(1, 0, 2\)"),
        (np.ones((2, 1, 2)) / 2, np.zeros(2), r"R: its shape is \(2,\)"),
        ([[[1, 0]], [[0.5, 0.4]]], np.zeros((2, 1)), r"P\[1\]\[0\]: the probabilities sum to 0.9"),
        ([[[1.5, -0.5]], [[0, 1]]], np.zeros((2, 1)), r"P\[0\]\[0\]: -0.5 is outside"),
        ([[[1.0]]], [[np.nan]], r"R\[0\]\[0\]: nan"),
        ([[[1.0]]], [[-np.inf]], "state 0 has no action"),
        (np.ones((1, 65, 1)), np.zeros((1, 65)), "at most 64 actions"),
    ],
)
def test_bad_arrays_are_refused_with_the_place(P, R, message):
    with pytest.raises(gs.InputError, match=message):
        gs.from_arrays(P, R, 0.9)


@pytest.mark.parametrize(
    "text",
    [
        "+--+--+\n|S    |\n+--+  +\n|G    |\n+--+--+",
        "My maze\r\n\r\n  +---+---+\r\n  | s   . |\r\n  +---    +\r\n  | g\r\n  +---+---+\r\n",
        "+-+-+\n|S  |\n+-+ +\n|G  |\n+-+-+",
    ],
)
def test_a_maze_of_thin_walls(text):
    assert gs.solve(gs.build(text)).values == pytest.approx(np.array([[0.81, 0.9], [0, 1]]))


def test_a_ruled_table_is_no_maze_and_a_crooked_maze_is_refused():
    assert gs.build("+---+---+\n| S | . |\n+---+---+\n| # | G |\n+---+---+") == gs.build(["S.", "#G"])
    for text in ("+--+--+\n|S  |  |\n+--+--+", "+--+--+\n|S    |\n|G    |\n+--+--+"):
        with pytest.raises(gs.InputError, match="line"):
            gs.build(text)


def test_berkeleys_numbers_are_exits():
    answer = gs.solve(gs.build("grid = [[' ', ' ', +4],\n        ['S', '#', -7]]"))
    np.testing.assert_allclose(answer.values, [[3.24, 3.6, 4], [2.916, np.nan, -7]])
    assert answer.policy[:, 2].tolist() == ["exit", "exit"]


@pytest.mark.parametrize(
    ("text", "legend"),
    [
        ("0,0,1\n1,0,0", "0=. 1=#"),
        ("Week 3\n001\n100\n", "0=. 1=#"),
        ("maze = [[0, 0, 1],\n        [1, 0, 0]]", "0=. 1=#"),
        ("[[0. 0. 1.]\n [1. 0. 0.]]", "0=. 1=#"),
        (",0,1,2\n0,0,0,1\n1,1,0,0\n", "0=. 1=#"),
        ("0\t0\t-1\n-1\t0\t0", "0=. -1=#"),
        ("A new world\n..w\n@..", "w=# @=#"),
        ("['oo%', '%oo']", "o=. %=#"),
    ],
)
def test_a_legend_names_other_symbols(text, legend, tmp_path):
    (path := tmp_path / "map.txt").write_text(text)
    status, _, error = call("solve", path)
    assert status == 2 and "--legend" in error
    with pytest.raises(NeedsLegend) as refusal:
        read_map(text)
    entries = dict(entry.split("=") for entry in legend.split())
    assert set(refusal.value.symbols) - {"."} == set(entries)
    assert gs.load(path, entries).letters() == ["..#", "#.."]
    assert data("solve", path, *(f"--legend={entry}" for entry in legend.split()))["values"][0] == [0, 0, None]


def test_a_legend_can_give_our_letters_other_meanings():
    world = read_map("%%%%%\n%P .%\n%%%%%", {"%": "#", "P": "S", ".": "$"}).world
    assert world.letters() == ["#####", "#S.$#", "#####"]
    assert read_map("%%%%%\n%P .%\n%%%%%", {"%": "#", "P": "S"}).world.letters()[1] == "#S..#"
    assert "legend" in call("solve", "zhao-fig4.2", "--legend", "1=wall")[2]


def entry(source=(0, 0), action="exit", to=((1, None, 0),)):
    return {"from": source, "action": action, "to": to}


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"rules": {"actions": ["up", "rihgt"]}, "outcomes": []}, r'rules.actions\[1\]: "rihgt" is no move.*right'),
        ({"rules": {"actions": ["exit", "EXIT"]}}, "listed twice"),
        ({"rules": {"actions": ["exit"]}}, r"map\[0\]\[1\]: the agent must act"),
        ({"outcomes": [entry(), entry(action="Exit")]}, r"outcomes\[1\].action: outcomes\[0\] already"),
        ({"outcomes": [entry(action="jump")]}, r'outcomes\[0\].action: "jump" is not one'),
        ({"outcomes": [entry((0, 3))]}, r"outcomes\[0\].from: \[0, 3\] is a wall"),
        ({"outcomes": [entry((0, 4))]}, r"outcomes\[0\].from: \[0, 4\] ends the episode"),
        ({"outcomes": [entry(to=[[1, [0, 2], 0]])]}, r"outcomes\[0\].to\[0\]: \[0, 2\] is a door"),
        ({"outcomes": [entry(to=[[1, [0, -1], 0]])]}, "outside the map"),
        ({"outcomes": [entry(to=[[0.5, None, 0]])]}, r"outcomes\[0\].to: the probabilities sum to 0.5"),
        ({"teleports": [{"from": [0, 0], "to": [0, 2]}]}, "is a door"),
        ({"layers": {"actions": [[None, ["exit"], None, None, None]]}}, r"layers.actions\[0\]\[1\]: the agent must"),
        ({"layers": {"policy": [[None, "exit", None, None, None]]}}, r"layers.policy\[0\]\[1\]: takes an action"),
        ({"layers": {"fence": [["|", None, None, None, None]]}}, r"layers.fence\[0\]\[0\]"),
        ({"map": ["$" * 13]}, "13 coins and keys, and the limit is 12; remove 1"),
    ],
)
def test_a_fault_in_the_new_keys_is_named(keys, message):
    world = gs.build(["SKD#G"], rules={"actions": ["up", "exit"]}, outcomes=[entry()])
    with pytest.raises(gs.InputError, match=message):
        gs.change(world, **keys)


@pytest.mark.parametrize("title", ["Grid", "Task", "Dark", "Duck", "TD", "DP", "OK", "D = door, K: a key"])
def test_a_title_with_the_letters_of_items_is_passed_over(title):
    for rows in (["S...", "...G"], ["S..", "..G"]):
        assert gs.build("\n".join([title, *rows])).letters() == rows == gs.build("\n".join([*rows, title])).letters()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("SGD\nS..\n..G", "may be a title"),
        ("S..\n..G\nDFS", "may be a title"),
        ("S.D\n..G\nD = danger", "another meaning"),
        ("[['S', 0, 0], [0, 1, 'G']]", "--legend"),
        ("[['S', 0, 0], [0, 1, 0]]", "--legend"),
    ],
)
def test_what_only_looks_like_a_door_or_an_exit_is_refused(text, message):
    with pytest.raises(gs.InputError, match=message):
        gs.build(text)
