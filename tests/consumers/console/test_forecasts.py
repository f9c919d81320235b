"""Forecasts, arrivals and silent ships: in the API, on the console's map and in the report."""

import json
import re

import pytest
import shapely
from playwright.sync_api import expect
from pytest import approx

from tests.consumers.console.test_watch import labels, open_alert, watching
from tests.processes import until, wakeline
from tests.stream.scenes import changed, metres, seconds
from tests.stream.waters import KM_A_MINUTE, place, ship, with_routes, zones_of
from tests.traffic import START, sail, together
from wakeline.producers.formats.nmea.encode import to_nmea
from wakeline.stream.log.eta import packed_eta

FORKING, SILENT, STILL, ADRIFT, INBOUND, BLIND = range(219_800_001, 219_800_007)
RUN_KM = 12 * KM_A_MINUTE
NOW = START + 3590
FLEET = together(
    changed(ship(-60 * RUN_KM, [(60, 12, 90)], mmsi=FORKING, name="FORKING"), eta=packed_eta(3, 4, 18, 30)),
    ship(0, [(15, 12, 270)], 40, SILENT, name="SILENT"),
    ship(0, [(60, 0, 0)], -30, STILL),
    changed(ship(0, [(60, 1, 180)], -60, ADRIFT), heading=90),
    changed(sail(INBOUND, [(60, 12, 90)], lat=55.095, lon=14.0, every=10, name="INBOUND"), destination="RONNE"),
    sail(BLIND, [(34, 12, 90)], lat=44.15, lon=-1.49, start=START + 1560, every=10, name="BLIND"),
)


def write_scene(folder):
    """Six of eight ships in training turned north, 15 km on."""
    ways = [[(50, 12, 90), (200, 12, 0 if n < 6 else 135)] for n in range(8)]
    with_routes(*(ship(-3.5, legs, n / 50, 219_000_001 + n, every=60) for n, legs in enumerate(ways))).save(
        folder / "m"
    )
    (geometry,) = zones_of(shapely.box(10, 10, 20, 20)).geometries
    zone = {"type": "Feature", "properties": {"name": "Pilot station"}, "geometry": geometry}
    (folder / "zones.json").write_text(json.dumps(zone))
    (folder / "scene.nmea").write_text("".join(to_nmea(FLEET)))
    return "--model", "m", "--zones", "zones.json"


@pytest.fixture
def console(request, start, tmp_path):
    console = watching(request, start, FLEET, *write_scene(tmp_path))
    until(lambda: console.get("layers")["zones"]["features"] and console.get("silent"))
    return console


@pytest.mark.parametrize("console", ["run", "cluster"], indirect=True)
def test_the_api(console):
    forking = console.get(f"vessels/{FORKING}/forecast")
    assert forking["reported_eta"] == "03-04T18:30Z"
    assert seconds(forking["points"][-1]["time"]) == approx(NOW + 3 * 3600, abs=60)
    assert metres(forking["points"][12], place(15, 29.4)) < 2500
    assert [branch["chance"] for branch in forking["branches"]] == approx([0.75, 0.25], abs=0.06)
    assert console.get(f"vessels/{STILL}/forecast")["points"] == []
    assert metres(console.get(f"vessels/{ADRIFT}/forecast")["points"][6], place(0, -63.7)) < 200

    (silent,) = console.get("silent")
    assert silent["mmsi"] == SILENT and metres(silent, place(-60 * RUN_KM, 40)) < silent["radius_m"] < 5000
    assert console.get("silent?west=0&east=20") == []

    (due,) = console.get("arrivals?place=pilot%20STATION")
    assert (due["mmsi"], due["reported_eta"]) == (FORKING, "03-04T18:30Z")
    assert seconds(due["time"]) == approx(NOW + 25 / RUN_KM * 60, abs=300)
    assert console.get("arrivals?place=Pilot station&hours=0.5") == []
    arrival = console.get(f"vessels/{INBOUND}/forecast")["arrival"]
    (due,) = console.get(f"arrivals?place={arrival['place']}")
    assert (due["mmsi"], due["time"], due["destination"]) == (INBOUND, arrival["time"], "RONNE")
    assert seconds(due["time"]) == approx(NOW + 50 * 60, abs=420)


def test_the_console_draws_them(console, page):
    page.goto(f"{console.url}#vessel/{FORKING}")
    expect(page.locator("#about")).to_contain_text("Reported ETA4 Mar 18:30")
    expect(page.locator("#map path.forecast")).to_have_count(1)
    expect(page.locator("#map path.branch")).to_have_count(2)
    assert sum(bool(re.fullmatch(r"\d\d%", text)) for text in labels(page)) >= 1
    page.goto(f"{console.url}#vessel/{SILENT}")
    expect(page.locator("#map path.silent")).to_have_count(1)
    open_alert(page, "standing on towards the shore")
    expect(page.locator("#map path.forecast")).to_have_count(1)
    page.get_by_label("Arrivals").check()
    page.get_by_label("Due at").fill("Atlantis")
    expect(page.locator("#arrivals")).to_contain_text("No zone or port has that name")
    page.get_by_label("Due at").fill("Pilot station")
    expect(page.locator("#arrivals a")).to_have_text([re.compile("FORKING.*reports ETA 4 Mar 18:30")])


def test_the_report_draws_an_alerts_forecast(page, tmp_path):
    write_scene(tmp_path)
    wakeline("score", tmp_path / "scene.nmea", "--out", tmp_path / "out")
    page.goto((tmp_path / "out" / "report.html").as_uri())
    expect(page.locator("article.alert", has_text="grounding-risk").locator("path.forecast")).to_have_count(1)
