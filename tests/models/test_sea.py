import numpy as np
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st

from wakeline.base.geometry import METRES_PER_DEGREE
from wakeline.base.toolkit.compiled import kernel
from wakeline.models.sea import gshhg
from wakeline.models.sea.shore import nearest_shore, shore_along
from wakeline.models.sea.shore_index import world_shore
from wakeline.models.sea.surroundings import FAR_M, new_sea, surroundings

SHAPES = gshhg.shapes("h", gshhg.COAST)
_BOXES = SHAPES.records["box"]
NEAR_HAWAII = np.flatnonzero((np.abs(_BOXES[:, 0] + 158) < 4) & (np.abs(_BOXES[:, 1] - 21) < 4))
HAWAII = shapely.MultiPolygon([shapely.Polygon(SHAPES.corners(index)) for index in NEAR_HAWAII])


@given(st.floats(19, 22), st.floats(-159.5, -155), st.floats(0, 6.28))
def test_distances_are_those_that_shapely_finds(lat, lon, angle):
    scale = np.array([np.cos(np.radians(lat)), 1]) * METRES_PER_DEGREE
    land, here = shapely.transform(HAWAII, lambda corners: (corners - (lon, lat)) * scale), shapely.Point(0, 0)
    expected = land.boundary.distance(here) * (-1 if land.contains(here) else 1)
    assert nearest_shore(world_shore(), lat, lon)[0] == pytest.approx(expected, abs=3)
    way = np.sin(angle), np.cos(angle)
    met = land.boundary & shapely.LineString([(0, 0), np.multiply(way, 80_000)])
    along_m = shore_along(world_shore(), lat, lon, *way, 80_000.0)
    assert along_m == pytest.approx(80_000 if met.is_empty else met.distance(here), abs=100)


@kernel
def around(sea, lat, lon):
    found = surroundings(sea, lat, lon)
    return found.shore_m, found.room_m, found.port_m


def test_the_dover_strait_is_33_km_wide():
    shore_m, room_m, port_m = around(new_sea(), 51.0, 1.5)
    assert (shore_m, room_m, port_m) == pytest.approx((16_000, 33_000, 18_000), rel=0.2)


def test_mid_ocean_is_far_from_everything():
    assert around(new_sea(), 40.0, -40.0) == (FAR_M, 50_000, FAR_M)


@pytest.mark.parametrize(
    ("lat", "lon", "afloat"),
    [
        pytest.param(47.6, -87.5, True, id="Lake Superior"),
        pytest.param(38.6, -90.18, False, id="the Mississippi at St Louis"),
        pytest.param(-17.4, -179.99, True, id="the Koro Sea, beside 180 degrees"),
        pytest.param(67.0, 179.9, False, id="Chukotka, beside 180 degrees"),
    ],
)
def test_which_side_of_the_shore_a_place_is(lat, lon, afloat):
    assert (around(new_sea(), lat, lon)[0] > 0) == afloat
