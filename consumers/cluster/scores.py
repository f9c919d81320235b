"""The JSON on `wakeline.scores`."""

import json
from collections.abc import Iterator
from typing import Any

import numpy as np

from wakeline.base.text import name_text
from wakeline.base.toolkit.arrays import Table
from wakeline.base.writing import TRUTH, WHOLE, json_array
from wakeline.consumers import fields
from wakeline.stream.core.state import DOUBTS
from wakeline.stream.output import STEP, Output, Rival

VERSION = 1
_ROWS_PER_RECORD = 1000
_DIGITS = {"lat": 6, "lon": 6, "sog": 1, "cog": 1, "heading": 0, "dbn_bits": 2, "score": 2}
_EXACT = {"ship_type": WHOLE, "length": WHOLE, "outside": TRUTH, "sighting": TRUTH}
_encode = json.JSONEncoder(separators=(",", ":"), allow_nan=False, check_circular=False).encode


def _arrays(columns: fields.Fields) -> dict[str, bytes]:
    return {name: json_array(column) for name, column in columns.items()}


def _steps(steps: Table) -> dict[str, bytes]:
    names = dict(zip(steps["mmsi"].tolist(), steps["name"].tolist(), strict=True))
    return {
        **_arrays(fields.styled(steps, mmsi=WHOLE, track=WHOLE)),
        "time": _encode(steps["time"].tolist()).encode(),
        **_arrays(fields.styled(steps, **_EXACT, **_DIGITS)),
        "names": _encode({mmsi: name_text(name) for mmsi, name in names.items() if name}).encode(),
    }


def _segments(segments: Table) -> dict[str, bytes]:
    return _arrays(fields.segment_fields(segments))


def _rivals(rivals: Table) -> dict[str, bytes]:
    return {
        **_arrays(fields.styled(rivals, mmsi=WHOLE, track=WHOLE, lat=8, lon=8, sog=1, cog=1)),
        "time": _encode(rivals["time"].tolist()).encode(),
        "doubt": _encode([DOUBTS[doubt] for doubt in rivals["doubt"].tolist()]).encode(),
    }


def score_records(output: Output, model_id: str | None) -> Iterator[tuple[int | None, bytes]]:
    """Each record's MMSI, if it has just one, and its value.

    All but tracks go in columns, since they are many and Kafka's clients pay for each record.
    """
    common = {"version": VERSION, "model": model_id}
    for name, columns in (("steps", _steps), ("segments", _segments), ("rivals", _rivals)):
        table = getattr(output, name)
        head = _encode({"record": name, **common}).encode().removesuffix(b"}")
        for start in range(0, len(table), _ROWS_PER_RECORD):
            members = columns(table[start : start + _ROWS_PER_RECORD]).items()
            yield None, b",".join([head, *(b'"%b":%b' % (key.encode(), value) for key, value in members)]) + b"}"
    for track in fields.records(fields.track_columns(output.tracks)) if len(output.tracks) else ():
        yield track["mmsi"], _encode({"record": "track", **common, **track}).encode()


def read_steps(record: dict[str, Any]) -> Table:
    steps = np.zeros(len(record["mmsi"]), STEP)
    for name in ("mmsi", "track", "time", *_EXACT, *_DIGITS):
        steps[name] = np.array(record[name], STEP[name])
    steps["name"] = [record["names"].get(str(mmsi), "").encode() for mmsi in record["mmsi"]]
    return steps


def read_rivals(record: dict[str, Any]) -> Table:
    rivals = Rival.table(len(record["mmsi"]))
    for name in ("mmsi", "track", "time", "lat", "lon", "sog", "cog"):
        rivals[name] = np.array(record[name], Rival.dtype[name])
    rivals["doubt"] = list(map(DOUBTS.index, record["doubt"]))
    return rivals
