"""The application, which puts the window and the features together."""
