"""Methods that average the returns of whole episodes (Zhao, chapter 5)."""

from engine.language import later

GROUP = later("Ch. 5 · Monte Carlo")
