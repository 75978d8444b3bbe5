"""A seeded monkey at the real window. test_monkey.py lets it loose."""

import random

import numpy as np
from PySide6.QtCore import QPoint, QPointF, Qt, QTimer
from PySide6.QtGui import QKeySequence, QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QApplication, QFileDialog, QMessageBox

from engine.algorithms.catalogue import CATALOGUE
from engine.algorithms.core.targets import PAINTED_POLICY
from engine.algorithms.planning.planner import Planner
from engine.exact.solver import evaluate, solve
from engine.files.examples import examples
from engine.lessons.course import course
from engine.mdp.compiler import compile_world
from gui.features.compare.feature import comparing
from gui.widgets.controls import Choice, NumberField, Slider
from gui.widgets.forms import FormDialog
from tests.gui.user import LEFT, PLAIN, RIGHT, choosing_file

KEYS = [
    *"BBBEFILMU0123456789NPTHCKDAVO[]",
    *["Return", "Return", "Right", "Right", "Right", "Left", "Left", "Up", "Down", "Home", "PgDown", "PgUp", "Esc"],
    *["Ctrl+Z", "Ctrl+Z", "Ctrl+Y", "Ctrl+C", "Ctrl+X", "Ctrl+V", "Del", "Ctrl+A", "Ctrl+Return", "Ctrl+0", "Shift+V"],
    *["Ctrl+Right", "Ctrl+Shift+Down", "Alt+Left", "Alt+Up", "S", "R", "Ctrl+1", "Ctrl+1", "Ctrl+1", "Ctrl+1"],
    *[f"Ctrl+{digit}" for digit in range(2, 10)],
]
COMPARING_KEYS = ["Return", "Right", "Left", "End", "Home", "]", "[", "Ctrl+S", "Ctrl+M", "Ctrl+0"]
NUMBERS = ["0", "1", "0.5", "2/3", "-3", "0.99", "7", "12", "", "x", "1e400", "nan", "-0.04"]


