"""A watch officer's jobs, in Chromium."""

import json
import re
from datetime import UTC, datetime

import httpx
import pytest
from playwright.sync_api import expect

from deploy.services import free_port
from tests import traffic
from tests.consumers import scene
from tests.processes import until, wakeline
from wakeline.producers.formats.nmea.encode import to_nmea

KINDS = {"distress", "rendezvous", "drift", "zone", "gnss-interference"}
POLICY = "--zones", "zones.json", "--mute", "unusual-motion", "--mute", "sudden-stop"


class Console:
    def __init__(self, serve):
        self._serve, self.port = serve, free_port()
        self.url = f"http://127.0.0.1:{self.port}/"
        self.process = serve("--listen", f":{self.port}").says("The console is at")

    def get(self, path):
        return httpx.get(f"{self.url}api/{path}", timeout=30).raise_for_status().json()

    def alert(self, kind):
        return self.get(f"alerts?kind={kind}&severity=warning")[0]

    def restart(self):
        self.process.stop()
        self.process = self._serve("--listen", f":{self.port}").says("The console is at")


def watching(request, start, fixes, *policy):
    """A console that has seen all of scene.nmea, from `run` or, if the test asks, a cluster."""
    if getattr(request, "param", "run") == "run":
        console = Console(lambda *listen: start("run", "scene.nmea", *policy, "--stay", "--record-mb", 0, *listen))
        console.process.says("sources have ended")
        return console
    cluster = request.getfixturevalue("cluster")
    console = Console(lambda *listen: cluster.start("console", *listen))
    cluster.start("worker", *policy)
    cluster.start("ingest", "scene.nmea", "--partitions", 2).finish()
    cluster.settle()
    until(lambda: all(console.get(f"search?q={mmsi}") for mmsi in set(fixes["mmsi"])))
    return console


@pytest.fixture
def console(request, start, tmp_path):
    scene.write(tmp_path)
    console = watching(request, start, scene.MESSAGES, *POLICY)
    until(lambda: {alert["kind"] for alert in console.get("alerts") if alert["cleared"]} >= KINDS)
    return console


def on_map(page, expression):
    return page.evaluate(f"import('./static/main.js').then(({{ map }}) => {expression})")


def labels(page):
    return on_map(page, "map.labels.written.map((box) => box.text)")


def card(page, text):
    return page.locator("#alerts a", has_text=text)


def open_alert(page, text):
    card(page, text).click()
    expect(page.locator("#about")).to_contain_text(text, ignore_case=True)


def slide(page, seconds):
    page.locator("#moment").fill(str(seconds))
    vessels = on_map(page, "map.vessels.vessels")
    return dict(zip(vessels["mmsi"], zip(vessels["lat"], vessels["lon"], strict=True), strict=True))


@pytest.mark.parametrize("console", ["run", "cluster"], indirect=True)
def test_search_replay_and_verdicts(console, page):
    page.goto(console.url)
    for typed in ("quiet l", "219800001", "IMO 9074729", "oxab2"):
        page.get_by_label("Name or MMSI").fill("nobody")
        expect(page.locator("#found")).to_contain_text("No such vessel")
        page.get_by_label("Name or MMSI").fill(typed)
        expect(page.locator("#found a")).to_have_text([re.compile("QUIET LADY")])
    page.locator("#found a").click()
    last = datetime.fromtimestamp(scene.last_of(scene.QUIET)["time"], UTC)
    for text in ("Denmark", "9074729", "OXAB2", f"Last reported, 4 Mar {last:%H:%M:%S}"):
        expect(page.locator("#about")).to_contain_text(text)

    page.get_by_role("button", name="Reset filters").click()
    open_alert(page, "Rendezvous")
    expect(page.locator("#about")).to_contain_text(re.compile("The other vessel: (ANNA|BERTA)"))
    expect(page.locator("#map .other-track").first).to_be_attached()
    expect(page.locator("#replayed")).to_contain_text("Showing 4 Mar")
    assert {"ANNA", "BERTA"} <= set(labels(page))
    expect(page.locator("#findings")).to_contain_text(re.compile(r"Nearby at.*cargo(6[89]|7[012]) m"))
    early, late = slide(page, traffic.START + 600), slide(page, traffic.START + 1200)
    assert early.keys() == {scene.MEETING, scene.MET}
    assert [late[mmsi][1] - early[mmsi][1] for mmsi in early] == pytest.approx([0.019, 0.019], abs=0.001)

    page.get_by_label("Your name").fill("Åsa")
    page.get_by_role("button", name="Mark false").click()
    expect(card(page, "Rendezvous")).to_contain_text("marked false")
    page.get_by_label("Comment").fill("Bunkering")
    page.keyboard.press("Enter")
    expect(page.locator("#about")).to_contain_text("Comment: Bunkering")
    assert console.alert("rendezvous")["verdict"] == "false"
    page.get_by_label("Your name").fill("Bo")
    page.get_by_role("button", name="Confirm").click()
    expect(page.locator("#findings")).to_contain_text(re.compile("Åsa marked false.*ÅsaBunkering.*Bo confirmed"))
    said = json.loads(httpx.get(f"{console.url}api/verdicts.jsonl").text.splitlines()[-1])
    assert said["action"] == "confirmed" and said["alert"]["evidence"] and said["track"]["points"]

    console.restart()
    page.goto(f"{console.url}#vessel/{scene.MET}")
    expect(page.locator("#findings")).to_contain_text(re.compile("Rendezvous.*confirmed.*Encounter with ANNA"))
    page.goto(f"{console.url}#vessel/{scene.QUIET}?since=2024-03-04T11:00&until=2024-03-04T11:29")
    expect(page.locator("#about h2")).to_have_text("QUIET LADY")
    with page.expect_download() as download:
        page.locator("#track-file").click()
    (line,) = json.loads(download.value.path().read_text())["features"]
    assert [line["properties"][end][11:19] for end in ("start", "end")] == ["11:00:07", "11:29:37"]


