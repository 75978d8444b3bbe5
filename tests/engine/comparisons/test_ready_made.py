"""Each ready-made comparison shows what its notes say."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest

import engine as gs
from engine.comparisons.contenders import Sweep
from engine.comparisons.file import READY_MADE, ready_made
from engine.comparisons.lockstep import Lockstep
from engine.comparisons.seeds import run_seeds
from engine.exact.solver import evaluate
from engine.files.examples import example
from engine.runs.outcome import Result
from engine.runs.run import Run
from resources import RESOURCES
from tests.engine.cli.commands import data


@cache
def results_of(key, **changes):
    return run_seeds(replace(ready_made(key), **changes))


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


def test_less_exploration_leaves_more_error():
    at_end = results_of("exploring-behaviour", seeds=5).at_end("confidence")
    assert (at_end.high[:-1] < at_end.low[1:]).all()
    assert at_end.high[0] < 0.05


def test_more_features_come_closer_to_the_true_values_and_fourier_closest():
    polynomial, fourier = (
        results_of(f"{kind}-features", seeds=8).at_end("confidence") for kind in ("polynomial", "fourier")
    )
    assert clearly_falls(polynomial) and clearly_falls(fourier)
    assert (fourier.high < polynomial.low).all()
    assert fourier.low.min() > 0.05
    plane = final_runs("polynomial-features", 5)[0]
    values = plane.mdp.space.grid(plane.tables().values)
    assert np.diff(values, 2, axis=0) == pytest.approx(0) and np.diff(values, 2, axis=1) == pytest.approx(0)


def test_linear_control_finds_a_path_on_most_seeds_only_when_steps_cost():
    results = results_of("linear-control")
    assert [each.swept for each in results.comparison.entrants] == [0, -1, 0, -1]
    # An episode is cut off at 500 moves.
    arrives = (np.median(results.scores[:, :, -50:], axis=2) < 30).mean(axis=1)
    assert arrives[::2].mean() < 0.5 < arrives[1::2].min()


def test_dqn_fits_a_short_episode_and_only_a_long_one_gives_the_values():
    long, short = results_of("dqn-one-episode", seeds=2).scores[:, :, -1]
    assert long.max() < 2 < short.min()  # Both begin at 6.6.

    def loss(run):
        q, moves = run.tables().q, run.state.own.memory
        return np.mean((moves["r"] + 0.9 * q[moves["s_next"]].max(axis=1) - q[moves["s"], moves["a"]]) ** 2)

    entrant = ready_made("dqn-one-episode").entrants[1]
    run = Run(entrant.world, entrant.algorithm, entrant.settings)
    run.advance("steps", 100)
    assert loss(run) > 1
    run.advance("steps", 1900)
    assert loss(run) < 1e-3


def test_ordinary_sampling_swings_beyond_any_return_and_weighted_does_not():
    ordinary, weighted = results_of("importance-sampling").scores
    # Returns lie within ±10 and v* is 9 or 10, so an average of them is never more than 20 off.
    assert weighted.max() < 20 < ordinary.max()
    assert np.mean(weighted[:, -1] < ordinary[:, -1]) > 0.8


def test_a_middling_n_is_best_and_a_larger_n_needs_a_smaller_step():
    mean, low, high = (each.reshape(3, -1) for each in results_of("n-step-td").overall("confidence"))
    assert high[1].min() < low[[0, 2]].min()
    one, four, sixteen = mean.argmin(axis=1)
    assert one > four > sixteen
    # The lowest points of the book's curves for n = 1 and n = 4.
    assert mean.min(axis=1)[:2] == pytest.approx([0.35, 0.27], abs=0.03)


def test_a_middling_lambda_is_best_and_each_has_about_its_best_step():
    shipped = results_of("td-lambda", seeds=20).overall("confidence")
    assert shipped.high[1] < shipped.low[[0, 2]].min()
    for contender, own in zip(ready_made("td-lambda").contenders, shipped.mean, strict=True):
        alpha = contender.settings["alpha"]
        others = Sweep("alpha", (alpha / 2, min(1, alpha * 2)))
        swept = replace(ready_made("td-lambda"), contenders=(contender,), sweep=others, seeds=20)
        assert own < run_seeds(swept).overall("confidence").mean.min() + 0.02


def goals_between(key, first, last):
    """By entrant and seed."""
    results = results_of(key)
    points = results.comparison.points().tolist()
    return results.scores[:, :, points.index(last)] - results.scores[:, :, points.index(first)]


def test_dyna_q_plus_finds_the_new_gap_where_dyna_q_is_often_stuck():
    plain, plus = goals_between("blocking-maze", 2000, 3000)
    assert plus.min() > 30
    assert np.mean(plain == 0) > 0.3


def test_only_dyna_q_plus_takes_the_shortcut():
    plain, plus = goals_between("shortcut-maze", 5000, 6000)
    # The long way takes 16 moves.
    assert plain.max() < 1000 / 16 < plus.min()


def test_prioritized_sweeping_needs_far_fewer_backups():
    results = results_of("prioritized-sweeping", seeds=10)
    # A path of at most 18 moves, where the shortest has 14.
    is_good = results.scores > 0.95**17 - 1e-9
    dyna, sweeping = np.where(is_good, results.comparison.points(), np.inf).min(axis=2)
    assert (sweeping < dyna).all() and 2.5 * np.median(sweeping) < np.median(dyna)


def test_the_stationary_distribution_of_zhaos_figure_8_5():
    shares = data("evaluate", "zhao-fig8.5")["stationary"]
    assert np.ravel(shares) == pytest.approx([0.0345, 0.1084, 0.1330, 0.7241], abs=5e-5)


def test_the_short_corridor_is_painted_with_the_best_policy_that_ignores_the_state():
    mdp = gs.compile(example("sb-ex13.1-short-corridor").world)
    chances = np.arange(1, 100) / 100
    worth = [mdp.start_value(evaluate(mdp, np.full_like(mdp.uniform_policy(), [1 - p, p])).values) for p in chances]
    assert chances[np.argmax(worth)] == 0.59
    assert gs.evaluate(mdp).start_value == pytest.approx(max(worth)) == pytest.approx(-11.7, abs=0.05)
