"""The command line's contract."""

import csv
import os
import re
import signal
import subprocess
import sys
import types
from pathlib import Path

import numpy as np
import pytest

import main
from engine.algorithms.catalogue import CATALOGUE
from engine.files.examples import examples
from engine.files.opened import SavedRun
from engine.files.world_file import save_world
from engine.runs.run import Run
from tests.engine.cli.commands import call, data, output
from tests.engine.worlds import make, random_world

ZHAO = "zhao-fig3.4a"


@pytest.fixture
def saved(tmp_path):
    def save(world, run=None):
        save_world(tmp_path / "世界 1.json", world, run)
        return tmp_path / "世界 1.json"

    return save


def test_the_json_of_a_solution(saved):
    result = data("solve", saved(make(["S.G", "#.C"], actions=("right", "down", "stay"))))
    assert (result["status"], result["start_value"]) == ("converged", pytest.approx(0.9))
    assert result["values"] == [pytest.approx([0.9, 1, 0]), [None, pytest.approx(0), None]]
    assert result["q"][0] == [pytest.approx([0.9, 0.81, 0.81]), pytest.approx([1, 0, 0.9]), [0, 0, 0]]
    assert result["best"] == [[["right"], ["right"], []], [None, ["down", "stay"], None]]
    assert result["policy"][0] == ["right", "right", None] and result["seconds"] > 0


def test_values_that_do_not_settle_are_spelled_out(saved):
    path = saved(make(["G#.#X"], gamma=1, goal_ends=False, floor=0))
    for command in (["solve"], ["evaluate"], ["run", "--algorithm", "value-iteration"]):
        result = data(*command, path)
        assert result["values"] == [["inf", None, 0, None, "-inf"]] and result["q"][0][4] == ["-inf"] * 4
        assert result["status"] == "unbounded" and "[0, 0]" in result["message"]
    assert data("explain", path, "--cell", "0,4")["actions"]["up"] == {"q": "-inf", "terms": [[1, [0, 4], -1, "-inf"]]}


def test_text_csv_and_latex_show_the_same_table():
    assert "0.762      #  0.660  -1.000" in output("solve", "aima3-fig17.3")
    assert "↑  #  ↑" in output("solve", "aima3-fig17.3", "--table", "policy")
    assert "s1  [0, 0]  7.1" in output("solve", "zhao-fig4.2", "--table", "q", "--digits", 1)
    assert output("solve", "zhao-fig4.2", "--csv", "--digits", 1) == "9.0,10.0\n10.0,10.0\n"
    assert output("solve", "zhao-fig4.2", "--csv", "--table", "policy") == "down,down\nright,stay\n"
    assert r"$8.5$ & $10.0$ \\" in output("evaluate", "zhao-fig2.5", "--latex", "--digits", 1)


@pytest.mark.parametrize("name", CATALOGUE)
def test_a_run_stops_at_exactly_its_count(name):
    for unit in {"sweeps", "steps", "episodes"} & set(CATALOGUE[name].step_sizes):
        for count in (0, 3, 1234)[: 2 if unit == "episodes" else 3]:
            result = data("run", "cs188-book", "--algorithm", name, f"--{unit}", count)
            assert (result[unit], result["status"]) == (count, "limit")


def test_a_saved_run_gives_the_defaults(saved):
    world = make(["S.G"], slip=0.2)
    path = saved(world, SavedRun("sarsa", {"alpha": 0.3, "alpha_decay": 9, "episode_length": 7}, 5))
    result = data("run", path, "--steps", "1e3")
    same = Run(world, "sarsa", {"alpha": 0.3, "alpha_decay": 9, "episode_length": 7}, 5)
    same.advance("steps", 1000)
    assert result["values"] == [same.tables().values[:3].tolist()]

    def chosen(*options):
        result = data("run", path, "--steps", 1, *options)
        return [*(result["settings"][name] for name in ("alpha", "alpha_decay", "episode_length")), result["seed"]]

    assert chosen("--set", "alpha=0.2", "--seed", 0) == [0.2, 0, 7, 0]
    assert chosen("--textbook", "--set", "episode-length=3") == [0.1, 0, 3, 5]
    assert chosen("--algorithm", "q-learning") == [0.5, 50, 100, 0]


