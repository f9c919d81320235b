"""What vessels did, as facts."""

import numpy as np
import pandas as pd
import pytest

from tests.stream.scenes import A, box, bystander, cable, changed, riding, rules, seconds, steaming, voyage
from tests.traffic import LAT, LON, METRES, START, sail, score
from wakeline.archive import Archive
from wakeline.consumers.fields import activity_rows
from wakeline.models.sea.port_names import place_at
from wakeline.producers.reading import ReadOptions
from wakeline.stream.engine import Engine

HOUSTON = {"lat": 29.74, "lon": -95.2}
ARRIVING, LEAVING = [(10, 8, 270), (6, (8, 0), 270)], [(6, (0, 8), 90), (240, 12, 135)]


def done(*ships, zones=(), kind=None):
    rows = activity_rows(score(*ships, policy=rules(*zones)).activities)
    return [row for row in rows if row["mmsi"] != 219700001 and kind in (None, row["kind"])]


def minutes(row):
    return [round((seconds(row[name]) - START) / 60) for name in ("start", "end")]


def test_a_ship_that_shifts_berth_makes_one_call():
    legs = [*ARRIVING, (120, 0, 270), (5, (0, 5), 270), (30, 5, 270), (5, (5, 0), 270), (120, 0, 270), *LEAVING]
    (call,) = done(sail(A, legs, every=60, **HOUSTON))
    assert [call[name] for name in ("kind", "place", "locode", "berths", "flag")] == [
        "port-call",
        "Houston",
        "USHOU",
        2,
        "DK",
    ]
    assert minutes(call) == pytest.approx([16, 296], abs=3)


def test_a_call_outlasts_a_night_with_the_transmitter_off_and_is_no_gap():
    ship = sail(A, [*ARRIVING, (900, 0, 270), *LEAVING], every=60, **HOUSTON)
    (call,) = done(ship[np.r_[:120, 840 : len(ship)]], bystander(20))
    assert minutes(call) == pytest.approx([16, 916], abs=3)


def test_a_call_that_goes_on_has_no_end_and_says_if_its_start_was_not_seen():
    (call,) = done(sail(A, [(120, 0, 0)], every=180, **HOUSTON))
    assert (call["end"], call["start_seen"]) == (None, False)


def test_a_ship_that_swings_is_at_anchor_whatever_its_status():
    (stay,) = done(voyage(steaming(*ARRIVING, lat=29.25, lon=-94.6), riding(240, status=0), steaming(*LEAVING)))
    assert (stay["kind"], stay["place"], minutes(stay)) == ("anchored", "Galveston", pytest.approx([16, 256], abs=3))


def test_a_launch_beside_a_ship_at_anchor_is_an_encounter_and_at_a_berth_is_not():
    def visit(ship):
        launch = ship[60:120].copy()
        launch["mmsi"], launch["ship_type"], launch["length"], launch["name"] = A - 1, 60, 15, "LAUNCH"
        launch["lat"] += 40 / METRES
        return done(ship, launch, bystander(8), kind="encounter")

    (met,) = visit(voyage(riding(300)))
    assert (met["mmsi"], met["other_mmsi"], met["other_name"]) == (A, A - 1, "LAUNCH")
    assert minutes(met)[0] == pytest.approx(60, abs=2)
    assert visit(sail(A, [(300, 0, 0)], every=60)) == []


@pytest.mark.parametrize("second_m", [30, 90])
def test_a_second_boat_alongside_has_its_own_encounter(second_m):
    ship = voyage(riding(300))

    def boat(mmsi, first, last, metres):
        launch = changed(ship[first:last], mmsi=mmsi, ship_type=60, length=15)
        launch["lat"] += metres / METRES
        return launch

    met = done(ship, boat(A - 1, 60, 200, 60), boat(A - 2, 100, 150, second_m), bystander(8), kind="encounter")
    assert [(row["mmsi"], row["other_mmsi"]) for row in met] == [(A, A - 1), (A, A - 2)]
    assert [minute for row in met for minute in minutes(row)] == pytest.approx([60, 200, 100, 150], abs=4)


@pytest.mark.parametrize(("place", "count"), [(HOUSTON, 0), ({"lat": 28.5, "lon": -94.6}, 1)])
def test_boats_that_keep_together_in_harbour_have_not_met(place, count):
    one = sail(A, [(40, 0.3, 90), (20, 4, 90)], ship_type=37, length=12, **place)
    other = changed(one, mmsi=A + 1, lat=one["lat"] + 20 / METRES, time=one["time"] + 1)
    assert len(done(one, other, kind="encounter")) == count


def test_a_boat_on_the_next_mooring_that_once_swings_close_has_not_met():
    ship = voyage(riding(300))
    boat = changed(ship, mmsi=A - 1, ship_type=60, length=15, lat=ship["lat"] + 200 / METRES)
    boat["lat"][200:205] -= 80 / METRES
    assert done(ship, boat, kind="encounter") == []


def test_a_fix_that_wanders_at_a_berth_is_no_arrival():
    ship = changed(sail(A, [(120, 0, 0)], every=60, **HOUSTON), slice(0, 4), sog=6)
    ship["lat"][:4] += np.array([20, -10, 30, 0]) / METRES
    assert [call["start_seen"] for call in done(ship)] == [False]
    assert [call["start_seen"] for call in done(sail(A, [*ARRIVING, (120, 0, 270)], every=60, **HOUSTON))] == [True]


def test_a_stay_at_anchor_ends_where_one_at_a_berth_begins():
    stay, call = done(voyage(lambda _: riding(90, status=1)({"start": START} | HOUSTON), riding(90, 0, status=5)))
    assert (stay["kind"], call["kind"], stay["end"]) == ("anchored", "port-call", call["start"])
    assert minutes(stay) == pytest.approx([0, 90], abs=15)


