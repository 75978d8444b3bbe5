"""The two equations of the first wrong step, beside its cell, while the run stands at that step."""

import html

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel

from engine.language import tr
from gui.canvas.canvas import PRESENTATION_SCALE, Canvas
from gui.features.own_code.watch import Watch
from gui.state.studio import Studio
from gui.widgets.theme import Theme, font_of
lazy from engine.recordings.verdict import RecordingVerdict

_GAP = 6


def equations_html(verdict: RecordingVerdict, theme: Theme) -> str:
    rows = []
    for parts, colour in zip(verdict.equations(), (theme.good, theme.warning), strict=True):
        label, working, result = map(html.escape, parts)
        equation = f"{working}{' = ' * bool(working)}<b style='color: {colour}'>{result}</b>"
        rows.append(f"<tr><td style='color: {colour}; white-space: nowrap'><b>{label}</b></td><td>{equation}</td></tr>")
    count = verdict.first_difference.step + 1 if verdict.first_difference else 0
    when = (
        tr("after {count:,} sweeps", count=count) if verdict.is_of_sweeps else tr("after {count:,} steps", count=count)
    )
    return f"<b>{html.escape(verdict.entry)}</b> {when}<table cellpadding=2>{''.join(rows)}</table>"


class Callout(QLabel):
    def __init__(self, studio: Studio, watch: Watch, canvas: Canvas) -> None:
        super().__init__(canvas, textFormat=Qt.TextFormat.RichText, margin=5)
        self._studio, self._watch, self._canvas = studio, watch, canvas
        theme = studio.theme
        frame = f"border: 2px solid {theme.warning}; border-radius: 5px"
        self.setStyleSheet(f"QLabel {{background: {theme.base}; color: {theme.text}; {frame}}}")
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.hide()
        for signal in (studio.session.shown, watch.changed, canvas.framed, studio.display.presenting_changed):
            signal.connect(self._refresh)

    def _refresh(self) -> None:
        studio, watch = self._studio, self._watch
        verdict, cell = watch.verdict, watch.wrong_cell
        moment = studio.session.snapshot and studio.session.snapshot.moment
        difference = verdict and verdict.first_difference
        if not (
            verdict
            and difference
            and cell
            and watch.is_shown
            and moment
            and moment.counts["ticks"] == difference.step + 1
        ):
            self.hide()
            return
        room = self._canvas.rect().adjusted(_GAP, _GAP, -_GAP, -_GAP)
        self.setFont(font_of(14 * (PRESENTATION_SCALE if studio.display.is_presenting else 1)))
        self.setText(equations_html(verdict, studio.theme))
        self.setWordWrap(False)
        width = min(self.sizeHint().width(), room.width())
        self.setWordWrap(True)
        height = self.heightForWidth(width)
        spot = self._canvas.placement.cell_rect(cell).toAlignedRect()
        spot.adjust(0, -3 * _GAP * (cell[0] == 0), 0, 0)  # The columns' numbers are there.
        # It must not hide the cell, and the fewer others the better.
        fits_above, fits_below = spot.top() - _GAP - height >= 0, spot.bottom() + _GAP + height <= room.bottom()
        is_below = not fits_above or (fits_below and 2 * cell[0] >= studio.session.world.shape[0])
        top = spot.bottom() + _GAP if is_below else spot.top() - _GAP - height
        self.setGeometry(
            min(max(spot.center().x() - width // 2, room.left()), room.right() - width), top, width, height
        )
        self.show()
