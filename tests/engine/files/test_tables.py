"""V, Q and policies as CSV and LaTeX."""

import csv

import numpy as np
import pytest

import engine
from engine.files.number_grid import number_grid
from engine.files.tables import as_cell_text, csv_text
from tests.engine.worlds import random_world

CORRIDOR = ["S.G", "###"]


def test_csv_tables():
    answer = engine.solve(engine.build(CORRIDOR, rules={"actions": ["left", "right"]}))
    assert answer.csv("v", 2) == "0.90,1.00,0.00\n#,#,#\n"
    assert answer.csv("q", 2) == "state,left,right\ns1,0.81,0.90\ns2,0.81,1.00\ns3,0.00,0.00\n"
    assert answer.csv("policy") == "right,right,G\n#,#,#\n"
    assert engine.solve(engine.build(["S.", ".G"])).csv("policy") == "right/down,down\nright,G\n"


def test_values_keep_every_digit():
    for seed in range(10):
        world = engine.change(world := random_world(seed), map=[row.replace("C", "#") for row in world.letters()])
        answer = engine.solve(world)
        np.testing.assert_array_equal(number_grid(answer.csv()), answer.values)


def test_latex_tables_and_a_title_that_stays_a_comment():
    answer = engine.solve(engine.build(CORRIDOR, name="50% & more\r\\input{x}"))
    assert answer.latex().splitlines() == [
        "% 50% & more",
        r"% \input{x}",
        r"\begin{tabular}{|r|r|r|}",
        r"\hline",
        r"$0.90$ & $1.00$ & $0.00$ \\ \hline",
        r"\# & \# & \# \\ \hline",
        r"\end{tabular}",
    ]
    assert r"$\rightarrow$ & $\rightarrow$ & G \\" in answer.latex("policy")
    assert r"$s_{2}$ & $0.9$ & $1.0$ & $0.9$ & $0.8$ \\" in answer.latex("q", 1)


def test_infinities_and_no_negative_zero():
    answer = engine.solve(engine.build(".#.G", gamma=1, rewards={"floor": -1, "goal": -0.001}))
    assert answer.csv(digits=1) == "-inf,#,0.0,0.0\n"
    assert r"$-\infty$ & \# & $0.00$" in answer.latex()


@pytest.mark.parametrize("text", ["=1+1", "+1", "-A1", "@SUM(A1)", "\t=1", "\r=1", "＝1"])
def test_a_users_text_is_no_formula(text):
    assert as_cell_text(text).startswith("'") and as_cell_text(text).isprintable()


def test_ordinary_text_stays_one_cell():
    assert list(csv.reader([csv_text([[as_cell_text('α = 0.1, "快"'), 1]])])) == [['α = 0.1, "快"', "1"]]
