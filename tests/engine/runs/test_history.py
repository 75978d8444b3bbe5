"""Rewinding by each unit, changing the past, and the cap on memory."""

import numpy as np
import pytest

from engine.runs import history
from engine.runs.history import RecordedRun
from engine.world import edits
from tests.engine.worlds import make

WORLD = make(["S..H", ".#..", "X..G"], slip=0.2)


def moment(run):
    return run.counts(), run.tables().q.tolist(), run.tables().values.tolist()


@pytest.mark.parametrize("name", ["value-iteration", "policy-iteration", "mc-basic", "n-step-sarsa", "dyna-q"])
def test_stepping_back_retraces_stepping_forward(name, monkeypatch):
    monkeypatch.setattr(history, "_FIRST_SPACING", 0.0001)
    for unit in RecordedRun(WORLD, name).algorithm.step_sizes:
        run, moments = RecordedRun(WORLD, name), []
        for _ in range(12):
            moments.append(moment(run))
            run.advance(unit)
        for earlier in reversed(moments):
            run.step_back(unit)
            assert moment(run) == earlier, unit


def test_a_change_in_the_past_replaces_the_future(monkeypatch):
    monkeypatch.setattr(history, "_FIRST_SPACING", 0.0001)
    run, direct = RecordedRun(WORLD, "sarsa"), RecordedRun(WORLD, "sarsa")
    run.advance("steps", 5000)
    run.change(edits.changed(WORLD, gamma=0.5), run.task.settings, 0)
    run.advance("steps", 50_000)
    run.seek("steps", 1000)
    direct.advance("steps", 1000)
    for each in (run, direct):
        each.change(edits.with_rewards(WORLD, goal=3.0), each.task.settings, 0)
        each.advance("steps", 60_000)
    run.seek("steps", 0)
    run.seek("steps", 61_000)
    assert moment(run) == moment(direct) and run.world.gamma == 0.9


@pytest.mark.parametrize("edited", [False, True])
def test_history_stays_under_its_cap_and_what_is_left_is_exact(edited, monkeypatch):
    assert history.CHECKPOINT_BYTES + history.EVENT_BYTES < 256e6
    for name, value in {"CHECKPOINT_BYTES": 400_000, "EVENT_BYTES": 30_000, "_FIRST_SPACING": 0.0001}.items():
        monkeypatch.setattr(history, name, value)
    run, moments = RecordedRun(WORLD, "q-learning"), {}
    for turn in range(100):
        run.advance("steps", 20_000)
        if edited:
            run.change(edits.paint(run.world, "reward", (0, 1), -turn / 100), run.task.settings, 0)
        moments[run.count("ticks")] = moment(run)
        assert run.nbytes <= 430_000
    assert (run.earliest["ticks"] > 0) == edited
    reachable = [ticks for ticks in moments if ticks >= run.earliest["ticks"]]
    for ticks in np.random.default_rng(0).permutation(reachable)[:10]:
        run.seek("ticks", ticks)
        assert moment(run) == moments[ticks]
    run.seek("ticks", 0)
    assert run.counts() == run.earliest
