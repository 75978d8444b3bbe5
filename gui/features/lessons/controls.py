"""What the lesson's bar and its editor share."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QToolButton

from engine.lessons.lesson import Lesson, spoken
from gui.widgets.layouts import described
from gui.widgets.theme import icon

_LONGEST_NAME = 40


def tool(text: str, image: str, slot: Callable[[], object], tip: str = "", has_text: bool = True) -> QToolButton:
    button = QToolButton(autoRaise=True)
    button.setText(text)
    button.setIcon(icon(image))
    described(button, text, tip)
    button.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    if has_text:
        button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
    button.clicked.connect(lambda: slot())
    return button


def page_names(lesson: Lesson) -> dict[int, str]:
    titles = (" ".join(spoken(page.title).split()) for page in lesson.pages)
    short = (title if len(title) <= _LONGEST_NAME else title[:_LONGEST_NAME] + "…" for title in titles)
    return {index: f"{index + 1}/{len(lesson.pages)}  {title}" for index, title in enumerate(short)}
