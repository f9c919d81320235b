import numpy as np
import pytest
from scipy.stats import poisson

from tests.stream.scenes import A, summaries
from tests.traffic import LAT, LON, START, circling, normal_traffic, raised, sail, score
from wakeline.producers.messages import blank_messages
from wakeline.stream.log.records import RowKind
from wakeline.stream.policy import Policy

RULES_ONLY = Policy(muted=frozenset({"unusual-motion", "unusual-segment"}))


def test_normal_traffic_of_another_day_stays_within_the_budget(model):
    messages = normal_traffic(24, START + 5 * 86400, seed=3)
    hours = len({(mmsi, time // 3600) for mmsi, time in messages[["mmsi", "time"]].tolist()})
    learned = [kind for _, kind in raised(score(messages, model=model)) if kind.startswith("unusual")]
    assert len(learned) <= poisson.ppf(0.95, hours / 100)


@pytest.mark.parametrize(
    ("legs", "words"),
    [
        ([(30, 12, (90, 810))], "turned|altered course|left the lane"),
        ([(5, (12, 3), 90), (40, 3, 90)], "has slowed, from"),
        ([(5, (12, 24), 90), (30, 24, 90)], "has sped up from"),
        ([(8, 12, (90, 270)), (40, 12, 270)], "turned|altered course|left the lane"),
    ],
)
def test_strange_motion_is_one_explained_episode(model, legs, words):
    output = score(sail(A, [(50, 12, 90), *legs], seed=1), model=model)
    assert raised(output) == [(A, "unusual-motion")]
    assert any(word in summaries(output)[0] for word in words.split("|"))
    assert output.tracks["peak_time"][0] - START > 3000


def test_an_escort_is_strange_where_ships_sail_alone(model):
    ships = [sail(A + n, [(60, 12, 90)], lat=LAT + 0.001 * n, seed=n) for n in range(4)]
    assert "3 vessels within 500 m" in summaries(score(*ships, model=model))[0]


def test_far_from_the_models_area_ordinary_work_is_marked_and_quiet(model):
    messages = normal_traffic(12, seed=3)
    messages["lat"] -= 20
    messages["lon"] = LON + (messages["lon"] - LON) * np.cos(np.radians(LAT)) / np.cos(np.radians(LAT - 20))
    output = score(messages, model=model)
    assert output.steps["outside"].all()
    anchoring = set(messages["mmsi"][(messages["sog"] == 0) & (messages["length"] > 100)].tolist())
    assert {kind for mmsi, kind in raised(output) if mmsi not in anchoring} <= {
        "collision-risk"
    }  # made-up ships do not give way


def test_a_kind_can_be_muted_and_a_vessel_exempted(model):
    for policy in (
        Policy(muted=RULES_ONLY.muted | {"wrong-way", "turned-about", "left-lane"}),
        Policy(exempt=frozenset({A})),
    ):
        assert raised(score(circling(A), model=model, policy=policy)) == []


def test_related_findings_make_one_episode(model):
    ship = sail(A, [(50, 12, 90), (5, (12, 1.7), 90), (50, 1.7, 100)])
    ship["heading"][110:] = 10
    output = score(ship, model=model)
    assert raised(output) == [(A, "unusual-motion")]
    (cleared,) = [
        alert["data"] for alert in output.alerts if alert["type"].endswith("cleared") and alert["data"]["related"]
    ]
    assert {cleared["kind"], *cleared["related"]} >= {"unusual-motion", "drift", "loitering"}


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


def test_a_jump_that_lasts():
    output = score(sail(A, [(20, 12, 90)]), sail(A, [(20, 12, 90)], start=START + 1200, lat=LAT + 0.5))
    assert raised(output) == [(A, "position-jump")]
    assert "30.3 NM in 30 s" in summaries(output)[0]


@pytest.mark.parametrize(
    ("ship_type", "expected"), [(30, [(A, "false-type")]), (37, [(A, "false-type")]), (80, []), (0, [])]
)
def test_false_type_names_a_better_one(model, ship_type, expected):
    output = score(sail(A, [(40, 12, 90)], ship_type=ship_type, length=250, seed=1), model=model, policy=RULES_ONLY)
    assert raised(output) == expected
    assert all(
        "looks like a cargo ship" in text or "looks like a tanker" in text
        for text in summaries(output)[: len(expected)]
    )


def test_a_ship_on_bornholm_is_over_land(model):
    assert raised(score(sail(A, [(20, 12, 0)], lat=55.06, lon=14.95), model=model, policy=RULES_ONLY)) == [
        (A, "over-land")
    ]


@pytest.mark.parametrize(("status", "expected"), [(14, [(970010001, "distress")]), (15, [])])
def test_a_beacon_alarms_unless_it_is_a_test(status, expected):
    beacon = blank_messages(3)
    beacon["kind"], beacon["mmsi"], beacon["status"], beacon["time"] = (
        RowKind.BEACON,
        970010001,
        status,
        START + np.arange(3),
    )
    beacon["lat"][1:], beacon["lon"][1:] = LAT, LON
    output = score(beacon)
    assert (raised(output, ["critical"]), len(output.tracks)) == (expected, 0)
    assert [alert["data"]["position"]["lat"] for alert in output.alerts] == [None, LAT, LAT][: 3 * len(expected)]
