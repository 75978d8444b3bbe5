"""The only code that knows of threads."""
