"""Every form of a table gives the same entries, or a message that names the place."""

import json
from collections import defaultdict

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine.errors import InputError
from tests.engine.homework.answers import AIMA, AIMA_PRINTED, ZHAO, check, iterate, written
from tests.engine.worlds import make, random_world

V, Q = iterate(ZHAO)
CELLS = list(np.ndindex(5, 5))
NAMES = ZHAO.rules.actions
CHOSEN = Q.argmax(axis=1).reshape(5, 5)
FLAT = V.reshape(-1, 1)

V_FORMS = {
    "commas": written(V),
    "decimal commas": written(V, between=";").replace(".", ","),
    "quoted decimal commas": written(V, '"{:.4f}"').replace(".", ","),
    "decimal commas and spaces": written(V, between=" ").replace(".", ","),
    "a column of decimal commas": written(FLAT).replace(".", ","),
    "tabs": written(V, between="\t"),
    "savetxt": written(V, "{:.18e}", " "),
    "significant digits": written(V, "{:.4g}"),
    "Windows": "\ufeffsep=,\r\n" + written(V).replace("\n", "\r\r\n"),
    "margins": ",,,,,,\n" + written(V, row=",{cells},") + "\n,,,,,,",
    "full-width commas": written(V, between="，"),
    "titles": f"Homework 3, question 2 [10 marks]\n20231234\ngamma = 0.9\n\n{written(V)}\nConverged after 88 sweeps.",
    "a Chinese title": "状态价值：\n" + written(V, between=" "),
    "a padded title": "V*,,,,\n" + written(V),
    "numpy": f"V (gamma=0.9):\n{V}",
    "numpy's repr": repr(V.astype(np.float32)),
    "numpy, flat": str(V.ravel()),
    "numpy, a column": str(FLAT),
    "numpy's scalars": str(list(V.ravel())),
    "lists": json.dumps(V.tolist(), indent=2),
    "a list a line": "\n".join(map(str, V.tolist())),
    "tuples": str(tuple(map(tuple, V.tolist()))),
    "MATLAB": "v = [" + written(V, between=" ").replace("\n", "; ") + "];",
    "pandas' CSV": ",0,1,2,3,4\n" + written(V, row="{i},{cells}"),
    "pandas' CSV without the index": "0,1,2,3,4\n" + written(V),
    "pandas' print": "   0 1 2 3 4\n" + written(V, between="  ", row="{i} {cells}"),
    "named rows": "row,c1,c2,c3,c4,c5\n" + written(V, row="row {n},{cells}"),
    "Markdown": "| |1|2|3|4|5|\n|---|--:|--:|--:|--:|--:|\n" + written(V, between=" | ", row="| **{n}** | {cells} |"),
    "ruled": written(V, between=" | ", row="+-----+-----+\n| {cells} |"),
    "one line": written(V.ravel()),
    "a column": "value\n" + written(FLAT),
    "a row of units": "state,value\n-,-\n" + written(FLAT, row="{i},{cells}"),
    "a terminal's colours": written(V, "\x1b[32m{:.3f}\x1b[0m", " "),
    "a series": ",0\n" + written(FLAT, row="{i},{cells}"),
    "states in any order": "\n".join(sorted(written(FLAT, row="s{n},{cells}").split("\n"))),
    "equations": written(FLAT, row="v(s{n}) = {cells}"),
    "rows and columns": "row,col,v\n" + "\n".join(f"{r + 1},{c + 1},{V[r, c]}" for r, c in CELLS[::-1]),
    "among other columns": "state,action,value\n" + written(FLAT, row="{i},up,{cells}"),
    "a dictionary of cells": str({cell: V[cell] for cell in CELLS}),
    "a dictionary of states": json.dumps(dict(enumerate(V.ravel().tolist()))),
    "cells and values": "\n".join(f"State {cell}: {V[cell]:.4f}" for cell in CELLS),
    "the last of a log": f"k = 1\n{written(V / 2)}\nk = 2\n{written(V)}\npolicy\n{written(CHOSEN, '{}')}",
    "about equal": written(FLAT, row="v*(s{n}) ≈ {cells}"),
    "about equal, in a grid": written(V, "≈{:.3f}"),
    "with the working": written(FLAT, row="v(s{n}) = 0 + 1 × {cells} ≈ {cells}"),
    "pandas' print of named rows": "  col 1  col 2  col 3  col 4  col 5\n"
    + written(V, between=" ", row="row {n} {cells}"),
    "pandas' print of named states": written(FLAT, row="state {i}    {cells}") + "\ndtype: float64",
    "a dictionary of rows": str({r: dict(enumerate(row)) for r, row in enumerate(V.tolist())}),
    "a dictionary in a dictionary": str(
        {"gamma": 0.9, "V": {c: V[c] for c in CELLS}, "pi": {c: CHOSEN[c] for c in CELLS}}
    ),
    "tables between gaps": f"{written(V / 2)}\n\n{written(V)}",
}
Q_FORMS = {
    "rows": written(Q),
    "numpy": str(Q),
    "numpy, by cell": str(Q.reshape(5, 5, 5)),
    "flat": str(Q.ravel().tolist()),
    "named columns in another order": ",".join(["state", *NAMES[::-1]]) + "\n" + written(Q[:, ::-1], row="{i},{cells}"),
    "a1 to a5": "a1 a2 a3 a4 a5\n" + written(Q, between=" ", row="s{n} {cells}"),
    "Chinese": "状态,原地,左,下,右,上\n" + written(Q[:, ::-1], row="s{n},{cells}"),
    "pandas": ",0,1,2,3,4\n" + written(Q, row="{i},{cells}"),
    "named rows": "\n".join(f"{name},{written(column)}" for name, column in zip(NAMES, Q.T, strict=True)),
    "pairs": "s,a,q\n" + "\n".join(f"{s},{NAMES[a]},{Q[s, a]}" for s, a in np.ndindex(Q.shape)),
    "a dictionary": str(dict(zip(CELLS, Q, strict=True))),
    "a dictionary of pairs": str(
        {(cell, name): Q[s, a] for s, cell in enumerate(CELLS) for a, name in enumerate(NAMES)}
    ),
    "equations": "\n".join(f"q(s{s + 1}, a{a + 1}) = {Q[s, a]}" for s, a in np.ndindex(Q.shape)),
    "dictionaries in any order": str(
        {c: dict(list(zip(NAMES, Q[s], strict=True))[:: (-1) ** s]) for s, c in enumerate(CELLS)}
    ),
    "dictionaries of numbers": json.dumps(
        {f"s{s + 1}": dict(enumerate(q)) for s, q in enumerate(Q.tolist())}, indent=1
    ),
    "defaultdict": str(defaultdict(dict, {s: defaultdict(float, enumerate(q)) for s, q in enumerate(Q)})),
    "pandas' print with a named index": " ".join(NAMES[::-1])
    + "\nstate\n"
    + written(Q[:, ::-1], between=" ", row="{i} {cells}"),
    "a dictionary of dictionaries": str(
        {s: dict(zip(NAMES[::-1], q[::-1], strict=True)) for s, q in enumerate(Q.tolist())}
    ),
}


