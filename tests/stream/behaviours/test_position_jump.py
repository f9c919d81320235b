import numpy as np
import pytest

from tests.stream.scenes import A, rules, summaries
from tests.stream.traffic.signals import PASSAGE, episodes, jumped
from tests.stream.traffic.voyages import OCEAN, graded
from tests.traffic import LAT, LON, START, raised, sail, score


def test_a_jump_that_lasts():
    output = score(sail(A, [(20, 12, 90)]), sail(A, [(20, 12, 90)], start=START + 1200, lat=LAT + 0.5))
    assert raised(output) == [(A, "position-jump")]
    assert "30.3 NM in 30 s" in summaries(output)[0]


@pytest.mark.parametrize(("north", "east"), [(0.03, 0), (0.3, 0.3), (-20, -140)])
def test_a_jump_is_told_once(north, east):
    assert episodes(jumped(PASSAGE, 30, north, east)) == [(A, "position-jump", "warning")]


def test_a_jump_from_a_position_that_was_marked_as_doubtful_is_a_note():
    ship = PASSAGE.copy()
    ship["lat"][20:60], ship["lon"][20:60], ship["sog"][20:60] = ship["lat"][20], ship["lon"][20], 0
    assert episodes(ship) == [(A, "position-jump", "warning")]
    ship["doubtful"][20:60] = True
    assert episodes(ship) == [(A, "position-jump", "info")]


@pytest.mark.parametrize("error_s", [-605, -245, 245, 605, 3605])
@pytest.mark.parametrize("which", [slice(100, None, 2), slice(100, 130), slice(100, None)], ids=str)
def test_fixes_out_of_time_are_no_jump_no_second_ship_and_no_interference(error_s, which):
    ships = [sail(A + n, [(120, 20, 90)], lat=LAT + 0.03 * n, every=20, seed=n) for n in range(4)]
    for ship in ships:
        ship["time"][which] += error_s
    told = {(alert["data"]["severity"], *alert["data"]["excused"]) for alert in score(*ships, policy=rules()).alerts}
    assert told <= {("info", "mistimed")}


@pytest.mark.parametrize("ship_type", [40, 60, 70])
def test_a_fast_ferry_without_speeds_has_no_wild_fixes(ship_type):
    ferry = sail(A, [(20, 0, 80), (120, 42, 80)], every=600, ship_type=ship_type, length=110)
    ferry["sog"] = ferry["cog"] = np.nan
    output = score(ferry, policy=rules())
    assert (output.doubted, output.tracks["reports"].tolist()) == ({}, [len(ferry)])


def test_distant_ships_have_only_jumped():
    ships = [jumped(sail(A + n, [(60, 12, 90)], lon=LON + 2 * n), 30) for n in range(4)]
    assert {kind for _, kind, _ in episodes(*ships)} == {"position-jump"}


def test_a_jump_along_her_own_line_is_a_note():
    ship = sail(A, [(60, 12, 90)], **OCEAN)
    ship["lon"][60:] += 0.3
    assert graded(ship) == [("position-jump", "info", "mistimed")]
