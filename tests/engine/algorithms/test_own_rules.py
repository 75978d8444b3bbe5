"""The user's own update rule."""

import json

import numpy as np
import pytest

import engine
from engine.algorithms.own import picking
from engine.comparisons.file import open_comparison
from engine.runs.history import RecordedRun
from main import main

RULE = """import numpy as np

def best(row):
    return np.max(row * 1.0)

def update(q, s, a, r, s_next, alpha, gamma, bonus=0.0):
    q[s, a] += alpha * (r + bonus + gamma * best(q[s_next]) - q[s, a])
"""
WORLD = "sb-fig8.2-dyna-maze"


@pytest.fixture(autouse=True)
def nothing_picked(monkeypatch):
    monkeypatch.setattr(picking, "_picked", {})
    monkeypatch.setattr("engine.algorithms.catalogue._guests", {})


def written(tmp_path, text):
    (tmp_path / "mine.py").write_text(text)
    return tmp_path / "mine.py"


def test_it_gives_the_numbers_of_our_rule_and_rewinds_and_is_compared(tmp_path, capsys):
    rule, world = written(tmp_path, RULE), engine.example(WORLD)
    ours = engine.run(world, "q-learning", steps=5000, seed=2)
    assert np.array_equal(engine.run(world, rule, steps=5000, seed=2).q, ours.q, equal_nan=True)
    assert np.nanmin(engine.run(world, rule, steps=5000, seed=2, bonus=1).values - ours.values) >= 0

    run = RecordedRun(world, "mine.py", seed=2)
    run.advance("steps", 9000)
    run.seek("steps", 5000)
    assert np.array_equal(run.tables().values[:-1][world.is_state.ravel()], ours.values[world.is_state])

    compared = engine.compare(world, {"ours": "q-learning", "mine": rule}, seeds=100, steps=2000)
    assert compared.labels == ["ours", "mine"] and np.array_equal(*compared.scores) and compared.scores.std() > 0

    assert main(["run", WORLD, "--algorithm", str(rule), "--steps", "5000", "--seed", "2", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["start_value"] == ours.start_value
    assert main(["compare", "sarsa-and-q-learning", "--rule", str(rule), "--seeds", "2", "--episodes", "5"]) == 0
    assert "mine.py" in capsys.readouterr().out


def test_a_function_of_v_predicts_and_may_subtract_states():
    def update(v, s, r, s_next, alpha, gamma, memory):
        memory[s] = s_next - s
        v[s] += alpha * (r + gamma * v[s_next] - v[s]) * (abs(memory[s]) < 100)

    world = engine.example("zhao-fig2.7b1")
    assert np.array_equal(*(engine.run(world, each, steps=3000).values for each in (update, "td0")))


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("x = 1\ndef update(q, s, a)\n", "line 2: SyntaxError"),
        ("def update(q): pass\nimport no_such_module\n", "line 2: ModuleNotFoundError"),
        ("def update(q, s, a):\n    x = 1\n    q[s, a] = y\n", "line 3: NameError: name 'y'"),
        ("\ndef update(q, s, a, s_nxt): pass\n", "line 2: the argument s_nxt .* did you mean s_next"),
        ("def update(q, alpha=0.1): pass\n", "line 1: the argument alpha .* takes no default"),
        ("def update(q, s, a):\n    q[s, a] = q[s, a] / q[s, a]\n", "line 1: the rule has written NaN"),
        ("def update(s): pass\n", "line 1: a rule takes one table"),
        ("open('ran', 'w')\n", "no function named update"),
        ("seen = []\ndef update(q, s):\n    seen.append(s)\n", "line 3: numba cannot compile this"),
        ("def update(q, s, a):\n    q[s, a] += 1\n    if q[s, a] > 30:\n        q[s, 9] = 1\n", "line 4: IndexError"),
    ],
)
def test_an_error_shows_the_file_and_the_line(tmp_path, monkeypatch, text, words):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(engine.InputError, match=f"mine.py.*{words}") as refusal:
        engine.run(engine.example(WORLD), written(tmp_path, text), steps=20_000)
    assert "\n" not in str(refusal.value) and not (tmp_path / "ran").exists()


def test_no_file_loads_code(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    written(tmp_path, "open('ran', 'w')\n" + RULE)
    header = {"format": "gridworld-studio/world", "version": 1}
    (tmp_path / "world.json").write_text(
        json.dumps(header | {"map": ["SG"], "gamma": 0.9, "run": {"algorithm": "mine.py"}})
    )
    assert main(["run", "world.json"]) == 2 and "only when you pick" in capsys.readouterr().err
    comparison = {"format": "gridworld-studio/comparison", "version": 1, "world": WORLD, "seeds": 1}
    comparison |= {"contenders": [{"algorithm": "mine.py"}, {"algorithm": "sarsa"}], "axis": "steps", "length": 9}
    (tmp_path / "both.json").write_text(json.dumps(comparison | {"measure": "value-error"}))
    with pytest.raises(engine.InputError, match="only when you pick"):
        open_comparison("both.json")
    assert not (tmp_path / "ran").exists()
    assert main(["compare", "both.json", "--rule", "mine.py"]) == 0 and (tmp_path / "ran").exists()
