"""How a long-running command ends."""

import signal
import threading


def stop_on_signal() -> threading.Event:
    """The first Ctrl-C or SIGTERM asks for a clean stop; a second one ends the process."""
    stop = threading.Event()

    def ask(number: int, _: object) -> None:
        signal.signal(number, signal.SIG_DFL)
        # From a thread: the main one may be inside `stop.wait`, holding the lock that `set` needs.
        threading.Thread(target=stop.set).start()

    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, ask)
    return stop
