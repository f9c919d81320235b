"""Where the picture tops out: live entries in, encoded batches for twelve partitions out, on one core."""

import time

import numpy as np

from benchmarks.bench import Bench
from wakeline.producers.feed_status import FeedStatus
from wakeline.producers.messages import Tally
from wakeline.producers.sequencing.entries import Entry, Numbered, decode_entries
from wakeline.producers.sequencing.pictures import Pictures
from wakeline.services.picture_stage import warm_up_picture
from wakeline.stream.log.partitions import rows_by_partition
from wakeline.stream.log.wire import numbered_batches

_SECONDS, _CHUNKS, _INTERVAL_S, _PARTITIONS = 60, 20, 20, 12


def _follow(bench: Bench, vessels: int, ingests: int) -> None:
    count = vessels * _SECONDS // _INTERVAL_S
    chunks = np.split(bench.fleet(vessels, np.arange(count) * _SECONDS / count, 1.7e9), _SECONDS * _CHUNKS)
    records = [
        Numbered(ingest, number, Entry("feed", chunk, live=True, arrival=chunk["time"][-1], ingest=ingest)).encode()
        for number, chunk in enumerate(chunks)
        for ingest in range(1, ingests + 1)
    ]
    pictures, began = Pictures(Tally(), FeedStatus()), time.process_time()
    for numbered in (each for record in records for each in decode_entries(record)):
        log, numbers = pictures.take(numbered, numbered.entry.arrival)
        for rows in rows_by_partition(log, _PARTITIONS):
            for batch in numbered_batches(log, numbers, rows, _PARTITIONS, 0):
                batch.encode()
    followed, state = time.process_time(), pictures.freeze()()
    stored = time.process_time()
    Pictures(Tally(), FeedStatus(), state)
    print(
        f"  {vessels:,} vessels through {ingests} ingests, {count // _SECONDS:,} reports a second in each: "
        f"{(followed - began) / _SECONDS:.0%} of a core; {len(state) / 1e6:.1f} MB stored in "
        f"{stored - followed:.2f} s, and restored in {time.process_time() - stored:.2f} s"
    )


def measure(bench: Bench) -> None:
    warm_up_picture()
    for vessels, ingests in ((6000, 2), (100_000, 1), (100_000, 2), (400_000, 1)):
        _follow(bench, vessels, ingests)
