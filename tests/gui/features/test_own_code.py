"""Recordings and update rules in the window, and pictures from a script."""

import json

import gymnasium
import numpy as np
import pytest
from PIL import Image
from PySide6.QtTest import QTest

import engine
from engine.algorithms.own import picking
from engine.files.opening import open_file
from gui.features.compare.feature import comparing
from gui.features.own_code.callout import Callout
from tests.engine.recordings.loops import planner_loop, td_loop
from tests.engine.recordings.test_recording import counting_walk
from tests.gui.user import LEFT, choosing_file, pressing

RULE = "def update(q, s, a, r, s_next, alpha, gamma):\n    q[s, a] += alpha * (r + gamma * q[s_next].max() - q[s, a])\n"


def open_path(user, path, keys="Ctrl+O"):
    with user.answering(choosing_file(path)):
        user.keys(keys)
    return user.rest()


def ticks(user):
    snapshot = user.studio.session.snapshot
    return snapshot and snapshot.moment.counts["ticks"]


def test_it_goes_to_the_first_wrong_step_and_shows_both_equations(user, tmp_path):
    step, state, action, expected, got = td_loop(tmp_path / "run.npz", "q-learning", bug="no gamma", steps=400)
    open_path(user, tmp_path / "run.npz")
    callout, page = user.window.findChild(Callout), user.window.side.page("check")
    user.wait_until(callout.isVisible).rest()
    cell = divmod(state, 12)
    assert (ticks(user), user.studio.display.view.cell) == (step + 1, cell)
    assert user.studio.session.snapshot.q[*cell, action] == got
    assert f"{-expected:.3g}"[:4] in callout.text() and "γ is missing" in page.words.text()
    spot = user.window.canvas.placement.cell_rect(cell).toRect()
    assert not callout.geometry().intersects(spot) and callout.geometry().intersects(spot.adjusted(0, -30, 0, 30))

    user.keys("Left").rest()
    assert ticks(user) == step and not callout.isVisible()
    user.pick(page.method, "sarsa").wait_until(lambda: "differs from Sarsa" in page.words.text())
    user.pick(page.method, "q-learning").wait_until(lambda: "differs from Q-learning" in page.words.text())
    user.rest().keys("Right").rest()
    QTest.mouseClick(page.go, LEFT)
    assert ticks(user.rest()) == step + 1 and len(user.studio.runner.timeline.series.points) > 20


def test_it_follows_a_file_that_grows_and_one_that_is_begun_again(user, tmp_path):
    q, path = np.zeros((16, 4)), tmp_path / "run.npz"
    env = engine.record(gymnasium.make("FrozenLake-v1"), q, path)
    open_path(user, path)
    counting_walk(env, q, steps=30)
    user.wait_until(lambda: ticks(user) and user.studio.runner.timeline.furthest["steps"] == 30)
    counting_walk(env, q, steps=30)
    env.close()
    user.wait_until(lambda: user.studio.session.document.playback.recording.is_finished)
    user.rest().keys("End").rest()
    assert np.array_equal(user.studio.session.snapshot.q.reshape(16, 4), q)

    planner_loop(path, gymnasium.make("FrozenLake-v1"), sweeps=9)
    page = user.window.side.page("check")
    user.wait_until(lambda: "all 9 sweeps are those of Value iteration" in page.words.text()).rest()
    assert user.window.transport.counter.text() == "sweep 9"


def test_a_recording_belongs_to_its_world(user, tmp_path):
    td_loop(tmp_path / "run.npz", "td0", "lake", steps=50)
    open_path(user, tmp_path / "run.npz")
    for key in range(1, 10):
        user.keys(f"Ctrl+{key}").rest()
    user.keys("Ctrl+1").studio.paint.take_tool("brush")
    user.drag((0, 1)).rest()
    assert "another world" in user.studio.runner.problem
    user.keys("Ctrl+Z").rest()
    assert (user.studio.runner.problem, ticks(user)) == ("", 50)
    with user.answering(pressing("Close")):
        user.keys("Ctrl+M")
    assert "one run" in user.messages[-1]
    user.open(engine.build(["S.G"]))
    assert (user.studio.runner.algorithm.name, user.studio.runner.problem) == ("value-iteration", "")


def test_a_rule_is_run_compared_and_never_saved_with_the_world(user, tmp_path, monkeypatch):
    monkeypatch.setattr(picking, "_picked", {})
    rule = tmp_path / "mine.py"
    rule.write_text(RULE.replace("gamma * q", "gama * q"))
    open_path(user, rule, "Ctrl+U")
    assert "mine.py, line 2: NameError" in user.window.status.message.text()
    rule.write_text(RULE)
    open_path(user, rule, "Ctrl+U").keys(*["Right"] * 30, "Left").rest()
    ours = engine.run(user.studio.session.world, "q-learning", steps=29)
    assert np.array_equal(user.values, ours.values) and user.window.side.header.algorithm.value == "mine.py"

    with user.answering(choosing_file(tmp_path / "world.json")):
        user.keys("Ctrl+S")
    assert "mine" not in (tmp_path / "world.json").read_text() and open_file(tmp_path / "world.json").run
    user.keys("Ctrl+M")
    sampling = comparing(user.studio).window.document.sampling
    user.wait_until(lambda: not sampling.is_running)
    assert np.array_equal(*sampling.digest.results.scores)


@pytest.mark.usefixtures("qapp")
def test_a_script_saves_figures(tmp_path):
    world = engine.example("zhao-fig4.2")
    engine.figure(engine.solve(world), tmp_path / "v.svg", decimals=1)
    assert ">9.0<" in (tmp_path / "v.svg").read_text(encoding="utf-8")
    engine.figure(engine.evaluate(world, [4] * 4), tmp_path / "stay.svg", decimals=1)
    assert ">−10.0<" in (tmp_path / "stay.svg").read_text(encoding="utf-8")
    engine.figure(engine.run(world, "sarsa", steps=500).curves(), tmp_path / "curves.png", size=900, theme="dark")
    with Image.open(tmp_path / "curves.png") as image:
        assert image.width == 900 and max(image.getpixel((2, 2))) < 80
    with pytest.raises(engine.InputError, match="numbers"):
        engine.figure(world, numbrs=False)


def test_show_hands_the_world_to_a_window_of_its_own(monkeypatch, tmp_path):
    (tmp_path / "gridworld_studio").mkdir()
    (tmp_path / "gridworld_studio" / "main.py").write_text(
        f"open({str(tmp_path / 'seen')!r}, 'w').write(open(0).read())"
    )
    monkeypatch.setattr("engine.showing.__file__", str(tmp_path / "gridworld_studio" / "showing.py"))
    assert engine.show(engine.build(["S.G"])).wait() == 0
    assert json.loads((tmp_path / "seen").read_text())["map"] == ["S.G"]
