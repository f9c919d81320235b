"""Zones as maps write them, their rules, and cables."""

import numpy as np
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st

from tests.stream.scenes import (
    A,
    box,
    bystander,
    cable,
    changed,
    changes,
    feature,
    geojson,
    lives,
    riding,
    rules,
    steaming,
    summaries,
    voyage,
)
from tests.traffic import LAT, LON, METRES, START, sail, score
from wakeline.base.errors import WakelineError
from wakeline.stream.zones import Zones

PASSAGE = sail(A, [(90, 12, 90)])
REEF = box(0.05, 0.4)["geometry"]


def told(ship, *zones):
    sentences = summaries(score(ship, policy=rules(*zones)))
    return [sentence.partition("SHIP 1 ")[2].removesuffix(".") for sentence in sentences]


@pytest.mark.parametrize(
    ("properties", "expected"),
    [
        ({}, ["has entered Reef"]),
        ({"Alert": "Entry, exit"}, ["has entered Reef", "has left Reef"]),
        ({"alert": "both"}, ["has entered Reef", "has left Reef"]),
        ({"max_speed": "10,5"}, ["is at 12.0 kn in Reef, where the limit is 10.5 kn"]),
        ({"Max Speed": "14 kn"}, []),
        ({"min_speed": 13}, ["is at 12.0 kn in Reef, where the minimum is 13 kn"]),
        ({"max_stay": 30}, ["has overstayed in Reef: 30 min, where the limit is 30 min"]),
        ({"max_stay": "2 h"}, []),
        ({"ship_types": ["tanker", 30]}, []),
        ({"ship_types": "Cargo", "fid": 7, "type": "reserve", "names": "x"}, ["has entered Reef"]),
    ],
)
def test_rules(properties, expected):
    assert told(PASSAGE, box(0.05, 0.4, name="Reef", **properties)) == expected


@pytest.mark.parametrize(
    ("geometry", "exits"),
    [
        ({"type": "Polygon", "coordinates": REEF["coordinates"] + box(0.2, 0.22, 0.05)["geometry"]["coordinates"]}, 2),
        (
            {
                "type": "MultiPolygon",
                "coordinates": [box(*ends)["geometry"]["coordinates"] for ends in ((0.05, 0.3), (0.15, 0.4))],
            },
            1,
        ),
        (
            {"type": "GeometryCollection", "geometries": [REEF, {"type": "Point", "coordinates": [LON + 0.2, LAT, 0]}]},
            1,
        ),
        ({"type": "Point", "coordinates": [LON + 0.2, LAT + 400 / METRES]}, 1),
        ({"type": "Point", "coordinates": [LON + 0.2, LAT + 600 / METRES]}, 0),
        ({"type": "MultiPolygon", "coordinates": []}, 0),
        (None, 0),
    ],
    ids=["a hole", "overlapping parts", "a collection", "a circle", "clear of a circle", "empty", "null"],
)
def test_shapes(geometry, exits):
    assert len(told(PASSAGE, {"properties": {"alert": "exit"}, "geometry": geometry})) == exits


def test_a_narrow_zone_is_not_missed_between_two_fixes():
    ship = sail(A, [(40, 12, 90)], every=300)
    assert told(ship, box(0.1, 0.101, name="Strip")) == ["has passed through Strip"]
    assert told(ship[::4], box(0.1, 0.101)) == ["seems to have passed through zone 1 while unheard for 20 min"]


@given(st.integers(0, 2**32 - 1))
def test_among_hundreds_of_zones_those_entered_are_those_that_shapely_finds(seed):
    random = np.random.default_rng(seed)
    ship = sail(A, [(20, 12, course) for course in random.uniform(0, 360, 3)], every=120)
    shapes = [
        shapely.convex_hull(shapely.multipoints(centre + random.normal(0, 0.002, (60, 2))))
        for centre in random.normal((LON, LAT), 0.1, (150, 2))
    ]
    zones = [{"properties": {"name": str(at)}, "geometry": shape.__geo_interface__} for at, shape in enumerate(shapes)]
    way = shapely.linestrings(ship["lon"], ship["lat"])
    entered = {int(sentence.rpartition(" ")[2]) for sentence in told(ship, *zones)}
    assert entered == set(np.flatnonzero(shapely.intersects(shapes, way)))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"[", "cannot be used"),
        (b"[]", "not GeoJSON"),
        (b'{"type": "Blob"}', "no geometry called 'Blob'"),
        (geojson(box(0, 1, ship_types="barge")), "not 'barge'"),
        (geojson(box(0, 1, maxspeed=10)), "must be called 'max_speed'"),
        (geojson(box(0, 1, speed_limit=10)), "must be called 'max_speed'"),
        (geojson(cable(0, width="1,000")), "plain number"),
        (geojson(feature("Point", [500000, 6000000])), "in degrees"),
    ],
)
def test_a_bad_zones_file_names_its_fault(content, cause):
    with pytest.raises(WakelineError, match=cause):
        Zones.parse(content)


def slowing_to(knots, minutes=60):
    return sail(A, [(40, 12, 90), (8, (12, knots), 90), (minutes, knots, 90)])


def test_a_cable_may_be_crossed_at_a_ships_usual_speed_whatever_that_is():
    assert told(PASSAGE, cable(0.3)) == told(sail(A, [(200, 6, 90)]), cable(0.3)) == []


def test_crossing_a_cable_well_below_it_is_told_unless_it_is_a_boat():
    (sentence,) = told(slowing_to(6), cable(0.3))
    assert sentence.startswith("is crossing Baltic Link at 6.0 kn, after averaging 1")
    boat = slowing_to(6)
    boat["length"], boat["ship_type"] = 12, 37
    assert told(boat, cable(0.3)) == []


def test_slowing_stopping_and_anchoring_over_a_cable_are_one_episode():
    ship = voyage(steaming((40, 12, 90), (10, (12, 0), 90)), riding(90))
    (life,) = lives(score(ship, policy=rules(cable(0.26))).alerts)
    assert changes(life) == ["raised", "updated", "updated", "cleared"]
    for alert, words in zip(life, ("is crossing", "has been stopped", "is at anchor over"), strict=False):
        assert words in alert["data"]["summary"]


def test_drifting_and_fishing_over_a_cable_say_so():
    adrift = sail(A, [(120, 1.5, 90)])
    adrift["heading"] = 0
    assert "is drifting over Baltic Link" in told(adrift, cable(0.05))
    trawler = sail(A, [(300, 3, 90)], ship_type=30, length=25)
    assert told(trawler, cable(0.3)) == ["is moving as if fishing over Baltic Link"]
    assert told(trawler, box(0.3, 0.4, name="Reserve", alert="fishing")) == ["is moving as if fishing in Reserve"]


def test_a_zone_that_keeps_a_silent_vessel_changes_nothing_of_what_she_next_says():
    later = changed(sail(A, [(10, 12, 90)], start=START + 8 * 3600), status=6)
    ships = sail(A, [(0.5, 12, 90)]), later, bystander(9)

    def aground(*zones):
        return [alert for alert in score(*ships, policy=rules(*zones)).alerts if alert["data"]["kind"] == "aground"]

    assert aground(box(-0.1, 0.1, name="Reef")) == aground() != []