def test_the_map_shows_what_happened_and_activities_are_listed(console, page):
    page.goto(console.url)
    open_alert(page, "DORA")
    expect(page.locator("#findings")).to_contain_text(re.compile("Began.*Raised.*Ended"))
    expect(page.locator("#about")).to_contain_text("15°1")
    assert scene.last_of(scene.DRIFTER)["lon"] > 15.8, "which is not where it is now"
    page.locator("svg.chart").first.hover(position={"x": 5, "y": 40})
    expect(page.locator("svg.chart").first).to_contain_text("Speed: 12.0 kn at 4 Mar 10:0")
    page.locator("#map").hover()
    expect(page.locator("#cursor")).to_contain_text(re.compile(r"54°4\d.*N 15°.*E"))
    expect(page.locator(".legend")).to_contain_text("the other ship")

    open_alert(page, "Distress")
    expect(page.locator("#map .own-track").first).to_be_attached()
    expect(page.locator("#replayed")).to_contain_text("Showing 4 Mar")
    assert slide(page, traffic.START + 9100)[scene.BEACON] < slide(page, traffic.START + 10_500)[scene.BEACON]
    page.get_by_role("button", name="Now", exact=True).click()
    until(lambda: "beacon" in on_map(page, "map.vessels.vessels.type"))
    open_alert(page, "Gnss interference")
    expect(page.locator("#map .outline")).to_be_attached()
    boxes = [box for box in on_map(page, "map.labels.written") if box["text"]]
    spans = [[(box[at], box[at] + box[size]) for at, size in (("x", "width"), ("y", "height"))] for box in boxes]
    assert len(spans) > 1
    for at, one in enumerate(spans):
        assert not any(
            all(a[0] < b[1] and b[0] < a[1] for a, b in zip(one, other, strict=True)) for other in spans[:at]
        )
    open_alert(page, "SPEEDY")
    until(lambda: "Whales <b>\nat most 8 kn" in labels(page))

    page.get_by_label("Activities", exact=True).check()
    page.get_by_label("Which activities").select_option("port-call")
    expect(page.locator("#activities a")).to_have_text([re.compile("CALLER.*Port call.*Ronne")])
    page.get_by_text("More filters").click()
    page.get_by_label("Place", exact=True).fill("Houston")
    expect(page.locator("#activities")).to_have_text("No activities.")


def test_keys_act_on_the_highlighted_alert_and_a_phone_opens_the_next_at_its_top(console, page):
    page.goto(console.url)
    first, second, third, *_ = order = [alert["episode"] for alert in console.get("alerts?severity=warning")]
    expect(page.locator("#alerts a")).to_have_count(len(order))
    page.keyboard.press("j")
    page.keyboard.press("a")
    expect(page.locator("#alerts a").last).to_contain_text("acknowledged")
    page.keyboard.press("j")
    expect(page).to_have_url(re.compile(second))
    expect(page.locator("#actions")).to_be_visible()
    held = []
    page.route(f"**/api/alerts/{third}", lambda route: held.append(route))
    page.keyboard.press("j")
    page.keyboard.press("a")
    expect(page.locator("#alerts a.handled")).to_have_count(2)
    assert held and {alert["episode"] for alert in console.get("alerts?state=acknowledged")} == {first, third}
    page.unroute_all()

    page.set_viewport_size({"width": 390, "height": 760})
    expect(page.locator("#findings")).to_contain_text("When and where")
    page.locator("#detail").evaluate("panel => panel.scrollTop = 150")
    page.get_by_role("button", name="Next alert").click()
    expect(page).to_have_url(re.compile(order[3]))
    expect(page.locator("#findings")).to_contain_text("When and where")
    assert page.locator("#detail").evaluate("panel => panel.scrollTop") == 0


