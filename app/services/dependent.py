"""Runs a command that ends when its standard input does, and so with the process that started it."""

import os
import signal
import threading

from wakeline.cli.main import main


def _end_with_parent() -> None:
    os.read(0, 1)
    signal.raise_signal(signal.SIGTERM)


if __name__ == "__main__":
    threading.Thread(target=_end_with_parent, daemon=True).start()
    main()
