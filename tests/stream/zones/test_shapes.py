import numpy as np
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st

from tests.stream.scenes import A, box, cable, feature, geojson
from tests.stream.traffic.zones import PASSAGE, told
from tests.traffic import LAT, LON, METRES, sail
from wakeline.base.errors import WakelineError
from wakeline.stream.zones import Zones

REEF = box(0.05, 0.4)["geometry"]


@pytest.mark.parametrize(
    ("geometry", "exits"),
    [
        ({"type": "Polygon", "coordinates": REEF["coordinates"] + box(0.2, 0.22, 0.05)["geometry"]["coordinates"]}, 2),
        (
            {
                "type": "MultiPolygon",
                "coordinates": [box(*ends)["geometry"]["coordinates"] for ends in ((0.05, 0.3), (0.15, 0.4))],
            },
            1,
        ),
        (
            {"type": "GeometryCollection", "geometries": [REEF, {"type": "Point", "coordinates": [LON + 0.2, LAT, 0]}]},
            1,
        ),
        ({"type": "Point", "coordinates": [LON + 0.2, LAT + 400 / METRES]}, 1),
        ({"type": "Point", "coordinates": [LON + 0.2, LAT + 600 / METRES]}, 0),
        ({"type": "MultiPolygon", "coordinates": []}, 0),
        (None, 0),
    ],
    ids=["a hole", "overlapping parts", "a collection", "a circle", "clear of a circle", "empty", "null"],
)
def test_shapes(geometry, exits):
    assert len(told(PASSAGE, {"properties": {"alert": "exit"}, "geometry": geometry})) == exits


@given(st.integers(0, 2**32 - 1))
def test_among_hundreds_of_zones_those_entered_are_those_that_shapely_finds(seed):
    random = np.random.default_rng(seed)
    ship = sail(A, [(20, 12, course) for course in random.uniform(0, 360, 3)], every=120)
    shapes = [
        shapely.convex_hull(shapely.multipoints(centre + random.normal(0, 0.002, (60, 2))))
        for centre in random.normal((LON, LAT), 0.1, (150, 2))
    ]
    zones = [{"properties": {"name": str(at)}, "geometry": shape.__geo_interface__} for at, shape in enumerate(shapes)]
    way = shapely.linestrings(ship["lon"], ship["lat"])
    entered = {int(sentence.rpartition(" ")[2]) for sentence in told(ship, *zones)}
    assert entered == set(np.flatnonzero(shapely.intersects(shapes, way)))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"[", "cannot be used"),
        (b"[]", "not GeoJSON"),
        (b'{"type": "Blob"}', "no geometry called 'Blob'"),
        (geojson(box(0, 1, ship_types="barge")), "not 'barge'"),
        (geojson(box(0, 1, maxspeed=10)), "must be called 'max_speed'"),
        (geojson(box(0, 1, speed_limit=10)), "must be called 'max_speed'"),
        (geojson(cable(0, width="1,000")), "plain number"),
        (geojson(feature("Point", [500000, 6000000])), "in degrees"),
    ],
)
def test_a_bad_zones_file_names_its_fault(content, cause):
    with pytest.raises(WakelineError, match=cause):
        Zones.parse(content)
