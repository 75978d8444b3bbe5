import json
import os
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from engine.files.opened import SavedRun
from engine.language import LANGUAGES
from engine.lessons.course import course
from engine.lessons.lesson import Place
from gui.features.compare.feature import comparing
from gui.features.lessons.feature import Lessons
from gui.features.lessons.recovery import PaintingAutosave
from gui.window import autosave as keeper
from tests.engine.lessons.lesson_scenes import Shown
from tests.engine.worlds import make
from tests.gui.user import LEFT, choosing_file, pressing


def controller_of(user):
    return user.window.findChild(Lessons).controller()


def begin(user, number):
    user.window.menus["lessons"].actions()[number - 1].trigger()
    user.rest()
    return controller_of(user)


def handed_out(tmp_path, **page):
    path, pages = tmp_path / "handout.json", [{"scene": {"world": "zhao-fig4.2"}, **page}]
    path.write_text(json.dumps({"version": 1, "pages": pages, "format": "gridworld-studio/lesson"}))
    return path


@pytest.mark.parametrize("language", LANGUAGES)
def test_a_clicker_plays_every_page_of_every_lesson(launch, language):
    user = launch(language=language)
    controller, seen = begin(user, 1), []
    classroom, bar, window = controller.classroom, controller.bar, user.window
    while (classroom.path, classroom.place) not in seen:
        seen.append((classroom.path, classroom.place))
        page, place, scene = classroom.page, classroom.place, classroom.scene
        assert (bar.text.text(), bar.question.text()) == (page.text[language], page.question[language])
        assert (bar.answer.text(), bar.answer.isVisible()) == (page.answer[language], place.revealed)
        snapshot = user.studio.session.snapshot
        assert (snapshot.map.name if snapshot.map else "") == scene.view.map
        if not scene.view.map:
            expected = Shown(scene).at(scene.at.count + place.steps).values
            np.testing.assert_allclose(snapshot.values[: len(expected)], expected, atol=1e-9, err_msg=str(seen[-1]))
        assert user.studio.display.view == scene.view and not bar.restore.isVisible()
        user.wait_until(lambda: bar.words.verticalScrollBar().maximum() == 0)
        assert (window.width(), window.height()) == (1280, 720)
        assert window.canvas.height() > 2 * bar.height() or window.curves.isVisible()
        assert window.canvas.height() > max(bar.height(), window.curves.height() * window.curves.isVisible())
        user.keys("PgDown").rest()
    assert list(dict.fromkeys(path for path, _ in seen)) == [listed.path for listed in course()]
    assert classroom.place[:2] == (len(classroom.lesson.pages) - 1, True) and not bar.onward.isEnabled()


def test_page_up_takes_back_a_step_then_the_answer(user):
    begin(user, 9)
    shown = [user.keys(key).rest().values[1, 1] for key in ("PgDown", "PgDown", "PgUp", "PgUp")]
    assert shown == [1, 1.9, 1, 0]


def test_a_clicker_goes_back_to_the_lesson_before(user):
    classroom = begin(user, 2).classroom
    user.keys("PgUp").rest()
    assert (classroom.path, classroom.place) == (course()[0].path, Place(3, True))
    begin(user.focus(), 1)
    assert user.keys("PgUp").rest() and (classroom.path, classroom.place) == (course()[0].path, Place())


def test_the_users_own_work_comes_back_with_its_undo_steps(user):
    values = user.drag((0, 0)).rest().keys("Right", "Right").rest().values.copy()
    own, curves_height = user.studio.session.world, user.window.curves.height()
    controller = begin(user, 9)
    user.keys("B").drag((1, 0)).rest().keys("PgDown", "Ctrl+Shift+L").rest()
    assert user.studio.session.world == own and np.array_equal(user.values, values) and not controller.bar.isVisible()
    user.wait_until(lambda: user.window.curves.isVisible() and user.window.curves.height() == curves_height)
    assert user.keys("PgDown").rest().studio.session.snapshot.moment.counts["sweeps"] == 3
    assert user.keys("Ctrl+Z").studio.session.world.letters()[0] == "....."


def test_closing_the_window_in_a_lesson_asks_about_the_users_own_world(user):
    user.drag((0, 0))
    begin(user, 1)
    with user.answering(pressing("Cancel")):
        user.window.close()
    assert user.window.isVisible() and "Fig. 3.4(a)" in user.messages[0]


