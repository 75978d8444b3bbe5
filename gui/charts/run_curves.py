"""Which curves a run has, and their lines. The window's plots and the figures both draw these."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from engine.algorithms.core.algorithm import Algorithm
from engine.algorithms.core.records import Unit
from engine.arrays import Array
from engine.language import later, tr
from engine.runs.curves import Series
from engine.runs.snapshot import Moment
from engine.view import Curve
from gui.charts.plot import Line
from gui.widgets.theme import Theme

UNIT_NAMES: Mapping[Unit, str] = {
    "steps": later("steps"),
    "episodes": later("episodes"),
    "sweeps": later("sweeps"),
}


@dataclass(frozen=True)
class Drawn:
    lines: list[Line]
    unit: Unit  # of x
    can_be_logarithmic: bool = False
    tip: str = ""
    floor: float = -math.inf  # what is lower runs off the plot


def curve_titles(algorithm: Algorithm[Any]) -> dict[Curve, str]:
    """The first three are shown at first."""
    return {curve: tr(title) for curve, title in algorithm.curves.items()}


def _floor(points: Array) -> float:
    """An early policy can be thousands of times worse than the optimum, and would flatten the rest."""
    kept = np.append(points["optimum"], points["greedy"][-1:])
    kept = kept[np.isfinite(kept)]
    return float(kept.min() - 3 * abs(kept).max(initial=1)) if len(kept) else -math.inf


def drawn_curve(curve: Curve, series: Series, moment: Moment, theme: Theme) -> Drawn:
    points = series.points
    axis = moment.algorithm.axis
    first, second, third, *_ = theme.lines
    x = points["x"]
    if curve in ("return", "length") and (episodes := series.episodes):
        raw = Line(episodes.number, episodes.last[curve], theme.rule, tr("raw"), 1.0)
        lines = [raw, Line(episodes.number, episodes.smoothed[curve], first, tr("smoothed"))]
        return Drawn(lines, "episodes", tip=tr("The sum of an episode's rewards, undiscounted.") * (curve == "return"))
    if curve == "cumulative":
        return Drawn([Line(x, points["earned"], first)], axis, tip=tr("The sum of all rewards so far, undiscounted."))
    if curve == "residual":
        tip = tr("The most that one more sweep would change any value.")
        return Drawn([Line(x, points["residual"], first)], axis, True, tip)
    if curve == "error":
        tip = tr("Against {target}.", target=tr(moment.target_label))
        return Drawn([Line(x, points["error"], second)], axis, True, tip)
    if curve == "policy-changes":
        tip = tr("How many cells changed their actions since the point before.")
        return Drawn([Line(x, points["changes"], third)], axis, tip=tip)
    if curve == "greedy-value":
        predicts = moment.algorithm.predicts
        exact = Line(x, points["optimum"], theme.text, tr("exact") if predicts else "v*", 1.2, is_dashed=True)
        if predicts:
            return Drawn([Line(x, points["estimate"], third, tr("estimate")), exact], axis)
        tip = tr("What the greedy policy really earns from the start, worked out from the model.")
        tip += " " + tr("If no start is painted, it is the mean over the states.")
        return Drawn([Line(x, points["greedy"], third, tr("greedy")), exact], axis, tip=tip, floor=_floor(points))
    has_cell = curve == "cell" and len(series.cell_values)
    return Drawn(
        [Line(x, series.cell_values, first)] if has_cell else [], axis, tip=tr("Select a cell to plot its value.")
    )
