"""Forecasts, from routes and without."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

import wakeline
from tests import traffic
from tests.stream.scenes import A, metres
from tests.stream.waters import COAST, KM_A_MINUTE, place, ship, waters, with_routes
from wakeline.models.routes.forecasting import forecast
from wakeline.models.routes.guides import Outset
from wakeline.models.routes.points import no_routes

TURNING = [(45, 12, 90), (200, 12, 0)]


def outset(x=0.0, y=0.0, knots=12, course=90):
    outsets = Outset.table(1)
    outsets[["mmsi", "lat", "lon", "sog", "cog", "large"]] = A, *place(x, y).values(), knots, course, True
    return outsets


def routes_of(legs):
    return with_routes(*(ship(-2, legs, n / 20, A + 1 + n, every=60) for n in range(6))).routes


@given(st.floats(3, 25), st.floats(0, 359))
def test_with_no_routes_it_is_dead_reckoning_in_a_growing_circle(knots, course):
    with waters():
        (places,) = forecast(no_routes(), outset(knots=knots, course=course)).places
    assert [metres(place(0), each) for each in places] == approx(knots * 1852 * np.array([0.5, 1, 2, 3]), rel=0.01)
    assert (np.diff(places["radius_m"], prepend=0) > 0).all()


def test_it_keeps_her_off_the_land():
    with waters(COAST):
        (places,) = forecast(no_routes(), outset(-30)).places
    assert place(-5)["lon"] < places["lon"][-1] < place(0)["lon"]


def test_she_turns_where_others_did():
    went = ship(-2, TURNING, every=60)
    assert metres(forecast(routes_of(TURNING), outset()).places[0, 2], went[125]) < 1500


def test_and_the_other_way_too():
    corner_km = 45 * 12 * KM_A_MINUTE - 2
    (places,) = forecast(routes_of(TURNING), outset(corner_km, 12, course=180)).places
    assert metres(places[1], place(corner_km - 10.2)) < 1500


def test_she_stops_where_others_did():
    (places,) = forecast(routes_of([(40, 12, 90), (10, (12, 0), 90), (200, 0, 90)]), outset()).places
    assert metres(places[3], place(45 * 12 * KM_A_MINUTE - 2)) < 1500


@pytest.fixture(scope="module")
def day(tmp_path_factory):
    fixes, folder = traffic.normal_traffic(6, traffic.START + 3 * 86400, seed=3), tmp_path_factory.mktemp("day")
    (folder / "whole.csv").write_text(traffic.csv_text(fixes))
    (folder / "cut.csv").write_text(traffic.csv_text(fixes[fixes["time"] <= fixes["time"][0] + 3 * 3600]))
    return folder


def test_a_forecast_rests_only_on_what_was_heard_by_then(day, model):
    whole, cut = (
        wakeline.score(day / name, model=model, forecasts=True).forecasts for name in ("whole.csv", "cut.csv")
    )
    assert len(cut) > 100 and set(whole.ahead_min) == {30, 60, 120, 180} and set(whole.time.dt.minute) == {0, 30}
    pd.testing.assert_frame_equal(cut, whole[: len(cut)])