@pytest.mark.parametrize(("then_north", "gaps"), [(0, 0), (-0.3, 1)])
def test_a_yacht_that_switches_off_at_a_dock_has_no_gap_unless_it_sails(then_north, gaps):
    yacht = sail(A, [(5, 4, 270), (3, (4, 0), 270)], ship_type=37, length=12, **HOUSTON)
    later = changed(yacht[-3:], time=yacht["time"][-3:] + 4 * 3600, lat=yacht["lat"][-1] + then_north)
    assert len(done(yacht, later, bystander(5), kind="gap")) == gaps


@pytest.mark.parametrize(("knots_unheard", "severity"), [(12, "warning"), (6, "info")])
def test_a_line_that_is_crossed_unheard_is_inferred(knots_unheard, severity):
    ship = sail(A, [(10, 12, 90), (60, knots_unheard, 90), (10, 12, 90)], every=60)
    line = cable(0.15, alert="entry", towards=90, width=50)
    output = score(ship[np.r_[:10, 70:80]], policy=rules(line))
    (visit,) = activity_rows(output.activities)
    assert (visit["inferred"], minutes(visit), visit["lon"]) == (True, [9, 70], pytest.approx(LON + 0.15, abs=0.001))
    alert = output.alerts[0]["data"]
    assert (alert["severity"], alert["inferred"]) == (severity, True)
    assert alert["summary"].endswith("seems to have passed through Baltic Link while unheard for 61 min.")
    assert [visit["inferred"] for visit in done(ship, zones=[line])] == [False]
    assert not score(ship[np.r_[:10, 70:80]], policy=rules(cable(0.15, max_speed=5))).alerts


@pytest.mark.parametrize("hours", [3, 30])
def test_a_gap_tells_where_it_began_and_ended(hours):
    after = sail(A, [(10, 12, 0)], start=START + 570 + hours * 3600, lat=LAT + 0.032 + hours / 10)
    (gap,) = done(sail(A, [(10, 12, 0)]), after, bystander(hours + 1))
    assert (gap["kind"], gap["duration_s"], gap["implied_kn"], gap["reception"]) == ("gap", hours * 3600, 6.0, "poor")
    assert (gap["lat"], gap["end_lat"]) == pytest.approx((LAT + 0.032, after["lat"][0]), abs=0.001)


def test_a_vessel_heard_on_after_a_jump_has_no_gap():
    assert done(sail(A, [(20, 12, 90)]), sail(A, [(240, 12, 90)], start=START + 1200, lat=LAT + 1)) == []


@pytest.mark.parametrize(("ship_type", "expected"), [(30, [[60, 720]]), (70, []), (37, [])])
def test_fishing_takes_in_the_run_between_two_hauls(ship_type, expected):
    legs = [(60, 10, 90), (240, 3, 0), (180, 9, 180), (240, 3, 0), (1200, 10, 270)]
    assert list(map(minutes, done(sail(A, legs, every=300, ship_type=ship_type)))) == expected


def test_a_zone_visit_needs_no_alert():
    (visit,) = done(sail(A, [(90, 12, 90)]), zones=[box(0.05, 0.4, name="Reef", alert="none")])
    assert (visit["kind"], visit["place"], minutes(visit)) == ("zone-visit", "Reef", pytest.approx([9, 69], abs=1))


def test_a_net_buoy_is_listed_as_a_buoy():
    (visit,) = done(sail(979000123, [(60, 0.5, 90)], ship_type=0, length=0), zones=[box(-1, 1)])
    assert (visit["type"], visit["flag"]) == ("buoy", None)


@pytest.mark.parametrize(
    ("lat", "lon", "locode"),
    [
        *((51.9, 4.43, "NLRTM"), (34.149, -119.208, "USNTD"), (29.37, -94.89, "USTXT"), (1.26, 103.82, "SGSIN")),
        *((33.77, -118.22, "USLGB"), (33.752, -118.215, "USLGB"), (33.758, -118.258, "USLAX")),
        *((33.725, -118.25, "USLAX"), (49.287, -123.089, "CAVAN"), (28.411, -80.625, "USPCV")),
        *((29.935, 121.87, "CNNGB"), (30.625, 122.06, "CNYAN")),
    ],
)
def test_ports_have_their_codes(lat, lon, locode):
    assert (place_at(lat, lon)["locode"], place_at(40, -40)) == (locode, {})


def activities_in(path):
    engine, archive = Engine(None, rules()), Archive([str(path)], ReadOptions(), None)
    return activity_rows(event for log in archive.log() for event in engine.process(log).activities)


def test_the_tankers_meeting_off_california_is_an_encounter(shared_data):
    rows = activities_in(shared_data / "traffic/socal-2018-06-05.csv.gz")
    (met,) = (
        row for row in rows if row["kind"] == "encounter" and {row["mmsi"], row["other_mmsi"]} == {311000013, 311000111}
    )
    assert met["start"] < "2018-06-05T15:30" < "2018-06-05T19:50" < met["end"]


def test_longliners_are_found_fishing(shared_data):
    path = shared_data / "fishing/longliners.csv.gz"
    points, found = pd.read_csv(path), False
    for row in activities_in(path):
        if row["kind"] == "fishing":
            found |= (row["mmsi"] == points.MMSI) & points.BaseDateTime.between(row["start"][:-1], row["end"] or "9")
    accuracy = (found[points.is_fishing == 1].mean() + (~found[points.is_fishing == 0]).mean()) / 2
    assert accuracy >= 0.86
