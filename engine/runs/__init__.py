"""Running an algorithm: stepping, history, curves, snapshots and comparisons."""
