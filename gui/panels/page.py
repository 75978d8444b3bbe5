"""A page of the side column."""

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QVBoxLayout, QWidget

from gui.state.studio import Studio


class Page(QWidget):
    """`refresh` is called whenever the studio shows something new, but only while the page is in sight."""

    def __init__(self, studio: Studio) -> None:
        super().__init__()
        self.studio = studio
        self.column = QVBoxLayout(self)
        self.column.setContentsMargins(2, 6, 6, 4)
        for signal in (
            studio.session.shown,
            studio.session.world_changed,
            studio.display.view_changed,
            studio.display.marked,
        ):
            signal.connect(self._on_change)

    def refresh(self) -> None:
        pass

    def _on_change(self) -> None:
        if self.isVisible():
            self.refresh()

    def showEvent(self, event: QShowEvent) -> None:
        self.refresh()
