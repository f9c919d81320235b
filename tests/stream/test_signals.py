"""Silences, jumps, shared identities and interference. The numbers in their sentences are worked out again here."""

import math
import re
from itertools import pairwise

import jsonschema
import numpy as np
import pytest
import shapely

from tests.stream.scenes import A, B, lives, metres, rules, seconds
from tests.traffic import LAT, LON, START, sail, score, together
from wakeline.archive import Archive
from wakeline.base.toolkit.arrays import joined
from wakeline.producers.messages import MESSAGE
from wakeline.producers.reading import ReadOptions
from wakeline.stream.alerts.schema import SCHEMA
from wakeline.stream.engine import Engine

KINDS = {"gone-dark", "position-jump", "identity-conflict", "gnss-interference"}


def quoted(data, unit):
    """The sentence's first number of this kind, in metres, seconds, knots or vessels; and its rounding."""
    scales = {"m": {"NM": 1852, "m": 1}, "s": {"h": 3600, "min": 60, "s": 1}}.get(unit, {unit: 1})
    number, found = re.findall(rf" ([\d,.]+) ({'|'.join(scales)})\b", data["summary"])[0]
    rounding = (0.05 if "." in number else 0.5) * scales[found]
    value = float(number.replace(",", "")) * scales[found]
    return pytest.approx(value, abs=float(rounding * 1.01 + (0.002 * value if unit == "m" else 0)))


