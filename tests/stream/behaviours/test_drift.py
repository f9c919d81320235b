import numpy as np
import pytest

from tests.stream.scenes import A, changed
from tests.stream.traffic.casualties import found
from tests.traffic import sail


def adrift(knots, minutes=90, **details):
    ship = sail(A, [(30, 12, 90), (10, (12, knots), 90), (minutes, knots, 170)], **details)
    return changed(ship, heading=90)


@pytest.mark.parametrize(
    ("ship", "severity"),
    [
        (adrift(2), "warning"),
        (adrift(0.5), "warning"),
        (adrift(1.8, every=900), "warning"),
        (changed(adrift(1.5), heading=np.nan), "warning"),
        (changed(adrift(2), status=3), "info"),
        (adrift(0.5)[80:], "info"),
        (adrift(2, ship_type=52), None),
        (adrift(2, length=20), None),
        (changed(adrift(3), heading=170), None),
        (changed(adrift(3), heading=0), None),
        (changed(adrift(3), heading=np.nan), None),
        (sail(A, [(30, 12, 90), (10, (12, 0.6), 90), (50, 0.6, 90)]), None),
        (sail(A, [(30, 12, 90), (10, (12, 0.6), 90), (90, 0.6, 90)]), "warning"),
        (changed(sail(A, [(30, 12, 90), (10, (12, 0), 90), (50, 0.9, 270)]), heading=90), "warning"),
        (changed(sail(A, [(30, 12, 90), (10, (12, 1.7), 90), (90, 1.7, 90)]), heading=0), None),
    ],
    ids=[
        "plain",
        "slow",
        "sparse",
        "no-heading",
        "restricted",
        "idling",
        "tug",
        "boat",
        "offset",
        "stuck",
        "steerage",
        "crawling",
        "crawling for over an hour",
        "stern first",
        "crawling with a stuck compass",
    ],
)
def test_drift(ship, severity):
    assert found(ship) == [("drift", severity)] * bool(severity)


def test_a_ship_that_swings_at_anchor_is_not_drifting():
    ship = sail(A, [(30, 12, 90), (10, (12, 0), 90), (20, 0, 90), (70, 0.5, (180, 360)), (30, 0, 0)])
    ship["heading"][120:] = (ship["cog"][120:] - 90) % 360
    assert found(ship) == []
