"""Thin walls, A(s), own outcomes and items, by mouse and keys."""

from itertools import pairwise

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QLineEdit

import gridworld_studio as gs
from engine.files.opened import SavedRun
from engine.files.opening import open_file
from engine.view import View
from engine.world.layers import policy_chances
from gui.canvas.picture import place, tiles
from gui.panels.outcomes_model import ACTION, CHANCE, POLICY, REWARD, TARGET
from tests.engine.cli.commands import output
from tests.gui.features.test_homework import opened, paste, verdict
from tests.gui.user import LEFT, RIGHT, button, choosing_file, pixels
from tests.gui.window.test_editing import filling_in

KEY_AND_DOOR = gs.build(["KSDG"])


def corner(row, column):
    """As the mouse's cells are given: by their centres."""
    return row - 0.5, column - 0.5


def live(user, world):
    return user.open(world).keys("O").rest()


def shown_values(user):
    snapshot = user.rest().studio.session.snapshot
    return snapshot.grid(snapshot.values)


def table_of(user, cell):
    user.keys("Ctrl+2").drag(cell).rest()
    return user.window.side.page("cell").outcomes


def texts(table):
    model = table.model
    return [[model.index(row, column).data() for column in (CHANCE, TARGET, REWARD)] for row in range(model.rowCount())]


def choose_holding(user, text):
    menu = user.window.overlays.holding.menu()
    menu.aboutToShow.emit()
    next(each for each in menu.actions() if each.text() == text).trigger()
    user.rest()


def test_thin_walls_follow_a_drag_along_the_edges(user):
    live(user, gs.build(["S.G", "...", "..."])).keys("H").drag(corner(0, 1), corner(1.1, 0.9), corner(2, 1.2))
    assert shown_values(user)[0, 0] == pytest.approx(0.9**5)
    canvas = user.window.canvas
    on_fence, on_open_edge = (canvas.placement.centre((row, 0.5)).toPoint() for row in (1.3, 2.3))
    picture = pixels(canvas)
    assert picture[on_fence.y(), on_fence.x() + 2].max() < 60 < picture[on_open_edge.y(), on_open_edge.x() + 2].max()
    user.drag((1, 0.45), button=RIGHT)
    assert shown_values(user)[0, 0] == pytest.approx(0.9**3)
    assert user.keys("Ctrl+Z", "Ctrl+Z").studio.session.world.layers == {}
    user.keys("U").drag(corner(0, 2), corner(1, 3))
    assert shown_values(user)[0, 0] == 0


def test_joined_edges_shorten_the_way(user):
    live(user, gs.build(["S...G"])).window.side.page("setup").rules.boxes["wrap"].click()
    assert shown_values(user)[0, 0] == pytest.approx(1)


def test_typing_in_the_table_makes_a_pair_its_own_until_it_goes_back(user):
    world = gs.build(["S.G", "..."], rules={"actions": ["right"], "slip": 0.2})
    table = table_of(live(user, world), (0, 0))
    assert texts(table) == [["0.8", "s2", "0"], ["0.1", "s4", "0"], ["0.1", "s1", "0"]]
    user.click_entry(table.view, 0, CHANCE, "1/2").click_entry(table.view, 2, REWARD, "-4").rest()
    user.click_entry(table.view, 1, TARGET).drag((0, 2)).rest()
    user.click_entry(table.view, 2, TARGET, "end").rest()
    assert texts(table) == [["0.5", "s2", "0"], ["0.25", "s3", "0"], ["0.25", "end", "−4"]]
    assert [each.target for each in user.studio.display.branches] == [(0, 1), (0, 2), None]
    values = shown_values(user)
    assert values[0, 0] == pytest.approx(0.5 * 0.9 * values[0, 1] - 1, abs=1e-6)
    user.click_entry(table.view, 0, CHANCE, "7")
    assert "from 0 to 1" in table.hint.text()
    QTest.mouseClick(button(table, "Back to the rules"), LEFT)
    assert user.studio.session.world == world


