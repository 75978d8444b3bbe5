"""Drives the real window with mouse and key events."""

from contextlib import contextmanager

import numpy as np
from PySide6.QtCore import QEvent, QPoint, QPointF, Qt, QTimer
from PySide6.QtGui import QImage, QKeySequence, QMouseEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QApplication, QFileDialog, QLineEdit, QMessageBox

from engine.files.opened import Opened

LEFT, RIGHT = Qt.MouseButton.LeftButton, Qt.MouseButton.RightButton
PLAIN = Qt.KeyboardModifier.NoModifier
# On a fresh machine, the first wait includes compiling.
PATIENCE = 120_000


def pixels(widget):
    """[y, x, (red, green, blue)]"""
    image = widget.grab().toImage().convertToFormat(QImage.Format.Format_RGBA8888)
    return np.array(image.constBits()).reshape(image.height(), image.width(), 4)[..., :3].astype(int)


def button(parent, text):
    (found,) = [each for each in parent.findChildren(QAbstractButton) if each.text() == text and each.isVisible()]
    return found


def pressing(text):
    """For `User.answering`."""
    return lambda dialog: QTest.mouseClick(button(dialog, text), LEFT)


def choosing_file(path):
    """For `User.answering`."""

    def answer(dialog):
        assert isinstance(dialog, QFileDialog)
        dialog.setOption(QFileDialog.Option.DontConfirmOverwrite)
        dialog.findChild(QLineEdit, "fileNameEdit").setText(str(path))
        dialog.accept()

    return answer


class User:
    def __init__(self, qtbot, application):
        self.qtbot, self.application, self.studio = qtbot, application, application.studio
        self.messages = []  # of the message boxes answered

    @property
    def window(self):
        return self.application.window

    @property
    def values(self):
        snapshot = self.studio.session.snapshot
        return snapshot.mdp.space.grid(snapshot.values)

    def focus(self):
        def is_active():
            self.window.activateWindow()
            return self.window.isActiveWindow()

        self.window.canvas.setFocus()
        return self.wait_until(is_active)

    def wait_until(self, condition):
        self.qtbot.waitUntil(lambda: bool(condition()), timeout=PATIENCE)
        return self

    def rest(self):
        """Waits until the worker has nothing more to do, and the window shows that."""
        runner = self.studio.runner
        try:
            return self.wait_until(lambda: runner.is_resting)
        except self.qtbot.TimeoutError as error:
            world, counts = (
                self.studio.session.world,
                runner.snapshot and runner.snapshot.moment and runner.snapshot.moment.counts,
            )
            error.add_note(f"{runner.saved_run} {counts} {self.studio.display.view} {world} behind: {runner.is_behind}")
            raise

    def quit(self):
        """Without asking, and for good."""
        if self.application:
            self.studio.close()
            self.window.hide()
            for each in (self.window, self.application, self.studio):
                each.deleteLater()
            QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
            self.application = self.studio = None

    def open(self, world, run=None):
        self.studio.session.open(Opened(world, run))
        return self.rest()

    def keys(self, *sequences):
        for each in sequences:
            QTest.keySequence(QApplication.focusWidget() or self.window, QKeySequence(each))
        return self

    def type_into(self, field, text):
        field.setFocus()
        field.selectAll()
        QTest.keyClicks(field, text) if text else QTest.keyClick(field, Qt.Key.Key_Delete)
        QTest.keyClick(field, Qt.Key.Key_Return)
        self.window.canvas.setFocus()
        return self

    def click_entry(self, table, row, column, text=None):
        """In the first column, on the tick box. With a text, it is then typed in."""
        index = table.model().index(row, column)
        table.scrollTo(index)
        rect = table.visualRect(index)
        QTest.mouseClick(table.viewport(), LEFT, pos=rect.center() if column else QPoint(10, rect.center().y()))
        if text:
            self.keys("F2")
            if isinstance(editor := QApplication.focusWidget(), QLineEdit):
                self.type_into(editor, text)
                QTest.qWait(1)
        return self

    def pick(self, choice, key):
        """From a `Choice`'s list."""
        choice.showPopup()
        view = choice.view()
        view.setCurrentIndex(view.model().index(choice._keys.index(key), 0))
        QTest.keyClick(view, Qt.Key.Key_Return)
        self.focus()
        return self

    def menu(self, text):
        (found,) = [each for each in self.window.actions() if each.text() == text]
        found.trigger()
        return self

    def mouse(self, kind, cell, button=LEFT, modifiers=PLAIN):
        """`kind` is "press", "move", "release" or "hover"."""
        canvas, none = self.window.canvas, Qt.MouseButton.NoButton
        point = canvas.placement.centre(cell)
        event_type, changed, held = {
            "press": (QEvent.Type.MouseButtonPress, button, button),
            "move": (QEvent.Type.MouseMove, none, button),
            "hover": (QEvent.Type.MouseMove, none, none),
            "release": (QEvent.Type.MouseButtonRelease, button, none),
        }[kind]
        QApplication.sendEvent(
            canvas, QMouseEvent(event_type, point, QPointF(canvas.mapToGlobal(point)), changed, held, modifiers)
        )
        return self

    def drag(self, *cells, button=LEFT, modifiers=PLAIN):
        """With one cell, a click."""
        self.mouse("press", cells[0], button, modifiers)
        for cell in cells[1:]:
            self.mouse("move", cell, button, modifiers)
        return self.mouse("release", cells[-1], button, modifiers)

    @contextmanager
    def answering(self, *answers):
        """Each answer is given the next modal dialog, and must close it. Any further dialog fails the test."""
        waiting, seen, timer = list(answers), [], QTimer(interval=10)

        def look():
            dialog = QApplication.activeModalWidget()
            if dialog is None or dialog.inherits("QProgressDialog") or any(dialog is each for each in seen):
                return
            seen.append(dialog)
            if isinstance(dialog, QMessageBox):
                self.messages.append(dialog.text())
            try:
                waiting.pop(0)(dialog)
            except Exception:
                dialog.reject()
                raise

        timer.timeout.connect(look)
        timer.start()
        try:
            yield
            self.wait_until(lambda: not waiting)
        finally:
            timer.stop()
        if self.application and self.window.isVisible():
            self.focus()
