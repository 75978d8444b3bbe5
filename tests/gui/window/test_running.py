import csv
import threading

import numpy as np
import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QColor
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QComboBox

from engine.algorithms.catalogue import CATALOGUE
from engine.algorithms.core.records import Tick
from engine.files.examples import example
from engine.files.opened import SavedRun
from engine.runs.run import Run
from engine.world.generators import maze
from engine.world.world import World
from tests.engine.worlds import make
from tests.gui.test_main_path import optimum, run_flat_out
from tests.gui.user import LEFT, choosing_file, pixels, pressing

LAKE = "gym-frozenlake-4x4-slippery-g0.99"


def counts(user):
    return user.rest().studio.session.snapshot.moment.counts


def verdict(user):
    return user.rest().window.status.verdict.text()


def share_of(widget, colour):
    return (abs(pixels(widget) - QColor(colour).getRgb()[:3]).sum(axis=2) < 30).mean()


@pytest.mark.parametrize("name", CATALOGUE)
def test_steps_in_the_window_give_the_engines_numbers(user, name):
    user.pick(user.window.side.header.algorithm, name).keys(*["Right"] * 7, "Left", "PgDown", "PgUp").rest()
    run = Run(user.studio.session.world, name)
    run.advance(user.studio.runner.unit, 6)
    assert counts(user) == run.counts()
    np.testing.assert_array_equal(user.studio.session.snapshot.values, run.tables().values)
    for heat, button in user.window.overlays.heats.items():
        button.trigger()
        assert user.rest().window.canvas.grab().width(), heat


def test_value_iteration_steps_by_backup_phase_and_sweep(user):
    unit = user.window.transport.unit
    user.keys("Right")
    assert counts(user)["sweeps"] == 1
    assert np.flatnonzero(user.values).tolist() == [12, 16, 17, 18, 22]
    user.pick(unit, "ticks").keys("Right", "Right").rest()
    assert user.studio.session.snapshot.moment.last_update.record["s"] == 1
    assert share_of(user.window.canvas, user.studio.theme.focus) > 0.001
    user.pick(unit, "phases").keys("Right")
    assert counts(user)["sweeps"] == 2
    assert user.keys("Home").rest().values.max() == 0


def test_a_slow_run_can_be_paused(user):
    user.keys(*"[" * 5, "Return").wait_until(lambda: user.studio.session.snapshot.moment.counts["sweeps"])
    assert user.window.transport.play.text() == "Pause"
    assert verdict(user.keys("Return")) == "Paused"
    assert counts(user)["sweeps"] < 20


def test_an_edit_carries_on_and_is_marked(user):
    user.keys(*["Right"] * 10).rest()
    before = user.values.copy()
    user.drag((0, 0))
    assert "before the edit" in verdict(user)
    np.testing.assert_array_equal(user.values[1:], before[1:])
    assert user.window.transport.counter.text() == "sweep 10 · edited at 10"
    user.wait_until(lambda: user.window.curves.plots[0].edits.xvals == [10])
    QTest.mouseClick(user.window.transport.restart, LEFT)
    user.keys("End").rest()
    assert not user.studio.runner.timeline.edits
    np.testing.assert_allclose(user.values, optimum(user.studio.session.world), atol=2e-6)


def test_the_curves_jump_at_an_edit_even_if_one_sweep_repairs_it(user):
    user.keys("End").rest().drag((2, 1)).keys("End").rest()
    timeline = user.studio.runner.timeline
    before, after = timeline.series.points[timeline.series.points["x"] == timeline.edits[0]["sweeps"]]
    assert before["error"] < 1e-6
    assert after["error"] == pytest.approx(7.2 - 6.2, abs=0.03)


def test_at_gamma_1_old_values_are_not_kept(user):
    user.open(make(["S..G"], gamma=1.0))
    run_flat_out(user)
    user.type_into(user.window.side.page("setup").rules.rewards["goal"].field, "0.5").rest()
    assert user.values.tolist() == [[0.5, 0.5, 0.5, 0]]


