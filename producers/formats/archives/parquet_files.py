"""Positions in Parquet or GeoParquet. A small file may stand for a vast table, so texts are cut before they spread."""

from collections.abc import Iterator
from typing import IO, Any

import pyarrow as pa

from wakeline.base.errors import WakelineError
from wakeline.base.toolkit.arrays import Table
from wakeline.producers.formats.archives.arrow_tables import LONGEST_CELL, sheet_of
from wakeline.producers.formats.archives.containers import Member, check_expansion, seekable
from wakeline.producers.formats.archives.sheets import Sheet
from wakeline.producers.formats.archives.tables import read_sheet
from wakeline.producers.formats.format import Format
from wakeline.producers.messages import Tally
from wakeline.producers.reading import ReadOptions

MAGIC = b"PAR1"
_CAUTIOUS_ROWS = 128  # at a time, where one long value may be shared by rows and Arrow cannot keep it shared


def _sheet(name: str, stream: IO[bytes]) -> Sheet:
    from pyarrow import parquet

    facts = parquet.read_metadata(stream)
    groups = map(facts.row_group, range(facts.num_row_groups))
    chunks: list[Any] = [group.column(place) for group in groups for place in range(facts.num_columns)]
    check_expansion(name, stream.seek(0, 2), sum(chunk.total_uncompressed_size for chunk in chunks))
    texts = [chunk for chunk in chunks if chunk.physical_type == "BYTE_ARRAY"]
    by_prefix = {chunk.path_in_schema for chunk in texts if any(each.startswith("DELTA") for each in chunk.encodings)}
    by_code = {chunk.path_in_schema for chunk in texts if any("DICTIONARY" in each for each in chunk.encodings)}
    file = parquet.ParquetFile(stream, metadata=facts, read_dictionary=sorted(by_code - by_prefix))
    is_wide = any(facts.schema.column(place).length > LONGEST_CELL for place in range(facts.num_columns))
    if by_prefix or is_wide:
        return sheet_of(name, file.schema_arrow, lambda _: file.iter_batches(_CAUTIOUS_ROWS))
    return sheet_of(name, file.schema_arrow, file.iter_batches)


def _read(member: Member, head: bytes, options: ReadOptions, tally: Tally) -> Iterator[Table]:
    try:
        with seekable(member) as stream:
            yield from read_sheet(_sheet(member.name, stream), options, tally)
    except pa.ArrowException as error:
        raise WakelineError(f"{member.name} cannot be read as Parquet: {error}") from error


FORMAT = Format(lambda head, _: head.startswith(MAGIC), _read)
