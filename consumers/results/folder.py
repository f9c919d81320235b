"""Writes results as they come, and puts them in place only when all are whole."""

import json
import tempfile
from collections import defaultdict
from contextlib import ExitStack
from itertools import chain
from pathlib import Path
from typing import IO, Any, Self

import numpy as np
import pyarrow as pa
from pyarrow import csv as arrow_csv

from wakeline.consumers import fields
from wakeline.consumers.results import geojson
from wakeline.consumers.results.report import Trails, render_report
from wakeline.consumers.results.spreadsheet import write_rows
from wakeline.stream.errors import WakelineError
from wakeline.stream.log.records import Table, joined
from wakeline.stream.output import TRACK, Alert, CloudEvent, Output
from wakeline.stream.zones import Zones

_BARE = arrow_csv.WriteOptions(include_header=False, quoting_style="none")
# Each file holds its mark near its start. An empty one holds nothing to lose.
_MARKS = {
    "tracks.csv": b"summary_bits",
    "segments.csv": b"similarity_z",
    "steps.csv": b"dbn_bits",
    "alerts.jsonl": b'"/wakeline"',
    "activities.csv": b"implied_kn",
    "tracks.geojson": geojson.MARK,
    "alerts.geojson": geojson.MARK,
    "report.html": b"<title>Wakeline",
}


def _is_ours(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        head = file.read(1000)
    return not head or _MARKS[path.name] in head


def check_results_folder(folder: Path, with_steps: bool) -> None:
    """Refuses to write over anything but earlier results: `tracks.csv` is a likely name for the input, too."""
    for path in (folder / name for name in _MARKS if with_steps or name != "steps.csv"):
        if path.exists() and not _is_ours(path):
            raise WakelineError(f"{path} is not an earlier result, and would be overwritten; choose another --out")


class ResultFolder:
    def __init__(self, folder: Path, with_steps: bool) -> None:
        self._folder, self._with_steps = folder, with_steps
        self._tracks: list[Table] = []
        self._activities: dict[str, CloudEvent] = {}
        self.raised: dict[tuple[int, int], list[Alert]] = defaultdict(list)

    def __enter__(self) -> Self:
        self._folder.mkdir(parents=True, exist_ok=True)
        self._stack = ExitStack()
        self._work = Path(self._stack.enter_context(tempfile.TemporaryDirectory(prefix=".partial-", dir=self._folder)))
        names = ["alerts.jsonl", "segments.csv", *["steps.csv"] * self._with_steps]
        self._files = {name: self._stack.enter_context((self._work / name).open("wb")) for name in names}
        self._trails = Trails(self._stack.enter_context(tempfile.TemporaryFile(dir=self._folder)))
        return self

    def __exit__(self, *_: object) -> None:
        self._stack.close()

    def _text(self, name: str) -> IO[str]:
        return (self._work / name).open("w", encoding="utf-8", newline="")

    def _append(self, name: str, columns: fields.Columns) -> None:
        file = self._files[name]
        if not file.tell():
            file.write(",".join(columns).encode() + b"\n")
        arrays = [pa.array(np.ma.getdata(column), mask=np.ma.getmaskarray(column)) for column in columns.values()]
        arrow_csv.write_csv(pa.table(arrays, names=list(columns)), file, _BARE)

    def add(self, output: Output) -> None:
        self._tracks.append(output.tracks)
        self._trails.add(output)
        self._activities |= {event["data"]["activity"]: event for event in output.activities}
        self._append("segments.csv", fields.segment_columns(output.segments))
        if self._with_steps:
            self._append("steps.csv", fields.step_columns(output.steps))
        for alert in output.alerts:
            self._files["alerts.jsonl"].write(json.dumps(alert).encode() + b"\n")
            if alert["type"] != "wakeline.alert.cleared":
                self.raised[alert["data"]["mmsi"], alert["data"]["track"]].append(alert)

    def finish(self, zones: Zones, facts: dict[str, Any]) -> Table:
        """Gives the tracks, strangest first."""
        tracks = fields.strangest_first(joined(self._tracks, TRACK))
        columns = fields.track_columns(tracks)
        with self._text("activities.csv") as file:
            rows = fields.activity_rows(self._activities.values())
            write_rows(file, [fields.ACTIVITY_COLUMNS, *(list(row.values()) for row in rows)])
        with self._text("tracks.geojson") as file:
            geojson.write_tracks(file, tracks, self._trails)
        with self._text("alerts.geojson") as file:
            geojson.write_alerts(file, sorted(chain(*self.raised.values()), key=lambda alert: alert["time"]))
        with self._text("tracks.csv") as file:
            write_rows(file, [list(columns), *zip(*(column.tolist() for column in columns.values()), strict=True)])
        (self._work / "report.html").write_text(render_report(tracks, self._trails, self.raised, zones, facts), "utf-8")
        for written in self._files.values():
            written.close()
        if _is_ours(self._folder / "steps.csv"):  # an earlier run's would not match these tracks
            (self._folder / "steps.csv").unlink()
        for path in self._work.iterdir():
            path.replace(self._folder / path.name)
        return tracks
