import csv
import threading
from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import QEvent, QPoint, QPointF, QSize, Qt
from PySide6.QtGui import QColor, QImage, QMouseEvent, QScreen, QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from engine.comparisons.contenders import Sweep
from engine.comparisons.file import READY_MADE, open_comparison, ready_made, save_comparison
from engine.comparisons.seeds import run_seeds
from engine.files.opened import SavedRun
from engine.runs.run import Run
from gui.canvas.frame import SMALLEST_FOR_NUMBERS
from gui.features.compare.feature import comparing, show_ready_made
from gui.window import autosave as keeper
from tests.engine.worlds import make
from tests.gui.user import LEFT, PLAIN, User, choosing_file, pixels, pressing

NO_BUTTON = Qt.MouseButton.NoButton
CLIFF = "sarsa-and-q-learning"


class Comparer(User):
    """The user, at the comparison window."""

    @property
    def window(self):
        return comparing(self.studio).window

    @property
    def document(self):
        return self.window.document

    @property
    def panes(self):
        return [view for view in self.window.grids.views if view.isVisible()]

    @property
    def snapshots(self):
        return [view.grid.scene.snapshot for view in self.panes]

    def focus(self):
        self.window.activateWindow()
        self.window.grids.setFocus()
        return self.wait_until(self.window.isActiveWindow)

    def rest(self):
        return self.wait_until(lambda: self.document.playback.is_resting and not self.document.sampling.is_running)

    def type_into(self, field, text):
        field.setFocus()
        field.selectAll()
        QTest.keyClicks(field, text + "\r")
        return self.focus()

    def ready_made(self, key):
        show_ready_made(self.application.window, key)
        return self.focus().rest()


@pytest.fixture
def comparer(user):
    return Comparer(user.qtbot, user.application)


def has_colour(widget, colour):
    return (abs(pixels(widget) - QColor(colour).getRgb()[:3]).max(axis=2) < 12).sum() > 100


def enter(field, text):
    """In a dialog, where Return would accept it."""
    field.setFocus()
    field.selectAll()
    QTest.keyClicks(field, text)
    field.editingFinished.emit()


def choose(choice, key):
    choice.showPopup()
    choice.view().setCurrentIndex(choice.model().index(choice._keys.index(key), 0))
    QTest.keyClick(choice.view(), Qt.Key.Key_Return)


def test_every_ready_made_comparison_fits_and_draws_its_curves(comparer, monkeypatch):
    monkeypatch.setattr("gui.features.compare.feature.ready_made", lambda key: replace(ready_made(key), seeds=1))
    for key in READY_MADE:
        window = comparer.ready_made(key).window
        assert (window.width(), window.height()) == (1280, 720)
        assert len(comparer.panes) == len(ready_made(key).shown)
        assert min(view.grid.placement.size for view in comparer.panes) >= 36, key
        assert has_colour(window.curves.plot, comparer.studio.theme.lines[1]), key


def test_the_ready_made_blocking_maze_moves_its_wall_on_every_grid(comparer):
    comparer.ready_made("blocking-maze")
    assert [each.world.letters()[3] for each in comparer.snapshots] == ["########."] * 2
    comparer.keys("End").rest()
    assert [each.world.letters()[3] for each in comparer.snapshots] == [".########"] * 2


def test_one_transport_moves_all_the_grids_on_one_colour_scale(comparer):
    comparer.ready_made(CLIFF).keys("Right", "Right", "Right", "Left").rest()
    assert comparer.window.transport.counter.text() == "2 of 500 episodes"
    for entrant, snapshot in zip(comparer.document.comparison.entrants, comparer.snapshots, strict=True):
        alone = Run(entrant.world, entrant.algorithm.name, entrant.settings)
        alone.advance("episodes", 2)
        assert np.array_equal(snapshot.values, alone.tables().values)

    comparer.keys("End").rest()
    lows = [snapshot.levels("values")[0] for snapshot in comparer.snapshots]
    assert lows[0] < lows[1]
    assert [view.grid.scene.levels[0] for view in comparer.panes] == [lows[0]] * 2
    comparer.keys("Home").rest()
    assert not any(snapshot.values.any() for snapshot in comparer.snapshots)


def test_run_plays_pauses_and_stops_at_the_end(comparer):
    playback = comparer.ready_made(CLIFF).document.playback
    comparer.keys("[", "[", "Return").wait_until(lambda: playback.x > 1)
    comparer.keys("Return").rest()
    assert 1 < playback.x < 500
    comparer.keys(*"]" * 9, "Return").rest()
    assert (playback.x, comparer.window.transport.play.text()) == (500, "Run")