def spelled(words, between=" "):
    return written(np.array(list(words))[CHOSEN], "{}", between)


POLICY_FORMS = {
    "names": spelled(NAMES, ","),
    "capitals": spelled(map(str.upper, NAMES), "\t"),
    "arrows": spelled("↑→↓←○"),
    "arrows with no gaps": spelled("↑→↓←○", ""),
    "ASCII arrows": spelled("^>v<o"),
    "initials": spelled("URDLS"),
    "compass": spelled("NESWO"),
    "Chinese": spelled(["上", "右", "下", "左", "原地"], "，"),
    "a1 to a5": spelled(["a1", "a2", "a3", "a4", "a5"]),
    "numpy's strings": str(np.array(list("↑→↓←○"))[CHOSEN]),
    "numbers": str(CHOSEN),
    "numbers as floats": str(CHOSEN.ravel().astype(float)),
    "numbers from 1": written(CHOSEN + 1, "{}"),
    "one-hot": str(np.eye(5)[CHOSEN.ravel()]),
    "ε-greedy chances": written(0.02 + 0.9 * np.eye(5)[CHOSEN.ravel()]),
    "a dictionary": str({cell: NAMES[CHOSEN[cell]] for cell in CELLS}),
    "a dictionary of chances": str({cell: {NAMES[CHOSEN[cell]]: 1.0} for cell in CELLS}),
    "chances by number": str({s: {int(a): 1.0} for s, a in enumerate(CHOSEN.flat)}),
    "after the values": f"V\n{written(V)}\nPolicy\n{spelled('↑→↓←○')}",
}


@pytest.mark.parametrize("form", V_FORMS)
def test_forms_of_v(form):
    verdict = check(ZHAO, V_FORMS[form])
    assert verdict.is_right and verdict.kind == "v"
    assert verdict.answer.table == pytest.approx(FLAT, abs=1e-3)


@pytest.mark.parametrize("form", Q_FORMS)
def test_forms_of_q(form):
    verdict = check(ZHAO, Q_FORMS[form])
    assert verdict.is_right and verdict.kind == "q"
    assert verdict.answer.table == pytest.approx(Q, abs=1e-5)


