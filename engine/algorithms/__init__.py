"""The algorithms: one method or close family a file, listed in `catalogue`."""