def test_the_status_says_where_values_are_unbounded(user):
    user.type_into(user.window.side.page("setup").rules.gamma.field, "1")
    run_flat_out(user)
    assert verdict(user) == "Unbounded"
    assert user.window.status.message.isVisible()
    assert "+∞ at cell (row 1, column 1)" in user.window.status.message.text()


def test_a_world_without_states_says_so_until_it_has_one(user):
    user.keys("U").drag((0, 0), (4, 4)).keys("Return")
    assert verdict(user) == "Cannot run"
    assert user.studio.session.snapshot is None
    user.keys("3", "B").drag((2, 2)).keys("End")
    assert verdict(user) == "Converged"
    assert user.values[2, 2] == pytest.approx(10)


def test_rewinding_shows_the_earlier_world_and_plays_to_the_same_future(user):
    opening = user.studio.session.world
    user.keys(*["Right"] * 5).rest()
    early = user.values.copy()
    user.keys(*["Right"] * 5).drag((2, 3)).keys("End").rest()
    edited, last, sweeps = user.studio.session.world, user.values.copy(), counts(user)["sweeps"]

    plot = user.window.curves.plots[0].plot
    user.wait_until(lambda: plot.viewRange()[0][1] > sweeps)
    QTest.mouseClick(plot.viewport(), LEFT, pos=plot.getViewBox().mapViewToScene(QPointF(5, -3)).toPoint())
    assert counts(user)["sweeps"] == 5
    assert user.studio.session.world == opening
    assert user.studio.session.document.world == edited
    np.testing.assert_array_equal(user.values, early)

    run_flat_out(user)
    assert (user.studio.session.world, counts(user)["sweeps"]) == (edited, sweeps)
    np.testing.assert_array_equal(user.values, last)


def test_painting_in_the_past_replaces_the_future_and_undo_brings_its_world_back(user):
    user.keys("Right").drag((0, 0)).keys("Right", "Right").rest()
    edited, timeline = user.studio.session.world, user.window.transport.timeline
    QTest.mouseClick(timeline, LEFT, pos=QPoint(1, 5))
    assert verdict(user) == "Rewound, to an earlier world"
    user.drag((0, 4)).rest()
    assert user.studio.session.world.letters()[0] == "....#"
    assert user.studio.runner.timeline.furthest["sweeps"] == 0
    assert user.keys("Ctrl+Z").studio.session.world == edited


def test_the_live_optimum_follows_the_brush_before_its_release(user):
    user.keys("O").mouse("press", (2, 3)).mouse("move", (2, 4)).rest()
    np.testing.assert_allclose(user.values, optimum(user.studio.session.world), atol=2e-6)
    assert not user.studio.session.snapshot.world.is_state[2, 4]
    user.mouse("release", (2, 4)).keys("O", "End").rest()
    assert user.studio.session.snapshot.moment
    np.testing.assert_allclose(user.values, optimum(user.studio.session.world), atol=2e-6)


def test_the_evaluated_policy_is_drawn_apart_from_the_greedy_arrows(user):
    user.keys("Right").rest()
    assert share_of(user.window.canvas, user.studio.theme.policy) == 0
    user.pick(user.window.side.header.algorithm, "policy-iteration").keys("Right").rest()
    assert share_of(user.window.canvas, user.studio.theme.policy) > 0.005


def test_a_learner_stops_at_its_limit_and_adapts_to_an_edit(user):
    user.open(make(["S...G"]), SavedRun("q-learning"))
    assert share_of(user.window.canvas, user.studio.theme.unvisited) > 0.05
    run_flat_out(user)
    assert counts(user)["steps"] == 1_000_000
    assert "limit" in verdict(user)
    points = user.studio.runner.timeline.series.points
    assert points["greedy"][-1] == pytest.approx(points["optimum"][-1]) == pytest.approx(0.9**3)
    assert points["error"][-1] < 1e-6 < points["error"][0]
    user.keys("3").drag((0, 2))
    assert counts(user)["steps"] == 2_000_000
    assert user.values[0, 0] == pytest.approx(0.9)


