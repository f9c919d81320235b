"""A receiver's clock is set back or forward while it is heard, or an old track is played again."""

import numpy as np
import pytest

from tests.producers.sequencing.test_live_clocks import YEAR, Played, stamped
from tests.stream.scenes import A, B, beacon
from tests.traffic import LAT, LON, START, became_critical, raised, sail, together

SPEEDS = pytest.mark.parametrize("machine_s", [0, 3 * YEAR], ids=["as it happens", "a recording"])


def fleet(minutes=40, knots=12):
    lanes = [{"lat": LAT + 0.05 * n, "start": START + n, "seed": n if knots else None} for n in range(1, 13)]
    return together(*(sail(A + 10 + n, [(minutes, knots, 90)], every=10, **lane) for n, lane in enumerate(lanes)))


def collision():
    """They meet at about 10:15."""
    return together(sail(A, [(20, 12, 90)], every=10), sail(B, [(20, 10, 270)], lon=LON + 0.16, every=10))


def stepped(messages, step_s, since=300, until=np.inf):
    wrong, arrivals = stamped(messages)
    wrong["time"] += step_s * ((arrivals >= START + since) & (arrivals < START + until))
    return wrong, arrivals


@SPEEDS
@pytest.mark.parametrize("until", [np.inf, 900], ids=["for good", "for a while"])
@pytest.mark.parametrize("step_s", [-1200, -90, 540, 3600, -8 * 3600])
def test_a_step_of_a_lone_receivers_clock_loses_no_fix_and_changes_no_alert(step_s, until, machine_s):
    messages = together(fleet(22), collision())
    right, played = (Played({"roof": stepped(messages, s, until=until)}, machine_s=machine_s) for s in (0, step_s))
    assert became_critical(right.output) == [(A, "collision-risk")]
    assert played.fixes() == right.fixes() and played.output.alerts == right.output.alerts
    assert [played.errors_s[at]["roof"] for at in (200, -1)] == [step_s, step_s * (until > 900)]


@SPEEDS
@pytest.mark.parametrize("others", [fleet(20)[:0], fleet(20)], ids=["two ships", "fourteen"])
@pytest.mark.parametrize("step_s", [540, -1200])
def test_nor_does_it_beside_a_receiver_that_is_right(step_s, others, machine_s):
    messages = together(others, collision())
    right, played = (
        Played({"mast": stepped(messages, s, 480), "roof": stamped(messages)}, machine_s=machine_s) for s in (0, step_s)
    )
    assert became_critical(played.output) == [(A, "collision-risk")]
    assert played.fixes() == right.fixes()
    assert {errors_s["roof"] for errors_s in played.errors_s} == {0}


@pytest.mark.parametrize("step_s", [540, -1200])
def test_with_no_ship_under_way_this_machines_clock_tells_the_step(step_s):
    played = Played({"roof": stepped(together(fleet(10, knots=0), beacon(10)), step_s)}, step=1)
    assert played.errors_s[-1] == {"roof": step_s}
    assert raised(played.output) == [(970010001, "distress")] and played.log["known"].max() <= START + 620


def test_a_step_that_puts_a_clock_right_loses_no_fix_and_is_slowly_given_up():
    ships = sail(A, [(150, 12, 90)]), sail(B, [(150, 12, 90)], lat=LAT + 0.1)
    played = Played({"roof": stepped(together(*ships), 80, since=0, until=300)}, step=10)
    assert len(played.fixes()) == 2 * len(ships[0]) and not played.output.dropped and not played.output.alerts
    assert -80 <= played.errors_s[40]["roof"] <= -78 and played.errors_s[-1] == {"roof": 0}
    assert played.fixes()[-1][1] == ships[1]["time"][-1]


@SPEEDS
def test_a_gap_or_a_backlog_is_no_step(machine_s):
    messages, arrivals = stamped(fleet())
    arrivals[(arrivals > START + 300) & (arrivals < START + 600)] = START + 600
    heard = (arrivals < START + 900) | (arrivals > START + 1500)
    arrivals[arrivals > START + 1500] -= 600 * bool(machine_s)
    played = Played({"roof": (messages[heard], arrivals[heard])}, machine_s=machine_s)
    assert played.fixes(after=-1) == sorted(messages[heard][["mmsi", "time"]].tolist())
    assert {errors_s["roof"] for errors_s in played.errors_s} == {0}


@pytest.mark.parametrize("restamped", [True, False])
@pytest.mark.parametrize("shared", [0, 1, 12])
def test_one_track_played_again_moves_no_good_receivers_clock(shared, restamped):
    ships, track = fleet(), sail(A, [(15, 12, 90)], lat=LAT - 0.2, every=2)
    own, again = fleet()[:0] if shared == 12 else fleet(), stamped(track, 1200 * restamped, late_s=1200)
    own["mmsi"] += 100
    own["lat"] += 1
    mast = stamped(together(own, ships[ships["mmsi"] < A + 10 + shared]))
    messages, arrivals = (np.concatenate(parts) for parts in zip(mast, again, strict=True))
    order = np.argsort(arrivals, kind="stable")
    played = Played({"roof": stamped(together(ships, track)), "mast": (messages[order], arrivals[order])})
    assert {error_s for errors_s in played.errors_s for error_s in errors_s.values()} == {0}
