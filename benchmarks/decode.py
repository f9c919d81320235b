"""NMEA bytes to checked messages, beside the peers. aiscat is under the GPL, so it is measured but never required."""

import gzip
from contextlib import suppress

import pyais

from benchmarks.bench import Bench, fastest
from wakeline.producers.formats.nmea.decoder import NmeaDecoder
from wakeline.producers.messages import Tally


def measure(bench: Bench) -> None:
    import aiscat

    text = gzip.decompress((bench.data / "nmea" / "world-untimed.nmea.gz").read_bytes())
    lines = text.splitlines()

    def with_aiscat() -> None:
        decoder = aiscat.Decoder()
        for start in range(0, len(text), 1 << 16):
            decoder.feed(text[start : start + (1 << 16)])
            while decoder.next() is not None:
                pass

    def with_pyais() -> None:
        for message in pyais.IterMessages(lines):
            with suppress(Exception):
                message.decode()

    ways = {"wakeline": lambda: NmeaDecoder("", Tally()).decode(text), "aiscat": with_aiscat, "pyais": with_pyais}
    rates = {name: len(lines) / fastest(way, 5) for name, way in ways.items()}
    print("  " + ", ".join(f"{name} {rate:,.0f}" for name, rate in rates.items()), "lines a second")
    print(f"  {rates['wakeline'] / rates['aiscat']:.1f} times aiscat")
