"""What a broker has kept from before the subscription, which may be of any age."""

import numpy as np

from wakeline.base.toolkit.arrays import Table, joined, take
from wakeline.producers.live.decoding import LiveDecoder
from wakeline.producers.messages import MESSAGE, MessageKind, Tally
from wakeline.producers.reading import ReadOptions

_FRESH_S = 600.0


def decode_retained(feed: str, lines: bytes, arrival: float, options: ReadOptions, tally: Tally) -> Table:
    """Particulars still hold. A report counts only if its own time says that it is fresh."""
    decoder = LiveDecoder(feed, options, tally)  # of its own, lest an old time or fragment be joined to a live line
    messages = joined([decoder.decode(lines, np.nan), decoder.flush(np.nan)], MESSAGE)
    decoder.close()
    particulars = (messages["kind"] == MessageKind.STATIC) & ~messages["no_fix"]
    messages["time"][particulars] = arrival
    fresh = np.abs(messages["time"] - arrival) <= _FRESH_S
    tally.dropped["retained"] += int(np.count_nonzero(~fresh & ~messages["no_fix"]))  # those are counted already
    return take(messages, fresh)
