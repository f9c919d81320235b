import pandas as pd
import pytest

from tests.stream.scenes import A, box
from tests.stream.traffic.calls import activities_in, done, minutes
from tests.traffic import sail


@pytest.mark.parametrize(("ship_type", "expected"), [(30, [[60, 720]]), (70, []), (37, [])])
def test_fishing_takes_in_the_run_between_two_hauls(ship_type, expected):
    legs = [(60, 10, 90), (240, 3, 0), (180, 9, 180), (240, 3, 0), (1200, 10, 270)]
    assert list(map(minutes, done(sail(A, legs, every=300, ship_type=ship_type)))) == expected


def test_a_net_buoy_is_listed_as_a_buoy():
    (visit,) = done(sail(979000123, [(60, 0.5, 90)], ship_type=0, length=0), zones=[box(-1, 1)])
    assert (visit["type"], visit["flag"]) == ("buoy", None)


def test_longliners_are_found_fishing(shared_data):
    path = shared_data / "fishing/longliners.csv.gz"
    points, found = pd.read_csv(path), False
    for row in activities_in(path):
        if row["kind"] == "fishing":
            found |= (row["mmsi"] == points.MMSI) & points.BaseDateTime.between(row["start"][:-1], row["end"] or "9")
    accuracy = (found[points.is_fishing == 1].mean() + (~found[points.is_fishing == 0]).mean()) / 2
    assert accuracy >= 0.86
