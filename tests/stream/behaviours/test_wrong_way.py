import pytest

from tests.stream.scenes import A
from tests.stream.traffic.casualties import found
from tests.traffic import LAT, LON, sail


@pytest.mark.parametrize(
    ("lat", "course", "length", "expected"),
    [
        (LAT, 270, 180, True),
        (LAT, 90, 180, False),
        (LAT - 0.03, 0, 180, False),
        (LAT, 270, 20, False),
        (LAT - 0.1, 270, 180, False),
    ],
)
def test_wrong_way(model, lat, course, length, expected):
    ship = sail(A, [(20, 12, course)], lat=lat, lon=LON + 0.2, length=length)
    assert found(ship, model=model) == [("wrong-way", "warning")] * expected