def test_a_named_action_is_added_allowed_and_driven(user):
    table = table_of(live(user, gs.build(["S."], rules={"actions": ["left", "right"]})), (0, 1))

    def naming(dialog):
        QTest.keyClicks(dialog.findChild(QLineEdit), "<b>sell")
        QTest.mouseClick(dialog.ok, LEFT)

    with user.answering(naming):
        QTest.mouseClick(button(table, "New action"), LEFT)
    user.rest().click_entry(table.view, 2, REWARD, "5").rest().click_entry(table.view, 2, TARGET, "end").rest()
    assert shown_values(user)[0] == pytest.approx([4.5, 5]) and "&lt;b&gt;sell" in user.window.side.summary.text()
    for row in (0, 1, 2):
        user.click_entry(table.view, row, ACTION).rest()
    assert user.studio.session.world.actions_at((0, 1)) == ("<b>sell",) and "at least one" in table.hint.text()
    user.focus().keys("Ctrl+5").rest().keys("Right").rest().keys("Left").rest()
    user.pick(user.window.side.page("drive").named, "<b>sell").rest()
    assert user.studio.runner.driven.moves["r"].tolist() == [0, 5]


def test_the_policy_is_typed_for_the_whole_selection(user):
    user.keys("Ctrl+2").drag((0, 0), (0, 1)).rest()
    user.click_entry(user.window.side.page("cell").outcomes.view, 1, POLICY, "0.6")
    chances = policy_chances(user.studio.session.world.layers["policy"][0, 1])
    assert list(chances.values()) == pytest.approx([0.1, 0.6, 0.1, 0.1, 0.1])


def test_the_actions_brush_rules_moves_out(user):
    live(user, gs.build(["GS"])).keys("A").drag((0, 1))
    assert shown_values(user)[0, 1] == 0
    QTest.mouseClick(user.window.toolbox.pad.buttons["left"], LEFT)
    assert shown_values(user.drag((0, 1)))[0, 1] == 1


def test_the_grid_follows_a_driven_agent_or_shows_the_holding_chosen(user):
    live(user, gs.build(["S..G"]))
    assert not user.window.overlays.holding.isVisible()
    user.keys("K").drag((0, 0)).keys("2").drag((0, 1)).keys("D").drag((0, 2))
    assert shown_values(user)[0, 1] == pytest.approx(0.9**3)
    assert shown_values(user.keys("Ctrl+5").rest().keys("Left"))[0, 1] == pytest.approx(0.9)
    choose_holding(user, "Key (1, 1)")
    assert shown_values(user)[0, 1] == pytest.approx(0.9**3) and user.window.overlays.holding.text() == "Taken 0/1 "


def test_a_click_chooses_one_of_the_holdings_side_by_side(user):
    choose_holding(live(user, KEY_AND_DOOR), "Side by side")
    canvas = user.keys("Ctrl+3").window.canvas
    for held in (1, 0):
        spot = place(*tiles(canvas.scene, canvas.rect().toRectF())[held]).centre((0, 1))
        QTest.mouseClick(canvas, LEFT, pos=spot.toPoint())
        assert user.rest().studio.session.snapshot.equation.value == pytest.approx([0.9**3, 0.9][held])


def test_an_answer_for_one_grid_is_checked_against_the_holding_shown(user):
    choose_holding(live(user, KEY_AND_DOOR), "Key (1, 1)")
    dialog = opened(user)
    said = paste(user, dialog, "0.81 0.9 1 0")
    assert said.startswith("Right") and "[0, 0] taken" in said
    choose_holding(user, "Key (1, 1)")
    assert verdict(user, dialog).startswith("Not right")


