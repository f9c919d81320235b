from tests.stream.scenes import A
from tests.stream.traffic.casualties import found
from tests.stream.traffic.strange_ships import RULES_ONLY
from tests.traffic import raised, sail, score


def test_a_ship_on_bornholm_is_over_land(model):
    assert raised(score(sail(A, [(20, 12, 0)], lat=55.06, lon=14.95), model=model, policy=RULES_ONLY)) == [
        (A, "over-land")
    ]


def test_a_ship_that_winds_inland_may_be_on_a_river(model):
    inland = {"lat": 55.06, "lon": 14.95}
    assert found(sail(A, [(3, 12, 0), (3, 12, 30)] * 3, **inland), model=model) == [("over-land", "info")]
    assert ("over-land", "warning") in found(sail(A, [(20, 12, 0)], **inland), model=model)
