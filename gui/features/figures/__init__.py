"""The figures in the Export menu."""
