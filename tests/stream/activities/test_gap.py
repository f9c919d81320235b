import pytest

from tests.stream.scenes import A, bystander, changed
from tests.stream.traffic.calls import HOUSTON, done
from tests.traffic import LAT, START, sail, score


@pytest.mark.parametrize(("then_north", "gaps"), [(0, 0), (-0.3, 1)])
def test_a_yacht_that_switches_off_at_a_dock_has_no_gap_unless_it_sails(then_north, gaps):
    yacht = sail(A, [(5, 4, 270), (3, (4, 0), 270)], ship_type=37, length=12, **HOUSTON)
    later = changed(yacht[-3:], time=yacht["time"][-3:] + 4 * 3600, lat=yacht["lat"][-1] + then_north)
    assert len(done(yacht, later, bystander(5), kind="gap")) == gaps


@pytest.mark.parametrize("minutes", [3, 120], ids=["just docked", "at a berth"])
def test_a_boat_that_is_not_heard_again_after_docking_is_counted_once(minutes):
    yacht = sail(A, [(5, 4, 270), (minutes, 0, 270)], ship_type=37, length=12, **HOUSTON)
    output = score(yacht, bystander(12))
    assert output.excused["gap", "moored"] == 1 and "gap" not in {each["data"]["kind"] for each in output.activities}


@pytest.mark.parametrize("hours", [3, 30])
def test_a_gap_tells_where_it_began_and_ended(hours):
    after = sail(A, [(10, 12, 0)], start=START + 570 + hours * 3600, lat=LAT + 0.032 + hours / 10)
    (gap,) = done(sail(A, [(10, 12, 0)]), after, bystander(hours + 1))
    assert (gap["kind"], gap["duration_s"], gap["implied_kn"], gap["reception"]) == ("gap", hours * 3600, 6.0, "poor")
    assert not score(sail(A, [(10, 12, 0)]), after, bystander(hours + 1)).excused["gap", "moored"]
    assert (gap["lat"], gap["end_lat"]) == pytest.approx((LAT + 0.032, after["lat"][0]), abs=0.001)


def test_a_vessel_heard_on_after_a_jump_has_no_gap():
    assert done(sail(A, [(20, 12, 90)]), sail(A, [(240, 12, 90)], start=START + 1200, lat=LAT + 1)) == []
