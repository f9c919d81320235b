"""Against a real taky, takproto's parser of Cursor-on-Target, and certificates such as TAK Server's scripts make."""

import socket
import ssl
import subprocess
import threading
import time
from contextlib import suppress
from datetime import datetime
from xml.etree.ElementTree import XMLPullParser

import pytest
import takproto

from deploy.services import Server, free_port
from deploy.tools import program, taky_command
from tests.consumers.outputs import DISTRESS, DISTRESS_WITHIN_S, alert, distress, raise_a_distress_behind_others
from tests.processes import until
from wakeline.base.errors import WakelineError
from wakeline.consumers.sinks.cursor_on_target import CursorOnTarget
from wakeline.consumers.store.history import History
from wakeline.consumers.store.silences import Silences

BEACON = f"wakeline-{DISTRESS:06}"


@pytest.fixture
def taky(tmp_path):
    port = free_port()
    (tmp_path / "taky.conf").write_text(f"[taky]\nbind_ip=127.0.0.1\nroot_dir={tmp_path}\n[cot_server]\nport={port}\n")
    server = Server([*taky_command(), "-c", tmp_path / "taky.conf"], tmp_path / "taky", port).start()
    yield server
    server.stop()


def seconds(event, name):
    return datetime.fromisoformat(event.get(name)).timestamp()


class Client:
    """Keeps a map as ATAK does: the last event of each uid, until it is deleted or cancelled."""

    def __init__(self, connection):
        self.connection, self._parser, self._events = connection, XMLPullParser(), []
        self._parser.feed("<stream>")
        self._rest = b""
        connection.setblocking(False)

    @classmethod
    def joining(cls, server):
        return cls(socket.create_connection(("127.0.0.1", server.port)))

    def events(self):
        with suppress(BlockingIOError, ssl.SSLWantReadError):
            while data := self.connection.recv(1 << 16):
                *whole, self._rest = (self._rest + data).split(b"</event>")
                for xml in whole:
                    assert takproto.parse_proto(takproto.xml2proto((xml + b"</event>").decode())).cotEvent.uid
                    self._parser.feed(xml[xml.index(b"<event") :] + b"</event>")
        self._events += [element for _, element in self._parser.read_events() if element.tag == "event"]
        return self._events

    def shown(self):
        shown = {}
        for event in self.events():
            if event.get("type") == "t-x-d-d" and event.find("detail/__forcedelete") is not None:
                shown.pop(event.find("detail/link").get("uid"), None)
            elif event.find("detail/emergency[@cancel='true']") is not None:
                shown.pop(event.get("uid"), None)
            else:
                shown[event.get("uid")] = event
        return shown

    def deleted(self):
        return [event.find("detail/link").get("uid") for event in self.events() if event.get("type") == "t-x-d-d"]


def test_a_distress_goes_first_reaches_a_late_client_and_is_gone_after_clearing(taky, forward):
    early, history = Client.joining(taky), forward(CursorOnTarget, f"tcp://127.0.0.1:{taky.port}").history
    raise_a_distress_behind_others(history, early.shown, lambda: BEACON in early.shown())
    assert list(early.shown())[:2] == ["wakeline-000000", BEACON]
    late = Client.joining(taky)
    emergency = until(lambda: late.shown().get(BEACON), DISTRESS_WITHIN_S)
    assert (emergency.get("type"), emergency.find("detail/emergency").get("type")) == ("b-a-o-tbl", "911 Alert")
    assert [float(emergency.find("point").get(axis)) for axis in ("lat", "lon")] == [55.5, -15.25]
    assert seconds(emergency, "stale") - seconds(emergency, "time") == pytest.approx(90)
    until(lambda: len(late.shown()) == 68)

    def has_only_the_open_ones(client):
        return len(shown := client.shown()) == 66 and ended.isdisjoint(shown)

    ended = {BEACON, "wakeline-000001"}
    history.add([distress("cleared"), alert(1, "cleared")])
    for client in (early, late):
        until(lambda client=client: has_only_the_open_ones(client))
        assert ended <= set(client.deleted())
    assert "b-a-o-can" in [event.get("type") for event in late.events() if event.get("uid") == BEACON]
    *_, last_marker = (event for event in late.events() if event.get("uid") == "wakeline-000001")
    assert seconds(last_marker, "stale") - seconds(last_marker, "time") == pytest.approx(3)
    until(lambda: time.time() > seconds(last_marker, "stale"))
    latest = Client.joining(taky)
    until(lambda: has_only_the_open_ones(latest))
    assert "b-a-o-tbl" not in [event.get("type") for event in latest.events()]


