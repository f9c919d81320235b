"""Against a real Mosquitto, with its own clients."""

import getpass
import json
import re
import socket
import subprocess
import time
from contextlib import closing
from dataclasses import replace
from types import SimpleNamespace
from urllib.parse import urlsplit

import pytest

from deploy.services import Server, free_port
from deploy.tools import program
from tests import traffic
from tests.consumers.outputs import alert, distress, raise_a_distress_behind_others
from tests.processes import json_lines, until
from wakeline.base.clients.mqtt_address import address_of
from wakeline.base.errors import WakelineError
from wakeline.consumers.sinks.mqtt import Mqtt
from wakeline.producers.feed_status import FeedStatus
from wakeline.producers.formats.nmea.encode import to_nmea
from wakeline.producers.live.listening import LiveFeed
from wakeline.producers.messages import Tally
from wakeline.producers.reading import ReadOptions

SHIP = traffic.sail(219000001, [(2, 10, 45)])


@pytest.fixture(scope="module")
def certificate(tmp_path_factory):
    """With its key. It serves as authority, server and client."""
    path = tmp_path_factory.mktemp("tls") / "all.pem"
    request = (
        "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=t -addext subjectAltName=IP:127.0.0.1"
    )
    subprocess.run(
        [program("openssl"), *request.split(), "-keyout", path, "-out", path], check=True, capture_output=True
    )
    return str(path)


@pytest.fixture
def broker(tmp_path, certificate, monkeypatch):
    monkeypatch.setenv("SSL_CERT_FILE", certificate)
    ports = {scheme: free_port() for scheme in ("mqtts", "mqtt+wss", "certified", "mqtt")}
    subprocess.run([program("mosquitto_passwd"), "-c", "-b", tmp_path / "passwords", "watch", "p@ss"], check=True)
    (tmp_path / "rights").write_text("user watch\ntopic readwrite #\ntopic deny closed\nuser t\ntopic readwrite ais\n")
    tls = f"certfile {certificate}\nkeyfile {certificate}"
    (tmp_path / "settings").write_text(
        f"user {getpass.getuser()}\nlog_type subscribe\nlog_type notice\n"
        f"password_file {tmp_path}/passwords\nacl_file {tmp_path}/rights\n"
        f"listener {ports['mqtts']} 127.0.0.1\n{tls}\n"
        f"listener {ports['mqtt+wss']} 127.0.0.1\nprotocol websockets\nsocket_domain ipv4\n{tls}\n"
        f"listener {ports['certified']} 127.0.0.1\n{tls}\ncafile {certificate}\n"
        "require_certificate true\nuse_identity_as_username true\n"
        f"listener {ports['mqtt']} 127.0.0.1\n"
    )
    server = Server([program("mosquitto"), "-c", tmp_path / "settings"], tmp_path / "broker", ports["mqtt"]).start()
    login = ["-h", "127.0.0.1", "-p", str(server.port), "-u", "watch", "-P", "p@ss", "-q", "1", "-t"]

    def publish(topic, *payloads, how="-l"):
        subprocess.run(
            [program("mosquitto_pub"), *login, topic, *how.split()], input="\n".join(payloads), text=True, check=True
        )

    yield SimpleNamespace(
        server=server,
        ports=ports,
        login=login,
        publish=publish,
        url=lambda topic, scheme="mqtt": f"{scheme}://watch:p%40ss@127.0.0.1:{ports[scheme]}/{topic}",
        subscribed=lambda topic, times=1: until(
            lambda: (server.folder / "log").read_text().count(f" {topic}\n") >= times
        ),
    )
    server.stop()


def following(url, tally=None):
    return closing(LiveFeed("feed", urlsplit(url), ReadOptions(), tally or Tally(), follow=True))


def heard(feed, count, fields):
    rows = []
    until(lambda: rows.extend(feed.poll().messages[fields].tolist()) or len(rows) >= count, 60)
    return rows


@pytest.mark.parametrize("scheme", ["mqtt", "mqtts", "mqtt+wss"])
def test_digitraffics_messages(broker, scheme):
    location = {"time": traffic.START, "sog": 10.7, "cog": 326.6, "navStat": 0, "lon": 20.3, "lat": 60.1}
    metadata = {"timestamp": traffic.START * 1000, "name": "ARUNA", "type": 70, "refA": 160, "refB": 33, "draught": 68}
    with following(broker.url("vessels-v2/#", scheme)) as feed:
        broker.subscribed("vessels-v2/#")
        broker.publish("vessels-v2/status", '{"updated": 1709546400}')
        broker.publish("vessels-v2/230000001/location", json.dumps(location, indent=0), how="-s")
        broker.publish("vessels-v2/230000001/metadata", json.dumps(metadata))
        fix, static = heard(feed, 2, ["mmsi", "time", "lat", "name", "ship_type", "length", "draught"])
    assert fix[:3] == (230000001, traffic.START, 60.1)
    assert static[3:] == (b"ARUNA", 70, 193, pytest.approx(6.8))


