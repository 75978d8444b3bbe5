"""Numbers to colours. Zero is always the neutral one where signs differ."""

from dataclasses import dataclass
from functools import cache

import numpy as np
from PySide6.QtGui import QColor, QImage

from engine.arrays import Array, Mask
from gui.widgets.theme import Theme

STEPS = 127  # colours on each side of zero
DARK_INK, LIGHT_INK = "#14181d", "#ffffff"


def packed(colour: str) -> int:
    """As a pixel of a QImage."""
    return QColor(colour).rgba()


def image_of_pixels(pixels: Array) -> QImage:
    """It shares the array's memory. A pixel of 0 is clear."""
    height, width = pixels.shape
    return QImage(pixels.data, width, height, 4 * width, QImage.Format.Format_ARGB32_Premultiplied)


@cache
def _ramp(negative: tuple[str, ...], positive: tuple[str, ...]) -> Array:
    stops = np.array([QColor(each).getRgb() for each in (*reversed(negative), *positive[1:])])
    along = np.linspace(0, len(stops) - 1, 2 * STEPS + 1)
    red, green, blue = (np.interp(along, np.arange(len(stops)), stops[:, part]).astype(np.uint32) for part in range(3))
    pixels: Array = 0xFF000000 | red << 16 | green << 8 | blue
    return pixels


def is_dark(pixels: Array) -> Mask:
    dark: Mask = 299 * (pixels >> 16 & 255) + 587 * (pixels >> 8 & 255) + 114 * (pixels & 255) < 135_000
    return dark


@dataclass(frozen=True)
class Scale:
    theme: Theme
    low: float
    high: float
    is_logarithmic: bool = False

    @classmethod
    def over(cls, theme: Theme, levels: tuple[float, float], is_logarithmic: bool = False) -> Scale:
        low, high = levels
        reach = max(abs(low), abs(high))
        if low < 0 < high and min(-low, high) > 1e-9 * reach:
            # One deep pit must not wash out every value of the other sign.
            return cls(theme, max(-reach, 2 * low), min(reach, 2 * high))
        # Rounding must not be spread over the whole ramp.
        if high - low <= 1e-6 * reach or low < 0 < high:
            low, high = (0.0, high or 1.0) if high >= -low else (low, 0.0)
        return cls(theme, low, high, is_logarithmic)

    def pixels(self, numbers: Array, coarseness: int = 1) -> Array:
        """Undefined numbers get the colour of the lowest."""
        low, high = self.low, self.high
        if self.is_logarithmic:
            numbers, low, high = np.log1p(numbers), np.log1p(low), np.log1p(high)
        first, last = 0 if low < 0 else STEPS, 2 * STEPS if high > 0 else STEPS
        with np.errstate(over="ignore"):
            if low < 0 < high:
                shares = 0.5 + numbers / np.where(numbers < 0, -2 * low, 2 * high)
            else:
                shares = (numbers - low) / (high - low)
            indices = (np.fmin(np.fmax(shares, 0), 1) * (last - first) + (first + 0.5)).astype(np.intp)
        if coarseness > 1:
            indices = np.clip((indices - STEPS + coarseness // 2) // coarseness * coarseness + STEPS, 0, 2 * STEPS)
        pixels: Array = _ramp(self.theme.negative, self.theme.positive).take(indices)
        return pixels

    def number_at(self, share: float) -> float:
        if self.is_logarithmic:
            return float(np.expm1(np.log1p(self.low) * (1 - share) + np.log1p(self.high) * share))
        if self.low < 0 < self.high:
            return (2 * share - 1) * (self.high if share > 0.5 else -self.low)
        return self.low * (1 - share) + self.high * share
