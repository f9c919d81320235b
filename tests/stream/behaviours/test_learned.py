"""The learned alerts: what raises them, what must not, and whether what they say is so."""

import re
from datetime import datetime

import numpy as np
import pytest

from tests.stream.scenes import from_port
from tests.traffic import LAT, LON, METRES, START, circling, raised, sail, score, together
from wakeline.archive import Archive
from wakeline.base.toolkit.arrays import joined
from wakeline.producers.reading import ReadOptions
from wakeline.stream.behaviours.registry import KINDS
from wakeline.stream.engine import Engine
from wakeline.stream.log.records import RowKind
from wakeline.stream.policy import Policy

A, LATER = 219800001, START + 3 * 86400
LEARNED = {"unusual-motion", "unusual-segment", "unusual-track", "false-type"}
ONLY_LEARNED = Policy(muted=frozenset(KINDS) - LEARNED)
MOTION = [(A, "unusual-motion")]
PASSAGE = [(60, 12, 90)]
VOYAGES = {
    "has slowed, from|has stopped, from": [*PASSAGE, (3, (12, 4), 90), (40, 4, 90)],
    "has sped up from": [*PASSAGE, (2, (12, 24), 90), (40, 24, 90)],
    "has altered course|has turned|has left the lane": [*PASSAGE, (5, 12, (90, 270)), (40, 12, 270)],
    "has zigzagged|has swerved|has altered course|has left the lane": [
        *PASSAGE,
        *[(2, 12, (55, 125)), (4, 12, 125), (2, 12, (125, 55)), (4, 12, 55)] * 5,
    ],
}


def voyage(legs, **details):
    return sail(A, legs, **{"start": LATER, "seed": 1} | details)


def learned(*vessels, model=None):
    return score(*vessels, model=model, policy=ONLY_LEARNED)


def sentences(output, severity="warning"):
    return [
        each["data"]["summary"]
        for each in output.alerts
        if each["data"]["evidence"] and each["data"]["severity"] == severity
    ]


def scattered(minutes_before=30):
    ship = voyage([(minutes_before + 30, 12, 90)], ship_type=30, length=20)
    ship["lat"][2 * minutes_before :] += np.random.default_rng(0).normal(0, 120, 60) / METRES
    return ship


@pytest.mark.parametrize("words", VOYAGES)
@pytest.mark.parametrize("where", ["no model", "inside", "outside"])
def test_a_plain_change_is_told_with_any_model(model, words, where):
    ship = voyage(VOYAGES[words], lat=LAT if where == "inside" else -40)
    output = learned(ship, model=None if where == "no model" else model)
    assert raised(output) == MOTION
    assert re.search(words, sentences(output)[0])


def test_outside_its_area_a_model_scores_as_the_starter_does(model):
    ship = circling(lat=-40)
    own, starter = (learned(ship, model=each).tracks for each in (model, None))
    scores = ["score", "dbn_bits", "dbn_peak_bits", "summary_bits", "tadfm_ratio", "tadfm_peak"]
    assert own[scores].tolist() == starter[scores].tolist()


@pytest.mark.parametrize("every", [720, 1500])
def test_a_ship_that_is_seldom_heard_is_judged(model, every):
    steady, stopping = ([(75, 12, 90), (2, (12, knots), 90), (70, knots, 90)] for knots in (12, 0.2))
    calm, odd = (learned(voyage(legs, every=every), model=model) for legs in (steady, stopping))
    assert (raised(calm), raised(odd)) == ([], MOTION)
    assert odd.tracks["score"] > 2 * calm.tracks["score"]


@pytest.mark.parametrize(("cruise", "spike"), [(0, 58.8), (12, 47.7), (12, 0)])
def test_one_bad_speed_is_nothing(cruise, spike):
    ship = voyage([(120, cruise, 90)], every=60)
    ship["sog"][70] = spike
    output = learned(ship)
    assert output.alerts == []
    assert output.steps["sog"] == pytest.approx(cruise, abs=0.5)


def test_a_trivial_excess_is_nothing(model):
    assert learned(voyage([*PASSAGE, (1, (12, 13.5), (90, 100)), (50, 13.5, 100)]), model=model).alerts == []


