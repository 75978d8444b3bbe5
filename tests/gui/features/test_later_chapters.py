"""Features, traces, queues, ratios, surfaces and a changing world, in the window."""

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

import engine
from engine.files.opened import SavedRun
from engine.files.opening import open_file
from main import main
from tests.gui.user import LEFT, choosing_file, pixels

ZHAO = engine.example("zhao-fig3.4a")


def test_typing_narrows_the_list_of_algorithms(user):
    choice = user.window.side.header.algorithm
    choice.showPopup()
    view = choice.view()
    QTest.keyClicks(view, "lamx")
    QTest.keyClick(view, Qt.Key.Key_Backspace)
    QTest.keyClicks(view, " sar")
    shown = [choice.itemText(row).strip() for row in range(choice.count()) if not view.isRowHidden(row)]
    assert shown == ["Traces (Sutton & Barto, ch. 12)", "Sarsa(λ)"]
    QTest.keyClick(view, Qt.Key.Key_Return)
    assert user.rest().studio.runner.algorithm.name == "sarsa-lambda"
    choice.showPopup()
    assert not any(map(view.isRowHidden, range(choice.count())))
    choice.hidePopup()


def test_a_map_goes_on_the_grid_and_follows_the_brush(user):
    user.open(ZHAO).keys("Ctrl+Shift+F").rest()
    page = user.window.side.page("features")
    QTest.mouseClick(page.start, LEFT)
    user.rest().studio.runner.step(500)
    user.rest()
    thumbnails = {each.text(): each for each in page.thumbnails}
    assert [thumbnails[name].figure[:2] for name in ("1", "x", "y", "x²", "xy", "y²")] == ["w "] * 6
    QTest.mouseClick(thumbnails["x"], LEFT)
    assert user.rest().values.tolist() == [[-1, -0.5, 0, 0.5, 1]] * 5
    QTest.mouseClick(thumbnails["Exact v of π"], LEFT)
    user.rest().drag((0, 2)).rest()
    exact = engine.evaluate(user.studio.session.world).values
    assert np.isnan(exact[0, 2]) and np.nan_to_num(exact) == pytest.approx(user.values, abs=1e-6)
    user.keys("Ctrl+1").rest()
    assert user.window.status.caption.text().startswith("Estimates")


def test_the_surface_turns_and_is_not_painted_on(user, tmp_path):
    user.open(ZHAO).keys("End").rest()
    flat = pixels(user.window.canvas)
    user.menu("As a surface in 3D").rest()
    raised = pixels(user.window.canvas)
    user.drag((2, 1), (2, 3)).rest()
    assert user.studio.session.world == ZHAO
    assert (raised != flat).mean() > 0.1 and (pixels(user.window.canvas) != raised).mean() > 0.05
    assert main(["render", "zhao-fig3.4a", "--surface", "-o", str(tmp_path / "surface.svg")]) == 0
    drawn = (tmp_path / "surface.svg").read_text(encoding="utf-8")
    assert ">row<" in drawn and ">10<" in drawn and "<image" not in drawn


@pytest.mark.parametrize(("name", "colour"), [("sarsa-lambda", (255, 176, 0)), ("prioritized-sweeping", (91, 60, 196))])
def test_traces_and_the_queue_are_on_the_grid(user, name, colour):
    def count():
        return (abs(pixels(user.window.canvas) - colour).sum(axis=2) < 90).sum()

    user.open(engine.change(ZHAO, rewards={"floor": -1}), SavedRun(name)).studio.display.set_view(heat="none")
    user.studio.runner.step(35, "steps")
    user.rest()
    marked = count()
    user.menu("The agent and the cell being updated").rest()
    assert marked > count() + 100


def test_the_update_page_shows_the_ratio(user):
    user.open(ZHAO, SavedRun("off-policy-actor-critic", {"epsilon": 1.0})).keys("Ctrl+4", "Right").rest()
    rows = {row.label: row.result for row in user.window.side.page("update").sheet.rows}
    assert float(rows["Ratio ρ = π/β"]) == pytest.approx(1, abs=0.3)


def test_the_world_changes_at_its_step_and_is_saved_as_it_began(user, tmp_path):
    before, after = (engine.example(f"sb-fig8.4-blocking-{when}") for when in ("before", "after"))
    engine.save(after, tmp_path / "after.json")
    user.open(before, SavedRun("dyna-q"))
    with user.answering(lambda dialog: dialog.accept(), choosing_file(tmp_path / "after.json")):
        user.menu("Change the world at a step…")
    session, runner = user.studio.session, user.studio.runner
    assert "changes at 1,000" in user.rest().window.transport.counter.text()
    runner.step(1200, "steps")
    assert user.rest() and session.world.acts_as(after) and not session.document.is_modified
    assert "changed at 1,000" in user.window.transport.counter.text()
    expected = engine.run(before, "dyna-q", steps=1200, change=(1000, after)).values
    assert np.array_equal(user.values, np.nan_to_num(expected))
    runner.seek("steps", 500)
    assert user.rest() and session.world.acts_as(before)
    with user.answering(choosing_file(tmp_path / "maze.json")):
        user.keys("Ctrl+S")
    saved = open_file(tmp_path / "maze.json")
    assert saved.world == before and saved.run.change.step == 1000

    runner.seek("steps", 1100)
    user.rest().drag((0, 0)).rest()
    assert runner.change is None and session.world.letters()[1:] == after.letters()[1:]


def test_a_figure_of_the_book_leads_to_its_page(user):
    def look(table):
        table.book.setFocus()
        QTest.keyClick(table.book, Qt.Key.Key_Down)
        QTest.keyClicks(table.search, "no such thing")
        assert not table.ok.isEnabled()
        table.search.clear()
        QTest.keyClicks(table.search, "fig 8.5")
        assert table.table.topLevelItemCount() == 1
        QTest.keyClick(table.search, Qt.Key.Key_Return)

    with user.answering(look):
        user.menu("By the book…")
    assert user.rest().studio.session.world.letters() == engine.example("sb-fig8.5-shortcut-after").letters()
