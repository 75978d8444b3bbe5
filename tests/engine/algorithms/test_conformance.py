"""What holds for every algorithm in the catalogue."""

import numpy as np
import pytest

from engine.algorithms.catalogue import CATALOGUE
from engine.algorithms.core.learner import Learner
from engine.algorithms.core.records import Tick, newest
from engine.errors import InputError
from engine.runs.history import RecordedRun
from engine.runs.outcome import Result
from engine.runs.run import Run
from engine.world import edits
from engine.world.world import Cell
from tests.engine.worlds import make, random_world

pytestmark = pytest.mark.parametrize("name", CATALOGUE)
SLIPPERY = make(["S..H", ".#..", "X..G"], slip=0.2)


def arrays(state):
    return [state] if isinstance(state, np.ndarray) else [array for part in state for array in arrays(part)]


def same_state(one, other):
    return all(
        np.array_equal(a, b, equal_nan=a.dtype.kind == "f") for a, b in zip(arrays(one), arrays(other), strict=True)
    )


def runs_on_random_worlds(name, count, kind=Run):
    """A method may refuse a world whose actions it cannot express, but not many."""
    made = 0
    for seed in range(count * 3):
        try:
            run = kind(random_world(seed), name, seed=seed)
        except InputError:
            continue
        yield run
        made += 1
        if made == count:
            return
    raise AssertionError(f"{name} refuses most worlds")


def test_the_numbers_do_not_depend_on_how_the_run_is_cut(name):
    random = np.random.default_rng(0)
    for whole in runs_on_random_worlds(name, 6):
        pieces = Run(whole.world, name, seed=whole.task.seed)
        for _ in range(40):
            unit = random.choice(list(pieces.algorithm.step_sizes))
            pieces.advance(unit, random.integers(1, 60) if unit == "ticks" else 1)
            pieces.tables()
        whole.advance("ticks", pieces.count("ticks"))
        assert same_state(whole.state, pieces.state)


@pytest.mark.parametrize(
    "world",
    [
        make(["S.G"], gamma=0),
        make(["S.G"], gamma=1, floor=-1),
        make(["S.G"], gamma=1, goal_ends=False),
        make(["."]),
        make(["S..", "..."], gamma=1, floor=-1),
        make(["S#G"], gamma=1, floor=-1),
        make(["SCG", "..H"], reward_on="leave", slip=0.5),
    ],
    ids=["gamma-0", "gamma-1", "paying-loop", "one-cell", "no-goal", "unreachable-goal", "leave"],
)
def test_odd_worlds_neither_hang_nor_give_nan(name, world):
    run = Run(world, name)
    run.advance("ticks", 5000)
    tables = run.tables()
    assert np.isfinite(tables.values).all() and np.isfinite(tables.q).all()
    assert run.algorithm.caption(run.task, run.state)
    result = Result.of_run(run)
    assert result.best[run.mdp.model.acting, result.policy[run.mdp.model.acting]].all()


def test_plain_python_gives_the_compiled_numbers(name, without_compiling):
    for compiled in runs_on_random_worlds(name, 3):
        compiled.advance("ticks", 500)
        with without_compiling():
            plain = Run(compiled.world, name, seed=compiled.task.seed)
            plain.advance("ticks", 500)
            assert np.array_equal(plain.tables().q, compiled.tables().q)
        assert same_state(plain.state, compiled.state)


def test_a_world_where_every_state_ends(name):
    if isinstance(CATALOGUE[name], Learner):
        with pytest.raises(InputError, match="nowhere to start"):
            Run(make(["GH"]), name)
    else:
        run = Run(make(["GH"]), name)
        run.advance("ticks", 10)
        assert not run.tables().values.any()


def random_change(run, random):
    world, settings = run.world, dict(run.task.settings)
    cell = tuple(random.integers(world.shape))
    match random.integers(5):
        case 0:
            world = edits.changed(world, gamma=float(random.choice([0, 0.5, 0.9, 1])))
        case 1:
            free = [each for each in run.algorithm.settings if not each.restarts]
            each = free[random.integers(len(free))]
            options = list(each.choices) or [each.default, min(each.high, max(each.low, 1)), min(each.high, 7)]
            settings[each.name] = each.parse(options[random.integers(len(options))])
        case 2:
            world = edits.paint(world, "reward", cell, random.normal())
        case _:
            world = edits.paint(world, "map", cell, random.choice([Cell.WALL, Cell.FLOOR, Cell.GOAL, Cell.CLIFF]))
    if world.begins_episode.any():
        run.change(world, settings, run.task.seed + (random.random() < 0.2))


