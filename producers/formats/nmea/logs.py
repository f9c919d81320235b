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
from wakeline.producers.messages import Tally
from wakeline.producers.reading import ReadOptions

SENTENCE_START = re.compile(rb"[!$]..VD[MO],")
_AIS_SENTENCE = re.compile(rb'(?:^|\r)(?![ \t]*"?[\[{])(?![ \t]+")[^{\r\n]{0,400}?[!$]..VD[MO],', re.MULTILINE)


def _read(member: Member, head: bytes, options: ReadOptions, tally: Tally) -> Iterator[Table]:
    order = DATE_ORDERS.get(options.date_order or "", DateOrder.DAY_FIRST)
    if not options.date_order and DOUBTFUL_DATE.search(head):
        with member.open() as stream:
            order = settle_date_order(line_blocks(stream, member.name, Tally()), member.name, tally)
    decoder = NmeaDecoder(member.name, tally, order)
    with member.open() as stream:
        yield from made_ahead(map(decoder.decode, line_blocks(stream, member.name, tally)))
    decoder.close()


FORMAT = Format(lambda head, _: _AIS_SENTENCE.search(head), _read)
