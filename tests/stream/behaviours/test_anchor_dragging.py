import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.stream.scenes import B, feature, riding, rules, steaming, voyage
from tests.traffic import LAT, LON, METRES, sail, score


def dragging(*ships, zones=()):
    alerts = [alert for alert in score(*ships, policy=rules(*zones)).alerts if alert["data"]["evidence"]]
    return [alert["data"] for alert in alerts if alert["data"]["kind"] == "anchor-dragging"]


@given(st.integers(10, 90), st.integers(170, 390), st.sampled_from([1, 255]))
def test_a_ship_may_swing_right_round_on_any_usual_length_of_chain(degrees_an_hour, radius_m, status):
    assert dragging(voyage(riding(900, degrees_an_hour, radius_m, status=status))) == []


def test_weighing_and_steaming_off_is_not_dragging():
    assert dragging(voyage(riding(120, 10), steaming((30, (0, 4), 20), (30, 8, 20)))) == []


def test_heaving_in_and_then_drifting_is_not_dragging():
    heaving = steaming((10, 0.4, 20))
    assert dragging(voyage(riding(120, 10), lambda place: unstated(heaving(place)), riding(90, 0, drag_kn=1))) == []


def unstated(ship):
    ship["status"] = 255
    return ship


DRAGS = voyage(riding(120, 10), riding(90, 0, drag_kn=1))
AHEAD = LAT - 1500 / METRES


@pytest.mark.parametrize(
    ("others", "zones", "severity", "words"),
    [
        ((), (), "warning", "left its swinging circle"),
        (
            (),
            [feature("LineString", [[LON - 1, AHEAD], [LON + 1, AHEAD]], name="Link", width=200)],
            "critical",
            "towards Link",
        ),
        ([sail(B, [(210, 0, 0)], lat=AHEAD, lon=LON - 0.0015, every=180)], (), "critical", "towards cargo ship SHIP 2"),
    ],
)
def test_dragging_is_critical_when_something_lies_in_the_way(others, zones, severity, words):
    worst = dragging(DRAGS, *others, zones=zones)[-1]
    assert (worst["severity"], words in worst["summary"]) == (severity, True)
