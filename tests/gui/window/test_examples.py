from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtTest import QTest


def test_an_example_opens_with_its_figures_algorithm_from_the_menu_and_the_gallery(user):
    chooser, runner = user.window.side.header.algorithm, user.studio.runner
    (item,) = [each for each in user.window.findChildren(QAction) if "blocking maze, at first" in each.text()]
    item.trigger()
    user.rest()
    assert chooser.currentText().strip() == "Dyna-Q+"
    assert (runner.saved_run.settings["planning_steps"], runner.saved_run.change.step) == (50, 1000)

    def find_windy(gallery):
        QTest.keyClicks(gallery.search, "windy gridworld")
        QTest.keyClick(gallery.search, Qt.Key.Key_Return)

    with user.answering(find_windy):
        user.keys("Ctrl+G")
    user.rest()
    assert chooser.currentText().strip() == "Sarsa"
    assert (runner.saved_run.settings["alpha"], runner.saved_run.change) == (0.5, None)
