"""The questions and the map, in a real browser."""

import json
import re

import numpy as np
import pytest
import shapely
from playwright.sync_api import expect

import wakeline
from tests.consumers.console.test_watch import on_map
from tests.consumers.questions.scene import DETECTIONS, FOOTPRINT, HEARD, LAUNCH, SPOT, SUSPECT, TANKER, fix_of
from tests.consumers.served import home, served, show
from tests.processes import until
from tests.stream.scenes import A, B, box, changed, rules
from tests.traffic import LAT, LON, METRES, START, circling, csv_text, log_of, sail, together
from wakeline.stream.log.records import RowKind


def pixel(page, lat, lon):
    corner = page.locator("#map").bounding_box()
    x, y = on_map(page, f"Object.values(map.map.latLngToContainerPoint([{lat}, {lon}]))")
    return corner["x"] + 2 + x, corner["y"] + 2 + y


def look_at(page, lat, lon, zoom):
    on_map(page, f"void map.map.invalidateSize().setView([{lat}, {lon}], {zoom}, {{ animate: false }})")


def drawn(page):
    """Where each vessel is on the screen, of those that are on it."""
    places = "map.vessels.places.map(({ x, y }, at) => [map.vessels.vessels.mmsi[at], x, y])"
    found, (wide, high) = on_map(page, f"[{places}, Object.values(map.map.getSize())]")
    return {mmsi: complex(x, y) for mmsi, x, y in found if 0 <= x <= wide and 0 <= y <= high}


def are_told_apart(page, one, other):
    places = drawn(page)
    return one in places and other in places and abs(places[one] - places[other]) > 20


def test_who_was_there_by_a_click_and_by_an_outline_and_the_map_goes_back(console, page):
    page.goto(str(console.base_url))
    page.get_by_role("link", name="Investigate").click()
    expect(page.locator("#answer")).to_contain_text("Click a spot")
    look_at(page, *SPOT.values(), 11)
    page.mouse.click(*pixel(page, *SPOT.values()))
    expect(page.locator("#unheard li")).to_have_text([re.compile("SUSPECT <b>about.*silent for 2.0 h")])
    expect(page.locator("#heard li")).to_have_text([re.compile("HONEST")])
    expect(page.locator("#map path.suspect")).to_have_count(1)
    page.locator("#heard a").click()
    expect(page.locator("#replayed")).to_contain_text("Showing 4 Mar 11:4")
    until(lambda: HEARD in drawn(page))
    page.go_back()
    expect(page.locator("#heard li")).to_have_count(1)
    page.get_by_label("Period's end").fill("2024-03-04T11:35")
    expect(page.locator("#answer")).to_contain_text("Heard there: 0")

    look_at(page, LAT - 0.55, LON, 11)
    page.get_by_role("button", name="Outline").click()
    for number, (lon, lat) in enumerate(FOOTPRINT["coordinates"][0]):
        page.mouse.click(*pixel(page, lat, lon))
        if number < 4:  # Leaflet.draw takes no click until the last is done with
            expect(page.locator(".leaflet-editing-icon")).to_have_count(number + 1)
            page.evaluate("new Promise((resolve) => setTimeout(resolve, 60))")
    expect(page.locator("#heard li")).to_have_text([re.compile("MOTHER"), re.compile("=LAUNCH")])

    page.get_by_role("link", name="Close the questions").click()
    page.get_by_role("button", name="Past").click()
    page.get_by_label("Go back to").fill("2024-03-04T10:20")
    then = fix_of(SUSPECT, START + 1200)
    look_at(page, then["lat"], then["lon"], 14)
    until(lambda: SUSPECT in drawn(page))
    page.get_by_role("button", name="Now").click()
    until(lambda: SUSPECT not in drawn(page))


