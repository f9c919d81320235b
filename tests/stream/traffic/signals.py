import math
import re
from itertools import pairwise

import jsonschema
import numpy as np
import pytest
import shapely

from tests.stream.scenes import A, lives, metres, rules, seconds
from tests.traffic import LAT, LON, START, sail, score, together
from wakeline.stream.alerts.schema import SCHEMA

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


def jumped(ship, minute, north=0.3, east=0.0):
    ship = ship.copy()
    later = ship["time"] >= START + minute * 60
    ship["lat"][later] += north
    ship["lon"][later] += east
    return ship
