"""Any number of ingests make one picture, which outlasts the worker that holds it."""

import re
import signal
import socket
import time
from contextlib import ExitStack

import httpx
import numpy as np
import pytest

from tests import traffic
from tests.app.test_run_faults import beacons
from tests.processes import until
from wakeline.archive import Archive
from wakeline.base.toolkit.arrays import joined, take
from wakeline.producers.formats.nmea.decoder import NmeaDecoder
from wakeline.producers.formats.nmea.encode import to_nmea
from wakeline.producers.messages import MESSAGE, Chunk, Tally
from wakeline.producers.reading import ReadOptions
from wakeline.producers.sequencing.sequencer import Sequencer
from wakeline.stream.engine import Engine
from wakeline.stream.log.records import REPORT, WEATHER, RowKind
from wakeline.stream.log.wire import decode_batch
from wakeline.stream.policy import Policy

BUDGET, ROUNDS = 20, 100


def warnings(alerts):
    told = [(alert["time"], alert["data"]) for alert in alerts if alert["data"]["news"] in ("found", "worse")]
    return {(at, data["mmsi"], data["kind"], data["severity"]) for at, data in told if data["severity"] != "info"}


@pytest.fixture(scope="module")
def houston(shared_data):
    """The lines of each message, the messages, and the warnings of one ingest that hears them all."""
    archive = Archive([str(shared_data / "traffic" / "houston-2020-01-01.csv.gz")], ReadOptions(), None)
    day = joined(list(archive.messages), MESSAGE)
    hours = take(day, np.abs(day["time"] - day["time"][0] - 17 * 3600) < 3 * 3600)
    offshore = {"start": hours["time"][0] + 600, "lon": -94.2, "lat": 28.8, "every": 10}
    one = traffic.sail(219000003, [(20, 12, 90)], **offshore)  # `by_ship` gives these two to different ingests
    hours = traffic.together(hours, one, traffic.sail(219000004, [(20, 10, 270)], **offshore | {"lon": -94.13}))
    lines = re.findall(rb"(?:.*VD.,2,1,.*\n)?.*\n", "".join(to_nmea(hours)).encode())
    heard, sequencer = NmeaDecoder("port", Tally()).decode(b"".join(lines)), Sequencer(Tally())
    log = joined([sequencer.push(Chunk("port", heard, live=True)), sequencer.drain()], REPORT)
    expected = warnings(Engine(None, Policy(budget=BUDGET)).process(log).alerts)
    assert {kind for _, _, kind, _ in expected} > {"collision-risk"} and len(lines) == len(heard)
    return np.array(lines, object), heard, log, expected


def fixes_in(cluster):
    log = joined(cluster.logs(), REPORT)
    return log[log["kind"] == RowKind.POSITION]


def by_ship(heard):
    """Two ingests, with a third of the ships in common."""
    return {"odd": [heard["mmsi"] % 3 != 0], "even": [heard["mmsi"] % 3 != 1]}


def at_random(heard):
    """Three ingests, two of them under one name. Each report is heard by one, two or all."""
    hearers = np.random.default_rng(0).integers(1, 8, len(heard))
    return {"roof": [hearers & 1 > 0, hearers & 2 > 0], "mast": [hearers & 4 > 0]}