def test_whom_to_inspect_and_her_case_file(console, page, context):
    (alert,) = console.get("api/alerts?kind=gone-dark").json()
    said = {"verdict": "confirmed", "comment": "Seen by <i>patrol</i>", "operator": "Watch 2"}
    console.put(f"api/alerts/{alert['episode']}/verdict", json=said).raise_for_status()
    page.goto(f"{console.base_url}#ask/inspect")
    first = page.locator("#ranked li").first
    expect(first).to_contain_text(re.compile("SUSPECT <b>9 points.*confirmed gone-dark alert: 6"))
    with context.expect_page() as opened:
        first.get_by_role("link", name="Case file").click()
    case = opened.value
    expect(case.locator("h1")).to_have_text("Cargo ship SUSPECT <b>")
    expect(case.locator("#story tr")).to_contain_text(["first heard", "Was silent", "fell silent", "last heard"])
    expect(case.locator("#alerts")).to_contain_text(re.compile("Confirmed by Watch 2.*Seen by <i>patrol</i>"))
    expect(case.locator("path.silent")).to_have_css("stroke-dasharray", "3px, 5px")
    with case.expect_download() as saved:
        case.get_by_role("link", name="Save them all").click()
    assert saved.value.path().read_text().startswith("time,lat,lon,sog,cog\n2024-03-04T10:00:00Z,54.85,")
    page.goto(f"{console.base_url}#vessel/{TANKER}")
    with context.expect_page() as opened:
        page.locator("#detail").get_by_role("link", name="Case file").click()
    expect(opened.value.locator("#partners tbody tr")).to_have_text([re.compile("=LAUNCH.*Met on.*AUNT", re.DOTALL)])


def test_the_numbers_on_a_case_files_map_hide_nothing_where_events_crowd(page, tmp_path):
    launch = sail(A, [(200, 12, 45), *[(50, 0, 0), (20, 3, 90), (50, 0, 0), (14, 3, 250)] * 6], every=60)
    renamed = [changed(part, name=f"NAME {at % 2}") for at, part in enumerate(np.array_split(launch[200:], 12))]
    (tmp_path / "day.csv").write_text(csv_text(together(launch[:200], *renamed)))
    page.set_content(wakeline.case_file(tmp_path / "day.csv", A))
    boxes = "(all) => all.map((each) => each.getBBox()).map(({ x, y, width, height }) => [x, y, x + width, y + height])"
    numbers, marks = (
        [shapely.box(*each) for each in page.locator(name).evaluate_all(boxes)]
        for name in ("svg circle + text", "svg circle")
    )
    assert len(numbers) >= 4 and all(shapely.box(0, 0, 720, 400).contains(number) for number in numbers)
    assert [sum(number.overlaps(other) for other in numbers + marks) for number in numbers] == [0] * len(numbers)


def test_detections_are_drawn_and_listed_and_raise_an_alert(console, page, tmp_path):
    for name, text in (("bad.csv", "a,b\n1,2\n"), ("seen.csv", DETECTIONS), ("image.json", json.dumps(FOOTPRINT))):
        (tmp_path / name).write_text(text)
    page.goto(f"{console.base_url}#ask/detections")
    expect(page.locator("#answer")).to_contain_text("Dark vessels: 0")
    page.get_by_label("Their footprint").set_input_files(tmp_path / "image.json")
    for name, words in (("bad.csv", "needs a header with time, lat and lon"), ("seen.csv", "Dark vessels: 2")):
        page.get_by_label("Detections by radar").set_input_files(tmp_path / name)
        page.get_by_role("button", name="Match with AIS").click()
        expect(page.locator("#answer")).to_contain_text(words)
    expect(page.locator("#map path.dark")).to_have_count(2)
    expect(page.locator("#matched")).to_contain_text(re.compile("SUSPECT.*while silent.*this vessel is about 9"))
    expect(page.locator("#alerts a", has_text="Not seen")).to_contain_text("MOTHER")
    page.locator("#alerts a", has_text="Dark vessel").click()
    expect(page.locator("#about")).to_contain_text(re.compile("Vessel without AIS.*matches no AIS"))


def test_an_encounter_is_replayed_and_a_phone_has_a_scale_and_a_ruler(console, page):
    page.set_viewport_size({"width": 390, "height": 800})
    page.goto(f"{console.base_url}?list=activities&activity=encounter&q=mother")
    page.locator("#activities a").click()
    expect(page.locator("#replayed")).to_contain_text("Showing 4 Mar 11:0")
    until(lambda: are_told_apart(page, TANKER, LAUNCH))
    assert "bits" not in page.locator("#detail").inner_text().lower()
    expect(page.locator(".leaflet-control-scale")).to_be_visible()
    look_at(page, LAT, LON, 11)
    page.get_by_role("button", name="Measure").click()
    for lat, lon in ((LAT, LON), (LAT + 1 / 60, LON + 1 / 60 / np.cos(np.radians(LAT)))):
        page.mouse.click(*pixel(page, lat, lon))
    expect(page.locator(".ruler")).to_have_text(re.compile(r"1\.(3[6-9]|4\d) NM, 04[3-7]°"))