def test_explained_terms_add_up_to_the_solved_values(saved):
    for seed in range(15):
        world = random_world(seed)
        path, (row, column) = saved(world), np.argwhere(world.is_state)[-1]
        for command, options in (("solve", []), ("evaluate", ["--policy"])):
            value = data(command, path)["values"][row][column]
            actions = data("explain", path, "--cell", f"{row},{column}", *options)["actions"].values()
            q = [sum(p * (r + world.gamma * v) for p, _, r, v in each["terms"]) for each in actions]
            assert q == pytest.approx([each["q"] for each in actions])
            total = sum(each["probability"] * each["q"] for each in actions) if options else max(q, default=0)
            assert total == pytest.approx(value, abs=2e-6)
            assert output("explain", path, "--cell", f"{row},{column}", *options)


def test_explain_writes_zhaos_fig_2_5_as_he_does():
    text = output("explain", "zhao-fig2.5", "--cell", "0,0", "--policy", "--digits", 1)
    assert "v(s1) = 0.5 × 8.0 + 0.5 × 9.0 = 8.5" in text and "-0.5 (immediate) + 9.0 (future)" in text


@pytest.mark.parametrize("name", ["mdp.json", "mdp.npz"])
def test_an_export_solves_as_its_world_does(name, tmp_path):
    assert "States: 25" in output("export", ZHAO, "-o", tmp_path / name)
    assert data("solve", tmp_path / name)["values"] == data("solve", ZHAO)["values"]


def test_the_listings_are_complete():
    listed, text = data("algorithms"), output("algorithms")
    assert list(listed) == list(CATALOGUE) and listed["q-learning"]["settings"]["alpha"]["high"] == 1
    for name, algorithm in CATALOGUE.items():
        assert name in text and all(each.help in output("algorithms", name) for each in algorithm.settings)
    assert [line.split()[0] for line in output("examples").splitlines()] == [each.key for each in examples()]


