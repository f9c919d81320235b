import pytest

from tests.stream.scenes import riding, steaming, voyage
from tests.stream.traffic.calls import ARRIVING, HOUSTON, LEAVING, done, minutes
from tests.traffic import START


def test_a_ship_that_swings_is_at_anchor_whatever_its_status():
    (stay,) = done(voyage(steaming(*ARRIVING, lat=29.25, lon=-94.6), riding(240, status=0), steaming(*LEAVING)))
    assert (stay["kind"], stay["place"], minutes(stay)) == ("anchored", "Galveston", pytest.approx([16, 256], abs=3))


def test_a_stay_at_anchor_ends_where_one_at_a_berth_begins():
    stay, call = done(voyage(lambda _: riding(90, status=1)({"start": START} | HOUSTON), riding(90, 0, status=5)))
    assert (stay["kind"], call["kind"], stay["end"]) == ("anchored", "port-call", call["start"])
    assert minutes(stay) == pytest.approx([0, 90], abs=15)
