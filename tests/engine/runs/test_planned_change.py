"""A world that changes at a given step."""

import json

import numpy as np
import pytest

import engine
from engine.algorithms.catalogue import CATALOGUE
from engine.runs.history import RecordedRun
from engine.runs.run import Change, Run
from main import main

BEFORE, AFTER = (engine.example(f"sb-fig8.4-blocking-{when}") for when in ("before", "after"))
BOOK = CATALOGUE["dyna-q"].textbook


def by_hand(steps, seed=0):
    run = Run(BEFORE, "dyna-q", BOOK, seed)
    run.advance("steps", min(steps, 1000))
    if steps > 1000:
        run.change(AFTER, run.task.settings, seed)
        run.advance("steps", steps - 1000)
    return run


@pytest.mark.parametrize("kind", [Run, RecordedRun])
@pytest.mark.parametrize("unit", ["ticks", "steps", "episodes"])
def test_it_is_an_edit_at_that_step_however_the_run_is_cut(kind, unit):
    run = kind(BEFORE, "dyna-q", BOOK, change=Change(1000, AFTER))
    while run.count("steps") < 1500:
        before = run.count(unit)
        run.advance(unit, 1 if unit == "episodes" else 50)
        assert run.count(unit) > before and run.world == (AFTER if run.count("steps") > 1000 else BEFORE)
    run.advance("steps", 0)
    assert np.array_equal(run.tables().q, by_hand(run.count("steps")).tables().q)


def test_it_is_rewound_and_played_again():
    run = RecordedRun(BEFORE, "dyna-q", BOOK, change=Change(1000, AFTER))
    run.advance("steps", 2000)
    for steps in (400, 1300, 999, 2000):
        run.seek("steps", steps)
        assert run.has_changed == (steps > 1000) and np.array_equal(run.tables().q, by_hand(steps).tables().q)
    run.seek("steps", 300)
    run.change(run.mdp, run.task.settings, 0)
    run.advance("steps", 1700)
    assert run.world == AFTER and sum(event.is_planned for event in run.events) == 1


def test_scripts_commands_and_comparisons_change_it_alike(capsys):
    expected = by_hand(1600, seed=1)
    answer = engine.run(BEFORE, "dyna-q", steps=1600, seed=1, change=(1000, AFTER), **BOOK)
    assert answer.start_value == expected.mdp.start_value(expected.tables().values)
    command = "run sb-fig8.4-blocking-before --algorithm dyna-q --textbook --steps 1600 --seed 1 --json"
    main([*command.split(), "--change", "1000", "sb-fig8.4-blocking-after"])
    assert json.loads(capsys.readouterr().out)["start_value"] == answer.start_value
    both = [("dyna-q", BOOK), "sarsa"]
    compared = engine.compare(BEFORE, both, seeds=2, steps=1600, measure="cumulative", change=(1000, AFTER))
    # Only the goal pays, and it ends the episode.
    goals = expected.state.episode_log["total_sum"].sum()
    assert compared.scores[0, 1, -1] == answer.curves()["cumulative"].y[-1] == goals > 0
    with pytest.raises(engine.InputError, match="same size"):
        engine.run(BEFORE, "dyna-q", change=(5, engine.build(["SG"])))