class Monkey:
    def __init__(self, launch, folder, seed, algorithms=tuple(CATALOGUE)):
        self.launch, self.folder, self.random, self.algorithms = launch, folder, random.Random(seed), algorithms
        self.user = launch()
        self.checks = 0
        self.entered = set()
        self.acts = {
            self.paint: 300,
            self.press_key: 400,
            self.click_control: 120,
            self.edit_outcomes: 25,
            self.choose_holding: 12,
            self.seek: 40,
            self.zoom: 20,
            self.check_at_rest: 60,
            self.switch_algorithm: 25,
            self.use_file: 14,
            self.open_example: 6,
            self.present: 6,
            self.use_lesson: 14,
            self.compare: 4,
            self.restyle: 0.5,
            self.close_and_reopen: 0.5,
        }
        self._answering = QTimer(interval=5)
        self._answering.timeout.connect(self.answer)
        self._answered = []

    def act(self, count):
        self._answering.start()
        for _ in range(count):
            self.random.choices(list(self.acts), list(self.acts.values()))[0]()
            self._answered.clear()
            QTest.qWait(0)
            if not self.user.window.isActiveWindow():
                self.user.focus()
        self._answering.stop()

    def answer(self):
        dialog = QApplication.activeModalWidget()
        if dialog is None or dialog.inherits("QProgressDialog") or any(dialog is each for each in self._answered):
            return
        self._answered.append(dialog)
        if isinstance(dialog, QFileDialog):
            path = self.folder / f"{self.random.randrange(4)}.json"
            is_saving = dialog.acceptMode() == QFileDialog.AcceptMode.AcceptSave
            choosing_file(path)(dialog) if is_saving or path.exists() else dialog.reject()
        elif isinstance(dialog, QMessageBox):
            self.random.choice(dialog.buttons()).click()
        elif isinstance(dialog, FormDialog):
            for field in dialog.findChildren(NumberField):
                field.show_value(self.random.choice([1, 2, 3, 5, 8, 13]))
            for choice in dialog.findChildren(Choice):
                choice.setCurrentIndex(0 if "json" in choice.itemText(0) else self.random.randrange(choice.count()))
            dialog.accept()
            if dialog.isVisible():
                dialog.reject()
        else:
            dialog.reject()

    def cell(self):
        """Now and then off the map."""
        return tuple(self.random.randrange(-1, side + 1) for side in self.user.studio.session.world.shape)

    def paint(self):
        cells = [self.cell() for _ in range(self.random.randint(1, 3))]
        if self.random.random() < 0.1:
            self.user.mouse("press", cells[0]).mouse("move", cells[-1]).keys(self.random.choice(["Esc", "Ctrl+Z"]))
            self.user.mouse("release", cells[-1])
            return
        modifiers = self.random.choice(
            [PLAIN] * 8 + [Qt.KeyboardModifier.ShiftModifier, Qt.KeyboardModifier.AltModifier]
        )
        self.user.drag(*cells, button=self.random.choice([LEFT, LEFT, RIGHT]), modifiers=modifiers)
        self.user.mouse("hover", self.cell())

    def press_key(self):
        self.user.window.canvas.setFocus()
        self.user.keys(self.random.choice(KEYS))

    def click_control(self, window=None):
        window = window or self.user.window
        kinds = (QAbstractButton, Slider, NumberField, Choice)
        controls = [
            each for kind in kinds for each in window.findChildren(kind) if each.isVisible() and each.isEnabled()
        ]
        if not controls or (control := self.random.choice(controls)) is self.user.window.side.header.algorithm:
            return
        if isinstance(control, NumberField):
            self.user.type_into(control, self.random.choice(NUMBERS))
        elif isinstance(control, Choice) and control.count():
            self.user.pick(control, self.random.choice(control._keys))
        elif isinstance(control, Slider):
            self.slide(control)
        elif isinstance(control, QAbstractButton) and not (hasattr(control, "menu") and control.menu()):
            control.click()

    def edit_outcomes(self):
        self.user.keys("Esc", "Ctrl+2", "M").drag(self.cell())
        table = self.user.window.side.page("cell").outcomes
        if table.isVisible() and table.model.rows:
            place = self.random.randrange(len(table.model.rows)), self.random.randrange(5)
            self.user.click_entry(table.view, *place, self.random.choice([None, None, *NUMBERS, "end", "s2"]))
            self.user.drag(self.cell())

    def choose_holding(self):
        if (button := self.user.window.overlays.holding).isVisible():
            button.menu().aboutToShow.emit()
            self.random.choice(button.menu().actions()).trigger()

    def slide(self, slider):
        def spot():
            return QPoint(self.random.randrange(slider.width()), slider.height() // 2)

        QTest.mousePress(slider, LEFT, pos=spot())
        QTest.mouseMove(slider, spot())
        QTest.mouseRelease(slider, LEFT, pos=spot())

    def seek(self):
        self.slide(self.user.window.transport.timeline)

    def zoom(self):
        canvas = self.user.window.canvas
        point, turn = QPointF(canvas.rect().center()), QPoint(0, self.random.choice([-600, -120, 120, 600]))
        event = QWheelEvent(
            point, point, QPoint(), turn, Qt.MouseButton.NoButton, PLAIN, Qt.ScrollPhase.NoScrollPhase, False
        )
        QApplication.sendEvent(canvas, event)

    def switch_algorithm(self):
        if not self.user.studio.display.is_presenting:
            self.user.pick(self.user.window.side.header.algorithm, self.random.choice(self.algorithms))

    def use_file(self):
        self.user.window.canvas.setFocus()
        self.user.keys(self.random.choice(["Ctrl+N", "Ctrl+R", "Ctrl+R", "Ctrl+S", "Ctrl+O", "Ctrl+E"]))

    def open_example(self):
        self.user.window.files.open_example(self.random.choice(examples()).key)

    def present(self):
        if "presentation" not in self.entered or self.user.studio.display.is_presenting or self.random.random() < 0.4:
            self.user.focus().keys("F5")
            self.entered.add("presentation")

    def use_lesson(self):
        """Opens one, turns its pages, makes a page, or leaves it."""
        self.user.focus()
        if self.random.random() < 0.3:
            self.random.choice(self.user.window.menus["lessons"].actions()[: len(course())]).trigger()
            self.entered.add("lesson")
        self.user.keys(*self.random.choice([["PgDown"] * 4, ["PgDown", "PgUp"], ["Ctrl+L"], ["Ctrl+Shift+L"]]))

    def compare(self):
        self.user.focus().keys("Ctrl+M")
        if (window := comparing(self.user.studio).window) and window.isVisible():
            self.entered.add("comparison")
            for _ in range(12):
                window.activateWindow()
                QTest.qWait(5)
                if self.random.random() < 0.4:
                    self.click_control(window)
                else:
                    QTest.keySequence(window.grids, QKeySequence(self.random.choice(COMPARING_KEYS)))
            window.close()

    def restyle(self):
        old = self.user.window
        old.restyle(
            *self.random.choice([("theme", "dark"), ("theme", "light"), ("language", "zh_CN"), ("language", "en")])
        )
        self.user.wait_until(lambda: self.user.window is not old)

    def close_and_reopen(self):
        if self.user.window.close():
            self.user.quit()
            self.user = self.launch()

    def check_at_rest(self):
        """The values on screen belong to the world on screen."""
        studio, runner = self.user.studio, self.user.studio.runner
        if isinstance(runner.algorithm, Planner) and studio.session.world.gamma < 0.995 and self.random.random() < 0.5:
            runner.finish()
        else:
            runner.pause()
        self.user.rest()
        if (snapshot := runner.snapshot) is None:
            assert runner.problem
            return
        assert snapshot.world.acts_as(studio.session.world)
        assert self.user.window.canvas.scene.snapshot is studio.session.snapshot
        assert self.user.window.canvas.scene.world is studio.session.world
        view, moment = studio.display.view, snapshot.moment
        assert (moment is None) == (view.source != "run")
        if snapshot.status == "converged" and (isinstance(runner.algorithm, Planner) if moment else not view.epsilon):
            mdp = compile_world(studio.session.world)
            predicts = (moment.algorithm.aim == PAINTED_POLICY) if moment else view.source == "painted-policy"
            exact = evaluate(mdp, mdp.given_policy()) if predicts else solve(mdp)
            np.testing.assert_allclose(snapshot.values, exact.values, atol=2.1e-6)
            self.checks += 1
