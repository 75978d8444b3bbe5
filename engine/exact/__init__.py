"""Exact answers: the yardstick for every algorithm."""
