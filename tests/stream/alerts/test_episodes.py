"""No finding swallows another, and an alert lasts as long as what it tells of."""

import numpy as np
import pytest

from tests.stream.scenes import A, beacon, box, bystander, changes, lives, rules, summaries
from tests.stream.traffic.voyages import OCEAN, stories
from tests.traffic import LAT, LON, START, raised, sail, score
from wakeline.base.text import iso_time

PASSAGE = sail(A, [(90, 12, 90)])


def told(output):
    return [summary.removeprefix("Cargo ship SHIP 1 ").removesuffix(".") for summary in summaries(output)]


def test_each_zone_and_rule_has_its_own_episode():
    zones = box(0.05, 0.4, name="Range", severity="critical"), box(0.1, 0.2, name="Reef", alert="entry", max_speed=10)
    output = score(PASSAGE, policy=rules(*zones))
    assert told(output) == ["has entered Range", "has entered Reef", "is at 12.0 kn in Reef, where the limit is 10 kn"]
    assert [life[0]["data"]["severity"] for life in lives(output.alerts)] == ["critical", "warning", "warning"]
    assert len({life[0]["data"]["since"] for life in lives(output.alerts)}) == 2


def test_a_drift_after_a_sudden_stop_is_news_and_names_the_episode_when_the_stop_is_past():
    ship = sail(A, [(10, 12, 90), (0.2, (12, 0), 90), (5, 0, 90), (60, 2, 170)], every=10)
    ship["heading"] = 90
    (life,) = lives(score(ship, policy=rules()).alerts)
    assert [[alert["data"][name] for name in ("about", "news", "findings", "severity")] for alert in life] == [
        ["sudden-stop", "found", ["sudden-stop"], "critical"],
        ["drift", "found", ["sudden-stop", "drift"], "critical"],
        ["sudden-stop", "ended", ["drift"], "critical"],
        ["drift", "ended", ["drift"], "critical"],
    ]
    assert life[2]["data"]["summary"].endswith("is no longer under the sudden-stop alert, but is still adrift.")


def test_a_ship_aground_stays_so_named_while_it_loiters(model):
    ship = sail(A, [(20, 10, 90), (6, (10, 0), 90), (200, 0, 90)], lon=LON + 0.2)
    ship["status"][54:] = 6
    (life,) = lives(score(ship, model=model, policy=rules()).alerts)
    assert {alert["data"]["kind"] for alert in life} == {"aground"}
    assert life[1]["data"]["findings"] == ["aground", "loitering"]
    assert "is still under the aground alert, and has made good only" in life[1]["data"]["summary"]


def test_a_ship_that_steams_on_after_a_drift_is_not_said_to_be_adrift_or_stopped():
    ship = sail(A, [(480, 12, 90), (10, (12, 2), 90), (20, 2, 170), (5, (2, 12), 45), (90, 12, 45)], **OCEAN)
    ship["heading"][ship["cog"] == 170] = 90
    (life,) = stories(ship)
    steaming = " ".join(alert["data"]["summary"] for alert in life[1:] if alert["data"]["position"]["sog"] > 5)
    assert "is still under the drift alert, and is under way again" in steaming
    assert "is no longer under the drift alert, but is still under the stopped alert" in steaming


def test_a_drift_that_stops_is_not_cleared():
    ship = sail(A, [(30, 12, 90), (10, (12, 2), 90), (30, 2, 170), (240, 0, 170)])
    ship["heading"] = 90
    (life,) = lives(score(ship, policy=rules()).alerts)
    assert life[-1]["data"]["summary"].endswith("the feed has ended.")


def test_a_speed_alert_gives_the_worst_so_far():
    ship = sail(A, [(10, 9, 90), (6, (9, 18), 90), (10, 18, 90), (10, 12, 90)], every=10)
    sentences = told(score(ship, policy=rules(box(-1, 1, name="Reef", max_speed=10))))
    assert sentences[0] == "is at 10.5 kn in Reef, where the limit is 10 kn"
    assert 2 < len(sentences) < 9 and 17.5 < float(sentences[-1].split()[2]) <= 18


def test_a_short_burst_of_speed_is_told_when_it_is_past():
    ship = sail(A, [(3, 11, 90), (0.5, (11, 18), 90), (0.5, (18, 11), 90), (10, 11, 90)], every=10)
    sentences = told(score(ship, policy=rules(box(-1, 1, name="Reef", max_speed=10))))
    assert "18.0 kn in Reef" in sentences[-1]