def test_a_click_on_the_plot_and_another_seed_change_the_grids(comparer):
    plot = comparer.ready_made("mc-and-td").window.curves.plot
    point = plot.getViewBox().mapViewToScene(QPointF(40, 0.1)).toPoint()
    QTest.mouseClick(plot.viewport(), LEFT, pos=point)
    comparer.type_into(comparer.window.transport.seed, "7").rest()
    assert [(each.moment.counts["episodes"], each.moment.seed) for each in comparer.snapshots] == [(40, 7)] * 2


def test_enter_in_a_field_gives_the_keys_back_to_the_grids(comparer):
    field = comparer.ready_made(CLIFF).window.transport.seed
    field.setFocus()
    field.selectAll()
    comparer.keys("3", "Return").rest()
    assert comparer.document.playback.seed == 3
    assert comparer.window.grids.hasFocus()


def test_zoom_and_hover_are_linked(comparer):
    first, second = (view.grid for view in comparer.ready_made(CLIFF).keys("End").rest().panes)
    size, before, point = second.placement.size, pixels(second), first.placement.centre((2, 0))
    QApplication.sendEvent(first, QMouseEvent(QEvent.Type.MouseMove, point, point, NO_BUTTON, NO_BUTTON, PLAIN))
    assert comparer.window.readout.text().startswith("s25 (row 3, column 1)")
    assert "B: v = −12" in comparer.window.readout.text()
    assert (pixels(second) != before).any()
    turn = QPoint(), QPoint(0, 240), NO_BUTTON, PLAIN
    QApplication.sendEvent(first, QWheelEvent(point, point, *turn, Qt.ScrollPhase.NoScrollPhase, False))
    assert second.placement.size == first.placement.size > size
    comparer.keys("Ctrl+0")
    assert second.placement.size == size


def test_the_exact_targets_are_the_books_and_their_difference_is_shown(comparer):
    showing = comparer.ready_made("epsilon").window.showing
    comparer.pick(showing.source, True).pick(showing.pair, (0, 1)).rest()
    greedy, exploring, between = (each.mdp.space.grid(each.values) for each in comparer.snapshots)
    # The top rows of Zhao's Figs. 5.7(a) and (b).
    assert greedy[0] == pytest.approx([3.5, 3.9, 4.3, 4.8, 5.3], abs=0.05)
    assert exploring[0] == pytest.approx([0.4, 0.5, 0.9, 1.3, 1.4], abs=0.05)
    assert np.array_equal(between, greedy - exploring)
    assert comparer.panes[2].letter.text() == "A − B"


def test_a_grid_can_show_another_run(comparer):
    comparer.ready_made("value-and-policy-iteration").keys("Right").pick(comparer.panes[1].choice, 1).rest()
    assert comparer.snapshots[1].moment.settings["m"] == 1
    assert comparer.snapshots[1].values == pytest.approx(comparer.snapshots[0].values)
    assert not comparer.document.is_modified


def test_the_band_says_what_it_is_and_the_axis_can_change(comparer):
    curves = comparer.ready_made(CLIFF).window.curves
    assert curves.notes.text() == "Mean of 100 seeds (0 to 99). Band: 95% confidence interval of the mean."
    narrow = pixels(curves.plot)
    comparer.pick(curves.measuring.band, "spread")
    assert curves.notes.text().endswith("Band: middle 80% of the seeds.")
    assert (pixels(curves.plot) < 250).any(axis=2).sum() > (narrow < 250).any(axis=2).sum()
    comparer.type_into(curves.measuring.seeds, "3").pick(curves.measuring.axis, "steps").rest()
    assert np.array_equal(
        comparer.document.sampling.digest.results.scores,
        run_seeds(replace(ready_made(CLIFF), seeds=3, axis="steps", length=100_000)).scores,
        equal_nan=True,
    )


def test_the_window_works_while_seeds_run_and_cancel_keeps_the_finished_ones(comparer):
    curves, sampling = comparer.ready_made(CLIFF).window.curves, comparer.document.sampling
    comparer.type_into(curves.measuring.seeds, "1000").type_into(curves.measuring.length, "100000").keys("Right")
    comparer.wait_until(lambda: sampling.digest and comparer.document.playback.x == 1 and curves.progress.value())
    QTest.mouseClick(curves.cancel, LEFT)
    assert 0 < sampling.digest.results.seeds < 1000
    assert curves.resume.isVisible()
    assert not curves.progress.isVisible()
    comparer.wait_until(lambda: not any(each.name.startswith("seeds") for each in threading.enumerate()))


