"""Hourly weather for the whole area, from a CSV file."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa

from wakeline.producers.formats.archives import cells, delimited, tables, vocabulary
from wakeline.producers.formats.timetext import DATE_ORDERS, settle_date_order
from wakeline.producers.messages import Tally
from wakeline.stream.errors import WakelineError
from wakeline.stream.log.records import WEATHER, Table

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


@dataclass(frozen=True)
class Weather:
    times: Table
    values: Table

    def at(self, times: Table) -> Table:
        """The latest observation before each time, if it is recent."""
        rows = np.searchsorted(self.times, times, "right") - 1
        return np.where(((rows >= 0) & (times - self.times[rows] <= _VALID_S))[:, None], self.values[rows], np.nan)


def read_weather(path: Path | None, date_order: str | None = None) -> Weather | None:
    if path is None:
        return None
    with path.open("rb") as stream:
        header = delimited.find_header(
            stream.read(1 << 16), lambda names: len(vocabulary.match_columns(names, _COLUMNS, {}))
        )
        places = vocabulary.match_columns(header.names, _COLUMNS, {}) if header else {}
        if not header or "time" not in places or not places.keys() & WEATHER:
            raise WakelineError(f"{path} needs a header with `time` and at least one of {', '.join(WEATHER)}")
        stream.seek(0)
        blocks = list(delimited.read_columns(stream, str(path), header, list(places.values()), places["time"], Tally()))
    columns = {
        field: pa.concat_arrays([pa.array([], pa.string()), *(block[index] for block in blocks)])
        for index, field in enumerate(places)
    }
    order = DATE_ORDERS[date_order] if date_order else settle_date_order([tables.distinct_times(columns)], str(path))
    times = cells.times(tables.time_cells(columns), order)
    if np.isnan(times).all():
        raise WakelineError(f"{path} has no row with a date and a time of day that can be read")
    values = np.stack([cells.numbers(columns[name]) if name in columns else times * np.nan for name in WEATHER], axis=1)
    rows = np.argsort(times, kind="stable")[: np.count_nonzero(~np.isnan(times))]
    return Weather(times[rows], np.where(np.isfinite(values), values, np.nan)[rows])
