"""Methods whose values are a function of weights (Zhao, chapter 8)."""

from engine.language import later

GROUP = later("Networks and policy methods")
