"""The "Check an answer" dialog, used with keys and mouse."""

import numpy as np
import pytest
from PySide6.QtCore import QMimeData, QPointF, QRect, Qt, QUrl
from PySide6.QtGui import QDropEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from engine.world.edits import changed
from gui.features.homework.dialog import MOST_EDITED, CheckDialog
from tests.engine.homework.answers import ZHAO, ZHAO_PRINTED, iterate, written
from tests.gui.user import LEFT, button, choosing_file, pixels, pressing

RIGHT = written(ZHAO_PRINTED, "{}", "\t")
WRONG = RIGHT.replace("5.6", "5.1")


def opened(user):
    user.focus()
    user.keys("Ctrl+K")
    dialog = user.window.findChild(CheckDialog)
    user.wait_until(dialog.isActiveWindow)
    return dialog


def verdict(user, dialog):
    user.wait_until(lambda: not dialog.checks.is_busy)
    return dialog.verdict.words.toPlainText()


def paste(user, dialog, text):
    QApplication.clipboard().setText(text)
    for key in (Qt.Key.Key_A, Qt.Key.Key_V):
        QTest.keyClick(dialog.editor, key, Qt.KeyboardModifier.ControlModifier)
    return verdict(user, dialog)


def click_row(tree, index):
    QTest.mouseClick(tree.viewport(), LEFT, pos=tree.visualItemRect(tree.topLevelItem(index)).center())


def test_a_pasted_table_is_marked_on_the_grid(user):
    dialog, studio, canvas = opened(user), user.studio, user.window.canvas
    assert not dialog.isModal() and user.window.geometry().contains(dialog.geometry())
    assert not dialog.geometry().intersects(QRect(canvas.mapToGlobal(canvas.rect().topLeft()), canvas.size()))
    bare = pixels(canvas)
    assert paste(user, dialog, RIGHT).startswith("Right: the values match the optimum.")
    assert not studio.display.flagged.any()
    assert "The largest error is 0.48, at row 1, column 2." in paste(user, dialog, WRONG)
    assert np.argwhere(studio.display.flagged).tolist() == [[0, 1]] and user.values[0, 1] == 5.1
    click_row(dialog.verdict.cells, 0)
    assert studio.display.highlight == ((0, 1),)
    assert "there is no table of numbers here" in paste(user, dialog, "no idea")
    assert studio.display.flagged is None
    paste(user, dialog, WRONG)
    QTest.keyClick(dialog, Qt.Key.Key_Escape)
    assert not dialog.isVisible() and studio.display.flagged is None and (pixels(canvas) == bare).all()
    assert verdict(user, opened(user)).startswith("Not right")


def test_the_question_and_the_world_can_change(user):
    dialog = opened(user)
    assert "stopped early" in paste(user, dialog, written(iterate(ZHAO, sweeps=3)[0]))
    user.pick(dialog.form.subject, (False, True))
    user.type_into(opened(user).form.sweeps, "3")
    assert verdict(user, dialog).startswith("Right: the values match sweep 3 of value iteration.")
    user.studio.session.edit("γ", changed(ZHAO, gamma=0.8))
    assert "It matches γ = 0.9. This world has γ = 0.8." in verdict(user, dialog)
    assert user.studio.display.flagged.any()
    user.type_into(opened(user).form.tolerance, "1")
    assert verdict(user, dialog).startswith("Right") and dialog.isVisible()
    user.pick(dialog.form.kind, "q")
    assert "25 rows of 5" in verdict(user, dialog)


