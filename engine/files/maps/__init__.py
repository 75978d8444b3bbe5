"""Maps as people type, paste and code them. What cannot be read for certain is refused, with its line."""
