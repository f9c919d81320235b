"""Positions in Parquet or GeoParquet."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from wakeline.producers.formats.archives import vocabulary
from wakeline.producers.formats.archives.containers import Member, seekable
from wakeline.producers.formats.archives.tables import Columns, find_columns, read_blocks
from wakeline.producers.formats.format import Format
from wakeline.producers.messages import Tally
from wakeline.producers.reading import ReadOptions
from wakeline.stream.errors import WakelineError
from wakeline.stream.log.records import Table


def _points(geometry: pa.Array) -> Columns:
    """Longitude and latitude from GeoParquet's well-known binary."""
    point = np.dtype([("tag", "S5"), ("lon", "<f8"), ("lat", "<f8")])
    usable = pc.and_(pc.equal(pc.binary_length(geometry), point.itemsize), pc.starts_with(geometry, "\x01\x01"))
    packed = pc.if_else(usable.fill_null(False), geometry, b"\xff" * point.itemsize).cast(pa.binary(point.itemsize))
    points = np.frombuffer(packed.buffers()[1], point, len(packed))
    return {axis: pa.array(points[axis]) for axis in ("lon", "lat")}


def _read(member: Member, head: bytes, options: ReadOptions, tally: Tally) -> Iterator[Table]:
    from pyarrow import parquet

    try:
        with seekable(member) as stream:
            file = parquet.ParquetFile(stream)
            names = file.schema_arrow.names
            located = "lat" in vocabulary.match_columns(names, vocabulary.COLUMNS, options.columns)
            from_geometry = not located and "geometry" in names
            places = find_columns([*names, *(("lon", "lat") if from_geometry else ())], member.name, options)
            stored = {field: names[place] for field, place in places.items() if place < len(names)}

            def blocks(_: Tally) -> Iterator[Columns]:
                for batch in file.iter_batches(1 << 16, columns=[*stored.values(), *["geometry"] * from_geometry]):
                    columns = {field: batch[name] for field, name in stored.items()}
                    yield columns | (_points(batch["geometry"]) if from_geometry else {})

            yield from read_blocks(blocks, places, member.name, options, tally)
    except pa.ArrowException as error:
        raise WakelineError(f"{member.name} cannot be read as Parquet: {error}") from error


FORMAT = Format(lambda head, _: head.startswith(b"PAR1"), _read)
