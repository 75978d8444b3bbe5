"""The comparison window: grids side by side on one seed, and curves over many."""
