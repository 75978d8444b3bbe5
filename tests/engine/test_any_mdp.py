"""Worlds with A(s), own outcomes, fences and items, through every part of the engine."""

import csv
import json
import runpy
from statistics import mean

import gymnasium
import numpy as np
import pytest
from gridworld_studio.gym import GridworldEnv

import gridworld_studio as gs
from engine.algorithms.catalogue import CATALOGUE
from engine.exact.solver import evaluate, solve
from engine.files.export import loading_snippet
from engine.files.opened import SavedRun
from engine.homework.checker import Checker
from engine.homework.reference import Question
from engine.homework.starting_table import read_starting_table
from engine.lessons.lesson import Lesson, Page, Scene
from engine.lessons.lesson_file import lesson_from_text, lesson_text
from engine.runs.driving import Drive, walker
from engine.runs.history import RecordedRun
from engine.runs.snapshot import snapshot_of_run
from engine.theory.affine import affine_effect
from engine.view import View
from engine.world import edits
from engine.world.world import Cell
from tests.engine.cli.commands import call, data, output
from tests.engine.exact.test_undiscounted import best_totals
from tests.engine.mdp.plain_rules import PlainRules, plain_state
from tests.engine.worlds import rich_data, rich_world

KEY_AND_DOOR = gs.build(["KSDG"], rewards={"key": 0.5})


def by_plain_state(mdp, values):
    return {plain_state(mdp.world, row): values[row] for row in np.flatnonzero(mdp.is_state).tolist()}


@pytest.mark.parametrize("seed", range(25))
def test_exact_answers_and_planners_agree_with_plain_sweeps(seed):
    plain, mdp = PlainRules(rich_data(seed, gamma=0.7)), gs.compile(rich_world(seed, gamma=0.7))
    answers = [
        (solve(mdp).values, max),
        (solve(mdp, 0.3).values, lambda q: 0.7 * max(q) + 0.3 * mean(q)),
        (evaluate(mdp, mdp.uniform_policy()).values, mean),
        *((gs.run(mdp, name)._result.values, max) for name in ("value-iteration", "policy-iteration")),
    ]
    expected = {combine: dict(plain.values(55, combine)) for combine in {combine for _, combine in answers}}
    for values, combine in answers:
        assert by_plain_state(mdp, values) == pytest.approx(expected[combine], abs=2e-6)


def test_at_gamma_1_the_optimum_is_the_best_of_all_policies():
    small = [mdp for seed in range(250) if (mdp := gs.compile(rich_world(seed, 2, gamma=1))).rows <= 9]
    small = [mdp for mdp in small if mdp.model.actions ** len(mdp.model.acting) <= 400]
    assert len(small) > 100
    for mdp in small:
        np.testing.assert_allclose(solve(mdp).values, best_totals(mdp), atol=1e-5)


@pytest.mark.parametrize("name", CATALOGUE)
def test_every_algorithm_runs_and_rewinds_while_items_are_painted(name):
    world = gs.build(
        "[['K', 'S', 'D', 1], [' ', '$', '#', -1]]", layers={"fence": [["v", None, None, None], [None] * 4]}
    )
    run = RecordedRun(world, name)
    seen = []
    for cell, kind in (((1, 0), Cell.COIN), ((0, 0), Cell.FLOOR), ((1, 1), Cell.KEY)):
        run.advance("ticks", 700)
        run.change(edits.paint(run.world, "map", cell, kind), run.task.settings, 0)
        snapshot_of_run(run, View(cell=(0, 1), side_by_side=True, mistakes=True, heat="error"))
        seen.append((run.count("ticks"), run.tables().q))
        assert np.isfinite(seen[-1][1][run.mdp.allowed]).all()
    run.advance("ticks", 300)
    for ticks, q in seen[::-1]:
        run.seek("ticks", ticks)
        np.testing.assert_array_equal(run.tables().q, q)


