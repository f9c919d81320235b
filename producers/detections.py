"""A table of what a radar or a satellite detected."""

from collections.abc import Mapping
from dataclasses import replace
from io import BytesIO
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from wakeline.base.errors import WakelineError
from wakeline.base.toolkit.arrays import Table, joined
from wakeline.producers.formats.archives import cells, delimited, matching, units, vocabulary
from wakeline.producers.formats.archives.arrow_tables import frame_sheet
from wakeline.producers.formats.archives.containers import Member
from wakeline.producers.formats.archives.coordinates import AXES, CoordinateReader
from wakeline.producers.formats.archives.sheets import Columns, Sheet
from wakeline.producers.formats.archives.time_columns import TimeReader, find_time
from wakeline.producers.formats.text_files import opened_as_text
from wakeline.producers.messages import Tally
from wakeline.producers.reading import ReadOptions
from wakeline.stream.behaviours.detected import DETECTION, MOST_DETECTIONS

_COLUMNS = {
    **{name: vocabulary.COLUMNS[name] for name in ("time", "date", "north_south", "east_west")},
    "lat": vocabulary.COLUMNS["lat"] + " detectlat detectionlat",
    "lon": vocabulary.COLUMNS["lon"] + " detectlon detectionlon",
    "length": vocabulary.COLUMNS["length"] + " estimatedlength",
    "width": "accuracy positionaccuracy uncertainty",  # under the name of a field whose units are lengths
}
_SIZES = {"length": "length", "width": "accuracy_m"}
_NEEDED = "needs a header with time, lat and lon"


def _text_sheet(member: Member, encoding: str | None) -> Sheet:
    member, head = opened_as_text(member, encoding)
    header = delimited.find_header(head, lambda names: len(matching.match_columns(names, _COLUMNS, {})))
    if not header:
        raise WakelineError(f"{member.name} {_NEEDED}")
    return delimited.sheet_of(member, head, header)


def _sizes(sheet: Sheet, places: Mapping[str, int], columns: Columns, field: str) -> Table:
    name = sheet.names[places[field]]
    _, bracket, unit = name.replace("[", "(").partition("(")
    if bracket and not units.factor(field, unit):
        raise WakelineError(f"{sheet.source}: give {name!r} in metres")
    metres = cells.numbers(columns[field]) * matching.stated_factor(field, name)
    return np.where(np.isfinite(metres) & (metres > 0), metres, np.nan)


def _check(source: str, detections: Table) -> None:
    """The answer is given row for row, so none can be left out."""
    faults = {
        "time": np.isnan(detections["time"]),
        "latitude": ~(np.abs(detections["lat"]) <= 90),
        "longitude": ~((detections["lon"] >= -180) & (detections["lon"] <= 360)),
    }
    for name, faulty in faults.items():
        if faulty.any():
            raise WakelineError(f"{source}: detection {faulty.argmax() + 1} has no {name} that can be read")


def _read(sheet: Sheet, options: ReadOptions) -> Table:
    places, tally, parts = matching.match_columns(sheet.names, _COLUMNS, {}), Tally(), []
    timed = find_time(sheet, _COLUMNS) or {name: places[name] for name in places.keys() & {"time"}}
    places = {field: at for field, at in places.items() if field not in ("time", "date")} | timed
    if not places.keys() >= {"time", "lat", "lon"}:
        raise WakelineError(f"{sheet.source} {_NEEDED}; it has {sheet.listed}")
    clock = TimeReader(sheet, timed, options, tally)
    readers = {axis.field: CoordinateReader(axis, sheet, places[axis.field], tally) for axis in AXES}
    for columns in sheet.blocks(places, tally):
        part = np.full(len(columns["lat"]), np.nan, DETECTION)
        part["time"] = clock.times(columns)
        for field, reader in readers.items():
            part[field] = reader.degrees(columns)
        for field in _SIZES.keys() & places:
            part[_SIZES[field]] = _sizes(sheet, places, columns, field)
        written = [cells.as_text(columns[name]).to_numpy(zero_copy_only=False) != "" for name in ("time", "lat", "lon")]
        parts.append(part[np.any(written, axis=0)])
        if sum(map(len, parts)) > MOST_DETECTIONS:
            raise WakelineError(f"{sheet.source} has over {MOST_DETECTIONS:,} detections, the most at a time")
    if +tally.dropped:
        raise WakelineError(f"{sheet.source}: a row has more or fewer cells than the header")
    detections = joined(parts, DETECTION)
    _check(sheet.source, detections)
    detections["lon"] -= 360 * (detections["lon"] > 180)
    return detections


def read_detections(source: Path | bytes | Any, options: ReadOptions | None = None) -> Table:
    """From a CSV file, its content, or a table in memory."""
    options = replace(options or ReadOptions(), columns={})
    try:
        if isinstance(source, Path):
            return _read(_text_sheet(Member(str(source), lambda: source.open("rb"), True), options.encoding), options)
        if isinstance(source, bytes):
            return _read(_text_sheet(Member("the table", lambda: BytesIO(source), True), options.encoding), options)
        return _read(frame_sheet(source), options)
    except pa.ArrowException as error:
        raise WakelineError(f"the detections cannot be read: {error}") from error
