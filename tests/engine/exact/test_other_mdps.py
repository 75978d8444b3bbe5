"""The examples that are more than cells, against published values and closed forms."""

import numpy as np
import pytest

import gridworld_studio as gs
from engine.runs.driving import Drive
from engine.runs.run import Run


def test_the_gambler():
    """Sutton & Barto, Example 4.3. Bold play is optimal, and its chance obeys f(x) = p f(2x) or p + q f(2x - 1)."""

    def bold(capital, depth=60):
        if capital in (0, 100) or not depth:
            return capital / 100
        return 0.4 * bold(2 * capital, depth - 1) if capital <= 50 else 0.4 + 0.6 * bold(2 * capital - 100, depth - 1)

    answer = gs.solve(gs.example("sb-ex4.3-gambler"))
    values = answer.values.ravel()
    assert values[[24, 49, 74]] == pytest.approx([0.16, 0.4, 0.64], abs=1e-6)
    assert values[:99] == pytest.approx([bold(capital) for capital in range(1, 100)], abs=1e-6)
    assert (np.flatnonzero(answer.best[5, 0]) + 1).tolist() == [1, 49]


def test_the_recycling_robot():
    """Search when high and recharge when low: v(high) = 2 + γ (0.8 v(high) + 0.2 γ v(high))."""
    answer = gs.solve(gs.example("sb-ex3.3-recycling-robot"))
    high = 2 / (1 - 0.9 * 0.8 - 0.2 * 0.81)
    assert answer.values[0] == pytest.approx([high, 0.9 * high]) and answer.policy.tolist() == [["search", "recharge"]]


def test_exercise_4_2():
    world = gs.example("sb-exercise4.2")
    for each in (world, gs.change(world, layers={"fence": None})):
        values = gs.evaluate(each).values
        assert [values[4, 1], *values[3]] == pytest.approx([-20, -22, -20, -14, 0], abs=1e-5)


def test_berkeleys_discount_grid():
    """As on CS188's slides, at γ = 0.99 and a noise of 0.5."""
    values = gs.solve(gs.change(gs.example("cs188-discount"), gamma=0.99, rules={"slip": 0.5})).values
    assert values[0] == pytest.approx([8.67, 8.93, 9.11, 9.30, 9.42], abs=0.005)
    assert values[3] == pytest.approx([7.13, 5.04, 3.15, 5.68, 8.45], abs=0.005)


@pytest.mark.parametrize(("key", "value"), [("cs188-cliff", 10 * 0.9**4), ("cs188-maze", 0.9**9)])
def test_berkeleys_other_grids_without_noise(key, value):
    assert gs.solve(gs.change(gs.example(key), rules={"slip": 0})).start_value == pytest.approx(value)


def test_berkeleys_q_learning_by_hand_turns_negative():
    world = gs.change(gs.example("cs188-book"), rules={"slip": 0})
    drive = Drive(run := Run(world, "q-learning", {"alpha": 0.5, "alpha_decay": 0}))
    for action in ["right", "right", "right", "up", "exit", "exit"] * 2:
        drive.take(world.rules.actions.index(action))
    q = run.mdp.space.grid(run.tables().q)
    assert (q[1, 3, 4], q[2, 3, 0]) == pytest.approx((-0.75, -0.225))


def test_the_key_is_fetched_before_the_door():
    steps = 2 + 2 + 2 + 1 + 3
    expected = -0.04 * sum(0.9**t for t in range(steps - 1)) + 0.9 ** (steps - 1)
    assert gs.solve(gs.example("key-and-door")).start_value == pytest.approx(expected)
