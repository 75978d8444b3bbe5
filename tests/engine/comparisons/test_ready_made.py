"""Each ready-made comparison shows what its notes say."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from engine.comparisons.contenders import Sweep
from engine.comparisons.file import READY_MADE, ready_made
from engine.comparisons.lockstep import Lockstep
from engine.comparisons.seeds import run_seeds
from engine.exact.solver import evaluate
from engine.runs.outcome import Result
from resources import RESOURCES


@cache
def results_of(key):
    return run_seeds(ready_made(key))


def final_runs(key, x=None, seed=0):
    comparison = ready_made(key)
    lockstep = Lockstep(comparison, seed)
    lockstep.go_to(x or comparison.length)
    return lockstep.runs


def greedy_start_value(run):
    return run.mdp.start_value(evaluate(run.mdp, np.eye(run.mdp.model.actions)[Result.of_run(run).policy]).values)


def clearly_falls(summary):
    """From each entrant to the next, with confidence intervals that do not overlap."""
    return (summary.low[:-1] > summary.high[1:]).all()


def test_the_list_is_the_folder():
    assert sorted(READY_MADE) == sorted(path.stem for path in (RESOURCES / "comparisons").iterdir())


def test_more_evaluation_needs_fewer_iterations_and_one_sweep_is_value_iteration():
    results = results_of("value-and-policy-iteration")
    value, one, five, twenty, policy = errors = results.scores[:, 0]
    assert one == pytest.approx(value, abs=1e-9)
    needed = [int(np.argmax(error < 0.05)) for error in errors]
    assert needed[0] == needed[1] > needed[2] > needed[3] >= needed[4] > 0
    assert max(five[-1], twenty[-1], policy[-1]) < 1e-5


def test_counted_in_backups_policy_iteration_is_the_dearest():
    comparison = replace(ready_made("value-and-policy-iteration"), axis="backups", length=100_000)
    needed = [int(np.argmax(error < 0.05)) for error in run_seeds(comparison).scores[:, 0]]
    assert 0 < needed[0] < needed[3] < needed[4]


def test_mc_basic_needs_episodes_that_reach_the_target():
    assert clearly_falls(results_of("mc-basic-episode-length").at_end("spread"))
    # The left-hand column of Zhao's Fig. 5.4, for lengths 2, 4, 15 and 100.
    book = [[0] * 5, [0] * 5, [1.4, 1.1, 0.8, 0.5, 0.2], [3.5, 3.1, 2.8, 2.5, 2.3]]
    for run, column in zip(final_runs("mc-basic-episode-length"), book, strict=True):
        assert run.mdp.space.grid(run.tables().values)[:, 0] == pytest.approx(column, abs=0.05)


def test_values_fall_as_epsilon_grows_and_at_a_half_the_policy_leaves_the_target():
    assert clearly_falls(results_of("epsilon").at_end("confidence"))
    runs = final_runs("epsilon")
    at_target = [run.world.rules.actions[Result.of_run(run).policy[run.world.index((3, 2))]] for run in runs]
    assert at_target[:2] == ["stay", "stay"]
    assert at_target[3] != "stay"


def test_td_has_less_error_than_mc_on_the_random_walk():
    results = results_of("mc-and-td")
    assert clearly_falls(results.overall("confidence"))
    # Every estimate starts at 1/2, and the true values are 1/6 to 5/6.
    assert results.scores[:, :, 0] == pytest.approx(np.sqrt(10 / 36 / 5))


def test_td_at_its_best_step_size_beats_mc_at_its_best():
    """So the conclusion does not come from a badly chosen α."""
    swept = replace(ready_made("mc-and-td"), sweep=Sweep("alpha", (0.01, 0.02, 0.04, 0.1)), seeds=20)
    mc, td = run_seeds(swept).overall("confidence").mean.reshape(2, -1)
    assert td.min() < 0.8 * mc.min()


def test_sarsa_earns_more_while_q_learning_finds_the_edge():
    results = results_of("sarsa-and-q-learning")
    assert clearly_falls(results.overall("confidence"))
    # Sutton & Barto's curves level out near -25 and -50.
    assert results.scores[:, :, 250:].mean(axis=(1, 2)) == pytest.approx([-25, -50], abs=5)
    sarsa, q_learning = map(greedy_start_value, final_runs("sarsa-and-q-learning"))
    assert q_learning == pytest.approx(-13)
    assert -20 < sarsa < -14


def test_q_learning_overrates_the_start_and_goes_left_and_double_q_does_not():
    overall = results_of("q-and-double-q").overall("confidence")
    assert overall.low[0] > 5 * overall.high[1]

    def goes_left(run):
        return run.world.rules.actions[Result.of_run(run).policy[run.world.index((1, 1))]] == "left"

    q, double = np.mean([[*map(goes_left, final_runs("q-and-double-q", 50, seed))] for seed in range(40)], axis=0)
    assert q > 0.6 > 0.25 > double


def test_planning_shortens_episodes_sooner():
    results = results_of("dyna-q-planning-steps")
    # Sutton & Barto: about 25 episodes with no planning, five with 5 steps, and three with 50.
    none, five, fifty = (np.argmax(mean < 30) + 1 for mean in results.curves("confidence").mean)
    assert 18 <= none <= 32
    assert fifty < five <= 8
    assert fifty <= 3