@pytest.mark.parametrize("vessel", [{"ship_type": 36, "length": 12}, {"ship_type": 31, "length": 25}])
def test_a_tack_or_a_wait_is_no_warning_for_a_small_vessel(vessel):
    tacking = [(25, 6, 45), (1, 6, (45, 135)), (25, 6, 135), (1, 6, (135, 45))] * 2
    waiting = [(60, 6, 90), (10, (6, 0), 90), (40, 0, 90)]
    legs = tacking if vessel["ship_type"] == 36 else waiting
    assert raised(learned(voyage(legs, **vessel))) == []
    assert raised(learned(voyage([(minutes, 2 * np.array(knots), way) for minutes, knots, way in tacking]))) == MOTION


def test_a_vessels_own_routine_is_normal_for_it_alone(model):
    crossing = [(20, 0, 0), (3, (0, 16), 0), (25, 16, 0), (3, (16, 0), 0), (20, 0, 180)]
    ferry = {"lat": LAT + 0.15, "lon": LON + 0.4, "ship_type": 60, "length": 45, "start": LATER, "seed": 5}
    regular, stranger = (learned(sail(mmsi, crossing, **ferry), model=model) for mmsi in (219_900_001, A))
    assert regular.alerts == []
    assert regular.tracks["score"] < stranger.tracks["score"]


def test_fixes_that_start_to_scatter_are_a_warning_and_a_poor_set_is_a_note():
    assert "scattered positions" in sentences(learned(scattered()))[0]
    assert raised(learned(scattered(0))) == []
    assert any("scattered positions" in text for text in sentences(learned(scattered(0)), "info"))


def test_a_wrong_compass_or_clock_is_no_scatter():
    ship = voyage([(90, 18, 90)], every=120)
    ship["cog"] += 12
    ship["time"] += np.random.default_rng(0).integers(-20, 20, len(ship))
    assert raised(learned(ship)) == []


def test_company_means_vessels_under_way():
    def others(knots, spacing):
        places = [
            {"lat": LAT + 0.002 * (-1) ** n, "lon": LON + spacing * n}
            for n in range(round(0.2 / spacing) if not knots else 4)
        ]
        return [
            sail(A + 1 + n, [(40, knots, 90)], start=LATER, ship_type=37, length=12, **at)
            for n, at in enumerate(places)
        ]

    ship = voyage([(40, 12, 90)])
    assert "4 vessels within 500 m" in sentences(learned(ship, *others(12, 0.001)))[0]
    assert raised(learned(ship, *others(0, 0.002))) == []


def test_the_peaks_find_a_strange_half_hour_in_a_long_track(model):
    calm, odd = (learned(ship, model=model).tracks[0] for ship in (voyage([(140, 12, 90)]), circling(start=LATER)))
    assert odd["dbn_peak_bits"] > calm["dbn_peak_bits"] + 5
    assert odd["tadfm_peak"] > calm["tadfm_peak"]
    assert np.isnan(learned(voyage([(20, 12, 90)]), model=model).tracks["dbn_peak_bits"]).all()


def seconds(text):
    return datetime.fromisoformat(text).timestamp()


def legs_of(fixes):
    """Metres east and north, as complex numbers."""
    return (np.diff(fixes["lon"]) * np.cos(np.radians(fixes["lat"][1:])) + 1j * np.diff(fixes["lat"])) * METRES


