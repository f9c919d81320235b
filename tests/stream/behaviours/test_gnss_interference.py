import pytest

from tests.stream.scenes import A, bystander, changes, lives, rules, seconds
from tests.stream.traffic.interference import during, fleet, jammed, spoofed
from tests.stream.traffic.signals import anchorages, checked, episodes
from tests.traffic import LAT, LON, START, csv_text, raised, sail, score, together
from wakeline.archive import Archive
from wakeline.producers.feed_status import FeedStatus
from wakeline.producers.messages import Chunk, Tally
from wakeline.producers.reading import ReadOptions
from wakeline.producers.sequencing.sequencer import Sequencer
from wakeline.stream.engine import Engine


def only_life(*vessels):
    (life,) = lives(score(*vessels, bystander(3), policy=rules()).alerts)
    assert life[0]["data"]["kind"] == "gnss-interference"
    assert seconds(life[0]["time"]) - START <= 26 * 60 and changes(life)[-1] == "cleared"
    return life


@pytest.mark.parametrize(
    ("count", "details"), [(3, {}), (3, {"apart": 2}), (8, {"knots": 0}), (5, {"every": 180}), (40, {"apart": 0.01})]
)
def test_ships_that_jump_together_are_one_alert_that_clears(count, details):
    ships = spoofed(fleet(count, **details))
    output = score(*ships, bystander(3), policy=rules())
    (life,) = lives(output.alerts)
    checked(life, together(*ships))
    assert len(life[-2]["data"]["mmsis"]) == count
    assert changes(life)[-1] == "cleared" and 70 < (seconds(life[-1]["time"]) - START) / 60 <= 76
    assert len(output.tracks) == count + 1, "each ship should have gone on with its own track"


def test_two_ships_have_only_jumped():
    assert {kind for _, kind, _ in episodes(*spoofed(fleet(2)))} == {"position-jump"}


def test_ships_stay_set_aside_all_round_a_wide_circle():
    ships = spoofed(fleet(30, apart=0.02), north=0.4, radius=0.025)
    only_life(*ships)
    assert len(score(*ships, policy=rules()).tracks) <= 33, "hardly any should have been believed on the circle"


def test_moored_ships_that_gather_on_a_spot_within_their_reach():
    life = only_life(*spoofed(fleet(8, apart=0.008, knots=0, every=60), north=0.008))
    assert len(life[-2]["data"]["mmsis"]) == 8


def test_ships_that_lose_their_fix_together_are_one_alert_and_none_has_gone_dark(tmp_path):
    ships = fleet(6, apart=0.01)
    for ship in ships:
        ship["lat"][during(ship, 20, 80)], ship["lon"][during(ship, 20, 80)] = 91, 181
    mute = sail(A + 9, [(20, 10, 90)], lat=LAT + 0.005)
    (tmp_path / "day.csv").write_text(csv_text(together(*ships, mute, anchorages(0, 0.1, 0.2, 0.3, 0.4))))
    engine = Engine(None, rules())
    alerts = [
        alert for log in Archive([str(tmp_path)], ReadOptions(), None).log() for alert in engine.process(log).alerts
    ]
    during_it = [life for life in lives(alerts) if seconds(life[0]["time"]) < START + 80 * 60]
    assert [life[0]["data"]["kind"] for life in during_it] == ["gnss-interference"]
    assert "6 ships in one area that have lost their fix" in during_it[0][-2]["data"]["summary"]


def test_a_few_ships_without_a_fix_or_one_lost_report_each_are_nothing():
    assert score(*jammed(fleet(4)), policy=rules()).alerts == []
    assert score(*jammed(fleet(20), last_minute=20.3), policy=rules()).alerts == []


def test_five_thousand_ships_are_one_alert():
    ships = fleet(5000, apart=0, every=60, minutes=32)
    for number, ship in enumerate(ships):
        ship["lat"], ship["lon"] = ship["lat"] - 0.02 * (number // 70), ship["lon"] + 0.04 * (number % 70)
    output = score(*spoofed(ships, north=0.5, last_minute=28), policy=rules())
    assert [kind for _, kind in raised(output)] == ["gnss-interference"]
    assert output.alerts[-2]["data"]["evidence"][0]["value"] == 5000


def heard_by(receiver, ships):
    ships = together(*ships)
    ships["receiver"] = receiver
    return ships


def shifted(ships):
    for ship in ships:
        ship["lat"][during(ship)] += 0.3
    return ships


def live(*vessels):
    status = FeedStatus()
    log = Sequencer(Tally(), status=status).push(Chunk("roof", together(*vessels), live=True, quiet=True))
    return raised(Engine(None, rules()).process(log)), status.misplacing()


@pytest.mark.parametrize("shared", [True, False])
def test_one_receiver_that_misplaces_ships_is_a_fault_of_the_feed(shared):
    others = (
        fleet(8)
        if shared
        else [sail(A + 50 + n, [(120, 10, 90)], lat=LAT + 0.015, lon=LON + 0.015 * n) for n in range(16)]
    )
    assert live(heard_by(1, shifted(fleet(8))), heard_by(2, others)) == ([], {"roof": 1})


def test_what_two_receivers_hear_alike_is_interference():
    found = live(heard_by(1, shifted(fleet(8))), heard_by(2, shifted(fleet(8))), heard_by(3, [anchorages(0, 0.1, 0.2)]))
    assert found == ([(A, "gnss-interference")], {"roof": 0})


def test_ships_on_a_circle_wider_than_their_own_spread_are_one_alert():
    ships = spoofed(fleet(12, apart=0.008, knots=0, every=60), radius=0.022)
    assert [kind for _, kind in raised(score(*ships, bystander(3)))] == ["gnss-interference"]