def check_silence(alert, messages):
    data, now = alert["data"], seconds(alert["time"])
    last = messages[(messages["mmsi"] == data["mmsi"]) & (messages["time"] <= now)][-1]
    assert (now - last["time"], last["sog"]) == (quoted(data, "s"), quoted(data, "kn"))
    run_deg = last["sog"] * (now - last["time"]) / 3600 / 60 * ("should be" in data["summary"])
    course = math.radians(last["cog"])
    place = {
        "lat": last["lat"] + run_deg * math.cos(course),
        "lon": last["lon"] + run_deg * math.sin(course) / math.cos(math.radians(last["lat"])),
    }
    meanwhile, ranges = messages[(messages["time"] >= last["time"] // 60 * 60 + 60) & (messages["time"] < now)], []
    for mmsi in np.unique(meanwhile["mmsi"][np.abs(meanwhile["lat"] - place["lat"]) < 0.14]):
        fixes = meanwhile[meanwhile["mmsi"] == mmsi]
        minutes = [0, *(fixes["time"] // 60 - last["time"] // 60).clip(max=31), 31]
        if np.diff(minutes).max() <= 10:
            ranges.append(metres(place, fixes[-1]))
    reach = quoted(data, "m").expected
    count, ranges = quoted(data, "vessels").expected, np.array(ranges)
    fewest = min(255, (ranges <= reach - 100).sum() - 1)  # one may be a ship's boat, which is no witness
    assert max(3, fewest) <= count <= (ranges <= reach + 100).sum()


def check_jump(alert, messages):
    data = alert["data"]
    fixes = messages[messages["mmsi"] == data["mmsi"]]
    after = np.searchsorted(fixes["time"], seconds(data["since"]))
    assert metres(fixes[after - 1], fixes[after]) == quoted(data, "m")
    assert fixes["time"][after] - fixes["time"][after - 1] == quoted(data, "s")


def check_conflict(alert, messages):
    data = alert["data"]
    fixes = messages[messages["mmsi"] == data["mmsi"]]
    apart, lat, lon = data["evidence"]
    (other, *_) = fixes[(fixes["time"] == seconds(lat["time"])) & (np.abs(fixes["lat"] - lat["value"]) < 1e-4)]
    (own, *_) = fixes[
        (fixes["time"] == seconds(apart["time"])) & (np.abs(fixes["lat"] - data["position"]["lat"]) < 1e-4)
    ]
    assert other["lon"] == pytest.approx(lon["value"], abs=1e-4)
    assert metres(own, other) == quoted(data, "m")


def check_interference(alert, messages):
    data, jumps = alert["data"], []
    for mmsi in data["mmsis"]:
        fixes = messages[messages["mmsi"] == mmsi]
        home, landing = next((before, after) for before, after in pairwise(fixes) if metres(before, after) > 3000)
        assert shapely.geometry.shape(data["outline"]).contains(shapely.Point(home["lon"], home["lat"]))
        jumps.append((landing["time"], mmsi, metres(home, landing)))
    assert (len(jumps), max(jump for *_, jump in jumps)) == (quoted(data, "ships"), quoted(data, "m"))
    assert min(jumps)[:2] == (seconds(data["since"]), data["mmsi"])


CHECKS = {
    "gone-dark": check_silence,
    "position-jump": check_jump,
    "identity-conflict": check_conflict,
    "gnss-interference": check_interference,
}


def checked(alerts, messages):
    """The alerts of these kinds, each held to the schema and to the fixes."""
    alerts = [alert for alert in alerts if alert["data"]["kind"] in KINDS]
    for alert in alerts:
        jsonschema.validate(alert, SCHEMA)
        if alert["data"]["evidence"]:
            CHECKS[alert["data"]["about"]](alert, messages)
    return alerts


def episodes(*vessels):
    alerts = checked(score(*vessels, policy=rules()).alerts, together(*vessels))
    return [(life[0]["data"]["mmsi"], life[0]["data"]["kind"], life[0]["data"]["severity"]) for life in lives(alerts)]


def without(messages, first_minute, last_minute):
    minutes = (messages["time"] - START) / 60
    return messages[(minutes < first_minute) | (minutes >= last_minute)]


def anchorages(*easts, receiver=0):
    """A ship on either side of the eastbound lane, at each of these longitudes counted from its start."""
    places = [(east, north) for east in easts for north in (-0.02, 0.02)]
    ships = together(
        *(
            sail(
                219100000 + round(east * 1000) * 2 + (north > 0) + 1,
                [(200, 0, 0)],
                lat=LAT + north,
                lon=LON + east,
                every=180,
            )
            for east, north in places
        )
    )
    ships["receiver"] = receiver
    return ships


PASSAGE = sail(A, [(180, 12, 90)], every=60)  # at 0.17 after half an hour, and at 0.35 after an hour
WEST, EAST = (0.05, 0.1, 0.15, 0.2), (0.3, 0.35, 0.4, 0.45)


def test_a_ship_silent_among_others_is_dark_until_it_is_heard():
    vessels = without(PASSAGE, 30, 150), anchorages(*WEST, *EAST)
    (life,) = lives(checked(score(*vessels).alerts, together(*vessels)))
    assert [seconds(alert["time"]) - START for alert in life] == [pytest.approx(59 * 60, abs=180), 150 * 60]


@pytest.mark.parametrize(
    ("ship_type", "length", "found"), [(30, 25, ["warning"]), (60, 20, ["info"]), (37, 12, ["info"])]
)
def test_a_small_crafts_silence_matters_less(ship_type, length, found):
    boat = without(sail(A, [(180, 12, 90)], ship_type=ship_type, length=length), 30, 150)
    assert [severity for *_, severity in episodes(boat, anchorages(*WEST, *EAST))] == found


def test_a_lane_in_which_others_have_just_been_heard_needs_no_witness_ahead():
    earlier = [sail(B + n, [(180, 12, 90)], start=START - 5000 - 1200 * n, every=60) for n in range(3)]
    assert episodes(without(PASSAGE, 30, 150), anchorages(*WEST), *earlier) == [(A, "gone-dark", "warning")]


@pytest.mark.parametrize(
    "vessels",
    [
        pytest.param([without(PASSAGE, 30, 200), anchorages(*WEST, 0.25)], id="out of range"),
        pytest.param([without(PASSAGE, 30, 61), without(anchorages(*WEST, *EAST), 30.5, 59.5)], id="short outage"),
        pytest.param(
            [without(PASSAGE, 30, 150), anchorages(*WEST, 0.44, 0.45), without(anchorages(0.3, 0.35), 30, 150)],
            id="with it",
        ),
        pytest.param(
            [without(PASSAGE, 30, 150), anchorages(*WEST, 0.44, 0.45), without(anchorages(0.3, 0.35), 5, 150)],
            id="before it",
        ),
        pytest.param([without(PASSAGE, 30, 150), anchorages(*WEST, *EAST, receiver=7)], id="its own receiver"),
        pytest.param([without(PASSAGE[::9], 30, 150), anchorages(*WEST, *EAST)], id="seldom heard"),
    ],
)
def test_a_silence_that_reception_explains_is_nothing(vessels):
    assert episodes(*vessels) == []


def jumped(ship, minute, north=0.3, east=0.0):
    ship = ship.copy()
    later = ship["time"] >= START + minute * 60
    ship["lat"][later] += north
    ship["lon"][later] += east
    return ship


@pytest.mark.parametrize(("north", "east"), [(0.03, 0), (0.3, 0.3), (-20, -140)])
def test_a_jump_is_told_once(north, east):
    assert episodes(jumped(PASSAGE, 30, north, east)) == [(A, "position-jump", "warning")]


def test_a_jump_from_a_position_that_was_marked_as_doubtful_is_a_note():
    ship = PASSAGE.copy()
    ship["lat"][20:60], ship["lon"][20:60], ship["sog"][20:60] = ship["lat"][20], ship["lon"][20], 0
    assert episodes(ship) == [(A, "position-jump", "warning")]
    ship["doubtful"][20:60] = True
    assert episodes(ship) == [(A, "position-jump", "info")]


@pytest.mark.parametrize("error_s", [-605, -245, 245, 605, 3605])
@pytest.mark.parametrize("which", [slice(100, None, 2), slice(100, 130), slice(100, None)], ids=str)
def test_fixes_out_of_time_are_no_jump_no_second_ship_and_no_interference(error_s, which):
    ships = [sail(A + n, [(120, 20, 90)], lat=LAT + 0.03 * n, every=20, seed=n) for n in range(4)]
    for ship in ships:
        ship["time"][which] += error_s
    told = {(alert["data"]["severity"], *alert["data"]["excused"]) for alert in score(*ships, policy=rules()).alerts}
    assert told <= {("info", "mistimed")}


@pytest.mark.parametrize("ship_type", [40, 60, 70])
def test_a_fast_ferry_without_speeds_has_no_wild_fixes(ship_type):
    ferry = sail(A, [(20, 0, 80), (120, 42, 80)], every=600, ship_type=ship_type, length=110)
    ferry["sog"] = ferry["cog"] = np.nan
    output = score(ferry, policy=rules())
    assert (output.doubted, output.tracks["reports"].tolist()) == ({}, [len(ferry)])


def test_three_transmitters_that_come_and_go_are_one_conflict():
    second = without(sail(A, [(420, 8, 0)], lat=LAT - 9, lon=-60, start=START + 10), 30, 300)
    third = sail(A, [(100, 0, 0)], lat=10, lon=140, start=START + 3620)
    assert episodes(sail(A, [(420, 12, 90)]), second, third) == [(A, "identity-conflict", "warning")]


def test_distant_ships_have_only_jumped():
    ships = [jumped(sail(A + n, [(60, 12, 90)], lon=LON + 2 * n), 30) for n in range(4)]
    assert {kind for _, kind, _ in episodes(*ships)} == {"position-jump"}


def test_in_real_traffic_the_numbers_are_right_and_only_true_conflicts_are_raised(shared_data):
    found = set()
    for name in ("socal-2018-06-01_04.csv.gz", "us-2020-01-01-first-4h.csv.gz"):
        archive, engine = Archive([str(shared_data / "traffic" / name)], ReadOptions(), None), Engine(None, rules())
        alerts = [alert for log in archive.log() for alert in engine.process(log).alerts]
        alerts = checked(alerts, joined(list(archive.messages), MESSAGE))
        warnings = [alert for alert in alerts if alert["data"]["severity"] != "info"]
        found |= {(life[0]["data"]["mmsi"], life[0]["data"]["episode"]) for life in lives(warnings)}
    assert sorted(mmsi for mmsi, _ in found) == [303457000, 338182085, 338189586, 366614000, 368059550, 379867543]
