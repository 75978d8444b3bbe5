"""The light and the dark look. Qt's own colour scheme does nothing on plain X11, so the palettes are ours."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

import qtawesome
from PySide6.QtGui import QColor, QFont, QFontDatabase, QIcon, QPalette
from PySide6.QtWidgets import QApplication

from engine.errors import InputError
from engine.language import tr
from resources import RESOURCES


@dataclass(frozen=True)
class Theme:
    name: str
    window: str
    base: str
    text: str
    faint: str  # secondary text
    rule: str  # grid lines and borders
    accent: str
    floor: str
    unvisited: str
    wall: str
    policy: str  # the policy being evaluated or followed
    path: str
    focus: str  # what the algorithm is working on
    rehearsal: str  # updates from memory
    warning: str
    good: str
    # Heat ramps, outward from zero. Blue against orange is safe for every kind of colour blindness.
    positive: tuple[str, ...]
    negative: tuple[str, ...]
    lines: tuple[str, ...]  # of curves, after Okabe and Ito


LIGHT = Theme(
    "light",
    window="#f1f2f4",
    base="#ffffff",
    text="#1c2128",
    faint="#5c6570",
    rule="#c3c8cf",
    accent="#0b6bcb",
    floor="#ffffff",
    unvisited="#dddfe3",
    wall="#3a4049",
    policy="#b5179e",
    path="#f5b700",
    focus="#e5125f",
    rehearsal="#5a189a",
    warning="#b3400c",
    good="#17753a",
    positive=("#fbfbf6", "#d3ecd9", "#8fd0d0", "#4aa5cf", "#2272b8"),
    negative=("#fbfbf6", "#fde3b8", "#fbb874", "#ef8445", "#c9482a"),
    lines=("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9"),
)
DARK = Theme(
    "dark",
    window="#262a30",
    base="#181b20",
    text="#e7eaee",
    faint="#a2abb6",
    rule="#4a515b",
    accent="#4da3ff",
    floor="#363c46",
    unvisited="#14161a",
    wall="#8b939f",
    policy="#ff4fd8",
    path="#ffd23f",
    focus="#ff5c8a",
    rehearsal="#e0c3ff",
    warning="#ffa866",
    good="#62d68a",
    positive=("#363c46", "#27526a", "#1f6a8c", "#2f93b8", "#74c7dd"),
    negative=("#363c46", "#57392e", "#8c4a28", "#c2662b", "#f2a057"),
    lines=("#56b4e9", "#ff8a3d", "#2fcf9f", "#e69ccb", "#f0e442", "#8f9dff"),
)
THEMES = {theme.name: theme for theme in (LIGHT, DARK)}


def palette_of(theme: Theme) -> QPalette:
    role = QPalette.ColorRole
    palette = QPalette(QColor(theme.window), QColor(theme.window))
    colours = {
        theme.text: (role.WindowText, role.Text, role.ButtonText, role.ToolTipText),
        theme.base: (role.Base, role.ToolTipBase, role.HighlightedText),
        theme.window: (role.AlternateBase,),
        theme.accent: (role.Highlight, role.Link, role.Accent),
        theme.faint: (role.PlaceholderText,),
        theme.rule: (role.Mid,),
    }
    for colour, roles in colours.items():
        for each in roles:
            palette.setColor(each, QColor(colour))
    for each in (role.WindowText, role.Text, role.ButtonText):
        palette.setColor(QPalette.ColorGroup.Disabled, each, QColor(theme.rule).darker(125 if theme is LIGHT else 70))
    return palette


@cache
def load_fonts() -> None:
    """The shipped fonts give every machine the same layout, and Chinese where it has none."""
    for file in (RESOURCES / "fonts").glob("*.?tf"):
        # On Windows, Qt cannot open a font whose path is outside the code page.
        if QFontDatabase.addApplicationFontFromData(file.read_bytes()) < 0:
            raise InputError(tr("{path}: this font is damaged; install the program again", path=file))
    font = QFont(["Gridworld Sans", "Gridworld Signs"])
    font.setPixelSize(13)
    QApplication.setFont(font)


def font_of(pixels: float, bold: bool = False) -> QFont:
    font = QApplication.font()
    font.setPixelSize(max(1, round(pixels)))
    font.setBold(bold)
    return font


def apply_theme(theme: Theme) -> None:
    load_fonts()
    if QApplication.style().name() != "fusion":
        QApplication.setStyle("Fusion")
    palette = palette_of(theme)
    QApplication.setPalette(palette)
    if theme is DARK:
        # Fusion marks these by darkening, which shows only on something lighter.
        for role in (QPalette.ColorRole.Base, QPalette.ColorRole.Button):
            palette.setColor(role, QColor(theme.rule).lighter(120))
    for kind in ("QCheckBox", "QToolButton"):
        QApplication.setPalette(palette, kind)  # type: ignore[arg-type]


@cache
def _icon_font() -> qtawesome.IconicFont:
    """Unless it is told their folder, qtawesome installs all of its fonts for the Windows user."""
    folder = Path(qtawesome.get_fonts_info()[0])
    font, names = (next(folder.glob(f"materialdesignicons6-*{suffix}")).name for suffix in (".ttf", ".json"))
    return qtawesome.IconicFont(("mdi6", font, names, folder))


def icon(name: str) -> QIcon:
    """A Material Design icon in the palette's text colour."""
    palette = QApplication.palette()
    text = QPalette.ColorRole.WindowText
    disabled = palette.color(QPalette.ColorGroup.Disabled, text).name()
    return QIcon(_icon_font().icon(f"mdi6.{name}", color=palette.color(text).name(), color_disabled=disabled))
