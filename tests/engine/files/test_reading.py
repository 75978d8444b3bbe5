"""World files: what is saved opens again, however people store it, and a bad one gets one clear line."""

import json
import zipfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import engine
from engine.comparisons.file import open_comparison
from engine.errors import InputError
from engine.files import mdp_json, reading
from engine.files.layout import MDP_VERSION, WORLD_VERSION
from engine.files.opened import SavedRun
from engine.files.opening import open_file, open_text
from engine.files.world_file import save_world, world_text
from engine.lessons.lesson_file import open_lesson
from engine.limits import MAX_REWARD
from engine.mdp.compiler import compile_world
from engine.world import edits
from engine.world.rules import Rewards, Rules, Teleport
from tests.engine.worlds import make, random_world

FIXTURES = Path(__file__).parents[1] / "fixtures" / "files"
PLAIN = {"format": "gridworld-studio/world", "version": 1, "gamma": 0.9, "map": ["S#", ".G"]}


def refusal(path, content):
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    with pytest.raises(InputError) as caught:
        open_file(path)
    message = str(caught.value)
    assert message.startswith(f"{path}: ") and len(message.splitlines()) == 1
    return message.removeprefix(f"{path}: ")


def plain(**keys):
    return json.dumps(PLAIN | keys)


def corner(value):
    return [[None, None], [value, None]]


@pytest.mark.parametrize("path", sorted(FIXTURES.iterdir()), ids=lambda path: path.name)
def test_a_saved_file_of_each_version_still_opens(path):
    opened = open_file(path)
    world = opened.world
    assert (world.name, world.gamma, world.letters()) == ("迷宫 one", 0.95, ["S..#", "XH.G", ".C.."])
    assert world.notes == 'Two lines,\nand a "quote".'
    assert world.rules == Rules(("up", "right", "down", "left", "stay"), True, "leave", 0.1, "other", True, True)
    assert world.rewards == Rewards(-0.04, 10, -1, -1, -100, -1, -2)
    assert world.teleports == (Teleport((2, 0), (2, 3), 3),)
    assert [np.nansum(world.layers[name]) for name in ("reward", "noise", "slip", "wind")] == [0.5, 2, 0.3, 2]
    assert compile_world(world).given_policy()[1].tolist() == [0, 0.25, 0.75, 0, 0]
    assert opened.is_world_file == path.name.startswith("world")
    assert opened.run == (SavedRun("sarsa", {"alpha": 0.1}, 7) if opened.is_world_file else None)


def test_every_version_has_a_fixture():
    names = {f"world-v{version}.json" for version in range(1, WORLD_VERSION + 1)}
    names |= {f"mdp-v{version}.{suffix}" for version in range(1, MDP_VERSION + 1) for suffix in ("json", "npz")}
    assert names == {path.name for path in FIXTURES.iterdir()}


def test_save_then_open_changes_nothing(tmp_path):
    path = tmp_path / "课程 一.json"
    for seed in range(150):
        world = replace(random_world(seed), name=f"世界 {seed}")
        run = SavedRun("td0", {"alpha": 1 / (seed + 3), "starts": "start"}, seed) if seed % 2 else None
        save_world(path, world, run)
        opened = open_file(path)
        assert (opened.world, opened.run) == (world, run)
        assert world_text(opened.world, opened.run) == path.read_text(encoding="utf-8")


@pytest.mark.parametrize("text", ['"P": [[1]]', 'a "P', "```\nx\n```", "\ud83d", "\0\u2028", "gridworld-studio/mdp"])
@pytest.mark.parametrize("name", ["world.json", "mdp.json", "mdp.npz"])
def test_any_name_and_the_largest_rewards_open_again(tmp_path, text, name):
    world = make(["S.G"], floor=-MAX_REWARD, boundary=-MAX_REWARD, bump_adds=True, goal=5e-324)
    world = replace(edits.paint(world, "noise", (0, 1), MAX_REWARD), name=text, notes=text)
    (engine.save if name == "world.json" else engine.export)(world, tmp_path / name)
    assert engine.load(tmp_path / name) == world


def test_a_saved_file_spells_out_the_rules_and_keeps_a_row_on_a_line():
    text = world_text(edits.paint(make(["S.", ".G"]), "reward", (0, 1), 2.0))
    assert {'"S.",', '".G"', "[null, 2],", '"bump_adds": false', '"wall": null'} <= set(
        map(str.strip, text.split("\n"))
    )


