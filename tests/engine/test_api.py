"""The public Python API, the shipped examples, and the manual's snippets."""

import doctest
import os
import re
import subprocess
import sys
from pathlib import Path

import gymnasium
import numpy as np
import pytest

import gridworld_studio as gs
from engine import language
from engine.files.examples import example, examples
from engine.files.world_file import world_text
from engine.runs.run import Run
from tests.engine.worlds import random_world

ROOT = Path(__file__).parents[2]


def test_importing_a_small_module_stays_cheap():
    script = "import sys, engine.world.world; a = set(sys.modules); engine.load; print(*a); print(*sys.modules)"
    done = subprocess.run([sys.executable, "-c", script], cwd=ROOT, capture_output=True, text=True, check=True)
    before, after = (set(line.split()) for line in done.stdout.splitlines())
    assert "engine.api" in after - before and not {"numba", "scipy.sparse", "gymnasium", "PySide6"} & after


@pytest.mark.parametrize("page", ["worlds.md", "exports.md", "python.md", "importing.md", "own-code.md"])
def test_the_manuals_snippets_run_and_print_what_it_shows(tmp_path, monkeypatch, page):
    monkeypatch.chdir(tmp_path)
    blocks = re.findall(r"```(python|pycon|json)\n(.*?)```", (ROOT / "docs" / page).read_text(encoding="utf-8"), re.S)
    assert blocks
    scope = {}
    for kind, text in blocks:
        if kind == "json":
            Path("world.json").write_text(text, encoding="utf-8")
            gs.solve(gs.load("world.json"))
        elif kind == "python":
            exec(text, scope)
        else:
            session = doctest.DocTestParser().get_doctest(text, scope, page, None, 0)
            assert not doctest.DocTestRunner(verbose=False).run(session, clear_globs=False).failed
            scope = session.globs


def test_the_manual_shows_exactly_the_public_names():
    table = re.findall(r"^\| `gs\.(\w+)", (ROOT / "docs" / "python.md").read_text(encoding="utf-8"), re.M)
    assert sorted(table) == sorted(gs.__all__)
    assert all(callable(getattr(gs, name)) for name in table) and not hasattr(gs, "Run")


def test_building_takes_numpy_and_gymnasiums_maps():
    lake = gymnasium.make("FrozenLake-v1").unwrapped.desc
    assert gs.build(lake).letters() == ["S...", ".H.H", "...H", "H..G"]
    for reward in (np.array([[np.nan, 2]]), [np.array([np.nan, 2], np.float32)], [[np.nan, np.int64(2)]]):
        world = gs.build("S.", gamma=np.float32(0.5), layers={"reward": reward})
        assert gs.solve(world).start_value == pytest.approx(4, abs=1e-6)


def test_a_change_keeps_the_rest():
    world = gs.example("sb-exercise6.10-stochastic-wind")
    assert gs.change(world) == world
    calm = gs.change(world, rules={"gusty": False}, layers={"wind": None})
    assert (calm.rules.actions, calm.rules.gusty, calm.layers) == (world.rules.actions, False, {})


def test_following_the_optimal_policy_earns_the_optimal_values():
    for seed in range(15):
        best = gs.solve(mdp := gs.compile(random_world(seed)))
        shared = best.best / np.maximum(best.best.sum(axis=2, keepdims=True), 1)
        for answer in (
            gs.evaluate(mdp, best.policy),
            gs.evaluate(mdp, shared),
            gs.run(mdp, "value-iteration"),
        ):
            np.testing.assert_allclose(answer.values, best.values, atol=3e-6)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda world: gs.build("S.G", rules={"slip": 20}), "rules.slip: 20 is outside"),
        (lambda world: gs.build("S.G", gamma=np.nan), "gamma: NaN"),
        (lambda world: gs.change(world, slip=0.1), "it belongs inside"),
        (lambda world: gs.example("zhao-fig34a"), "did you mean zhao-fig3.4a"),
        (lambda world: gs.run(world, "sarsa", steps=-1), "steps: must be a whole number"),
        (lambda world: gs.run(world, "sarsa", steps=1, episodes=1), "only one of"),
        (lambda world: gs.run(world, "sarsa", alfa=0.1), "did you mean alpha"),
        (lambda world: gs.evaluate(world, np.ones(7)), "its shape is"),
        (lambda world: gs.evaluate(world, [["up", "jump", None]]), r"policy\[0\]\[1\]: .jump. is not one"),
        (lambda world: gs.solve(world).csv("w"), "kind: must be"),
    ],
)
def test_mistakes_are_named(call, message):
    with pytest.raises(gs.InputError, match=message):
        call(gs.build("S.G"))