@pytest.fixture(scope="module")
def going_on(tmp_path_factory):
    """A console whose feed has not ended."""
    far = sail(A, [(180, 12, 90)], name="LONG WAY", every=60)
    pair = [sail(B + n, [(180, 1, 90)], lat=LAT - 3 - n * 70 / METRES, name=f"PAIR {n}", every=60) for n in (0, 1)]
    blind = changed(sail(B + 2, [(180, 10, 0)], lon=LON + 3, every=60), cog=np.nan, heading=np.nan)
    fleet = [sail(B + 10 + n, [(10, 12, 90)], lat=LAT + n / 200, name=f"MAERSK {n}", every=60) for n in range(20)]
    log = log_of(together(far, *pair, blind, *fleet))
    with served(tmp_path_factory.mktemp("state")) as (client, state):
        show(state, log[log["kind"] != RowKind.END], rules(box(0.02, 1.5, name="Reef")))
        state.picture._latest["cog"][state.picture._slots[B + 2]] = np.nan  # the engine works one out where it can
        yield client


def test_alerts_that_go_on_open_on_their_ships(going_on, page):
    page.goto(home(going_on))
    page.locator("#alerts a", has_text="LONG WAY").click()
    expect(page.locator("#about")).to_contain_text("going on")
    until(lambda: A in drawn(page))
    page.locator("#alerts a", has_text="Rendezvous").click()
    expect(page.locator("#about")).to_contain_text("Rendezvous")
    until(lambda: are_told_apart(page, B, B + 1))


def test_all_activities_of_a_name_are_found_and_a_ship_with_no_course_is_not_still(going_on, page):
    page.goto(f"{home(going_on)}?list=activities&activity=zone-visit&q=maersk")
    expect(page.locator("#activities")).to_contain_text("20 found")
    look_at(page, LAT + 0.5, LON + 3, 12)
    until(lambda: list(drawn(page)) == [B + 2])
    spy = "new Proxy({}, { get: (_, name) => () => calls.push(name), set: () => true })"
    calls = on_map(page, f"{{ const calls = []; map.vessels.paint({spy}, () => L.point(0, 0)); return calls; }}")
    assert "arc" in calls and "fillRect" not in calls


def test_the_report_keeps_the_americas_and_all_evidence_and_marks_the_strangest(page, tmp_path):
    places = [(30, 135), (30, -140), (35, -60), (-30, 100)]
    ships = [sail(A + 1 + n, [(5, 12, 90)], lat=places[n % 4][0] + n / 50, lon=places[n % 4][1]) for n in range(104)]
    (tmp_path / "day.csv").write_text(csv_text(together(circling(lat=0, lon=-150, length=100), *ships)))
    (tmp_path / "rule.json").write_text(json.dumps({"geometry": None, "properties": {"everywhere": 1, "max_speed": 9}}))
    wakeline.score(tmp_path / "day.csv", "starter", zones=tmp_path / "rule.json", out=tmp_path)
    page.goto((tmp_path / "report.html").as_uri())
    is_land = """() => {
        const dots = [...document.querySelectorAll("#overview circle")];
        const [x, y] = dots.map(({ cx, cy }) => [cx.baseVal.value, cy.baseVal.value]).sort(([a], [b]) => b - a)[10];
        return document.querySelector("#overview .land").isPointInFill(new DOMPoint(x - 150, y - 10));
    }"""
    assert page.evaluate(is_land), "some 35 degrees west of the ships off Bermuda"
    assert page.locator("article.alert").count() == page.locator("article.alert table").count() > 104
    expect(page.locator("circle.peak").first).to_be_visible()
    links = page.locator("#contents a").evaluate_all("(links) => links.map((link) => link.hash)")
    assert len(links) == 7 and all(page.locator(f"h2{link}").count() == 1 for link in links)
    assert not re.search(r"(?i)\bbits\b|course share", page.locator("body").inner_text())
