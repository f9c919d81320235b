"""Incidents one after another, in any order, with spoofing and silence laid over them and nothing muted."""

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.stream.scenes import A, B, beacon, box, bystander, changed, geojson, riding, seconds
from tests.traffic import METRES, START, log_of, sail, together
from wakeline.producers.messages import Tally, checked
from wakeline.stream.engine import Engine
from wakeline.stream.policy import Policy
from wakeline.stream.watch_list import Entry, WatchList
from wakeline.stream.zones import Zones

OCEAN = {"lat": 40.0, "lon": -40.0}
GET_UNDER_WAY = [(8, (0, 13), 90), (25, 13, 90)]


def _sailing(*legs, heading=None, **fields):
    def part(place):
        return changed(sail(A, legs, every=60, **place), **fields | ({"heading": heading} if heading else {}))

    return part


# Each begins and ends at rest.
INCIDENTS = {
    "blackout": [_sailing(*GET_UNDER_WAY, (10, (13, 0), 90)), _sailing((40, 0.2, 170), heading=90, status=2)],
    "drift": [_sailing((45, 1.5, 170), (3, 0, 170), heading=90)],
    "dragging": [riding(80, 10, status=1), riding(40, 0, drag_kn=1, status=1)],
    "grounding": [_sailing((50, 0, 90), status=6)],
    "stranding": [_sailing(*GET_UNDER_WAY, (0.4, (13, 0), 90), (4, 0, 90)), _sailing((70, 0, 90), status=6)],
    "meeting": [_sailing(*GET_UNDER_WAY, (20, 13, 90), (10, (13, 0), 90))],
}
CHAINS = st.lists(st.sampled_from(list(INCIDENTS)), min_size=1, max_size=5)
SPANS = st.lists(st.tuples(st.floats(0.02, 1), st.sampled_from([4, 25, 90, 420])), max_size=2)


def sailed(chain, start=START):
    """The ship, those that it meets head on, and when each incident began."""
    parts, others, starts, place = [], [], [], OCEAN | {"start": start}
    for name in ("", *chain):
        starts.append(place["start"])
        for part in INCIDENTS.get(name, [_sailing((15, 0, 90))]):
            parts.append(ship := part(place))
            place = {"lat": ship["lat"][-1], "lon": ship["lon"][-1], "start": ship["time"][-1] + 60}
        if name == "meeting":
            at = ship[45]
            east = 10 * 1852 / 3 / METRES / np.cos(np.radians(at["lat"]))
            begun = {"lat": at["lat"], "lon": at["lon"] + east, "start": at["time"] - 1200 + 7}
            others.append(sail(B + len(others), [(30, 10, 270)], every=20, **begun))
    return together(*parts), others, starts[1:]


def within(ship, spans):
    firsts = [(ship["time"][0] + share * np.ptp(ship["time"]), minutes) for share, minutes in spans]
    return (
        sum(((ship["time"] >= at) & (ship["time"] < at + 60 * minutes) for at, minutes in firsts), 0 * ship["time"]) > 0
    )


def interfered(ship, spans, how):
    """With four others, which keep station some miles off."""
    ships = [ship.copy(), *(changed(ship, mmsi=A + 100 + n, lat=ship["lat"] + 0.04 * n, status=0) for n in range(1, 5))]
    for each in ships:
        rows = within(each, spans)
        if how == "shifted":
            each["lat"][rows] += 0.4
        else:
            each["lat"][rows], each["lon"][rows] = (91, 181) if how == "jammed" else (40.7, -39.8)
            each["sog"][rows] = np.nan if how == "jammed" else 21
    return [checked(each, Tally()) for each in ships]


def alerts_of(*vessels, policy=None):
    return Engine(None, policy).process(log_of(together(*vessels, bystander(24)))).alerts


def standing(alerts, mmsi, time):
    latest = {alert["data"]["episode"]: alert for alert in alerts if seconds(alert["time"]) <= time}
    going_on = (alert["data"] for alert in latest.values() if not alert["type"].endswith("cleared"))
    return [(data["kind"], data["severity"]) for data in going_on if data["mmsi"] == mmsi]


def criticals(alerts, since=0):
    news = (
        alert for alert in alerts if alert["data"]["news"] in ("found", "worse") and seconds(alert["time"]) >= since
    )
    told = ((alert["data"], seconds(alert["time"])) for alert in news if alert["data"]["severity"] == "critical")
    grave = ("aground", "sudden-stop", "collision-risk", "zone")
    return {(data["about"], time) for data, time in told if data["about"] in grave and data["mmsi"] == A}


