"""Three hours with one of most things that the console shows."""

import json

import numpy as np

from tests.stream.traffic.interference import spoofed
from tests.traffic import LAT, LON, METRES, START, sail, together
from wakeline.base.seamanship import NavStatus
from wakeline.producers.formats.nmea.encode import to_nmea
from wakeline.stream.log.mmsi import BEACON_ACTIVE

QUIET, MEETING, MET, DRIFTER, SPEEDER, CALLER = range(219_800_001, 219_800_007)
BEACON = 972_000_001
_BOX = [
    [LON + east, LAT + north] for east, north in ((0.05, 0.38), (0.2, 0.38), (0.2, 0.42), (0.05, 0.42), (0.05, 0.38))
]
ZONES = {
    "type": "Feature",
    "properties": {"name": "Whales <b>", "max_speed": 8},
    "geometry": {"type": "Polygon", "coordinates": [_BOX]},
}


def _messages():
    quiet = sail(QUIET, [(180, 11, 90)], lat=LAT - 0.3, start=START + 7, name="QUIET LADY")
    quiet["imo"], quiet["call_sign"] = 9074729, "OXAB2"
    legs = [(60, 4, 90), (10, (4, 12), 90), (110, 12, 90)]
    meeting = sail(MEETING, legs, lat=LAT - 0.6, name="ANNA", every=20)
    met = sail(MET, [(60, 4, 90), (120, 10, 70)], lat=LAT - 0.6 - 70 / METRES, name="BERTA", every=10)[1::17]
    drifter = sail(DRIFTER, [(30, 12, 90), (5, (12, 2), 90), (40, 2, 160), (100, 14, 90)], lat=LAT - 0.15, name="DORA")
    drifter["heading"] = 90
    speeder = sail(SPEEDER, [(90, 14, 90)], lat=LAT + 0.4, name="SPEEDY")
    legs = [(10, 6, 270), (6, (6, 0), 270), (120, 0, 270), (5, (0, 6), 90), (30, 6, 90)]
    caller = sail(CALLER, legs, lat=55.095, lon=14.722, name="CALLER", every=60, ship_type=37, length=20)
    caller["status"][caller["sog"] == 0] = NavStatus.MOORED
    beacon = sail(BEACON, [(30, 1, 45)], lat=LAT - 0.45, start=START + 9000, every=60, ship_type=0, length=0)
    beacon["status"], beacon["name"] = BEACON_ACTIVE, ""
    jammed = [sail(219_800_100 + n, [(70, 10, 90)], lon=LON + 0.03 * n, lat=LAT + 0.1, every=20) for n in range(5)]
    return together(quiet, meeting, met, drifter, speeder, caller, beacon, *spoofed(jammed, north=0.3))


MESSAGES = _messages()


def last_of(mmsi):
    return MESSAGES[np.flatnonzero(MESSAGES["mmsi"] == mmsi)[-1]]


def write(folder):
    (folder / "zones.json").write_text(json.dumps(ZONES))
    (folder / "scene.nmea").write_text("".join(to_nmea(MESSAGES)))
