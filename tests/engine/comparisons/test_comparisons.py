import csv
import io
import json
import threading
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from scipy import stats

from engine.algorithms.catalogue import CATALOGUE
from engine.algorithms.core.settings import resolve
from engine.comparisons.axes import advance_to, position
from engine.comparisons.comparison import Comparison, starting_from, with_contenders
from engine.comparisons.contenders import Contender, Sweep
from engine.comparisons.file import READY_MADE, open_comparison, ready_made, save_comparison
from engine.comparisons.lockstep import Lockstep, difference
from engine.comparisons.results import Results, summarise
from engine.comparisons.seeds import run_seeds
from engine.errors import Cancelled, InputError
from engine.files.examples import example
from engine.runs.run import Run
from engine.view import View
from main import main
from tests.engine.worlds import make

WORLD = make(["S..", ".#H", "..G"], slip=0.2, floor=-0.04)
LEARNERS = Contender("sarsa"), Contender("q-learning")
FIXTURE = Path(__file__).parents[1] / "fixtures" / "comparison-v1.json"


def compare(contenders=LEARNERS, axis="episodes", length=30, measure="return", world=WORLD, **more):
    return Comparison(world, tuple(contenders), axis, length, measure, **more)


def labels(*contenders, **more):
    return [each.label for each in compare(contenders, **more).entrants]


def test_labels_say_what_differs():
    assert labels(*LEARNERS) == ["Sarsa", "Q-learning"]
    assert labels(Contender("sarsa", gamma=0.5), Contender("sarsa")) == ["γ = 0.5", "γ = 0.9"]
    assert labels(Contender("sarsa", rules={"slip": 0}), LEARNERS[1]) == ["Sarsa, Slip = 0", "Q-learning, Slip = 0.2"]
    assert labels(LEARNERS[0], LEARNERS[0]) == ["Sarsa (1)", "Sarsa (2)"]
    assert labels(Contender("sarsa", label="mine"), LEARNERS[1]) == ["mine", "Q-learning"]


def test_a_sweep_multiplies_only_the_contenders_that_have_the_setting():
    found = labels(Contender("n-step-sarsa"), LEARNERS[1], sweep=Sweep("n", (2, "8")))
    assert found == ["n-step Sarsa, n = 2", "n-step Sarsa, n = 8", "Q-learning"]


def test_a_swept_epsilon_is_constant_unless_its_label_says_otherwise():
    sweep = Sweep("epsilon", (0.1, 0.2))
    constant, decaying = (compare([Contender("sarsa", given)], sweep=sweep) for given in ({}, {"epsilon_decay": 9}))
    assert (constant.entrants[0].settings["epsilon_decay"], constant.entrants[0].label) == (0, "ε = 0.1")
    assert decaying.entrants[0].label == "ε = 0.1 at first"


def test_rules_and_a_swept_gamma_reach_the_runs():
    contenders = Contender("value-iteration"), Contender("value-iteration", rewards={"goal": 3})
    comparison = compare(contenders, "iterations", 9, "estimate", make(["S.G"]), sweep=Sweep("gamma", (0.5, 0.25)))
    assert run_seeds(comparison).at_end("spread").mean == pytest.approx([0.5, 0.25, 1.5, 0.75])


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"contenders": LEARNERS[:1]}, "contenders: one run"),
        ({"contenders": LEARNERS * 3}, "contenders: there are 6"),
        ({"contenders": (LEARNERS[0], Contender("sarsaa"))}, r"contenders\[1\].*did you mean sarsa"),
        ({"contenders": (LEARNERS[0], Contender("sarsa", {"alpha": 2}))}, r"contenders\[1\].*alpha"),
        ({"contenders": (LEARNERS[0], Contender("sarsa", rules={"slip": 2}))}, r"contenders\[1\].*rules.slip"),
        ({"contenders": (LEARNERS[0], Contender("sarsa", rules={"actions": ["up", "up"]}))}, "listed twice"),
        ({"contenders": (LEARNERS[0], Contender("value-iteration"))}, "axis: Value iteration can be counted only"),
        (
            {"contenders": (LEARNERS[0], Contender("value-iteration")), "axis": "backups"},
            "measure: .* only by value-error",
        ),
        ({"sweep": Sweep("alfa", (0.1,))}, "sweep: .*did you mean alpha"),
        ({"sweep": Sweep("alpha", (0.1, "0.10"))}, "sweep: a value is listed twice"),
        ({"sweep": Sweep("gamma", (0.1, 7))}, "sweep: .*from 0 to 1"),
        ({"sweep": Sweep("alpha", ())}, "sweep: list from 1 to 12"),
        ({"sweep": Sweep("floor", tuple(range(12))), "seeds": 1000}, "seeds: that makes 24,000 runs"),
        ({"seeds": 0}, "seeds: 0"),
        ({"length": 10**10}, "length: "),
        ({"grids": (0, 2)}, "grids: "),
        ({"grids": (0, 0)}, "grids: "),
    ],
)
def test_a_bad_set_up_is_refused_with_its_place(changes, message):
    with pytest.raises(InputError, match=message):
        replace(compare(), **changes)


