"""Choosing the form of an MDP export, with its size and the Python that loads it."""

from collections.abc import Mapping

from PySide6.QtCore import QLocale
from PySide6.QtGui import QFontDatabase
from PySide6.QtWidgets import QApplication, QDialogButtonBox, QPlainTextEdit, QWidget

from engine.language import later, tr
from gui.widgets.controls import Choice
from gui.widgets.forms import FormDialog
from gui.widgets.layouts import described, text_label

FORMATS = {
    ".json": later("JSON, in Gymnasium's layout"),
    ".npz": later("NumPy arrays, for QuantEcon and pymdptoolbox"),
    ".csv": later("A table of outcomes, for a spreadsheet"),
}


class ExportDialog(FormDialog):
    def __init__(self, parent: QWidget, summary: str, sizes: Mapping[str, int], snippets: Mapping[str, str]) -> None:
        super().__init__(parent, tr("Export the MDP"), tr("Export…"))
        self._sizes, self._snippets = sizes, snippets
        self.format = Choice(tr("Format"), {suffix: f"{tr(name)} ({suffix})" for suffix, name in FORMATS.items()})
        self.file_size = text_label()
        self.snippet = described(
            QPlainTextEdit(readOnly=True, tabChangesFocus=True), tr("Python that loads and solves it")
        )
        self.snippet.setFont(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont))
        self.snippet.setLineWrapMode(QPlainTextEdit.LineWrapMode.NoWrap)
        self.rows.addRow(tr("Format"), self.format)
        self.rows.addRow(tr("Holds"), text_label(summary, wraps=False))
        self.rows.addRow(tr("Size"), self.file_size)
        self.rows.addRow(text_label(tr("Python that loads and solves it")))
        self.rows.addRow(self.snippet)
        copy = self.buttons.addButton(tr("Copy the code"), QDialogButtonBox.ButtonRole.ResetRole)
        copy.clicked.connect(self._copy)
        self.format.picked.connect(self._show)
        self._show(self.format.value)
        self.resize(760, 420)

    def _show(self, suffix: str) -> None:
        size = QLocale.c().formattedDataSize(self._sizes[suffix], 1, QLocale.DataSizeFormat.DataSizeSIFormat)
        self.file_size.setText(tr("about {size}", size=size))
        self.snippet.setPlainText(self._snippets[suffix])

    def _copy(self) -> None:
        QApplication.clipboard().setText(self.snippet.toPlainText())