def test_a_thirteenth_item_is_refused_and_the_stroke_is_kept(user):
    user.open(gs.build(["." * 15])).keys("C").drag(*((0, column) for column in range(15)))
    assert user.studio.session.world.letters() == ["$" * 12 + "..."]
    assert "the limit is 12" in user.window.statusBar().currentMessage()


def test_a_copy_brings_its_named_action_to_another_world(user):
    user.open(gs.example("cs188-book")).keys("M").drag((0, 3)).keys("Ctrl+C")
    live(user, gs.build(["S."], rules={"reward_on": "leave"})).drag((0, 1)).keys("Ctrl+V")
    assert shown_values(user)[0] == pytest.approx([0.9, 1]) and user.studio.session.world.actions_at((0, 1)) == (
        "exit",
    )


def test_pasting_berkeleys_list_gives_its_values(user):
    QApplication.clipboard().setText("[['S', ' ', 4]]")
    assert shown_values(live(user, KEY_AND_DOOR).keys("Ctrl+V"))[0] == pytest.approx([3.24, 3.6, 4])


def test_opening_other_symbols_asks_what_they_are(user, tmp_path):
    (path := tmp_path / "map.txt").write_text("2,0,1\n1,0,3")

    def answering(dialog):
        assert dialog.grid.scene.world.letters() == ["..#", "#.."]
        dialog.choices["3"].setFocus()
        QTest.keyClick(dialog.choices["3"], Qt.Key.Key_G)
        assert dialog.grid.scene.world.letters() == ["..#", "#.G"]
        QTest.mouseClick(dialog.ok, LEFT)

    with user.answering(choosing_file(path), answering):
        user.keys("Ctrl+O")
    assert user.studio.session.world.letters() == ["..#", "#.G"]


def test_a_starting_table_is_saved_with_the_world(user, tmp_path):
    (table := tmp_path / "v.csv").write_text("7.5,8.5,0")
    user.open(gs.build(["S.G"]), SavedRun("q-learning"))
    with user.answering(choosing_file(table)):
        user.menu("Start from a table of V or Q…")
    assert shown_values(user)[0] == pytest.approx([0.9 * 8.5, 0.9 * 8.5, 0])
    with user.answering(choosing_file(path := tmp_path / "world.json")):
        user.keys("Ctrl+S")
    user.menu("Start without the table")
    assert not shown_values(user).any()
    user.studio.session.open(open_file(path))
    assert shown_values(user)[0, 0] == pytest.approx(7.65) and "from a table" in user.window.status.caption.text()


@pytest.mark.parametrize("key", ["pac-man", "sb-ex4.3-gambler", "cs188-book", "sb-exercise4.2"])
def test_every_page_and_heatmap_shows_the_new_examples(user, key):
    user.open(gs.example(key), SavedRun("sarsa")).studio.runner.step(300)
    pictures = []
    for panel, heat in zip(user.window.side.tabs, ["values", "q", "error", "visits", "none"] * 2, strict=False):
        user.studio.display.show_view(View(panel=panel, heat=heat, cell=(2, 3), state_names=True, policy=True))
        pictures.append(pixels(user.rest().window))
    assert not any(np.array_equal(one, other) for one, other in pairwise(pictures))


@pytest.mark.parametrize("key", ["pac-man", "sb-ex4.3-gambler", "cs188-book"])
def test_a_figure_writes_named_actions(qapp, key, tmp_path):
    output("render", key, "-o", tmp_path / "q.svg", "--heatmap", "q", "--side-by-side")
    assert ("exit" in (tmp_path / "q.svg").read_text()) == (key == "cs188-book")


def test_new_makes_a_maze_of_thin_walls(user):
    with user.answering(filling_in(6, 7, "Maze of thin walls")):
        user.keys("Ctrl+N")
    world = user.studio.session.world
    # A tree on 42 cells opens 41 of the 71 inner edges, and both neighbours see each wall.
    assert np.bitwise_count(world.fenced_sides).sum() == 2 * (71 - 41) and world.is_state.all()
