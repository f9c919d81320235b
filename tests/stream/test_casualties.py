"""Stops, drifts, wrong ways, statuses and frozen positions, and the data faults that look like them."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import wakeline
from tests.stream.scenes import A, changed, changes, lives, rules
from tests.traffic import LAT, LON, normal_traffic, sail, score
from wakeline.archive import Archive
from wakeline.producers.reading import ReadOptions
from wakeline.stream.engine import Engine


def found(*ships, model=None):
    """Each raised episode's kind and severity."""
    episodes = lives(score(*ships, model=model, policy=rules()).alerts)
    return [(life[0]["data"]["kind"], life[0]["data"]["severity"]) for life in episodes]


def stopping(minutes, knots=13, **details):
    return sail(A, [(20, knots, 90), (minutes, (knots, 0), 90), (30, 0, 90)], **details)


@given(st.sampled_from([2, 10, 30, 60, 90]), st.integers(0, 59), st.integers(160, 390), st.floats(0.1, 1.0))
def test_a_grounding_is_critical_at_any_interval(every, offset, length, minutes):
    ship = stopping(minutes, every=1, length=length)[offset::every]
    assert found(ship) == [("sudden-stop", "critical")]


@given(st.sampled_from([2, 30, 60, 180, 720]), st.integers(0, 719), st.integers(50, 390), st.integers(7, 25))
def test_a_crash_stop_by_the_engines_is_none(every, offset, length, knots):
    ship = stopping(knots / min(2.4, 460 / length), knots, every=1, length=length, seed=1)[offset % every :: every]
    assert found(ship) == []


def test_between_sparse_fixes_the_distance_run_shows_a_sudden_stop():
    assert found(sail(A, [(35, 13, 90), (0.5, (13, 0), 90), (40, 0, 90)], every=720)) == [("sudden-stop", "critical")]


@pytest.mark.parametrize(
    "ship",
    [
        changed(sail(A, [(30, 12, 0)], every=10), slice(60, 61), sog=0),
        changed(sail(A, [(30, 12, 0)], every=10), slice(60, 120), sog=0),
        changed(sail(A, [(30, 12, 0), (20, 12, (0, 180)), (30, 12, 180)]), slice(20, None), sog=0),
        changed(sail(A, [(30, 0, 0)], every=60), slice(10, 11), sog=20),
        changed(sail(A, [(30, 0, 0)], every=60), slice(10, 11), sog=102.2),
        changed(stopping(0.5, length=96, ship_type=0), heading=np.nan),
        sail(A, [(20, 6.5, 90), (3.9, (6.5, 0), 90), (20, 0, 90)], every=280, length=0),
        stopping(0.5, length=20),
        stopping(0.5, ship_type=52),
    ],
    ids=[
        "one zero",
        "a dead log",
        "and a turn",
        "one spike",
        "a wild spike",
        "length in feet",
        "a short reach with no length",
        "a boat",
        "a tug",
    ],
)
def test_what_only_looks_like_a_sudden_stop(ship):
    assert found(ship) == []


@pytest.mark.parametrize(("minutes", "expected"), [(4.4, [("sudden-stop", "critical")]), (9, [])])
def test_a_ship_cannot_stop_within_a_few_of_her_lengths(minutes, expected):
    ship = sail(A, [(27, 8, 90), (minutes, (8, 0), 90), (20, 0, 90)], every=270, length=300)
    assert found(ship) == expected


def test_a_slowing_between_fixes_hours_apart_is_not_sudden():
    assert found(sail(A, [(370, 13, 90), (1, (13, 0), 90), (300, 0, 90)], every=7500)) == []


def test_nor_are_the_leaping_speeds_of_a_jammed_receiver():
    ship = stopping(0.5, every=20)
    ship["sog"][40:60:2] = 30
    assert sorted(found(ship)) == [("impossible-speed", "warning"), ("sudden-stop", "info")]


def test_a_stop_that_a_dead_sensor_shows_is_a_note():
    assert found(changed(stopping(0.2), slice(40, None), doubtful=True)) == [("sudden-stop", "info")]


def adrift(knots, minutes=90, **details):
    ship = sail(A, [(30, 12, 90), (10, (12, knots), 90), (minutes, knots, 170)], **details)
    return changed(ship, heading=90)


@pytest.mark.parametrize(
    ("ship", "severity"),
    [
        (adrift(2), "warning"),
        (adrift(0.5), "warning"),
        (adrift(1.8, every=900), "warning"),
        (changed(adrift(1.5), heading=np.nan), "warning"),
        (changed(adrift(2), status=3), "info"),
        (adrift(0.5)[80:], "info"),
        (adrift(2, ship_type=52), None),
        (adrift(2, length=20), None),
        (changed(adrift(3), heading=170), None),
        (changed(adrift(3), heading=0), None),
        (changed(adrift(3), heading=np.nan), None),
        (sail(A, [(30, 12, 90), (10, (12, 0.6), 90), (50, 0.6, 90)]), None),
        (sail(A, [(30, 12, 90), (10, (12, 0.6), 90), (90, 0.6, 90)]), "warning"),
        (changed(sail(A, [(30, 12, 90), (10, (12, 0), 90), (50, 0.9, 270)]), heading=90), "warning"),
        (changed(sail(A, [(30, 12, 90), (10, (12, 1.7), 90), (90, 1.7, 90)]), heading=0), None),
    ],
    ids=[
        "plain",
        "slow",
        "sparse",
        "no-heading",
        "restricted",
        "idling",
        "tug",
        "boat",
        "offset",
        "stuck",
        "steerage",
        "crawling",
        "crawling for over an hour",
        "stern first",
        "crawling with a stuck compass",
    ],
)
def test_drift(ship, severity):
    assert found(ship) == [("drift", severity)] * bool(severity)