def test_a_world_with_no_state_is_saved():
    assert open_text(world_text(make(["#C"]))).world == make(["#C"])


@pytest.mark.parametrize("name", ["world-v1.json", "mdp-v1.json"])
@pytest.mark.parametrize(
    "stored",
    [
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.encode("utf-16"),
        lambda text: text.encode("utf-16-be"),
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: text.replace("\n", "\r").encode(),
        lambda text: f"```json\n{text}```\n".encode(),
        lambda text: json.dumps(json.loads(text), separators=",:").encode(),
        lambda text: json.dumps(json.loads(text), indent="\t", sort_keys=True).encode(),
        lambda text: text.replace('"gamma"', '"Gamma"').replace('"up"', '"UP"').replace("XH.G", "xh.g").encode(),
    ],
)
def test_files_as_people_save_them(tmp_path, name, stored):
    (tmp_path / "地图.TXT").write_bytes(stored((FIXTURES / name).read_text(encoding="utf-8")))
    assert engine.load(tmp_path / "地图.TXT") == engine.load(FIXTURES / name)


BAD = [
    (plain(map=["S.", "G"]), "map[1]: this row has 1 cells, but the first has 2"),
    (plain(map=["S.", ".Z"]), 'map[1][1]: unknown letter "Z"'),
    (plain(map=[]), "map: must not be empty"),
    (plain(map="S.G"), "map: expected a list"),
    (plain(map=["."] * 1001), "map: has 1001 items, and the limit is 1000"),
    (plain(map=["." * 1001]), "map: 1 x 1001 is outside"),
    (plain(gama=1), 'unknown key "gama"; did you mean gamma?'),
    (plain(slip=0.1), 'unknown key "slip"; it belongs inside "rules"'),
    (plain(rules={"slip_too": "any"}), 'rules: unknown key "slip_too"; did you mean slip_to?'),
    (plain(rules={"slip": 20}), "rules.slip: 20 is outside 0 to 1"),
    (plain(rules={"gusty": 1}), "rules.gusty: expected true / false, found 1"),
    (
        plain(rules={"actions": ["up", "rihgt"]}),
        'rules.actions[1]: "rihgt" is no move, and has no entry in outcomes; did you mean right?',
    ),
    (plain(rules={"actions": ["up", "up"]}), 'rules.actions: "up" is listed twice'),
    (plain(rewards={"goal": 2e9}), "rewards.goal: 2000000000.0 is outside"),
    (plain(gamma=float("nan")), "gamma: NaN is not a finite number"),
    (plain(gamma=10**400), "gamma: 1000"),
    (plain().replace("0.9", "1e999"), "gamma: Infinity is outside 0 to 1"),
    (plain().replace("0.9", "9" * 5000), "the file holds a number with thousands of digits"),
    (plain().replace('"gamma"', '"gamma": 1, "gamma"'), 'duplicate key "gamma"'),
    (plain(Gamma=1), 'duplicate key "gamma"'),
    (plain().replace('"gamma": 0.9,', ""), 'the key "gamma" is missing'),
    (plain(layers={"noise": corner(-1)}), "layers.noise[1][0]: -1 is outside"),
    (plain(layers={"reward": [[1, 2]]}), "layers.reward: has 1 rows, but the map has 2"),
    (plain(layers={"reward": [[1, 2], [3]]}), "layers.reward[1]: has 1 cells"),
    (plain(layers={"wind": corner("^>")}), 'layers.wind[1][0]: "^>" is no wind'),
    (plain(layers={"policy": corner({"up": 0.5, "down": 0.4})}), "layers.policy[1][0]: the probabilities sum to 0.9"),
    (plain(layers={"policy": corner("stay")}), 'layers.policy[1][0]: "stay" is not one of this world\'s'),
    (plain(teleports=[{"from": [0, 0], "to": [0, 1]}]), "teleports[0].to: [0, 1] is a wall"),
    (plain(teleports=[{"from": [-1, 0], "to": [0, 0]}]), "teleports[0].from: [-1, 0] is outside the map"),
    (plain(teleports=[{"from": [1, 1], "to": [0, 0]}]), "teleports[0].from: [1, 1] ends the episode"),
    (plain(teleports=[{"from": [0, 0], "to": [1, 0]}] * 2), "teleports[1].from: [0, 0] already has a teleport"),
    (plain(run={"seed": -1}), "run.seed: -1 is less than 0"),
    (plain(version=2, novelty=1), "version: 2 is newer than this program reads"),
    (plain(format="other"), "format: expected gridworld-studio/world"),
    (plain()[:-9], "the file may be cut off"),
    (plain()[:-1] + ",}", "JSON allows no comma after the last item"),
    (plain().replace('"', "'"), "line 1, column 2: JSON needs straight double quotes"),
    (plain() + plain(), "more text follows the end of the JSON"),
    ('{"a": ' + "[" * 100_000, "nested more than"),
    (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "this is not text"),
    (b"PK\x03\x04 a spreadsheet", "this is not an .npz file"),
    (b"\x89PNG\r\n\x1a\n\0\0\0", "this is not text"),
    (b"", "there is no map here"),
]


