import csv
import json
import signal
import sys
from pathlib import Path

import httpx
import numpy as np

from deploy.services import free_port
from tests import traffic
from tests.processes import json_lines, until, wakeline
from tests.stream.scenes import A, box, cable, geojson, riding, steaming, voyage
from wakeline.consumers.fields import activity_rows

DYING = (sys.executable, Path(__file__).with_name("dying_worker.py"))


def story():
    dragging = voyage(steaming((40, 12, 90), (10, (12, 0), 90)), riding(150, 10), riding(60, 0, drag_kn=1))
    launch = dragging[110:160].copy()
    launch["mmsi"], launch["length"], launch["ship_type"] = A + 1, 15, 60
    launch["lat"] += 0.0004
    caller = traffic.sail(A + 2, [(90, 0, 0), (6, (0, 8), 90), (300, 12, 135)], every=60, lat=29.74, lon=-95.2)
    trawler = traffic.sail(A + 3, [(400, 3, 0)], every=60, lat=50, lon=-10, ship_type=30, length=25)
    return traffic.together(dragging, launch, caller, trawler[np.r_[:200, 340:400]])


def test_activities_and_their_alerts_are_those_of_score_with_a_worker_killed(cluster, tmp_path):
    (tmp_path / "day.csv").write_text(traffic.csv_text(story()))
    (tmp_path / "zones.json").write_bytes(geojson(cable(0.26), box(0.05, 0.1, name="Reef")))
    (tmp_path / "list.csv").write_text(f"mmsi\n{A + 2}\n")
    scoring = "--model", "starter", "--zones", tmp_path / "zones.json", "--watch-list", tmp_path / "list.csv"
    wakeline("score", tmp_path / "day.csv", *scoring, "--out", tmp_path / "out")
    alerts = {alert["id"]: alert for alert in json_lines((tmp_path / "out/alerts.jsonl").read_text())}
    with (tmp_path / "out/activities.csv").open(newline="") as file:
        expected = list(csv.DictReader(file))
    assert len({row["kind"] for row in expected}) == 7
    assert {alert["data"]["kind"] for alert in alerts.values()} >= {"zone", "watch-list", "anchor-dragging"}

    cluster.start("ingest", tmp_path / "day.csv", "--speed", 8000, "--partitions", 3).finish()
    for stage in ("half-published", "published"):
        assert cluster.start("worker", *scoring, command=(*DYING, stage)).wait(120) == -signal.SIGKILL
    cluster.start("worker", *scoring)
    cluster.settle()
    events = {event["id"]: event for event in (json.loads(record.value) for record in cluster.records("activities"))}
    rows = activity_rows(sorted(events.values(), key=lambda event: event["type"].endswith("closed")))
    assert [{name: "" if value is None else str(value) for name, value in row.items()} for row in rows] == expected
    assert cluster.alerts() == alerts

    port = free_port()
    cluster.start("console", "--listen", f"127.0.0.1:{port}").says(str(port))

    def listed(**filters):
        return httpx.get(f"http://127.0.0.1:{port}/api/activities", params=filters).json()

    until(
        lambda: (
            {(row["activity"], row["end"] or "") for row in listed()}
            == {(row["activity"], row["end"]) for row in expected}
        )
    )
    assert [row["mmsi"] for row in listed(kind="port-call", place="ushou")] == [A + 2]
    assert "encounter" in {row["kind"] for row in listed(mmsi=A + 1)}
    assert listed(until="2024-03-04T09:00") == []
