"""The Help menu's windows: the manual, and the keys."""

import html

from PySide6.QtCore import QUrl
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QDialog, QTextBrowser, QVBoxLayout, QWidget

from engine.language import current_language, tr
from gui.panels.drive import KEYS
from gui.widgets.layouts import described
from gui.words import action_label
from resources import RESOURCES

DOCS = RESOURCES.parent / "docs"


def _browser(parent: QWidget, title: str) -> QTextBrowser:
    dialog = QDialog(parent)
    dialog.setWindowTitle(title)
    dialog.finished.connect(dialog.deleteLater)
    browser: QTextBrowser = described(QTextBrowser(), title)
    browser.setToolTip("")
    font = browser.font()
    font.setPointSize(11)  # Markdown spaces its paragraphs by the size in points, which a size in pixels lacks.
    browser.setFont(font)
    browser.document().setDocumentMargin(16)
    QVBoxLayout(dialog).addWidget(browser)
    dialog.resize(860, 620)
    dialog.show()
    return browser


def show_manual(parent: QWidget) -> None:
    browser = _browser(parent, tr("Manual"))
    browser.setSource(QUrl.fromLocalFile(DOCS / ("window.zh_CN.md" if current_language() == "zh_CN" else "window.md")))


def show_keys(window: QWidget) -> None:
    """Read from the window's own actions, so it is never out of date."""
    keys = {
        tr("Right button"): tr("Erase"),
        tr("Shift+click"): tr("Line from the last cell"),
        tr("Alt+click"): tr("Picker"),
        tr("Space or middle button"): tr("Pan"),
        tr("Wheel"): tr("Zoom"),
    }
    native = QKeySequence.SequenceFormat.NativeText
    named: list[QAction] = [each for each in window.actions() if each.shortcuts()]
    keys |= {each.shortcut().toString(native): each.text().replace("&", "").rstrip("…") for each in named}
    keys |= {f"{key} ({tr('Drive')})": action_label(name) for name, key in KEYS.items()}
    cells = [f"<td><b>{html.escape(key)}</b></td><td>{html.escape(text)}</td>" for key, text in keys.items()]
    half = -(-len(cells) // 2)
    rows = "".join(f"<tr>{''.join(cells[index::half])}</tr>" for index in range(half))
    _browser(window, tr("Keys")).setHtml(f"<table width=100% cellpadding=2>{rows}</table>")
