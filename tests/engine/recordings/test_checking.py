"""A recording's first wrong step, against the one that the loop itself works out."""

import json
import random

import gymnasium
import numpy as np
import pytest

import engine
from main import main
from tests.engine.recordings.loops import ALPHAS, BUGS, TABLES, monte_carlo_loop, planner_loop, td_loop


@pytest.fixture
def path(tmp_path):
    return tmp_path / "run.npz"


def lake(**options):
    return gymnasium.make("FrozenLake-v1", **options)


@pytest.mark.parametrize("alpha", ALPHAS)
@pytest.mark.parametrize("method", ["q-learning", "sarsa", "expected-sarsa", "td0"])
def test_right_code_is_never_accused(path, method, alpha):
    chance = random.Random(f"{method} {alpha}")
    for table in chance.sample(list(TABLES)[: 3 if method == "td0" else None], 2):
        td_loop(path, method, chance.choice(["lake", "cliff", "taxi", "zhao"]), alpha, table, steps=900)
        verdict = engine.check(path, method)
        assert verdict.is_right and not verdict.mistakes, verdict


NAMED = [
    *(("q-learning", bug) for bug, (_, words) in BUGS.items() if words and bug != "Q-learning's"),
    *(("sarsa", bug) for bug in ("Q-learning's", "no gamma", "through ending", "assigns")),
    *(("expected-sarsa", bug) for bug in ("discounted reward", "limit ends", "keeps old")),
    *(("td0", bug) for bug in ("no gamma", "limit ends", "through ending")),
]


@pytest.mark.parametrize("alpha", ["constant", "by episode"])
@pytest.mark.parametrize(("method", "bug"), NAMED)
def test_a_usual_mistake_is_found_at_its_step_and_named(path, method, bug, alpha):
    world, table = ("lake", "random") if "end" in bug else ("cliff", "zeros")
    step, state, action, expected, got = td_loop(path, method, world, alpha, table, bug, steps=700)
    verdict = engine.check(path, method)
    found = verdict.first_difference
    assert (found.step, found.state, found.action, found.got) == (step, state, action, got)
    assert found.expected == pytest.approx(expected, rel=1e-9 if alpha == "constant" else 0.05)
    assert len(verdict.mistakes) == 1 and BUGS[bug][1] in verdict.mistakes[0]
    for _, working, result in verdict.equations():
        assert worked_out(working) == pytest.approx(worked_out(result), rel=5e-3, abs=5e-3)


def worked_out(text):
    """An equation's side, by Python's own arithmetic."""
    return eval(text.translate(str.maketrans("−×[]", "-*()")))


@pytest.mark.parametrize("alpha", ["constant", "by episode", "average"])
@pytest.mark.parametrize("bug", [bug for bug, (_, words) in BUGS.items() if not words])
def test_an_odd_mistake_is_found_at_its_step(path, bug, alpha):
    step, *_ = td_loop(path, "q-learning", "cliff", alpha, bug=bug, steps=900)
    verdict = engine.check(path, "q-learning")
    assert (verdict.first_difference.step, verdict.mistakes) == (step, ())


def test_a_given_alpha_must_be_the_one_used(path):
    td_loop(path, "q-learning", steps=200)
    assert engine.check(path, "q-learning", alpha=0.3).is_right
    verdict = engine.check(path, "q-learning", alpha=0.5)
    assert (verdict.first_difference.step, verdict.first_difference.expected) == (0, verdict.first_difference.got / 0.6)
    assert "Its α is 0.3." in repr(verdict)


def test_q_learning_is_not_expected_sarsa_with_no_epsilon(path):
    step, *_ = td_loop(path, "expected-sarsa", bug="Q-learning's", steps=500)
    verdict = engine.check(path, "expected-sarsa")
    assert verdict.first_difference.step == step and "Q-learning's" in verdict.mistakes[0]


@pytest.mark.parametrize("method", ["q-learning", "sarsa", "expected-sarsa", "td0"])
@pytest.mark.parametrize("bug", [None, "no gamma"])
def test_the_algorithm_is_recognised(path, method, bug):
    td_loop(path, method, bug=bug, steps=500)
    assert engine.check(path).algorithm == method


def q_learning(env, q, episodes, epsilon=0.3, learns=lambda t: True, ties="random", tests_every=0, gamma=0.9):
    chance = random.Random(1)
    env.reset(seed=1)
    t = 0
    for episode in range(episodes):
        is_test = tests_every and episode % tests_every == 0
        s, done = env.reset()[0], False
        while not done:
            best = np.flatnonzero(q[s] == q[s].max()).tolist()
            a = best[0] if ties == "first" else chance.choice(best)
            a = chance.randrange(4) if chance.random() < epsilon and not is_test else a
            s_next, r, terminated, truncated, _ = env.step(a)
            if learns(t) and not is_test:
                q[s, a] += 0.5 * (r + gamma * q[s_next].max() * (not terminated) - q[s, a])
            s, done, t = s_next, terminated or truncated, t + 1
    env.close()


