from pytest import approx

from tests.stream.scenes import A, metres
from tests.stream.traffic.signals import without
from tests.stream.traffic.silences import LEGS, said
from tests.traffic import sail


def test_one_that_returns_far_from_her_forecast_is_told_of(model):
    astray = without(sail(A, [(36, 8, 90), (70, 8, 180)]), 35, 95)
    (alert,) = said("reappeared", astray, model=model)
    assert alert["severity"] == "warning"
    assert alert["evidence"][0]["value"] == approx(metres(alert["position"], alert["forecast"][-1]), rel=0.01)
    assert said("reappeared", without(sail(A, LEGS), 35, 95), model=model) == []


def test_in_poor_reception_that_is_a_note():
    (alert,) = said("reappeared", without(sail(A, [(36, 8, 90), (70, 8, 180)], lat=40, lon=-40), 35, 95))
    assert (alert["severity"], alert["excused"]) == ("info", ["poor-reception"])
