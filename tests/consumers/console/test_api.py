import csv
import json

import httpx
import pytest

from deploy.services import free_port
from wakeline.base.errors import WakelineError
from wakeline.consumers.sinks.console import ConsoleSink
from wakeline.monitoring.metrics import Metrics
from wakeline.services.console import ConsoleSettings, serving_console
from wakeline.stream.log.records import Report

TOKEN = "a-long-enough-token"


@pytest.fixture
def console(request, tmp_path, hostile_output):
    address = f"127.0.0.1:{free_port()}"
    with serving_console(
        ConsoleSettings(address, getattr(request, "param", None)), tmp_path, Metrics("console")
    ) as state:
        state.history.add(hostile_output.alerts)
        ConsoleSink(state).write(Report.table(0), hostile_output)
        with httpx.Client(base_url=f"http://{address}/api/", timeout=30) as client:
            yield client, state


def test_an_alert_that_comes_again_changes_nothing(console, hostile_output):
    client, state = console
    episode = client.get("alerts").json()[0]["episode"]
    client.put(f"alerts/{episode}/verdict", json={"verdict": "acknowledged"}).raise_for_status()
    before = client.get("alerts").json()
    state.history.add(hostile_output.alerts)
    assert client.get("alerts").json() == before
    assert before[-1]["episode"] == episode, "what has been dealt with goes last"


@pytest.mark.parametrize(
    ("query", "mmsis"),
    [
        ({"q": "onerror"}, {219800001}),
        ({"q": "9800002"}, {219800002}),
        ({"q": "%' OR 1=1 --"}, set()),
        ({"kind": "position-jump"}, {219800003}),
        ({"q": "21980", "until": "2024-03-07T11:35"}, {219800001}),
        ({"since": "2024-03-09T00:00Z"}, set()),
        ({"state": "false"}, set()),
    ],
)
def test_search(console, query, mmsis):
    assert {alert["mmsi"] for alert in console[0].get("alerts", params=query | {"severity": "warning"}).json()} == mmsis


def test_a_silence_takes_alerts_out_of_the_queue_until_it_ends(console):
    client, _ = console

    def waiting():
        return {alert["mmsi"] for alert in client.get("alerts?state=waiting").json()}

    before, silence = waiting(), client.post("silences", json={"mmsi": 219800001, "minutes": 5}).json()
    assert before - waiting() == {219800001}
    client.delete(f"silences/{silence['id']}").raise_for_status()
    assert waiting() == before
    assert client.post("silences", json={"minutes": 5}).status_code == 422


def test_exports_keep_names_and_comments_as_text(console):
    client, _ = console
    (alert,) = client.get("alerts?q=%3D1%2B1&severity=warning").json()
    client.put(f"alerts/{alert['episode']}/verdict", json={"verdict": "false", "comment": "@SUM(A1);=2+2"})
    (row,) = csv.DictReader(client.get("alerts.csv?state=false").text.splitlines())
    assert (row["name"], row["comment"]) == ("'=1+1", "'@SUM(A1);'=2+2")
    (feature,) = client.get("alerts.geojson?state=false").json()["features"]
    assert (feature["properties"]["name"], feature["geometry"]["coordinates"][1]) == ("=1+1", alert["position"]["lat"])


def test_the_stream_resumes_after_the_last_event_seen(console, hostile_output):
    with console[0].stream("GET", "events", headers={"Last-Event-ID": "2"}) as stream:
        first = next(line for line in stream.iter_lines() if line.startswith("data: "))
    assert json.loads(first.removeprefix("data: ")) == hostile_output.alerts[2]


def test_the_api_is_described_and_the_coast_is_there(console):
    client, _ = console
    assert "/api/alerts/{episode}/verdict" in client.get(str(client.base_url.join("/openapi.json"))).json()["paths"]
    assert client.get("land/8/138/80").json() != [] == client.get("land/8/100/110").json()


def test_other_sites_and_huge_requests_are_refused(console):
    client, _ = console
    assert client.get("alerts", headers={"Host": "rebound.example"}).status_code == 403
    assert (
        client.post(
            "silences", json={"kind": "drift", "minutes": 5}, headers={"Origin": "http://other.example"}
        ).status_code
        == 403
    )
    assert client.post("silences", content=b" " * 20_000).status_code == 413
    assert client.get("silences").json() == []


@pytest.mark.parametrize("console", [TOKEN], indirect=True)
def test_with_a_token_nothing_is_told_without_it(console):
    client, _ = console
    paths = ["alerts", "vessels", "status", "events", "alerts.csv", str(client.base_url.join("/metrics"))]
    assert {client.get(path, headers={"Authorization": "Bearer wrong"}).status_code for path in paths} == {401}
    assert client.get("alerts", headers={"Authorization": f"Bearer {TOKEN}"}).json()
    client.post("session", json={"password": TOKEN}).raise_for_status()
    assert client.get("alerts").json(), "the cookie should now do"


def test_it_will_not_listen_beyond_loopback_without_a_token(tmp_path):
    with (
        pytest.raises(WakelineError, match="only with a token"),
        serving_console(ConsoleSettings("0.0.0.0:0"), tmp_path, Metrics("console")),
    ):
        pass
