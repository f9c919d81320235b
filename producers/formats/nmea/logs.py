"""NMEA in a log."""

import re
from collections.abc import Iterator

from wakeline.base.ahead import made_ahead
from wakeline.base.toolkit.arrays import Table
from wakeline.producers.formats.archives.containers import Member
from wakeline.producers.formats.dates import DOUBTFUL_DATE, settle_date_order
from wakeline.producers.formats.format import Format
from wakeline.producers.formats.lines import line_blocks
from wakeline.producers.formats.nmea.decoder import NmeaDecoder
from wakeline.producers.formats.timetext import DATE_ORDERS, DateOrder
from wakeline.producers.formats.zone_names import IN_A_LINE, NamedZoneReader
from wakeline.producers.messages import Tally
from wakeline.producers.reading import ReadOptions

SENTENCE_START = re.compile(rb"[!$]..VD[MO],")
_LINES_LOOKED_AT = 20
_TAGGED_TIME = re.compile(rb"[\\,]c:\d")
_AIS_SENTENCE = re.compile(rb'(?:^|\r)(?![ \t]*"?[\[{])(?![ \t]+")[^{\r\n]{0,400}?[!$]..VD[MO],', re.MULTILINE)


def may_have_sentences(head: bytes) -> bool:
    """A quick look, for a folder of many other files."""
    return b"VDM," in head or b"VDO," in head


def _has_named_zones(head: bytes) -> bool:
    """On its sentences' own lines, as a logger's banner dates nothing. A tag block's time needs no zone."""
    sentences = [line for line in head.splitlines() if SENTENCE_START.search(line)][:_LINES_LOOKED_AT]
    return any(IN_A_LINE.search(line) and not _TAGGED_TIME.search(line) for line in sentences)


def _read(member: Member, head: bytes, options: ReadOptions, tally: Tally) -> Iterator[Table]:
    order = DATE_ORDERS.get(options.date_order or "", DateOrder.DAY_FIRST)
    if not options.date_order and DOUBTFUL_DATE.search(head):
        with member.open() as stream:
            order = settle_date_order(line_blocks(stream, member.name, Tally()), member.name, tally)
    decoder = NmeaDecoder(member.name, tally, order)
    with member.open() as stream:
        blocks = line_blocks(stream, member.name, tally)
        if _has_named_zones(head):
            zones = NamedZoneReader(member.name, options.time_zone, tally)
            blocks = (zones.in_utc(block, order) for block in blocks)
        yield from made_ahead(map(decoder.decode, blocks))
    decoder.close()


FORMAT = Format(lambda head, _: may_have_sentences(head) and _AIS_SENTENCE.search(head), _read)
