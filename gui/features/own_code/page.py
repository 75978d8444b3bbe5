"""The side page with a recording's verdict."""

import html

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel, QPushButton

from engine.language import tr
from gui.features.own_code.callout import equations_html
from gui.features.own_code.watch import Watch
from gui.panels.page import Page
from gui.state.studio import Studio
from gui.widgets.controls import Choice
from gui.widgets.layouts import described, row, text_label
lazy from engine.recordings.checking import methods_for


class CheckPage(Page):
    def __init__(self, studio: Studio, watch: Watch) -> None:
        super().__init__(studio)
        self._watch = watch
        self.method = Choice(tr("Check it as"), {}, tr("The algorithm that your loop is meant to be."))
        self.words = QLabel(wordWrap=True, textFormat=Qt.TextFormat.RichText, alignment=Qt.AlignmentFlag.AlignTop)
        self.words.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.go = described(QPushButton(tr("Go to the first wrong step")), tr("Go to the first wrong step"))
        self.go.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        top = row(text_label(tr("Check it as"), wraps=False), self.method)
        top.setStretchFactor(self.method, 1)
        self.column.addLayout(top)
        self.column.addWidget(self.go)
        self.column.addWidget(self.words, 1)
        self.method.picked.connect(watch.check_as)
        self.go.clicked.connect(watch.go_to_difference)
        watch.changed.connect(self._show_verdict)
        self._offered: dict[str, str] = {}
        self._show_verdict()

    def _show_verdict(self) -> None:
        watch, theme = self._watch, self.studio.theme
        verdict = watch.verdict
        methods = methods_for(watch.playback.recording) if watch.playback else {}
        if (offered := {name: tr(method.title) for name, method in methods.items()}) != self._offered:
            self._offered = offered
            self.method.set_options(offered)
        if not self.method.view().isVisible():
            self.method.show_value(verdict.algorithm if verdict else watch.algorithm)
        self.go.setVisible(bool(verdict and verdict.first_difference))
        if verdict is None:
            self.words.setText(html.escape(watch.problem or f"{tr('Checking')}…" * bool(watch.playback)))
            return
        colour = theme.good if verdict.is_right else theme.warning
        parts = [f"<b style='color: {colour}'>{html.escape(verdict.headline)}</b>"]
        parts += [] if verdict.is_right else [equations_html(verdict, theme)]
        parts += map(html.escape, verdict.sentences())
        self.words.setText("".join(f"<div style='margin-bottom: 6px'>{part}</div>" for part in parts))
