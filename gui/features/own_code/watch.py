"""Follows the open recording's file, and keeps its verdict up to date."""

from contextlib import suppress

from PySide6.QtCore import QObject, QTimer, Signal

from engine.algorithms.own.playback import Playback
from engine.files.opened import Opened
from engine.files.opening import open_file
from engine.mdp.compiler import compile_world
from engine.world.edits import Area
from engine.world.rules import Position
from gui.background.jobs import Job
from gui.state.studio import Studio
lazy from engine.recordings.checking import check_recording
lazy from engine.recordings.verdict import RecordingVerdict

_LOOK_MILLISECONDS = 300


class Watch(QObject):
    """It outlives the window."""

    changed = Signal()  # `verdict` or `problem` is new

    def __init__(self, studio: Studio) -> None:
        super().__init__(studio)
        self._studio = studio
        self.playback: Playback | None = None
        self.algorithm: str | None = None  # None: whichever it is most like
        self.verdict: RecordingVerdict | None = None
        self.problem = ""
        self._world = studio.session.world
        self._stamp: object = None
        self._is_checked = self._has_jumped = self._is_rerun = self._is_following = False
        self._reading, self._checking = Job(self), Job(self)
        self._reading.done.connect(self._on_read)
        self._checking.done.connect(self._on_checked)
        self._checking.failed.connect(self._on_failed)
        self._timer = QTimer(self, interval=_LOOK_MILLISECONDS)
        self._timer.timeout.connect(self._look)
        studio.session.opened.connect(self._on_opened)
        studio.closed.connect(self._timer.stop)

    @property
    def is_shown(self) -> bool:
        """The recording is the run on the grid."""
        return self._studio.runner.algorithm is self.playback and self._studio.display.view.source == "run"

    @property
    def wrong_cell(self) -> Position | None:
        if not (self.playback and self.verdict and (difference := self.verdict.first_difference)):
            return None
        row = int(self.playback.rows[difference.state])
        return self._world.position(row) if row < self._world.end else None

    def _on_opened(self) -> None:
        document = self._studio.session.own_document
        if document.playback is self.playback:
            return
        self.playback, self._world = document.playback, document.world
        self._reading.cancel()
        self._is_following = True
        self._stamp = None  # It may have grown since it was read.
        self._timer.start() if self.playback else self._timer.stop()
        if self.playback:
            self._studio.runner.finish()
        self.check_as(self.algorithm if self._is_rerun else None)

    def check_as(self, algorithm: str | None) -> None:
        self.algorithm = algorithm
        self.verdict = None
        self.problem = ""
        self._has_jumped = False
        self._check()
        self.changed.emit()

    def _check(self) -> None:
        playback, world, algorithm = self.playback, self._world, self.algorithm
        self._is_checked = True
        self._checking.cancel()
        if playback:
            self._checking.start(lambda go_on: check_recording(playback, compile_world(world), algorithm, None, go_on))

    def _on_checked(self, verdict: RecordingVerdict) -> None:
        self.verdict = verdict
        self.problem = ""
        if not (verdict.is_right or self._has_jumped) and self.is_shown:
            self._has_jumped = True
            self.go_to_difference()
        self.changed.emit()

    def _on_failed(self, problem: str) -> None:
        self.verdict = None
        self.problem = problem
        self.changed.emit()

    def go_to_difference(self) -> None:
        studio = self._studio
        if not (self.playback and self.verdict and (difference := self.verdict.first_difference)):
            return
        studio.display.set_view(source="run")
        if studio.runner.algorithm is not self.playback:
            studio.runner.choose(self.playback.name)
        self._is_following = False
        # It can only be sought once it has been played, which also fills in the curves.
        studio.runner.pause()
        studio.runner.finish()
        studio.runner.seek(self.playback.axis, difference.step + 1, waits=True)
        if cell := self.wrong_cell:
            held = self._world.held_in(int(self.playback.rows[difference.state]))
            studio.display.select(Area.between(cell, cell))
            studio.display.set_view(taken=self._world.items.taken(held) if self._world.items else None)

    def _file_stamp(self) -> object:
        with suppress(OSError):
            if path := self._studio.session.own_document.recorded_in:
                status = path.stat()
                return status.st_mtime_ns, status.st_size
        return None

    def _look(self) -> None:
        path = self._studio.session.own_document.recorded_in
        if not (self._is_checked or self._checking.is_busy):
            self._check()
        if path and not self._reading.is_busy and (stamp := self._file_stamp()) not in (None, self._stamp):
            self._reading.start(lambda go_on: (stamp, open_file(path, go_on)))

    def _on_read(self, result: tuple[object, Opened]) -> None:
        self._stamp, opened = result
        session, runner = self._studio.session, self._studio.runner
        if not (self.playback and opened.playback):
            return
        timeline = runner.timeline
        # Whoever has gone back, or is playing it slowly, is left there.
        is_at_end = timeline and timeline.furthest["ticks"] >= self.playback.recording.steps and not timeline.in_past
        self._is_following = bool(is_at_end) if runner.is_resting else self._is_following and not runner.playing
        old, new = self.playback.recording, opened.playback.recording
        is_news = (old.steps, old.is_finished) != (new.steps, new.is_finished)
        if self.playback.extend(opened.playback):
            self._is_checked = self._is_checked and not is_news
            if is_news and self.is_shown and self._is_following:
                runner.finish()
        elif session.document is session.own_document and self.is_shown and not session.document.is_modified:
            # The script has been run again.
            self._is_rerun = True
            session.open(opened, session.document.recorded_in)
            self._is_rerun = False
