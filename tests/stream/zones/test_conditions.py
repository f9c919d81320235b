"""A zone's rules hold for some vessels, at some times, and perhaps everywhere."""

import json
import re
from pathlib import Path

import pytest
import shapely

from tests.stream.scenes import box, changed, geojson, rules, seconds
from tests.stream.waters import COAST, ship, told, zones_of
from tests.traffic import score
from wakeline.base.errors import WakelineError
from wakeline.stream.tracks.qualifying import is_daytime
from wakeline.stream.zones import Zones

DANISH = ship(-1, [(20, 12, 90)])  # 180 m, under way, from 10:00 UTC, half an hour after sunrise there
AREA = shapely.box(0, -1, 3, 1)


@pytest.mark.parametrize(
    ("name", "met", "unmet"),
    [
        ("min_length", [180, "150 m"], [181, "0.2 km"]),
        ("max_length", [180], [179]),
        ("flags", ["dk", ["SE", "DK"], "Sweden; Denmark", 219], ["SE, NO", [220]]),
        ("statuses", ["Under way", [0, 1], "moored, under_way"], ["at anchor", ["unknown"], 15]),
        (
            "hours",
            ["Day", "9-11", "22:00 - 10:30", [8, 12], "12-13 UTC+2", "0500-0600 UTC-5", "0-24"],
            ["night", "11-9"],
        ),
        ("within_shore", ["12 NM", 20_000], ["8 NM"]),
        ("under_way", [True, "yes"], [False, "no"]),
        ("towards", ["east", "NE", "south-east", 170, "010°"], ["west", 190]),
    ],
)
def test_each_condition(name, met, unmet):
    def is_told(value):
        land = shapely.box(20, -150, 150, 150)
        return bool(told("zone", DANISH, zones=zones_of(AREA, **{name: value}), land=land))

    assert [value for value in (*met, *unmet) if is_told(value)] == met


@pytest.mark.parametrize("limit", ["min_length", "max_length"])
def test_a_vessel_that_gives_no_length_meets_no_limit_on_it(limit):
    assert told("zone", changed(DANISH, length=0), zones=zones_of(AREA, **{limit: 100})) == []


@pytest.mark.parametrize(("mmsi", "is_told"), [(235000001, True), (740000001, False)])
def test_uk_is_britain_and_not_the_falklands(mmsi, is_told):
    assert bool(told("zone", changed(DANISH, mmsi=mmsi), zones=zones_of(AREA, flags="UK"))) == is_told


def test_a_line_is_crossed_one_way():
    gate = zones_of(shapely.LineString([(0, -9), (0, 9)]), alert="entry", towards="west", width=100)
    (alert,) = told("zone", ship(-3, [(20, 12, 90), (20, 12, 270)], every=120), zones=gate)
    assert alert["at"] > 1200 and alert["evidence"][-1]["seen"] == "towards west"


def test_the_example_in_the_manual():
    manual = (Path(__file__).parents[3] / "docs/zones.md").read_text()
    zones = Zones.parse(re.findall(r"```json(.*?)```", manual, re.DOTALL)[-1].encode())
    tanker = ship(-10, [(20, 3, 0)], ship_type=80, length=250)
    by_night = changed(tanker, time=tanker["time"] - 6 * 3600)
    (alert,) = told("zone", by_night, zones=zones, land=COAST)
    assert "is at 3.0 kn under the rule Slow tankers, where the minimum is 4 kn" in alert["summary"]
    assert told("zone", tanker, zones=zones, land=COAST) == told("zone", by_night, zones=zones) == []


def test_a_rule_for_everywhere_has_no_visits():
    output = score(DANISH, policy=rules({"properties": {"everywhere": True, "flags": "DK", "name": "Danes"}}))
    assert "comes under the rule Danes" in output.alerts[0]["data"]["summary"]
    assert "zone-visit" not in json.dumps(output.activities)


@pytest.mark.parametrize(
    ("lat", "lon", "rises", "sets"),
    [
        (51.5, -0.12, "2024-06-21T03:43Z", "2024-06-21T20:21Z"),
        (-33.87, 151.21, "2024-06-20T21:00Z", "2024-06-21T06:54Z"),
    ],
    ids=["London", "Sydney"],
)
def test_day_is_from_sunrise_to_sunset(lat, lon, rises, sets):
    times = [seconds(time) + shift for time in (rises, sets) for shift in (-120, 120)]
    assert [is_daytime(time, lat, lon) for time in times] == [False, True, True, False]


@pytest.mark.parametrize(
    ("properties", "words"),
    [
        ({"within_shore": 12}, "as in 12 NM"),
        ({"hours": "Mo-Fr"}, "hours takes"),
        ({"hours": "6-6"}, "hours takes"),
        ({"flags": "Atlantis"}, "'atlantis'"),
        ({"statuses": "asleep"}, "'asleep'"),
        ({"towards": 400}, "towards takes"),
        ({"min_length": 200, "max_length": 100}, "is over"),
        ({"flag": "DK"}, "must be called 'flags'"),
        ({"status": "moored"}, "must be called 'statuses'"),
        ({"everywhere": True, "hazard": True}, "cannot be a hazard"),
    ],
)
def test_what_cannot_be_meant_is_refused(properties, words):
    with pytest.raises(WakelineError, match=words):
        Zones.parse(geojson(box(0, 1, **properties)))


def test_a_map_s_own_attributes_are_no_conditions():
    plain, mapped = (Zones.parse(geojson(box(0, 1, **each))) for each in ({}, {"status": "In use", "length": 1200}))
    assert plain.name_of_id == mapped.name_of_id
