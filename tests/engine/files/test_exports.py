"""Exports, judged by other people's solvers and tables."""

import ast
import csv
import json

import gymnasium
import jsonschema
import numpy as np
import pytest
import quantecon
from scipy.sparse import csr_array

import engine
from engine.errors import InputError
from engine.files import mdp_json, mdp_npz, schemas, transitions
from engine.files.export import export_size, loading_snippet
from engine.files.opening import open_file, open_text
from engine.files.world_file import world_text
from engine.world import generators
from engine.world.rules import Rules
from engine.world.world import World
from tests.engine.files.test_reading import FIXTURES
from tests.engine.worlds import make, random_world


def exported(world, path):
    engine.export(world, path)
    return json.loads(path.read_bytes()) if path.suffix == ".json" else dict(np.load(path))


def assert_optimal(values, world):
    """After the cells' values may come the end state's, which is 0."""
    expected = engine.solve(world).values[world.is_state]
    np.testing.assert_allclose(values, np.pad(expected, (0, len(values) - len(expected))), atol=2e-6, rtol=0)


def test_the_json_keeps_its_contract(tmp_path):
    for seed in range(60):
        world = random_world(seed)
        mdp = exported(world, tmp_path / "mdp.json")
        has_end = world.rules.reward_on == "leave" and world.ends_episode.any()
        assert mdp["states"] == np.argwhere(world.is_state).tolist() + [None] * int(has_end)
        assert sum(mdp["start"]) == pytest.approx(1)
        for state, row in enumerate(mdp["P"]):
            assert len(row) == len(mdp["actions"])
            for outcomes in row:
                assert sum(p for p, *_ in outcomes) == pytest.approx(1, abs=1e-12)
                assert len({(t, r) for _, t, r, _ in outcomes}) == len(outcomes)
                assert all(p > 0 and ends is (t in mdp["terminal"]) for p, t, _, ends in outcomes)
                assert state not in mdp["terminal"] or outcomes == [[1, state, 0, True]]


@pytest.mark.parametrize("name", ["mdp.json", "mdp.csv", "dense.NPZ", "sparse.npz"])
def test_the_shown_lines_of_python_get_our_values(tmp_path, monkeypatch, name):
    monkeypatch.chdir(tmp_path)
    if name == "sparse.npz":
        monkeypatch.setattr(mdp_npz, "MAX_DENSE", 0)
    for world in (*map(random_world, range(25)), engine.example("aima3-fig17.3")):
        mdp, scope = engine.compile(world), {}
        engine.export(mdp, name)
        exec(snippet := loading_snippet(mdp, tmp_path / name), scope)
        assert_optimal(scope["v"], world)
    if name == "mdp.json":
        assert len([line for line in snippet.splitlines() if line]) == 10
        imported = [node.names[0].name for node in ast.parse(snippet).body if isinstance(node, ast.Import)]
        assert imported == ["json"]


def test_quantecon_gets_our_values(tmp_path):
    for seed in range(40):
        world = random_world(seed)
        arrays = exported(world, tmp_path / "mdp.npz")
        R, gamma = arrays["R"], float(arrays["gamma"])
        assert_optimal(quantecon.markov.DiscreteDP(R, arrays["P"], gamma).solve("policy_iteration").v, world)
        sparse = csr_array((arrays["P_data"], arrays["P_indices"], arrays["P_indptr"]), (R.size, len(R)))
        np.testing.assert_array_equal(sparse.toarray().reshape(arrays["P"].shape), arrays["P"])
        np.testing.assert_array_equal(arrays["P_by_action"].transpose(1, 0, 2), arrays["P"])


def merged(outcomes):
    chances = {}
    for chance, *rest in outcomes:
        chances[tuple(rest)] = chances.get(tuple(rest), 0) + chance
    return chances


@pytest.mark.parametrize(
    ("key", "name", "options"),
    [
        ("gym-frozenlake-4x4-plain-g0.99", "FrozenLake-v1", {"is_slippery": False}),
        ("gym-frozenlake-4x4-slippery-g0.99", "FrozenLake-v1", {}),
        ("gym-frozenlake-8x8-slippery-g0.99", "FrozenLake-v1", {"map_name": "8x8"}),
        ("gym-cliffwalking-plain-g0.99", "CliffWalking-v1", {}),
    ],
)
def test_exports_agree_with_gymnasiums_own_table(tmp_path, key, name, options):
    theirs, ours = gymnasium.make(name, **options).unwrapped, exported(engine.example(key), tmp_path / "mdp.json")
    number = [row * ours["shape"][1] + column for row, column in ours["states"]]
    assert ours["start"] == theirs.initial_state_distrib[number].tolist()
    acting = [state for state in range(len(number)) if state not in ours["terminal"]]
    assert len(acting) in (11, 53, 37)
    for state in acting:
        for action, outcomes in enumerate(ours["P"][state]):
            renumbered = {(number[t], r, ends): p for p, t, r, ends in outcomes}
            assert renumbered == pytest.approx(merged(theirs.P[number[state]][action]), abs=1e-12)


