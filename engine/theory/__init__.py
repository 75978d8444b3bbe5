"""The theory, with a world's own numbers: the matrix form, contraction, and r → ar + b."""