def cliff():
    return gymnasium.make("CliffWalking-v1", max_episode_steps=50)


def test_greedy_episodes_without_updates_are_tests_and_one_missing_update_is_not(path):
    q = np.zeros((48, 4))
    q_learning(engine.record(cliff(), q, path, 0.9), q, 30, tests_every=10)
    assert engine.check(path, "q-learning").is_right
    for learns in (lambda t: t != 77, lambda t: t < 77):
        q[:] = 0
        q_learning(engine.record(cliff(), q, path, 0.9), q, 30, learns=learns)
        found = engine.check(path, "q-learning").first_difference
        assert found.step == 77 and found.got == found.old != found.expected


def test_an_update_of_another_entry_is_a_difference(path):
    q = np.zeros((48, 4))
    env = engine.record(cliff(), q, path, 0.9)
    q_learning(env, q, 3, learns=lambda t: q.__setitem__((40, 2), 7 * (t >= 31)) is None)
    found = engine.check(path, "q-learning").first_difference
    assert (found.step, found.state, found.action, found.expected, found.got) == (31, 40, 2, 0, 7)


def test_whole_numbers_are_named(path):
    q = np.zeros((48, 4), int)
    q_learning(engine.record(cliff(), q, path, 0.9), q, 5)
    assert "whole numbers" in engine.check(path, "q-learning").mistakes[0]


def test_a_gamma_that_was_not_given_is_no_mistake(path):
    q = np.zeros((48, 4))
    q_learning(engine.record(cliff(), q, path), q, 5, gamma=0.99)
    verdict = engine.check(path, "q-learning")
    assert verdict.is_right and "Its γ is 0.99" in repr(verdict)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"epsilon": 0.1, "ties": "first", "episodes": 40}, ["never reached", "broke ties"]),
        ({"epsilon": 0.0, "episodes": 2}, ["never reached"]),
    ],
)
def test_right_updates_that_fail_get_their_reason(path, options, words):
    q = np.zeros((64, 4))
    q_learning(engine.record(lake(map_name="8x8", is_slippery=False), q, path, 0.9), q, **options)
    verdict = engine.check(path, "q-learning")
    assert verdict.is_right and len(verdict.reasons) == len(words)
    assert all(word in reason for word, reason in zip(words, verdict.reasons, strict=True))


def test_too_little_exploring_is_told(path):
    q = np.zeros((16, 4))
    q_learning(engine.record(lake(), q, path, 0.9), q, 400, epsilon=0.0)
    verdict = engine.check(path, "q-learning")
    assert not verdict.earnings.is_near_optimal
    assert ["stopped exploring" in reason for reason in verdict.reasons] == [True]


@pytest.mark.parametrize("visits", ["first", "every"])
@pytest.mark.parametrize("alpha", ["average", "constant", "by episode", "power"])
def test_right_monte_carlo_is_never_accused(path, visits, alpha):
    for world, of_q in (("lake", True), ("zhao", False)):
        monte_carlo_loop(path, visits, alpha, world=world, of_q=of_q, episodes=80)
        assert engine.check(path, "monte-carlo").is_right


@pytest.mark.parametrize("alpha", ["average", "constant"])
@pytest.mark.parametrize(
    ("visits", "bug", "words"),
    [
        ("first", "no gamma", "γ is missing"),
        ("every", "discounted reward", "γ(r + v)"),
        ("first", "last visit", "last visit"),
        ("first", "halved late", None),
        ("every", "halved late", None),
    ],
)
def test_wrong_monte_carlo_is_found_at_its_episode(path, visits, bug, words, alpha):
    step = monte_carlo_loop(path, visits, alpha, bug, "zhao", episodes=60)
    verdict = engine.check(path, "mc-epsilon-greedy")
    assert verdict.first_difference.step == step
    assert [words in each for each in verdict.mistakes] == [True] * bool(words)


@pytest.mark.parametrize("order", ["two arrays", "forward", "backward", "shuffled"])
@pytest.mark.parametrize("dtype", [np.float64, np.float32])
def test_right_sweeps_are_never_accused(path, order, dtype):
    policy = np.random.default_rng(0).dirichlet(np.ones(4), 48)
    for env, given in (
        (lake(), None),
        (cliff(), policy),
        (gymnasium.make("gridworld_studio.gym:GridworldStudio-v0"), None),
    ):
        planner_loop(path, env, order, policy=given, dtype=dtype)
        verdict = engine.check(path)
        assert verdict.is_right and verdict.algorithm == ("value-iteration" if given is None else "policy-evaluation")


@pytest.mark.parametrize("order", ["two arrays", "forward"])
@pytest.mark.parametrize(
    "bug",
    [
        "no gamma",
        "discounted reward",
        "assigns",
        "keeps old",
        "through ending",
        "max from 0",
        "action left out",
        "halved",
    ],
)
def test_a_wrong_sweep_is_found_and_named(path, bug, order):
    env = cliff() if bug in ("through ending", "max from 0") else lake()
    wrong = planner_loop(path, env, order, bug, sweeps=30)
    verdict = engine.check(path, "value-iteration")
    assert (verdict.first_difference.step, verdict.first_difference.state) == wrong
    assert [BUGS[bug][1] in each for each in verdict.mistakes] == [True] * (bug != "halved")
    _, working, result = verdict.equations()[0]
    assert [worked_out(side) for side in working.split(" = ")] == pytest.approx([worked_out(result)] * 2, abs=2e-3)


