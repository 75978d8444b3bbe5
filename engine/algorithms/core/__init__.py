"""What the methods share: how they describe themselves, and the drivers that move, record and pause."""