@pytest.mark.parametrize("name", CATALOGUE)
def test_every_algorithm_stops_exactly_on_each_of_its_axes(name):
    algorithm = CATALOGUE[name]
    for axis in algorithm.axes(resolve(algorithm.settings, {})):
        run = Run(WORLD, name)
        for x in (0, 1, 2, 9, 10, 31):
            advance_to(run, axis, x, may_finish=False)
            assert position(run, axis) == x, axis


@pytest.mark.parametrize("name", CATALOGUE)
def test_any_run_makes_a_first_comparison(name):
    comparison = starting_from(WORLD, name, resolve(CATALOGUE[name].settings, {}), seed=5)
    assert comparison.entrants[0].algorithm.name == name
    assert len({each.label for each in comparison.entrants}) == 2
    assert np.isfinite(run_seeds(replace(comparison, length=20, seeds=1)).scores).all()


def test_a_rival_has_its_own_defaults_and_every_difference_is_told():
    comparison = starting_from(
        example("sb-ex6.6-cliff").world, "q-learning", resolve(CATALOGUE["q-learning"].settings, {})
    )
    assert comparison.entrants[1].settings == resolve(CATALOGUE["sarsa"].settings, {})
    assert comparison.other_differences == (
        "Q-learning: α halves after = 50, ε = 1 at first, ε halves after = 500, Episode length = 100. "
        "Sarsa: α halves after = 100, ε = 0.1 at first, ε halves after = 2000, Episode length = automatic."
    )
    assert run_seeds(replace(comparison, seeds=2)).scores.max() < 200  # With ε = 1, Sarsa's error is 60,000.


def test_a_sweep_of_value_iteration_is_one_backup_a_state():
    run = Run(WORLD, "value-iteration")
    advance_to(run, "backups", 6 * 3)
    assert run.count("sweeps") == 3


@pytest.mark.parametrize(
    "name", ["prioritized-sweeping", "dyna-q-plus", "off-policy-mc", "n-step-td", "watkins-q-lambda"]
)
def test_backups_go_on_after_there_is_nothing_left_to_learn(name):
    run = Run(make(["S.G"]), name)
    advance_to(run, "backups", 5000, may_finish=False)
    assert position(run, "backups") == 5000


def test_changing_the_contenders_keeps_what_still_applies():
    assert with_contenders(compare(), LEARNERS[::-1], None) == compare(LEARNERS[::-1])
    mixed = with_contenders(compare(), (LEARNERS[0], Contender("value-iteration")), None)
    assert (mixed.axis, mixed.measure) == ("backups", "value-error")


def episodes_by_hand(seed, count):
    """Each episode's last step and sum of rewards."""
    run, found = Run(WORLD, "sarsa", seed=seed), []
    for _ in range(count):
        run.advance("episodes")
        found.append((run.count("steps"), run.state.clock[0]["total"]))
    return np.array(found).T


@pytest.mark.parametrize(("length", "width"), [(1, 1), (1024, 1), (1025, 2), (2049, 4)])
def test_returns_by_episode_are_those_of_a_plain_run(length, width):
    _, totals = episodes_by_hand(8, length)
    expected = [totals[start : start + width].mean() for start in range(0, length, width)]
    assert run_seeds(compare(length=length, first_seed=7, seeds=2)).scores[0, 1] == pytest.approx(expected)


def test_returns_by_step_average_the_episodes_that_ended_since_the_last_point():
    ends, totals = episodes_by_hand(0, 5000)
    comparison = compare(axis="steps", length=20_000)
    expected = [totals[(x - 200 < ends) & (ends <= x)].mean() for x in comparison.points()]
    assert (ends <= 20_000).sum() > 1024  # so the log has been thinned on the way
    assert run_seeds(comparison).scores[0, 0] == pytest.approx(expected)


