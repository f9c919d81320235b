import numpy as np
import pytest

from tests.stream.scenes import A, bystander, changed
from tests.stream.traffic.calls import ARRIVING, HOUSTON, LEAVING, done, minutes
from tests.traffic import METRES, sail, score
from wakeline.models.sea.port_names import place_at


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


def test_a_ship_that_says_moored_in_mid_ocean_is_in_no_port():
    def calls(**place):
        return done(changed(sail(A, [(120, 0, 0)], every=180, **place), slice(None), status=5), kind="port-call")

    assert (len(calls(lat=27.0, lon=-91.0)), len(calls(lat=29.5, lon=-94.2))) == (0, 1)


@pytest.mark.parametrize(
    ("lat", "lon", "boats", "calls"),
    [(29.3504, -94.7778, 1, 0), (28.95, -90.05, 4, 0), (29.3145, -94.7788, 1, 1), (41.891, -87.603, 4, 4)],
    ids=["in the roads", "at a platform", "at a quay", "at a pier that the shoreline lacks"],
)
def test_boats_that_lie_fast_are_in_port_only_where_a_pier_could_reach(lat, lon, boats, calls):
    lying = {"every": 180, "lon": lon, "ship_type": 60, "length": 25}
    fleet = [sail(A + number, [(120, 0, 0)], lat=lat + 30 * number / METRES, **lying) for number in range(boats)]
    assert len(done(*fleet, kind="port-call")) == calls
    assert score(*fleet).excused["port-call", "beyond-piers"] == boats - calls


def test_a_fix_that_wanders_at_a_berth_is_no_arrival():
    ship = changed(sail(A, [(120, 0, 0)], every=60, **HOUSTON), slice(0, 4), sog=6)
    ship["lat"][:4] += np.array([20, -10, 30, 0]) / METRES
    assert [call["start_seen"] for call in done(ship)] == [False]
    assert [call["start_seen"] for call in done(sail(A, [*ARRIVING, (120, 0, 270)], every=60, **HOUSTON))] == [True]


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
