"""Guided lessons: their pages, their file, and the shipped course."""
