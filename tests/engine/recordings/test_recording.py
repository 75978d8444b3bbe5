"""What `record` writes, and the run that it plays as."""

import subprocess
import sys
import time
from collections import defaultdict
from pathlib import Path

import gymnasium
import numpy as np
import pytest

import engine
from engine.files.opening import open_file
from engine.recordings import recorder
from engine.runs.history import RecordedRun
from main import main

ROOT = Path(__file__).parents[3]
STATES, ACTIONS = 16, 4
# Each with how to add to an entry.
KINDS = {
    "float16": (lambda: np.zeros((STATES, ACTIONS), np.float16), None),
    "integers": (lambda: np.zeros((STATES, ACTIONS), np.int16), None),
    "objects": (lambda: np.zeros((STATES, ACTIONS), object), None),
    "column order": (lambda: np.zeros((STATES, ACTIONS), order="F"), None),
    "a grid": (lambda: np.zeros((4, 4, ACTIONS)), lambda q, s, a: (q[divmod(s, 4)], a)),
    "by action": (lambda: np.zeros((ACTIONS, STATES)), lambda q, s, a: (q[a], s)),
    "lists": (lambda: [[0] * ACTIONS for _ in range(STATES)], None),
    "rows": (lambda: defaultdict(lambda: np.zeros(ACTIONS, np.float32)), None),
    "rows as lists": (lambda: defaultdict(lambda: [0.0] * ACTIONS), None),
    "nested": (lambda: defaultdict(lambda: defaultdict(float)), None),
    "pairs": (lambda: defaultdict(float), lambda q, s, a: (q, (s, a))),
}


def lake():
    return gymnasium.make("FrozenLake-v1")


def counting_walk(env, table, place=None, steps=300):
    """It counts each pair's visits in the table. Gives the counts after each step, and each episode's length."""
    counts, history, lengths = np.zeros((STATES, ACTIONS)), [], [0]
    s, _ = env.reset(seed=0)
    for a in np.random.default_rng(0).integers(ACTIONS, size=steps):
        s_next, _, terminated, truncated, _ = env.step(a)
        row, key = place(table, s, a) if place else (table[s], a)
        row[key] += 1
        counts[s, a] += 1
        history.append(counts.copy())
        lengths[-1] += 1
        lengths += [0] * (terminated or truncated)
        s = env.reset()[0] if terminated or truncated else s_next
    return history, lengths[:-1]


@pytest.mark.parametrize("kind", KINDS)
def test_any_table_is_played_as_it_was_after_each_step(tmp_path, kind, monkeypatch):
    monkeypatch.setattr(recorder, "_WAITING_BYTES", 9000)
    make, place = KINDS[kind]
    table = make()
    with engine.record(lake(), table, tmp_path / "run.npz") as env:
        history, _ = counting_walk(env, table, place)
    for steps in (1, 2, 137, 300):
        assert np.array_equal(engine.replay(tmp_path / "run.npz", steps).q.reshape(STATES, -1), history[steps - 1])


def test_it_rewinds_and_has_the_episodes_as_curves(tmp_path):
    q = np.zeros((STATES, ACTIONS))
    with engine.record(lake(), q, tmp_path / "run.npz") as env:
        history, lengths = counting_walk(env, q, steps=12_000)
    opened = open_file(tmp_path / "run.npz")
    run = RecordedRun(opened.world, opened.run.algorithm)
    run.advance_until(run.usual_end())
    assert (run.count("steps"), run.count("episodes")) == (12_000, len(lengths))
    run.seek("episodes", 5)
    assert run.count("steps") == sum(lengths[:5])
    run.step_back("steps")
    assert np.array_equal(run.tables().q[:STATES], history[sum(lengths[:5]) - 2])
    assert np.array_equal(run.tables().visits[:STATES], history[sum(lengths[:5]) - 2])
    episodes, shown = engine.replay(tmp_path / "run.npz").curves()["length"]
    assert len(lengths) > 1024 and shown.tolist() == [lengths[int(each) - 1] for each in episodes]


def test_the_wrapper_behaves_as_its_environment(tmp_path):
    def episode(env):
        return [env.reset(seed=3)[0], *(env.step(turn % 6)[:4] for turn in range(250))]

    recorded = engine.record(gymnasium.make("Taxi-v4"), {}, tmp_path / "run.npz")
    assert episode(recorded) == episode(gymnasium.make("Taxi-v4")) and recorded.observation_space.n == 500
    recorded.close()


def test_our_environment_keeps_its_own_numbering(tmp_path):
    env = gymnasium.make("gridworld_studio.gym:GridworldStudio-v0", world=engine.build(["#S", "#.", "G."]))
    values = np.zeros(env.observation_space.n)
    with engine.record(env, values, tmp_path / "run.npz") as env:
        env.reset()
        values[env.step(2)[0]] = 5
    assert engine.replay(tmp_path / "run.npz").values[1, 1] == 5


def test_the_file_grows_with_the_changes_and_holds_no_pickle(tmp_path):
    world = engine.build(["." * 100] * 100)
    q = np.zeros((10_000, 4))
    env = gymnasium.make("gridworld_studio.gym:GridworldStudio-v0", world=world)
    with engine.record(env, q, tmp_path / "run.npz") as env:
        env.reset(seed=0)
        for step in range(500):
            q[env.step(step % 4)[0], 0] += 1
    with np.load(tmp_path / "run.npz", allow_pickle=False) as arrays:
        assert len(arrays["changes"]) == len(arrays["moves"]) == 500
        assert sum(each.nbytes for each in arrays.values()) < 2 * q.nbytes  # and not 500 of them


