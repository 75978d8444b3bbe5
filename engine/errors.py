"""The ways in which the engine stops early."""


class InputError(ValueError):
    """A file, setting or world that cannot be used. The message is one line, with the place and the cause."""


class CodeError(InputError):
    """A fault in the user's own code. Its place is there, whatever file was being read."""


class Cancelled(Exception):
    """Raised by a caller's `checkpoint` function to abandon long work that is no longer wanted."""
