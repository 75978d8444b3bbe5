"""Limits that worlds and algorithms share."""

MAX_REWARD = 1e9
