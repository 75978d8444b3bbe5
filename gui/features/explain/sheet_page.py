"""A side page with a sheet of working."""

from PySide6.QtCore import QTimer

from engine.language import tr
from engine.runs.snapshot import Snapshot
from engine.world.rules import Position
from gui.features.explain.sheet import Row, Sheet, note
from gui.panels.page import Page
from gui.state.studio import Studio

# Numbers that are replaced sooner than this are not taken away first, or a drag would make the page flicker.
GRACE_MILLISECONDS = 120


class SheetPage(Page):
    def __init__(self, studio: Studio, name: str) -> None:
        super().__init__(studio)
        self.sheet = Sheet(name)
        self.sheet.pointed.connect(self.light_up)
        self._grace = QTimer(self, interval=GRACE_MILLISECONDS, singleShot=True)
        self._grace.timeout.connect(self._show_waiting)

    def light_up(self, cell: Position | None) -> None:
        self.studio.display.light_up(*[cell] if cell else [])

    def show_rows(self, rows: list[Row]) -> None:
        self._grace.stop()
        self.sheet.show_rows(rows)

    def show_message(self, text: str) -> None:
        """Takes all numbers away."""
        self.show_rows([note(text)])

    def expire(self) -> None:
        """What is shown is out of date."""
        if not self._grace.isActive():
            self._grace.start()

    def _show_waiting(self) -> None:
        self.show_message(tr("Working…"))


class SnapshotPage(SheetPage):
    """Explains what the grid shows."""

    def show_snapshot(self, snapshot: Snapshot) -> None:
        raise NotImplementedError

    def refresh(self) -> None:
        runner = self.studio.runner
        snapshot = self.studio.session.snapshot
        if runner.is_current and runner.problem:
            self.show_message(runner.problem)
        elif snapshot is None or not runner.is_current:
            self.expire()
        elif snapshot is runner.snapshot or snapshot.is_table:
            self.show_snapshot(snapshot)
        else:
            self.show_message(tr("The grid is showing other values than the run's."))
