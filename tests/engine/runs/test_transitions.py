"""A run's transitions, replayed from their CSV by code that shares nothing with the engine."""

import csv
from collections import defaultdict

import numpy as np
import pytest

from engine.algorithms.catalogue import CATALOGUE
from engine.algorithms.core.learner import Learner
from engine.errors import Cancelled
from engine.files.experience_csv import export_transitions
from engine.files.transitions import Transitions
from engine.runs.history import RecordedRun
from engine.world import edits
from engine.world.world import Cell
from tests.engine.worlds import make, random_world

SLIPPERY = make(["S..H", ".#..", "X..G"], slip=0.2, reward_on="leave")


def rows_of(run, folder):
    count = export_transitions(run, folder / "moves.csv")
    rows = list(csv.DictReader((folder / "moves.csv").read_text().splitlines()))
    assert len(rows) == count
    return rows


def replayed_q_learning(rows, actions):
    q = defaultdict(lambda: dict.fromkeys(actions, 0.0))
    for row in rows:
        here, there = q[int(row["row"]), int(row["column"])], q[int(row["next_row"]), int(row["next_column"])]
        future = 0.0 if row["terminated"] == "1" else float(row["gamma"]) * max(there.values())
        assert here[row["action"]] == float(row["q_before"])
        here[row["action"]] += float(row["alpha"]) * (float(row["reward"]) + future - here[row["action"]])
        assert here[row["action"]] == float(row["q_after"])
    return q


@pytest.mark.parametrize("seed", range(8))
def test_replaying_the_csv_gives_the_same_table_across_edits(seed, tmp_path):
    world = random_world(seed) if seed else SLIPPERY
    run = RecordedRun(world, "q-learning", {"episode_length": 9}, seed)
    run.advance("ticks", 1001)  # The edit falls between a move and its update.
    run.change(edits.changed(world, gamma=0.7), run.task.settings, seed)
    run.advance("steps", 300)
    run.drive(0)
    run.change(edits.paint(run.world, "reward", (0, 0), 3.0), {**run.task.settings, "alpha": 0.9}, seed + 1)
    run.advance("steps", 700)
    for steps in (run.count("steps"), 900, 0):
        run.seek("steps", steps)
        before = run.counts(), run.furthest, run.tables().q.tolist()
        rows = rows_of(run, tmp_path)
        assert [int(row["step"]) for row in rows] == list(range(steps))
        q = replayed_q_learning(rows, world.rules.actions)
        assert [list(q[cell].values()) for cell in np.ndindex(world.shape)] == before[2][:-1]
        assert (run.counts(), run.furthest, run.tables().q.tolist()) == before


def test_states_are_numbered_as_in_the_export_of_their_moment(tmp_path):
    run, tables = RecordedRun(SLIPPERY, "sarsa"), []
    for world in (SLIPPERY, edits.paint(SLIPPERY, "map", (0, 1), Cell.WALL)):
        run.change(world, run.task.settings, 0)
        run.advance("steps", 500)
        table = Transitions(run.mdp)
        tables += [table.as_lists(np.arange(table.count))] * 500
    for row, table in zip(rows_of(run, tmp_path), tables, strict=True):
        outcomes = table[int(row["state"])][SLIPPERY.rules.actions.index(row["action"])]
        assert (int(row["next_state"]), float(row["reward"]), row["terminated"] == "1") in [o[1:] for o in outcomes]


@pytest.mark.parametrize("name", [name for name, each in CATALOGUE.items() if isinstance(each, Learner)])
def test_every_learners_episodes_hang_together(name, tmp_path):
    run = RecordedRun(SLIPPERY, name, {"episode_length": 12})
    run.advance("steps", 1500)
    rows, episodes = rows_of(run, tmp_path), defaultdict(list)
    for row in rows:
        episodes[row["episode"]].append(row)
    for moves in episodes.values():
        assert [row["next_state"] for row in moves[:-1]] == [row["state"] for row in moves[1:]]
        assert all(row["terminated"] == row["truncated"] == "0" for row in moves[:-1])
    assert sum(row["terminated"] == "1" or row["truncated"] == "1" for row in rows) == run.count("episodes")


def test_monte_carlo_targets_are_the_returns_that_follow(tmp_path):
    run = RecordedRun(SLIPPERY, "mc-prediction", {"visits": "every", "skip_near_cut": False, "episode_length": 300})
    run.advance("episodes", 40)
    later = 0.0
    for row in reversed(rows_of(run, tmp_path)):
        later = float(row["reward"]) + 0.9 * (0 if "1" in (row["terminated"], row["truncated"]) else later)
        assert float(row["target"]) == later and row["v_after"]


def test_cancelling_keeps_the_old_file(tmp_path):
    def cancel(share):
        if share > 0.2:
            raise Cancelled

    run, path = RecordedRun(SLIPPERY, "sarsa"), tmp_path / "moves.csv"
    run.advance("steps", 5000)
    path.write_text("old")
    with pytest.raises(Cancelled):
        export_transitions(run, path, checkpoint=cancel)
    assert [each.read_text() for each in tmp_path.iterdir()] == ["old"]
