"""The line above the grid: what the shown values are, and how the run stands."""

from typing import Literal

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QColor, QPalette
from PySide6.QtWidgets import QLabel, QSizePolicy, QWidget

from engine.language import tr
from gui.canvas.canvas import PRESENTATION_SCALE
from gui.state.studio import Studio
from gui.widgets.layouts import row, text_label
from gui.widgets.theme import font_of
from gui.words import with_places

Tone = Literal["faint", "good", "warning"]
# A wait shorter than this many milliseconds is not mentioned.
_NOTICEABLE = 150


def standing(studio: Studio, is_waiting: bool) -> tuple[str, Tone, str]:
    """A few words, their tone, and the full message if the user must see it."""
    runner = studio.runner
    snapshot = studio.session.snapshot
    timeline = studio.runner.timeline
    if runner.report.error and runner.is_current:
        return (
            tr("Cannot run"),
            "warning",
            runner.problem or tr("The run stopped on an internal error. Reset starts a new one."),
        )
    if snapshot and snapshot is not runner.snapshot:
        return "", "faint", ""  # A page has put values of its own on the grid.
    if snapshot is None or is_waiting:
        return tr("Preparing, the first time only…") if runner.worker.is_compiling else tr("Catching up…"), "faint", ""
    if timeline and timeline.progress is not None:
        return tr("Working… {share:.0%}", share=timeline.progress), "faint", ""
    if timeline and timeline.in_past:
        return tr("Rewound, to an earlier world") if timeline.has_later_world else tr("Rewound"), "faint", ""
    if snapshot.status == "converged" and snapshot.moment:
        label, caveat = snapshot.moment.algorithm.converged_words(snapshot.message)
        return label, "good", caveat
    if snapshot.status == "converged":
        return tr("Exact"), "good", ""
    if snapshot.status == "limit" and snapshot.moment and snapshot.moment.is_at_threshold:
        return tr("Stopped by the threshold"), "faint", snapshot.message
    if snapshot.status:
        return (
            tr("Unbounded") if snapshot.status == "unbounded" else tr("Stopped by a limit"),
            "warning",
            snapshot.message,
        )
    if runner.playing:
        return tr("Running"), "faint", ""
    if timeline and timeline.at_limit:
        return tr("Paused at the step limit; Run goes on"), "faint", ""
    if timeline and timeline.edits and timeline.edits[-1]["ticks"] == timeline.furthest["ticks"]:
        return tr("Values from before the edit; Run carries on"), "warning", ""
    ready = "" if studio.display.is_presenting else tr("Ready: press Run")
    return tr("Paused") if timeline and timeline.furthest["ticks"] else ready, "faint", ""


class Status(QWidget):
    def __init__(self, studio: Studio, canvas: QWidget) -> None:
        super().__init__(autoFillBackground=True)
        self._studio, self._canvas = studio, canvas
        self.setBackgroundRole(QPalette.ColorRole.Base)
        self.caption, self.verdict = text_label(wraps=False), text_label(wraps=False)
        self.caption.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        # Over the grid, because a new line above it would move the cells under the brush.
        self.message = QLabel(canvas, wordWrap=True, textFormat=Qt.TextFormat.PlainText, margin=5)
        self.message.hide()
        self.message.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        layout = row(self.caption, self.verdict, spacing=12)
        layout.setStretch(0, 1)
        layout.setContentsMargins(8, 3, 8, 0)
        self.setLayout(layout)
        self._report = studio.runner.report
        self._waiting = QTimer(self, interval=_NOTICEABLE)
        self._waiting.timeout.connect(self._show)
        for signal in (studio.session.shown, studio.display.view_changed, studio.display.presenting_changed):
            signal.connect(self._refresh)
        studio.display.presenting_changed.connect(self._set_type)
        self._set_type()
        self._refresh()

    def _set_type(self) -> None:
        size = 14 * (PRESENTATION_SCALE if self._studio.display.is_presenting else 1)
        self.caption.setFont(font_of(size))
        self.verdict.setFont(font_of(size * 0.93, bold=True))
        self.message.setFont(font_of(size * 0.9))

    def _refresh(self) -> None:
        runner = self._studio.runner
        if runner.report is not self._report or not runner.is_behind:
            self._waiting.stop()
        self._report = runner.report
        if runner.is_current and (runner.snapshot or runner.report.error):
            self._show(is_waiting=False)
        if runner.is_behind and not self._waiting.isActive():
            self._waiting.start()

    def _show(self, is_waiting: bool = True) -> None:
        snapshot = self._studio.session.snapshot
        words, tone, message = standing(self._studio, is_waiting)
        view = self._studio.display.view
        if view.hides_values and not view.arrows and view.source != "run":
            snapshot = None
            words = ""
        self.caption.setText(snapshot.caption if snapshot else "")
        if words != self.verdict.text():
            palette = self.palette()
            palette.setColor(QPalette.ColorRole.Text, QColor(getattr(self._studio.theme, tone)))
            self.verdict.setPalette(palette)
            self.verdict.setText(words)
            theme = self._studio.theme
            ink = theme.warning if tone == "warning" else theme.text
            self.message.setStyleSheet(f"background: {theme.window}; color: {ink}")
        self.verdict.setToolTip(snapshot.message if snapshot else "")
        self.message.setText(with_places(message))
        self.message.setVisible(bool(message))
        self.place_message()

    def place_message(self) -> None:
        height = self.message.heightForWidth(self._canvas.width())
        self.message.setGeometry(0, self._canvas.height() - height, self._canvas.width(), height)