def test_a_page_can_be_painted_on_and_says_that_its_numbers_no_longer_hold(user):
    bar = begin(user, 1).bar
    assert user.drag((1, 0)).studio.session.world.letters() == [".X", ".G"]
    user.keys("B").drag((1, 0)).rest()
    assert user.studio.session.world.letters() == [".X", "#G"] and bar.warning.isVisible()
    assert user.keys("PgDown").rest().studio.session.world.letters() == [".X", ".G"] and not bar.warning.isVisible()
    assert user.keys("PgUp").rest().studio.session.world.letters() == [".X", "#G"]
    QTest.mouseClick(bar.restore, LEFT)
    assert user.rest().studio.session.world.letters() == [".X", ".G"] and not bar.warning.isVisible()


@pytest.mark.parametrize("way_out", ["leave", "another lesson", "an example"])
def test_painting_outlasts_its_lesson_and_is_asked_about_at_the_end(user, way_out, tmp_path):
    begin(user, 1)
    user.keys("B").drag((1, 0)).rest()
    {
        "leave": lambda: user.keys("Ctrl+Shift+L"),
        "another lesson": lambda: begin(user, 2),
        "an example": lambda: user.window.files.open_example("cs188-book"),
    }[way_out]()
    old = user.rest().window
    user.menu("Dark").wait_until(lambda: user.window is not old).focus()
    with user.answering(pressing("Show that page")):
        user.window.close()
    assert "page 1 of the lesson The MDP" in user.messages[0] and user.window.isVisible()
    assert user.rest().studio.session.world.letters() == [".X", "#G"]
    with user.answering(choosing_file(tmp_path / "mine.json")):
        user.keys("Ctrl+S")
    user.keys("Ctrl+Shift+L").rest()
    assert begin(user, 1) and user.studio.session.world.letters() == [".X", "#G"]
    assert user.window.close()


def test_a_changed_rule_is_asked_about_and_an_undone_stroke_or_another_algorithm_is_not(user):
    begin(user, 1)
    user.keys("B").drag((1, 0)).rest().keys("Ctrl+Z").pick(user.window.side.header.algorithm, "sarsa")
    assert user.keys("PgDown", "PgUp").rest().studio.runner.algorithm.name == "sarsa"
    assert user.window.close_guards[-1]()
    user.studio.session.edit("γ", replace(user.studio.session.world, gamma=0.5))
    assert user.keys("PgDown", "PgUp").rest().studio.session.world.gamma == 0.5
    with user.answering(pressing("Don't save")):
        assert user.window.close()


def test_changes_to_pages_survive_a_crash(launch, monkeypatch):
    monkeypatch.setattr(keeper, "INTERVAL", 10)
    begin(user := launch(), 1)
    user.keys("B").drag((1, 0)).rest()
    begin(user, 2)
    user.type_into(user.window.side.page("setup").rules.gamma.field, "0.25")
    draft = user.studio.findChild(PaintingAutosave).draft
    user.wait_until(lambda: draft.path.exists() and draft.path.read_text().count('"page"') == 2)
    user.studio.closed.disconnect()
    draft.release()
    user.quit()
    with user.answering(pressing("Recover")):
        later = launch()
    later.wait_until(lambda: later.studio.session.world.gamma == 0.25)
    assert controller_of(later).classroom.path == course()[1].path
    assert begin(later.focus(), 1) and later.studio.session.world.letters() == [".X", "#G"]


def test_quitting_from_a_painted_page_prints_nothing(tmp_path):
    script = """
from PySide6.QtCore import QTimer
import gui.shell.app, gui.features.lessons.controller
from engine.world import edits

def paint_and_quit(application):
    application.window.menus["lessons"].actions()[0].trigger()
    application.studio.session.edit("", edits.paint(application.studio.session.world, "map", (1, 0), 2))
    application.window.close()

gui.features.lessons.controller.ask = lambda *_: 1
class Scripted(gui.shell.app.Application):
    def __init__(self, preferences):
        super().__init__(preferences)
        QTimer.singleShot(100, lambda: paint_and_quit(self))

gui.shell.app.Application = Scripted
gui.shell.app.Preferences.save = lambda _: None
raise SystemExit(gui.shell.app.open_window())
"""
    environment = os.environ | {"XDG_CONFIG_HOME": str(tmp_path)}
    ended = subprocess.run([sys.executable, "-c", script], env=environment, capture_output=True, text=True, timeout=120)
    assert ended.returncode == 0 and "Error" not in ended.stderr, ended.stderr


