"""Compiles the hot loops ahead of their first use: `python -m wakeline.warm`."""

import pyarrow as pa

from wakeline.base.writing import iso_times
from wakeline.producers.formats.archives import cells
from wakeline.producers.formats.json_lines import JsonLines
from wakeline.producers.formats.nmea.decoder import NmeaDecoder
from wakeline.producers.formats.timetext import DAY_FIRST
from wakeline.producers.messages import Chunk, Tally, blank_messages
from wakeline.producers.sequencing.sequencer import Sequencer
from wakeline.stream.engine import warm_up

if __name__ == "__main__":
    NmeaDecoder("", Tally()).decode(b"\n")
    cells.times(pa.array(["2024-03-04 10:00"]), DAY_FIRST)
    messages = blank_messages(1)
    messages[["mmsi", "time", "lat", "lon"]] = 1, 1e9, 1, 1
    Sequencer(Tally()).push(Chunk("", messages))
    JsonLines().of(messages)
    iso_times(messages["time"])
    warm_up()
