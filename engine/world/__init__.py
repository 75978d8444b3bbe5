"""What is painted: the world, its rules, and edits as pure functions."""
