"""Methods that learn a policy's own parameters (Zhao, chapters 9 and 10)."""
