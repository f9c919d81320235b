"""Writes results as they come, and puts them in place only when all are whole."""

import json
import tempfile
from collections import defaultdict
from collections.abc import Collection, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, closing, suppress
from itertools import chain
from pathlib import Path
from typing import IO, Any, Self

import pyarrow as pa
from pyarrow import parquet

from wakeline.base.errors import WakelineError
from wakeline.base.toolkit.arrays import Table, joined
from wakeline.consumers import fields
from wakeline.consumers.questions import ranking
from wakeline.consumers.results import geojson
from wakeline.consumers.results.report import render_report
from wakeline.consumers.results.spreadsheet import write_records, write_rows
from wakeline.consumers.results.table_files import CsvFile, ParquetFile
from wakeline.consumers.results.trails import Trails
from wakeline.consumers.rival_tracks import thinned_rivals
from wakeline.consumers.store.folders import partial_folder
from wakeline.models.routes.points import Routes
from wakeline.stream.output import TRACK, Alert, CloudEvent, Output, Rival
from wakeline.stream.zones import Zones

_STEP_FILES: dict[str, type[CsvFile | ParquetFile]] = {"steps.csv": CsvFile, "steps.parquet": ParquetFile}
FORECASTS, DETECTIONS = "forecasts.csv", "detections.csv"
_ON_REQUEST = (*_STEP_FILES, FORECASTS, DETECTIONS)
# Each file holds its mark near its start. An empty one holds nothing to lose.
_MARKS = {
    "tracks.csv": b"summary_bits",
    "segments.csv": b"similarity_z",
    "steps.csv": b"dbn_bits",
    "steps.parquet": b"dbn_bits",
    FORECASTS: b"ahead_min",
    DETECTIONS: b"off_m,reception",
    "vessels.csv": b"risk,reasons",
    "alerts.jsonl": b'"/wakeline"',
    "activities.csv": b"implied_kn",
    "tracks.geojson": geojson.MARK,
    "alerts.geojson": geojson.MARK,
    "rivals.geojson": geojson.MARK,
    "report.html": b"<title>Wakeline",
}


def _is_ours(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        head = file.read(1000)
    if path.suffix == ".parquet" and head:
        with suppress(pa.ArrowException, OSError):
            head = str(parquet.read_schema(path)).encode()
    return not head or _MARKS[path.name] in head


def check_results_folder(folder: Path, requested: Collection[str | None]) -> None:
    """Refuses to write over anything but earlier results: `tracks.csv` is a likely name for the input, too."""
    for path in (folder / name for name in _MARKS if name in requested or name not in _ON_REQUEST):
        if path.exists() and not _is_ours(path):
            raise WakelineError(f"{path} is not an earlier result, and would be overwritten; choose another --out")


class ResultFolder:
    def __init__(self, folder: Path, steps_file: str | None, routes: Routes | None = None) -> None:
        """With routes, it writes forecasts."""
        self._folder, self._steps_file, self._routes = folder, steps_file, routes
        self._writing: Future[None] | None = None
        self._tracks: list[Table] = []
        self._rivals: list[Table] = []
        self._activities: dict[str, CloudEvent] = {}
        self.raised: dict[tuple[int, int], list[Alert]] = defaultdict(list)

    def __enter__(self) -> Self:
        self._stack = ExitStack()
        self._work = self._stack.enter_context(partial_folder(self._folder))
        self._files = self._stack.enter_context(ExitStack())
        self._alerts = self._files.enter_context((self._work / "alerts.jsonl").open("wb"))
        self._segments = self._files.enter_context(closing(CsvFile(self._work / "segments.csv")))
        if self._routes is not None:
            self._forecasts = self._files.enter_context(closing(CsvFile(self._work / FORECASTS)))
        if name := self._steps_file:
            self._steps = self._files.enter_context(closing(_STEP_FILES[name](self._work / name)))
            self._step_writer = self._files.enter_context(ThreadPoolExecutor(1))
        # After a Ctrl-C the trails are closed first, which stops the thread that is reading them.
        self._threads = self._stack.enter_context(ThreadPoolExecutor(2))
        self._trails = Trails(self._stack.enter_context(tempfile.TemporaryFile(dir=self._folder)))
        return self

    def __exit__(self, *_: object) -> None:
        self._stack.close()

    def _text(self, name: str) -> IO[str]:
        return (self._work / name).open("w", encoding="utf-8", newline="")

    def _await_steps(self) -> None:
        if self._writing:
            self._writing.result()

    def add(self, output: Output) -> None:
        self._tracks.append(output.tracks)
        self._trails.add(output)
        self._rivals.append(thinned_rivals(output.rivals))
        self._activities |= {event["data"]["activity"]: event for event in output.activities}
        self._segments.append(fields.segment_fields(output.segments))
        if self._routes is not None:
            self._forecasts.append(fields.forecast_fields(self._routes, output.outsets))
        if self._steps_file:
            self._await_steps()
            self._writing = self._step_writer.submit(self._steps.append, fields.step_fields(output.steps))
        for alert in output.alerts:
            self._alerts.write(json.dumps(alert).encode() + b"\n")
            if alert["type"] != "wakeline.alert.cleared":
                self.raised[alert["data"]["mmsi"], alert["data"]["track"]].append(alert)

    def add_detections(self, rows: Sequence[dict[str, Any]]) -> None:
        with self._text(DETECTIONS) as file:
            write_records(file, fields.DETECTION_COLUMNS, rows)

    def _write_paths(self, columns: fields.Columns) -> None:
        with self._text("tracks.geojson") as file:
            geojson.write_tracks(file, columns, self._trails)

    def _write_report(self, tracks: Table, zones: Zones, facts: dict[str, Any]) -> None:
        rivals = joined(self._rivals, Rival.dtype)
        with self._text("rivals.geojson") as file:
            geojson.write_rivals(file, rivals)
        vessels = ranking.of_recording(tracks, chain(*self.raised.values()), self._activities.values())
        with self._text("vessels.csv") as file:
            write_records(file, ranking.COLUMNS, vessels)
        with self._text("report.html") as file:
            file.write(render_report(tracks, self._trails, rivals, self.raised, vessels, zones, facts))

    def _write_lists(self, columns: fields.Columns) -> None:
        with self._text("activities.csv") as file:
            write_records(file, fields.ACTIVITY_COLUMNS, fields.activity_rows(self._activities.values()))
        with self._text("alerts.geojson") as file:
            geojson.write_alerts(file, sorted(chain(*self.raised.values()), key=lambda alert: alert["time"]))
        with self._text("tracks.csv") as file:
            write_rows(file, [list(columns), *zip(*(column.tolist() for column in columns.values()), strict=True)])

    def finish(self, zones: Zones, facts: dict[str, Any]) -> Table:
        """Gives the tracks, strangest first."""
        tracks = fields.strangest_first(joined(self._tracks, TRACK))
        self._trails.flush()
        columns = fields.track_columns(tracks)
        writing = [self._threads.submit(write, columns) for write in (self._write_paths, self._write_lists)]
        self._write_report(tracks, zones, facts)
        for each in writing:
            each.result()
        self._await_steps()
        self._files.close()
        for name in _ON_REQUEST:  # an earlier run's would not match these tracks
            if _is_ours(self._folder / name):
                (self._folder / name).unlink()
        for path in self._work.iterdir():
            path.replace(self._folder / path.name)
        return tracks