def test_closing_mid_run_stops_the_work_and_keeps_the_set_up(comparer, user):
    threads = threading.active_count()
    comparer.ready_made(CLIFF).type_into(comparer.window.curves.measuring.length, "1e9").keys("End", "Ctrl+W")
    assert not comparer.window.isVisible()
    comparer.wait_until(lambda: threading.active_count() == threads)
    user.menu("Back to the comparison")
    assert comparer.focus().rest().document.comparison.length == 10**9

    with comparer.answering(pressing("Cancel")):
        user.window.close()
    assert user.window.isVisible()
    assert comparer.messages == ["Save the changes to the comparison Sarsa against Q-learning on the cliff?"]
    with comparer.answering(pressing("Don't save")):
        user.window.close()
    assert not comparer.window.isVisible()


def test_the_present_world_is_compared_and_its_contenders_edited(comparer, user):
    user.open(make(["S.G"])).keys("Ctrl+M")
    assert [view.title.text() for view in comparer.focus().panes] == ["Value iteration", "Policy iteration"]

    def edit(dialog):
        QTest.mouseClick(dialog.add, LEFT)
        QTest.mouseClick(dialog.columns[1].remove, LEFT)
        choose(dialog.columns[1].algorithm, "q-learning")
        dialog.columns[1].rules_fold.expand(animate=False)
        enter(dialog.columns[1].rules.gamma.field, "0.5")
        QTest.mouseClick(dialog.ok, LEFT)

    with comparer.answering(edit):
        comparer.keys("Ctrl+E")
    comparer.keys("End").rest()
    assert [view.title.text() for view in comparer.panes] == ["Value iteration, γ = 0.9", "Q-learning, γ = 0.5"]
    assert [each.values[0] for each in comparer.snapshots] == pytest.approx([0.9, 0.5], abs=0.01)
    assert user.studio.session.world.gamma == 0.9

    # Asking again loses nothing, and another world can be taken with the same contenders.
    user.focus()
    user.keys("Ctrl+M").open(make(["S..G"]))
    comparer.focus().keys("Ctrl+M").rest()
    assert [each.world.shape for each in comparer.snapshots] == [(1, 4)] * 2
    assert comparer.snapshots[1].world.gamma == 0.5


def test_a_contender_that_changes_method_takes_its_defaults_and_the_differences_are_in_sight(comparer, user):
    user.open(make(["S.G"]), SavedRun("q-learning", {"alpha": 0.3})).keys("Ctrl+M")
    assert "ε = 1 at first" in comparer.focus().window.differences.text() and comparer.window.differences.isVisible()

    def edit(dialog):
        choose(dialog.columns[0].algorithm, "expected-sarsa")
        QTest.mouseClick(dialog.ok, LEFT)

    with comparer.answering(edit):
        comparer.keys("Ctrl+E")
    assert comparer.window.document.comparison.entrants[0].settings["epsilon"] == 0.1
    assert not comparer.window.differences.isVisible()


def test_a_setting_is_swept_and_a_bad_list_is_explained(comparer):
    problems = []

    def sweep(dialog):
        choose(dialog.swept, "alpha")
        assert not dialog.columns[0].form.controls["alpha"].isEnabled()
        for values in ("0.1, 7", "0.1 0.2; 0.4, 0.8"):
            enter(dialog.values, values)
            QTest.mouseClick(dialog.ok, LEFT)
            problems.append(dialog.problem.text())

    comparer.ready_made(CLIFF).type_into(comparer.window.curves.measuring.seeds, "5")
    with comparer.answering(sweep):
        comparer.keys("Ctrl+E")
    assert problems[0] == "sweep: setting alpha: '7' is not a number from 0 to 1"
    assert len(comparer.rest().document.comparison.entrants) == 8
    assert comparer.window.curves.title.text() == "Sum of an episode's rewards, averaged over 500 episodes"
    assert [each.moment.algorithm.name for each in comparer.snapshots] == ["sarsa"] * 2 + ["q-learning"] * 2
    assert not comparer.window.notes.isVisible()  # They were about other runs.


def test_accepting_the_contenders_unchanged_changes_nothing(comparer):
    for key in ("value-and-policy-iteration", "dyna-q-planning-steps"):
        digest = comparer.ready_made(key).document.sampling.digest
        with comparer.answering(pressing("Compare")):
            comparer.keys("Ctrl+E")
        assert not comparer.document.is_modified
        assert comparer.document.sampling.digest is digest


