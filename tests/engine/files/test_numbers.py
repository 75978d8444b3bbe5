"""Grids of numbers, typed or pasted."""

import numpy as np
import pytest

from engine.errors import InputError
from engine.files.number_grid import number_grid

nan = np.nan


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
        "((1, None, -0.5), (0, 2.25, None))",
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
        ("wall\twall\t3\n1\t2\t3", 'line 1, cell 1: "wall" is not a number'),
        ("[[1, 2]]\nand\n[[3, 4]]", "line 3: a second table"),
        ("S.G", "no numbers"),
    ],
)
def test_bad_grids(text, message):
    with pytest.raises(InputError, match=message):
        number_grid(text)