def test_an_edited_and_driven_run_comes_back_from_a_lesson_as_it_was(user):
    def edited_run():
        user.open(make(["S..", "..G"], floor=-1), SavedRun("q-learning")).keys(*["Right"] * 9).rest().drag((1, 0))
        user.keys("Ctrl+5").focus().keys("Right", "Right", "Down").rest().keys("Ctrl+1").focus()
        return user.keys(*["Right"] * 9, "Left", "Left").rest()

    future = edited_run().keys(*["Right"] * 20).rest().studio.session.snapshot.q
    q, series = edited_run().studio.session.snapshot.q, user.studio.runner.timeline.series
    begin(user, 9)
    user.keys("PgDown", "PgDown", "Ctrl+Shift+L").rest()
    assert np.array_equal(user.studio.session.snapshot.q, q) and user.studio.runner.timeline.in_past
    assert user.studio.runner.timeline.series.points["x"].tolist() == series.points["x"].tolist()
    assert np.array_equal(user.keys(*["Right"] * 20).rest().studio.session.snapshot.q, future)


def test_running_a_page_brings_the_curves_back(user):
    begin(user, 9)
    assert not user.window.curves.isVisible()
    user.keys("Return").wait_until(user.window.curves.isVisible)


def test_a_lesson_keeps_its_place_in_another_language(user):
    begin(user, 2)
    old = user.keys("PgDown").window
    user.menu("简体中文").wait_until(lambda: user.window is not old).focus()
    bar = controller_of(user).bar
    assert bar.answer.isVisible() and bar.answer.text().startswith("是 9")
    assert user.keys("PgDown").rest() and bar.pages.currentText() == "2/4  回报的递归形式"


def test_a_presentation_has_large_type_and_follows_the_clicker(user):
    bar = begin(user, 2).bar
    usual = bar.text.font().pixelSize()
    user.keys("F5").focus()
    assert bar.isVisible() and bar.text.font().pixelSize() > 1.4 * usual
    assert user.keys("PgDown").rest() and bar.answer.isVisible()
    assert user.keys("Esc") and bar.text.font().pixelSize() == usual


def test_a_presentation_has_a_curve_only_on_pages_that_name_one(user):
    bar, window = begin(user, 7).bar, user.window
    user.keys("F5").focus()
    for page, has_curve in ((2, False), (1, True), (2, False)):  # Page 3's curve would give its answer away.
        user.pick(bar.pages, page).rest()
        user.wait_until(lambda: (window.canvas.width() < 0.8 * window.width()) == has_curve)  # noqa: B023
        assert window.curves.isVisible() == has_curve
    user.keys("Esc").focus().keys("Ctrl+Shift+L").rest()
    user.wait_until(lambda: window.curves.isVisible() and window.curves.width() == window.stage.width())


def test_opening_an_example_ends_the_lesson(user):
    controller = begin(user, 1)
    user.window.files.open_example("cs188-book")
    assert not controller.bar.isVisible() and user.rest().studio.session.world.shape == (3, 4)


def test_a_page_offers_its_comparison_with_the_answer(user):
    bar = begin(user, 12).bar
    user.pick(bar.pages, 2).rest()
    assert not bar.compare.isVisible()
    user.keys("PgDown").rest()
    QTest.mouseClick(bar.compare, LEFT)
    assert comparing(user.studio).window.isVisible()


def test_a_long_text_with_markup_stays_text_and_leaves_the_grid_its_room(user, tmp_path):
    text = "<h1>Big</h1> <img src=x> & " * 70
    user.window.files.open_path(handed_out(tmp_path, title=text, text=text, question=text, answer="x" * 2000))
    bar = controller_of(user.rest()).bar
    assert bar.text.textFormat() == Qt.TextFormat.PlainText and bar.text.text() == text
    user.wait_until(lambda: bar.words.verticalScrollBar().maximum() > 0)
    assert user.window.width() == 1280 and user.window.canvas.height() > bar.height()


def test_a_faulty_lesson_is_refused_and_changes_nothing(user, tmp_path):
    controller = begin(user, 1)
    with user.answering(pressing("Close")):
        user.window.files.open_path(handed_out(tmp_path, qestion="?"))
    assert "pages[0]" in user.messages[0] and controller.classroom.path == course()[0].path