def test_ais_catchers_messages_of_each_form_and_a_restart_of_the_broker(broker):
    first, second, third = (line.rpartition("\\")[2].strip() for line in list(to_nmea(SHIP))[2:5])
    broker.publish("ais/old", third, how="-l -r")
    with following(broker.url("ais/+")) as feed:
        broker.subscribed("ais/+")
        broker.publish("ais/data", first, "noise", '{"cut": ')
        broker.publish("ais/json", json.dumps({"class": "AIS", "rxtime": "20240304100030", "nmea": [second]}))
        arrived, stamped = heard(feed, 2, ["time", "lat"])
        broker.server.stop()
        broker.server.start()
        broker.subscribed("ais/+", 2)
        broker.publish("ais/data", third)
        (later,) = heard(feed, 1, ["time", "lat"])
    assert (arrived[0], stamped[0]) == (pytest.approx(time.time(), abs=120), traffic.START + 30)
    assert [arrived[1], stamped[1], later[1]] == pytest.approx(SHIP["lat"][:3].tolist(), abs=1e-5)


def test_of_retained_messages_only_particulars_and_fresh_reports_are_used(broker):
    now, old = round(time.time()), round(time.time()) - 30 * 86400
    beacon = {"mmsi": 970000001, "lat": 56.1, "lon": 11.25, "status": 14}
    stamped = list(to_nmea(traffic.sail(970000002, [(1, 1, 45)], start=old)))[-1].strip()
    bare = stamped.rpartition("\\")[2]
    stale = [*map(json.dumps, (beacon, beacon | {"time": old}, {"nmea": [bare]})), stamped, bare, f"noise {bare}"]
    kept = [beacon | {"mmsi": 970000003, "time": now - 60}, {"mmsi": 219000001, "name": "ARUNA", "time": old}]
    for number, payload in enumerate([*stale, *map(json.dumps, kept), stamped.removesuffix(bare)]):
        broker.publish(f"ais/{number}", payload, how="-l -r")
    with following(broker.url("ais/+"), tally := Tally()) as feed:
        broker.subscribed("ais/+")
        broker.publish("ais/live", bare)
        times = dict(heard(feed, 3, ["mmsi", "time"]))
    assert times == pytest.approx({970000003: now - 60, 219000001: now, 970000002: now}, abs=120)
    assert +tally.dropped == {"retained": len(stale)}


def test_a_wrong_password_is_told_and_not_shown(broker):
    with following(broker.url("ais").replace("p%40ss", "secret")) as feed, pytest.raises(WakelineError) as error:
        until(lambda: feed.poll().ended, 30)
    assert "refused the connection" in str(error.value) and "secret" not in str(error.value)


def test_a_run_from_a_broker_back_to_it_does_not_hear_itself(broker, start):
    listener = start(*broker.login, "wakeline/alerts", command=[program("mosquitto_sub")])
    run = start("run", broker.url(""), "--mqtt", broker.url(""), "--listen", f":{free_port()}")
    broker.subscribed("wakeline/alerts"), broker.subscribed("#")
    beacon = traffic.sail(970000001, [(3, 1, 45)])
    beacon["status"], beacon["name"], beacon["ship_type"], beacon["length"], beacon["width"] = 14, b"", 0, 0, 0
    broker.publish("ais", *(line.strip() for line in to_nmea(beacon)))
    until(lambda: listener.output.endswith("\n"), 180)
    time.sleep(0.5)
    run.stop()
    assert json_lines(listener.output)[0] == json_lines(run.output)[0]
    assert json_lines(run.output)[0]["data"]["kind"] == "distress"
    echoes = int(re.search(r"(\d+) our own event", run.log)[1])
    assert f"read {len(beacon) + echoes}," in run.log and "p%40ss" not in run.log


def test_alerts_wait_for_a_broker_that_is_down(broker, forward, hostile_output, start):
    broker.server.stop()
    sink = forward(Mqtt, broker.url("port/alerts"))
    subscriber = [*broker.login, "port/alerts", "-c", "-i", "lasting"]
    (settings := broker.server.folder.parent / "settings").write_text(
        f"persistence true\npersistence_location {broker.server.folder}/\n{settings.read_text()}"
    )
    broker.server.start()
    start(*subscriber, "-E", command=[program("mosquitto_sub")]).finish()
    broker.server.stop(15)
    sink.history.add(hostile_output.alerts)
    until(lambda: sink.failing)
    broker.server.start()
    listener = start(*subscriber, "-C", len(hostile_output.alerts), command=[program("mosquitto_sub")])
    listener.finish()
    assert sorted(json_lines(listener.output), key=str) == sorted(hostile_output.alerts, key=str)