SCRIPT = """
import os, signal, sys, gymnasium, numpy as np, gridworld_studio as gs
Q = np.zeros((48, 4))
env = gs.record(gymnasium.make("CliffWalking-v1"), Q, sys.argv[1], gamma=1.0)
os.chdir("..")
s, _ = env.reset()
for t in range(50):
    s_next, r, *_ = env.step(t % 3)
    if t == 49:
        {ending}
    Q[s, t % 3] += 0.5 * (r + Q[s_next].max() - Q[s, t % 3])
    s = s_next
"""


@pytest.mark.parametrize("ending", ["pass", "1 / 0", "signal.raise_signal(signal.SIGINT)"])
def test_the_file_is_whole_however_the_program_ends(tmp_path, ending):
    script = f"import sys; sys.path.insert(0, {str(ROOT)!r})" + SCRIPT.format(ending=ending)
    subprocess.run([sys.executable, "-c", script, "run.npz"], cwd=tmp_path, capture_output=True)
    verdict = engine.check(tmp_path / "run.npz", "q-learning")
    assert (verdict.steps, verdict.is_right) == (50, True)


def test_an_open_recording_is_written_as_it_goes_and_gives_way_to_the_next(tmp_path):
    q, path = np.zeros((STATES, ACTIONS)), tmp_path / "run.npz"
    first = engine.record(lake(), q, path)
    counting_walk(first, q, steps=20)
    deadline = time.monotonic() + 30
    while (recording := open_file(path).playback.recording).steps < 20 and time.monotonic() < deadline:
        time.sleep(0.05)
    assert (recording.steps, recording.is_finished) == (20, False)
    with engine.record(lake(), q, path) as second:
        counting_walk(second, q, steps=7)
    first.close()
    assert engine.replay(path).counts["steps"] == 7


def test_a_full_recording_ends_and_the_loop_goes_on(tmp_path, monkeypatch):
    monkeypatch.setattr(recorder, "MAX_STEPS", 40)
    q = np.zeros((STATES, ACTIONS))
    with pytest.warns(UserWarning, match="full"), engine.record(lake(), q, tmp_path / "run.npz") as env:
        counting_walk(env, q, steps=60)
    assert (engine.replay(tmp_path / "run.npz").counts["steps"], q.sum()) == (40, 60)


def test_sweeps_follow_a_table_that_is_replaced(tmp_path):
    world = engine.example("zhao-fig4.2")
    answers = [engine.run(world, "value-iteration", sweeps=k).values for k in range(4)]
    values = answers[0]
    for k in engine.record_sweeps(world, values, tmp_path / "run.npz"):
        values = answers[k + 1]
        if k == 2:
            break
    assert engine.check(tmp_path / "run.npz").is_right
    assert [engine.replay(tmp_path / "run.npz", k).values.tolist() for k in range(4)] == np.array(answers).tolist()


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda path: engine.record(lake(), np.zeros((15, 4)), path), r"states 0 to 15; found \(15, 4\)"),
        (lambda path: engine.record(lake(), {"start": [0] * 4}, path), "states 0 to 15"),
        (lambda path: engine.record(lake(), {}, path, gamma=2), "gamma: 2 is outside"),
        (lambda path: engine.record(gymnasium.make("CartPole-v1"), {}, path), "states' numbers"),
        (lambda path: engine.record(lake(), {}, path / "no" / "run.npz"), "cannot be written"),
        (lambda path: engine.record_sweeps(lake(), {}, path, policy=[9] * 16), "9 is not a whole number from 0 to 3"),
        (lambda path: engine.record_sweeps(lake(), {}, path, policy=np.ones((16, 4))), "sum to 1"),
    ],
)
def test_refusals_come_at_once_and_write_nothing(tmp_path, call, words):
    with pytest.raises(engine.InputError, match=words):
        call(tmp_path / "run.npz")
    assert not list(tmp_path.iterdir())


def test_a_damaged_recording_is_refused(tmp_path, capsys):
    q, path = np.zeros((STATES, ACTIONS)), tmp_path / "run.npz"
    with engine.record(lake(), q, path) as env:
        counting_walk(env, q, steps=20)
    with np.load(path) as stored:
        arrays = dict(stored)
    moves = arrays["moves"].copy()
    moves["s"][3] = 99
    for change in ({"moves": moves}, {"steps": 21}, {"first_table": q[:5]}, {"changes": np.zeros(3)}, {"version": 2}):
        np.savez(path, **arrays | change)
        assert main(["check", str(path)]) == 2
        assert any(words in capsys.readouterr().err for words in ["newer" if "version" in change else "damaged"])


def test_version_1_opens():
    """Q-learning on the cliff at α = 0.5: up, down, up, and along the edge to the goal."""
    path = ROOT / "tests" / "engine" / "fixtures" / "recording-v1.npz"
    expected = np.zeros((48, 4))
    expected[36, 0], expected[24:35, 1], expected[[24, 35], 2] = -0.75, -0.5, -0.5
    assert np.array_equal(engine.replay(path).q.reshape(48, 4), expected)