def test_the_csv_lists_the_same_outcomes_as_the_json(tmp_path):
    world = engine.load(FIXTURES / "world-v1.json")
    mdp = exported(world, tmp_path / "mdp.json")
    engine.export(world, tmp_path / "mdp.csv")
    header, *rows = csv.reader((tmp_path / "mdp.csv").read_text().splitlines())
    assert header == ["state", "row", "column", "action", "probability", "next_state", "reward", "terminated"]
    assert [[field if field.isalpha() else float(field) for field in row] for row in rows] == [
        [state, *(cell or (-1, -1)), action, *outcome]
        for state, cell in enumerate(mdp["states"])
        for action, outcomes in zip(mdp["actions"], mdp["P"][state], strict=True)
        for outcome in outcomes
    ]
    with pytest.raises(InputError, match="a CSV export holds no world"):
        open_file(tmp_path / "mdp.csv")


@pytest.mark.parametrize("name", ["mdp.json", "mdp.npz", "mdp.csv"])
def test_the_size_of_the_blocks_changes_nothing(tmp_path, monkeypatch, name):
    for seed in range(20):
        world, whole, pieces = random_world(seed), tmp_path / name, tmp_path / f"pieces-{name}"
        engine.export(world, whole)
        with monkeypatch.context() as patch:
            patch.setattr(transitions, "_BLOCK_OUTCOMES", 30)
            patch.setattr(mdp_json, "READ_SIZE", 9000 + seed)
            engine.export(world, pieces)
            assert name == "mdp.csv" or engine.load(whole) == world
        assert engine.load(pieces) == world if name == "mdp.npz" else whole.read_bytes() == pieces.read_bytes()


@pytest.mark.parametrize(
    ("edit", "place"),
    [
        (lambda mdp: mdp["P"][1][2][0].__setitem__(2, 7), r"P\[1\]\[2\]"),
        (lambda mdp: mdp["P"][1][2][0].__setitem__(2, "7"), "P"),
        (lambda mdp: mdp["P"][3].pop(), r"P\[3\]"),
        (lambda mdp: mdp["P"].pop(), r"P\[10\]"),
        (lambda mdp: mdp["P"].append(mdp["P"][0]), "P"),
        (lambda mdp: mdp.update(gamma=0.5), "gamma"),
        (lambda mdp: mdp["world"]["rules"].update(slip=0.2), r"P\[0\]\[0\]"),
    ],
)
def test_an_edited_export_says_that_its_world_no_longer_matches(edit, place):
    mdp = json.loads((FIXTURES / "mdp-v1.json").read_bytes())
    edit(mdp)
    with pytest.raises(InputError, match=f"^{place}: .*no longer matches"):
        open_text(json.dumps(mdp))


def test_edited_arrays_say_so_too(tmp_path):
    arrays = dict(np.load(FIXTURES / "mdp-v1.npz"))
    np.savez(tmp_path / "mdp.npz", **arrays | {"R": arrays["R"] + 1})
    with pytest.raises(InputError, match=r"R: .*no longer matches"):
        open_file(tmp_path / "mdp.npz")


@pytest.mark.parametrize("suffix", [".json", ".npz", ".csv"])
@pytest.mark.parametrize("side", [5, 25, 90])
def test_the_size_is_foreseen(tmp_path, suffix, side):
    mdp = engine.compile(World(generators.obstacles(side, side), rules=Rules(slip=0.2)))
    engine.export(mdp, tmp_path / f"mdp{suffix}")
    assert export_size(mdp, suffix) == pytest.approx((tmp_path / f"mdp{suffix}").stat().st_size, rel=0.25)


def test_a_world_where_every_state_ends_has_no_start(tmp_path):
    assert exported(make(["GH"]), tmp_path / "mdp.json")["start"] == [0, 0]


def test_the_shipped_schemas_match_the_code_and_the_files(tmp_path):
    shipped = {path.name: json.loads(path.read_bytes()) for path in schemas.FOLDER.iterdir()}
    assert shipped == schemas.schemas(), "run: python -m engine.files.schemas"
    for schema in shipped.values():
        jsonschema.Draft202012Validator.check_schema(schema)
    of_world, of_mdp = (jsonschema.Draft202012Validator(shipped[f"{name}.schema.json"]) for name in ("world", "mdp"))
    for seed in range(12):
        of_mdp.validate(exported(random_world(seed, largest=3), tmp_path / "mdp.json"))
        of_world.validate(data := json.loads(world_text(random_world(seed))))
    for fault in ({"gamma": 2}, {"map": ["Z"]}, {"version": 2}, {"gama": 1}, {"layers": {"wind": [["^>"]]}}):
        assert not of_world.is_valid(data | fault)
