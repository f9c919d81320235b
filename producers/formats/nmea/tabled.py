"""NMEA in a column of a table. The column that is named as the time beats any other number on the line."""

import io
import re
from collections.abc import Iterator

from wakeline.base.toolkit.arrays import Table
from wakeline.producers.formats.archives import cells, delimited, matching, vocabulary
from wakeline.producers.formats.archives.containers import Member
from wakeline.producers.formats.archives.sheets import Sheet
from wakeline.producers.formats.archives.time_columns import TimeReader, find_time, time_like
from wakeline.producers.formats.format import Format
from wakeline.producers.formats.nmea.decoder import NmeaDecoder
from wakeline.producers.formats.nmea.logs import SENTENCE_START, may_have_sentences
from wakeline.producers.messages import Tally
from wakeline.producers.reading import ReadOptions

_SENTENCE = re.compile(rb"(?:\\[^\\\r\n]{1,200}\\)*[!$][A-Z]{5},[^*\r\n!]{0,250}\*[0-9A-Fa-f]{2}")


def _packed(lines: bytes) -> bytes:
    """Sentences in hexadecimal, since their commas are not always quoted."""
    return _SENTENCE.sub(lambda found: b"<nmea:%s>" % found[0].hex().encode(), lines)


def _unpacked(cell: str | None) -> bytes:
    return b"\n".join(map(bytes.fromhex, re.findall(r"<nmea:((?:[0-9a-f]{2})+)>", cell or ""))) or b"?"


def _layout(member: Member, head: bytes, options: ReadOptions) -> tuple[Sheet, dict[str, int]] | None:
    first = SENTENCE_START.search(head)
    above = head[: max(head.rfind(end, 0, first.start()) for end in (b"\n", b"\r")) + 1] if first else b""

    def merit(names: list[str]) -> int:
        timed = time_like(names) or "time" in matching.match_columns(names, vocabulary.COLUMNS, options.columns)
        return len(names) if timed and len(names) > 1 else 0

    if not (header := delimited.find_header(above, merit)):
        return None
    sheet = delimited.sheet_of(member, head, header, _packed)
    holders = [at for at in range(len(header.names)) if "<nmea:" in "".join(filter(None, sheet.sample(at).to_pylist()))]
    places = matching.match_columns(header.names, vocabulary.COLUMNS, options.columns)
    times: dict[str, int] = {key: places[key] for key in ("time", "date") if key in places}
    times = times if times.keys() & options.columns.keys() else find_time(sheet)
    receiver = {"receiver": places["receiver"]} if "receiver" in places else {}
    return (sheet, times | receiver | {"nmea": holders[0]}) if times and holders else None


def _recognises(head: bytes, options: ReadOptions) -> object:
    return may_have_sentences(head) and _layout(Member("", lambda: io.BytesIO(head), True), head, options)


def _read(member: Member, head: bytes, options: ReadOptions, tally: Tally) -> Iterator[Table]:
    layout = _layout(member, head, options)
    assert layout, "the format was recognised by its layout"
    clock, decoder = TimeReader(*layout, options, tally), NmeaDecoder(member.name, tally)
    for columns in layout[0].blocks(layout[1], tally):
        texts = list(map(_unpacked, columns["nmea"].to_pylist()))
        receivers = cells.as_text(columns["receiver"]).to_pylist() if "receiver" in columns else [""] * len(texts)
        yield decoder.decode_at(clock.times(columns), receivers, texts)
    decoder.close()


FORMAT = Format(_recognises, _read)
