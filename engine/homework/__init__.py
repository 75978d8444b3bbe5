"""Checking a student's table of values or policy against the exact answer."""
