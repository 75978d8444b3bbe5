"""The theory, made visible: one file a panel."""
