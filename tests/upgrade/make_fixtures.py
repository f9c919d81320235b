"""Has a release leave its state in the middle of a made-up day, and keeps that in a zip file of the given name.

python -m tests.upgrade.make_fixtures PATH/TO/RELEASE/bin/wakeline version_2
"""

import base64
import json
import shutil
import socket
import sqlite3
import sys
import tempfile
from contextlib import ExitStack, closing
from pathlib import Path

import httpx
import numpy as np

from deploy.services import free_port, kafka_server, redis_server
from tests import traffic
from tests.cluster.harness import Harness
from tests.processes import Process, json_lines, until
from wakeline.producers.formats.nmea.encode import to_nmea

# Minutes at which the day is cut. A run hears the first part.
# A cluster scores it, logs the second and spools the third.
CUTS = 60, 70, 80


def day():
    """One ship has drifted and recovered by the first cut, and another is drifting until after the last."""
    recovered = traffic.sail(219800001, [(5, 12, 90), (20, 2, 160), (155, 12, 90)], lat=traffic.LAT - 0.2, every=60)
    drifting = traffic.sail(219800002, [(30, 12, 90), (70, 2, 160), (80, 12, 90)], lat=traffic.LAT - 0.4, every=60)
    recovered["heading"] = drifting["heading"] = 90
    others = [traffic.sail(219000001 + n, [(180, 11, 90)], lat=traffic.LAT + 0.1 * n, every=60) for n in range(3)]
    return traffic.together(recovered, drifting, *others)


def write_day(folder):
    """Only the first part has static reports."""
    lines = list(to_nmea(day()))
    minutes = (np.array([int(line[3:13]) for line in lines]) - traffic.START) / 60
    for number, part in enumerate(np.split(np.array(lines), np.searchsorted(minutes, CUTS))):
        (folder / f"part-{number + 1}.nmea").write_text("".join(part))
    (folder / "day.nmea").write_text("".join(lines))


def counted(port, metric, value):
    return lambda: f"wakeline_{metric} {value}.0" in httpx.get(f"http://127.0.0.1:{port}/metrics").text


def live_run(start, receiver, source, out):
    port = free_port()
    run = start("run", source, "--state", out / "live", "--listen", f"127.0.0.1:{port}").says("console is at")
    with receiver.accept()[0] as line:
        line.sendall((out / "part-1.nmea").read_bytes())
        until(counted(port, "reports_total", 5 * CUTS[0]))
        api = f"http://127.0.0.1:{port}/api"
        for alert, verdict in zip(httpx.get(f"{api}/alerts").json(), ("acknowledged", "false"), strict=True):
            body = {"verdict": verdict, "comment": f"Called {alert['mmsi']}"}
            httpx.put(f"{api}/alerts/{alert['episode']}/verdict", json=body).raise_for_status()
        (out / "live-episodes.json").write_text(httpx.get(f"{api}/alerts").text)
        run.stop()


def interrupted_replay(start, out):
    run = start("run", out / "day.nmea", "--state", out / "replay", "--speed", 600)
    until(lambda: '"219800002"' in run.output)
    run.stop()
    (out / "replay-alerts.json").write_text(json.dumps(json_lines(run.output)))


def cluster_at_midday(cluster, receiver, source, out):
    def text(data):
        return base64.b64encode(data).decode()

    port, worker_port = free_port(), free_port()
    ingest = cluster.start("ingest", source, "--partitions", 2, "--state", out / "ingest", "--listen", f":{port}")
    worker = cluster.start("worker", "--listen", f":{worker_port}").says("took")
    with receiver.accept()[0] as line:
        line.sendall((out / "part-1.nmea").read_bytes())
        until(counted(worker_port, "reports_total", 5 * CUTS[0]))
        cluster.settle()
        worker.stop()
        logged = len(cluster.records("reports"))
        line.sendall((out / "part-2.nmea").read_bytes())
        until(lambda: len(cluster.records("reports")) >= logged + 4)  # the last instant follows after a pause
        kept = {name: cluster.records(name) for name in ("reports", "alerts")}
        cluster.kafka.stop()
        line.sendall((out / "part-3.nmea").read_bytes())
        ingest.says("is away")
        ingest.stop()
    keys = cluster.redis.keys("*:facts") + cluster.redis.keys("*:tracks")
    left = {
        "reports": [[record.partition, text(record.value)] for record in kept["reports"]],
        "alerts": [json.loads(record.value) for record in kept["alerts"]],
        "layout": cluster.redis.get("wakeline:layout").decode(),
        "hashes": {key.decode(): {k.decode(): text(v) for k, v in cluster.redis.hgetall(key).items()} for key in keys},
    }
    (out / "cluster.json").write_text(json.dumps(left))


def main(command, name):
    with ExitStack() as stack:
        work = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        (out := work / "out").mkdir()
        receiver = stack.enter_context(socket.create_server(("127.0.0.1", 0)))
        source = f"roof=tcp://127.0.0.1:{receiver.getsockname()[1]}"

        def start(*arguments):
            process = Process(work, f"{arguments[0]}-{free_port()}", arguments, [command])
            stack.callback(process.kill)
            return process

        write_day(out)
        live_run(start, receiver, source, out)
        interrupted_replay(start, out)
        kafka, redis = kafka_server(work / "kafka", free_port()), redis_server(work / "redis", free_port())
        for server in (kafka, redis):
            stack.callback(server.start().stop)
        cluster_at_midday(Harness(kafka, redis, "wakeline", start), receiver, source, out)
        for path in out.rglob("*.sqlite"):
            with closing(sqlite3.connect(path)) as database:
                database.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        shutil.make_archive(str(Path(__file__).with_name(name)), "zip", out)


if __name__ == "__main__":
    main(*sys.argv[1:])