def test_settings_change_mid_run_and_the_header_says_whose_they_are(user):
    user.open(example(LAKE).world, SavedRun("sarsa")).keys("Right").rest()
    header, form = user.window.side.header, user.window.side.page("setup").method.form
    assert header.preset.value == "default"
    user.pick(header.preset, "textbook").rest()
    assert (form.controls["alpha"].field.text(), header.preset.value) == ("0.1", "textbook")
    user.type_into(form.controls["alpha"].field, "0.25").keys("Right", "Right")
    assert counts(user)["steps"] == 3
    assert user.studio.session.snapshot.moment.last_update.record["alpha"] == 0.25
    assert header.preset.value == "own"


@pytest.mark.parametrize(
    ("name", "settings", "kinds"),
    [
        ("mc-epsilon-greedy", {}, {Tick.RETURN, Tick.SKIP}),
        ("q-learning", {"replay": 4}, {Tick.REPLAY}),
        ("dyna-q", {}, {Tick.PLAN}),
    ],
)
def test_updates_from_memory_are_marked_on_the_grid(user, name, settings, kinds):
    runner, seen = user.open(make(["S.G"]), SavedRun(name, settings)).studio.runner, set()
    for _ in range(200):
        runner.step(1, "ticks")
        if (did := user.rest().studio.session.snapshot.moment.last_tick) in kinds - seen:
            seen.add(did)
            assert share_of(user.window.canvas, user.studio.theme.rehearsal) > 0
        if seen == kinds:
            return
    pytest.fail(f"saw only {seen}")


def test_overlays_mark_errors_and_wrong_actions(user):
    user.window.overlays.heats["error"].trigger()
    user.window.overlays.switches["mistakes"].trigger()
    user.keys("Right").rest()
    snapshot = user.studio.session.snapshot
    np.testing.assert_allclose(
        snapshot.mdp.space.grid(snapshot.errors), user.values - optimum(user.studio.session.world), atol=2e-6
    )
    assert snapshot.mistakes[0]
    assert not snapshot.mistakes[17]
    assert not user.keys("End").rest().studio.session.snapshot.mistakes.any()
    assert (
        share_of(user.window.canvas, user.studio.theme.negative[0])
        > 0.2
        > 0.01
        > share_of(user.window.canvas, user.studio.theme.negative[-1])
    )


def test_policy_iterations_curves_follow_its_phases(user):
    user.pick(user.window.side.header.algorithm, "policy-iteration").keys("Right", "Right").rest()
    evaluated, improved = user.studio.runner.timeline.series.points[-2:]
    assert evaluated["residual"] < 1e-6 < improved["residual"]
    assert f"{improved['changes']:.0f} changed" in user.studio.session.snapshot.caption


def test_only_exact_values_are_called_converged(user):
    assert verdict(user.pick(user.window.side.header.algorithm, "mc-basic").keys("End")) == "The policy is stable"
    assert "step limit" in verdict(user.pick(user.window.side.header.algorithm, "sarsa").keys("End"))
    ink = user.window.status.verdict.palette().text().color().name()
    assert ink == user.studio.theme.faint and not user.window.status.message.isVisible()


def test_a_cells_value_is_plotted_over_the_run(user):
    user.keys(*["Right"] * 3, "M").drag((3, 2)).pick(user.window.curves.plots[2].choice, "cell").rest()
    np.testing.assert_allclose(user.studio.runner.timeline.series.cell_values, [0, 1, 1.9, 2.71], rtol=1e-6)
    user.wait_until(lambda: share_of(user.window.curves.plots[2].plot, user.studio.theme.lines[0]) > 0.003)


