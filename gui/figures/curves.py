"""A run's curves as a figure."""

from collections.abc import Mapping, Sequence

from engine.algorithms.core.records import Unit
from engine.language import tr
from engine.runs.curves import Series
from engine.runs.snapshot import Moment
from engine.view import Curve
from gui.canvas.scene import Scene
from gui.charts.axis import Axis
from gui.charts.run_curves import UNIT_NAMES, curve_titles, drawn_curve
from gui.figures.captions import settings_note
from gui.figures.chart import Chart, chart_figure
from gui.figures.output import Figure
from gui.figures.sheet import captioned, tiled
from gui.words import rules_summary, state_name


def curves_figure(
    curves: Sequence[Curve], scene: Scene, series: Series, moment: Moment, edits: Sequence[Mapping[Unit, int]] = ()
) -> Figure:
    """Side by side, each once."""
    theme = scene.theme
    world = scene.world
    view = scene.view
    titles = curve_titles(moment.algorithm)
    charts, notes = [], []
    for curve in dict.fromkeys(curves):
        drawn = drawn_curve(curve, series, moment, theme)
        title = titles[curve]
        if curve == "cell" and view.cell and world.is_state[view.cell]:
            title = f"v({state_name(world, world.index(view.cell, world.items.holding(view.taken or ())))})"
        elif drawn.tip:
            notes.append(tr("{name}: {value}", name=title, value=drawn.tip))
        is_logarithmic = drawn.can_be_logarithmic and view.log_scale
        x = Axis(tr(UNIT_NAMES[drawn.unit]), is_whole=True)
        y = Axis(tr("Logarithmic scale") * is_logarithmic, is_logarithmic, curve == "policy-changes", floor=drawn.floor)
        charts.append(Chart(title, drawn.lines, x, y, edits=[edit[drawn.unit] for edit in edits]))
    size = (640, 360) if len(charts) == 1 else (400, 310)
    body = tiled([chart_figure(chart, theme, *size) for chart in charts], theme, len(charts))
    notes += [rules_summary(world), settings_note(moment)]
    return captioned(body, theme, world.name, [tr(moment.algorithm.title)], notes)
