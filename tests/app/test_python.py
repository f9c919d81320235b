"""The Python interface, and the install without the `train` extra."""

import os
import pty
import re
import subprocess
import sys
import termios
from contextlib import suppress
from pathlib import Path

import httpx
import numpy as np
import pandas as pd
import polars as pl
import pyarrow.csv
import pytest
from sklearn.metrics import roc_auc_score

import wakeline
from deploy.services import free_port
from tests import traffic
from tests.processes import json_lines, until
from tests.processes import wakeline as command
from wakeline.learning.evaluation.roc import area_under, roc_curve

# To Python, a module that is None cannot be found or imported.
LIGHT = (
    sys.executable,
    "-c",
    "import sys; sys.modules.update(torch=None, pgmpy=None, sklearn=None); from wakeline.cli.main import main; main()",
)


@pytest.fixture(scope="module")
def result(eventful_csv, model):
    return wakeline.score(eventful_csv, model, steps=True)


def test_importing_wakeline_imports_nothing_heavy():
    code = "import sys, wakeline; print(*sys.modules, *dir(wakeline))"
    names = set(subprocess.check_output([sys.executable, "-c", code], text=True).split())
    assert {"score", "train", "decode"} <= names and not {"numpy", "pandas", "pyarrow"} & names


def test_the_docs_page_runs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MPLBACKEND", "Agg")
    page, names = (Path(__file__).parents[2] / "docs/python.md").read_text(), {}
    exec("\n".join(re.findall(r"```python\n(.*?)```", page, re.DOTALL)), names)
    assert "drift" in set(names["raised"]["kind"]) and names["raised"]["time"].min() >= names["reports"]["time"][120]
    assert (tmp_path / "alert.png").read_bytes().startswith(b"\x89PNG")


def test_a_result_holds_what_the_command_writes(result, eventful_csv, model_folder, tmp_path):
    command("score", eventful_csv, "--model", model_folder, "--out", tmp_path, "--steps")
    assert result.alerts["event"].tolist() == json_lines((tmp_path / "alerts.jsonl").read_text()) != []
    for name in ("tracks", "segments", "steps", "activities"):
        ours, written = getattr(result, name), pd.read_csv(tmp_path / f"{name}.csv")
        assert list(ours) == list(written) and len(ours) == len(written) > 0, name
        for column in written.select_dtypes("number").dropna(axis=1, how="all"):
            assert ours[column].astype(float).tolist() == pytest.approx(written[column].tolist(), nan_ok=True)
    assert result.tracks["start"].tolist() == pd.to_datetime(pd.read_csv(tmp_path / "tracks.csv")["start"]).tolist()


TABLES = {
    "pandas": pd.read_csv,
    "pandas, indexed and categorical": lambda path: pd.read_csv(
        path, index_col=["MMSI", "BaseDateTime"], parse_dates=["BaseDateTime"], dtype={"VesselName": "category"}
    ).assign(junk=lambda frame: [{}, 1] + ["x"] * (len(frame) - 2)),
    "Polars": lambda path: pl.read_csv(path, schema_overrides={"VesselName": pl.Categorical}),
    "Arrow": pyarrow.csv.read_csv,
    "decoded": wakeline.decode,
    "two parts": lambda path: [pd.read_csv(path)[::2], pl.read_csv(path)[1::2]],
}


@pytest.mark.parametrize("kind", TABLES)
def test_a_table_scores_as_its_file_does(result, eventful_csv, model_folder, kind):
    other = wakeline.score(TABLES[kind](eventful_csv), str(model_folder))
    pd.testing.assert_frame_equal(other.tracks, result.tracks)
    assert other.alerts["summary"].tolist() == result.alerts["summary"].tolist() and other.steps is None


def test_decode_has_the_commands_fields(tmp_path):
    (path := tmp_path / "day.csv").write_text(traffic.csv_text(traffic.sail(219000001, [(1, 10.1, 45)])))
    position, static, _ = json_lines(command("decode", path).stdout)
    row = wakeline.decode(path).iloc[0]
    assert {key: None if pd.isna(value) else value for key, value in row.items()} == static | position | {
        "time": pd.Timestamp(position["time"]),
        **dict.fromkeys(("text", "aid_type", "virtual", "off_position")),
    }


def test_no_alerts_give_an_empty_table_and_bad_input_a_clear_error(tmp_path):
    (path := tmp_path / "day.csv").write_text(traffic.csv_text(traffic.sail(219000001, [(5, 10, 45)])))
    quiet = wakeline.score(path, "starter")
    assert quiet.alerts.query("severity == 'warning'").empty and len(quiet.tracks) == 1
    with pytest.raises(wakeline.WakelineError, match="no column for lat"):
        wakeline.score(pd.read_csv(path).drop(columns="LAT"))
    with pytest.raises(wakeline.WakelineError, match="no kind of alert called 'drif'"):
        wakeline.score(path, mute="drif")
    with pytest.raises(wakeline.ModelError, match="too little"):
        wakeline.train(path)
    with pytest.raises(TypeError, match="a path or a pandas"):
        wakeline.decode({"mmsi": [1]})


def test_without_the_extra_everything_but_training_works(eventful_csv, start, receiver, tmp_path):
    refused = start("train", eventful_csv, "--out", "model", command=LIGHT)
    assert refused.wait(60) == 1 and "wakeline[train]" in refused.log and "Traceback" not in refused.log
    start("score", eventful_csv, "--out", "results", command=LIGHT).says("Scored with the starter model").finish()
    alerts = json_lines((tmp_path / "results/alerts.jsonl").read_text())
    assert "unusual-motion" in {alert["data"]["kind"] for alert in alerts}
    start("explain", "--ask", "type", command=LIGHT).finish()
    start("evaluate", eventful_csv, command=LIGHT).says("Evaluating the starter").finish()
    port = free_port()
    start("run", receiver[1], "--listen", f":{port}", command=LIGHT).says("Not learning").says("console is at")
    until(lambda: "Not learning" in httpx.get(f"http://127.0.0.1:{port}/api/status").text)


def test_our_roc_area_is_scikit_learns():
    labels = np.arange(200) % 2
    scores = np.random.default_rng(0).normal(labels).round()  # many ties
    assert area_under(roc_curve(labels, scores)) == pytest.approx(roc_auc_score(labels, scores))


@pytest.mark.parametrize("terminal", [True, False])
def test_a_progress_bar_shows_on_a_terminal_only(eventful_csv, tmp_path, terminal):
    ours, theirs = pty.openpty() if terminal else os.pipe()
    if terminal:
        termios.tcsetwinsize(theirs, (24, 100))
    code = "import wakeline.producers.progress as p; p._QUICK_S = 0; from wakeline.cli.main import main; main()"
    arguments = ["score", eventful_csv, "--model", "starter", "--out", tmp_path]
    with subprocess.Popen([sys.executable, "-c", code, *arguments], stderr=theirs) as process:
        os.close(theirs)
        shown = b""
        with suppress(OSError):  # a terminal's way to end
            while data := os.read(ours, 4096):
                shown += data
    os.close(ours)
    assert process.returncode == 0 and b"with alerts" in shown
    assert bool(re.search(rb"Scoring: +\d+%", shown)) == terminal
