"""Four hours around an oil slick, with a ship that was heard there and one that was silent there."""

from contextlib import contextmanager

import numpy as np

from tests.stream.scenes import changed, riding, voyage
from tests.stream.traffic.signals import EAST, PASSAGE, WEST, anchorages, without
from tests.traffic import LAT, LON, METRES, START, log_of, sail, together
from wakeline.base.text import iso_time
from wakeline.recorded import temporary_records

SUSPECT = int(PASSAGE["mmsi"][0])
HEARD, FAR, TANKER, LAUNCH, OTHER_TANKER = range(219_810_001, 219_810_006)
SLICK = PASSAGE[90]
MOMENT = float(SLICK["time"])
SPOT = {"lat": float(SLICK["lat"]), "lon": float(SLICK["lon"])}


def _messages():
    suspect = changed(without(PASSAGE, 30, 150), name="SUSPECT <b>")
    heard = sail(HEARD, [(240, 10, 0)], lat=LAT - 0.3, lon=SPOT["lon"], name="HONEST", every=60)
    far = without(sail(FAR, [(240, 12, 90)], lat=LAT + 0.5, name="FAR AWAY", every=60), 30, 100)
    tanker = changed(voyage(riding(240, mmsi=TANKER)), name="MOTHER", ship_type=80)
    tanker["lat"] -= 0.6
    other = changed(tanker, mmsi=OTHER_TANKER, name="AUNT", lat=tanker["lat"] - 0.02)
    launch = changed(together(tanker[50:100], other[120:170]), mmsi=LAUNCH, name="=LAUNCH", ship_type=60, length=15)
    launch["lat"] += 40 / METRES
    return together(suspect, heard, far, tanker, other, launch, anchorages(*WEST, *EAST))


MESSAGES = _messages()


def fix_of(mmsi, moment=MOMENT):
    own = MESSAGES[MESSAGES["mmsi"] == mmsi]
    return own[np.abs(own["time"] - moment).argmin()]


# HONEST, the suspect in her silence, a dark one among ships that are heard, and a dark one far from any.
DETECTED = [
    (fix_of(HEARD)["lat"] + 80 / METRES, fix_of(HEARD)["lon"]),
    (SPOT["lat"] - 150 / METRES, SPOT["lon"]),
    (LAT + 0.04, LON + 0.2),
    (LAT + 1.5, LON + 3),
]
DETECTIONS = "time,lat,lon\n" + "".join(f"{iso_time(MOMENT)},{lat:.5f},{lon:.5f}\n" for lat, lon in DETECTED)
_CORNERS = [[LON + east, LAT + north] for east, north in ((-0.1, -0.605), (0.1, -0.605), (0.1, -0.5), (-0.1, -0.5))]
FOOTPRINT = {"type": "Polygon", "coordinates": [[*_CORNERS[:1], *_CORNERS[1:], _CORNERS[0]]]}
HOUR = {"since": iso_time(START + 3600), "until": iso_time(START + 7200)}


@contextmanager
def stored(*vessels, batches=1):
    with temporary_records() as records:
        for batch in np.array_split(log_of(together(*vessels)), batches):
            records.tracks.gather(batch)
            records.tracks.store()
        yield records.tracks