def test_transitions_are_written_beside_the_result(tmp_path, monkeypatch):
    command = ("run", ZHAO, "--algorithm", "q-learning", "--steps", 300, "--transitions", tmp_path / "moves.csv")
    assert data(*command)["values"] == data(*command[:-2])["values"]
    assert len(list(csv.DictReader((tmp_path / "moves.csv").read_text().splitlines()))) == 300
    monkeypatch.setattr("engine.runs.transitions.MOST_MOVES", 200)
    assert "only the first 200 moves" in call(*command)[2]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("slove x.json", "did you mean solve?"),
        ("missing.json", "missing.json: cannot be read"),
        ("solve", "FILE"),
        ("solve missing.json", "missing.json: cannot be read"),
        ("solve .", "folder"),
        ("solve walls.txt", "walls.txt: map:"),
        ("solve map.txt --epsilon nan", "--epsilon: 'nan' is not a number from 0 to 1"),
        ("solve map.txt --json --csv", "--csv"),
        ("solve map.txt --language fr", "--language"),
        ("run map.txt", "--algorithm"),
        ("run map.txt --algorithm qlearning", "did you mean q-learning?"),
        ("run map.txt --algorithm sarsa --sweeps 3", "sweeps: sarsa counts"),
        ("run map.txt --algorithm value-iteration --steps 3", "steps: value-iteration counts sweeps"),
        ("run map.txt --algorithm sarsa --steps -1", "--steps"),
        ("run map.txt --algorithm sarsa --steps 1.5", "--steps"),
        ("run map.txt --algorithm sarsa --steps 1e999999999", "--steps"),
        ("run map.txt --algorithm sarsa --seed nan", "--seed"),
        ("run map.txt --algorithm sarsa --set alpha", "KEY=VALUE"),
        ("run map.txt --algorithm sarsa --set alpha=2", "setting alpha"),
        ("run map.txt --algorithm sarsa --set alfa=1", "did you mean alpha?"),
        ("run ended.txt --algorithm sarsa", "ended.txt: map:"),
        ("run map.txt --algorithm value-iteration --transitions t.csv", "makes no moves"),
        ("run map.txt --algorithm sarsa --transitions map.txt", "its own source"),
        ("run map.txt --algorithm sarsa --steps 1 --transitions no/t.csv", "cannot be written"),
        ("export map.txt -o map.txt", "map.txt"),
        ("explain map.txt --cell 1", "a row and a column"),
        ("explain map.txt --cell 1,0", "off the map"),
        ("explain map.txt --cell=0,-1", "off the map"),
        ("explain map.txt --cell 0,3", "not a state"),
        ("map.txt map.txt", "unrecognized"),
    ],
)
def test_bad_input_gets_one_line_and_changes_nothing(arguments, cause, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    files = {"map.txt": "S.G#", "walls.txt": "##", "ended.txt": "GH"}
    for name, text in files.items():
        Path(name).write_text(text)
    status, out, error = call(*arguments.split())
    assert (status, out, error.count("\n")) == (2, "", 1) and cause in error
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == files


def test_no_command_opens_the_window_if_it_can(monkeypatch, saved):
    path, opened = saved(make(["SG"])), []
    monkeypatch.setitem(
        sys.modules, "gui.shell.app", types.SimpleNamespace(open_window=lambda it, _: opened.append(it) or 0)
    )
    monkeypatch.setattr("engine.runs.warm_up.begin_early", lambda: None)
    monkeypatch.setattr(main, "window_problem", lambda: None)
    assert (call()[0], call(path)[0], opened) == (0, 0, [None, path])
    monkeypatch.setattr(main, "window_problem", lambda: "no display")
    assert call() == (2, "", "no display\n")


def process(*arguments, python=(), **environment):
    command = [sys.executable, *python, main.__file__, *arguments]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    return subprocess.Popen(command, env={**os.environ, **environment}, **pipes)


def test_output_is_utf_8_in_the_chosen_language_and_needs_no_qt():
    child = process("solve", ZHAO, "--language", "zh", python=("-X", "importtime"), PYTHONIOENCODING="ascii")
    out, imports = child.communicate(timeout=300)
    assert "最优" in out.decode() and "→" in out.decode()
    assert b"numba" in imports and b"PySide6" not in imports


@pytest.mark.skipif(os.name != "posix", reason="pipes and signals differ on Windows")
def test_a_closed_pipe_ends_quietly():
    with process("algorithms", "--json") as child:
        child.stdout.close()
        assert (child.stderr.read(), child.wait(60)) == (b"", 141)


@pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full")
def test_a_full_disk_gets_one_line():
    with Path("/dev/full").open("wb") as full:
        ended = subprocess.run([sys.executable, main.__file__, "examples"], stdout=full, stderr=subprocess.PIPE)
    assert (ended.returncode, ended.stderr.count(b"\n")) == (2, 1)


def test_ctrl_c_ends_quietly_and_leaves_no_file(monkeypatch, tmp_path):
    monkeypatch.setattr("engine.files.experience_csv._lines", lambda _: signal.raise_signal(signal.SIGINT))
    usual = signal.signal(signal.SIGINT, signal.default_int_handler)
    result = call("run", ZHAO, "--algorithm", "sarsa", "--steps", 9, "--transitions", tmp_path / "moves.csv")
    signal.signal(signal.SIGINT, usual)
    assert result == (130, "", "") and not list(tmp_path.iterdir())


@pytest.mark.parametrize("command", main.COMMANDS)
def test_every_command_has_help(command, capsys):
    with pytest.raises(SystemExit) as stopped:
        main.main([command, "--help", "--language", "en"])
    assert stopped.value.code == 0 and f"usage: gridworld-studio {command}" in capsys.readouterr().out


def test_the_manuals_examples_are_true(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    manual = (Path(main.__file__).parent / "docs" / "commands.md").read_text("utf-8")
    shown = re.findall(r"```console\n\$ gridworld-studio (.*?)\n(.*?)```", manual, re.DOTALL)
    assert len(shown) >= 4
    for command, printed in shown:
        assert output(*command.split()) == printed
    (script,) = re.findall(r"```python\n(.*?)```", manual, re.DOTALL)
    subprocess.run([sys.executable, "-c", script], check=True)


@pytest.mark.parametrize("ending", [["--sweeps", "3"], []])
def test_a_run_that_ends_as_asked_gives_no_warning(ending):
    assert call("run", "zhao-fig4.2", "--algorithm", "value-iteration", "--csv", *ending)[::2] == (0, "")
