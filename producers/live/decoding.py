"""What a live feed's senders give, in pieces and in either format, as checked messages."""

import re

import numpy as np

from wakeline.base.errors import WakelineError
from wakeline.base.toolkit.arrays import Table, joined, take
from wakeline.producers.formats.dates import DOUBTFUL_DATE, settle_date_order
from wakeline.producers.formats.json_messages import JsonDecoder
from wakeline.producers.formats.lines import LineBuffer
from wakeline.producers.formats.nmea.decoder import NmeaDecoder
from wakeline.producers.formats.nmea.logs import SENTENCE_START
from wakeline.producers.formats.timetext import DATE_ORDERS, DateOrder
from wakeline.producers.live.line_sorter import LineSorter
from wakeline.producers.messages import MESSAGE, UNNAMED_RECEIVERS, Tally
from wakeline.producers.reading import ReadOptions

MAX_SENDERS = 1024
_WHOLE_DATAGRAM = re.compile(rb"(\*[0-9A-Fa-f]{2}(,[\w,.+-]*\d{10}[\d.]*)?|\}[\s\]]*)\s*$")


def _first_sentence(lines: bytes) -> bytes:
    if not (found := SENTENCE_START.search(lines)):
        return b""
    return lines[lines.rfind(b"\n", 0, found.start()) + 1 : found.start() + 200].partition(b"\n")[0]


class LiveDecoder:
    """Each line or record is counted as read, and then as dropped, as part of another's message, or is given."""

    def __init__(self, feed: str, options: ReadOptions, tally: Tally, datagrams: bool = False) -> None:
        self._feed, self._tally, self._datagrams = feed, tally, datagrams
        self._date_order = DATE_ORDERS.get(options.date_order or "")
        self._json, self._nmea = JsonDecoder(feed, options, tally), NmeaDecoder(feed, tally)
        self._senders: dict[int, tuple[LineBuffer, LineSorter]] = {}  # the one heard longest ago is first

    def _with_readable_dates(self, lines: bytes, arrival: float) -> bytes:
        if self._date_order is None and DOUBTFUL_DATE.search(first := _first_sentence(lines)):
            try:
                self._date_order = settle_date_order([first], self._feed, self._tally, arrival)
            except WakelineError as error:
                self._tally.warn(str(error))
                kept = [line for line in lines.splitlines() if not DOUBTFUL_DATE.search(line)]
                self._tally.drop(self._feed, "doubtful date", len(lines.splitlines()) - len(kept))
                return b"\n".join(kept)
        self._nmea.use_date_order(DateOrder.DAY_FIRST if self._date_order is None else self._date_order)
        return lines

    def _messages(self, texts: list[bytes], lines: bytes, arrival: float, sender: int) -> Table:
        tables = []
        if texts:
            tables.append(messages := self._json.decode(*texts, arrival=arrival))
            messages["receiver"][messages["receiver"] == 0] = sender % UNNAMED_RECEIVERS
        if lines:
            tables.append(self._nmea.decode(self._with_readable_dates(lines, arrival), arrival, sender))
        messages = joined(tables, MESSAGE)
        return take(messages, np.argsort(messages["time"], kind="stable")) if texts and lines else messages

    def _dismiss(self, sender: int, arrival: float) -> Table:
        buffer, sorter = self._senders.pop(sender)
        texts, lines = sorter.sort(buffer.flush())
        return self._messages(texts + sorter.flush(), lines, arrival, sender)

    def decode(self, data: bytes, arrival: float, sender: int = 0) -> Table:
        """A message without a time gets `arrival`."""
        known = self._senders.pop(sender, None)
        buffer, sorter = self._senders[sender] = known or (LineBuffer(self._feed, self._tally), LineSorter())
        lines = buffer.push(data)
        if self._datagrams and _WHOLE_DATAGRAM.search(buffer.rest[-100:]):
            lines += buffer.flush()
        messages = self._messages(*sorter.sort(lines), arrival, sender)
        if len(self._senders) > MAX_SENDERS:
            return joined([self._dismiss(next(iter(self._senders)), arrival), messages], MESSAGE)
        return messages

    def flush(self, arrival: float) -> Table:
        """The connection has ended, and every unfinished line with it."""
        return joined([self._dismiss(sender, arrival) for sender in list(self._senders)], MESSAGE)

    def close(self) -> None:
        self._json.close()
        self._nmea.close()
