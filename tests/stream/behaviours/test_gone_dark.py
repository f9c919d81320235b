import pytest

from tests.stream.scenes import A, B, lives, metres, seconds
from tests.stream.traffic.signals import EAST, PASSAGE, WEST, anchorages, checked, episodes, without
from tests.stream.traffic.silences import LEGS, said
from tests.traffic import LAT, LON, START, normal_traffic, sail, score, together


def test_going_dark_needs_good_reception_and_others_still_heard(model):
    others = normal_traffic(6, START - 3 * 3600, seed=3)

    def dark(ship, others):
        return [alert for alert in score(ship, others, model=model).alerts if alert["data"]["kind"] == "gone-dark"]

    ship = sail(A, [(140, 12, 90)], seed=1)
    silent = ship[(ship["time"] < START + 1200) | (ship["time"] > START + 4000)]
    opened, closed = dark(silent[silent["time"] < START + 4300], others)[:2]
    assert (opened["time"], closed["time"]) == ("2024-03-04T10:50:00Z", "2024-03-04T11:07:00Z")
    assert opened["data"]["episode"] == closed["data"]["episode"]
    outage = others[(others["time"] < START + 1200) | (others["time"] > START + 4000)]
    assert dark(silent, outage[outage["time"] < START + 5000]) == []
    assert dark(sail(A, [(30, 12, 90)], lat=LAT - 0.3), others[others["time"] < START + 5000]) == []


def test_a_ship_silent_among_others_is_dark_until_it_is_heard():
    vessels = without(PASSAGE, 30, 150), anchorages(*WEST, *EAST)
    (life,) = lives(checked(score(*vessels).alerts, together(*vessels)))
    assert [seconds(alert["time"]) - START for alert in life] == [pytest.approx(59 * 60, abs=180), 150 * 60]


@pytest.mark.parametrize(
    ("ship_type", "length", "found"), [(30, 25, ["warning"]), (60, 20, ["info"]), (37, 12, ["info"])]
)
def test_a_small_crafts_silence_matters_less(ship_type, length, found):
    boat = without(sail(A, [(180, 12, 90)], ship_type=ship_type, length=length), 30, 150)
    assert [severity for *_, severity in episodes(boat, anchorages(*WEST, *EAST))] == found


def test_a_lane_in_which_others_have_just_been_heard_needs_no_witness_ahead():
    earlier = [sail(B + n, [(180, 12, 90)], start=START - 5000 - 1200 * n, every=60) for n in range(3)]
    assert episodes(without(PASSAGE, 30, 150), anchorages(*WEST), *earlier) == [(A, "gone-dark", "warning")]


@pytest.mark.parametrize(
    "vessels",
    [
        pytest.param([without(PASSAGE, 30, 200), anchorages(*WEST, 0.25)], id="out of range"),
        pytest.param([without(PASSAGE, 30, 61), without(anchorages(*WEST, *EAST), 30.5, 59.5)], id="short outage"),
        pytest.param(
            [without(PASSAGE, 30, 150), anchorages(*WEST, 0.44, 0.45), without(anchorages(0.3, 0.35), 30, 150)],
            id="with it",
        ),
        pytest.param(
            [without(PASSAGE, 30, 150), anchorages(*WEST, 0.44, 0.45), without(anchorages(0.3, 0.35), 5, 150)],
            id="before it",
        ),
        pytest.param([without(PASSAGE, 30, 150), anchorages(*WEST, *EAST, receiver=7)], id="its own receiver"),
        pytest.param([without(PASSAGE[::9], 30, 150), anchorages(*WEST, *EAST)], id="seldom heard"),
    ],
)
def test_a_silence_that_reception_explains_is_nothing(vessels):
    assert episodes(*vessels) == []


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
