"""Cuts a stream of bytes at line ends, in bounded memory."""

from collections.abc import Iterator
from typing import IO

from wakeline.base.errors import WakelineError
from wakeline.producers.messages import Tally

BLOCK_BYTES = 1 << 22
MAX_UNBROKEN_BYTES = 1 << 20
_GIVE_UP_BYTES = 1 << 26


class LineBuffer:
    """Holds the start of a line until its end comes. An endless line is thrown away."""

    def __init__(self, source: str, tally: Tally) -> None:
        self._source, self._tally = source, tally
        self._rest = bytearray()
        self.skipped = 0

    def push(self, data: bytes) -> bytes:
        cut = max(newline := data.rfind(b"\n"), data.rfind(b"\r", newline + 1)) + 1
        lines = b""
        if cut:
            lines, self.skipped = b"".join((self._rest, memoryview(data)[:cut])), 0
            self._rest.clear()
        self._rest += data[cut:]
        if len(self._rest) > MAX_UNBROKEN_BYTES:
            self._tally.drop(self._source, "line too long", not self.skipped)
            self.skipped += len(self._rest)
            self._rest.clear()
        return lines

    @property
    def rest(self) -> bytes:
        return bytes(self._rest)

    def flush(self) -> bytes:
        return self.push(b"\n") if self._rest else b""


def line_blocks(stream: IO[bytes], source: str, tally: Tally) -> Iterator[bytes]:
    buffer = LineBuffer(source, tally)
    while data := stream.read(BLOCK_BYTES):
        if lines := buffer.push(data):
            yield lines
        if buffer.skipped > _GIVE_UP_BYTES:
            raise WakelineError(f"{source} has a line of more than {_GIVE_UP_BYTES >> 20} MB, so it is not AIS data")
    if lines := buffer.flush():
        yield lines