@pytest.mark.parametrize("shared_out", [by_ship, at_random])
def test_ingests_that_overlap_give_the_warnings_of_one(cluster, houston, shared_out, tmp_path):
    (lines, heard, log, expected), worker = houston, cluster.start("worker", "--budget", BUDGET)
    with ExitStack() as stack:
        ingests = []
        for name, share in ((name, share) for name, shares in shared_out(heard).items() for share in shares):
            server = stack.enter_context(socket.create_server(("127.0.0.1", 0)))
            source, state = f"{name}=tcp://127.0.0.1:{server.getsockname()[1]}", tmp_path / str(len(ingests))
            ingests.append((cluster.start("ingest", source, "--state", state, "--partitions", 3), server, share))
        connections = [(stack.enter_context(server.accept()[0]), share) for _, server, share in ingests]
        worker.says("took")
        until(lambda: len({entry.ingest for entry in cluster.entries()}) == len(ingests))
        for rows in np.array_split(np.arange(len(lines)), ROUNDS):
            for connection, share in connections:
                connection.sendall(b"".join(lines[rows[share[rows]]]))
            time.sleep(0.03)
        until(lambda: len(cluster.heard()) == sum(share.sum() for _, share in connections))
        for ingest, _, _ in ingests:
            ingest.stop()
    cluster.settle()
    assert warnings(cluster.alerts().values()) == expected
    stored = joined(cluster.logs(), REPORT)
    fixes, wanted = (np.sort(rows[rows["kind"] == RowKind.POSITION][["time", "mmsi"]].copy()) for rows in (stored, log))
    assert fixes.tolist() == wanted.tolist()


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGSTOP], ids=["killed", "frozen"])
def test_the_picture_is_taken_over_with_no_report_lost_or_doubled(cluster, receiver, how):
    ships = traffic.together(*(traffic.sail(219000001 + n, [(20, 9, 0)], lon=15 + n / 9, every=5) for n in range(6)))
    parts, first = np.array_split(np.array(list(to_nmea(ships)), object), 3), cluster.start("worker")
    ingest = cluster.start("ingest", receiver[1], "--partitions", 2)
    with receiver[0].accept()[0] as line:
        line.sendall("".join(parts[0]).encode())
        first.says("Holding the picture")
        workers = [first, cluster.start("worker").says("took")]
        cluster.settle()
        (holder,) = until(lambda: [each for each in workers if holds_the_picture(each)])
        line.sendall("".join(parts[1]).encode())
        holder.send_signal(how)
        line.sendall("".join(parts[2]).encode() + beacons(0, 1))
        until(lambda: any(alert["data"]["kind"] == "distress" for alert in cluster.alerts().values()))
        holder.send_signal(signal.SIGCONT)
        ingest.stop()
    cluster.settle()
    assert sorted(fixes_in(cluster)[["time", "mmsi", "name"]].tolist()) == ships[["time", "mmsi", "name"]].tolist()


def test_a_picture_that_is_damaged_is_made_again_from_the_log(cluster, receiver):
    ship = traffic.sail(219000001, [(15, 10, 90)], name="KNOWN")
    lines, key = list(to_nmea(ship)), f"{cluster.prefix}:picture:0:tracks"
    cluster.start("ingest", receiver[1], "--partitions", 2)
    with receiver[0].accept()[0] as line:
        for part, said in ((lines[:15], "Holding the picture"), (lines[15:], "is damaged")):
            line.sendall("".join(part).encode())
            worker, last = cluster.start("worker").says(said), int(part[-1][3:13])
            until(lambda last=last: last in fixes_in(cluster)["time"])
            worker.stop()
            cluster.redis.hset(key, 0, cluster.redis.hget(key, 0)[:-9])
    log = joined([decode_batch(record.value).reports for record in cluster.records("reports")], REPORT)
    assert log[log["kind"] == RowKind.POSITION][["time", "name"]].tolist() == ship[["time", "name"]].tolist()


def holds_the_picture(worker):
    address = re.search(r"Metrics are at (\S+)", worker.log)[1]
    return "wakeline_picture_held 1.0" in httpx.get(address).text


def test_an_ingests_weather_reaches_its_reports(cluster, tmp_path):
    ship = traffic.sail(219000001, [(150, 9, 0)])
    hours = [f"{traffic.iso_time(traffic.START + 3600 * hour)},{hour + 5}" for hour in range(3)]
    (tmp_path / "weather.csv").write_text("\n".join(["time,wind", *hours]))
    (tmp_path / "ship.csv").write_text(traffic.csv_text(ship))
    cluster.start("worker")
    cluster.start("ingest", tmp_path / "ship.csv", "--weather", tmp_path / "weather.csv", "--speed", 5000).finish()
    cluster.settle()
    log = joined(cluster.logs(), REPORT)
    winds = log["weather"][log["kind"] == RowKind.POSITION, WEATHER.index("wind")]
    assert winds.tolist() == ((ship["time"] - traffic.START) // 3600 + 5).tolist()
