"""Curves on screen, and their axes."""
