"""A chart's axis: what it spans, and its ticks."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from engine.arrays import Floats
from gui.widgets.numbers import number

_SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


@dataclass(frozen=True)
class Axis:
    label: str = ""
    is_logarithmic: bool = False
    is_whole: bool = False  # it counts something
    names: Mapping[float, str] | None = None  # ticks to use in place of round numbers
    limits: tuple[float, float] | None = None  # in place of the data's
    floor: float = -math.inf  # what is lower runs off the chart

    def places(self, values: Floats) -> Floats:
        """Exponents, on a logarithmic axis. What cannot be drawn is NaN."""
        with np.errstate(all="ignore"):
            places = np.log10(values) if self.is_logarithmic else np.asarray(values, float)
        return np.where(np.abs(places) < 1e300, places, np.nan)

    def span(self, values: Floats, rim: float) -> tuple[float, float]:
        """In places. `rim` is the share of spare room at each end."""
        places = self.places(
            np.array(self.limits) if self.limits else np.where(values > -np.inf, np.maximum(values, self.floor), np.nan)
        )
        places = places[np.isfinite(places)]
        low, high = (float(places.min()), float(places.max())) if len(places) else (0.0, 1.0)
        if high - low <= 1e-9 * abs(high) + 1e-290:
            low, high = low - max(abs(low) / 10, 0.5), high + max(abs(high) / 10, 0.5)
        return low - (high - low) * rim, high + (high - low) * rim

    def ticks(self, low: float, high: float, most: float) -> dict[float, str]:
        """Their places and their labels."""
        if self.names is not None:
            ticks = dict(zip(self.places(np.array([*self.names])).tolist(), self.names.values(), strict=True))
        elif not self.is_logarithmic:
            ticks = {value: _spelled(value) for value in _round_numbers(low, high, most, self.is_whole)}
        elif high - low >= 2:
            ticks = {power: _power_of_ten(round(power)) for power in _round_numbers(low, high, most, True)}
        elif high - low >= 0.8:
            values = [each * 10.0**power for power in range(math.floor(low), math.ceil(high)) for each in (1, 2, 5)]
            ticks = {math.log10(value): _spelled(value) for value in values if value}
        else:
            values = _round_numbers(10**low, 10**high, most, False)
            ticks = {math.log10(value): _spelled(value) for value in values if value}
        return {place: label for place, label in ticks.items() if low <= place <= high}


def _round_numbers(low: float, high: float, most: float, is_whole: bool) -> list[float]:
    least = max((high - low) / max(most, 3), 1 if is_whole else 1e-300)
    power = 10.0 ** math.floor(math.log10(least))
    step = next(each * power for each in (1, 2, 5, 10) if each * power >= least)
    return [index * step for index in range(math.ceil(low / step), math.floor(high / step) + 1)]


def _spelled(value: float) -> str:
    return f"{value:,.0f}".replace("-", "−") if 1000 <= abs(value) < 1e12 and value % 1 == 0 else number(value, 11)


def _power_of_ten(power: int) -> str:
    return number(10.0**power) if abs(power) <= 2 else "10" + str(power).translate(_SUPERSCRIPTS)
