"""Temporal-difference methods, which learn from each move (Zhao, chapter 7)."""

from engine.language import later

GROUP = later("Ch. 7 · Temporal difference")
TRACES = later("Traces (Sutton & Barto, ch. 12)")
MODELS = later("Learned models (Sutton & Barto, ch. 8)")
