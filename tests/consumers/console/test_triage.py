"""Searching, judging, silencing and exporting, by a hurried officer in Chromium."""

import csv
import re
from dataclasses import replace

import pytest
from playwright.sync_api import expect

from tests.consumers.events import event
from tests.consumers.served import home, served, show
from tests.consumers.store.test_records import finding
from tests.processes import until
from tests.stream.excuses.test_excuses import COLLIDING
from tests.stream.scenes import A, B, beacon, changed, rules
from tests.traffic import log_of, together
from wakeline.consumers.store.verdicts import Said
from wakeline.stream.log.records import RowKind
from wakeline.stream.watch_list import Entry, WatchList


@pytest.fixture
def console(tmp_path):
    """Two ships on a collision course, and four beacons."""
    ships = (
        changed(COLLIDING[0], name="CAPT.T.LE"),
        changed(COLLIDING[1], name="M/V OTHER", imo=9074729, call_sign="OXAB2"),
    )
    log = log_of(together(*ships, *(changed(beacon(20), mmsi=972_000_001 + number, lat=54) for number in range(4))))
    with served(tmp_path) as (client, state):
        show(
            state,
            log[log["kind"] != RowKind.END],
            replace(rules(), watch_list=WatchList((Entry(name="FILED", note="Why"),))),
        )
        yield client, state


def opened(page, client, kind):
    episode = client.get(f"alerts?kind={kind}").json()[0]["episode"]
    page.goto(f"{home(client)}#alert/{episode}")
    expect(page.locator("#actions")).to_be_visible()
    return episode


def log_of_alert(client, episode):
    return [(said["action"], said["comment"]) for said in client.get(f"alerts/{episode}").json()["log"]]


def test_either_ship_is_found_by_any_of_her_names_and_a_reversed_period_exports_nothing(console, page):
    client, _ = console
    for typed in ("capt t le", "CAPT.T.LE", "mv other", str(A), str(B), "IMO 9074729", "oxab2"):
        assert len(client.get("search", params={"q": typed}).json()) == 1, typed
        (row,) = csv.DictReader(client.get("alerts.csv", params={"q": typed}).text.splitlines())
        assert row["kind"] == "collision-risk"
    assert client.get("alerts?q=...").json() == []
    page.goto(f"{home(client)}?q=oxab2")
    expect(page.locator("#alerts a")).to_have_text([re.compile("Collision risk")])
    expect(page.locator("#csv")).to_have_attribute("href", re.compile("q=oxab2"))
    page.goto(f"{home(client)}?since=2024-03-05&until=2024-03-04")
    expect(page.locator("#refused")).to_be_visible()
    assert page.locator("#csv").get_attribute("href") is None


def test_a_second_click_or_key_does_nothing_else(console, page):
    client, state = console
    episode = opened(page, client, "distress")
    acknowledge = page.get_by_role("button", name="Acknowledge")
    spot = acknowledge.bounding_box()
    acknowledge.click()
    expect(page.locator("#about")).to_contain_text("acknowledged")
    page.mouse.click(spot["x"] + spot["width"] / 2, spot["y"] + spot["height"] / 2)
    page.evaluate("document.activeElement.blur()")
    for key in "faca":
        page.keyboard.press(key)
    expect(page.locator("#about")).to_contain_text("marked false")
    assert log_of_alert(client, episode) == [("acknowledged", None), ("false", None)]

    episode = opened(page, client, "collision-risk")
    expect(page.locator("#about")).to_contain_text("Collision risk")
    page.route("**/api/status", lambda route: None)  # so that the page does not learn of the other officer
    page.route(re.compile(rf"/api/(queue|alerts/{episode}$)"), lambda route: None)
    state.verdicts.add(episode, Said("confirmed", None, "Bo"))
    page.keyboard.press("a")
    expect(page.locator("#failure")).to_contain_text("has just been judged confirmed by Bo")
    assert log_of_alert(client, episode) == [("confirmed", None)]
    page.unroute_all(behavior="ignoreErrors")

    first, second = (state.silences.add(mmsi, None, seconds) for mmsi, seconds in ((1, 600), (2, 900)))
    page.reload()
    end = page.locator(f'#silences [data-id="{first}"] button')
    spot = end.bounding_box()
    end.dblclick()
    expect(page.locator("#silences .ended")).to_be_visible()
    page.mouse.click(spot["x"] + 5, spot["y"] + 5)
    expect(page.locator("#silences li")).to_have_count(1)
    assert [silence["id"] for silence in client.get("silences").json()] == [second]


