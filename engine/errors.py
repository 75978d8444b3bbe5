"""The two ways in which the engine stops early."""


class InputError(ValueError):
    """A file, setting or world that cannot be used. The message is one line, with the place and the cause."""


class Cancelled(Exception):
    """Raised by a caller's `checkpoint` function to abandon long work that is no longer wanted."""
