class ModelError(Exception):
    """A model cannot be read or learned. The message is one line, written for the user."""


class TooLittleTraffic(ModelError):
    """There is not enough to learn from."""
