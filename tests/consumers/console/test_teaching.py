"""Officers sign in, make a routine and draw a rule in Chromium, on a live feed."""

import re

import httpx
import pytest
from playwright.sync_api import expect

from tests.consumers.console.test_orders import TANKER, drifter
from tests.consumers.console.test_watch import Console, card, on_map
from tests.consumers.served import PASSWORD
from tests.processes import until
from tests.stream.scenes import RULES_ONLY, A, box, geojson
from tests.traffic import LAT, LON, together
from wakeline.consumers.store.accounts import ROLES, Accounts
from wakeline.consumers.store.checkpoint import CheckpointStore
from wakeline.producers.formats.nmea.encode import to_nmea

POLICY = "--zones", "zones.json", *(f"--mute={kind}" for kind in RULES_ONLY)


def sign_in(page, name):
    page.get_by_label("Name", exact=True).fill(name)
    page.get_by_label("Password", exact=True).fill(PASSWORD)
    page.keyboard.press("Enter")
    expect(page.locator("#signed")).to_have_text(f"{name}, {name.lower()}")


def click_at(page, lat, lon):
    point, frame = on_map(page, f"map.map.latLngToContainerPoint([{lat}, {lon}])"), page.locator("#map").bounding_box()
    page.mouse.move(frame["x"] + point["x"], frame["y"] + point["y"], steps=2)
    page.mouse.down()
    page.mouse.up()
    page.wait_for_timeout(100)  # Leaflet.draw takes no corner within 50 ms of the last


@pytest.mark.parametrize("where", ["run", "cluster"])
def test_each_role_a_routine_and_a_drawn_rule(where, request, page, context, start, receiver, tmp_path):
    (tmp_path / "zones.json").write_bytes(geojson())
    cluster = request.getfixturevalue("cluster") if where == "cluster" else None
    shared = cluster and CheckpointStore(cluster.redis, cluster.prefix).shelf
    accounts = Accounts(None if cluster else tmp_path / "wakeline-state", shared)
    for role in ROLES:
        accounts.put_user(role.title(), role, PASSWORD)
    program = {"Authorization": f"Bearer {accounts.put_token('Test', None)}"}
    if cluster:
        cluster.start("ingest", receiver[1], "--partitions", 1)
        cluster.start("worker", *POLICY)
    run = "run", receiver[1], *POLICY, "--record-mb", 0
    console = Console(lambda *at: cluster.start("console", *at) if cluster else start(*run, *at))

    def get(path):
        return httpx.get(f"{console.url}api/{path}", headers=program, timeout=30).json()

    with receiver[0].accept()[0] as line:
        line.sendall("".join(to_nmea(drifter(0))).encode())
        page.goto(console.url)
        sign_in(page, "Viewer")
        card(page, "Drift").click()
        expect(page.locator("#findings")).to_contain_text("When and where")
        expect(page.locator("#actions")).to_be_hidden()
        (other_tab := context.new_page()).goto(console.url)
        expect(card(other_tab, "Drift")).to_be_visible()
        page.get_by_role("button", name="Sign out").click()
        expect(other_tab.locator("#login")).to_be_visible()
        expect(card(other_tab, "Drift")).to_have_count(0)
        other_tab.close()

        sign_in(page, "Officer")
        page.get_by_role("link", name="This is routine here").click()
        expect(page.locator("#routine-trial")).to_contain_text("would have excused 1 past warning")
        page.get_by_label("Name of the routine").fill("Waiting <ground>")
        proposed, handle = page.get_by_label("Radius, NM").input_value(), page.locator(".leaflet-edit-resize")
        handle.drag_to(page.locator(".leaflet-control-layers"), force=True)
        expect(page.get_by_label("Radius, NM")).not_to_have_value(proposed)
        page.get_by_label("Radius, NM").fill("6")
        page.get_by_role("button", name="Make the routine").click()
        expect(page.locator("#desk-list")).to_contain_text(re.compile("Waiting <ground>.*cargo.*Officer"))
        expect(page.get_by_role("link", name="Accounts")).to_be_hidden()
        assert get("routines")[0]["properties"]["radius"] == 6 * 1852

        page.get_by_role("link", name="Rules", exact=True).click()
        page.get_by_role("link", name="New rule").click()
        expect(page.locator("#rule")).to_be_visible()
        on_map(page, f"void map.map.setView([{LAT}, {LON + 0.1}], 11, {{ animate: false }})")
        page.locator("#rule").get_by_role("button", name="Draw an area").click()
        for north, east in ((0.03, 0.05), (0.03, 0.1), (-0.03, 0.1), (-0.03, 0.05), (0.03, 0.05)):
            click_at(page, LAT + north, LON + east)
        page.get_by_label("Name of the rule").fill("Gate")
        page.get_by_label("Length from").fill("150")
        page.get_by_role("button", name="Try it on").click()
        expect(page.locator("#rule-trial")).to_contain_text("would have raised 1 alert")
        page.get_by_label("Ship types").fill("tanker")
        page.get_by_role("button", name="Save the rule").click()
        expect(page.locator("#desk-list")).to_contain_text("Gatealert on entry (tanker; min length 150)")
        (tmp_path / "zones.json").write_bytes(geojson(box(2, 3, name="Filed")))
        until(lambda: len(zones := get("layers")["zones"]["features"]) == 2 and zones)
        assert len(get("rules")[0]["geometry"]["coordinates"][0]) == 5

        line.sendall("".join(to_nmea(together(drifter(1), drifter(2, TANKER, ship_type=80)))).encode())
        expect(card(page, "has entered Gate")).to_be_visible()
        until(lambda: get(f"alerts?kind=drift&q={TANKER}"))
    grades = {(alert["mmsi"], alert["kind"]): alert["severity"] for alert in get("alerts")}
    assert grades == dict.fromkeys([(A, "drift"), (TANKER, "drift"), (TANKER, "zone")], "warning") | {
        (A + 1, "drift"): "info"
    }
    page.get_by_role("link", name="Routines", exact=True).click()
    expect(page.locator("#desk-list")).to_contain_text("Has excused 1")

    page.get_by_role("button", name="Sign out").click()
    sign_in(page, "Admin")
    page.get_by_role("link", name="Accounts").click()
    page.get_by_label("Account's name").fill("Pager")
    page.get_by_role("button", name="Make a program's token").click()
    program = {"Authorization": f"Bearer {page.locator('#new-token code').text_content()}"}
    assert [(each["operator"], each["what"]) for each in get("log")] == [
        ("Admin", "account"),
        ("Officer", "rule"),
        ("Officer", "routine"),
    ]