@pytest.mark.parametrize(("content", "message"), BAD, ids=[message for _, message in BAD])
def test_a_bad_file_gets_the_place_and_the_cause(tmp_path, content, message):
    assert message in refusal(tmp_path / "bad.json", content)


def test_an_array_with_a_damaged_header(tmp_path):
    with zipfile.ZipFile(FIXTURES / "mdp-v1.npz") as whole, zipfile.ZipFile(tmp_path / "mdp.npz", "w") as damaged:
        for name in whole.namelist():
            damaged.writestr(name, whole.read(name).replace(b"), }", b"((((") if name == "R.npy" else whole.read(name))
    with pytest.raises(InputError, match="damaged"):
        open_file(tmp_path / "mdp.npz")


def test_a_missing_file_and_a_folder(tmp_path):
    with pytest.raises(InputError, match="no such file"):
        open_file(tmp_path / "none.json")
    with pytest.raises(InputError, match="cannot be read"):
        open_file(tmp_path)


@pytest.mark.parametrize("name", ["world-v1.json", "mdp-v1.json", "mdp-v1.npz"])
def test_a_file_cut_off_anywhere_says_so(tmp_path, name):
    content = (FIXTURES / name).read_bytes().replace("迷宫".encode(), b"maze").rstrip()
    for length in range(4, len(content), len(content) // 150):
        assert ("damaged" if name.endswith("npz") else "cut off") in refusal(tmp_path / name, content[:length])


@pytest.mark.parametrize(
    ("beginning", "size", "limit"),
    [
        (b"{", reading.MAX_FILE_BYTES + 1, "512 MB"),
        (b"S..G\n" * 10, 33_000_000, "32 MB"),
        (b'{"P": [', mdp_json.MAX_EXPORT_BYTES + 1, "4,000 MB"),
    ],
)
def test_a_file_past_the_limit_is_refused(tmp_path, beginning, size, limit):
    with (tmp_path / "big").open("wb") as file:
        file.write(beginning.ljust(mdp_json.READ_SIZE))
        file.truncate(size)
    with pytest.raises(InputError, match=f"larger than the limit of {limit}"):
        open_file(tmp_path / "big")


def test_millions_of_empty_lists_are_refused_before_they_fill_the_memory():
    with pytest.raises(InputError, match="lists and objects"):
        open_text('{"a": [' + "[]," * reading.MAX_CONTAINERS + "[]]}")


@pytest.mark.parametrize(("name", "encoding"), [("我的迷宫", "gbk"), ("Übung 3 – Café", "cp1252"), ("é", "utf-8")])
def test_a_name_survives_an_old_editor(tmp_path, name, encoding):
    (tmp_path / "world.json").write_bytes(plain().replace("{", f'{{"name": "{name}",', 1).encode(encoding))
    assert open_file(tmp_path / "world.json").world.name == name


@pytest.mark.parametrize(
    "around", ["```json\n{}\n```", "Here it is:\r\n\r\n  ```\r\n{}\r\n  ```\r\nEnjoy!", "# Week 2\n~~~json\n{}\n~~~\n"]
)
def test_every_format_opens_from_a_markdown_fence(tmp_path, around):
    for saved, read, format in (
        (FIXTURES / "world-v1.json", open_file, "gridworld-studio/world"),
        (FIXTURES / "mdp-v1.json", open_file, "gridworld-studio/mdp"),
        (FIXTURES.parent / "lesson-v1.json", open_lesson, "gridworld-studio/lesson"),
        (FIXTURES.parent / "comparison-v1.json", open_comparison, "gridworld-studio/comparison"),
    ):
        (fenced := tmp_path / "fenced.md").write_bytes(around.format(saved.read_text("utf-8")).encode())
        assert read(fenced) == read(saved) and reading.declares_format(fenced, format)
