"""Figures: the grid, charts and animations, as files or on the clipboard."""
