import random
import re

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from engine.world.edits import Area
from engine.world.layers import policy_chances, wind_text
from engine.world.rules import PRESETS, Teleport
from engine.world.world import Cell, World
from tests.gui.user import LEFT, RIGHT, pixels, pressing

SHIFT, ALT = Qt.KeyboardModifier.ShiftModifier, Qt.KeyboardModifier.AltModifier


@pytest.fixture
def blank(user):
    return user.open(World(np.zeros((4, 6), np.uint8)))


def letters(user):
    return " ".join(user.studio.session.world.letters())


def undo_steps(user):
    return user.studio.session.document.undo_stack.count()


def test_a_fast_drag_leaves_no_gaps_and_is_one_undo_step(blank):
    blank.drag((0, 0), (0, 5), (3, 5))
    assert (letters(blank), undo_steps(blank)) == ("###### .....# .....# .....#", 1)
    assert blank.window.isWindowModified()
    blank.keys("Ctrl+Z")
    assert not blank.studio.session.world.cells.any()
    assert not blank.window.isWindowModified()
    blank.keys("Ctrl+Y")
    assert letters(blank) == "###### .....# .....# .....#"


def test_each_number_key_has_its_brush(blank):
    for column, key in enumerate("123456"):
        blank.keys(key).drag((0, column))
    assert blank.studio.session.world.letters()[0] == "#SGXHC"


def test_rectangle_line_fill_and_eraser(blank):
    blank.keys("U").drag((0, 0), (3, 3), (1, 1))
    assert letters(blank) == "##.... ##.... ...... ......"
    blank.keys("L").drag((0, 3), (2, 5), (3, 3))
    blank.keys("4", "F").drag((0, 5))
    assert letters(blank) == "##.#XX ##.#XX ...#XX ...#XX"
    blank.keys("E").drag((0, 0), (0, 5))
    blank.keys("B").drag((1, 4), button=RIGHT)
    assert letters(blank) == "...... ##.#.X ...#XX ...#XX"


def test_shift_click_joins_and_alt_click_picks(blank):
    blank.keys("5").drag((1, 0)).drag((1, 3), modifiers=SHIFT)
    blank.keys("1").drag((1, 1), modifiers=ALT).drag((3, 5))
    assert letters(blank) == "...... HHHH.. ...... .....H"


def test_escape_cancels_a_drag_and_undo_waits_for_its_end(blank):
    blank.drag((3, 0))
    blank.mouse("press", (0, 0)).mouse("move", (0, 3)).keys("Ctrl+Z")
    assert letters(blank) == "####.. ...... ...... #....."
    blank.keys("Esc").mouse("move", (2, 2)).mouse("release", (2, 2))
    assert (letters(blank), undo_steps(blank)) == ("...... ...... ...... #.....", 1)


def test_the_brush_is_previewed_under_the_pointer(blank):
    canvas = blank.window.canvas
    point = canvas.placement.centre((1, 1)).toPoint()
    before = pixels(canvas)[point.y(), point.x()]
    blank.mouse("hover", (1, 1))
    assert pixels(canvas)[point.y(), point.x()].sum() < before.sum() - 100
    assert "s8 · row 2, column 2" in blank.window.statusBar().about.text()
    assert blank.window.statusBar().indices.text() == "file cell [1, 1] · export index 7"
    assert not undo_steps(blank)


def test_layers_are_painted_with_their_values_and_erased_alone(blank):
    toolbox = blank.window.toolbox
    for key, name, text in (("7", "reward", "-2.5"), ("N", "noise", "3"), ("8", "slip", "1/4"), ("9", "wind", "2")):
        blank.keys(key).type_into(toolbox.fields[name], text)
        if name == "wind":
            QTest.mouseClick(toolbox.pad.buttons["left"], LEFT)
        blank.drag((1, 1), (1, 2))
    blank.keys("P")
    QTest.mouseClick(toolbox.pad.buttons["down"], LEFT)
    QTest.mouseClick(toolbox.pad.buttons["up"], LEFT, SHIFT)
    blank.drag((1, 1)).keys("8").drag((1, 2), button=RIGHT)

    layers = blank.studio.session.world.layers
    assert [layers[name][1, 1] for name in ("reward", "noise", "slip")] == [-2.5, 3, 0.25]
    assert wind_text(layers["wind"][1, 1]) == "<<"
    assert policy_chances(layers["policy"][1, 1]) == {"up": 0.5, "down": 0.5}
    assert np.isnan(layers["slip"][1, 2])
    assert layers["reward"][1, 2] == -2.5


