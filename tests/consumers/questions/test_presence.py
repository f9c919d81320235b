"""Who was there."""

import numpy as np
import pytest

from tests.consumers.questions.scene import FAR, HEARD, MESSAGES, SPOT, SUSPECT, stored
from tests.stream.scenes import A, B, changed
from tests.traffic import LAT, LON, METRES, START, sail
from wakeline.base.errors import WakelineError
from wakeline.consumers.questions.areas import Area
from wakeline.consumers.questions.presence import presence
from wakeline.consumers.store import tracks as store


@pytest.fixture(params=[30, 700, 10**6], ids=["all filed", "some filed", "none filed"])
def filing(request, monkeypatch):
    monkeypatch.setattr(store, "_MOST_LOOSE", request.param)


def listed(tracks, lat, lon, minutes, radius_m=500):
    rows = presence(tracks, Area.around(lat, lon, radius_m), *(START + 60 * each for each in minutes))
    return [(row["mmsi"], row["heard"]) for row in rows]


def test_the_heard_come_first_and_then_those_that_were_silent_there(filing):
    with stored(MESSAGES, batches=20) as tracks:
        honest, suspect = presence(tracks, Area.around(*SPOT.values(), 500), None, None)
        assert (honest["mmsi"], honest["heard"], honest["since"][11:15]) == (HEARD, True, "11:4")
        assert (suspect["mmsi"], suspect["heard"], suspect["name"]) == (SUSPECT, False, "SUSPECT <b>")
        assert suspect["since"] < "2024-03-04T11:30" < suspect["until"] and 0.05 < suspect["chance"] < 1
        assert listed(tracks, *SPOT.values(), (0, 35)) == []
        assert listed(tracks, LAT + 0.5, LON + 0.37, (0, 240)) == [(FAR, False)]


@pytest.mark.parametrize("lon", [LON, 179.66, -180.0])
def test_a_ship_that_passes_between_two_fixes_at_the_hour_was_heard_there(filing, lon):
    ship = sail(A, [(120, 12, 90)], every=420, lon=lon)
    between = (ship["lon"][8] + (ship["lon"][9] - ship["lon"][8]) % 360 / 2 + 180) % 360 - 180
    with stored(ship, batches=60) as tracks:
        assert listed(tracks, LAT, between, (55, 65), 100) == [(A, True)]
        assert listed(tracks, LAT + 300 / METRES, between, (55, 65), 100) == []
        assert listed(tracks, LAT, between, (62, 70), 100) == []


def test_a_ship_is_reckoned_on_from_her_last_fix_and_back_from_her_first(filing):
    ship = sail(A, [(180, 12, 90)], every=60)
    with stored(ship[:60], changed(ship[120:], mmsi=B), batches=20) as tracks:
        assert sorted(listed(tracks, LAT, ship["lon"][90], (80, 100))) == [(A, False), (B, False)]
        assert listed(tracks, LAT + 0.3, ship["lon"][90], (80, 100)) == []


def test_one_with_time_to_spare_may_have_strayed_and_the_nearer_is_likelier():
    def silent(mmsi, knots, north_m):
        ship = sail(mmsi, [(10, 12, 90), (120, knots, 90), (10, 12, 90)], every=60, lat=LAT + north_m / METRES)
        return ship[np.r_[:10, 130:140]]

    with stored(silent(A, 8, 9000), silent(B, 8, 1000), silent(FAR, 12, 9000)) as tracks:
        assert listed(tracks, LAT, LON + 0.29, (0, 140)) == [(B, False), (A, False)]


def test_a_polygon_is_not_its_box():
    corners = [(0.1, -0.1), (0.5, -0.1), (0.5, 0.1), (0.49, 0.1), (0.49, -0.09), (0.1, -0.09), (0.1, -0.1)]
    area = Area.of({"type": "Polygon", "coordinates": [[[LON + east, LAT + north] for east, north in corners]]})
    with stored(sail(A, [(60, 12, 90)]), sail(B, [(120, 12, 90)], lat=LAT + 0.01)) as tracks:
        assert [row["mmsi"] for row in presence(tracks, area, START, START + 7200) if row["heard"]] == [B]


@pytest.mark.parametrize(
    "geojson",
    [
        "",
        "[]",
        '{"type": "Point", "coordinates": [1, 2]}',
        '{"type":"Polygon","coordinates":[[[0,0],[50,0],[9,9],[0,0]]]}',
    ],
)
def test_what_is_no_area_or_too_large_is_refused(geojson):
    with pytest.raises(WakelineError, match="an area"):
        Area.of(geojson)


def test_an_empty_store_lists_nobody():
    with stored(MESSAGES[:0]) as tracks:
        assert presence(tracks, Area.around(0, 0, 100), None, None) == []