@pytest.mark.parametrize("form", POLICY_FORMS)
def test_forms_of_a_policy(form):
    verdict = check(ZHAO, POLICY_FORMS[form], "policy")
    assert verdict.is_right
    assert (verdict.answer.table == np.eye(5)[CHOSEN.ravel()]).all()


@pytest.mark.parametrize("wall", ["", "#", "nan", "None", "-", "WALL", "0", "-999", "墙", "XXXX", "blocked"])
def test_a_wall_may_hold_anything(wall):
    assert check(AIMA, AIMA_PRINTED.replace(",,", f",{wall},")).is_right


def test_a_list_may_run_through_states_or_cells():
    states = [field for field in AIMA_PRINTED.replace("\n", ",").split(",") if field]
    # The last two are both twelve long.
    for listed in (states, [*states, "0"], [*states[:5], "0", *states[5:]]):
        assert check(AIMA, "\n".join(listed)).is_right
    assert check(AIMA, AIMA_PRINTED.replace(",", " ")).is_right


def test_a_border_of_walls_may_be_left_out():
    world = make(["####", "#..#", "#.G#", "####"])
    for text in ("0.9,1\n1,0", "0.9,1\n1,", ",,,\n,0.9,1,\n,1,G,\n,,,"):
        assert check(world, text).is_right


@pytest.mark.parametrize(
    ("text", "kind", "message"),
    [
        ("", None, "no table of numbers"),
        ("I could not do it", None, "no table of numbers"),
        ("PK\3\4\0\0", None, "save a spreadsheet as CSV"),
        ("Title\n" + written(V).replace("5.580000", "5.5.8"), None, 'line 2, cell 2: "5.5.8" is not a number'),
        (written(V).replace("5.580000,", ""), None, "line 1: this row has 4 entries, but others have 5"),
        (written(V[:4]), "v", "line 1: the table is 4×5, but this world needs a 5×5 grid or a list of 25"),
        (written(Q[:, :4]), "q", "the table is 25×4, but this world needs 25 rows of 5"),
        (written(Q[:, :4]), None, "the table is 25×4"),
        (written(FLAT, row="{i},{cells}").replace("5.580000", "#DIV/0!"), None, 'line 2, cell 2: "#DIV/0!" is not'),
        (str(V)[:-30], None, "closing bracket is missing"),
        (np.array2string(Q, threshold=10), None, "print its .tolist()"),
        (spelled("↑→↓←↗"), "policy", 'line 4, cell 3: "↗" is none of the actions up, right'),
        ("1\n" * 30_000, None, "too many for this world"),
        ("1" * 500_000 + "x", None, "no table of numbers"),
        ("1," * 600_000, None, "longer than the limit of 1 MB"),
    ],
    ids=range(15),
)
def test_what_cannot_be_read_is_named(text, kind, message):
    with pytest.raises(InputError) as refusal:
        check(ZHAO, text, kind)
    assert message in str(refusal.value)


PIECES = [
    *"[](){},;:=|&\"'\t\n\n\n -.#↑v019",
    "1.5",
    "1e999",
    "-inf",
    "1e-999",
    "nan",
    "s1",
    "up",
    "(0, 1)",
    '"q":',
    "\\\\",
]
FORMS = [*V_FORMS.values(), *Q_FORMS.values(), *POLICY_FORMS.values()]
KIND = st.sampled_from([None, "v", "q", "policy"])
SCRAPS = st.lists(st.sampled_from(PIECES), max_size=25).map("".join) | st.text(max_size=20)


def ends_in_a_verdict_or_one_line(world, text, kind):
    try:
        verdict = check(world, text, kind)
    except InputError as error:
        assert str(error) and "\n" not in str(error)
    else:
        assert verdict.headline and len(verdict.differences()) == verdict.wrong.sum()


@pytest.mark.filterwarnings("error::RuntimeWarning")
@settings(max_examples=400, deadline=None, derandomize=True, database=None)
@given(SCRAPS, st.integers(0, 30), KIND)
def test_any_text_ends_in_a_verdict_or_one_line(text, seed, kind):
    ends_in_a_verdict_or_one_line(random_world(seed, largest=2), text, kind)


@pytest.mark.filterwarnings("error::RuntimeWarning")
@settings(max_examples=200, deadline=None, derandomize=True, database=None)
@given(st.sampled_from(FORMS), st.floats(0, 1), st.integers(0, 12), st.sampled_from(PIECES) | SCRAPS, KIND)
def test_a_damaged_table_ends_in_a_verdict_or_one_line(text, where, cut, scrap, kind):
    at = int(where * len(text))
    ends_in_a_verdict_or_one_line(ZHAO, text[:at] + scrap + text[at + cut :], kind)
