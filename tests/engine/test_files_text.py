"""Maps and grids of numbers, typed or pasted."""

import numpy as np
import pytest

from engine.errors import InputError
from engine.files.opening import open_file, open_text
from engine.files.text_map import number_grid
from engine.world.rules import Rules
from tests.engine.worlds import random_world

nan = np.nan


@pytest.mark.parametrize(
    "text",
    [
        "S.#\n.HG",
        "\ufeff\r\n  s.#  \r\n\r\n  .hg\r\n",
        "SF#\nFHG\n",
        '["SF#", "FHG"]',
        "desc = [\n    'SF#',  # the top\n    'FHG',\n]",
        "[['S', '.', '#'], ['.', 'H', 'G']]",
        "[[b'S' b'F' b'#']\n [b'F' b'H' b'G']]",
        "S . #\n. H G",
        "S,.,#,\n.,H,G,\n,,,",
        'sep=;\n"S";".";"#"\n".";"H";"G"',
        "S\t\t#\n\tH\tG\n",
        "Ｓ．＃\n．ＨＧ",
        "Homework 3, the little maze\n\nS.#\n.HG",
        "第三次作业\nS.#\n.HG",
        "```csv\nS,.,#\n.,H,G\n```",
    ],
)
def test_forms_of_one_map(text):
    assert open_text(text).world.letters() == ["S.#", ".HG"]


def test_any_map_survives_any_separator():
    for seed in range(60):
        letters = random_world(seed).letters()
        forms = ["\n".join(separator.join(row) for row in letters) for separator in ("", " ", ",", ", ", "\t", ";")]
        for text in (*forms, repr(letters), repr([list(row) for row in letters])):
            assert open_text(text).world.letters() == letters


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gbk"])
def test_a_map_file_has_the_default_rules_and_its_own_name(tmp_path, encoding):
    (tmp_path / "迷宫.txt").write_bytes("第三次作业\r\nS.#\r\n.HG\r\n".encode(encoding))
    opened = open_file(tmp_path / "迷宫.txt")
    assert (opened.world.name, opened.world.gamma, opened.world.rules) == ("迷宫", 0.9, Rules())
    assert opened.world.letters() == ["S.#", ".HG"] and not opened.is_world_file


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
    ],
    ids=range(7),
)
def test_bad_maps(text, message):
    with pytest.raises(InputError, match=message):
        open_text(text)


@pytest.mark.parametrize(
    "text",
    [
        "1\t\t-0.5\r\n0\t2.25\t\r\n",
        "1,,-0.5\n0,2.25,",
        "1\t\t-0,5\n0\t2,25\t",
        "1;;-0,5\n0;2,25;",
        "1\t\t−50%\n0\t２.２５\t",
        "[[1, None, -0.5], [0, 2.25, None]]",
        "[[ 1.     nan -0.5 ]\n [ 0.    2.25   nan]]",
        "1 - -0.5\n0 2.25 #",
        "Rewards, week 3\t\t\n\t\t\n1\t\t-0.5\n0\t2.25\t",
        "left,middle,right\n1,,-0.5\n0,2.25,",
        ",0,1,2\n0,1.0,,-0.5\n1,0.0,2.25,\n",
        "```\n1,,-0.5\n0,2.25,\n```",
    ],
)
def test_forms_of_one_grid(text):
    np.testing.assert_array_equal(number_grid(text), [[1, nan, -0.5], [0, 2.25, nan]])


@pytest.mark.parametrize(
    ("text", "grid"),
    [
        ("\t\n\t5\n\t\n", [[nan, nan], [nan, 5], [nan, nan]]),
        ("left\tright\n\t\n\t5", [[nan, nan], [nan, 5]]),
        ("1\n\n3\n", [[1], [nan], [3]]),
        ("1,200.5\t2", [[1200.5, 2]]),
    ],
)
def test_blank_cells_keep_their_places(text, grid):
    np.testing.assert_array_equal(number_grid(text), grid)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("1\t2\n3\t#DIV/0!", 'line 2, cell 2: "#DIV/0!" is not a number'),
        ("1\t1,200", "line 1, cell 2: the comma in"),
        ("1\tinf", "is outside"),
        ("1 2\n3", "line 2: this row has 1 cells"),
        ("S.G", "no numbers"),
    ],
)
def test_bad_grids(text, message):
    with pytest.raises(InputError, match=message):
        number_grid(text)
