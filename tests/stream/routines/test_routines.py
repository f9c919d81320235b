"""A routine makes a note of its own findings, of its own ships, in its own place, and of nothing else."""

import json
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.stream.excuses.test_excuses import ADRIFT, COLLIDING
from tests.stream.scenes import A, B, box, changed, geojson, lives, rules
from tests.traffic import LAT, LON, START, became_critical, log_of, raised, sail, score, together
from wakeline.base.errors import WakelineError
from wakeline.base.text import iso_time
from wakeline.base.vessel_classes import GROUPS
from wakeline.stream.engine import Engine
from wakeline.stream.log.records import RowKind
from wakeline.stream.routines.reading import Routines, excusable_kinds
from wakeline.stream.watch_list import Entry, WatchList
from wakeline.stream.zones import Zones


def routine(lat=LAT, **properties):
    properties = {"name": "Roads", "kinds": ["drift"], "radius": "12 NM"} | properties
    return {"geometry": {"type": "Point", "coordinates": [LON + 0.2, lat]}, "properties": properties}


def under(*routines, policy=None):
    return replace(policy or rules(), routines=Routines.parse(geojson(*routines)))


@pytest.mark.parametrize(
    "terms", [{}, {"ship_types": "Cargo"}, {"mmsi": A}, {"max_length": 180}, {"until": iso_time(START + 86400)}]
)
def test_its_finding_is_a_note_that_names_it(terms):
    output = score(ADRIFT, policy=under(routine(lat=0), routine(id="r7", **terms)))
    ((note, *_),) = lives(output.alerts)
    assert (note["data"]["severity"], note["data"]["excused"]) == ("info", ["routine"])
    assert note["data"]["routine"] == {"id": "r7", "name": "Roads"}
    assert note["data"]["summary"].endswith('it falls under the routine "Roads".')
    assert output.excused["drift", "routine"] == 1


@pytest.mark.parametrize(
    "terms",
    [
        {"kinds": "loitering, rendezvous"},
        {"lat": LAT + 0.5},
        {"ship_types": "tanker"},
        {"mmsi": B},
        {"max_length": 179},
        {"until": iso_time(START)},
    ],
)
def test_another_kind_place_class_ship_or_time_is_still_a_warning(terms):
    assert raised(score(ADRIFT, policy=under(routine(**terms)))) == [(A, "drift")]


def test_it_becomes_a_warning_when_she_drifts_out():
    note, warning = lives(score(ADRIFT, policy=under(routine(radius=2500))).alerts)
    assert [life[0]["data"]["severity"] for life in (note, warning)] == ["info", "warning"]


@given(st.sets(st.sampled_from(sorted(excusable_kinds())), min_size=1), st.sets(st.sampled_from(GROUPS)))
def test_no_routine_excuses_what_is_critical(kinds, groups):
    policy = under(routine(kinds=sorted(kinds), ship_types=sorted(groups)), routine(kinds=list(excusable_kinds())))
    aground = changed(ADRIFT, slice(200, None), status=6, sog=0, lat=ADRIFT["lat"][200], lon=ADRIFT["lon"][200])
    assert (A, "aground") in became_critical(score(aground, policy=policy))
    assert became_critical(score(*COLLIDING, policy=policy)) == [(A, "collision-risk")]
    listing = replace(policy, watch_list=WatchList((Entry(A),)))
    assert became_critical(score(ADRIFT, policy=listing)) == [(A, "drift")]


def test_a_routine_for_one_zones_rule_leaves_anothers():
    ship, policy = sail(A, [(40, 12, 90)]), rules(box(0.1, 0.2, name="One"), box(0.1, 0.2, name="Two"))
    one = next(each["data"] for each in score(ship, policy=policy).alerts if "One" in each["data"]["summary"])
    alerts = score(ship, policy=under(routine(kinds="zone", zone_rule=one["zone_rule"]), policy=policy)).alerts
    grades = {life[0]["data"]["evidence"][0]["name"]: life[0]["data"]["severity"] for life in lives(alerts)}
    assert grades == {"One": "info", "Two": "warning"}


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (geojson(routine(kinds="aground")), "kinds must be some of"),
        (geojson(routine(kinds=[])), "kinds must be some of"),
        (geojson(routine(hours="night")), "'hours', which a routine does not take"),
        (geojson(routine(mmsi="DORA")), "whole number"),
        (geojson(routine(until="soon")), "routine 1 cannot be used"),
        (geojson(routine() | {"geometry": None}), "needs an area"),
        (geojson(*[routine()] * 1001), "the most is 1,000"),
        (json.dumps({"version": 2, "features": []}).encode(), "newer Wakeline"),
        (b"[]", "not GeoJSON"),
    ],
    ids=range(9),
)
def test_what_cannot_be_a_routine_is_refused(content, words):
    with pytest.raises(WakelineError, match=words):
        Routines.parse(content)


def test_zones_that_are_joined_act_as_those_of_one_file():
    ship, zones = sail(A, [(60, 12, 90)]), [box(0.2, 0.3, name="Far"), box(0.05, 0.1, name="Near", max_speed=5)]
    joined = replace(rules(), zones=Zones.of(zones[:1]) + Zones.of(zones[1:]))
    assert score(ship, policy=joined).alerts == score(ship, policy=rules(*zones)).alerts
    assert len(raised(score(ship, policy=joined))) == 2


def test_what_is_taken_away_ends_its_alerts_and_raises_them_anew_when_it_is_back():
    log = log_of(together(sail(A, [(30, 6, 90)]), sail(B, [(30, 6, 90)], lat=LAT + 0.3)))
    given = replace(rules(box(-1, 1, name="Range")), watch_list=WatchList((Entry(A), Entry(B))))
    engine, log, told = Engine(None, given), log[log["kind"] != RowKind.END], []
    for part, policy in enumerate([given, replace(rules(), watch_list=WatchList((Entry(B),))), given]):
        engine.use_policy(policy)
        output = engine.process(log[(log["known"] - START) // 600 == part])
        told.append(sorted((each["data"]["mmsi"], each["data"]["kind"], each["type"][15:]) for each in output.alerts))
        assert [each["data"]["place"] for each in output.activities] == ["Range"]
    assert told[1:] == [[(A, "watch-list", change), (A, "zone", change)] for change in ("cleared", "raised")]
