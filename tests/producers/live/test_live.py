import json
import os
import pty
import socket
import sys
import threading
import time
from contextlib import closing
from urllib.parse import urlsplit

import pytest
from websockets.sync.server import serve

from deploy.services import free_port
from tests import traffic
from tests.processes import until
from tests.producers.formats.test_archives import AISSTREAM
from wakeline.base.errors import WakelineError
from wakeline.producers.formats.nmea.encode import to_nmea
from wakeline.producers.live.listening import LiveFeed
from wakeline.producers.messages import Tally
from wakeline.producers.reading import ReadOptions
from wakeline.producers.sequencing.sequencer import Sequencer
from wakeline.producers.sources import Sources
from wakeline.stream.log.records import RowKind

SHIP = traffic.sail(219000001, [(5, 10, 45)])
LINES = [line.encode() for line in to_nmea(SHIP)]


def opened(address, **options):
    return closing(LiveFeed("feed", urlsplit(address), ReadOptions(**options), Tally(), follow=True))


def times(feed, count, meanwhile=lambda: None):
    found = []

    def enough():
        meanwhile()
        messages = feed.poll().messages
        found.extend(messages["time"][messages["kind"] == RowKind.POSITION])
        return len(found) >= count

    until(enough)
    return found


def test_tcp_reconnects_after_a_close_and_after_silence(receiver):
    server, address = receiver
    with opened(address, idle_timeout_s=0.5) as feed:
        with server.accept()[0] as first:
            first.sendall(b"".join(LINES[:5]) + LINES[5][:30])
        with server.accept()[0] as silent, server.accept()[0] as third:
            assert silent.recv(1) == b""
            for at in range(0, len(rest := b"".join(LINES[5:])), 7):
                third.sendall(rest[at : at + 7])
            assert times(feed, len(SHIP)) == SHIP["time"].tolist()


def test_udp_without_times_or_line_ends_uses_arrival():
    port, bare = free_port(), LINES[-1].rpartition(b"\\")[2].strip()
    with opened(f"udp://127.0.0.1:{port}") as feed, socket.socket(type=socket.SOCK_DGRAM) as sender:
        assert times(feed, 1, lambda: sender.sendto(bare, ("127.0.0.1", port)))[0] > traffic.START + 86400 * 365


def test_a_stop_gives_every_line_that_was_taken_from_the_source(monkeypatch):
    lines = [line.encode() for line in to_nmea(traffic.sail(219000001, [(10, 10, 45)], every=1))][2:]  # the fixes
    (out, into), stop, given = os.pipe(), threading.Event(), 0

    def write():
        with os.fdopen(into, "wb", buffering=0) as pipe:
            for line in lines:
                pipe.write(line)
                time.sleep(0.002)

    with os.fdopen(out, "rb") as pipe:
        monkeypatch.setattr(sys, "stdin", pipe)
        threading.Thread(target=write).start()
        for chunk in Sources(["-"], ReadOptions(), Tally()).follow(stop):
            assert not chunk.ended
            given += len(chunk.messages)
            stop.set()
            time.sleep(0.1)
        assert given + len(pipe.readlines()) == len(lines)


def test_a_serial_port():
    master, slave = pty.openpty()
    with opened(f"serial://{os.ttyname(slave)}?baud=4800") as feed:
        assert times(feed, 1, lambda: os.write(master, LINES[-1]))[0] == SHIP["time"][-1]


def test_aisstream_gets_the_key_and_box_and_a_refusal_ends_the_feed(monkeypatch):
    def answer(connection):
        request = json.loads(connection.recv())
        right = request == {"APIKey": "right-key", "BoundingBoxes": [[[54, 10], [58, 13]]]}
        connection.send(
            json.dumps(AISSTREAM if right else {"error": f"Api Key {request['APIKey']} Is Not Valid"}).encode()
        )
        list(connection)

    with serve(answer, "127.0.0.1", 0) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        address = f"aisstream://127.0.0.1:{server.socket.getsockname()[1]}?box=54,10,58,13"
        monkeypatch.setenv("AISSTREAM_API_KEY", "right-key")
        with opened(address) as feed:
            assert times(feed, 1) == [traffic.START]
        monkeypatch.setenv("AISSTREAM_API_KEY", "wrong-key")
        with opened(address) as feed, pytest.raises(WakelineError, match=r"Api Key \.\.\. Is Not Valid"):
            times(feed, 1)


def test_two_named_receivers_give_each_fix_once(receiver):
    (server, address), tally, stop = receiver, Tally(), threading.Event()
    chunks = Sources([f"roof={address}", f"mast={address}"], ReadOptions(), tally).follow(stop)
    sequencer, found = Sequencer(tally), []
    with closing(chunks):
        next(chunks)
        with server.accept()[0] as first, server.accept()[0] as second:
            first.sendall(b"".join(LINES))
            second.sendall(b"".join(LINES))
            until(lambda: found.extend(sequencer.push(next(chunks))) or tally.dropped["duplicate"] == len(SHIP))
    assert [row["time"] for row in found if row["mmsi"]] == SHIP["time"].tolist()
    assert tally.read == {"roof": len(LINES), "mast": len(LINES)}


def test_a_server_that_hangs_up_after_a_line_is_tried_less_and_less_often(receiver):
    server, moments = receiver[0], []
    with opened(receiver[1]):
        for _ in range(4):
            with server.accept()[0] as line:
                line.sendall(b"Too many connections\r\n")
            moments.append(time.monotonic())
    assert moments[-1] - moments[0] >= 3


def test_gpsd_is_asked_to_speak(receiver):
    with opened(receiver[1]) as feed, receiver[0].accept()[0] as line:
        line.sendall(b'{"class":"VERSION","release":"3.25","rev":"3.25","proto_major":3,"proto_minor":15}\r\n')
        line.settimeout(20)
        assert json.loads(line.recv(100).strip(b";\n").removeprefix(b"?WATCH=")) == {
            "enable": True,
            "json": True,
            "split24": True,
        }
        line.sendall(b'{"class":"DEVICES","devices":[]}\r\n{"class":"WATCH","enable":true,"json":true}\r\n')
        until(lambda: feed.poll())
        line.sendall(b'{"class":"AIS","type":1,"mmsi":219000001,"scaled":false,"lon":9000000,"lat":33000000}\r\n')
        assert times(feed, 1)


def test_aisstream_outlasts_a_passing_error_and_heeds_too_many_requests(monkeypatch):
    moments = []

    def greet(connection, request):
        moments.append(time.monotonic())
        if len(moments) == 1:
            refusal = connection.respond(429, "Too many requests")
            refusal.headers["Retry-After"] = "2"
            return refusal

    def answer(connection):
        connection.recv()
        connection.send(json.dumps(AISSTREAM if len(moments) > 2 else {"error": "Internal error"}).encode())
        list(connection)

    monkeypatch.setenv("AISSTREAM_API_KEY", "key")
    with serve(answer, "127.0.0.1", 0, process_request=greet) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        with opened(f"aisstream://127.0.0.1:{server.socket.getsockname()[1]}") as feed:
            assert times(feed, 1) == [traffic.START]
    assert moments[1] - moments[0] >= 2


def test_a_stop_keeps_what_had_arrived(receiver):
    stop = threading.Event()
    chunks = Sources([receiver[1]], ReadOptions(), Tally()).follow(stop)
    next(chunks)
    with receiver[0].accept()[0] as line:
        line.sendall(b"".join(LINES))
        time.sleep(1)
        stop.set()
        assert sum(len(chunk.messages[chunk.messages["kind"] == RowKind.POSITION]) for chunk in chunks) == len(SHIP)
