import csv
import json
import os
import subprocess
import sys
import threading

import pandas as pd
import pyarrow.csv
import pyarrow.parquet
import pytest

from tests import traffic
from tests.processes import json_lines, wakeline
from wakeline.cli.main import COMMANDS
from wakeline.producers.formats.nmea.encode import to_nmea


def rows(path):
    with path.open(newline="") as file:
        return list(csv.DictReader(file))


def imported_by(*arguments):
    code = (
        "import atexit, sys; atexit.register(lambda: print(*sys.modules)); from wakeline.cli.main import main; main()"
    )
    return set(
        subprocess.run(
            [sys.executable, "-c", code, *map(str, arguments)], capture_output=True, text=True, check=True
        ).stdout.split()
    )


def test_help_imports_nothing_heavy():
    assert not {"numpy", "numba"} & imported_by("--help")
    assert all("--config" in wakeline(command, "--help").stdout for command in COMMANDS)


def test_score_writes_its_files_without_torch_or_pgmpy(eventful_csv, model_folder, tmp_path):
    modules = imported_by("score", eventful_csv, "--model", model_folder, "--out", tmp_path, "--steps")
    assert "numba" in modules and not {"torch", "pgmpy"} & modules
    assert sorted(path.name for path in tmp_path.iterdir()) == [
        "activities.csv",
        "alerts.geojson",
        "alerts.jsonl",
        "report.html",
        "rivals.geojson",
        "segments.csv",
        "steps.csv",
        "tracks.csv",
        "tracks.geojson",
        "vessels.csv",
    ]
    tracks = rows(tmp_path / "tracks.csv")
    assert {int(track["mmsi"]) for track in tracks[:5]} >= {219800001, 219800002, 219800003}
    assert all(
        track[name] for track in tracks for name in ("start", "end", "dbn_bits", "summary_bits", "tadfm_ratio", "score")
    )
    assert len(rows(tmp_path / "steps.csv")) == sum(int(track["steps"]) for track in tracks)


def test_csv_parquet_nmea_and_tcp_give_the_same_tracks(eventful_csv, model_folder, receiver, tmp_path):
    pyarrow.parquet.write_table(pyarrow.csv.read_csv(eventful_csv), tmp_path / "day.parquet")
    (tmp_path / "day.nmea").write_text(nmea := "".join(to_nmea(traffic.eventful_traffic())))

    def send():
        with receiver[0].accept()[0] as line:
            line.sendall(nmea.encode())

    threading.Thread(target=send, daemon=True).start()
    results = []
    for source in (receiver[1], eventful_csv, tmp_path / "day.parquet", tmp_path / "day.nmea", "-"):
        wakeline("score", source, "--model", model_folder, "--out", tmp_path / "out", input=nmea)
        results.append(sorted(rows(tmp_path / "out" / "tracks.csv"), key=lambda track: (track["mmsi"], track["start"])))
    for tracks in results[1:]:
        for track, first in zip(tracks, results[0], strict=True):
            assert [track[name] for name in ("mmsi", "name", "start", "end", "reports")] == [
                first[name] for name in ("mmsi", "name", "start", "end", "reports")
            ]
            assert float(track["score"]) == pytest.approx(float(first["score"]), rel=0.02, abs=0.02)


def test_the_same_seed_gives_the_same_model(tmp_path):
    (tmp_path / "day.csv").write_text(traffic.csv_text(traffic.normal_traffic(6)))
    for hash_seed in "12":
        log = wakeline(
            "train", tmp_path / "day.csv", "--out", tmp_path / hash_seed, env=os.environ | {"PYTHONHASHSEED": hash_seed}
        ).stderr
    first, second = ({path.name: path.read_bytes() for path in (tmp_path / name).iterdir()} for name in "12")
    assert first == second
    assert "[4/4]" in log and "dropped 0" in log


def test_too_little_traffic_still_gives_the_behaviours_that_need_no_model(tmp_path):
    ship = traffic.sail(219800002, [(30, 2, 70)])
    ship["heading"] = 0
    (tmp_path / "ship.csv").write_text(traffic.csv_text(ship))
    assert "too little traffic" in wakeline("score", tmp_path / "ship.csv", "--out", tmp_path).stderr
    assert json_lines((tmp_path / "alerts.jsonl").read_text())[0]["data"]["kind"] == "drift"
    assert (
        "too little traffic" in wakeline("train", tmp_path / "ship.csv", "--out", tmp_path / "model", fails=True).stderr
    )


def test_a_failure_is_one_line_and_leaves_earlier_results(eventful_csv, model_folder, tmp_path):
    wakeline("score", eventful_csv, "--model", model_folder, "--out", tmp_path / "out")
    before = {path.name: path.read_bytes() for path in (tmp_path / "out").iterdir()}
    for arguments, cause in (
        (["missing.csv", "--model", model_folder], "no file or folder called missing.csv"),
        ([eventful_csv, "--model", tmp_path], "no readable model"),
        (["ftp://127.0.0.1/x"], "no source called ftp://"),
        ([eventful_csv, "--mute", "noise"], "'noise' is not one of"),
    ):
        (line,) = wakeline("score", *arguments, "--out", tmp_path / "out", fails=True).stderr.splitlines()
        assert cause in line
    assert {path.name: path.read_bytes() for path in (tmp_path / "out").iterdir()} == before