def test_silences_filters_and_the_alarm(console, page):
    page.add_init_script("""
        Object.assign(window, { beeps: 0, notices: 0 });
        const start = OscillatorNode.prototype.start;
        OscillatorNode.prototype.start = function () { beeps++; start.call(this); };
        window.Notification = class extends EventTarget {
            static permission = "granted";
            constructor() { super(); notices++; }
            close() { notices--; }
        };""")
    page.goto(console.url)
    page.locator("#alarm a").click()
    until(lambda: page.evaluate("beeps >= 2 && notices === 1"))
    page.get_by_label("Silence", exact=True).select_option("kind 60")
    page.get_by_role("button", name="Silence", exact=True).click()
    page.get_by_role("button", name="Keep it audible").click()
    page.get_by_role("button", name="Acknowledge").click()
    expect(page.locator("#alarm")).to_be_hidden()
    assert (page.evaluate("notices"), console.get("silences")) == (0, [])

    open_alert(page, "DORA")
    page.get_by_label("Silence", exact=True).select_option("mmsi 480")
    page.get_by_role("button", name="Silence", exact=True).dblclick()
    expect(page.locator("#silences li")).to_have_text([re.compile(r"DORA, MMSI \d+ silenced until \d+ \w+ \d\d:\d\d")])
    expect(card(page, "DORA")).to_have_count(0)
    page.get_by_role("button", name="Silenced alerts are hidden").click()
    expect(card(page, "DORA")).to_have_count(1)

    minute = console.alert("drift")["raised"][11:16]
    page.get_by_text("More filters").click()
    page.locator("#filters [name=until]").fill("2024-03-04")
    page.locator("#filters [name=until_at]").fill("10:01")
    expect(card(page, "DORA")).to_have_count(0)
    page.locator("#filters [name=until_at]").fill(minute)
    expect(card(page, "DORA")).to_have_count(1)
    page.reload()
    expect(page.locator("#chips")).to_contain_text(f"To 2024-03-04 {minute}")
    page.goto(f"{console.url}?since=2024-03-05&until=2024-03-04")
    expect(page.locator("#refused")).to_have_text("The period ends before it begins.")
    page.get_by_role("button", name="From 2024-03-05").click()
    expect(card(page, "Distress")).to_be_visible()


def test_ten_tabs_stay_live_and_no_failure_looks_healthy(console, context):
    pages = [context.new_page() for _ in range(10)]
    for page in pages:
        page.set_viewport_size({"width": 400, "height": 700})
        page.goto(console.url)
    open_alert(pages[-1], "DORA")
    pages[-1].keyboard.press("a")
    for page in pages:
        expect(card(page, "DORA")).to_contain_text("acknowledged")
    for page in pages[:-1]:
        page.close()

    page = pages[-1]
    page.set_viewport_size({"width": 1100, "height": 500})
    for path, answer, shown, words in [
        ("queue?*", lambda route: route.fulfill(status=500), "#stale", "The queue could not be refreshed"),
        ("alerts/*", lambda route: route.fulfill(status=422), "#stale", "The details could not be refreshed"),
        ("land/**", lambda route: route.abort(), "#stale", "The shoreline could not be refreshed"),
        ("status", lambda route: None, "#offline", "Connection lost"),
    ]:
        page.route(f"**/api/{path}", answer)
        page.get_by_role("button", name="Theme").click()  # which draws the tiles again
        expect(page.locator(shown)).to_contain_text(words)
        page.unroute_all()
        expect(page.locator(shown)).to_be_hidden()

    status = console.get("status")
    dead = status | {"feeds": [{"name": "roof", "heard": status["now"] - 600}]}
    page.route("**/api/status", lambda route: route.fulfill(json=dead))
    expect(page.locator("#dead")).to_contain_text("roof: silent for 10 min")