@pytest.mark.parametrize(
    ("name", "learned"), [("value-iteration", 0), ("q-learning", 0.5), ("td0", 0.5), ("sarsa", 0.5)]
)
def test_driving_shows_each_return_and_a_td_method_learns_from_it(user, name, learned):
    user.open(make(["S.G"]), SavedRun(name)).keys("Ctrl+5", "Up", "Right", "Right").rest()
    table = user.window.side.page("drive").trajectory
    assert [[table.index(row, column).data() for column in range(1, 5)] for row in range(4)] == [
        ["s1", "↑", "0", "0.81 = 0 + 0.9×0.9"],
        ["s1", "→", "0", "0.9 = 0 + 0.9×1"],
        ["s2", "→", "1", "1 = 1 + 0.9×0"],
        ["s3", "", "", ""],
    ]
    assert user.values[0, 1] == learned
    assert user.keys("Ctrl+1").rest().studio.runner.driven is None


def test_the_runs_moves_and_tables_are_exported(user, tmp_path):
    user.open(example(LAKE).world, SavedRun("q-learning")).keys(*["Right"] * 30).rest()
    with user.answering(
        choosing_file(tmp_path / "moves"), choosing_file(tmp_path / "v"), choosing_file(tmp_path / "q.tex")
    ):
        user.menu("The run's moves…").menu("The table of V…").menu("The table of Q…")
    assert len((tmp_path / "moves.csv").read_text().splitlines()) == 31
    np.testing.assert_array_equal(
        np.array(list(csv.reader((tmp_path / "v.csv").read_text().splitlines())), float), user.values
    )
    assert "\\begin{tabular}" in (tmp_path / "q.tex").read_text()


def test_a_large_world_has_arrows_where_the_user_zooms_in(user):
    user.open(World(maze(151, 151, 0), 0.999)).keys("O").rest()
    assert user.studio.session.snapshot.q.size == 0
    user.keys(*["Ctrl+="] * 8).rest()
    snapshot, seen = user.studio.session.snapshot, user.window.canvas.placement.visible
    assert seen.within(snapshot.area) == seen
    assert snapshot.area.size < 2000
    can_act = snapshot.world.can_act[snapshot.area.slices]
    np.testing.assert_allclose(snapshot.q.max(axis=2)[can_act], user.values[snapshot.area.slices][can_act], atol=2e-6)
    assert snapshot.world.is_goal.flat[snapshot.paths[0][-1]]


def test_closing_mid_run_is_clean(user):
    user.open(World(maze(301, 301, 0), 0.9999)).keys(*"]" * 9, "Return").drag((0, 1), (0, 9))
    with user.answering(pressing("Don't save")):
        assert user.window.close()
    assert not [thread for thread in threading.enumerate() if thread.name.startswith(("run", "exact", "job"))]


def test_a_run_goes_to_the_count_that_is_typed(user):
    def run_to(text, unit=0):
        def fill(dialog):
            QTest.keyClicks(dialog.focusWidget(), text)
            dialog.findChild(QComboBox).setCurrentIndex(unit)
            QTest.keyClick(dialog.focusWidget(), Qt.Key.Key_Return)

        with user.answering(fill):
            user.keys("Ctrl+End")
        return counts(user.focus())

    user.open(example("zhao-fig4.2").world)
    # The target's value after k sweeps is (1 - 0.9^k) / 0.1.
    for sweeps in (7, 2, 300):
        assert run_to(str(sweeps))["sweeps"] == sweeps
        assert user.values[1, 1] == pytest.approx(10 * (1 - 0.9**sweeps))
    user.open(example(LAKE).world, SavedRun("q-learning"))
    assert run_to("1234")["steps"] == 1234 and run_to("3", unit=1)["episodes"] == 3


def test_replay_is_in_the_pseudocode_only_when_it_is_on(user):
    for replay in (0, 5):
        user.open(example(LAKE).world, SavedRun("q-learning", {"replay": replay}))
        user.studio.display.set_view(panel="update")
        sheet = user.keys("Right").rest().window.side.page("update").sheet
        user.wait_until(
            lambda s=sheet, on=bool(replay): s.rows and any("With replay" in str(row) for row in s.rows) == on
        )
