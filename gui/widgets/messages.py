"""Questions and refusals."""

from collections.abc import Iterator
from contextlib import contextmanager

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMessageBox, QWidget

from engine.errors import Cancelled, InputError
from engine.language import tr


def ask(parent: QWidget | None, text: str, *answers: str, detail: str = "") -> int | None:
    """The index of the answer chosen, or None for Cancel. With no answers it only tells."""
    box = QMessageBox(QMessageBox.Icon.Question if answers else QMessageBox.Icon.Warning, tr("Gridworld Studio"), "")
    box.setParent(parent, box.windowFlags())
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setText(text)
    box.setDetailedText(detail)
    buttons = [box.addButton(answer, QMessageBox.ButtonRole.AcceptRole) for answer in answers]
    box.setEscapeButton(box.addButton(tr("Cancel") if answers else tr("Close"), QMessageBox.ButtonRole.RejectRole))
    if buttons:
        box.setDefaultButton(buttons[0])
    box.exec()
    box.deleteLater()
    return next((index for index, button in enumerate(buttons) if button is box.clickedButton()), None)


@contextmanager
def refusals_shown(parent: QWidget) -> Iterator[None]:
    """Ends the block quietly if the user cancelled, and with a dialog if the input was bad."""
    try:
        yield
    except Cancelled:
        pass
    except InputError as error:
        ask(parent, str(error))
