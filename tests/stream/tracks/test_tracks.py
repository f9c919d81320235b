from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.traffic import LON, METRES, START, log_of, raised, sail, score
from wakeline.stream.engine import Engine

MMSI = 219000001


def test_steps_lie_on_the_grid_and_between_the_fixes():
    steps = score(sail(MMSI, [(10, (0, 20), 0)], start=START + 3, every=47)).steps
    assert steps["time"].tolist() == list(range(START + 10, START + 568, 10))
    assert steps["sog"] == pytest.approx((steps["time"] - START - 3) / 30, abs=0.1)


def test_no_steps_are_invented_in_a_long_silence():
    ship = sail(MMSI, [(60, 10, 0)], every=60)
    output = score(ship[np.r_[0:10, 19:30, 41:60]])
    assert sorted(set(np.diff(output.steps["time"]))) == [10, 720]
    assert len(output.tracks) == 1


def test_longitudes_and_courses_wrap():
    output = score(sail(MMSI, [(10, 12, 90), (10, 12, (90, -20))], lon=179.97))
    assert (np.abs(output.steps["lon"]) > 179.9).all()
    assert not ((output.steps["cog"] > 91) & (output.steps["cog"] < 339)).any()
    assert output.tracks["length_m"].tolist() == pytest.approx([7220], rel=0.02)


def test_missing_speed_and_course_come_from_the_positions():
    ship = sail(MMSI, [(10, 12, 135)])
    ship["sog"] = ship["cog"] = np.nan
    steps = score(ship).steps[1:]
    assert (steps["sog"], steps["cog"]) == (pytest.approx(12, abs=0.2), pytest.approx(135, abs=1))


@pytest.mark.parametrize(("hours", "tracks"), [(5.5, 1), (6.5, 2)])
def test_six_hours_silent_or_stopped_end_a_track(hours, tracks):
    ship = sail(MMSI, [(20, 10, 0), (hours * 60, 0, 0), (20, 10, 0)], every=60)
    assert len(score(ship).tracks) == len(score(ship[ship["sog"] > 0]).tracks) == tracks


def test_a_tick_closes_a_silent_track_but_only_on_its_own_feed():
    log = log_of(sail(MMSI, [(5, 10, 0)]))[:-1]
    engine, tick = Engine(), log[:1].copy()
    engine.process(log)
    tick["time"] = tick["known"] = START + 7 * 3600
    other = tick.copy()
    other["feed"] += 1
    assert [len(engine.process(row).tracks) for row in (other, tick)] == [0, 1]


def test_one_wild_fix_is_a_rival_and_is_no_jump():
    ship = sail(MMSI, [(60, 10, 180)])
    ship["lon"][20] += 1
    output = score(ship)
    assert (output.steps["lon"].max() < LON + 0.2, len(output.tracks), output.alerts, output.doubted) == (
        True,
        1,
        [],
        {"wild fix": 1},
    )


def test_a_late_report_never_rewinds_a_track():
    log = log_of(sail(MMSI, [(5, 10, 0)]))
    output = Engine().process(np.insert(log, -1, log[3]))
    assert (output.dropped, output.tracks["reports"].tolist()) == ({"late": 1}, [10])


def test_a_slow_relays_echoes_are_no_second_ship():
    ship = sail(MMSI, [(60, 12, 180)])
    echoes = ship[10:40].copy()
    echoes["time"] += 905
    assert score(ship, echoes).alerts == []


def test_long_range_reports_yield_to_finer_ones():
    ship = sail(MMSI, [(40, 10, 0)], every=60)
    ship["coarse"][5:] = True
    assert score(ship).dropped == {"coarse fix": 10}


@pytest.mark.parametrize(("mmsi", "alerts"), [(MMSI, [(MMSI, "identity-conflict")]), (123456789, []), (1193046, [])])
def test_two_ships_on_one_mmsi_are_two_tracks(mmsi, alerts):
    output = score(sail(mmsi, [(90, 10, 180)]), sail(mmsi, [(90, 10, 90)], start=START + 7, lat=36))
    assert (output.tracks["reports"].tolist(), raised(output)) == ([180, 180], alerts)


def two_pass_cuts(lats, lons):
    """The paper's method over a whole run of points."""
    count = len(lats)

    def arm(point, way):
        for other in range(point + way, point + 11 * way, way):
            if 0 <= other < count:
                leg = (
                    complex((lons[other] - lons[point]) * np.cos(np.radians(lats[point])), lats[other] - lats[point])
                    * METRES
                )
                if abs(leg) >= 200:
                    return leg
        return None

    arms = [(arm(point, -1), arm(point, 1)) for point in range(count)]
    angles = [np.float32(abs(np.angle(back / on, deg=True))) if back and on else 180 for back, on in arms]
    cuts = [0]
    for point in range(1, count):
        sharpest = min(range(max(0, point - 6), min(count, point + 7)), key=angles.__getitem__)
        if (angles[point] < 135 and sharpest == point) or point - cuts[-1] == 60 or point == count - 1:
            cuts.append(point)
    return cuts


@given(
    st.lists(
        st.tuples(st.integers(1, 40), st.sampled_from([0, 1, 4, 12]), st.integers(0, 359)), min_size=1, max_size=12
    )
)
def test_incremental_segments_equal_the_two_pass_reference(legs):
    ship = sail(MMSI, legs, lon=LON, seed=3)
    ship["heading"] = np.arange(len(ship)) % 360  # or a ship that lies still might send the same fix twice
    segments, times = score(ship).segments, ship["time"][two_pass_cuts(ship["lat"], ship["lon"])]
    assert segments[["start", "end"]].tolist() == list(pairwise(times))
