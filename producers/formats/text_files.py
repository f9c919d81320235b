"""A file's text as UTF-8, which is what every reader takes."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import IO

import pyarrow as pa

from wakeline.base.errors import WakelineError
from wakeline.producers.formats.archives.containers import Member

HEAD_BYTES = 1 << 16


def head_of(member: Member) -> bytes:
    with member.open() as stream:
        return stream.read(HEAD_BYTES)


def opened_as_text(member: Member, encoding: str | None) -> tuple[Member, bytes]:
    """The file, and its first bytes."""

    @contextmanager
    def transcoded() -> Iterator[IO[bytes]]:
        try:
            with member.open() as stream:
                yield pa.transcoding_input_stream(pa.PythonFile(stream, "r"), encoding, "utf-8")
        except UnicodeError as error:
            raise WakelineError(f"{member.name} is not in {encoding}, which --encoding says: {error}") from error

    text = replace(member, open=transcoded) if encoding else member
    head = head_of(text)
    if head.startswith((b"\xff\xfe", b"\xfe\xff")) and head.count(0) > len(head) / 4:
        raise WakelineError(f"{member.name} is not UTF-8; if it is UTF-16, give --encoding utf-16")
    return text, head
