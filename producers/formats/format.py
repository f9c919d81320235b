"""What an input format provides. Each has a line in `registry.py`."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Protocol

from wakeline.base.toolkit.arrays import Table
from wakeline.producers.formats.archives.containers import Member
from wakeline.producers.messages import Tally
from wakeline.producers.reading import ReadOptions


class Decoder(Protocol):
    def decode(self, lines: bytes, arrival: float | None = None, peer: int = 0) -> Table:
        """Checked messages from whole lines. One without a time gets `arrival`; `peer` tells senders apart."""

    def close(self) -> None: ...


@dataclass(frozen=True)
class Format:
    """Each function is given the first bytes of a file or of a live feed."""

    recognises: Callable[[bytes, ReadOptions], object]
    read: Callable[[Member, bytes, ReadOptions, Tally], Iterator[Table]]  # checked messages, in the file's order
    live_decoder: Callable[[str, bytes, ReadOptions, Tally], Decoder] | None = None  # given the feed's name