def test_a_teleport_is_dragged_and_goes_with_its_wall(blank):
    blank.keys("T").type_into(blank.window.toolbox.fields["teleport"], "10").drag((0, 1), (2, 2), (3, 1))
    assert blank.studio.session.world.teleports == (Teleport((0, 1), (3, 1), 10),)
    blank.keys("1").drag((3, 1))
    assert not blank.studio.session.world.teleports
    blank.keys("Ctrl+Z")
    assert len(blank.studio.session.world.teleports) == 1


def test_select_move_copy_and_paste(blank):
    blank.keys("3").drag((0, 0)).keys("7").drag((0, 1))
    blank.keys("M").drag((0, 0), (0, 1)).drag((0, 0), (1, 9))
    assert letters(blank) == "...... ....G. ...... ......"
    assert blank.studio.display.selection == Area(1, 4, 2, 6)
    blank.keys("Ctrl+C").drag((3, 0)).keys("Ctrl+V")
    assert letters(blank) == "...... ....G. ...... G....."
    assert np.argwhere(blank.studio.session.world.layers["reward"] == -1).tolist() == [[1, 5], [3, 1]]
    assert QApplication.clipboard().text() == "G.\n"


def test_painting_needs_no_mouse(blank):
    blank.keys("Ctrl+Right", "Ctrl+Down", "Ctrl+Shift+Right", "Ctrl+Shift+Right", "Ctrl+Return", "Alt+Down")
    assert letters(blank) == "...... ...... ###... ......"


@pytest.mark.parametrize("text", ["SF\r\nHG\r\n", '["SF", "HG"]', "s\t.\nh\tg"])
def test_a_pasted_map_is_one_undoable_edit(blank, text):
    QApplication.clipboard().setText(text)
    blank.keys("Ctrl+V")
    assert letters(blank) == "S. HG"
    assert blank.keys("Ctrl+Z").studio.session.world.shape == (4, 6)


def test_a_pasted_map_brings_the_rules_that_it_states(blank):
    before = blank.studio.session.world
    QApplication.clipboard().setText('gym.make("FrozenLake-v1", desc=["SFH", "FFG"], is_slippery=True)')
    world = blank.keys("Ctrl+V").studio.session.world
    assert (letters(blank), world.rules.slip, world.rewards.hole) == ("S.H ..G", 2 / 3, 0)
    assert blank.keys("Ctrl+Z").studio.session.world == before


@pytest.mark.parametrize(("text", "cause"), [("S.G\nwind = 2", "states a rule"), ("#\nboard\n-20 _ 35", "board")])
def test_a_paste_that_would_lose_something_is_refused(blank, text, cause):
    QApplication.clipboard().setText(text)
    with blank.answering(pressing("Close")):
        blank.keys("Ctrl+V")
    assert cause in blank.messages[0] and undo_steps(blank) == 0


def test_rewards_are_pasted_from_a_spreadsheet(blank):
    QApplication.clipboard().setText("1\t\t-2\r\n0\t0.5\t3\r\n")
    blank.keys("M").drag((2, 3)).keys("Ctrl+V")
    np.testing.assert_equal(blank.studio.session.world.layers["reward"][2:, 3:], [[1, np.nan, -2], [0, 0.5, 3]])
    with blank.answering(pressing("Close")):
        blank.drag((3, 3)).keys("Ctrl+V")
    assert "2 x 3" in blank.messages[0]
    assert undo_steps(blank) == 1


