"""Of several tables, the one marked is the one that headings, order and shape point to, right or wrong."""

import io
import random
import zipfile

import numpy as np
import openpyxl
import pytest

from engine.errors import InputError
from engine.files.examples import example
from engine.world import generators
from engine.world.rules import Rewards, Rules
from engine.world.world import Cell, World
from tests.engine.cli.commands import call, output
from tests.engine.homework.answers import ZHAO, check, iterate, written
from tests.engine.worlds import make

# Zhao, Fig. 4.2: v* is 9, 10, 10, 10; v₂ is 0.9, 1.9, 1.9, 1.9; and the policy is down, down, right, stay.
FOUR = example("zhao-fig4.2").world
BEST, SECOND, POLICY, OTHER = "9 10\n10 10", "0.9 1.9\n1.9 1.9", "2 2\n1 4", "3.5 7\n1 6"
SIX = make(["S..", "..G"])


@pytest.mark.parametrize(
    ("text", "question", "kind", "line"),
    [
        (f"v2:\n{SECOND}\n\nv*:\n{BEST}", {}, "v", 6),
        (f"{SECOND}\n\n{BEST}", {}, "v", 4),
        (f"v*:\n{BEST}\nv2:\n{SECOND}", {}, "v", 2),
        (f"v*:\n{BEST}\nv2:\n{SECOND}", {"sweeps": 2}, "v", 5),
        (f"k = 1\n0 1\n1 1\nk = 2\n{SECOND}\nk = 3\n{OTHER}", {"sweeps": 2}, "v", 5),
        (f"第1轮\n0 1\n1 1\ndelta = 1.0\n第2轮\n{SECOND}\ndelta = 0.9\n收敛\n{BEST}", {}, "v", 10),
        (f"[[0.9 1.9]\n [1.9 1.9]]\nfinally\n{BEST}", {}, "v", 4),
        ("[0. 1. 1. 1.]\n[0.9 1.9 1.9 1.9]\n[ 9. 10. 10. 10.]", {}, "v", 3),
        ("Iteration 1: [0, 1, 1, 1]\nIteration 99: [9, 10, 10, 10]", {}, "v", 2),
        (f"V:\n9.00 10.00\n10.00 10.00\npolicy:\n{POLICY}", {}, "v", 2),
        (f"V:\n{BEST}\npolicy:\n{POLICY}", {"kind": "policy"}, "policy", 5),
        (f"最优策略\n{POLICY}\n最优策略的状态值\n{BEST}", {}, "v", 5),
        (f"Optimal policy values\n{BEST}\nGreedy policy for V\n{POLICY}", {}, "v", 2),
        (f"9.0 10.0\n10.0 10.0\n\n{POLICY}", {}, "v", 1),
        ("V: 9 10 10 10\nPolicy: 2 2 1 4", {}, "v", 1),
        ("pi = [2, 2, 1, 4]; V = [9, 10, 10, 10]", {"kind": "policy"}, "policy", 1),
        ("V = {0: 9, 1: 10, 2: 10, 3: 10}\npi = {0: 2, 1: 2, 2: 1, 3: 4}", {}, "v", 1),
        ("v(s1) = 9\nv(s2) = v(s3) = v(s4) = 10", {}, "v", 1),
        (f"Values\n{BEST}\nRewards\n0 -1\n0 1\nErrors\n0.1 0\n0 0", {}, "v", 2),
        (f"Policy iteration: the policy\n{POLICY}", {}, "policy", 2),
        ("0 0 1 0 0\n0 0 1 0 0\n0 1 0 0 0\n0 0 0 0 1", {}, "policy", 1),
        ("0 1\n1 1", {"sweeps": 1}, "v", 1),
        ("↓ ↓\n→ ○\n\nThe map:\nS X\n. G", {}, "policy", 1),
    ],
)
def test_the_table_that_is_meant_is_marked_and_named(text, question, kind, line):
    verdict = check(FOUR, text, **question)
    assert (verdict.is_right, verdict.kind, verdict.line) == (True, kind, line)
    assert any(note.startswith(f"The table at line {line}") for note in verdict.notes)


@pytest.mark.parametrize(
    ("text", "line"),
    [
        (f"{BEST}\n\n{SECOND}", 4),
        (f"V\n{POLICY}", 2),
        (f"v1\n{BEST}\nv*\n{OTHER}", 5),
        (f"V\n{OTHER}\npolicy\n{POLICY}", 2),
    ],
)
def test_a_right_table_elsewhere_does_not_pass_for_the_answer(text, line):
    verdict = check(FOUR, text)
    assert (verdict.is_right, verdict.kind, verdict.line) == (False, "v", line)


@pytest.mark.parametrize(
    ("text", "question", "cause"),
    [
        (POLICY, {}, "line 1: these whole numbers may be values or a policy"),
        ("2 2\n1 3", {}, "line 1: these whole numbers may be values or a policy"),
        ("2.00 2.00\n1.00 4.00", {}, "may be values or a policy"),
        ("[2. 2. 1. 4.]", {}, "may be values or a policy"),
        ("2 2\n1 4", {"sweeps": 200}, "may be values or a policy"),
        ("0.5 1.5\n1.5 1.5\n\n1 2\n2 2", {"kind": "v"}, "line 4: these whole numbers"),
        (f"Alice\n{BEST}\nBob\n{OTHER}", {}, "lines 2 and 5 could each be the answer"),
        (f"{SECOND}\n\n9 10\n10 1O", {}, 'line 5, cell 2: "1O" is not a number'),
        (f"{SECOND}\n\n9 10\n10", {}, "line 5: this row has 1 entries"),
        ("V\n9 10\n10\npolicy\n↓ ↓\n→ ○", {}, "line 3: this row has 1 entries"),
    ],
)
def test_where_the_text_is_ambiguous_there_is_no_mark(text, question, cause):
    with pytest.raises(InputError, match=cause):
        check(FOUR, text, **question)