def test_the_users_own_files_are_never_overwritten(eventful_csv, model_folder, tmp_path):
    for name in ("tracks.csv", "steps.csv"):
        (tmp_path / name).write_text(eventful_csv.read_text())
    scoring = "score", eventful_csv, "--model", model_folder, "--out", tmp_path
    assert "would be overwritten" in wakeline(*scoring, fails=True).stderr
    (tmp_path / "tracks.csv").unlink()
    wakeline(*scoring)
    assert (tmp_path / "steps.csv").read_text() == eventful_csv.read_text()


def test_a_flag_beats_a_variable_which_beats_the_settings_file(eventful_csv, model_folder, tmp_path):
    (tmp_path / "settings.toml").write_text(f'model = "{model_folder}"\nmute = "drift"\n[score]\nout = "file"\n')
    for flags, variables, written in (
        ([], {}, "file"),
        ([], {"WAKELINE_OUT": "variable"}, "variable"),
        (["--out=flag"], {"WAKELINE_OUT": "variable"}, "flag"),
    ):
        wakeline("score", eventful_csv, "--config", "settings.toml", *flags, cwd=tmp_path, env=os.environ | variables)
        assert '"drift"' not in (tmp_path / written / "alerts.jsonl").read_text()


def test_decode_prints_nulls_and_keeps_terminal_codes_out(tmp_path):
    (tmp_path / "ship.csv").write_text("mmsi,time,lat,lon,name\n219000001,2024-03-04 10:00,56.1,11.2,A\x1b[2JB\n")
    position, static = json_lines(wakeline("decode", tmp_path / "ship.csv").stdout)
    fix = {"kind": "position", "mmsi": 219000001, "time": "2024-03-04T10:00:00Z", "lat": 56.1, "lon": 11.2}
    assert position == fix | dict.fromkeys(("sog", "cog", "heading", "status")) | {"doubtful": False}
    assert static["name"] == "A[2JB"


def test_model_and_explain_describe_what_was_learned(eventful_csv, model_folder):
    assert "241 vessels" in wakeline("model", model_folder).stdout
    assert "transit" in wakeline("model", "starter").stdout
    told = wakeline(
        "explain", eventful_csv, "--model", model_folder, "--mmsi", 219800001, "--ask", "type", "--given", "length=45"
    ).stdout
    assert float(told.partition("passenger")[2].split("%")[0]) > 90
    circling = "--mmsi", 219800001, "--at", "2024-03-07T11:26:00Z"
    told = wakeline("explain", eventful_csv, "--model", model_folder, *circling).stdout
    assert "changes of course" in told.partition("  owed to ")[2].splitlines()[1]
    assert (
        "its states are"
        in wakeline("explain", "--model", model_folder, "--ask", "speed", "--given", "type=raft", fails=True).stderr
    )


def test_evaluate_runs_the_three_experiments(model_folder, tmp_path):
    (tmp_path / "day.csv").write_text(traffic.csv_text(traffic.normal_traffic(5, traffic.START + 5 * 86400, seed=4)))
    assert "ROC area" in wakeline("evaluate", tmp_path / "day.csv", "--model", model_folder, "--out", tmp_path).stdout
    experiments = json.loads((tmp_path / "evaluation.json").read_text())["experiments"]
    assert experiments.keys() >= {
        "false type",
        "spliced, same type",
        "over land",
        "too short",
        "close interactions",
        "noisy",
    }
    assert experiments["circles"]["roc_area"]["Wakeline"] > 0.9
    assert experiments["circles"]["caught"]["motion"] > 0.8 > experiments["too short"]["caught"]["motion"]


def test_the_demo_finds_what_was_added_among_real_traffic():
    lines = [line.split() for line in wakeline("demo", "--listen", "127.0.0.1:0").stdout.splitlines()]
    assert {kind for _, origin, _, kind, *_ in lines if origin == "added"} >= {
        "unusual-motion",
        "drift",
        "position-jump",
        "distress",
        "rendezvous",
        "zone",
        "grounding-risk",
    }
    assert sum(origin == "real" for _, origin, *_ in lines) < 15


def test_steps_in_parquet_are_those_of_the_csv_file_and_replace_it(eventful_csv, model_folder, tmp_path):
    arguments = "score", eventful_csv, "--model", model_folder, "--out", tmp_path
    wakeline(*arguments, "--steps")
    as_text = pd.read_csv(tmp_path / "steps.csv", parse_dates=["time"], float_precision="round_trip")
    for _ in range(2):
        wakeline(*arguments, "--steps-format", "Parquet")
    pd.testing.assert_frame_equal(pd.read_parquet(tmp_path / "steps.parquet"), as_text, check_dtype=False)
    assert not (tmp_path / "steps.csv").exists()
    as_text[["mmsi", "time"]].to_parquet(tmp_path / "steps.parquet")
    assert "not an earlier result" in wakeline(*arguments, "--steps-format", "parquet", fails=True).stderr
