"""A vessel's story through the commands."""

import json
import time

import pytest
import shapely

from tests import traffic
from tests.processes import json_lines, until, wakeline
from tests.stream.scenes import A, B, box, geojson, riding, steaming, voyage
from wakeline.producers.formats.nmea.encode import to_nmea


@pytest.fixture(scope="module")
def day(tmp_path_factory):
    ship = voyage(steaming((40, 12, 90), (10, (12, 0), 90)), riding(150), steaming((30, (0, 12), 90)))
    ship["name"] = "SEA STAR"
    crosser = traffic.sail(B, [(30, 12, 90)], lon=179.9, name="SEA STAR II")
    path = tmp_path_factory.mktemp("story") / "day.csv"
    path.write_text(traffic.csv_text(traffic.together(ship, crosser)))
    return path


def test_score_writes_tracks_and_alerts_for_a_map(day, tmp_path):
    (tmp_path / "zones.json").write_bytes(geojson(box(0.05, 0.1, name="Reef")))
    for _ in range(2):  # it knows its own files, and replaces them
        wakeline("score", day, "--model", "starter", "--zones", tmp_path / "zones.json", "--out", tmp_path)
    tracks, alerts = (
        json.loads((tmp_path / f"{name}.geojson").read_text())["features"] for name in ("tracks", "alerts")
    )
    lines = {track["properties"]["mmsi"]: shapely.geometry.shape(track["geometry"]) for track in tracks}
    assert (len(lines[A].geoms), len(lines[B].geoms), lines[B].length < 0.2) == (1, 2, True)
    (entry,) = (alert for alert in alerts if alert["properties"]["kind"] == "zone")
    assert lines[A].distance(shapely.geometry.shape(entry["geometry"])) < 0.001
    assert tracks[0]["properties"]["flag"] == "DK"


def test_explain_finds_a_vessel_by_name_and_begins_with_its_day(day):
    opening = wakeline("explain", day, "--vessel", "sea star").stdout.partition("\n\n")[0]
    assert opening.startswith(f"Cargo ship SEA STAR: MMSI {A}, flag DK")
    assert "Lay at anchor" in opening and "for 2.6 h" in opening
    assert f"SEA STAR II ({B})" in wakeline("explain", day, "--vessel", "star", fails=True).stderr


def test_model_lists_lanes(model_folder):
    lanes = wakeline("model", model_folder).stdout.partition("One-way lanes: 2")[2]
    assert "09" in lanes and "27" in lanes


def test_run_takes_up_a_changed_watch_list(start, receiver, tmp_path):
    (tmp_path / "list.csv").write_text(f"mmsi\n{B}\n")
    ship = traffic.sail(A, [(10, 12, 90)], start=round(time.time()) - 600)
    run = start("run", receiver[1], "--watch-list", tmp_path / "list.csv")
    with receiver[0].accept()[0] as line:
        (tmp_path / "list.csv").write_text(f"mmsi\n{A}\n{B}\n")
        run.says("list.csv has been read again")
        line.sendall("".join(to_nmea(ship)).encode())
        assert json_lines(until(lambda: run.output))[0]["data"]["kind"] == "watch-list"