def test_a_beacon_that_fades_is_one_emergency_and_is_told_as_unheard():
    bursts = [beacon(4, start=START + hours * 3600) for hours in (0, 1, 9)]
    (life,) = lives(score(*bursts, bystander(12)).alerts)
    assert [alert["data"]["news"] for alert in life] == ["found", *["not-heard", "heard"] * 2, "not-heard", "ended"]
    assert life[1]["data"]["summary"].endswith("has not been heard since 10:03, and was then signalling distress.")
    assert life[1]["data"]["not_heard_since"] == iso_time(START + 180)


def test_a_beacon_on_test_again_ends_its_alert():
    (life,) = lives(score(beacon(4), beacon(4, start=START + 300, status=15), bystander(2)).alerts)
    assert (life[-1]["time"], "no longer" in life[-1]["data"]["summary"]) == (iso_time(START + 2100), True)


def test_an_alert_that_lapses_in_silence_is_no_all_clear():
    ship = sail(A, [(30, 12, 90)], seed=1)
    ship["lat"][9:], ship["lon"][9:] = ship["lat"][8], ship["lon"][8]
    (life,) = lives(score(ship, bystander(2), policy=rules()).alerts)
    assert "not been heard since 10:29, so the frozen-position alert is closed" in life[-1]["data"]["summary"]


@pytest.mark.parametrize("hours", [5, 7])
def test_a_ship_at_anchor_is_still_watched(hours):
    ship = sail(A, [(hours * 60, 0, 90), (30, 0.4, 90)], every=180)
    assert told(score(ship, policy=rules(box(0.003, 0.1, name="Cable")))) == ["has entered Cable"]


def test_an_alert_outlasts_its_ships_rest_and_clears_when_it_has_left():
    ship = sail(A, [(8, 12, 90), (6, (12, 0), 90), (8 * 60, 0, 90), (60, 12, 90)], every=60)
    output = score(ship, policy=rules(box(0.03, 0.1)))
    (life,) = lives(output.alerts)
    outside = ship["time"][ship["lon"] > LON + 0.1][0]
    assert (changes(life), life[-1]["time"], len(output.tracks)) == (["raised", "cleared"], iso_time(outside + 900), 2)


@pytest.mark.parametrize("silent_hours", [1, 9])
def test_a_ship_that_is_silent_inside_a_zone_is_still_inside(silent_hours):
    visits = [sail(A, [(10, 0, 90)], start=START + hours * 3600) for hours in (0, silent_hours)]
    (life,) = lives(score(*visits, bystander(12), policy=rules(box(-0.1, 0.1))).alerts)
    assert life[-1]["data"]["summary"].endswith("the feed has ended.")


def test_a_vessel_is_given_up_after_a_week():
    (life,) = lives(score(sail(A, [(10, 0, 90)]), bystander(8 * 24), policy=rules(box(-0.1, 0.1))).alerts)
    assert (life[-1]["time"][:13], "not been heard for a week" in life[-1]["data"]["summary"]) == (
        "2024-03-11T10",
        True,
    )


def test_a_ship_is_loitering_for_as_long_as_it_lies_there(model):
    ship = sail(A, [(20, 10, 90), (10, (10, 0), 90), (14 * 60, 0, 90), (60, 10, 90)], lon=LON + 0.2, every=60)
    ship = ship[(ship["time"] < START + 3 * 3600) | (ship["time"] > START + 6 * 3600)]
    (life,) = lives(score(ship, bystander(16), model=model, policy=rules()).alerts)
    assert (life[0]["data"]["kind"], life[-1]["time"]) == ("loitering", iso_time(START + 14.5 * 3600 + 1800))
    assert [alert["data"]["evidence"][0]["seen"] for alert in life[:3]] == ["30 min", "60 min", "2.0 h"]


def test_loitering_goes_on_when_the_ship_drifts_out_of_the_known_water(model):
    ship = sail(A, [(20, 10, 90), (10, (10, 0), 90), (14 * 60, 1, 180)], lon=LON + 0.2, every=60)
    (life,) = lives(score(ship, model=model, policy=rules()).alerts)
    assert life[-1]["data"]["summary"].endswith("the feed has ended.")


def test_two_fixes_hours_apart_are_not_hours_over_land(model):
    fixes = [sail(A, [(0.5, 12, 0)], lat=55.1, lon=14.95, start=START + hours * 3600) for hours in (0, 5)]
    assert raised(score(*fixes, model=model, policy=rules())) == []


def test_a_beacons_alert_follows_it():
    (life,) = lives(score(beacon(10, east_per_minute=0.0005)).alerts)
    assert changes(life) == ["raised", "updated", "updated", "cleared"]
    assert [alert["data"]["position"]["lon"] for alert in life[:3]] == pytest.approx(LON + np.array([0, 2, 4]) / 1000)
    assert life[2]["data"]["summary"].endswith(f"is active at {LAT:.4f}, {LON + 0.004:.4f}.")