def test_stepping_the_run_brings_its_values_back(user):
    dialog = opened(user)
    paste(user, dialog, WRONG)
    user.focus()
    user.keys("Right").rest()
    assert user.values.max() == 1 and not dialog.on_grid.isChecked() and user.studio.display.flagged.any()
    QTest.keyClick(dialog.on_grid, Qt.Key.Key_Space)
    assert user.values.max() == 10


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("heat", ["values", "q", "error"])
def test_any_answer_can_be_drawn(user, heat):
    dialog, q = opened(user), iterate(ZHAO)[1]
    user.studio.display.set_view(heat=heat)
    odd = RIGHT.replace("5.6", "").replace("6.2", "-inf").replace("8.1", "1e308").replace("9.0", "-1e308")
    pictures = set()
    for text, kind in ((odd, "v"), (written(q), "q"), ("↓↓↓↓↓\n" * 5, "policy")):
        paste(user, dialog, text)
        assert dialog.checks.current.verdict.kind == kind
        user.mouse("hover", (0, 1))
        pictures.add(pixels(user.window.canvas).tobytes())
    assert len(pictures) == 3


def test_a_class_of_files(user, tmp_path):
    paths = [tmp_path / name for name in ("a.csv", "b <b>.csv", "c.csv")]
    for path, text in zip(paths, (RIGHT, WRONG, "no idea"), strict=True):
        path.write_text(text)
    dialog, data = opened(user), QMimeData()
    data.setUrls([QUrl.fromLocalFile(path) for path in paths])
    dialog.dropEvent(QDropEvent(QPointF(), Qt.DropAction.CopyAction, data, LEFT, Qt.KeyboardModifier.NoModifier))
    assert verdict(user, dialog).startswith("Right")
    assert dialog.tally.text() == "1 correct, 1 incorrect, 1 unreadable."
    click_row(dialog.files, 1)
    assert verdict(user, dialog).startswith("Not right") and user.studio.display.flagged.sum() == 1
    with user.answering(choosing_file(paths[0]), pressing("Close")):
        QTest.mouseClick(dialog.saver, LEFT)
    assert paths[0].read_text() == RIGHT
    with user.answering(choosing_file(tmp_path / "marks.csv")):
        QTest.mouseClick(dialog.saver, LEFT)
    rows = (tmp_path / "marks.csv").read_text("utf-8-sig").splitlines()
    assert [row.split(",")[1] for row in rows] == ["result", "right", "wrong", "unreadable"]

    with user.answering(choosing_file(paths[1])):
        QTest.mouseClick(button(dialog, "Open files…"), LEFT)
    assert dialog.editor.isVisible() and dialog.editor.toPlainText() == WRONG
    assert verdict(user, dialog).startswith("Not right")


def test_a_huge_paste_is_turned_away(user):
    dialog = opened(user)
    paste(user, dialog, RIGHT)
    with user.answering(pressing("Close")):
        paste(user, dialog, "0 " * MOST_EDITED)
    assert dialog.editor.toPlainText() == RIGHT and "Save it as a file" in user.messages[0]


def test_the_answer_survives_a_change_of_language(user):
    paste(user, opened(user), WRONG)
    old = user.window
    old.restyle("language", "zh_CN")
    user.wait_until(lambda: user.window is not old and user.window.findChild(CheckDialog))
    dialog = user.window.findChild(CheckDialog)
    assert verdict(user, dialog).startswith("不正确") and dialog.editor.toPlainText() == WRONG
    assert user.studio.display.flagged.sum() == 1


def test_the_error_and_the_equation_are_of_the_checked_table(user):
    dialog = opened(user)
    paste(user, dialog, WRONG)
    row, column = np.argwhere(np.array(ZHAO_PRINTED) == 5.6)[0].tolist()
    user.menu("Error against the exact values")
    snapshot = user.studio.session.snapshot
    assert snapshot.grid(snapshot.heat(user.studio.display.view.heat))[row, column] == pytest.approx(-0.5, abs=0.05)
    QTest.mouseClick(dialog.tabs.tabBar(), LEFT, pos=dialog.tabs.tabBar().tabRect(1).center())
    user.drag((row, column))
    sheet = dialog.tabs.currentWidget().widget().sheet
    user.wait_until(lambda: "On the grid 5.1" in map(str, sheet.rows))
    # Its best move is free, and leads to a cell that the table gives as 6.2.
    assert "Difference 0.48" in map(str, sheet.rows) and user.studio.session.world.acts_as(ZHAO)