def recomputed(item, data, fixes):
    """An item's value from the raw fixes, and how near it must be."""
    name, until, since = item["name"], seconds(item["time"]), seconds(data["since"])
    if name.startswith("distance from"):
        return from_port(item, data), 0.01 * item["value"]
    at, earlier = fixes[np.argmin(np.abs(fixes["time"] - until))], fixes[fixes["time"] <= until + 0.5]
    if name in ("speed", "course", "length"):
        assert abs(at["time"] - until) < 1
        return at[{"speed": "sog", "course": "cog", "length": "length"}[name]], 0.001
    if name.startswith("total turn"):
        start = min(seconds(other["time"]) for other in data["evidence"] if other["name"] == "course")
        turning = earlier[earlier["time"] >= start - 0.5]
        steered = np.minimum(turning["sog"][1:], turning["sog"][:-1]) > 2
        turned = np.nansum(((np.diff(turning["cog"]) + 180) % 360 - 180)[steered])
        return turned if name.endswith("starboard") else -turned, 1
    if name.startswith("scattered"):
        courses = np.radians(90 - earlier["cog"][1:])
        aside = np.abs((legs_of(earlier) * np.exp(-1j * courses)).imag)[-12:]
        return np.count_nonzero(aside > 25), 3  # the engine allows a little more on a long leg
    if name == "average speed under way":
        times = np.arange(since, until, 60)
        knots = np.interp(times, fixes["time"], fixes["sog"])
        heard = np.diff(fixes["time"], append=np.inf)[np.searchsorted(fixes["time"], times, "right") - 1] <= 2100
        return knots[heard & (knots > 2)].mean(), 0.5
    if data["about"] == "unusual-segment":
        said = {other["name"]: other.get("value") for other in data["evidence"]}
        since = until - 30 * round(said["total distance"] / said["average speed"] * 3600 / 1852 / 30)
        points = np.zeros(round((until - since) / 30) + 1, fixes.dtype)
        for axis in ("lat", "lon"):
            points[axis] = np.interp(np.linspace(since, until, len(points)), fixes["time"], fixes[axis])
        total, direct = np.abs(legs_of(points)).sum(), abs(legs_of(points).sum())
        value = {"total distance": total, "distance made good": direct}.get(name, total / (until - since) * 3600 / 1852)
        return value, 0.02 * value + (5 if item["unit"] == "m" else 0.01)
    whole = earlier[earlier["time"] >= since - 0.5]
    if name in ("total duration", "top speed"):
        return (until - since, 1) if name == "total duration" else (np.nanmax(whole["sog"]), 0.001)
    return None


def check_numbers(alerts, messages):
    """Gives the names of what was recomputed."""
    checked, positions = set(), messages[messages["kind"] == RowKind.POSITION]
    for data in (alert["data"] for alert in alerts if alert["data"]["kind"] in LEARNED and alert["data"]["evidence"]):
        fixes, unexplained = positions[positions["mmsi"] == data["mmsi"]], data["summary"]
        for item in data["evidence"]:
            if "value" in item and (found := recomputed(item, data, fixes)):
                assert item["value"] == pytest.approx(found[0], abs=float(found[1])), (data["summary"], item)
                checked.add(item["name"])
        told = " ".join(str(value) for item in data["evidence"] for value in item.values())
        told += f" {data['since']} {data['vessel']['name']} {data['mmsi']}"
        numbers = re.compile(r"\d+(?:[.:,]\d+)?")
        assert all(number in told for number in numbers.findall(unexplained)), (unexplained, told)
        assert "bits" not in unexplained
    return checked


def test_every_number_can_be_recomputed_from_generated_fixes(model):
    ships = [voyage(legs) for legs in VOYAGES.values()]
    ships += [scattered(), circling(start=LATER), voyage([*PASSAGE, (4, (12, 6), (90, 400)), (30, 6, 400)], every=240)]
    ships += [voyage([*PASSAGE, (2, 12, (90, 260)), (30, 12, 260)], every=180), voyage([(60, 12, 90)], ship_type=37)]
    checked = set()
    for ship in ships:
        checked |= check_numbers(learned(ship, model=model).alerts, together(ship))
    assert checked >= {"speed", "course", "total turn to starboard", "length", "average speed under way"}


def test_every_number_can_be_recomputed_from_real_fixes(shared_data):
    archive = Archive([str(shared_data / "traffic/ships-east-2020-01-01-late.csv.gz")], ReadOptions(), None)
    engine = Engine(None, Policy(budget=10, muted=ONLY_LEARNED.muted))
    alerts = [alert for reports in archive.log() for alert in engine.process(reports).alerts]
    blocks = list(archive.messages)
    assert check_numbers(alerts, joined(blocks, blocks[0].dtype)) >= {"speed", "course"}


def test_one_alteration_at_a_waypoint_is_no_warning_and_turning_about_is():
    waypoint, about = ([*PASSAGE, (minutes, 12, (90, to)), (50, 12, to)] for minutes, to in ((8, 140), (20, 260)))
    assert (raised(learned(voyage(waypoint))), raised(learned(voyage(about)))) == ([], MOTION)
