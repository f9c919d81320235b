"""The console and the report in a real browser."""

import csv

import pytest
from playwright.sync_api import expect

from deploy.services import free_port
from tests import traffic
from tests.consumers.conftest import HOSTILE
from tests.processes import wakeline
from tests.stream.traffic.signals import PASSAGE, jumped
from wakeline.producers.formats.nmea.encode import to_nmea

TAG, FORMULA = HOSTILE.values()


@pytest.mark.parametrize("where", ["run", "cluster"])
def test_an_alert_comes_live_opens_and_stays_acknowledged(where, request, page, start, receiver, model_folder):
    listen = "--listen", f"127.0.0.1:{free_port()}"
    if where == "cluster":
        cluster = request.getfixturevalue("cluster")
        cluster.start("ingest", f"roof={receiver[1]}", "--partitions", 2)
        cluster.start("worker", "--model", model_folder)

    def serve():
        process = (
            cluster.start("console", *listen)
            if where == "cluster"
            else start("run", f"roof={receiver[1]}", "--model", model_folder, *listen)
        )
        return process.says("The console is at")

    server = serve()
    page.goto(f"http://{listen[1]}/")
    expect(page.locator("#count")).to_have_text("No alerts.")
    with receiver[0].accept()[0] as line:
        line.sendall("".join(to_nmea(traffic.circling(name="SEA HARE")[:150])).encode())
        expect(page.locator("#status")).to_contain_text("roof: alive")
        page.locator("#alerts a", has_text="SEA HARE").click(timeout=60_000)
        expect(page.locator("#detail .summary")).to_contain_text("Cargo ship SEA HARE")
        expect(page.locator("#findings table").first).to_contain_text("Normal here")
        expect(page.locator("#map path.own-track").first).to_be_attached()
        page.keyboard.press("a")
        expect(page.locator("#alerts a")).to_contain_text("acknowledged")
    server.stop()
    expect(page.locator("#offline")).to_be_visible()
    serve()
    expect(page.locator("#offline")).to_be_hidden()
    page.reload()
    expect(page.locator("#about")).to_contain_text("acknowledged")
    expect(page.locator("#map path.own-track").first).to_be_attached()


def test_a_rival_track_is_drawn_in_the_console_and_the_report(page, start, tmp_path):
    ship = jumped(PASSAGE, 30)
    ship["lat"][20] += 0.05
    (tmp_path / "day.csv").write_text(traffic.csv_text(ship))
    port = free_port()
    start("run", "day.csv", "--stay", "--listen", f"127.0.0.1:{port}").says("sources have ended")
    page.goto(f"http://127.0.0.1:{port}/")
    page.locator("#alerts a").first.click()
    expect(page.locator("#map path.rival-track").first).to_be_attached()
    wakeline("score", tmp_path / "day.csv", "--model", "starter", "--out", tmp_path / "out")
    page.goto((tmp_path / "out" / "report.html").as_uri())
    expect(page.locator("svg .rival").first).to_be_attached()


def test_hostile_names_stay_text_in_the_console_and_the_report(page, start, hostile_traffic, model_folder, tmp_path):
    (tmp_path / "day.csv").write_text(traffic.csv_text(hostile_traffic))
    port, token = free_port(), "a-long-enough-token"
    start("run", "day.csv", "--model", model_folder, "--stay", "--listen", f"127.0.0.1:{port}", "--token", token).says(
        "sources have ended"
    )
    page.goto(f"http://127.0.0.1:{port}/")
    page.get_by_label("This console needs its token").fill(token)
    page.keyboard.press("Enter")
    page.get_by_label("Name or MMSI").fill("onerror")
    expect(page.locator("#alerts a").first).to_contain_text(TAG)
    expect(page.locator("#alerts a", has_not_text=TAG)).to_have_count(0)
    page.locator("#alerts a").first.click()
    expect(page.locator("#about h2")).to_have_text(TAG)
    page.get_by_label("Comment").fill("<img src=y>")
    page.get_by_role("button", name="Mark false").click()
    expect(page.locator("#about")).to_contain_text("Comment: <img src=y>")
    page.get_by_label("Silence", exact=True).select_option("mmsi 60")
    page.get_by_role("button", name="Silence", exact=True).click()
    expect(page.locator("#silences")).to_contain_text(f"{TAG}, MMSI 219800001 silenced")
    assert page.locator("img").count() == 0
    page.goto(f"http://127.0.0.1:{port}/handover")
    expect(page.locator("#verdicts")).to_contain_text(TAG)
    expect(page.locator("#verdicts")).to_contain_text("<img src=y>")
    assert page.locator("img").count() == 0

    wakeline("score", tmp_path / "day.csv", "--model", model_folder, "--out", tmp_path / "out")
    page.goto((tmp_path / "out" / "report.html").as_uri())
    expect(page.locator("h3", has_text=TAG)).to_be_visible()
    assert page.locator("img").count() == 0
    with (tmp_path / "out" / "tracks.csv").open(newline="") as file:
        assert {TAG, f"'{FORMULA}"} <= {row["name"] for row in csv.DictReader(file)}
