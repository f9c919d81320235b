"""Hourly weather for the whole area, from a CSV file."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from wakeline.base.errors import WakelineError
from wakeline.base.text import iso_time
from wakeline.base.toolkit.arrays import Table
from wakeline.producers.formats.archives import cells, delimited, matching, vocabulary
from wakeline.producers.formats.archives.containers import Member
from wakeline.producers.formats.archives.time_columns import TimeReader, find_time
from wakeline.producers.formats.text_files import opened_as_text
from wakeline.producers.messages import Tally
from wakeline.producers.reading import ReadOptions
from wakeline.stream.log.records import WEATHER

_VALID_S = 3 * 3600
_COLUMNS = {
    "time": vocabulary.COLUMNS["time"] + " valid",
    "date": vocabulary.COLUMNS["date"],
    "wind": "wind windspeed wspd windspeed10m windkn",
    "temperature": "temperature temp airtemperature atmp temperature2m",
    "rain": "rain precipitation rainfall prcp precip",
    "visibility": "visibility vis",
    "wave_height": "waveheight wvht waves significantwaveheight",
}
_COLDEST = -98  # in any unit; below it is a filler such as -999
_THOUSANDS = r"^[1-9]\d{0,2}([,.' \x{a0}\x{202f}]\d{3})+([.,]\d+)?$"
_DECIMAL_MARK = re.compile(r"(?m)^-?0([.,])|([.,])(?:\d\d?|\d{4,})$")


@dataclass
class Weather:
    source: str
    times: Table
    values: Table
    _tally: Tally = field(default_factory=Tally)

    def at(self, times: Table) -> Table:
        """The latest observation before each time, if it is recent."""
        rows = np.searchsorted(self.times, times, "right") - 1
        covered = (rows >= 0) & (times - self.times[rows] <= _VALID_S)
        if not self._tally.warnings and len(missed := times[~covered & (times > 0)]):
            self._tally.warn(
                f"The weather in {self.source} does not cover the traffic at {iso_time(missed[0])}: it runs from "
                f"{iso_time(self.times[0])} to {iso_time(self.times[-1])}, and an observation counts for three hours"
            )
        return np.where(covered[:, None], self.values[rows], np.nan)


def _numbers(columns: Mapping[str, pa.Array]) -> dict[str, Table]:
    """The file's other numbers tell whether 10,000 is ten thousand. Without them, a comma is no decimal mark."""
    texts = {name: cells.as_text(column) for name, column in columns.items()}
    every = "\n".join(cell for text in texts.values() for cell in text.unique().to_pylist())
    decimal_comma = {"".join(marks) for marks in _DECIMAL_MARK.findall(every)} == {","}
    grouping = r"[^\d,]" if decimal_comma else r"[^\d.]"
    return {
        name: cells.numbers(
            pc.if_else(pc.match_substring_regex(text, _THOUSANDS), pc.replace_substring_regex(text, grouping, ""), text)
        )
        for name, text in texts.items()
    }


def _observations(path: Path, options: ReadOptions) -> tuple[Table, Table]:
    """Their times, in order, and their values."""
    tally = Tally()
    member, head = opened_as_text(Member(str(path), lambda: path.open("rb"), True), options.encoding)
    header = delimited.find_header(head, lambda names: len(matching.match_columns(names, _COLUMNS, {})))
    places = matching.match_columns(header.names, _COLUMNS, {}) if header else {}
    if not header or "time" not in places or not places.keys() & WEATHER:
        raise WakelineError(f"{path} needs a header with `time` and at least one of {', '.join(WEATHER)}")
    sheet = delimited.sheet_of(member, head, header)
    measures = {name: places[name] for name in WEATHER if name in places}
    timeless = WakelineError(f"{path} has no row with a date and a time of day that can be read")
    if not (timed := find_time(sheet, _COLUMNS)) or not (blocks := list(sheet.blocks(timed | measures, tally))):
        raise timeless  # or it has just been emptied, to be written anew
    columns = {name: pa.concat_arrays([block[name] for block in blocks]) for name in timed | measures}
    times = TimeReader(sheet, timed, options, tally).times(columns)
    numbers = _numbers({name: columns[name] for name in measures})
    values = np.stack([numbers.get(name, times * np.nan) for name in WEATHER], axis=1)
    least = np.array([_COLDEST if name == "temperature" else 0 for name in WEATHER])
    values[~np.isfinite(values) | (values < least)] = np.nan
    for name in measures:
        if np.isnan(values[:, WEATHER.index(name)]).all():
            tally.warn(f"{path}: the column for {name} holds no number that can be read")
    if lost := tally.dropped.total() + np.count_nonzero(np.isnan(times) & ~np.isnan(values).all(axis=1)):
        tally.warn(f"{path}: {lost:,} rows were left out, with no time or the wrong number of cells")
    rows = np.argsort(times, kind="stable")[: np.count_nonzero(~np.isnan(times))]
    if not len(rows):
        raise timeless
    return times[rows], values[rows]


class _WeatherFile(Weather):
    """It is read again when it changes, since a live run outlasts its observations."""

    def __init__(self, path: Path, options: ReadOptions) -> None:
        self._path, self._options, self._faults = path, options, Tally()
        self._version = self._version_on_disk()
        super().__init__(str(path), *_observations(path, options))

    def _version_on_disk(self) -> tuple[int, ...]:
        status = self._path.stat()
        return status.st_ino, status.st_mtime_ns, status.st_size

    def at(self, times: Table) -> Table:
        try:
            if (version := self._version_on_disk()) != self._version:
                self._version = version
                self.times, self.values = _observations(self._path, self._options)
                self._tally, self._faults = Tally(), Tally()
        except (OSError, WakelineError) as error:
            self._faults.warn(f"The weather stays as it was last read: {error}")
        return super().at(times)


def read_weather(path: Path | None, options: ReadOptions | None = None) -> Weather | None:
    return _WeatherFile(path, replace(options or ReadOptions(), columns={})) if path else None