def test_it_is_saved_reopened_and_exported(comparer, user, tmp_path):
    comparer.ready_made(CLIFF).type_into(comparer.window.curves.measuring.first_seed, "30").keys("End").rest()
    scores = comparer.document.sampling.digest.results.scores
    with comparer.answering(choosing_file(tmp_path / "out")):
        comparer.menu("Export each seed as CSV…")
    rows = list(csv.DictReader((tmp_path / "out.csv").read_text("utf-8-sig").splitlines()))
    assert [float(row["return_seed_31"]) for row in rows] == scores[:, 1].ravel().tolist()
    with comparer.answering(choosing_file(tmp_path / "figure.png")):
        comparer.keys("Ctrl+P")
    image = QImage(str(tmp_path / "figure.png")).convertToFormat(QImage.Format.Format_RGB32)
    assert {QColor(each).rgb() for each in user.studio.theme.lines[:2]} <= set(np.frombuffer(image.constBits(), "u4"))

    with comparer.answering(pressing("Save"), choosing_file(tmp_path / "mine.json")):
        show_ready_made(user.window, "mc-and-td")
    assert open_comparison(tmp_path / "mine.json").first_seed == 30
    user.window.files.open_path(tmp_path / "mine.json")
    assert np.array_equal(comparer.rest().document.sampling.digest.results.scores, scores)
    assert not comparer.window.isWindowModified()


def test_a_bad_file_or_too_many_runs_lose_nothing(comparer, tmp_path):
    path, swept = tmp_path / "c.json", Sweep("alpha", (0.1, 0.2, 0.3, 0.4, 0.5, 0.6))
    save_comparison(path, replace(ready_made(CLIFF), sweep=swept, seeds=1, name="<b>mine</b> & [*]"))
    comparer.application.window.files.open_path(path)
    before = comparer.focus().rest().document.comparison
    path.write_text(path.read_text().replace('"episodes"', '"days"'))
    with comparer.answering(choosing_file(path), pressing("Close")):
        comparer.keys("Ctrl+O")
    with comparer.answering(pressing("Close")):
        comparer.type_into(comparer.window.curves.measuring.seeds, "1000")
    assert "c.json: axis: " in comparer.messages[0]
    assert "12,000 runs" in comparer.messages[1]
    assert comparer.document.comparison is before
    assert comparer.window.curves.measuring.seeds.text() == "1"


def test_a_world_that_cannot_be_learned_is_explained(comparer, user):
    comparer.ready_made(CLIFF)
    user.open(make(["G"]))
    comparer.focus().keys("Ctrl+M").rest().keys("Return", "Right").rest()
    assert "nowhere to start" in comparer.window.notes.text()
    assert comparer.snapshots == [None, None]


def test_it_survives_a_change_of_language(comparer, user):
    old = comparer.ready_made(CLIFF).keys("Right").rest().window
    user.window.restyle("language", "zh_CN")
    window = comparer.wait_until(lambda: comparer.window is not old).rest().window
    assert window.isVisible()
    assert (window.title.text(), window.transport.counter.text()) == ("悬崖边的 Sarsa 与 Q-learning", "1 / 500 回合")
    assert not window.isWindowModified()


def test_four_cliffs_show_their_numbers_on_a_small_screen(comparer):
    comparer.ready_made(CLIFF).window.showNormal()
    comparer.window.resize(1280, 690)
    comparer.document.change_to(replace(comparer.document.comparison, sweep=Sweep("alpha", (0.1, 0.5)), seeds=2))
    comparer.document.adjust(notes="A line of notes.")
    comparer.rest().wait_until(lambda: comparer.window.height() == 690 and len(comparer.panes) == 4)
    assert min(view.grid.placement.size for view in comparer.panes) >= SMALLEST_FOR_NUMBERS


def test_the_window_fits_a_low_screen(comparer, monkeypatch):
    monkeypatch.setattr(QScreen, "availableSize", lambda _: QSize(1280, 720))
    assert comparer.ready_made("mc-and-td").window.isMaximized()


def test_a_changed_set_up_survives_a_crash(launch, monkeypatch):
    monkeypatch.setattr(keeper, "INTERVAL", 10)
    first = launch()
    comparer, draft = Comparer(first.qtbot, first.application).ready_made("mc-and-td"), comparing(first.studio).draft
    comparer.document.adjust(seeds=3, first_seed=7)
    comparer.rest().wait_until(draft.path.exists)
    later = launch()  # The first program still runs, so this one must not offer its draft.
    draft.release()
    with later.answering(pressing("Recover")):
        comparing(later.studio).offer_recovery(later.window)
    recovered = Comparer(later.qtbot, later.application).rest()
    assert recovered.document.comparison.seed_list == range(7, 10) and recovered.document.is_modified
    assert draft.path.exists()
    with later.answering(pressing("Don't save")):
        later.window.close()
    assert not draft.path.exists()


def test_a_comparison_shares_the_main_windows_compiled_world(user, comparer):
    user.open(replace(user.studio.session.world, gamma=0.8125)).keys("Ctrl+M")  # No other test has compiled this one.
    assert all(each.mdp is user.studio.session.snapshot.mdp for each in comparer.focus().rest().snapshots)


def test_the_start_is_not_named_in_a_world_without_one():
    assert "start" not in ready_made("epsilon").measure_label
    assert "start" in ready_made("q-and-double-q").measure_label
