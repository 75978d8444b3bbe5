"""A text map gives the map that was meant, or a message that names the line and the cause."""

import random

import gymnasium
import numpy as np
import pytest
from gridworld_studio.gym import GridworldEnv

from engine.errors import InputError
from engine.files.opening import open_file, open_text
from engine.world.rules import Rules
from tests.engine.worlds import random_world


def letters(text):
    return open_text(text).world.letters()


@pytest.mark.parametrize(
    "text",
    [
        "S.#\n.HG",
        "\ufeff\r\n  s.#  \r\n\r\n  .hg\r\n",
        "SF#\nFHG\n",
        "S #\n HG",
        "S #\r\r\n HG\r\r\n",
        '["SF#", "FHG"]',
        "('SF#',\n 'FHG')",
        '["S #",\n " HG"]',
        '"S #",\n" HG",',
        "|S #|\n| HG|",
        "desc = [\n    'SF#',  # the top\n    # 'FFF',\n    'FHG',\n]",
        'maze = """\nS.#\n.HG\n"""',
        "# Bob's maze\nMAP = np.array([list('S.#'), list('.HG')], dtype='c')\nACTIONS = ['up', 'down']",
        "[['S', '.', '#'], ['.', 'H', 'G']]",
        "(('S', ' ', '#'), ('', 'H', 'G'))",
        "[['S.#'], ['.HG']]",
        "[[b'S' b'F' b'#']\n [b'F' b'H' b'G']]",
        "S . #\n. H G",
        "S,.,#,\n.,H,G,\n,,,",
        ",,,\n,S,,#\n,.,H,G",
        "S.#,,\n.HG,,",
        "\tS.#\n\t.HG",
        'sep=;\n"S";".";"#"\n".";"H";"G"',
        "S\t\t#\n\tH\tG\n",
        "0,1,2\nS,.,#\n.,H,G",
        ",0,1,2\n0,S,.,#\n1,.,H,G",
        "   0  1  2\n0  S  .  #\n1  .  H  G",
        "left,middle,right\nS,.,#\n.,H,G",
        "| | | |\n|---|:-:|---|\n| S | | # |\n| | H | G |",
        "Ｓ．＃\n．ＨＧ",
        "Homework 3, the little maze\n\nS.#\n.HG",
        "# Maze #3\n2027-01-05 09:30\n=========\nS.#\n.HG\nS = start, # = wall, H is a hole. Week: 3",
        "Fig. 3\n20231234\nS.#\n.HG",
        "第三次作业\nS.#\n.HG",
        "```csv\nS,.,#\n.,H,G\n```",
    ],
)
def test_forms_of_one_map(text):
    world = open_text(text).world
    assert (world.letters(), world.gamma, world.rules) == (["S.#", ".HG"], 0.9, Rules())


@pytest.mark.parametrize(
    ("text", "meant"),
    [
        ("S  # \n # # \n#   G", "S..#. .#.#. #...G"),
        ("S  #\n # #\n#   G", "S..#. .#.#. #...G"),
        ("#####\n#S  #\n# # #\n#  G#\n#####", "##### #S..# #.#.# #..G# #####"),
        ("  #####  \n  #S G#\n  #####", "##### #S.G# #####"),
        ("S# \n   \n #G\n   ", "S#. ... .#G ..."),
        ("S#\n  \n#G", "S# .. #G"),
        ("S# \n#G ", "S#. #G."),
        ('["S G"]', "S.G"),
        ("S,#,.\n,,\n.,.,G", "S#. ... ..G"),
        ("S;#;\n;;\n;;G\n;;", "S#. ... ..G ..."),
        ("S,#\n,\n,,G", "S#. ... ..G"),
        ("Maze\nS..#\n...G", "S..# ...G"),
    ],
)
def test_blank_cells_are_floor(text, meant):
    assert letters(text) == meant.split()


def forms_of(rows):
    between = ["\n".join(separator.join(row) for row in rows) for separator in ("", ",", ", ", "\t", ";")]
    return [*between, repr(rows), repr(tuple(rows)), repr([list(row) for row in rows])]


def test_any_map_survives_any_separator():
    for seed in range(60):
        rows = random_world(seed).letters()
        spaced = ["\n".join(map(" ".join, rows))] if "." in "".join(rows) else []
        for text in (*forms_of(rows), *spaced):
            assert letters(text) == rows


def test_a_map_with_blank_floors_is_read_right_or_refused():
    read = 0
    for seed in range(200):
        rows = random_world(seed).letters()
        # With one column, a blank cell is a blank line.
        for text in forms_of([row.replace(".", " ") for row in rows]) if len(rows[0]) > 1 else ():
            try:
                assert letters(text) == rows, text
                read += 1
            except InputError as error:
                assert "write each floor as ." in str(error) or set("".join(rows)) == {"."}, text
    assert read > 1000


def test_a_row_of_strange_symbols_is_never_dropped():
    chance = random.Random(1)
    for seed in range(300):
        rows = random_world(seed).letters()
        strange = "".join(chance.choices("0179_@%*wWoOT", k=len(rows[0])))
        rows.insert(chance.choice([0, len(rows)]), strange)
        for text in forms_of(rows) if strange != "01" else ():
            # Three different letters, in a row of their own, may well be a title.
            if len(set(strange) & set("wWoOT")) < 3:
                with pytest.raises(InputError):
                    pytest.fail(f"{text!r} gave {letters(text)}")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gbk"])
