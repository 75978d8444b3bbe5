"""The user's own code in the window: recordings, with their first wrong step, and update rules."""