def test_a_comment_waits_for_its_alert_and_a_retry_is_logged_once(console, page):
    client, _ = console
    episode = opened(page, client, "collision-risk")
    page.get_by_label("Comment").fill("Called on 16")
    opened(page, client, "distress")
    expect(page.get_by_label("Comment")).to_have_value("")
    opened(page, client, "collision-risk")
    expect(page.get_by_label("Comment")).to_have_value("Called on 16")
    page.route("**/comments", lambda route: (route.fetch(), route.abort()), times=1)
    page.get_by_label("Comment").press("Enter")
    expect(page.locator("#failure")).to_contain_text("not saved")
    for again in ("", "Called on 16"):
        if again:
            page.get_by_label("Comment").fill(again)
        page.get_by_label("Comment").press("Enter")
        expect(page.get_by_label("Comment")).to_have_value("")
        assert log_of_alert(client, episode) == [("comment", "Called on 16")] * (1 + bool(again))


def test_what_is_going_on_is_counted_though_dealt_with_and_the_watch_list_is_listed(console, page):
    client, state = console
    for alert in client.get("alerts?kind=distress").json():
        state.verdicts.add(alert["episode"], Said("acknowledged"))
    client.put(f"watch-list/{B}", json={"note": "<b>Seen", "operator": "Åsa"}).raise_for_status()
    page.goto(f"{home(client)}?kind=distress#desk/watch")
    expect(page.locator("#count")).to_contain_text("4 going on, all dealt with")
    expect(page.locator("#desk-list")).to_contain_text(re.compile("M/V OTHER.*<b>Seen.*Åsa.*From the file.*FILED.*Why"))
    page.get_by_role("button", name="Take off", exact=True).click()
    until(lambda: client.get("watch-list").json() == [])


@pytest.mark.parametrize("before", [("drift", "warning"), ("sudden-stop", "critical")])
def test_a_ships_silence_hides_what_stood_and_not_her_later_grounding(tmp_path, before):
    with served(tmp_path) as (client, state):
        state.history.add([finding(0, *before)])
        client.post("silences", json={"mmsi": event(0)["data"]["mmsi"], "minutes": 60}).raise_for_status()
        assert client.get("alerts?state=waiting").json() == []
        state.history.add([finding(60, "aground", "critical", "found", before[0])])
        assert [alert["kind"] for alert in client.get("queue").json()["critical"]] == ["aground"]
        assert not state.history.events_after(1)[0]["silenced"], "so it is sent on"


def test_an_export_pairs_a_verdict_with_its_own_officer_and_comment(console):
    client, state = console
    (episode,) = (alert["episode"] for alert in client.get("alerts?kind=collision-risk").json())
    for said in (
        ("false", "A pilot", "Åsa"),
        ("confirmed", None, "Bo"),
        ("comment", "Too close", "Bo"),
        ("comment", "Odd", "Cy"),
    ):
        state.verdicts.add(episode, Said(*said))
    (row,) = csv.DictReader(client.get("alerts.csv?state=confirmed").text.splitlines())
    assert (row["verdict"], row["operator"], row["comment"]) == ("confirmed", "Bo", "Too close")
    assert re.search("Åsa false: A pilot.*Bo confirmed.*Cy: Odd$", row["log"])
