import json

import numpy as np
import pytest

from wakeline.base.toolkit.arrays import joined
from wakeline.producers.formats.detection import read_path
from wakeline.producers.messages import MESSAGE, Tally
from wakeline.producers.reading import ReadOptions
from wakeline.stream.log.records import RowKind


def read(path):
    return joined(list(read_path(str(path), ReadOptions(), Tally())), MESSAGE)


def test_every_real_log_and_export_gives_timed_positions(shared_data):
    for path in [
        *(shared_data / "nmea").iterdir(),
        *(shared_data / "formats").iterdir(),
        *shared_data.glob("exports/*"),
    ]:
        messages = read(path)
        assert np.isfinite(messages["time"][messages["kind"] == RowKind.POSITION]).mean() > 0.9, path


def test_vessel_fields_agree_with_gpsd(shared_data):
    ours = read(shared_data / "conformance/gpsd/sample.aivdm")
    checked = 0
    for line in (shared_data / "conformance/gpsd/sample.aivdm.js.chk").read_text().splitlines():
        expected = json.loads(line)
        if expected["type"] not in (1, 2, 3, 5, 18, 19, 24, 27):
            continue
        own, checked = ours[ours["mmsi"] == expected["mmsi"]], checked + 1
        if "lat" in expected:
            fix = own[np.nanargmin(np.abs(own["lat"] - expected["lat"]))]
            tolerance = 0.051 if expected["type"] == 27 else 1e-6  # gpsd prints those to one decimal
            assert (fix["lat"], fix["lon"]) == pytest.approx((expected["lat"], expected["lon"]), abs=tolerance)
            for field, name in (("sog", "speed"), ("cog", "course"), ("heading", "heading")):
                value = expected.get(name, 511)
                assert fix[field] == pytest.approx(value if value < 360 else np.nan, abs=0.01, nan_ok=True)
        if "shipname" in expected:
            assert expected["shipname"].encode() in own["name"].tolist()
        if "to_bow" in expected:
            size = expected["to_bow"] + expected["to_stern"], expected["to_port"] + expected["to_starboard"]
            assert (expected["shiptype"], *size) in own[["ship_type", "length", "width"]].tolist()
    assert checked > 10
