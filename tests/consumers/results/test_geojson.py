"""What RFC 7946 asks of each shape that we write, and how the console shows it."""

import numpy as np
import pytest
import shapely
from playwright.sync_api import expect

from tests.consumers.served import home, served, show
from tests.stream.traffic.interference import fleet, spoofed
from tests.traffic import LON, log_of, together
from wakeline.consumers.console.layers import zone_features
from wakeline.consumers.results.report import _scene
from wakeline.consumers.results.sketch import ZoneShapes
from wakeline.consumers.results.trails import _POINT
from wakeline.consumers.store.history import Search
from wakeline.stream.output import Rival
from wakeline.stream.policy import Policy
from wakeline.stream.zones import Zones

CLOCKWISE = [[10, 50], [10, 51], [11, 51], [11, 50], [10, 50]]
HOLE = [[10.2, 50.2], [10.8, 50.2], [10.8, 50.8], [10.2, 50.2]]
BACKWARDS = {"type": "Polygon", "coordinates": [CLOCKWISE, HOLE]}


def windings(geometry):
    """True for each ring that runs anticlockwise."""
    return shapely.is_ccw(shapely.get_rings(shapely.get_parts(shapely.geometry.shape(geometry)))).tolist()


@pytest.mark.parametrize(
    ("geometry", "wound"),
    [
        (BACKWARDS, [True, False]),
        ({"type": "Point", "coordinates": [180, 10]}, [True, True]),
        ({"type": "LineString", "coordinates": CLOCKWISE}, [True, False]),
    ],
)
def test_zones_are_wound_anticlockwise_and_their_holes_clockwise(geometry, wound):
    (zone,) = zone_features(Zones.of([{"geometry": geometry, "properties": {"width": 1000}}]))
    assert windings(zone["geometry"]) == wound


def test_so_are_exported_rules_and_routines_however_they_were_drawn(tmp_path):
    with served(tmp_path) as (client, _):
        client.post("rules", json={"geometry": BACKWARDS, "properties": {"name": "Reef"}}).raise_for_status()
        client.post("routines", json={"geometry": BACKWARDS, "kinds": ["drift"]}).raise_for_status()
        for name in ("rules", "routines"):
            (feature,) = client.get(f"{name}.geojson").json()["features"]
            assert windings(feature["geometry"]) == [True, False]
            assert shapely.geometry.shape(feature["geometry"]).equals(shapely.geometry.shape(BACKWARDS))


def test_an_outline_is_cut_at_180_degrees_and_drawn_in_one_place_over_its_sources_credit(tmp_path, page):
    messages = together(*spoofed(fleet(4, minutes=40)))
    messages["lon"] = (messages["lon"] - LON + 179.92 + 180) % 360 - 180
    with served(tmp_path) as (client, state):
        show(state, log_of(messages), Policy())
        (episode,) = state.history.search(Search(kind="gnss-interference"))
        west, east = sorted(shapely.bounds(shapely.get_parts(shapely.geometry.shape(episode["outline"]))).tolist())
        assert windings(episode["outline"]) == [True, True]
        assert (west[0], east[2]) == (-180, 180) and -180 < west[2] < -179.5 and 179.5 < east[0] < 180

        scene = _scene(episode | {"time": episode["found"]}, np.empty(0, _POINT), Rival.table(0), ZoneShapes((), ()))
        assert scene["outline"].count("M") == 2 and scene["sketch"].miles < 60

        state.set_status(feeds=[{"name": "finland", "heard": None, "credit": "Source: <b>Fintraffic</b>"}])
        page.goto(f"{home(client)}#alert/{episode['episode']}")
        expect(page.locator(".leaflet-control-attribution")).to_contain_text("Source: <b>Fintraffic</b>")
        expect(page.locator("path.outline")).to_be_visible()
        page.wait_for_function("document.querySelector('path.outline')?.getAttribute('d').split('M').length === 3")
