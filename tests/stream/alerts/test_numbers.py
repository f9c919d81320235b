"""Each number in a rule's sentence is in its evidence, and is worked out again here from the fixes, with other code."""

import cmath
import math
import re

import numpy as np
import pytest
from hypothesis import given, settings

from tests.stream.generated import POLICIES, traffic
from tests.stream.scenes import A, B, beacon, box, from_port, metres, riding, rules, seconds, voyage
from tests.traffic import LAT, LON, START, log_of, sail, together
from wakeline.archive import Archive
from wakeline.base.toolkit.arrays import joined
from wakeline.producers.messages import MESSAGE
from wakeline.producers.reading import ReadOptions
from wakeline.stream.engine import Engine

SCALES = {"NM": 1852, "h": 3600, "min": 60}
SLACK = {"m": 3, "s": 0.01, "kn": 0.001, "°": 0.5, "°T": 0.01, "°N": 1e-5, "°E": 1e-5}


def vector(one, other):
    """North is real, and east imaginary."""
    east = ((other["lon"] - one["lon"] + 180) % 360 - 180) * math.cos(math.radians((one["lat"] + other["lat"]) / 2))
    return complex(other["lat"] - one["lat"], east) * 111_195


def velocity(fix):
    return cmath.rect(fix["sog"] * 1852 / 3600, math.radians(fix["cog"])) if fix["sog"] > 0 else 0


def angle(degrees):
    return abs((degrees + 180) % 360 - 180)


class Case:
    def __init__(self, alert, messages):
        self.data, self.told = alert["data"], seconds(alert["time"])
        self.items = {item["name"]: item for item in self.data["evidence"] if "value" in item}
        self._messages = messages[~np.isnan(messages["lat"])]
        self.time = max(seconds(item["time"]) for item in self.items.values())
        self.now = self.fix(self.time)

    def fix(self, time, mmsi=None):
        """The latest by then; of two transmitters' at once, the nearer."""
        fixes = self._messages[
            (self._messages["mmsi"] == (mmsi or self.data["mmsi"])) & (self._messages["time"] <= time + 0.001)
        ]
        return min(fixes[fixes["time"] == fixes["time"][-1]], key=lambda fix: metres(fix, self.data["position"]))

    def began(self, name):
        """The fix that a duration is counted from, which must be one."""
        time = seconds(self.items[name]["time"]) - self.items[name]["value"]
        assert self.fix(time + 0.01)["time"] == pytest.approx(time, abs=0.02)
        return self.fix(time + 0.01)

    def reported(self, name):
        return self.fix(seconds(self.items[name]["time"]))

    def speeds_so_far(self):
        fixes = self._messages
        return fixes["sog"][(fixes["mmsi"] == self.data["mmsi"]) & (fixes["time"] <= self.now["time"])]

    def other(self):
        """Its position, reckoned on to now, and its velocity."""
        fix = self.fix(self.time, self.data["other_mmsi"])
        runs = [velocity(each) * (self.time - each["time"]) * (each["sog"] >= 0.5) for each in (self.now, fix)]
        return vector(self.now, fix) + runs[1] - runs[0], velocity(fix)


def sudden_stop(case):
    start = case.reported("speed before")
    return {
        "speed before": start["sog"],
        "time between them": case.now["time"] - start["time"],
        "distance between them": metres(start, case.now),
    }


def lapse(name):
    def numbers(case):
        start = case.began(name)
        made_good = math.degrees(cmath.phase(vector(start, case.now)))
        return {
            name: case.now["time"] - start["time"],
            **dict.fromkeys(
                ("distance made good", "distance against the lane", "change of position"), metres(start, case.now)
            ),
            "course off heading": angle(case.now["cog"] - case.now["heading"]),
            "track made good off heading": angle(made_good - case.now["heading"]),
            "course": case.now["cog"],
        }

    return numbers


def status(case):
    assert case.fix(case.told)["status"] == {"not-under-command": 2, "aground": 6}[case.data["about"]]
    return {"speed before": case.reported("speed before")["sog"]} if "speed before" in case.items else {}


def rendezvous(case):
    until = seconds(case.items["time together"]["time"])
    assert case.fix(until + 0.01, case.data["other_mmsi"])["time"] == pytest.approx(until, abs=0.02)
    return {"time together": until - seconds(case.data["since"]), "distance apart": abs(case.other()[0])}


def collision_risk(case):
    place, motion = case.other()
    ahead = np.arange(0, 400, 0.005)
    ranges = np.abs(place + (motion - velocity(case.now)) * ahead)
    numbers = {"CPA": ranges.min(), "TCPA": pytest.approx(ahead[ranges.argmin()], abs=0.5), "range": abs(place)}
    return numbers | {"clear water between the hulls": pytest.approx(ranges.min() / 2, abs=ranges.min() / 2)}


def zone(case):
    numbers = dict.fromkeys(set(case.items) - {"average speed on passage"}, case.now["sog"])
    for name in numbers.keys() & {"time inside", "time stopped"}:
        numbers[name] = case.now["time"] - case.began(name)["time"]
    if "worst speed so far" in case.items:
        numbers["worst speed so far"] = case.reported("worst speed so far")["sog"]
    if "average speed on passage" in case.items:
        speeds = case.speeds_so_far()
        least, most = speeds[speeds > 5].min(), speeds.max()
        numbers["average speed on passage"] = pytest.approx(float(least + most) / 2, abs=float(most - least) / 2 + 0.01)
    return numbers


