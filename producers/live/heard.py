"""What a connection to a live source gives."""

from collections.abc import Callable, Generator
from typing import NamedTuple


class Heard(NamedTuple):
    data: bytes
    sender: int = 0
    arrival: float | None = None  # if that was before now, as with a record in a topic
    receipt: Callable[[], None] | None = None  # to be called, from any thread, once it is stored
    retained: bool = False  # whole lines of unknown age


class Busy(OSError):
    """The other side has asked to be left alone for a while."""

    def __init__(self, message: str, seconds: float) -> None:
        super().__init__(message)
        self.seconds = seconds


Link = Generator[Heard | None, None, None]