def test_a_ship_that_swings_at_anchor_is_not_drifting():
    ship = sail(A, [(30, 12, 90), (10, (12, 0), 90), (20, 0, 90), (70, 0.5, (180, 360)), (30, 0, 0)])
    ship["heading"][120:] = (ship["cog"][120:] - 90) % 360
    assert found(ship) == []


@pytest.mark.parametrize(
    ("lat", "course", "length", "expected"),
    [
        (LAT, 270, 180, True),
        (LAT, 90, 180, False),
        (LAT - 0.03, 0, 180, False),
        (LAT, 270, 20, False),
        (LAT - 0.1, 270, 180, False),
    ],
)
def test_wrong_way(model, lat, course, length, expected):
    ship = sail(A, [(20, 12, course)], lat=lat, lon=LON + 0.2, length=length)
    assert found(ship, model=model) == [("wrong-way", "warning")] * expected


@pytest.mark.parametrize(
    ("status", "kind", "urgency"), [(2, "not-under-command", "warning"), (6, "aground", "critical")]
)
def test_a_status_is_urgent_when_it_changes(status, kind, urgency):
    ship = stopping(10)
    assert found(changed(ship, slice(62, None), status=status)) == [(kind, urgency)]
    assert found(changed(ship, slice(100, None), status=status)) == [(kind, urgency)]
    assert found(changed(ship, status=status)) == [(kind, "info")]
    assert found(changed(ship[70:], status=status)) == [(kind, "warning" if urgency == "critical" else "info")]
    assert found(changed(ship[70:], slice(20, 21), status=status)) == []
    assert found(changed(ship, slice(20, 21), status=status)) == []


def test_a_status_that_is_forgotten_at_full_speed_becomes_a_note():
    ship = changed(sail(A, [(180, 12, 90)]), slice(20, None), status=2)
    first, second = lives(score(ship, policy=rules()).alerts)
    assert [(changes(life), life[0]["data"]["severity"]) for life in (first, second)] == [
        (["raised", "cleared"], "warning"),
        (["raised", "cleared"], "info"),
    ]


def test_a_frozen_position_is_a_warning_and_a_stuck_speed_a_note():
    ship = sail(A, [(40, 12, 90)], seed=1)
    frozen = changed(ship, slice(20, None), lat=ship["lat"][19], lon=ship["lon"][19])
    assert found(frozen) == [("frozen-position", "warning")]
    assert found(frozen[25:]) == [("frozen-position", "info")]


def test_a_ship_that_winds_inland_may_be_on_a_river(model):
    inland = {"lat": 55.06, "lon": 14.95}
    assert found(sail(A, [(3, 12, 0), (3, 12, 30)] * 3, **inland), model=model) == [("over-land", "info")]
    assert ("over-land", "warning") in found(sail(A, [(20, 12, 0)], **inland), model=model)


def test_loitering_counts_in_the_lane_but_not_at_the_anchorage(model):
    def waiting(**place):
        return found(sail(A, [(10, 10, 90), (5, (10, 0), 90), (50, 0, 90)], **place), model=model)

    assert waiting(lon=LON + 0.2) == [("loitering", "warning")]
    traffic = normal_traffic(48)
    lat, lon = traffic[(traffic["sog"] == 0) & (traffic["ship_type"] >= 70)][["lat", "lon"]][0].tolist()
    assert waiting(lat=lat, lon=lon - 0.06) == []


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("538004030_drift_1.ais", [("drift", "16:47")]),
        ("219165000_ssc_1.ais", []),
        # Labelled "not drifting" by a rule that starts at 1 kn, it stopped from 12 kn and drifted 9 NM in 12 hours.
        ("212123000_drift_1.ais", [("not-under-command", "16:53")]),
        ("karin-hoej-collision.csv", [("collision-risk", "02:25")]),
        ("golden-ray-capsize.csv", [("sudden-stop", "05:41")]),
        ("dali-allision.csv", [("sudden-stop", "05:35")]),
        ("fitzgerald-collision.csv", [("collision-risk", "16:26")]),
    ],
)
def test_real_incidents_by_the_rules_alone(shared_data, name, expected):
    engine, archive = Engine(None, rules()), Archive([str(shared_data / "incidents" / name)], ReadOptions(), None)
    firsts = [life[0] for life in lives(alert for log in archive.log() for alert in engine.process(log).alerts)]
    assert [
        (alert["data"]["kind"], alert["time"][11:16]) for alert in firsts if alert["data"]["severity"] != "info"
    ] == expected


def test_the_golden_ray_with_no_type_or_size(shared_data):
    reports = pd.read_csv(shared_data / "incidents" / "golden-ray-capsize.csv")
    alerts = wakeline.score(reports.drop(columns=["VesselType", "Length", "Width"]), model="starter").alerts
    assert (alerts.kind[0], alerts.severity[0], f"{alerts.time[0]:%H:%M}") == ("sudden-stop", "warning", "05:41")
