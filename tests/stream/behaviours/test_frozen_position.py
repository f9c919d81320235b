from tests.stream.scenes import A, changed
from tests.stream.traffic.casualties import found
from tests.traffic import sail


def test_a_frozen_position_is_a_warning_and_a_stuck_speed_a_note():
    ship = sail(A, [(40, 12, 90)], seed=1)
    frozen = changed(ship, slice(20, None), lat=ship["lat"][19], lon=ship["lon"][19])
    assert found(frozen) == [("frozen-position", "warning")]
    assert found(frozen[25:]) == [("frozen-position", "info")]
