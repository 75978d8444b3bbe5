"""Worlds, their MDPs and the algorithms that solve them. No Qt: usable from a script."""