def test_there_is_no_return_before_the_first_episode_ends():
    first_end = int(episodes_by_hand(0, 1)[0, 0])
    results = run_seeds(compare(axis="steps", length=first_end + 1))
    assert np.isnan(results.scores[0, 0]).tolist() == [True] * (first_end - 1) + [False] * 2
    assert np.isfinite(results.overall("confidence").mean[0])


def test_the_numbers_do_not_depend_on_the_threads():
    comparison = compare(measure="error", seeds=6)
    alone = run_seeds(comparison, threads=1).scores
    assert np.array_equal(alone, run_seeds(comparison, threads=5).scores)
    assert len(np.unique(alone[:, :, -1])) == 12


def test_cancelling_stops_a_long_run_and_leaves_no_thread():
    shares, threads = [], threading.active_count()

    def report(share, results):
        shares.append(share)
        if share > 0:
            raise Cancelled

    with pytest.raises(Cancelled):
        run_seeds(compare(length=10**9), report)
    assert 0 < shares[-1] < 0.5
    assert threading.active_count() == threads


def test_a_world_that_a_learner_refuses_is_reported_with_the_run():
    with pytest.raises(InputError, match=r"(Sarsa|Q-learning): map: every state ends"):
        run_seeds(compare(world=make(["G"]), seeds=3))


def test_the_bands_are_what_they_say():
    scores = np.random.default_rng(0).normal(size=(1, 11))
    mean, low, high = summarise(scores, "confidence")
    assert (low[0], high[0]) == pytest.approx(stats.ttest_1samp(scores[0], 0).confidence_interval())
    assert mean[0] == pytest.approx(scores.mean())
    assert np.ravel(summarise(scores, "spread")[1:]) == pytest.approx(np.sort(scores[0])[[1, 9]])


@pytest.mark.parametrize("band", ["confidence", "spread"])
def test_one_seed_has_no_band_and_a_lost_seed_is_not_hidden(band):
    assert np.isnan(summarise(np.ones((1, 1)), band)[1:]).all()
    mean, *edges = summarise(np.array([[*range(20), -np.inf]]), band)
    assert mean == -np.inf
    assert np.isnan(edges).all()


@pytest.mark.parametrize(
    ("contenders", "axis"),
    [
        (LEARNERS, "episodes"),
        (LEARNERS, "steps"),
        ((Contender("mc-epsilon-greedy"), Contender("value-iteration"), Contender("dyna-q")), "backups"),
        ((Contender("mc-basic"), Contender("value-iteration"), Contender("policy-iteration")), "iterations"),
    ],
)
def test_the_grids_are_the_runs_behind_the_curves_forward_and_back(contenders, axis):
    comparison = compare(contenders, axis, 100, "estimate", seeds=2)
    scores, lockstep = run_seeds(comparison).scores[:, 1], Lockstep(comparison, 1)
    for x in (40, 100, 99, 3, 0, 70, 69, 69, 1):
        lockstep.go_to(x)
        assert [run.mdp.start_value(run.tables().values) for run in lockstep.runs] == pytest.approx(scores[:, x])


@pytest.mark.parametrize("key", READY_MADE)
def test_a_saved_comparison_reopens_with_its_seeds_and_gives_the_same_numbers(key, tmp_path):
    comparison = replace(ready_made(key), seeds=2, first_seed=41, length=10)
    save_comparison(tmp_path / "c.json", comparison)
    reopened = open_comparison(tmp_path / "c.json")
    assert reopened.entrants == comparison.entrants
    assert replace(reopened, contenders=comparison.contenders) == comparison
    assert np.array_equal(run_seeds(reopened).scores, run_seeds(comparison).scores)


def test_version_1_still_opens():
    comparison = open_comparison(FIXTURE)
    assert (list(comparison.seed_list), comparison.axis, comparison.length) == ([7, 8, 9], "steps", 2000)
    found = [(each.world.gamma, each.world.rules.slip, each.settings["alpha"]) for each in comparison.entrants]
    assert found == [(0.9, 0.2, 0.1), (0.9, 0.2, 0.5), (0.5, 0, 0.1), (0.5, 0, 0.5)]


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"version": 2}, "version: 2 is newer"),
        ({"format": "gridworld-studio/world"}, "format: expected gridworld-studio/comparison"),
        ({"seed": 1}, "unknown key"),
        ({"axis": "seconds"}, "axis: "),
        ({"world": "nowhere"}, "unknown example"),
        ({"world": {"format": "gridworld-studio/world", "version": 1, "gamma": 1, "map": ["?"]}}, r"world\.map"),
    ],
)
def test_a_bad_file_is_named_in_one_line(changes, message, tmp_path, capsys):
    path = tmp_path / "bad.json"
    path.write_text(json.dumps(json.loads(FIXTURE.read_bytes()) | changes))
    with pytest.raises(InputError, match=f"bad.json: .*{message}"):
        open_comparison(path)
    assert main(["compare", str(path)]) == 2
    assert capsys.readouterr().err.count("\n") == 1


