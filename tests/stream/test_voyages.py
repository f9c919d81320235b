"""A voyage is judged against its own last hours: at any rate of reporting, with no static data, and with bad fields."""

import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.stream.scenes import LEARNED, A, bystander, changed, lives, summaries
from tests.traffic import START, raised, sail, score
from wakeline.base.seamanship import NO_STATUS
from wakeline.stream.log.records import LONG_RANGE, STALE
from wakeline.stream.policy import Policy

OCEAN = {"lat": 40.0, "lon": -40.0}
OFF_NEW_YORK = {"lat": 40.2, "lon": -72.5}  # 70 NM out. At 12 kn on 285°, the roads are four hours away
PASSAGE = (240, 12, 90)
RULES = Policy(muted=LEARNED | {"reappeared"})


def unnamed(ship):
    return changed(ship, ship_type=0, length=0, status=NO_STATUS, heading=np.nan)


def stories(ship, policy=RULES):
    return lives(score(ship, policy=policy).alerts)


def graded(ship):
    return [
        (life[0]["data"]["kind"], life[0]["data"]["severity"], *life[0]["data"]["excused"]) for life in stories(ship)
    ]


@given(st.sampled_from([10, 180, 1200, 3600]), st.booleans(), st.sampled_from([0, 1.5, 3]))
def test_a_stop_in_mid_ocean_is_told_and_so_is_the_resumption(every, is_bare, knots):
    legs = [PASSAGE, (20, (12, knots), 90), (180, knots, 90), (15, (knots, 12), 90), (180, 12, 90)]
    ship = sail(A, legs, every=every, **OCEAN)
    (life,) = stories(unnamed(ship) if is_bare else ship)
    first, last = life[0]["data"], life[-1]["data"]
    assert (first["kind"], first["severity"]) == ("stopped", "warning")
    assert re.search(r"on passage, from (12.0|11.\d) kn", first["summary"]) and "NM from Horta" in first["summary"]
    assert every == 3600 or any("is under way again after" in alert["data"]["summary"] for alert in life)
    assert "has resumed its passage" in last["summary"]


@pytest.mark.parametrize("knots", [6, 9])
def test_slowing_for_weather_is_no_stop(knots):
    assert graded(sail(A, [PASSAGE, (30, (12, knots), 90), (300, knots, 90)], **OCEAN)) == []


def test_a_dead_log_is_no_stop():
    assert graded(changed(sail(A, [PASSAGE], **OCEAN), slice(300, None), sog=0)) == []


@pytest.mark.parametrize(("hours", "expected"), [(1.5, []), (4, [("delayed", "warning")])])
def test_time_lost_while_unheard(hours, expected):
    ship = sail(A, [PASSAGE, (60 * hours, 0, 90), (60, 12, 90)], every=600, **OCEAN)
    assert graded(ship[ship["sog"] > 0]) == expected


@pytest.mark.parametrize(
    ("turn", "words"),
    [(80, []), (180, ["has turned about, from 09"]), (740, ["turned about", "circled once", "circled twice"])],
)
def test_turns_are_named(turn, words):
    ship = sail(A, [PASSAGE, (turn / 25, 12, (90, 90 + turn)), (60, 12, 90 + turn)], **OCEAN)
    told = summaries(score(ship, policy=RULES))
    assert len(told) == len(words) and all(word in sentence for word, sentence in zip(words, told, strict=True))


def test_a_fall_is_told_with_its_recovery():
    ship = sail(A, [(90, 14, 90), (4, (14, 3.7), 90), (8, 3.7, 90), (4, (3.7, 14), 90), (30, 14, 90)], every=1, **OCEAN)
    heard = ship[(ship["time"] % 60 == 0)]
    told = summaries(score(heard, policy=Policy(muted=frozenset({"stopped"}))))
    assert told and not any("has sped up from 3.7" in sentence for sentence in told)


def waits(slowing_minutes=25, course=285, hours=4, **place):
    adrift = [(slowing_minutes, (12, 1), course), (420, 1, course + 100)]
    run = [(5, (1, 9), course - 80), (40, 9, course - 80), (20, (9, 1), course - 80), (420, 1, course + 100)]
    ship = sail(A, [(60 * hours, 12, course), *adrift, *run, *run], every=120, **OFF_NEW_YORK | place)
    ship["heading"][ship["sog"] <= 1] = course
    return ship


