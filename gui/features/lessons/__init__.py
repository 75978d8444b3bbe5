"""Reading and making lessons, and the gallery of examples."""
