"""Tells a file's format from its first bytes, and reads it."""

import logging
import re
import sys
from collections.abc import Iterator
from pathlib import Path

from wakeline.producers.formats.archives.containers import Member, members, stream_members
from wakeline.producers.formats.json_messages import JsonDecoder
from wakeline.producers.formats.lines import BLOCK_BYTES, line_blocks
from wakeline.producers.formats.nmea.decoder import NmeaDecoder
from wakeline.producers.formats.timetext import DATE_ORDERS, DAY_FIRST, YEAR_LAST, settle_date_order
from wakeline.producers.messages import Tally
from wakeline.producers.reading import ReadOptions
from wakeline.stream.errors import WakelineError
from wakeline.stream.log.records import Table

logger = logging.getLogger(__name__)

_HEAD_BYTES = 1 << 16
AIS_SENTENCE = re.compile(rb'(?:^|\r)(?![ \t]*"?[\[{])(?![ \t]+")[^{\r\n]{0,400}?[!$]..VD[MO],', re.MULTILINE)
JSON_START = re.compile(rb'^(?:\xef\xbb\xbf)?[\s\[]{0,64}\{\s*"', re.MULTILINE)


def _read_nmea(member: Member, head: bytes, options: ReadOptions, tally: Tally) -> Iterator[Table]:
    order = DATE_ORDERS.get(options.date_order or "", DAY_FIRST)
    if not options.date_order and YEAR_LAST.search(head):
        with member.open() as stream:
            order = settle_date_order(line_blocks(stream, member.name, Tally()), member.name)
    decoder = NmeaDecoder(member.name, tally, order)
    with member.open() as stream:
        yield from map(decoder.decode, line_blocks(stream, member.name, tally))
    decoder.close()


def _read_json(member: Member, tally: Tally) -> Iterator[Table]:
    decoder = JsonDecoder(member.name, tally)
    with member.open() as stream:
        while block := stream.read(BLOCK_BYTES):
            yield decoder.decode(block)
    decoder.close()


def _read_member(member: Member, options: ReadOptions, tally: Tally) -> Iterator[Table]:
    with member.open() as stream:
        head = stream.read(_HEAD_BYTES)
    if head.startswith((b"\xff\xfe", b"\xfe\xff")) and head.count(0) > len(head) / 4:
        raise WakelineError(f"{member.name} is in UTF-16; save it as UTF-8")
    if not head.startswith(b"PAR1"):
        if AIS_SENTENCE.search(head):
            return _read_nmea(member, head, options, tally)
        if JSON_START.search(head):
            return _read_json(member, tally)
    from wakeline.producers.formats.archives import tables  # Arrow takes a moment to import

    if head.startswith(b"PAR1"):
        return tables.read_parquet(member, options, tally)
    if header := tables.find_header(head, options):
        return tables.read_csv(member, header, options, tally)
    return _read_nmea(member, head, options, tally)  # a log may begin with hours of other sentences


def _nothing_usable(name: str, tally: Tally) -> str:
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
                count += len(messages)
                yield messages
        finally:
            tally.read["files"] += own.read.total()
            tally.dropped.update(own.dropped)
        usable |= count > 0
        if not count:
            complaint = _nothing_usable(member.name, own)
            if not member.named:
                logger.warning("Skipped: %s", complaint)
    if not usable:
        raise WakelineError(complaint)
