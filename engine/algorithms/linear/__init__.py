"""Values that are linear in features: v̂(s) = φ(s)ᵀw (Zhao, sections 8.2 and 8.3)."""
