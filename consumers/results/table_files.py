"""Tables of numbers and times that are written as they come: the steps and the segments."""

from pathlib import Path

import numpy as np
import pyarrow as pa
from pyarrow import parquet

from wakeline.base.writing import TIME, TRUTH, WHOLE, Column, csv_rows
from wakeline.consumers.fields import Fields

_PIECE_ROWS = 8192  # whose text fits in the processor's cache


class CsvFile:
    def __init__(self, path: Path) -> None:
        self._file = path.open("wb")

    def append(self, fields: Fields) -> None:
        if not self._file.tell():
            self._file.write(",".join(fields).encode() + b"\n")
        for start in range(0, len(fields["mmsi"].values), _PIECE_ROWS):
            piece = [Column(values[start : start + _PIECE_ROWS], style) for values, style in fields.values()]
            self._file.write(csv_rows(piece))

    def close(self) -> None:
        self._file.close()


def _typed(column: Column) -> pa.Array:
    """The values that the CSV file has as text."""
    values, style = column
    if style == TIME:
        return pa.array(np.round(values * 1000).astype(np.int64), pa.timestamp("ms", "UTC"))
    if style in (WHOLE, TRUTH):
        return pa.array(values.astype(np.int64 if style == WHOLE else bool))
    return pa.array(np.round(values.astype(float), style), from_pandas=True)


class ParquetFile:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._writer: parquet.ParquetWriter | None = None

    def append(self, fields: Fields) -> None:
        table = pa.table({name: _typed(column) for name, column in fields.items()})
        self._writer = self._writer or parquet.ParquetWriter(self._path, table.schema, use_dictionary=False)
        self._writer.write_table(table)

    def close(self) -> None:
        if self._writer:
            self._writer.close()
