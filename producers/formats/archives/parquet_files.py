"""Positions in Parquet or GeoParquet."""

from collections.abc import Iterator

import pyarrow as pa

from wakeline.base.errors import WakelineError
from wakeline.base.toolkit.arrays import Table
from wakeline.producers.formats.archives.arrow_tables import sheet_of
from wakeline.producers.formats.archives.containers import Member, seekable
from wakeline.producers.formats.archives.tables import read_sheet
from wakeline.producers.formats.format import Format
from wakeline.producers.messages import Tally
from wakeline.producers.reading import ReadOptions

MAGIC = b"PAR1"


def _read(member: Member, head: bytes, options: ReadOptions, tally: Tally) -> Iterator[Table]:
    from pyarrow import parquet

    try:
        with seekable(member) as stream:
            file = parquet.ParquetFile(stream)
            yield from read_sheet(sheet_of(member.name, file.schema_arrow, file.iter_batches), options, tally)
    except pa.ArrowException as error:
        raise WakelineError(f"{member.name} cannot be read as Parquet: {error}") from error


FORMAT = Format(lambda head, _: head.startswith(MAGIC), _read)