def test_a_ship_that_waits_off_her_port_is_one_note_and_one_activity():
    output = score(waits(), policy=RULES)
    (life,) = lives(output.alerts)
    assert life[0]["data"]["severity"] == "info" and "waiting" in life[0]["data"]["excused"]
    assert [event["data"]["kind"] for event in output.activities if event["type"].endswith("opened")] == ["waiting"]


@pytest.mark.parametrize(
    "ship",
    [waits(slowing_minutes=6), waits(**OCEAN), waits(course=110, hours=1, lon=-73.6)],
    ids=["at once", "far out", "outbound"],
)
def test_any_other_stop_is_one_warning(ship):
    assert [kind for _, kind in raised(score(ship, policy=RULES))] in (["stopped"], ["drift"])


def test_a_waiting_ship_that_reports_trouble_is_warned_of_once():
    ship = waits()
    ship["status"][(ship["sog"] <= 1) & (ship["time"] > START + 6 * 3600)] = 2
    assert raised(score(ship, policy=RULES)) == [(A, "not-under-command")]


@pytest.mark.parametrize("details", [{"ship_type": 35}, {"name": "US GOV VESSEL", "ship_type": 90}])
def test_a_warship_is_at_work(details):
    ship = sail(A, [PASSAGE, (20, (12, 0), 90), (60, 0, 90)], **OCEAN | details)
    assert graded(ship) == [("stopped", "info", "at-work")]


@pytest.mark.parametrize(("darts", "expected"), [(0, [(A, "sudden-stop")]), (4, [])])
def test_a_cargo_ship_that_handles_like_a_boat_is_taken_for_one(darts, expected):
    darting = [(2, (0, 16), 90), (3, 16, 90), (1, 16, (90, 270)), (3, 16, 270), (4, (16, 0), 270), (3, 0, 270)] * darts
    ship = sail(A, [*darting, (4, (0, 12), 90), (5, 12, 90), (0.5, (12, 0), 90), (30, 0, 90)], length=0, every=20)
    assert raised(score(changed(ship, status=NO_STATUS), policy=RULES)) == expected


def test_a_jump_along_her_own_line_is_a_note():
    ship = sail(A, [(60, 12, 90)], **OCEAN)
    ship["lon"][60:] += 0.3
    assert graded(ship) == [("position-jump", "info", "mistimed")]


@pytest.mark.parametrize("has_heading", [True, False])
@pytest.mark.parametrize("fault", [lambda rows: rows * 37 % 360, lambda rows: 161 + 0 * rows], ids=["spins", "sticks"])
@pytest.mark.parametrize("every", [20, 240])
def test_a_bad_course_is_no_turn(has_heading, fault, every):
    ship = sail(A, [PASSAGE], every=every, seed=1, **OCEAN)
    rows = np.arange(len(ship) // 2, len(ship) * 3 // 4)
    ship["cog"][rows] = fault(rows)
    assert score(ship if has_heading else changed(ship, heading=np.nan)).alerts == []


@given(st.lists(st.tuples(st.integers(100, 560), st.integers(1, 12), st.integers(-90, 90)), max_size=6))
def test_satellite_fixes_with_wrong_times_raise_no_warning(bursts):
    ship = sail(A, [(600, 12, 90), (10, 12, (90, 120)), (200, 12, 120)], every=60, **OCEAN)
    for first, count, minutes in bursts:
        ship["time"][first : first + count] += 60 * minutes + 7
    assert raised(score(unnamed(ship))) == []


@pytest.mark.parametrize(("coarse", "doubt"), [(LONG_RANGE, "wild fix"), (STALE, "mistimed fix")])
def test_a_long_range_fix_that_may_be_hours_old(coarse, doubt):
    ship = sail(A, [(120, 12, 90)], every=900, **OCEAN)
    ship["lat"][4], ship["coarse"][4] = 41, coarse
    assert score(ship, bystander(2)).doubted == {doubt: 1}


def test_one_that_is_under_way_again_and_then_unheard_is_not_left_stopped():
    ship = sail(A, [PASSAGE, (20, (12, 0), 90), (90, 0, 90), (10, (0, 12), 0), (10, 12, 0)], **OCEAN)
    (life,) = lives(score(ship, bystander(10), policy=RULES).alerts)
    assert "the feed has ended" not in life[-1]["data"]["summary"]
