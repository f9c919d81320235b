class WakelineError(Exception):
    """A failure that the user can act on. The message is one line that names the cause."""
