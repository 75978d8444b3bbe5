import csv
import io
import json
import sys

import numpy as np
import pytest

import engine
from engine.language import set_language
from main import main
from tests.engine.homework.answers import ZHAO_PRINTED, written

WORLD = "zhao-fig3.4a"
RIGHT = written(ZHAO_PRINTED, "{}")
WRONG = RIGHT.replace("5.6", "5.1")


@pytest.fixture
def command(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "right.csv").write_text(RIGHT)
    (tmp_path / "wrong.csv").write_text(WRONG)

    def run(*arguments, language="en"):
        return main(["--language", language, *arguments]), *capsys.readouterr()

    yield run
    set_language("en")


def test_one_answer(command):
    status, out, _ = command("check", WORLD, "right.csv")
    assert status == 0 and out.startswith("Right: the values match the optimum.")
    status, out, err = command("check", WORLD, "wrong.csv")
    assert (status, err) == (1, "")
    assert "The largest error is 0.48, at [0, 1]." in out and "[0, 1]: 5.1, expected 5.58" in out
    assert ".  !  .  .  ." in out
    (answer,) = json.loads(command("check", WORLD, "wrong.csv", "--json")[1])["answers"]
    assert (answer["result"], answer["wrong_cells"]) == ("wrong", [[0, 1]])
    assert command("check", WORLD, "wrong.csv", "--tolerance", "0.5")[0] == 0


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "gbk"])
def test_encodings_and_standard_input(command, tmp_path, monkeypatch, encoding):
    content = f"状态价值\n{RIGHT}".encode(encoding)
    (tmp_path / "a.csv").write_bytes(content)
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(content)))
    assert command("check", WORLD, "a.csv", "-")[0] == 0


@pytest.mark.parametrize("world", ["aima3-fig17.3", "sb-ex6.6-cliff", "zhao-fig4.3", "zhao-fig3.4c"])
@pytest.mark.parametrize(
    ("making", "asking"),
    [
        (["solve"], []),
        (["evaluate", "--epsilon", "0.1"], ["--painted", "--epsilon", "0.1"]),
        (["run", "--algorithm", "value-iteration", "--sweeps", "3"], ["--sweeps", "3"]),
        (
            ["run", "--algorithm", "policy-evaluation", "--sweeps", "3", "--set", "in_place=true"],
            ["--painted", "--sweeps", "3", "--in-place"],
        ),
    ],
)
def test_what_the_program_prints_is_right(command, tmp_path, world, making, asking):
    for table in ("v", "q", "policy"):
        for form in ([], ["--csv"], ["--latex"], ["--json"]):
            (tmp_path / "a").write_text(command(*making, world, "--table", table, *form)[1], "utf-8")
            told = ["--table", table] if form == ["--json"] else []
            assert command("check", world, "a", *asking, *told)[0] == 0, (table, form)


@pytest.mark.parametrize("language", ["en", "zh_CN"])
def test_both_tables_of_solve_are_found(command, tmp_path, language):
    (tmp_path / "a").write_text(command("solve", WORLD, language=language)[1], "utf-8")
    assert command("check", WORLD, "a")[0] == command("check", WORLD, "a", "--table", "policy")[0] == 0


def test_many_answers_give_a_row_each(command, tmp_path):
    (tmp_path / "=张三.csv").write_text("no idea")
    status, out, err = command("check", WORLD, "*.csv", "missing.txt")
    rows = list(csv.DictReader(io.StringIO(out)))
    assert [(row["file"], row["result"], row["wrong_cells"]) for row in rows] == [
        ("'=张三.csv", "unreadable", ""),
        ("right.csv", "right", "0"),
        ("wrong.csv", "wrong", "1"),
        ("missing.txt", "unreadable", ""),
    ]
    assert status == 2 and err.count("\n") == 1 and "no table of numbers" in err
    assert command("check", WORLD, "right.csv", "wrong.csv", "-o", "marks.csv")[0] == 1
    assert (tmp_path / "marks.csv").read_text("utf-8-sig").splitlines()[1:] == out.splitlines()[2:4]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["missing.csv"], "missing.csv: cannot be read"),
        (["right.csv", "-o", "right.csv"], "cannot overwrite its own source"),
        (["right.csv", "--tolerance", "nan"], "not a number of 0 or more"),
        (["right.csv", "--in-place"], "need a number of sweeps"),
        (["right.csv", "--table", "q"], "right.csv: line 1: the table is 5×5"),
    ],
)
def test_refusals(command, tmp_path, arguments, cause):
    status, out, err = command("check", WORLD, *arguments)
    assert (status, out) == (2, "") and cause in err and err.count("\n") == 1
    assert (tmp_path / "right.csv").read_text() == RIGHT


def test_a_learned_table_is_judged_by_what_it_earns(capsys, tmp_path):
    def checked(q, *options):
        np.save(tmp_path / "q.npy", np.nan_to_num(q).reshape(48, 4))
        status = main(["check", "sb-ex6.6-cliff", str(tmp_path / "q.npy"), "--json", *options])
        return status, json.loads(capsys.readouterr().out)["answers"][0]

    cliff = engine.example("sb-ex6.6-cliff")
    q = engine.run(cliff, "q-learning", episodes=500, alpha=0.5, epsilon=0.1, starts="start").q
    status, answer = checked(q)
    assert status == 1 and answer["message"].startswith("Its greedy policy earns -13 from the start, which is the best")
    assert (answer["greedy_policy"], answer["greedy_value"]) == ("optimal from the start", pytest.approx(-13))
    status, answer = checked(q, "--learned")
    assert (status, answer["result"], answer["wrong_cells"]) == (0, "right", [])
    # One row further from the cliff costs 2 of 13.
    detour = np.eye(4)[np.array([[1] * 12, [2] * 11 + [1], [0] * 11 + [1], [0] * 12])] - 20.5
    status, answer = checked(detour, "--learned")
    assert (status, answer["greedy_value"], answer["wrong_cells"]) == (1, pytest.approx(-15), [[2, 0]])
    status, answer = checked(q[..., [0, 2, 1, 3]], "--learned")
    assert status == 1 and "near-optimal as up, right, down, left" in answer["mistakes"][0]