def test_seeking_through_edits_gives_the_original_numbers(name, monkeypatch):
    monkeypatch.setattr("engine.runs.history._FIRST_SPACING", 0.001)
    random = np.random.default_rng(1)
    for run in runs_on_random_worlds(name, 3, RecordedRun):
        seen = {}
        for _ in range(25):
            run.advance("ticks", random.integers(1, 300))
            while random.random() < 0.4:
                random_change(run, random)
            tables = run.tables()
            assert np.isfinite(tables.values).all() and np.isfinite(tables.q).all()
            seen[run.count("ticks")] = run.world, [array.copy() for array in arrays(run.state)]
        for ticks in random.permutation(list(seen)):
            run.seek("ticks", ticks)
            assert run.world == seen[ticks][0] and same_state(run.state, seen[ticks][1])
        run.seek("ticks", min(seen))
        run.advance("ticks", max(seen) - min(seen))
        assert same_state(run.state, seen[max(seen)][1])


def test_the_explained_terms_add_up_to_the_number_on_the_grid(name):
    checked = 0
    for run in runs_on_random_worlds(name, 6):
        for _ in range(12):
            run.advance("ticks", 97)
            for _ in range(2000):
                before = int(run.state.clock[0]["updates"])
                run.advance("ticks")
                if run.state.clock[0]["last_tick"] == Tick.BACKUP or run.state.clock[0]["updates"] > before:
                    break
            checked += check_last_update(run)
            if not isinstance(run.algorithm, Learner):
                tables, cell = run.tables(), int(run.mdp.model.acting[-1])
                explained = [
                    each.q for each in run.algorithm.equation(run.task, run.state, tables.values, cell).actions
                ]
                assert explained == pytest.approx(tables.q[cell], abs=1e-9)
    assert checked >= 10


def check_last_update(run):
    update, tables = run.algorithm.last_update(run.task, run.state), run.tables()
    record, cell = update.record, update.record["s"]
    if update.equation:
        assert update.equation.value == pytest.approx(record["new"], rel=1e-7, abs=1e-9)
        assert record["kind"] != Tick.BACKUP or tables.values[cell] == record["new"]
        return True
    assert record["target"] == pytest.approx(record["reward"] + record["discount"] * record["bootstrap"])
    if record["kind"] == Tick.ACTOR:
        assert tables.policy[cell, record["a"]] == pytest.approx(record["new"])
        return True
    if run.algorithm.wording.is_interpolation:
        assert record["new"] == pytest.approx(record["old"] + record["alpha"] * (record["target"] - record["old"]))
    shown = tables.values[cell] if (run.algorithm.wording.entry == "v") else tables.q[cell, record["a"]]
    if run.algorithm.name == "double-q-learning":
        pair = np.array([run.state.own.q1, run.state.own.q2])[:, cell, record["a"]]
        assert record["new"] in pair and shown == pair.mean()
    else:
        assert shown == pytest.approx(record["new"])
    return True


def test_the_pseudocode_has_a_line_for_whatever_a_tick_does(name):
    run = Run(SLIPPERY, name)
    marked = {did for line in run.algorithm.pseudocode for did in line.when}
    for _ in range(3000):
        assert Tick(run.state.clock[0]["last_tick"]) in marked
        run.advance("ticks")


def test_limits_are_exact_and_the_textbook_settings_run(name):
    algorithm = CATALOGUE[name]
    for unit in algorithm.step_sizes:
        run = Run(SLIPPERY, name, algorithm.textbook)
        run.advance(unit, 7)
        assert run.count(unit) == 7


def test_a_time_limit_is_not_an_ending(name):
    """One endless cell that pays 1 at γ = 0.5 is worth 2. Two moves earn 1.5."""
    algorithm = CATALOGUE[name]
    if not isinstance(algorithm, Learner):
        assert "episode_length" not in {each.name for each in algorithm.settings}
        return
    run = Run(make(["S"], gamma=0.5, floor=1, actions=("stay",)), name, {"episode_length": 2})
    run.advance("steps", 20_000)
    moves = newest(run.state.moves, run.count("steps"))
    assert moves["truncated"].any() and not moves["terminated"].any()
    if not name.startswith(("mc-", "off-policy-mc", "reinforce")):
        assert run.tables().values[0] == pytest.approx(2, abs=0.02)
    else:
        assert run.tables().values[0] <= 1.5 + 0.02
