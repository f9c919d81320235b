"""Coverage-guided fuzzing of the line parser: `python -m benchmarks.fuzz CORPUS -max_total_time=600`.

Compiled code shows the fuzzer no branches, so each input also runs through the same source as plain Python.
"""

import importlib
import os
import re
import sys
import tempfile
from functools import reduce
from operator import xor
from typing import Any

import atheris
import numpy as np

os.environ["NUMBA_BOUNDSCHECK"] = "1"
os.environ["NUMBA_CACHE_DIR"] = tempfile.mkdtemp()

_SUMMED = re.compile(rb"([!$\\])([^!$\\*\r\n]*)\*..")


def _interpreted_decoder() -> Any:
    """A second copy of the modules, in which the decorators do nothing and rows have their fields as attributes."""
    for name in [name for name in sys.modules if name.startswith("wakeline")]:
        del sys.modules[name]
    compiler: Any = importlib.import_module("wakeline.base.toolkit.compiled")
    compiler.kernel = compiler.compiled = compiler.pinned = lambda function: function
    with atheris.instrument_imports(include=["wakeline"]):
        scan: Any = importlib.import_module("wakeline.producers.formats.nmea.scan")
    blank = importlib.import_module("wakeline.producers.messages").MESSAGE
    hint = importlib.import_module("wakeline.producers.formats.nmea.payload").Hint.dtype
    raw = importlib.import_module("wakeline.stream.compiled").raw

    def decode(text: bytes) -> None:
        parts = [part.view(np.recarray) if part.dtype.names else part.astype(np.int64) for part in scan.new_scanner(0)]
        room = len(text) // scan.SHORTEST_SENTENCE + 1
        scan.scan(
            text,
            scan.Scanner(*parts),
            raw(np.zeros(room, blank)).view(np.recarray),
            np.zeros(room, hint).view(np.recarray),
        )

    return decode


def main() -> None:
    from wakeline.producers.formats.nmea.decoder import NmeaDecoder
    from wakeline.producers.messages import Tally

    NmeaDecoder("", Tally()).decode(b"\n")
    interpreted = _interpreted_decoder()

    def try_input(data: bytes) -> None:
        if len(data) % 4:  # mostly with the checksums mended, or little would get past them
            data = _SUMMED.sub(lambda found: b"%s%s*%02X" % (found[1], found[2], reduce(xor, found[2], 0)), data)
        NmeaDecoder("", Tally()).decode(data)
        try:
            with np.errstate(over="ignore"):
                interpreted(data)
        except OverflowError:  # Python's integers do not wrap as compiled ones do
            return

    atheris.Setup(sys.argv, try_input)
    atheris.Fuzz()


main()
