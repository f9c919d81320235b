"""Tables in memory: Arrow's, pandas', Polars', or any other that Arrow can take."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cache
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from wakeline.base.errors import WakelineError
from wakeline.base.toolkit.arrays import Table
from wakeline.producers.formats.archives import cells
from wakeline.producers.formats.archives.sheets import SAMPLE_ROWS, Columns, Sheet
from wakeline.producers.formats.archives.tables import read_sheet
from wakeline.producers.messages import Tally, informative
from wakeline.producers.reading import ReadOptions

BLOCK_ROWS = 1 << 16
LONGEST_CELL = 512  # nothing that we read is longer
_SOURCE = "the table"


def _flat(table: pa.Table) -> pa.Table:
    """A nested column becomes several, named as in `geometry.x`."""
    while any(pa.types.is_struct(kind) for kind in table.schema.types):
        table = table.flatten()
    return table


def _clipped(array: pa.Array) -> pa.Array:
    if pa.types.is_fixed_size_binary(array.type):
        array = array.cast(pa.binary())
    is_text, is_bytes = cells.is_text(array), array.type in (pa.binary(), pa.large_binary())
    if (is_text or is_bytes) and (pc.max(pc.binary_length(array)).as_py() or 0) > LONGEST_CELL:
        return (pc.utf8_slice_codeunits if is_text else pc.binary_slice)(array, 0, LONGEST_CELL)
    return array


def _plain(column: pa.ChunkedArray) -> pa.Array:
    array = column.combine_chunks()
    array = array.storage if isinstance(array, pa.ExtensionArray) else array
    if pa.types.is_dictionary(array.type):
        return _plain(pa.chunked_array([array.dictionary])).take(array.indices)
    is_view = pa.types.is_string_view(array.type)  # on which Arrow computes little
    return _clipped(array.cast(pa.string()) if is_view else array)


def _together(parts: list[Columns]) -> Columns:
    return (
        parts[0]
        if len(parts) == 1
        else {field: pa.concat_arrays([each[field] for each in parts]) for field in parts[0]}
    )


def sheet_of(source: str, schema: pa.Schema, batches: Callable[[int], Iterable[pa.RecordBatch]]) -> Sheet:
    """`batches` is given the most rows that each may have."""

    def tables(rows: int) -> Iterator[pa.Table]:
        return (_flat(pa.Table.from_batches([batch])) for batch in batches(rows) if len(batch))

    def blocks(places: Mapping[str, int], _: Tally) -> Iterator[Columns]:
        parts: list[Columns] = []
        count = 0
        for table in tables(BLOCK_ROWS):
            parts.append({field: _plain(table.column(place)) for field, place in places.items()})
            if (count := count + len(table)) >= SAMPLE_ROWS:
                yield _together(parts)
                parts, count = [], 0
        if parts:
            yield _together(parts)

    empty = _flat(schema.empty_table())
    first = cache(lambda: next(tables(SAMPLE_ROWS), empty))
    return Sheet(source, empty.column_names, lambda place: _plain(first().column(place)), blocks)


def _from_pandas(frame: Any) -> pa.Table:
    def converted(series: Any) -> pa.Array:
        try:
            return pa.array(series, from_pandas=True)
        except (pa.ArrowException, TypeError, OverflowError):  # mixed types, or shapes
            return pa.array([None if gone else str(cell) for cell, gone in zip(series, series.isna(), strict=True)])

    levels = [frame.index.get_level_values(level) for level in range(frame.index.nlevels)]
    columns = [(str(name), series) for name, series in frame.items()]
    columns += [(str(level.name or "time"), level) for level in levels if level.name or level.dtype.kind == "M"]
    return pa.table([converted(series) for _, series in columns], names=[name for name, _ in columns])


def frame_sheet(frame: Any) -> Sheet:
    table = _from_pandas(frame) if hasattr(frame, "iloc") else pa.table(frame)
    return sheet_of(_SOURCE, table.schema, table.to_batches)


def read_frame(frame: Any, options: ReadOptions, tally: Tally) -> Iterator[Table]:
    own, count = Tally(), 0
    try:
        for messages in read_sheet(frame_sheet(frame), options, own):
            count += len(informative(messages))
            yield messages
    except pa.ArrowException as error:
        raise WakelineError(f"{_SOURCE} cannot be read: {error}") from error
    finally:
        tally.add_file(own)
    if not count:
        raise WakelineError(own.cause or f"{_SOURCE} holds no usable AIS: {own}")