def test_five_grids_of_five_by_five_are_a_log_or_one_q():
    values, q = iterate(ZHAO)
    log, by_row = ("\n\n".join(map(written, grids)) for grids in ([values / 2] * 4 + [values], q.reshape(5, 5, 5)))
    assert check(ZHAO, f"V\n{log}").is_right and check(ZHAO, log, "v").is_right
    assert check(ZHAO, f"Q\n{by_row}").is_right and check(ZHAO, by_row, "q").is_right
    with pytest.raises(InputError, match="sweeps of V or one table of Q"):
        check(ZHAO, log)
    assert check(ZHAO, "\n".join(str(each.ravel().tolist()) for each in [values / 2] * 4 + [values])).is_right


def test_a_log_of_any_form_is_marked_on_its_last_values():
    chance = random.Random(0)
    forms = [str, lambda v: str(v.ravel()), lambda v: str(v.tolist()), written, lambda v: written(v, "{:.4f}", "  ")]
    for _ in range(150):
        world = chance.choice([ZHAO, FOUR, SIX])
        values, q = iterate(world)
        policy, is_right = q.argmax(axis=1).reshape(world.shape), chance.random() < 0.5
        tables = [iterate(world, sweeps=k)[0] for k in range(1, chance.randint(1, 3))]
        tables += [values] if is_right else [values, values + 0.25]
        title = chance.choice(["", "Sweep {}:", "k = {}", "V after {} iterations"])
        form = chance.choice(forms)
        parts = [f"{title.format(k)}\n{form(table)}" for k, table in enumerate(tables, 1)]
        if chance.random() < 0.7:
            parts.insert(chance.choice([0, len(parts)]), f"{chance.choice(['Policy:', '策略', 'pi*'])}\n{policy}")
        verdict = check(world, text := "\n".join(parts))
        assert (verdict.kind, verdict.is_right) == ("v", is_right), text


@pytest.mark.parametrize("floor", [0.0, -0.04])
def test_converged_policies_are_right_on_a_large_slippery_field(floor):
    cells = generators.empty(60, 60)
    cells[-1, -1] = Cell.GOAL
    world = World(cells, 0.9, Rules(slip=0.2), Rewards(floor=floor))
    q = iterate(world, threshold=1e-9)[1]
    arrows = np.array(list("↑→↓←"))[q.argmax(axis=1)].reshape(60, 60)
    assert check(world, written(arrows, "{}")).is_right and check(world, written(q, "{!r}")).greedy != "not optimal"
    arrows[30, 30] = "↑"
    assert np.argwhere(check(world, written(arrows, "{}")).wrong).tolist() == [[30, 30]]


def test_an_arrow_that_points_away_is_wrong_however_small_the_values():
    world = make(["S" + "." * 58 + "G"], gamma=0.5)
    assert check(world, "→ ← " + "→ " * 57 + "G").wrong.tolist() == [[False, True] + [False] * 58]


def sheet_file(path, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path)


def test_files_of_every_kind(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    values, q = iterate(FOUR)
    sheet_file("plain.xlsx", Sheet1=[["Homework 2"], [], [None, 9, 10], [None, 10, 10]], Sheet2=[])
    sheet_file("two.xlsx", V=values.tolist(), Policy=[[2, 2], [1, 4]])
    sheet_file("arrows.xlsx", Sheet1=[["下", "下"], ["右", "不动"]])
    np.save("values.npy", values.astype(np.float32))
    np.save("table.npy", q.reshape(2, 2, 5))
    np.save("张三_policy.npy", q.argmax(axis=1))
    np.savez("both.npz", V=values, pi=q.argmax(axis=1))
    (tmp_path / "gbk.csv").write_bytes("下,下\r\n右,不动\r\n".encode("gbk"))
    (tmp_path / "gbk-arrows.csv").write_bytes("↓,↓\r\n→,○\r\n".encode("gbk"))
    (tmp_path / "western.csv").write_bytes("Résultat;\r\n9,0;10\r\n10;10\r\n".encode("cp1252"))
    assert output("check", "zhao-fig4.2", "*.*").count(",right,") == 10
    np.save("wrong.npy", values + np.eye(2))
    sheet_file("wrong.xlsx", Sheet1=[[9, 10], [10, 9.5]])
    assert call("check", "zhao-fig4.2", "wrong.*")[1].count(",wrong,") == 2


def test_files_that_cannot_be_read_say_why(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    np.save("pickled.npy", {0: 9.0}, allow_pickle=True)
    np.save(whole := io.BytesIO(), np.zeros(4))
    (tmp_path / "cut.npy").write_bytes(whole.getvalue()[:-9])
    sheet_file("rivals.xlsx", Sheet1=[[9, 10], [10, 10]], Sheet2=[[0.9, 1.9], [1.9, 1.9]])
    with zipfile.ZipFile("bomb.xlsx", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("sheet.xml", bytes(20_000_000))
    with zipfile.ZipFile("essay.docx", "w") as archive:
        archive.writestr("word/document.xml", "<a/>")
    causes = {"pickled.npy": "Python objects", "cut.npy": "damaged", "rivals.xlsx": "could each be"}
    for name, cause in (causes | {"bomb.xlsx": "larger than the limit", "essay.docx": "not .xlsx"}).items():
        status, _, error = call("check", "zhao-fig4.2", name)
        assert status == 2 and name in error and cause in error
