"""Tells a file's format from its first bytes, and reads it."""

import logging
import os
import sys
import zlib
from collections.abc import Iterator
from pathlib import Path

from wakeline.base.errors import WakelineError
from wakeline.base.toolkit.arrays import Table
from wakeline.producers.formats.archives import parquet_files
from wakeline.producers.formats.archives.containers import Member, members, stream_members
from wakeline.producers.formats.nmea import logs
from wakeline.producers.formats.registry import FORMATS
from wakeline.producers.formats.text_files import head_of, opened_as_text
from wakeline.producers.messages import UNNAMED_RECEIVERS, Tally, informative
from wakeline.producers.reading import ReadOptions

logger = logging.getLogger(__name__)


def _read_member(member: Member, options: ReadOptions, tally: Tally) -> Iterator[Table]:
    if not (head := head_of(member)).startswith(parquet_files.MAGIC):
        member, head = opened_as_text(member, options.encoding)
    # A log may begin with hours of sentences that are not AIS.
    found = next((each for each in FORMATS if each.recognises(head, options)), logs.FORMAT)
    return found.read(member, head, options, tally)


def _nothing_usable(name: str, tally: Tally) -> str:
    if tally.cause and not tally.dropped["unused message type"]:
        return tally.cause
    if not tally.read.total():
        return f"{name} holds no data"
    if tally.dropped["not NMEA"] > tally.read.total() / 2:
        return f"{name} is not NMEA, JSON, or a table with known column names; for a table, give --column FIELD=NAME"
    return f"{name} holds no usable AIS: {tally}"


def read_path(path: str, options: ReadOptions, tally: Tally) -> Iterator[Table]:
    """The messages of a file, a folder or standard input (`-`), in the order in which they were written."""
    warned: set[str] = set()

    def on_damage(warning: str) -> None:
        if warning not in warned:
            warned.add(warning)
            tally.dropped["damaged file"] += 1
            logger.warning(warning)

    found = (
        stream_members(sys.stdin.buffer, "standard input", on_damage) if path == "-" else members(Path(path), on_damage)
    )
    usable, complaint = False, f"{path} holds no files"
    for member in found:
        own, count = Tally(), 0
        try:
            for messages in _read_member(member, options, own):
                count += len(informative(messages))
                messages["receiver"][messages["receiver"] == 0] = UNNAMED_RECEIVERS | zlib.crc32(
                    os.fsencode(member.name)
                )
                yield messages
        finally:
            tally.add_file(own)
        usable |= count > 0
        if not count:
            damaged = any(warning.startswith(f"{member.name} ") for warning in warned) and not own.read.total()
            complaint = f"{member.name} is too damaged to be read" if damaged else _nothing_usable(member.name, own)
            if not member.named:
                logger.warning("Skipped: %s", complaint)
    if not usable:
        raise WakelineError(complaint)