@pytest.fixture
def server():
    """It replays nothing to a new client, as TAK Server does."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.settimeout(60)
        yield listener


def test_open_episodes_are_repeated_and_those_silenced_are_taken_away(server, forward, monkeypatch):
    monkeypatch.setattr("wakeline.consumers.sinks.cursor_on_target._REPEAT_S", 0.1)
    history = forward(CursorOnTarget, f"tcp://127.0.0.1:{server.getsockname()[1]}").history
    history.add([alert(1), alert(2), alert(3, severity="info")])
    client = Client(server.accept()[0])
    until(lambda: sum(event.get("uid") == "wakeline-000001" for event in client.events()) >= 3)
    Silences(history).add(alert(1)["data"]["mmsi"], None, 60)
    until(lambda: client.deleted().count("wakeline-000001") >= 2)
    until(lambda: list(client.shown()) == ["wakeline-000002"])


def test_a_server_that_hung_up_is_called_again_and_told_what_it_may_have_missed(server, forward, monkeypatch):
    monkeypatch.setattr("wakeline.consumers.sinks.cursor_on_target._REPEAT_EMERGENCY_S", 0.1)
    history = forward(CursorOnTarget, f"tcp://127.0.0.1:{server.getsockname()[1]}").history
    history.add([alert(1), distress(), distress("cleared")])
    first = Client(server.accept()[0])
    until(lambda: first.deleted() and first.shown())
    first.connection.close()
    second = Client(server.accept()[0])
    until(lambda: BEACON in second.deleted() and list(second.shown()) == ["wakeline-000001"])


def test_a_marker_has_the_facts_of_its_alert_over_udp(forward, hostile_output):
    raised = [each for each in hostile_output.alerts if each["type"].endswith("raised")]
    warnings = {f"wakeline-{each['data']['episode']}": each for each in raised if each["data"]["severity"] != "info"}
    with socket.socket(type=socket.SOCK_DGRAM) as listener:
        listener.bind(("127.0.0.1", 0))
        forward(CursorOnTarget, f"udp://127.0.0.1:{listener.getsockname()[1]}").history.add(raised)
        client = Client(listener)
        until(lambda: client.shown().keys() == warnings.keys())
        shown = client.shown()
    assert len(shown) >= 2
    for uid, event in shown.items():
        data, point = warnings[uid]["data"], event.find("point")
        assert (event.get("type"), float(point.get("lat"))) == ("a-u-S-X", data["position"]["lat"])
        assert event.find("detail/contact").get("callsign") == f"{data['vessel']['name']}: {data['kind']}"
        assert event.find("detail/remarks").text.endswith(data["summary"])
        assert float(event.find("detail/track").get("speed")) == pytest.approx(
            data["position"]["sog"] * 0.5144, abs=0.01
        )


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    """Encrypted keys apart from their certificates, .p12 files with the old ciphers, and a server called takserver."""
    folder, secret = tmp_path_factory.mktemp("tak"), "pass:atakatak"
    new = f"req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -passout {secret}"
    signed = f"{new} -CA ca.pem -CAkey ca.key -passin {secret} -addext basicConstraints=CA:FALSE"
    packed = f"pkcs12 -export -passin {secret}"
    for command in (
        f"{new} -subj /CN=root -keyout ca.key -out ca.pem",
        "x509 -in ca.pem -addtrust clientAuth -addtrust serverAuth -out ca-trusted.pem",
        f"{packed} -passout {secret} -legacy -nokeys -in ca-trusted.pem -out truststore-root.p12",
        f"{signed} -subj /CN=takserver -addext subjectAltName=DNS:takserver -keyout takserver.key -out takserver.pem",
        f"{signed} -subj /CN=user -keyout user.key -out user.pem",
        f"{packed} -passout {secret} -legacy -in user.pem -inkey user.key -certfile ca.pem -out user.p12",
        f"{packed} -passout pass:another -in user.pem -inkey user.key -out modern.p12",
        f"{new} -subj /CN=stranger -keyout stranger.key -out stranger.pem",
    ):
        subprocess.run([program("openssl"), *command.split()], cwd=folder, check=True, capture_output=True)
    return folder


def accept_tls(server, files):
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH, cafile=files / "ca.pem")
    context.load_cert_chain(files / "takserver.pem", files / "takserver.key", "atakatak")
    context.verify_mode, context.verify_flags = ssl.CERT_REQUIRED, ssl.VERIFY_DEFAULT
    return context.wrap_socket(server.accept()[0], server_side=True)


@pytest.mark.parametrize(
    "options",
    [
        {"cot_ca": "truststore-root.p12", "cot_cert": "user.p12"},
        {"cot_ca": "ca-trusted.pem", "cot_cert": "user.pem", "cot_key": "user.key"},
        {"cot_ca": "ca.pem", "cot_cert": "modern.p12", "cot_password": "another", "cot_server_name": "takserver"},
    ],
)
def test_tak_servers_own_certificates_are_taken(server, forward, files, options, monkeypatch):
    monkeypatch.chdir(files)
    forward(CursorOnTarget, f"tls://127.0.0.1:{server.getsockname()[1]}", **options).history.add([alert(1)])
    if "cot_server_name" not in options:  # it first asks for the host's own name
        with pytest.raises(OSError):
            accept_tls(server, files)
    with accept_tls(server, files) as connection:
        assert connection.getpeercert()["subject"] == ((("commonName", "user"),),)
        connection.sendall(b"<event/>")
        until(Client(connection).shown)


@pytest.mark.parametrize(
    ("options", "told"),
    [
        ({"cot_ca": "ca.pem", "cot_server_name": "tak.example"}, "is not for tak.example; see --cot-server-name"),
        ({"cot_ca": "stranger.pem"}, "certificate verify failed"),
    ],
)
def test_a_server_with_another_certificate_is_told_nothing(server, forward, files, options, told, monkeypatch, caplog):
    monkeypatch.chdir(files)
    url = f"tls://127.0.0.1:{server.getsockname()[1]}"
    forward(CursorOnTarget, url, cot_cert="user.p12", **options).history.add([alert(1)])
    with pytest.raises(OSError):
        accept_tls(server, files)
    until(lambda: told in caplog.text)


@pytest.mark.parametrize(
    ("options", "told"),
    [
        ({"cot_cert": "modern.p12"}, "modern.p12: .*the password is wrong"),
        ({"cot_cert": "user.pem"}, "user.pem: its key is missing"),
        ({"cot_cert": "truststore-root.p12"}, "truststore-root.p12: its key is missing"),
        ({"cot_cert": "user.pem", "cot_key": "absent.key"}, "absent.key: No such file"),
        ({"cot_ca": "user.key"}, "user.key: it holds no certificate"),
    ],
)
def test_a_file_that_cannot_be_used_is_named_at_once(files, options, told, monkeypatch, tmp_path):
    monkeypatch.chdir(files)
    with pytest.raises(WakelineError, match=told):
        CursorOnTarget("tls://127.0.0.1:1", History(tmp_path), threading.Event(), **options)
