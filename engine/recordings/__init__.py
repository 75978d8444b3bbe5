"""Recording the user's own loop, and finding its first wrong step. docs/own-code.md gives the rules."""