def test_every_example_is_a_clean_file_that_solves_and_has_its_chinese():
    chinese = language.catalogue("zh_CN")
    assert len({item.title for item in examples()}) == len(examples()) > 40
    for item in examples():
        opened = example(item.key)
        assert world_text(opened.world, opened.run) == item.path.read_text(encoding="utf-8")
        assert gs.solve(opened.world).status == "converged"
        assert {item.title, item.source, opened.world.notes} - {""} <= set(chinese)
        if opened.run:
            assert Run(opened.world, opened.run.algorithm, opened.run.settings).count("ticks") == 0


def test_the_painted_epsilon_greedy_policy_has_the_values_of_zhaos_figure_5_6b():
    printed = [
        [0.4, 0.5, 0.9, 1.3, 1.4],
        [0.1, 0.0, 0.5, 1.3, 1.7],
        [0.1, -0.4, 3.4, 1.4, 1.9],
        [-0.1, 3.4, 3.3, 3.7, 2.2],
        [-0.3, 2.6, 3.7, 3.1, 2.7],
    ]
    values = gs.evaluate(gs.example("zhao-fig5.6b")).values
    np.testing.assert_allclose(values, printed, atol=0.05)


def test_q_learning_overestimates_noisy_rewards_and_double_q_does_not():
    opened = example("sb-ex6.7-maximization-bias")
    mdp, left, right = gs.compile(opened.world), 3, 1
    assert gs.solve(mdp).q[1, 1, [left, right]] == pytest.approx([-0.1, 0])

    # The bias is at its height after about twenty episodes, and then fades.
    def share_that_prefer_left(algorithm):
        runs = (gs.run(mdp, algorithm, episodes=20, seed=seed, **opened.run.settings) for seed in range(200))
        return np.mean([run.q[1, 1, left] > run.q[1, 1, right] for run in runs])

    assert share_that_prefer_left("q-learning") > 0.7 and share_that_prefer_left("double-q-learning") < 0.3


def test_evaluate_takes_a_scripts_arrays():
    lake = gymnasium.make("CliffWalking-v1")
    along_the_edge = np.array([2] * 24 + [1] * 11 + [2] + [0] * 12)
    ours = gs.change(gs.example("gym-cliffwalking-plain-g0.99"), gamma=1)
    exported = along_the_edge[ours.is_state.ravel()]
    for world, policy in (
        (gs.from_gym(lake, 1.0), along_the_edge),
        (ours, along_the_edge),
        (ours, along_the_edge.reshape(4, 12)),
        (ours, exported),
        (ours, np.eye(4)[exported]),
    ):
        assert gs.evaluate(world, policy).start_value == pytest.approx(-13)
    with pytest.raises(gs.InputError, match="4 is not a whole number from 0 to 3"):
        gs.evaluate(ours, exported + 2)


def test_a_runs_curves_are_its_errors_on_the_way():
    world = gs.example("zhao-fig3.4a")
    curves = gs.run(world, "value-iteration", sweeps=6).curves()
    errors = [abs(gs.run(world, "value-iteration", sweeps=k).values - gs.solve(world).values).max() for k in range(7)]
    assert curves["error"].x.tolist() == list(range(7)) and curves["error"].y == pytest.approx(errors)
    with pytest.raises(gs.InputError, match="only a run"):
        gs.solve(world).curves()


NOTEBOOK = """
import ast, json, sys
scope = {}
for cell in json.load(open(sys.argv[1], encoding="utf-8"))["cells"]:
    if cell["cell_type"] == "code":
        *body, last = ast.parse("".join(cell["source"])).body
        exec(compile(ast.Module(body), "cell", "exec"), scope)
        shown = eval(compile(ast.Expression(last.value), "cell", "eval"), scope)
        print(shown._repr_png_()[1:4] if hasattr(shown, "_repr_png_") else shown)
"""


def test_the_notebook_runs_and_draws_without_a_display(tmp_path):
    hidden = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
    environment = {name: value for name, value in os.environ.items() if name not in hidden} | {"PYTHONPATH": str(ROOT)}
    command = [sys.executable, "-c", NOTEBOOK, ROOT / "docs" / "own-code.ipynb"]
    printed = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, check=True, text=True).stdout
    assert printed.count("b'PNG'") == 4 and "A time limit is taken for an ending" in printed and "\n-13.0" in printed