def test_a_message_that_the_broker_refuses_is_a_failure(broker, forward, hostile_output, caplog):
    forward(Mqtt, broker.url("closed")).history.add(hostile_output.alerts)
    until(lambda: "refused a message on closed" in caplog.text, 30)


def test_a_distress_goes_first_as_a_cloud_event_under_the_client_id_given(broker, forward, start):
    listener = start(*broker.login, "port/#", "-V", "5", "-F", "%t %C %p", command=[program("mosquitto_sub")])
    broker.subscribed("port/#")
    history = forward(Mqtt, broker.url("port/alerts?client_id=watch-{host}")).history
    lines = raise_a_distress_behind_others(history, lambda: listener.output, lambda: listener.output.count("\n") > 1)
    assert lines.splitlines()[1] == f"port/alerts application/cloudevents+json {json.dumps(distress())}"
    assert f" as watch-{socket.gethostname()} (p5, c0," in (broker.server.folder / "log").read_text()


def test_a_lasting_session_gives_what_was_published_meanwhile(broker):
    url, lines = broker.url("ais/#?client_id=roof"), [line.strip() for line in to_nmea(SHIP)][2:5]
    with following(url):
        broker.subscribed("ais/#")
    until(lambda: "Client roof disconnected" in (broker.server.folder / "log").read_text())
    broker.publish("ais/data", *lines)
    with following(url) as feed:
        assert heard(feed, 3, ["time"]) == SHIP[["time"]][:3].tolist()


def test_a_client_certificate_is_presented_by_source_and_output(broker, forward, certificate, monkeypatch):
    monkeypatch.delenv("SSL_CERT_FILE")
    plain = f"mqtts://127.0.0.1:{broker.ports['certified']}/ais?ca={certificate}"
    with following(f"{plain}&cert={certificate}", tally := Tally()) as feed:
        broker.subscribed("ais")
        refused, sink = forward(Mqtt, plain), forward(Mqtt, f"{plain}&cert={certificate}&key={certificate}")
        sink.history.add([alert(1) | {"source": "/wakeline"}])
        until(lambda: feed.poll() and tally.dropped["our own event"] and refused.failing)
    assert tally.dropped["our own event"] == 1


@pytest.mark.parametrize(
    ("url", "path"), [("ws://{}/mqtt", "/mqtt"), ("mqtt+ws://{}/ais/#", "/mqtt"), ("mqtt+ws://{}/a/b?topic=c", "/a/b")]
)
def test_a_websocket_is_asked_for_at_its_path(receiver, url, path):
    server, address = receiver
    with following(url.format(address.removeprefix("tcp://"))), server.accept()[0] as connection:
        assert connection.recv(1000).startswith(f"GET {path} HTTP/1.1".encode())


@pytest.mark.parametrize(
    ("url", "port", "path", "topic"),
    [
        ("wss://meri.digitraffic.fi:443/mqtt", 443, "/mqtt", ""),
        ("mqtt+wss://meri.digitraffic.fi:443/mqtt", 443, "/mqtt", ""),
        ("mqtt+wss://meri.digitraffic.fi/vessels-v2/#", 443, "/mqtt", "vessels-v2/#"),
        ("mqtt+ws://host/ws?topic=ais/+/data/#&client_id=a", 80, "/ws", "ais/+/data/#"),
        ("mqtt://host/mqtt", 1883, None, "mqtt"),
        ("mqtts://host?topic=ais/#", 8883, None, "ais/#"),
    ],
)
def test_what_an_address_says(url, port, path, topic):
    address = address_of(urlsplit(url))
    assert (address.port, address.path, address.topic) == (port, path, topic)


@pytest.mark.parametrize(
    ("url", "told"),
    [
        ("mqtt://host/a?clientid=b", "takes only topic, client_id"),
        ("mqtt://host/a?topic=b", "two topics"),
        ("mqtt://host/a?cert=b.pem", "certificates are for mqtts://"),
        ("mqtts://host/a?cert=absent.pem", "absent.pem: No such file"),
    ],
)
def test_an_address_that_cannot_be_used_is_refused(url, told):
    with pytest.raises(ValueError, match=told):
        address_of(urlsplit(url))


def test_digitraffics_own_address_asks_for_its_vessels_and_gives_its_credit(broker, monkeypatch):
    def at_the_broker(url):
        there = address_of(urlsplit(broker.url("", "mqtt+wss")))
        return replace(there, topic=address_of(url).topic)

    monkeypatch.setattr("wakeline.producers.live.mqtt.address_of", at_the_broker)
    url, status = urlsplit("wss://meri.digitraffic.fi:443/mqtt"), FeedStatus()
    with closing(LiveFeed("finland", url, ReadOptions(), Tally(), False, status)):
        broker.subscribed("vessels-v2/#")
    assert status.as_json()[0]["credit"] == "Source: Fintraffic / digitraffic.fi, license CC 4.0 BY"
