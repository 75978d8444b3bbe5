"""The numbers behind a cell and behind an update."""