def test_the_command_gives_the_difference_and_its_status(path, capsys):
    step, state, action, expected, got = td_loop(path, "q-learning", bug="no gamma", steps=300)
    assert main(["check", str(path), "--algorithm", "q-learning", "--set", "alpha=0.3", "--json"]) == 1
    (answer,) = json.loads(capsys.readouterr().out)["answers"]
    first = {"step": step, "state": state, "action": action, "expected": pytest.approx(expected), "got": got}
    assert answer["first_difference"] == first and "γ is missing" in answer["mistakes"][0]
    assert main(["check", str(path), "--algorithm", "value-iteration"]) == 2
    assert "choose from q-learning, sarsa" in capsys.readouterr().err
    td_loop(path, "q-learning", steps=5)
    assert main(["check", str(path), "--algorithm", "q-learning", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["answers"][0]["first_difference"] is None


def walk_with_a_glitch(path, steps, glitch, at, of_q=True):
    table = np.zeros((48, 4)[: 1 + of_q])
    with engine.record(gymnasium.make("CliffWalking-v1", max_episode_steps=10), table, path, 0.9) as env:
        s, _ = env.reset()
        for t, a in enumerate([3, 3, *np.random.default_rng(0).integers(4, size=steps)][:steps]):
            s_next, r, _, truncated, _ = env.step(a)
            own = (s, a)[: 1 + of_q]
            new = table[own] + 0.5 * (r + 0.9 * table[s_next].max() - table[own])
            if not (glitch == "skipped" and t in at):
                table[(5, 1)[: 1 + of_q] if glitch == "misplaced" and t in at else own] = new
            s = env.reset()[0] if truncated else s_next


@pytest.mark.parametrize("alpha", [{}, {"alpha": 0.5}])
@pytest.mark.parametrize(
    ("steps", "glitch", "at"),
    [
        (2, "skipped", 0),
        (5, "skipped", 0),
        (200, "skipped", 0),
        (5, "skipped", 2),
        (1, "misplaced", 0),
        (200, "misplaced", 199),
    ],
)
def test_one_glitch_is_found_at_its_step_and_has_no_name(path, steps, glitch, at, alpha):
    for method in ("q-learning", "td0"):
        walk_with_a_glitch(path, steps, glitch, [at], of_q=method != "td0")
        verdict = engine.check(path, method, **alpha)
        assert (verdict.first_difference.step, verdict.mistakes) == (at, ())


@pytest.mark.parametrize(("method", "idle"), [("td0", range(10, 200)), ("q-learning", range(190))])
def test_idle_episodes_of_a_random_policy_are_no_tests(path, method, idle):
    walk_with_a_glitch(path, 200, "skipped", idle, of_q=method != "td0")
    assert engine.check(path, method).first_difference.step == idle[0]


@pytest.mark.parametrize("seed", range(8))
def test_very_short_right_runs_are_not_accused(path, seed):
    td_loop(path, "expected-sarsa", steps=1 + seed % 4, seed=seed)
    assert engine.check(path, "expected-sarsa").is_right
    monte_carlo_loop(path, "every", "by episode", world="cliff", episodes=2, seed=seed)
    assert engine.check(path, "monte-carlo").is_right


def test_an_update_may_come_one_move_late_and_mark_the_actions_ruled_out(path):
    q, chance, waiting = np.zeros((500, 6)), random.Random(0), []
    with engine.record(gymnasium.make("Taxi-v4"), q, path, 0.9) as env:
        s, info = env.reset(seed=0)
        for _ in range(150):
            q[s, info["action_mask"] == 0] = -np.inf
            a = chance.choice(np.flatnonzero(info["action_mask"]).tolist())
            s_next, r, *_, info = env.step(a)
            for earlier, paid in waiting:
                q[earlier] += 0.5 * (paid + 0.9 * q[s, a] - q[earlier])
            s, waiting = s_next, [((s, a), r)]
    assert engine.check(path, "sarsa").is_right


def test_right_sweeps_where_actions_differ_by_state(path):
    def ours(name):
        return gymnasium.make("gridworld_studio.gym:GridworldStudio-v0", world=name)

    planner_loop(path, ours("sb-ex4.3-gambler"), "shuffled", sweeps=3, gamma=1.0)
    assert engine.check(path, "value-iteration").is_right
    P = ours("cs188-book").unwrapped.P
    first = values = np.zeros(len(P))
    for _ in engine.record_sweeps("cs188-book", first, path, 0.9, sweeps=4):
        values = np.array(
            [np.mean([sum(p * (r + 0.9 * values[t]) for p, t, r, _ in each) for each in P[s].values()]) for s in P]
        )
    assert engine.check(path, "policy-evaluation").is_right
