import pytest

from tests.stream.scenes import A
from tests.stream.traffic.voyages import OCEAN, PASSAGE, graded
from tests.traffic import sail


@pytest.mark.parametrize(("hours", "expected"), [(1.5, []), (4, [("delayed", "warning")])])
def test_time_lost_while_unheard(hours, expected):
    ship = sail(A, [PASSAGE, (60 * hours, 0, 90), (60, 12, 90)], every=600, **OCEAN)
    assert graded(ship[ship["sog"] > 0]) == expected
