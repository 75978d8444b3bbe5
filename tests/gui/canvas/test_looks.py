"""The layout, themes, languages, presenting, and what a keyboard or a screen reader needs."""

import numpy as np
import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QColor, QWheelEvent
from PySide6.QtWidgets import QAbstractButton, QApplication, QComboBox, QLineEdit, QSlider, QTextBrowser

from engine.algorithms.catalogue import CATALOGUE
from gui.canvas.colours import Scale, packed
from gui.canvas.layers.values import spelled
from gui.widgets.theme import DARK, LIGHT
from tests.gui.user import PLAIN, pixels


def rebuilt(user, text):
    old = user.window
    user.menu(text).wait_until(lambda: user.window is not old).focus()
    return user.rest()


@pytest.mark.parametrize("language", ["en", "zh_CN"])
def test_every_panel_fits_1280x720_and_names_its_controls(launch, language):
    user = launch(language=language)
    window = user.keys("M").drag((3, 2)).window
    for name in CATALOGUE:
        user.studio.runner.choose(name)
        for panel in window.side.tabs if name in ("value-iteration", "q-learning") else ["setup"]:
            user.studio.display.set_view(panel=panel)
            user.keys("PgDown").rest()
            user.qtbot.wait(10)  # Each level of layouts settles in its own turn of the event loop.
            page = window.side.page(panel)
            assert (window.width(), window.height()) == (1280, 720)
            assert page.width() <= page.parentWidget().width(), (name, panel)
            assert window.canvas.width() * window.canvas.height() > window.side.width() * window.side.height()
    for kind in (QAbstractButton, QComboBox, QLineEdit, QSlider):
        for control in window.findChildren(kind):
            if not control.objectName().startswith("qt_") and not control.parent().inherits("QAbstractSpinBox"):
                assert control.accessibleName() or control.text(), control
                assert control.toolTip(), control.accessibleName()


def test_no_two_actions_share_a_key(user):
    keys = [key.toString() for action in user.window.actions() for key in action.shortcuts()]
    assert len(keys) == len(set(keys)) > 60


def test_theme_and_language_switch_without_losing_the_run_and_are_remembered(launch):
    user = launch()
    user.drag((0, 0)).keys("Right", "Right").rest()
    user.window.columns.moveSplitter(800, 1)
    width = user.window.side.width()
    rebuilt(rebuilt(user, "Dark"), "简体中文")
    assert user.window.transport.play.text() == "运行"
    assert user.values.max() == pytest.approx(1.9)
    assert tuple(pixels(user.window.canvas)[2, 2]) == QColor(DARK.base).getRgb()[:3]
    assert user.keys("Ctrl+Z").studio.session.world.letters()[0] == "....."
    user.window.close()
    user.quit()
    again = launch()
    assert (again.studio.theme, again.window.transport.play.text()) == (DARK, "运行")
    assert again.studio.preferences.side_width == width > 400


def test_presenting_enlarges_the_type_steps_by_clicker_and_ignores_tool_keys(user):
    window, world = user.window, user.studio.session.world
    sizes = window.stage.sizes()
    user.keys("F5").wait_until(window.isFullScreen).focus()
    assert [part.isVisible() for part in (window.toolbox, window.side, window.menuBar())] == [False] * 3
    assert [plot.isVisible() for plot in window.curves.plots] == [True, False, False]
    assert window.canvas.scene.scale > 1.5
    user.keys("B", "PgDown", "PgDown", "PgUp").drag((0, 0)).rest()
    assert user.studio.session.world is world
    assert user.values.max() == 1
    user.keys("Esc")
    user.qtbot.wait(50)
    assert (window.stage.sizes()[1], window.width(), window.height()) == (sizes[1], 1280, 720)
    assert window.toolbox.isVisible()


def test_the_wheel_zooms_about_the_pointer_and_the_middle_button_pans(user):
    canvas = user.window.canvas
    fitted, point = canvas.placement, canvas.placement.centre((1, 3))
    turn = QWheelEvent(
        point, point, QPoint(), QPoint(0, 360), Qt.MouseButton.NoButton, PLAIN, Qt.ScrollPhase.NoScrollPhase, False
    )
    QApplication.sendEvent(canvas, turn)
    assert canvas.placement.size > 1.8 * fitted.size
    assert QPointF(canvas.placement.centre((1, 3)) - point).manhattanLength() < 3
    left = canvas.placement.left
    user.drag((1, 3), (1, 2), button=Qt.MouseButton.MiddleButton)
    assert canvas.placement.left == pytest.approx(left - canvas.placement.size, abs=1)
    assert not user.window.isWindowModified()
    assert user.keys("Ctrl+0").window.canvas.placement == fitted


@pytest.mark.parametrize(("key", "phrase"), [("F1", "Painting"), ("Ctrl+/", "Rectangle")])
def test_help_shows_the_manual_and_the_keys(user, key, phrase):
    assert phrase in user.keys(key).window.findChild(QTextBrowser).toPlainText()


def test_zero_is_neutral_where_signs_differ():
    colours = Scale.over(LIGHT, (-1.0, 10.0)).pixels(np.array([0, 10, -2, np.inf, -np.inf])).tolist()
    zero, top, bottom = (packed(colour) for colour in (LIGHT.positive[0], LIGHT.positive[-1], LIGHT.negative[-1]))
    assert colours == [zero, top, bottom, top, bottom]
    assert len(set(Scale.over(LIGHT, (5.0, 5 + 1e-12)).pixels(np.array([5.0, 5 + 1e-12])))) == 1


def test_numbers_lose_decimals_before_they_overflow_and_zero_has_no_sign():
    assert spelled(np.array([-0.001, 9.996, np.inf, -np.inf, np.nan]), 2, 8) == ["0.00", "10.00", "∞", "−∞", "?"]
    assert spelled(np.array([-123.456, 1.0]), 2, 6) == ["−123.5", "1.0"]
    assert spelled(np.array([2.5e9, 3.0]), 2, 6) == ["2.5e9", "3"]
