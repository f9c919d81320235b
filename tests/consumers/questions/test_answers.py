"""The commands, Python and the API give the same answers."""

import csv
import io
import json

import httpx
import pandas as pd
import pytest

import wakeline as library
from deploy.services import free_port
from tests import traffic
from tests.consumers.questions.scene import DETECTIONS, FOOTPRINT, HEARD, HOUR, LAUNCH, MESSAGES, SPOT, SUSPECT, TANKER
from tests.processes import until, wakeline


def rows_of(text):
    return list(csv.DictReader(io.StringIO(text)))


def test_who_was_there(day, console):
    asked = console.get("api/presence", params=SPOT | HOUR).json()
    assert [(row["mmsi"], row["heard"]) for row in asked] == [(HEARD, True), (SUSPECT, False)]
    told = wakeline("presence", day.parent / "wakeline-state", *(f"--{k}={v}" for k, v in (SPOT | HOUR).items())).stdout
    assert [row["chance"] for row in rows_of(told)] == [str(row["chance"]) for row in asked]
    assert library.presence(day, **SPOT, **HOUR)["chance"].tolist() == [row["chance"] for row in asked]
    inside = console.get("api/presence", params={"area": json.dumps(FOOTPRINT)}).json()
    assert [row["mmsi"] for row in inside] == [TANKER, LAUNCH]


@pytest.mark.parametrize(
    "path", ["presence", "presence?lat=91&lon=0", "presence?lat=0&lon=0&radius_m=nan", "presence?area=7", "traffic"]
)
def test_a_bad_question_is_refused_in_words(console, path):
    answer = console.get(f"api/{path}")
    assert (answer.status_code, type(answer.json()["detail"])) == (422, str)


def test_detections_and_whom_to_inspect(day, console, tmp_path):
    ranked = console.get("api/risk").json()
    (tmp_path / "seen.csv").write_text(DETECTIONS)
    wakeline("score", day, "--model", "starter", "--detections", tmp_path / "seen.csv", "--out", tmp_path / "out")
    written = {name: rows_of((tmp_path / "out" / f"{name}.csv").read_text()) for name in ("detections", "vessels")}
    assert [row["mmsi"] for row in written["detections"]] == [str(HEARD), str(SUSPECT), "", ""]
    assert '"kind": "dark-vessel"' in (tmp_path / "out" / "alerts.jsonl").read_text()
    assert len(written["vessels"]) == len(set(MESSAGES["mmsi"])) and "'=LAUNCH" in {
        row["name"] for row in written["vessels"]
    }
    assert (ranked[0]["mmsi"], ranked[0]["reasons"]) == (SUSPECT, "gap in good reception: 3; gone-dark alert: 3")
    assert [(str(row["mmsi"]), row["reasons"]) for row in ranked] == [
        (row["mmsi"], row["reasons"]) for row in written["vessels"] if row["risk"] != "0"
    ]
    result = library.score(day, "starter", detections=pd.read_csv(tmp_path / "seen.csv"), footprint=FOOTPRINT)
    assert result.detections["mmsi"].tolist() == [HEARD, SUSPECT, pd.NA, pd.NA]
    assert result.vessels.set_index("mmsi")["reasons"][TANKER].startswith("not-seen alert: 3")
    listed = [{name: row[name] for name in ("time", "lat", "lon")} for row in written["detections"]]
    for posted in ({"content": DETECTIONS}, {"json": listed}, {"json": {"detections": listed}}):
        assert [row["mmsi"] for row in console.post("api/detections", **posted).json()] == [HEARD, SUSPECT, None, None]
    assert len(console.get("api/alerts?kind=dark-vessel").json()) == 1
    assert len(console.get("api/detections?dark=true").json()) == 2
    for bad in ({"content": "a,b\n1,2"}, {"json": [{"time": "noon", "lat": 1, "lon": 1}]}, {"content": "{"}):
        assert console.post("api/detections", **bad).status_code == 422


def test_the_story_runs_to_her_last_report(tmp_path):
    resting = traffic.sail(HEARD, [(10, 8, 90), (9 * 60, 0, 90)], every=180)
    (tmp_path / "day.csv").write_text(traffic.csv_text(resting))
    assert '<td class="when">04 Mar 2024 19:09<td>Was last heard' in library.case_file(tmp_path / "day.csv", HEARD)


def test_explain_tells_the_story_of_the_case_file(day, console, tmp_path):
    story = wakeline("explain", day, "--vessel", "launch").stdout
    assert "Met MOTHER" in story and "Met AUNT" in story and "bits" not in story
    wakeline("case", day, "--vessel", "launch", "--out", tmp_path / "case.html")
    page = (tmp_path / "case.html").read_text()
    assert all(line.split(maxsplit=1)[1] in page for line in story.splitlines()[1:])
    assert page == console.get(f"api/vessels/{LAUNCH}/case").text
    assert "would be overwritten" in wakeline("case", day, "--mmsi", LAUNCH, "--out", day, fails=True).stderr
    assert console.get("api/vessels/5/case").status_code == httpx.codes.NOT_FOUND


@pytest.mark.parametrize("where", ["run", "cluster"])
def test_alerts_from_posted_detections_go_where_all_others_do(where, request, day, start):
    listen = "--listen", f"127.0.0.1:{free_port()}"
    if where == "cluster":
        cluster = request.getfixturevalue("cluster")
        processes = cluster.start("console", *listen), cluster.start("worker", "--mute", "not-seen")
        cluster.start("ingest", day, "--partitions", 1).finish()
        cluster.settle()
    else:
        processes = (start("run", day, "--stay", "--mute", "not-seen", *listen).says("sources have ended"),)
    with httpx.Client(base_url=f"http://{listen[1]}/api/", timeout=60) as client:
        processes[0].says("The console is at")
        until(lambda: client.get("status").json()["lag"] or where == "run")
        until(lambda: all(client.get(f"vessels/{mmsi}").is_success for mmsi in set(MESSAGES["mmsi"].tolist())))
        client.post("detections", json={"csv": DETECTIONS + "\n" * 5000, "footprint": FOOTPRINT}).raise_for_status()
        until(lambda: client.get("alerts?kind=dark-vessel").json())
    told = (lambda: str(cluster.alerts())) if where == "cluster" else lambda: processes[0].output
    assert until(lambda: "dark-vessel" in told()) and "not-seen" not in told()
