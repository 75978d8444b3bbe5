"""The main window, which the features plug into."""
