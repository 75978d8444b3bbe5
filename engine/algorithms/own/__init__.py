"""The user's own code as an algorithm: an update rule that we run, or a recording that we play."""

from engine.language import later

GROUP = later("Your own code")