@pytest.mark.parametrize("name", [name for name, each in CATALOGUE.items() if each.aim.kind == "optimal"])
def test_every_control_method_fetches_the_key(name):
    world = gs.build(["KSDG"], rules={"actions": ["left", "right"]})
    assert gs.evaluate(world, gs.run(world, name)).start_value == pytest.approx(0.9**3, abs=1e-6)


@pytest.mark.parametrize("name", ["value-iteration", "q-learning", "q-learning-linear"])
def test_painting_a_coin_keeps_what_was_learned(name):
    world = gs.build(["KSDG", "#.##"])
    run = RecordedRun(world, name)
    run.advance_until(run.usual_end())
    before = by_plain_state(run.mdp, run.tables().values)
    run.change(edits.paint(world, "map", (1, 1), Cell.COIN), run.task.settings, 0)
    after = by_plain_state(run.mdp, run.tables().values)
    assert before[(0, 2), frozenset([(0, 0)])] == pytest.approx(1, abs=1e-3)
    assert after == {(cell, taken): before[cell, taken - {(1, 1)}] for cell, taken in after}


def test_driving_cannot_leave_the_allowed_actions():
    drive = Drive(walker(gs.compile(gs.build("[['S', 3]]")), 0))
    for action in (4, 1, 3, 4):  # exit, right, left, exit
        drive.take(action)
    assert (drive.moves["a"].tolist(), drive.moves["r"].tolist(), drive.is_over) == ([1, 4], [0, 3], True)


