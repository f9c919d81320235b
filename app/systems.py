"""Where Wakeline runs."""

import sys

from wakeline.base.errors import WakelineError


def refuse_windows() -> None:
    """Its state folders need POSIX's locks. Without this, a minute of compiling would end in a traceback."""
    if sys.platform == "win32":
        raise WakelineError("Windows is not supported: run Wakeline under WSL 2 or in a Linux container")
