"""Runs held against each other: side by side on one seed, or averaged over many. docs/comparing.md describes them."""
