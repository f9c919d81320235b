"""Who is there without AIS."""

from collections import Counter

import jsonschema
import numpy as np
import pytest

from tests.consumers.questions.scene import (
    DETECTED,
    DETECTIONS,
    FOOTPRINT,
    HEARD,
    MESSAGES,
    MOMENT,
    SUSPECT,
    TANKER,
    stored,
)
from tests.stream.scenes import A, B, feature
from tests.traffic import LAT, LON, METRES, START, sail
from wakeline.base.errors import WakelineError
from wakeline.base.text import iso_time
from wakeline.consumers.questions.areas import Area
from wakeline.consumers.questions.detection_alerts import detection_alerts
from wakeline.consumers.questions.detections import match_detections
from wakeline.producers.detections import read_detections
from wakeline.stream.alerts.schema import SCHEMA
from wakeline.stream.behaviours.detected import DETECTION
from wakeline.stream.policy import Policy
from wakeline.stream.routines.reading import Routines
from wakeline.stream.watch_list import Entry, WatchList


def detected(fixes, north_m=0, length=np.nan):
    rows = [(fix["time"], fix["lat"] + north_m / METRES, fix["lon"], length, np.nan) for fix in fixes]
    return np.array(rows, DETECTION)


def matches(tracks, *tables):
    return [row["mmsi"] for row in match_detections(tracks, np.concatenate(tables)).rows]


def test_the_dark_one_raises_an_alert_only_where_reception_is_good_and_so_does_a_ship_that_is_not_there():
    with stored(MESSAGES) as tracks:
        found = match_detections(tracks, read_detections(DETECTIONS.encode()), Area.of(FOOTPRINT))
    assert [(row["mmsi"], row["heard"], row["reception"]) for row in found.rows] == [
        *((HEARD, True, None), (SUSPECT, False, None), (None, None, "good"), (None, None, "poor"))
    ]
    alerts = detection_alerts(found, Policy(), excused := Counter())
    for alert in alerts:
        jsonschema.validate(alert, SCHEMA)
    assert [(alert["data"]["kind"], alert["data"]["mmsi"]) for alert in alerts[::2]] == [
        ("dark-vessel", 0),
        ("not-seen", TANKER),
    ]
    assert excused == {("dark-vessel", "poor-reception"): 1}
    assert not detection_alerts(found, Policy(muted=frozenset({"dark-vessel"}), exempt=frozenset({TANKER})), Counter())


@pytest.mark.parametrize(
    ("terms", "listed", "notes"),
    [
        ({}, (), ["dark-vessel", "not-seen"]),
        ({}, (Entry(mmsi=TANKER),), ["dark-vessel"]),
        ({"kinds": ["dark-vessel"]}, (), ["dark-vessel"]),
        ({"ship_types": ["tanker"]}, (), ["not-seen"]),
        ({"radius": "5 km"}, (), ["dark-vessel"]),
        ({"until": "2024-03-04"}, (), []),
    ],
)
def test_a_routine_makes_notes_of_the_detections_that_it_covers(terms, listed, notes):
    with stored(MESSAGES) as tracks:
        found = match_detections(tracks, read_detections(DETECTIONS.encode()), Area.of(FOOTPRINT))
    terms = {"name": "Oil field", "kinds": ["dark-vessel", "not-seen"], "radius": "100 km"} | terms
    routines = Routines.of([feature("Point", [LON + 0.2, LAT + 0.04], **terms)])
    alerts = detection_alerts(found, Policy(routines=routines, watch_list=WatchList(listed)), excused := Counter())
    for alert in alerts:
        jsonschema.validate(alert, SCHEMA)
    told = [alert["data"] for alert in alerts[::2] if alert["data"]["severity"] == "info"]
    assert [data["kind"] for data in told] == [kind for kind, excuse in excused if excuse == "routine"] == notes
    assert all((data["excused"], data["routine"]["name"]) == (["routine"], "Oil field") for data in told)


def test_a_platform_that_is_made_routine_in_the_console_warns_no_more(console):
    def dark_alerts(minutes_later):
        lat, lon = DETECTED[2]
        console.post("api/detections", json=[{"time": iso_time(MOMENT + 60 * minutes_later), "lat": lat, "lon": lon}])
        return console.get("api/alerts?kind=dark-vessel").json()

    (warning,) = dark_alerts(0)
    made = console.post("api/routines", json={"episode": warning["episode"]}).json()
    assert "mmsi" not in made["properties"]
    assert sorted(alert["severity"] for alert in dark_alerts(30)) == ["info", "warning"]
    assert console.get("api/routines").json()[0]["properties"]["excused"] == 1


@pytest.mark.parametrize("lon", [LON, 179.9])
def test_matches_are_one_to_one_and_not_merely_the_nearest(lon):
    one, other = (sail(mmsi, [(60, 12, 90)], lat=LAT + north / METRES, lon=lon) for mmsi, north in ((A, 0), (B, 200)))
    with stored(one, other) as tracks:
        assert matches(tracks, detected(one[35:36], 110), detected(one[35:36], 330)) == [A, B]
        assert matches(tracks, *(detected(one[35:36], north) for north in (0, 200, 60))) == [A, B, None]
        assert matches(tracks, detected(one[35:36], -1500)) == [None]


def test_a_length_tells_two_apart():
    ship, boat = sail(A, [(60, 12, 90)]), sail(B, [(60, 12, 90)], lat=LAT + 100 / METRES, length=20)
    with stored(ship, boat) as tracks:
        assert [matches(tracks, detected(ship[9:10], 50, length)) for length in (170, 25)] == [[A], [B]]


def test_a_radar_that_scans_again_and_again_raises_one_alert():
    ships = [sail(A + number, [(60, 12, 90)], lat=LAT + number / 100) for number in range(3)]
    scans = np.concatenate([detected(ship[20:80]) for ship in ships] + [detected(ships[0][20:80], -3000)])
    with stored(*ships) as tracks:
        found = match_detections(tracks, scans)
    assert [row["mmsi"] for row in found.rows] == [mmsi for mmsi in (A, A + 1, A + 2, None) for _ in range(60)]
    assert found.dark == [180]


def test_a_table_is_read_as_people_save_it():
    text = (
        "Scene 12\n\nDate;Time;Latitude;Longitude;Length (ft);Accuracy\n2024-03-04;10:00:00;54°51'N;15,5;100;\n;;;;;\n"
    )
    (row,) = read_detections(text.encode()).tolist()
    assert row == pytest.approx((START, 54.85, 15.5, 30.48, np.nan), nan_ok=True)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("when,north\n1,2\n", "needs a header with time, lat and lon"),
        ("time,lat,lon\n2024-03-04 10:00,54,15\n2024-03-04 10:00,95,15\n", "detection 2 has no latitude"),
        ("time,lat,lon\nnoon,54,15\n", "detection 1 has no time"),
        ("time,lat,lon,accuracy (NM)\n2024-03-04 10:00,54,15,1\n", "in metres"),
    ],
)
def test_a_table_that_cannot_be_answered_row_for_row_is_refused(text, words):
    with pytest.raises(WakelineError, match=words):
        read_detections(text.encode())
