"""Methods that know the model, and sweep over its states (Zhao, chapter 4)."""

from engine.language import later

GROUP = later("Ch. 2–4 · Dynamic programming")
