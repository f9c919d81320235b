"""How a long-running command ends."""

import signal
import threading
import time

_PATIENCE_S = 60.0


def stop_on_signal() -> threading.Event:
    """The first Ctrl-C or SIGTERM asks for a clean stop; a second one ends the process, as does a stop that hangs."""
    stop = threading.Event()

    def insist(number: int) -> None:
        stop.set()
        time.sleep(_PATIENCE_S)
        signal.raise_signal(number)

    def ask(number: int, _: object) -> None:
        signal.signal(number, signal.SIG_DFL)
        # From a thread: the main one may be inside `stop.wait`, holding the lock that `set` needs.
        threading.Thread(target=insist, args=(number,), daemon=True).start()

    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, ask)
    return stop
