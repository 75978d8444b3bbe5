"""How the window spells a number."""

import math

from engine.language import tr


def number(value: float, digits: int = 4, signed: bool = False) -> str:
    """To that many significant digits, with a true minus sign."""
    if not math.isfinite(value):
        return tr("undefined") if math.isnan(value) else "∞" if value > 0 else "−∞"
    text = f"{value:.0f}" if 10**digits - 0.5 <= abs(value) < 1e10 else f"{value:z.{digits}g}"
    return ("+" if signed and value > 0 else "") + text.replace("-", "−")
