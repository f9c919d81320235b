"""Two ships' reports, to be written in each format and read back."""

import io
from datetime import UTC, datetime

import pandas as pd
import pytest
import shapely

from tests import traffic
from wakeline.producers.formats.nmea.encode import to_nmea
from wakeline.stream.log.records import RowKind

MIDNIGHT = traffic.START + 14 * 3600  # at the end of 4 March 2024
SHIPS = traffic.together(
    traffic.sail(219000001, [(8, 8.4, 45)], start=MIDNIGHT - 240),
    traffic.sail(219000002, [(8, 14.2, 200)], start=MIDNIGHT - 240),
)
FRAME = pd.DataFrame({field: SHIPS[field] for field in ("mmsi", "time", "lat", "lon", "sog", "cog")})
FRAME = FRAME.astype({"sog": float, "cog": float}).round({"sog": 1})
BARE = [line.rpartition("\\")[2].strip() for line in to_nmea(SHIPS) if ",1,1,,A,1" in line]


def clock(spelling="%Y-%m-%d %H:%M:%S", hours=0):
    return [datetime.fromtimestamp(time + hours * 3600, UTC).strftime(spelling) for time in FRAME["time"]]


def changed(without="", **columns):
    return FRAME.drop(columns=without.split()).assign(**columns)


def csv(without="", **columns):
    return changed(without, **columns).to_csv(index=False)


def parquet(without="", **columns):
    changed(without, **columns).to_parquet(packed := io.BytesIO())
    return packed.getvalue()


def assert_right(messages, fields=tuple(FRAME)):
    found = messages[messages["kind"] == RowKind.POSITION]
    for field in fields:
        assert found[field].tolist() == pytest.approx(FRAME[field].tolist(), abs=0.01 if "og" in field else 1e-5, rel=0)


RECORDS = FRAME.to_dict("records")
POINTS = shapely.points(FRAME["lon"], FRAME["lat"])
FEATURES = [
    {
        "type": "Feature",
        "mmsi": row["mmsi"],
        "geometry": {"type": "Point", "coordinates": [row["lon"], row["lat"]]},
        "properties": {"sog": row["sog"], "cog": row["cog"], "timestamp": 7, "timestampExternal": row["time"] * 1000},
    }
    for row in RECORDS
]