def test_dragging_gamma_is_one_undo_step(user):
    slider = user.window.side.page("setup").rules.gamma.slider
    QTest.mousePress(slider, LEFT, pos=QPoint(20, 5))
    QTest.mouseMove(slider, slider.rect().center())
    assert user.studio.session.world.gamma == pytest.approx(0.5, abs=0.02)
    QTest.mouseRelease(slider, LEFT, pos=slider.rect().center())
    assert undo_steps(user) == 1
    assert user.keys("Ctrl+Z").studio.session.world.gamma == 0.9


@pytest.mark.parametrize("text", ["1.5", "nan", "", "0.9.9", "1/0"])
def test_a_bad_number_changes_nothing_and_enter_does_not_run(user, text):
    field = user.window.side.page("setup").rules.gamma.field
    user.type_into(field, text).rest()
    assert (user.studio.session.world.gamma, field.text(), undo_steps(user)) == (0.9, "0.9", 0)
    assert not user.studio.runner.timeline.furthest["ticks"]


def test_after_typing_a_number_the_keys_are_the_runs_again(user):
    field = user.window.side.page("setup").rules.gamma.field
    field.setFocus()
    field.selectAll()
    user.keys("0", ".", "5", "Return", "End").rest()
    assert user.values.max() == pytest.approx(2)


def test_a_preset_sets_the_rules_and_they_stay_in_sight(user):
    user.pick(user.window.side.page("setup").rules.preset, "Russell & Norvig").keys("Ctrl+2")
    assert user.studio.session.world.rules == PRESETS["Russell & Norvig"].rules
    summary = user.window.side.summary
    assert summary.isVisible()
    assert {"γ = 1", "paid on leaving", "step −0.04"} <= set(
        re.sub("</?nobr>", "", summary.text()).replace("\xa0", " ").split(" · ")
    )


def test_the_inspector_edits_the_selection(user):
    user.keys("Ctrl+2").drag((0, 0), (0, 1)).rest()
    user.pick(user.window.side.page("cell").kind, Cell.START)
    assert user.studio.session.world.letters()[0] == "SS..."


def filling_in(rows, columns, generator=None):
    def answer(dialog):
        for field, count in ((dialog.row_count, rows), (dialog.column_count, columns)):
            field.selectAll()
            QTest.keyClicks(field, str(count))
        if generator:
            dialog.generator.show_value(generator)
        QTest.mouseClick(dialog.ok, LEFT)
        if dialog.isVisible():
            dialog.reject()

    return answer


def test_resize_keeps_the_content_and_new_keeps_the_rules(user):
    opening = user.studio.session.world
    with user.answering(filling_in(1001, 3)):
        user.keys("Ctrl+R")
    assert user.studio.session.world is opening
    with user.answering(filling_in(2, 7)):
        user.keys("Ctrl+R")
    assert letters(user) == "....... .XX...."
    assert user.keys("Ctrl+Z").studio.session.world == opening
    with user.answering(filling_in(9, 9, "Maze")):
        user.keys("Ctrl+N")
    assert (user.studio.session.world.shape, user.studio.session.world.rules) == ((9, 9), opening.rules)
    assert (user.studio.session.world.cells == Cell.WALL).sum() > 20


def test_undoing_everything_restores_the_world(user):
    opening, chance = user.studio.session.world, random.Random(3)
    for _ in range(150):
        user.keys(chance.choice("0123456789NPTHDA"), chance.choice("BBEFLUM"))
        cells = [(chance.randrange(-1, 6), chance.randrange(-1, 6)) for _ in range(2)]
        user.drag(*cells, button=chance.choice([LEFT, LEFT, RIGHT]))
    last, steps = user.studio.session.world, undo_steps(user)
    assert steps > 50
    assert user.keys(*["Ctrl+Z"] * steps).studio.session.world == opening
    assert user.keys(*["Ctrl+Y"] * steps).studio.session.world == last