def test_each_console_has_its_own_session_which_can_end(context, start, receiver):
    tokens, pages = ("пароль-достаточно-длинный", "a-long-enough-token"), []
    for token in tokens:
        state = "--state", f"state-{len(pages)}"
        console = Console(lambda *listen: start("run", receiver[1], "--token", token, *state, *listen))  # noqa: B023
        pages.append(page := context.new_page())
        page.goto(console.url)
        for typed in ("错误的口令", token):
            page.get_by_label("This console needs its token").fill(typed)
            page.keyboard.press("Enter")
            expect(page.get_by_text("That token was wrong")).to_have_count(int(typed != token))
        expect(page.locator("#count")).to_have_text("No alerts.")
    pages[1].get_by_role("button", name="Sign out").click()
    expect(pages[1].locator("#login")).to_be_visible()
    pages[0].reload()
    expect(pages[0].locator("#count")).to_have_text("No alerts.")
    context.clear_cookies()
    expect(pages[0].locator("#login")).to_be_visible()
    expect(pages[0].locator("#count")).to_be_empty()


def test_a_refusal_from_before_signing_in_does_not_ask_for_the_token_again(page, start, receiver):
    console, held = Console(lambda *listen: start("run", receiver[1], "--token", "a-long-enough-token", *listen)), {}
    page.goto(console.url)
    page.get_by_label("This console needs its token").fill("a-long-enough-token")
    page.route("**/api/session", lambda route: held.setdefault(route.request.method, route))
    page.keyboard.press("Enter")
    until(lambda: page.wait_for_timeout(50) or len(held) == 2)
    refusal = httpx.get(f"{console.url}api/session")
    with page.expect_response("**/api/session"):
        held["POST"].continue_()
    page.wait_for_timeout(200)
    held["GET"].fulfill(status=refusal.status_code, json=refusal.json())
    page.unroute("**/api/session")
    expect(page.locator("#count")).to_have_text("No alerts.")
    expect(page.locator("#login")).to_be_hidden()


@pytest.mark.parametrize("where", ["run", "cluster"])
def test_a_vessel_put_on_the_watch_list_is_sighted(where, request, page, start, receiver):
    if where == "cluster":
        cluster = request.getfixturevalue("cluster")
        cluster.start("ingest", receiver[1], "--partitions", 1)
        cluster.start("worker")
    console = Console(
        lambda *at: cluster.start("console", *at) if where == "cluster" else start("run", receiver[1], *at)
    )
    lines = to_nmea(traffic.sail(scene.QUIET, [(600, 10, 90)], name="QUIET LADY"))
    with receiver[0].accept()[0] as line:

        def sail_on(path):
            line.sendall(next(lines).encode())
            return console.get(path)

        until(lambda: sail_on("search?q=quiet"))
        page.goto(f"{console.url}#vessel/{scene.QUIET}")
        page.get_by_label("Note for the watch list").fill("Seen near the cable")
        page.get_by_role("button", name="Add to watch list").click()
        expect(page.locator("#about")).to_contain_text("On the watch list")
        until(lambda: sail_on("alerts?kind=watch-list"))
    with page.expect_popup() as opened:
        page.get_by_role("link", name="Hand-over").click()
    expect(opened.value.locator("#sightings")).to_contain_text(re.compile("QUIET LADY.*Seen near the cable"))


def test_the_hand_over_and_the_report(console, page, tmp_path):
    verdict = {"verdict": "confirmed", "comment": "Tug sent", "operator": "Åsa"}
    httpx.put(f"{console.url}api/alerts/{console.alert('drift')['episode']}/verdict", json=verdict).raise_for_status()
    page.goto(f"{console.url}handover")
    expect(page.locator("#open tr").nth(1)).to_contain_text("Man-overboard beacon")
    expect(page.locator("#verdicts")).to_contain_text(re.compile("ÅsaconfirmedDORA.*Tug sent"))
    expect(page.locator("#movements")).to_contain_text(re.compile("ArrivedCALLER.*LeftCALLER", re.DOTALL))

    policy = "--zones", tmp_path / "zones.json", *POLICY[2:]
    wakeline("score", tmp_path / "scene.nmea", "--model", "starter", *policy, "--out", tmp_path / "out")
    page.goto((tmp_path / "out" / "report.html").as_uri())
    alerts, count = page.locator("article.alert"), len(console.get("alerts?severity=warning"))
    assert alerts.count() == page.locator("#overview circle").count() == count
    expect(alerts.first.locator("svg")).to_contain_text(re.compile(r"54°2\d.*N 15°.*E"))
    expect(alerts.first).to_contain_text("Man-overboard beacon")
    expect(alerts.filter(has_text="rendezvous").locator("svg")).to_contain_text(re.compile(r"(ANNA|BERTA) \d+"))
    expect(alerts.filter(has_text="SPEEDY").locator("svg")).to_contain_text("Whales <b>")
