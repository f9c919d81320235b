"""No fix is thrown away for being doubtful, and evidence decides which track is true."""

import numpy as np
import pytest

from tests.stream.scenes import A, box, bystander, changed, changes, lives, riding, rules, seconds, voyage
from tests.stream.traffic.interference import during, fleet, jammed, spoofed
from tests.stream.traffic.signals import jumped
from tests.traffic import LAT, LON, START, raised, sail, score
from wakeline.stream.core.state import DOUBTS


def at_anchor(hours, count=5):
    return [changed(sail(A + n, [(hours * 60, 0, 90)], lon=LON + 0.02 * n, every=60), status=1) for n in range(count)]


def heaped(ships, **span):
    return [changed(ship, during(ship, **span), lat=LAT + 0.3, lon=LON - 0.3) for ship in ships]


def test_every_fix_is_on_a_track_or_a_rival():
    ships = spoofed(fleet(4))
    ships[0]["lat"][200] += 1
    echoes = changed(ships[1][250:260], time=ships[1]["time"][250:260] + 605, heading=91)
    output = score(*ships, echoes, policy=rules())
    believed_at_first = 2 * 4  # before there were three, a second fix on the circle was believed
    assert 0 <= sum(map(len, ships)) + 10 - output.tracks["reports"].sum() - len(output.rivals) <= believed_at_first
    assert {DOUBTS[doubt] for doubt in output.rivals["doubt"]} == {"wild fix", "mistimed fix", "displaced fix"}
    assert not output.dropped and output.doubted["mistimed fix"] == 10


@pytest.mark.parametrize("hours", [2, 11, 30])
def test_spoofing_is_one_alert_for_as_long_as_it_lasts(hours):
    output = score(*heaped(at_anchor(hours + 2), last_minute=hours * 60))
    (life,) = lives(output.alerts)
    assert life[0]["data"]["kind"] == "gnss-interference"
    assert 0 < seconds(life[-1]["time"]) - START - hours * 3600 <= 1800
    assert np.count_nonzero(output.steps["lat"] > LAT + 0.01) < 30


def test_ships_that_are_first_heard_in_a_heap_are_believed_when_they_leave_it():
    dragging = voyage(riding(200, 5, status=1), riding(60, 0, drag_kn=1, status=1))
    output = score(*heaped([dragging, *at_anchor(4.3)[1:]], first_minute=0, last_minute=20), policy=rules())
    assert [kind for _, kind in raised(output)] == ["gnss-interference", "anchor-dragging"]
    assert not output.doubted["displaced fix"]


@pytest.mark.parametrize("how", ["gathered", "shifted"])
def test_a_ship_that_strikes_after_the_spoofing_is_told_of(how):
    ships = [sail(A, [(64, 13, 90), (0.4, (13, 0), 90), (30, 0, 90)], lat=LAT - 0.02, every=20), *fleet(5)[1:]]
    if how == "gathered":
        spoofed(ships, last_minute=60)
    for ship in ships:
        ship["lat"][during(ship, last_minute=60)] += 0.3 * (how == "shifted")
    assert raised(score(*ships, policy=rules()), ["critical"]) == [(A, "sudden-stop")]


def test_yachts_with_no_fix_hide_no_ship_whose_own_has_jumped():
    yachts = [
        sail(A + 1 + n, [(120, 0, 0)], lat=LAT - 0.2, lon=LON + n / 500, ship_type=37, length=12) for n in range(5)
    ]
    ship = jumped(sail(A, [(40, 13, 90), (0.4, (13, 0), 90), (30, 0, 90)]), 36, north=0.02)
    output = score(ship, *jammed(yachts, last_minute=120), policy=rules())
    assert raised(output, ["critical"]) == [(A, "sudden-stop")]


def test_what_a_spoofed_ship_says_is_told_at_the_place_that_is_believed():
    ships = heaped(at_anchor(2), last_minute=100)
    ships[0]["status"][60:] = 6
    (life,) = (life for life in lives(score(*ships).alerts) if life[0]["data"]["kind"] == "aground")
    assert life[0]["data"]["summary"].endswith("reports that it is aground; its present position is in doubt.")
    assert (life[0]["data"]["position"]["lat"], changes(life)) == (LAT, ["raised", "cleared"])


def test_a_ship_that_has_never_had_a_fix_can_report_a_grounding():
    ship = changed(sail(A, [(5, 0, 0)]), status=6)
    assert raised(score(*jammed([ship], first_minute=0))) == [(A, "aground")]


def test_a_ship_that_jumps_keeps_her_episodes():
    ship = jumped(sail(A, [(600, 0, 90)], every=120), 30, north=0.05)
    zones = lives(score(ship, bystander(11), policy=rules(box(-1, 1))).alerts)
    assert sorted(life[0]["data"]["kind"] for life in zones) == ["position-jump", "zone"]


def test_a_ship_that_jumps_out_of_a_zone_has_left_it():
    ship = jumped(sail(A, [(120, 0, 90)], every=120), 30)
    life = lives(score(ship, policy=rules(box(-1, 1))).alerts)[0]
    assert life[-1]["data"]["summary"].endswith("is no longer under the zone alert.")


def test_two_transmitters_keep_their_own_episodes():
    aground = changed(sail(A, [(120, 0, 0)], start=START + 7, lat=36, seed=1), slice(40, None), status=6)
    output = score(sail(A, [(120, 10, 0)]), aground, policy=rules())
    (life,) = (life for life in lives(output.alerts) if life[0]["data"]["kind"] == "aground")
    assert (round(life[0]["data"]["position"]["lat"]), changes(life)) == (36, ["raised", "cleared"])
    assert output.doubted["second transmitter"] > 230
