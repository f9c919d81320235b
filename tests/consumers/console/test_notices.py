"""Safety texts and aids to navigation: in the API, on the vessel's page and on the map."""

import pytest
from playwright.sync_api import expect

from tests.consumers.served import home, served, show
from tests.stream.scenes import A, aid, changed, rules, safety_text
from tests.traffic import LAT, LON, START, log_of, sail, together
from wakeline.consumers.store.notices import MOST_TEXTS

MARKUP, CHATTY = "<IMG SRC=X ONERROR=ALERT(1)>", A + 1
TRAFFIC = together(
    sail(A, [(30, 12, 90)], name="ARUNA"),
    sail(CHATTY, [(30, 12, 90)], lat=LAT + 0.1),
    *(safety_text(MARKUP, second) for second in (60, 62)),
    safety_text("MAYDAY FIRE", 600),
    *(safety_text(f"HELLO {second}", second, CHATTY) for second in range(MOST_TEXTS + 5)),
    changed(aid(5), name=MARKUP, lat=LAT + 0.05, lon=LON + 0.17, off_position=True),
    changed(aid(1), time=START + 1000, name="", lat=float("nan"), lon=float("nan"), off_position=True),
    changed(aid(5), mmsi=992191002, name="WRECK", lat=LAT + 0.03, lon=LON + 0.18, is_virtual=True),
    changed(aid(1), mmsi=992191003, name="FIJI", lon=-179.5),
    changed(aid(1), mmsi=992191004, name="GONE", time=START - 90_000),
)


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    with served(tmp_path_factory.mktemp("notices")) as (client, state):
        show(state, log_of(TRAFFIC), rules())
        yield client


def test_a_vessels_texts_are_kept_once_and_within_the_limit(client):
    assert client.get(f"vessels/{A}/texts").json() == [
        {"time": "2024-03-04T10:10:00Z", "text": "MAYDAY FIRE", "mayday": True},
        {"time": "2024-03-04T10:01:00Z", "text": MARKUP, "mayday": False},
    ]
    texts = [each["text"] for each in client.get(f"vessels/{CHATTY}/texts").json()]
    assert texts == [f"HELLO {second}" for second in range(MOST_TEXTS + 4, 4, -1)]
    assert client.get(f"vessels/{A}").json()["name"] == "ARUNA"


def test_aids_are_listed_by_place_and_are_no_vessels(client):
    def listed(**box):
        return [(each["name"], each["off_position"]) for each in client.get("aids", params=box).json()]

    assert listed() == [(MARKUP, True), ("WRECK", False), ("FIJI", False)]
    assert listed(west=170, east=190) == [("FIJI", False)]
    assert sorted(client.get("vessels").json()["mmsi"]) == [A, CHATTY]


def test_the_page_shows_them_as_text(client, page):
    page.goto(f"{home(client)}#vessel/{A}")
    expect(page.locator("#findings")).to_contain_text(MARKUP)
    expect(page.locator("#findings .tag.critical")).to_have_text("MAYDAY FIRE")
    expect(page.get_by_role("img", name="WRECK")).to_have_text("◇")
    page.get_by_role("img", name="off position").hover()
    expect(page.locator(".leaflet-tooltip")).to_contain_text(MARKUP)
    page.get_by_label("Aids to navigation").uncheck()
    expect(page.locator(".aid")).to_have_count(0)
    (note,) = client.get("vessels/992191001/alerts").json()
    page.goto(f"{home(client)}#alert/{note['episode']}")
    expect(page.locator("#about")).to_contain_text("reports that it is off position")