def test_a_map_file_has_the_default_rules_and_its_own_name(tmp_path, encoding):
    (tmp_path / "迷宫.txt").write_bytes("第三次作业\r\nS.#\r\n.HG\r\n".encode(encoding))
    opened = open_file(tmp_path / "迷宫.txt")
    assert (opened.world.name, opened.world.gamma, opened.world.rules) == ("迷宫", 0.9, Rules())
    assert opened.world.letters() == ["S.#", ".HG"] and not opened.is_world_file


@pytest.mark.parametrize(
    ("written", "arguments"),
    [
        ("", {}),
        (", is_slippery=True", {}),
        (", is_slippery=False, render_mode='human', max_episode_steps=50", {"is_slippery": False}),
        (
            ",\n  success_rate=3 / 4,\n  reward_schedule=(10, -5, -0.1)",
            {"success_rate": 0.75, "reward_schedule": (10, -5, -0.1)},
        ),
    ],
)
def test_a_call_to_gymnasium_gives_its_mdp(written, arguments):
    world = open_text(f'env = gym.make("FrozenLake-v1", desc=["SFH", "FFG"]{written})').world
    ours, theirs = GridworldEnv(world).P, gymnasium.make("FrozenLake-v1", desc=["SFH", "FFG"], **arguments).unwrapped.P

    def summary(outcomes):
        return [sum(p * (to == state) for p, to, *_ in outcomes) for state in range(6)] + [
            sum(p * reward for p, _, reward, _ in outcomes)
        ]

    for state, action in np.ndindex(6, 4):
        assert summary(ours[state][action]) == pytest.approx(summary(theirs[state][action]))


@pytest.mark.parametrize(
    "title",
    ["gamma = 0.75", "Maze (γ=0.75)", "discount: 3/4", "折扣因子为0.75", "Gamma;0,75", "# discount factor 0.75"],
)
def test_a_stated_gamma_is_the_worlds(title):
    assert open_text(f"{title}\nS..#\n.H.G").world.gamma == 0.75


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("\nS..\n.G", "line 3: this row has 2 cells, but the first has 3"),
        ("S.O\n..G", 'line 1, cell 3: unknown letter "O"'),
        ("S..\nwhat is this\n..G", "line 2, cell 1: unknown letter"),
        ('["S.",\n".G"', "a closing bracket is missing"),
        ("." * 1001, "1 x 1001 is outside"),
        (".\n" * 1001, "1001 x 1 is outside"),
        (".\n" * 100_000, "at most 1000 rows"),
        ('name: "two exits"\n#\nboard\n  -20 _ 35\n  -20 _ _', 'line 4: "-20 _ 35" may be a row of the map'),
        ("S..G\n0121", "line 2: .* may be a row"),
        ("Map: S..#\n     ...G", "line 1: .* may be a row"),
        ("S..#\n...G  <- the goal", "line 2: .* may be a row"),
        ("wall,wall\nS,G", "line 1: .* may be a row"),
        ("墙墙墙\nS.G", "line 1: .* may be a row"),
        ("S.\n.G\n\nS#\n.G", "line 4: a second map"),
        ('a = ["S.", ".G"]\nb = ["S#", ".G"]', "line 2: a second map"),
        ('[["S", ".", "G"], ["."] * 3]', "code is never run"),
        ('["S.G", "." * 3]', "code is never run"),
        ('m = ["S.", ".G"]\nm[0] = row', "line 2: this code builds or changes the map"),
        ("[[' ', ' ', 4],\n ['S', '#', -7000000000]]", 'line 2, cell 3: "-7000000000" is not a reward'),
        ("S #\n# G", "line 1: the spaces may be floor"),
        ("S. #\n. .G", "line 1: the spaces may be floor"),
        (" S #\n   G", "line 1: the spaces may be floor"),
        ("S  #\n\n  #G", "line 2: this empty line may be a row"),
        ("My maze,,\n,,\nS,,G", "line 2: this empty line may be a row"),
        ("#####\n#S  #\n# G#\n#####", "line 3: this row has 4 cells"),
        ("noise: 0.2\nS.G", 'line 1: "noise: 0.2" states a rule'),
        ("S.G\nliving reward -0.04", "line 2: .* states a rule"),
        ("S.G\n\ngoal: +10", "line 3: .* states a rule"),
        ("奖励为 5\nS.G", "line 1: .* states a rule"),
        ("Lake(['S.G'], sticky=True)", "line 1: .* states a rule"),
        ("make('FrozenLake-v1', desc=['SFG'], is_slippery=icy)", "states a rule"),
        ("gamma = 2\nS.G", "line 1: 2 is outside 0 to 1"),
        ("gamma = 0.5\nS.G\ngamma = 0.8", "line 3: gamma is given twice"),
        ("S.X\n..G\n\nX is a wall", 'line 4: this says that X is "wall"'),
    ],
    ids=lambda value: value[:30],
)
def test_bad_maps(text, message):
    with pytest.raises(InputError, match=message):
        open_text(text)