@settings(max_examples=300)
@given(CHAINS, SPANS, st.sampled_from(["gathered", "shifted", "jammed"]), SPANS)
def test_a_reported_grounding_is_told_at_once_and_stands_while_it_lasts(chain, spoofing, how, silences):
    ship, others, _ = sailed([*chain[:-1], "grounding", chain[-1]])
    ship = ship[~within(ship, silences) | (ship["time"] < START + 300)]
    own, *companions = interfered(ship, spoofing, how)
    alerts, says = alerts_of(own, *companions, *others), own["status"] == 6
    for time in own["time"][1:][says[1:] & says[:-1]]:
        found = {severity for kind, severity in standing(alerts, A, time) if kind == "aground"}
        forgotten = np.diff(own["time"]).max() > 6 * 3600 or (how == "shifted" and spoofing)
        assert found & ({"critical", "warning"} if forgotten else {"critical"}), time - START


@settings(max_examples=60)
@given(CHAINS, st.lists(st.integers(0, 20 * 60), min_size=1, max_size=4), SPANS)
def test_a_beacon_is_told_at_once_and_is_one_emergency(chain, minutes, spoofing):
    ship, others, _ = sailed(chain)
    bursts = [changed(beacon(3, start=START + 60 * minute), **OCEAN) for minute in minutes]
    alerts = alerts_of(*interfered(ship, spoofing, "gathered"), *others, *bursts)
    for time in range(START + 60 * min(minutes), START + 23 * 3600, 1800):
        assert standing(alerts, 970010001, time) == [("distress", "critical")]


@settings(max_examples=80)
@given(CHAINS, st.sampled_from([A, B]), st.sampled_from(["plain", "exempt", "listed"]), st.booleans())
def test_swapping_the_mmsis_of_a_pair_changes_nothing(chain, chosen, treatment, alongside):
    ship, others, _ = sailed(chain)
    if alongside:
        others = [changed(ship, mmsi=B, name="SHIP 2", lat=ship["lat"] + 0.0006, time=ship["time"] + 7, status=0)]

    def story(numbers):
        mmsi = numbers[chosen]
        policy = Policy(
            exempt=frozenset({mmsi} if treatment == "exempt" else ()),
            watch_list=WatchList((Entry(mmsi=mmsi),) * (treatment == "listed")),
        )
        vessels = [changed(each, mmsi=numbers.get(each["mmsi"][0], each["mmsi"][0])) for each in (ship, *others)]
        return sorted(
            (
                alert["time"],
                alert["type"],
                alert["data"]["vessel"]["name"] or "",
                alert["data"]["severity"],
                alert["data"]["findings"],
            )
            for alert in alerts_of(*vessels, policy=policy)
        )

    assert story({A: A, B: B}) == story({A: B, B: A})


def bystanders(ship, share):
    """Fishing boats and a tug that lie beside its way, and yachts that lose their fix some miles off."""
    at, minutes = ship[round(share * (len(ship) - 1))], np.ptp(ship["time"]) / 60

    def lying(number, north, **details):
        return sail(A + 200 + number, [(minutes, 0, 0)], lat=at["lat"] + north, lon=at["lon"], every=60, **details)

    boats = [lying(n, 0.003 + n / 1000, ship_type=52 if n == 4 else 30, length=20) for n in range(5)]
    yachts = [changed(lying(5 + n, 0.2 + n / 500, ship_type=37, length=12), slice(8, None), lat=91) for n in range(5)]
    return [*boats, *(checked(yacht, Tally()) for yacht in yachts)]


@settings(max_examples=80)
@given(CHAINS, st.floats(0, 1), st.sampled_from([0, 9, 40, 140]), st.sampled_from(["info", "warning", "critical"]))
def test_bystanders_and_other_zones_remove_no_critical_alert(chain, share, count, severity):
    ship, others, _ = sailed([*chain, "stranding", "meeting"])

    def zone(name, **properties):
        return box(-56, -53, height=16, name=name, **properties)

    reef = zone("Reef", severity="critical", max_stay=30)
    crowd = [zone(f"Zone {n}", severity=severity) for n in range(count * (severity != "critical" or count < 50))]
    alone = criticals(alerts_of(ship, *others, policy=Policy(zones=Zones.parse(geojson(reef)))))
    crowded = alerts_of(
        ship, *others, *bystanders(ship, share), policy=Policy(zones=Zones.parse(geojson(*crowd, reef)))
    )
    assert {kind for kind, _ in alone} == {"aground", "sudden-stop", "collision-risk", "zone"}
    assert alone <= criticals(crowded)


@settings(max_examples=100)
@given(CHAINS, st.sampled_from(["stranding", "meeting"]))
def test_earlier_alerts_remove_no_critical_alert(chain, last):
    def story(chain):
        ship, others, starts = sailed(chain)
        return {(kind, time - starts[-1]) for kind, time in criticals(alerts_of(ship, *others), starts[-1])}

    assert story([*chain, last]) >= story([last]) != set()