NUMBERS = {
    "sudden-stop": sudden_stop,
    "drift": lapse("time taken"),
    "loitering": lapse("time since it slowed"),
    "wrong-way": lapse("time against the lane"),
    "frozen-position": lapse("time"),
    "over-land": lapse("time inland"),
    "not-under-command": status,
    "aground": status,
    "rendezvous": rendezvous,
    "collision-risk": collision_risk,
    "zone": zone,
    "anchor-dragging": lapse("time taken"),
    "distress": lambda case: {"latitude": case.now["lat"], "longitude": case.now["lon"]},
}
LEARNED = {"average course here"}  # comes from the model, and not from this vessel


def check_sentence(data):
    sentence = re.sub(
        r"\(MMSI \d+\)|SHIP \d+|\b\d{7,9}\b", "", data["summary"].replace(data["vessel"]["name"] or "\0", "")
    )
    given = " ".join(f"{item['seen']} {item['normal']}" for item in data["evidence"])
    assert set(re.findall(r"\d[\d,.]*\d|\d", sentence)) <= set(re.findall(r"\d[\d,.]*\d|\d", given)), data["summary"]


def checked_kinds(alerts, messages):
    kinds = set()
    for alert in alerts:
        data = alert["data"]
        if data["about"] not in NUMBERS or not any("value" in item for item in data["evidence"]):
            continue
        check_sentence(data)
        case = Case(alert, messages)
        expected = {"speed": case.now["sog"]} | NUMBERS[data["about"]](case)
        expected |= {name: from_port(item, data) for name, item in case.items.items() if "distance from " in name}
        for name in set(case.items) - LEARNED:
            item, number = case.items[name], expected[name]
            slack = SLACK[item["unit"]] + 0.002 * item["value"] * (item["unit"] == "m")
            assert item["value"] == (pytest.approx(number, abs=slack) if np.isscalar(number) else number), data[
                "summary"
            ]
            shown, unit = re.fullmatch(r"(-?[\d,.]+) ?(.*)", item["seen"]).groups()
            rounding = 0.501 * 10.0 ** -len(shown.partition(".")[2])
            value = item["value"] / SCALES.get(unit, 1)
            assert (angle if unit == "°" else abs)(float(shown.replace(",", "")) - value) <= rounding
        kinds.add(data["about"])
    return kinds


@settings(max_examples=150)
@given(traffic(unique_by=lambda ship: ship["mmsi"][0]), POLICIES)
def test_in_generated_traffic(model, messages, policy):
    checked_kinds(Engine(model, policy).process(log_of(messages)).alerts, messages)


def test_for_one_of_each_kind(model):
    aground = sail(A, [(10, 13, 90), (0.5, (13, 0), 90), (50, 0, 90)], lon=LON + 0.1)
    aground["status"][30:] = 6
    adrift = sail(A + 2, [(20, 12, 90), (10, (12, 1), 90), (60, 0.7, 170)], lat=LAT - 1)
    adrift["heading"], adrift["status"][55:] = 90, 2
    frozen = sail(A + 3, [(30, 12, 90)], lat=LAT - 2, seed=1)
    frozen["lat"][9:], frozen["lon"][9:] = frozen["lat"][8], frozen["lon"][8]
    alongside = [sail(A + 4 + n, [(60, 2, 90)], lat=LAT - 3 + n / 1500, start=START + n) for n in (0, 1)]
    head_on = [sail(A + 6 + n, [(20, 12 - n, 90 + 180 * n)], lat=40, lon=-40 + n / 12, start=START + n) for n in (0, 1)]
    others = sail(B, [(20, 12, 270)], lon=LON + 0.35), sail(A + 8, [(20, 12, 0)], lat=55.06, lon=14.95), beacon(2)
    dragging = voyage(riding(90, 10, mmsi=A + 9), riding(60, 0, drag_kn=1, mmsi=A + 9))
    dragging["lat"] -= 5
    messages = together(dragging, aground, adrift, frozen, *alongside, *head_on, *others)
    alerts = Engine(model, rules(box(0, 1, name="Reef", max_speed=10))).process(log_of(messages)).alerts
    assert checked_kinds(alerts, messages) == set(NUMBERS)


@pytest.mark.parametrize(
    ("name", "kinds"),
    [
        ("traffic/socal-2018-06-05.csv.gz", {"drift", "rendezvous", "not-under-command"}),
        ("traffic/ships-east-2020-01-01-early.csv.gz", {"drift", "rendezvous"}),
        ("incidents/golden-ray-capsize.csv", {"sudden-stop"}),
    ],
)
def test_in_real_traffic(shared_data, name, kinds):
    engine, archive = Engine(None, rules()), Archive([str(shared_data / name)], ReadOptions(), None)
    alerts = [alert for log in archive.log() for alert in engine.process(log).alerts]
    assert checked_kinds(alerts, joined(list(archive.messages), MESSAGE)) >= kinds
