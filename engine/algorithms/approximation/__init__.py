"""Methods whose values are a function of weights (Zhao, chapter 8)."""

from engine.language import later

GROUP = later("Ch. 8 · Value function approximation")
POLICIES = later("Ch. 9, 10 · Policy gradients and actor-critic")
