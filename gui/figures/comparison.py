"""The means and their bands on shared axes: along the run, or against the swept setting."""

from collections.abc import Sequence
from typing import Literal

import numpy as np

from engine.arrays import Floats
from engine.comparisons.axes import AXES
from engine.comparisons.comparison import Comparison
from engine.comparisons.contenders import spelled, sweepable
from engine.comparisons.results import Summary
from engine.language import later, tr
from gui.charts.axis import Axis
from gui.charts.plot import Line
from gui.figures.chart import Band, Chart
from gui.widgets.theme import LIGHT, Theme

# Along the run, or against the swept setting: each run's average, or its last score.
Plotting = Literal["curves", "overall", "end"]
# With more runs than this, colours would repeat, so only the grids' curves are drawn.
MOST_CURVES = len(LIGHT.lines)
# The share of the axis that the "later" scale leaves out of its fit.
_FIRST_PART = 0.05

_AXIS_TITLES = {
    "episodes": later("episodes played"),
    "steps": later("steps taken"),
    "backups": later("backups done"),
    "iterations": later("iterations done"),
}

_Series = list[tuple[Line, Floats, Floats]]


def plotted(comparison: Comparison) -> Sequence[int]:
    return range(len(comparison.entrants)) if len(comparison.entrants) <= MOST_CURVES else comparison.shown


def comparison_chart(comparison: Comparison, summary: Summary | None, plotting: Plotting, theme: Theme) -> Chart:
    is_along = plotting == "curves"
    series = (_along_the_run if is_along else _by_setting)(comparison, summary, theme) if summary else []
    limits = _later_limits(series) if is_along and comparison.scale == "later" else None
    return Chart(
        _title(comparison, plotting),
        [line for line, _, _ in series],
        Axis(tr(_AXIS_TITLES[comparison.axis]), is_whole=True) if is_along else _swept_axis(comparison),
        Axis(is_logarithmic=comparison.scale == "log", limits=limits),
        [Band(line.x, low, high, line.colour) for line, low, high in series],
        edits=[comparison.change.step] if comparison.change and is_along and comparison.axis == "steps" else [],
    )


def _along_the_run(comparison: Comparison, summary: Summary, theme: Theme) -> _Series:
    points = comparison.points().astype(float)
    found = _Series()
    for place, index in enumerate(plotted(comparison)):
        mean, low, high = (part[index] for part in summary)
        hides_another = any(np.allclose(mean, line.y, equal_nan=True) for line, _, _ in found)
        label = comparison.entrants[index].label
        found.append((Line(points, mean, theme.lines[place], label, is_dashed=hides_another), low, high))
    return found


def _by_setting(comparison: Comparison, summary: Summary, theme: Theme) -> _Series:
    """The values are evenly spaced, as listed. A contender that lacks the setting is a level line."""
    assert comparison.sweep
    places = np.arange(float(len(comparison.sweep.values)))
    found = _Series()
    for contender in range(len(comparison.contenders)):
        own = [index for index, each in enumerate(comparison.entrants) if each.contender == contender]
        mean, low, high = (np.broadcast_to(part[own], places.shape) for part in summary)
        first = comparison.entrants[own[0]]
        line = Line(places, mean, theme.lines[contender], first.family, is_dashed=first.swept is None)
        found.append((line, low, high))
    return found


def _swept_axis(comparison: Comparison) -> Axis:
    assert comparison.sweep
    setting = sweepable(comparison.contenders)[comparison.sweep.setting]
    values = dict.fromkeys(each.swept for each in comparison.entrants if each.swept is not None)
    return Axis(tr(setting.label), names={place: spelled(value, setting) for place, value in enumerate(values)})


def _later_limits(series: _Series) -> tuple[float, float] | None:
    parts = [part[line.x > line.x[-1] * _FIRST_PART] for line, *edges in series for part in (line.y, *edges)]
    scores = np.concatenate([np.empty(0), *parts])
    scores = scores[np.isfinite(scores)]
    return (float(scores.min()), float(scores.max())) if len(scores) else None


def _title(comparison: Comparison, plotting: Plotting) -> str:
    words = {"measure": comparison.measure_label, "length": comparison.length, "unit": tr(AXES[comparison.axis])}
    if plotting == "overall":
        return tr("{measure}, averaged over {length:,} {unit}", **words)
    return tr("{measure}, after {length:,} {unit}", **words) if plotting == "end" else comparison.measure_label