@pytest.mark.parametrize("seed", range(12))
@pytest.mark.parametrize("suffix", [".json", ".npz", ".csv"])
def test_code_that_ignores_the_new_keys_solves_an_export(seed, suffix, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    mdp = gs.compile(rich_world(seed, gamma=0.6))
    gs.export(mdp, path := f"mdp{suffix}")
    (tmp_path / "load.py").write_text(loading_snippet(mdp, path))
    np.testing.assert_allclose(runpy.run_path("load.py")["v"], solve(mdp).values[mdp.states], atol=2e-6)
    assert suffix == ".csv" or gs.load(path) == mdp.world


def test_an_export_says_what_is_allowed_and_taken(tmp_path):
    world = gs.build("[['K', 'S', 2]]", rules={"actions": ["left", "right", "exit"]})
    for suffix in ("json", "csv"):
        gs.export(world, tmp_path / f"mdp.{suffix}")
    mdp = json.loads((tmp_path / "mdp.json").read_text())
    assert mdp["states"] == [[0, 1], [0, 2], [0, 0], [0, 1], [0, 2], None]
    assert mdp["taken"] == [[], [], [[0, 0]], [[0, 0]], [[0, 0]], []]
    assert mdp["allowed"][:2] == [[True, True, False], [False, False, True]]
    assert mdp["P"][0][2] == mdp["P"][0][0] == [[1, 2, 0, False]] and mdp["P"][1] == [[[1, 5, 2, True]]] * 3
    rows = list(csv.DictReader((tmp_path / "mdp.csv").read_text().splitlines()))
    assert [(row["allowed"], row["taken"]) for row in rows[5:9]] == [("1", ""), *[("1", "r0c0")] * 2, ("0", "r0c0")]


def test_gymnasium_gets_a_mask_and_draws_what_is_left():
    env = GridworldEnv(gs.build("[['K', 'S', 'D', 2]]"), "ansi")
    _, info = env.reset(seed=0)
    assert info["action_mask"].tolist() == [1, 1, 1, 1, 0] and env.render() == "K@DG\n"
    masks = [env.step(action)[4]["action_mask"] for action in (3, 1, 1, 1)]
    assert env.render() == ".S.@\n" and env.action_space.sample(masks[-1]) == 4
    assert env.step(4)[1:3] == (2, True) and isinstance(env.action_space, gymnasium.spaces.Discrete)


def test_results_are_of_the_holding_that_is_asked_for(tmp_path):
    gs.save(KEY_AND_DOOR, path := tmp_path / "world.json")
    bare, keyed = data("solve", path), data("solve", path, "--taken", "0,0")
    assert bare["values"] == [[None, pytest.approx(0.5 + 0.9**3), None, 0]]
    assert keyed["values"] == [pytest.approx([0.81, 0.9, 1, 0])] and keyed["start_value"] == bare["start_value"]
    assert gs.solve(KEY_AND_DOOR).with_taken((0, 0)).policy.tolist() == [["right"] * 3 + [None]]
    assert "holds no coin or key" in call("solve", path, "--taken", "0,1")[2]
    assert "add --taken" in call("explain", path, "--cell", "0,2")[2]
    assert data("explain", path, "--cell", "0,2", "--taken", "0,0")["best"] == ["right"]
    assert data("solve", "cs188-book")["q"][0][3] == [None, None, None, None, 1]
    assert "q(s4, exit) = 1.000  ← max" in output("explain", "cs188-book", "--cell", "0,3")


def test_an_actions_name_stays_text(tmp_path):
    name = r'=a,"b" \&%'
    world = gs.build(
        ["S"], rules={"actions": [name]}, outcomes=[{"from": [0, 0], "action": name, "to": [[1, None, 1]]}]
    )
    answer = gs.solve(world)
    assert next(csv.reader(answer.csv("q").splitlines())) == ["state", f"'{name}"]
    assert r'=a,"b" \textbackslash{}\&\%' in answer.latex("policy")
    gs.save(world, tmp_path / "w.json")
    output("run", tmp_path / "w.json", "--algorithm", "sarsa", "--steps", 2, "--transitions", tmp_path / "moves.csv")
    gs.export(world, tmp_path / "mdp.csv")
    for file in ("moves.csv", "mdp.csv"):
        assert {row["action"] for row in csv.DictReader((tmp_path / file).read_text().splitlines())} == {f"'{name}"}


def test_scaling_rewards_scales_items_and_own_outcomes():
    for seed in range(30):
        assert affine_effect(rich_world(seed, gamma=0.8), 3, 0).largest_miss == 0


@pytest.mark.parametrize("seed", [seed for seed in range(40) if rich_world(seed).must_act.sum() >= 4])
def test_the_checker_marks_our_tables_and_finds_a_wrong_entry(seed):
    mdp = gs.compile(rich_world(seed, gamma=0.8))
    world, answer = mdp.world, gs.solve(mdp)
    taken = world.items.taken(held := world.held_in(mdp.model.acting[-1]))
    for kind in ("v", "q", "policy"):
        question = Question(kind, taken=() if kind == "q" else taken)
        assert Checker(mdp, question).check(answer.with_taken(*taken).csv(kind)).is_right, kind
    values = solve(mdp).values
    values[mdp.model.acting[-1]] += 0.5
    verdict = Checker(mdp, Question("v")).check(str(values[mdp.is_state].tolist()))
    assert (verdict.wrong_count, verdict.held, verdict.worst) == (1, held, mdp.model.acting[-1])


@pytest.mark.parametrize(("rows", "along", "across"), [(["KSDG"], " ", "\n"), (list("KSDG"), "\n", " ")])
def test_a_grid_as_long_as_the_list_of_acting_states_is_a_grid(rows, along, across, tmp_path):
    mdp = gs.compile(gs.build(rows))
    checker = Checker(mdp, Question())
    grid = along.join(["0", "0.729", "0", "0"])
    assert checker.check(grid).is_right and not checker.check(grid.replace("0.729", "0.81")).is_right
    assert checker.check(across.join(["0.729", "0.81", "0.9", "1"])).is_right
    for kind in ("v", "q", "policy"):
        assert checker.check(gs.solve(mdp).csv(kind)).is_right, kind
    (path := tmp_path / "start.txt").write_text(grid)
    assert read_starting_table(path, mdp)[1] == (0.729,)


def test_the_checker_reads_stakes_and_refuses_what_is_not_allowed():
    checker = Checker(gs.compile(gs.example("sb-ex4.3-gambler")), Question("policy"))
    bold = [min(capital, 100 - capital) for capital in range(1, 100)]
    assert checker.check(str(bold)).is_right
    assert checker.check(" ".join(f"stake {stake}" for stake in bold)).is_right
    assert [each.position for each in checker.check(str([2, *bold[1:]])).differences()] == [(0, 0)]


def test_two_grids_of_a_world_with_items_get_no_mark():
    checker = Checker(gs.compile(gs.build(["KS.G", "...."])), Question())
    with pytest.raises(gs.InputError, match="another holding"):
        checker.check("V\n- 0.9 1 0\n0.73 0.81 0.9 1\n\nV\n0.81 0.9 1 0\n0.73 0.81 0.9 1")


@pytest.mark.parametrize("kind", ["v", "q"])
@pytest.mark.parametrize("name", [name for name, each in CATALOGUE.items() if each.starts_from_tables])
def test_a_run_starts_from_a_saved_table(name, kind, tmp_path):
    world = gs.example("cs188-book")
    answer = gs.evaluate(world) if CATALOGUE[name].aim.kind == "painted" else gs.solve(world)
    (tmp_path / "table.csv").write_text(answer.csv(kind))
    started = data(
        "run", "cs188-book", "--algorithm", name, f"--{CATALOGUE[name].axis}", 0, "--from", tmp_path / "table.csv"
    )
    np.testing.assert_allclose(np.array(started["values"], float), answer.values, atol=2e-6)


def test_python_starts_from_an_answer_or_an_array():
    answer = gs.solve(KEY_AND_DOOR)
    assert gs.run(KEY_AND_DOOR, "q-learning", steps=0, start=answer).start_value == pytest.approx(answer.start_value)
    swept = gs.run(gs.build(["S.G"]), "value-iteration", sweeps=1, start=[[5, 7, 9]])
    assert swept.values.tolist() == [pytest.approx([6.3, 6.3, 0])]
    with pytest.raises(gs.InputError, match="keeps no table"):
        gs.run(KEY_AND_DOOR, "dqn", start=answer)


def numbered(states, names=None):
    random = np.random.default_rng(states)
    return gs.from_arrays(
        random.dirichlet(np.ones(states), (states, 2)), random.random((states, 2)), 0.9, actions=names
    )


PRINTED = {
    "items": gs.build(["S$.", "KDG"]),
    "exits": gs.example("cs188-book"),
    "stakes": gs.example("sb-ex4.3-gambler"),
    "two states": numbered(2),
    "five states": numbered(5),
    "numbers as names": numbered(5, ["1", "0"]),
}


@pytest.mark.parametrize("name", PRINTED)
@pytest.mark.parametrize("options", ["", "--json", "--table policy", "--table q", "--latex", "--csv --table q"])
def test_what_solve_prints_is_marked_right(name, options, tmp_path):
    gs.save(PRINTED[name], world := tmp_path / "world.json")
    (answer := tmp_path / "answer.txt").write_text(output("solve", world, *options.split()))
    assert "Right: " in output("check", world, answer).splitlines()[0]


def test_a_lesson_keeps_its_holdings_and_its_table_and_omits_them_where_unused():
    run = SavedRun(table=((None,), *[(2.5,)] * 7))
    keyed = Scene(KEY_AND_DOOR, run, view=View(taken=((0, 0),), side_by_side=True))
    lesson = Lesson({"en": "Keys"}, (Page(keyed, reveal=Scene(KEY_AND_DOOR)),))
    assert lesson_from_text(lesson_text(lesson)) == lesson and keyed.played().tables().values[1] == 2.5
    plain = lesson_text(Lesson({"en": "Keys"}, (Page(Scene(KEY_AND_DOOR)),)))
    assert not any(f'"{key}"' in plain for key in ("taken", "side_by_side", "table"))
