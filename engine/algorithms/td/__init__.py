"""Temporal-difference methods, which learn from each move (Zhao, chapter 7)."""

from engine.language import later

GROUP = later("Temporal difference")
