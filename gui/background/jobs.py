"""Work that is too long for the window's thread, and is not the run: saving, exporting, sweeping, comparing."""

import threading
from collections.abc import Callable
from concurrent.futures import Future, wait
from typing import Any

from PySide6.QtCore import QEventLoop, QObject, Qt, QTimer, Signal
from PySide6.QtWidgets import QProgressDialog, QWidget

from engine.errors import Cancelled, InputError
from engine.language import tr


class Checkpoint:
    """Work calls it often, with the share done if it knows. It raises Cancelled once the work is not wanted."""

    def __init__(self) -> None:
        self.share: float | None = None
        self.is_cancelled = False

    def __call__(self, share: float | None = None) -> None:
        if self.is_cancelled:
            raise Cancelled
        if share is not None:
            self.share = share


_running: dict[threading.Thread, Checkpoint] = {}


def _begin[T](work: Callable[[Checkpoint], T], checkpoint: Checkpoint) -> Future[T]:
    future: Future[T] = Future()

    def carry_out() -> None:
        try:
            future.set_result(work(checkpoint))
        except Exception as error:  # It is raised again on the window's thread.
            future.set_exception(error)

    for ended in [thread for thread in _running if not thread.is_alive()]:
        del _running[ended]
    thread = threading.Thread(target=carry_out, name="job")
    _running[thread] = checkpoint
    thread.start()
    return future


def stop_all_jobs() -> None:
    for checkpoint in _running.values():
        checkpoint.is_cancelled = True
    while _running:
        _running.popitem()[0].join()


class Job(QObject):
    """Runs one piece of work at a time. Starting another cancels it. The signals come on the window's thread."""

    done = Signal(object)
    failed = Signal(str)  # with the message of an InputError
    progressed = Signal(float)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._future: Future[Any] | None = None
        self._next: Callable[[Checkpoint], Any] | None = None
        self._checkpoint = Checkpoint()
        self._timer = QTimer(self, interval=10)
        self._timer.timeout.connect(self._poll)

    @property
    def is_busy(self) -> bool:
        return self._timer.isActive()

    def start(self, work: Callable[[Checkpoint], Any]) -> None:
        self.cancel()
        self._next = work
        self._timer.start()
        self._poll()

    def cancel(self) -> None:
        self._checkpoint.is_cancelled = True
        self._next = None

    def _poll(self) -> None:
        future, checkpoint = self._future, self._checkpoint
        if future and not future.done():
            if checkpoint.share is not None and not checkpoint.is_cancelled:
                self.progressed.emit(checkpoint.share)
        elif work := self._next:
            self._checkpoint = Checkpoint()
            self._next = None
            self._future = _begin(work, self._checkpoint)
        else:
            self._timer.stop()
            self._future = None
            if future and not checkpoint.is_cancelled:
                self._deliver(future)

    def _deliver(self, future: Future[Any]) -> None:
        if isinstance(error := future.exception(), InputError):
            self.failed.emit(str(error))
        else:
            self.done.emit(future.result())


def wait_with_progress[T](
    parent: QWidget, text: str, work: Callable[[Checkpoint], T], checkpoint: Checkpoint | None = None
) -> T:
    """Gives the work's result or raises its error: Cancelled, if the user gave up. The window stays drawn."""
    checkpoint = checkpoint or Checkpoint()
    future = _begin(work, checkpoint)
    if wait([future], 0.1).done:
        return future.result()

    dialog = QProgressDialog(text, tr("Cancel"), 0, 0, parent)
    dialog.setWindowTitle(tr("Gridworld Studio"))
    dialog.setWindowModality(Qt.WindowModality.ApplicationModal)
    dialog.setAutoReset(False)
    loop = QEventLoop(dialog)

    def poll() -> None:
        checkpoint.is_cancelled |= dialog.wasCanceled()
        if future.done():
            loop.quit()
        elif checkpoint.share is not None and not checkpoint.is_cancelled:
            dialog.setMaximum(1000)
            dialog.setValue(int(checkpoint.share * 1000))

    timer = QTimer(dialog, interval=20)
    timer.timeout.connect(poll)
    timer.start()
    dialog.show()
    loop.exec()
    timer.stop()
    dialog.hide()
    dialog.deleteLater()
    return future.result()
