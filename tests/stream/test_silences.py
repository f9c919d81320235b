"""Ships that fall silent where training heard ships well, and those that come back elsewhere."""

import pytest
from pytest import approx

from tests.stream.scenes import A, B, bystander, metres
from tests.stream.test_signals import without
from tests.traffic import LAT, LON, START, sail, score

LEGS = [(110, 8, 90)]


def said(kind, *ships, model=None):
    alerts = (alert["data"] for alert in score(*ships, bystander(3), model=model).alerts)
    return [data for data in alerts if data["about"] == kind and data["evidence"] and data["mmsi"] == A]


def test_with_no_witness_it_goes_by_how_well_ships_are_usually_heard(model):
    ship = sail(A, LEGS)
    (alert,) = said("gone-dark", ship[:70], model=model)
    assert alert["severity"] == "warning" and "ships are usually heard all along its way" in alert["summary"]
    heard, now, *later = alert["forecast"]
    assert metres(heard, ship[69]) < 5 and metres(now, ship[130]) < 500 and 0 < now["radius_m"] < later[0]["radius_m"]
    assert said("gone-dark", ship[:70]) == []


@pytest.mark.parametrize(
    "ships",
    [
        [sail(A, LEGS, lat=LAT - 0.3)[:70]],
        [sail(A, LEGS)[50:70]],
        [sail(A, [(30, 12, 90), (75, 12, 102)], lon=LON + 0.26)],
        [sail(A, LEGS, start=START + 3600)[:70], sail(B, LEGS)[:70]],
    ],
    ids=["off the lane", "only just heard", "at the edge of reception", "another is missing there"],
)
def test_but_not_where_that_says_nothing(model, ships):
    assert said("gone-dark", *ships, model=model) == []


def test_one_that_returns_far_from_her_forecast_is_told_of(model):
    astray = without(sail(A, [(36, 8, 90), (70, 8, 180)]), 35, 95)
    (alert,) = said("reappeared", astray, model=model)
    assert alert["severity"] == "warning"
    assert alert["evidence"][0]["value"] == approx(metres(alert["position"], alert["forecast"][-1]), rel=0.01)
    assert said("reappeared", without(sail(A, LEGS), 35, 95), model=model) == []


def test_in_poor_reception_that_is_a_note():
    (alert,) = said("reappeared", without(sail(A, [(36, 8, 90), (70, 8, 180)], lat=40, lon=-40), 35, 95))
    assert (alert["severity"], alert["excused"]) == ("info", ["poor-reception"])