def test_csv_keeps_a_label_as_text_and_a_missing_score_empty():
    comparison = compare((Contender("sarsa", label="=1+1,x"), LEARNERS[1]), length=1)
    header, first, _ = csv.reader(io.StringIO("".join(Results(comparison, np.full((2, 1, 1), -0.5)).csv())))
    assert header[:5] == ["run", "algorithm", "seeds", "episodes", "return_mean"]
    assert first == ["'=1+1,x", "sarsa", "1", "1", "-0.5", "", "", "", ""]


def test_the_command_writes_the_scores_as_csv(tmp_path, capsys):
    assert main(["compare", str(FIXTURE), "-o", str(tmp_path / "out.csv"), "--each-seed"]) == 0
    assert "Mean of 3 seeds (7 to 9). Band: 95% confidence interval of the mean." in capsys.readouterr().out
    rows = list(csv.DictReader((tmp_path / "out.csv").read_text("utf-8-sig").splitlines()))
    assert [float(row["error_seed_8"]) for row in rows] == run_seeds(open_comparison(FIXTURE)).scores[
        :, 1
    ].ravel().tolist()
    assert (rows[-1]["alpha"], rows[-1]["steps"]) == ("0.5", "2000")


def test_the_command_changes_a_ready_made_comparison(capsys):
    arguments = ["--seeds", "2", "--steps", "3", "--measure", "estimate", "--sweep", "epsilon=0, 0.3", "-o", "-"]
    assert main(["compare", "sarsa-and-q-learning", *arguments]) == 0
    rows = list(csv.DictReader(capsys.readouterr().out.splitlines()))
    assert [(row["algorithm"], row["epsilon"], row["seeds"]) for row in rows if row["steps"] == "3"] == [
        (name, epsilon, "2") for name in ("sarsa", "q-learning") for epsilon in ("0.0", "0.3")
    ]


def test_the_command_does_not_overwrite_its_source(tmp_path, capsys):
    path = tmp_path / "c.json"
    path.write_bytes(FIXTURE.read_bytes())
    assert main(["compare", str(path), "-o", str(path)]) == 2
    assert path.read_bytes() == FIXTURE.read_bytes()
    assert main(["compare", "epsilom"]) == 2
    assert "did you mean epsilon" in capsys.readouterr().err


def test_a_difference_matches_actions_by_name_and_marks_where_policies_part():
    rules = {"actions": ["left", "right"]}
    contenders = Contender("value-iteration"), Contender("value-iteration", rules=rules, rewards={"hole": 5})
    lockstep = Lockstep(compare(contenders, "iterations", 9, "error", make(["H..G"], 0.5)), 0)
    lockstep.go_to(9)
    between = difference(*lockstep.snapshots(View()))
    assert between.values[:4] == pytest.approx([0, 0.5 - 5, 1 - 2.5, 0])
    # The first world's actions are up, right, down, left.
    assert between.q[0, 2] == pytest.approx([np.nan, 0, np.nan, 0.25 - 2.5], nan_ok=True)
    assert between.mistakes[:4].tolist() == [False, True, True, False]


def test_each_run_is_shown_its_own_target():
    """One step pays 1 whichever of the two actions is taken, so the soft value is 1 + τ ln 2."""
    world = make(["GSG"], actions=("left", "right"))
    contenders = Contender("q-learning"), Contender("sac", {"temperature": 0.5})
    plain, soft = Lockstep(compare(contenders, world=world), 0).target_snapshots(View())
    assert (plain.values[1], soft.values[1]) == pytest.approx((1, 1 + 0.5 * np.log(2)))


def test_the_manuals_file_opens(tmp_path):
    manual = (Path(__file__).parents[3] / "docs" / "comparing.md").read_text("utf-8")
    (tmp_path / "c.json").write_text(manual.split("```json")[1].split("```")[0])
    assert open_comparison(tmp_path / "c.json").entrants[-1].label == "On ice, α = 0.5"
