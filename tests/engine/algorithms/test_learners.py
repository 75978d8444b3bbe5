"""What the tabular learners learn."""

import numpy as np
import pytest

from engine.algorithms.catalogue import CATALOGUE
from engine.algorithms.core.tabular import TabularLearner
from engine.algorithms.core.targets import PAINTED_POLICY
from engine.exact.solver import solve
from engine.files.examples import example
from engine.files.transitions import Transitions
from engine.mdp.compiler import compile_world
from engine.mdp.path import likely_path
from engine.runs.history import RecordedRun
from engine.runs.outcome import Result
from engine.runs.run import Run
from engine.runs.transitions import experience
from engine.world import edits
from engine.world.world import Cell
from tests.benchmarks.learning import CONTROL, is_near_optimal, learned, near_optimal_seeds
from tests.engine.worlds import make, random_world

TABULAR = [name for name, each in CATALOGUE.items() if isinstance(each, TabularLearner)]
WORLDS = {
    "endless": example("zhao-fig3.4a").world,
    "hazardous": example("zhao-fig3.4d").world,
    "slippery": example("gym-frozenlake-4x4-slippery-g0.99").world,
    "undiscounted": example("aima3-fig17.3").world,
    "untuned": make(["S..#.", ".X.#G", ".X...", "...H."], gamma=0.93, slip=0.15, floor=-0.02),
}


@pytest.mark.parametrize("world", WORLDS)
@pytest.mark.parametrize("name", CONTROL)
def test_the_defaults_are_near_optimal_on_nine_seeds_of_ten(name, world):
    assert near_optimal_seeds(compile_world(WORLDS[world]), name) >= 9


@pytest.mark.parametrize("name", TABULAR)
def test_each_method_converges_to_its_own_target(name):
    """At ε = 0.4 the best ε-greedy policy's values are far from the optimal ones."""
    has_epsilon = any(each.name == "epsilon" for each in CATALOGUE[name].settings)
    world, errors = make(["S.X", "..G"], gamma=0.8, slip=0.2, boundary=-1), []
    for seed in range(5):
        run = learned(world, name, {"epsilon": 0.4} if has_epsilon else {}, seed)
        values, q = run.algorithm.target(run.task, run.state).tables(run.mdp)
        errors.append(run.tables().values - values if (run.algorithm.aim == PAINTED_POLICY) else run.tables().q - q)
    assert abs(np.mean(errors, axis=0)).max() < 0.05
    assert abs(solve(run.mdp).q - solve(run.mdp, 0.4).q).max() > 0.25


def test_on_the_cliff_q_learning_takes_the_edge_and_sarsa_earns_more():
    """Sutton & Barto, Example 6.6."""
    mdp, earnings = compile_world(example("sb-ex6.6-cliff").world), {}
    for name in ("q-learning", "sarsa"):
        totals = []
        for seed in range(10):
            run = Run(mdp, name, CATALOGUE[name].textbook, seed)
            run.advance("episodes", 1000)
            totals.append(run.state.episode_log["total"][500:1000].mean())
            result = Result.of_run(run)
            path = likely_path(mdp, result.policy, result.values, mdp.model.starts[0])
            assert mdp.world.is_goal.flat[path[-1]]
            assert len(path) - 1 == 13 if name == "q-learning" else len(path) - 1 in (15, 17)
        earnings[name] = np.mean(totals)
    assert earnings["q-learning"] < -40 and earnings["sarsa"] > -30


@pytest.mark.parametrize("seed", range(12))
def test_sampled_frequencies_match_the_export(seed):
    run = RecordedRun(random_world(seed), "q-learning", {"behaviour": "uniform", "episode_length": 3}, seed)
    run.advance("steps", 20_000)
    seen, table = experience(run), Transitions(run.mdp)
    for state, by_action in enumerate(table.as_lists(np.arange(table.count))):
        for action, outcomes in enumerate(by_action):
            tried = (seen.setting["state"] == state) & (seen.moves["a"] == action)
            landings, rewards, tries = seen.setting["next_state"][tried], seen.moves["r"][tried], tried.sum()
            counts = [((landings == to) & (rewards == reward)).sum() for _, to, reward, _ in outcomes]
            assert sum(counts) == tries
            for count, (chance, *_) in zip(counts, outcomes, strict=True):
                assert abs(count - chance * tries) <= 5 * np.sqrt(tries * chance * (1 - chance)) + 1


def test_tied_actions_are_taken_equally_often():
    run = Run(make(["S"], floor=0), "q-learning", {"epsilon": 0})
    run.advance("steps", 40_000)
    np.testing.assert_allclose(run.tables().visits[0], 10_000, rtol=0.05)


@pytest.mark.parametrize("name", CONTROL)
def test_a_learner_adapts_when_the_goal_moves(name):
    run = learned(make(["G...", ".S..", "...."], slip=0.1), name)
    moved = edits.paint(edits.paint(run.world, "map", (0, 0), Cell.HOLE), "map", (2, 3), Cell.GOAL)
    run.change(moved, run.task.settings, 0)
    assert not is_near_optimal(run)
    run.advance("steps", 1_000_000)
    assert is_near_optimal(run)


@pytest.mark.parametrize(
    ("name", "gamma", "slip", "moves"),
    [
        ("mc-exploring-starts", 0.9, 0.0, 88),
        ("mc-exploring-starts", 0.9, 0.2, 44),
        ("mc-epsilon-greedy", 0.9, 0.2, 44),
        ("mc-epsilon-greedy", 1.0, 0.2, 1000),
        ("mc-prediction", 0.9, 0.2, 132),
    ],
)
def test_monte_carlo_control_halves_its_episodes_where_discounted_returns_are_noisy(name, gamma, slip, moves):
    run = Run(make(["S..G"], gamma=gamma, slip=slip), name)
    assert len(run.state.own.episode) == moves


def test_mc_epsilon_greedy_starts_where_its_summary_says():
    world, method = make(["S...G"]), CATALOGUE["mc-epsilon-greedy"]
    assert "tuned settings also use exploring starts; the textbook's begin at the start" in method.summary
    for settings, cells in (({}, {0, 1, 2, 3}), (method.textbook, {0})):
        runs = [Run(world, method.name, settings, seed) for seed in range(40)]
        for run in runs:
            run.advance("steps")
        assert {int(run.state.moves[0]["s"]) for run in runs} == cells
